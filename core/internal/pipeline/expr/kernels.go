package expr

import (
	"math"
	"math/bits"
	"strings"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/gather"
	"github.com/skewless/skewless/core/internal/base/portable"
	"github.com/skewless/skewless/core/internal/base/vector"
	"github.com/skewless/skewless/internal/raw"
)

// This file has the kernels of arithmetic and logic.

// The code of an operation is its first character, or one of these.
const (
	floorDivide = 'f'
	raise       = '^'
	angle       = 't'
	hypotenuse  = 'h'
)

func floatArithmetic(code byte, pole float64) kernel {
	return func(out *register, left, right, _ *column.Column) {
		dst := out.F64
		a := left.F64[:len(dst)]
		b := right.F64[:len(dst)]
		switch code {
		case '+', '-', '*':
			vector.Arithmetic(dst, a, code, b)
		case '/':
			vector.Arithmetic(dst, a, code, b)
			// A quotient by 0 is NaN, which stays so, or else infinite.
			if pole != 0 && vector.Outside(dst, -math.MaxFloat64, math.MaxFloat64) {
				for i := range dst {
					if b[i] == 0 {
						dst[i] += pole
					}
				}
			}
		case '<':
			vector.Min(dst, a, b)
		case '>':
			vector.Max(dst, a, b)
		case 'a', 'o':
			// One operand settles the result even if the other is missing: true for "or", and false for "and".
			// Otherwise both are the same or one is NaN, so their product is right. Indexing avoids a branch.
			decisive := float64(bit(code == 'o'))
			for i := range dst {
				isSettled := bit(a[i] == decisive) | bit(b[i] == decisive)
				dst[i] = [2]float64{a[i] * b[i], decisive}[isSettled&1]
			}
		default:
			for i := range dst {
				dst[i] = slowArithmetic(code, a[i], b[i], pole)
			}
		}
	}
}

func slowArithmetic(code byte, x, y, pole float64) float64 {
	switch {
	case code == angle:
		return portable.Atan2(x, y)
	case code == raise && y == 2:
		return x * x
	case x != x || y != y:
		return x + y
	case code == hypotenuse:
		scale := 1.0 // keeps the squares in range
		if size := max(math.Abs(x), math.Abs(y)); size > 0x1p500 {
			scale = 0x1p-600
		} else if size < 0x1p-500 {
			scale = 0x1p600
		}
		x = x * scale
		y = y * scale
		return math.Sqrt(float64(x*x)+float64(y*y)) / scale
	case code == raise && x == 0 && y < 0:
		return portable.Pow(x, y) + pole
	case code == raise:
		return portable.Pow(x, y)
	case code == floorDivide && y == 0:
		return x/y + pole
	}
	// As in Python, the remainder has the divisor's sign.
	rest := math.Mod(x, y)
	quotient := math.RoundToEven((x - rest) / y)
	if rest != 0 && rest < 0 != (y < 0) {
		rest = rest + y
		quotient = quotient - 1
	}
	if code == '%' {
		return math.Copysign(rest, y)
	}
	return math.Copysign(quotient, x/y)
}

// intArithmetic is exact: a result that does not fit is missing or, if it wraps, keeps its lowest 64 bits.
func intArithmetic(code byte, wraps bool) kernel {
	return func(out *register, left, right, _ *column.Column) {
		dst := out.I64
		unsigned := out.Kind == column.Uint64
		a := left.I64[:len(dst)]
		b := right.I64[:len(dst)]
		for i := range dst {
			x := a[i]
			y := b[i]
			z := int64(0)
			ok := true
			switch {
			case code == '+':
				z = x + y
				ok = (z^x)&(z^y) >= 0
			case code == '-':
				z = x - y
				ok = (x^y)&(x^z) >= 0
			case code == '*':
				z, ok = multiply(x, y)
			case code == raise:
				z, ok = power(x, y)
			case y == 0:
				out.setMissing(i)
			default:
				quotient := x / y
				rest := x % y
				if unsigned {
					quotient = int64(uint64(x) / uint64(y))
					rest = int64(uint64(x) % uint64(y))
				} else if rest != 0 && rest^y < 0 {
					quotient = quotient - 1
					rest = rest + y
				}
				z = rest
				if code == floorDivide {
					z = quotient
					ok = unsigned || x != math.MinInt64 || y != -1
				}
			}
			dst[i] = z
			if !ok && !wraps {
				out.setMissing(i)
			}
		}
		out.flowMissing(left)
		out.flowMissing(right)
	}
}

func multiply(x, y int64) (z int64, fits bool) {
	z = x * y
	bothSmall := uint64(x+1<<31|(y+1<<31)) < 1<<32 // This spares most products a division.
	return z, bothSmall || x == 0 || z/x == y && (x != -1 || y != math.MinInt64)
}

// power raises x to an exponent that is not negative, by squaring.
func power(x, exponent int64) (z int64, fits bool) {
	z = 1
	fits = true
	for mask := int64(1) << bits.Len64(uint64(exponent)>>1); mask > 0; mask >>= 1 {
		square, squareFits := multiply(z, z)
		z = square
		productFits := true
		if exponent&mask != 0 {
			z, productFits = multiply(square, x)
		}
		fits = fits && squareFits && productFits
	}
	return z, fits
}

func bit(condition bool) (n int) {
	if condition {
		n = 1
	}
	return n
}

func compare(operator string) kernel {
	holds := func(sign string) float64 { return float64(bit(strings.Contains(operator, sign) != (operator == "!="))) }
	outcomes := vector.NewOutcomes(holds("<"), holds("="), holds(">"))
	return func(out *register, a, b, _ *column.Column) {
		dst := out.F64
		switch a.Kind {
		case column.Float64:
			vector.Compare(dst, a.F64, b.F64, outcomes)
		case column.String:
			for i := range dst {
				order := strings.Compare(textOf(a, i), textOf(b, i))
				dst[i] = outcomes.Of(order <= 0, order >= 0)
			}
		default:
			flip := int64(bit(a.Kind == column.Uint64)) << 63
			for i := range dst {
				x := a.I64[i] ^ flip
				y := b.I64[i] ^ flip
				dst[i] = outcomes.Of(x <= y, x >= y)
			}
		}
		out.flowMissing(a)
		out.flowMissing(b)
	}
}

func isMissing(out *register, a, _, _ *column.Column) {
	for i := range out.F64 {
		out.F64[i] = float64(bit(a.IsMissing(i)))
	}
}

// choose is the kernel of where. A missing condition gives a missing value.
func choose(out *register, condition, yes, no *column.Column) {
	if out.Kind == column.Float64 {
		vector.Choose(out.F64, condition.F64, yes.F64, no.F64)
		return
	}
	index := raw.Resize(&out.index, out.Len())
	for i := range index {
		x := condition.F64[i]
		place := i + len(index)*bit(x == 0) // The values of no follow those of yes.
		index[i] = int32(place) | -int32(bit(x != x))
	}
	if out.joined == nil {
		out.joined = &column.Column{}
	}
	gather.Join(out.joined, yes, no)
	gather.Take(&out.Column, out.joined, index)
}

func sigmoid(x float64) float64 { return 1 / (1 + portable.Exp(-x)) }

func sigmoids(dst, src []float64) {
	dst = dst[:len(src)]
	for i, x := range src {
		dst[i] = -x
	}
	vector.Exp(dst, dst)
	for i, power := range dst {
		dst[i] = 1 / (1 + power)
	}
}
