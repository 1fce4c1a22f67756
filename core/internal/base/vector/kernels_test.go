package vector_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/vector"
)

// These tests hold each kernel to the plain Go that defines it. In a build that has vectors, they test the vector form.

// edges returns the numbers at which a kernel changes its course, with their neighbours and their negatives.
func edges() (values []float64) {
	for _, x := range []float64{
		0, 0x1p-1074, 0x1p-1022, 0x1p-149, 0x1p-126, 0x1p-54, 0x1p-53, 0x1p-52, math.Sqrt2 - 1, 0.5, math.Sqrt2 / 2, 1, math.Sqrt2, 2,
		math.Exp(40), math.Exp(50), math.Exp(709.78 / 2), math.Exp(710 / 2), 0x1p53, math.MaxFloat32, math.MaxFloat64, math.Inf(1), math.NaN(),
	} {
		for _, y := range []float64{math.Nextafter(x, 0), x, math.Nextafter(x, math.Inf(1))} {
			values = append(values, y, -y)
		}
	}
	return values
}

// numbers returns the edges, and then seeded numbers of every size.
func numbers(count int, seed uint64) []float64 {
	random := rand.New(rand.NewPCG(seed, 0))
	values := edges()
	for len(values) < count {
		values = append(values, random.NormFloat64(), math.Exp(30*random.NormFloat64()), math.Float64frombits(random.Uint64()))
	}
	return values[:count]
}

func ordinary[F vector.Float](count int, seed uint64) []F {
	random := rand.New(rand.NewPCG(seed, 0))
	values := make([]F, count)
	for i := range values {
		values[i] = F(random.NormFloat64())
	}
	return values
}

func converted[To, From vector.Float | int64](values []From) []To {
	results := make([]To, len(values))
	for i, x := range values {
		results[i] = To(x)
	}
	return results
}

func requireSameBits[F vector.Float](t *testing.T, name string, got, want []F) {
	t.Helper()
	for i := range want {
		if !sameBits(got[i], want[i]) {
			t.Fatalf("%s: value %d of %d is %x, want %x", name, i, len(want), got[i], want[i])
		}
	}
}

// requireSameAlone compares a column with each of its values alone, which always takes the scalar form.
func requireSameAlone(t *testing.T, name string, src []float64, kernel func(dst, src []float64)) {
	t.Helper()
	whole := make([]float64, len(src))
	alone := make([]float64, len(src))
	kernel(whole, src)
	for i := range src {
		kernel(alone[i:i+1], src[i:i+1])
	}
	requireSameBits(t, name, whole, alone)
}

func TestLogarithmsAndPowersOfAColumnAreThoseOfEachValue(t *testing.T) {
	requireSameAlone(t, "Log", numbers(200_003, 1), vector.Log)
	requireSameAlone(t, "Log1p64", numbers(200_003, 2), vector.Log1p64)
	requireSameAlone(t, "Sqrt", numbers(10_003, 3), vector.Sqrt)
	exponents := numbers(100_003, 4)
	for x := -760.0; x < 720; x += 0.01 {
		exponents = append(exponents, x)
	}
	requireSameAlone(t, "Exp", exponents, vector.Exp)
	lambdas := []float64{0, 0x1p-53, 0x1p-52, -0x1p-52, 0.5, 1, -1, 2, 2 + 0x1p-51, -2, 1e300, -1e300}
	for i, lambda := range append(lambdas, ordinary[float64](12, 3)...) {
		src := numbers(20_003, uint64(i))
		requireSameAlone(t, "BoxCox", src, func(dst, src []float64) { vector.BoxCox(dst, src, lambda) })
		requireSameAlone(t, "YeoJohnson", src, func(dst, src []float64) { vector.YeoJohnson(dst, src, lambda) })
	}
}

// pairs returns every edge and some other numbers beside every other.
func pairs() (a, b []float64) {
	for _, x := range numbers(201, 1) {
		for _, y := range numbers(201, 2) {
			a = append(a, x)
			b = append(b, y)
		}
	}
	return a, b
}

func TestLogicOnAColumnIsThatOnEachPair(t *testing.T) {
	a, b := pairs()
	for name, kernel := range map[string]func(dst, a, b []float64){
		"Min":     vector.Min,
		"Max":     vector.Max,
		"Compare": func(dst, a, b []float64) { vector.Compare(dst, a, b, vector.NewOutcomes(1, 2, 3)) },
		"Choose":  func(dst, a, b []float64) { vector.Choose(dst, a, b, a) },
	} {
		whole := make([]float64, len(a))
		alone := make([]float64, len(a))
		kernel(whole, a, b)
		for i := range a {
			kernel(alone[i:i+1], a[i:], b[i:])
		}
		requireSameBits(t, name, whole, alone)
	}
}

func TestIntersectKeepsTheBitsThatAllMasksHave(t *testing.T) {
	for count := range 20 {
		var masks [5][]int64
		for m := range masks {
			for i := range count {
				masks[m] = append(masks[m], ^(1 << (i + 8*m)))
			}
		}
		vector.Intersect(masks[0], masks[0], masks[1], masks[2], masks[3], masks[4])
		for i, got := range masks[0] {
			if want := ^(int64(0x0101010101) << i); got != want {
				t.Fatalf("word %d of %d is %x, expected %x", i, count, got, want)
			}
		}
	}
}

func TestSpansFollowTheOffsetsAndSeeEachFault(t *testing.T) {
	for _, first := range []uint32{0, 7, 1<<31 - 20, 1<<32 - 100} {
		for count := range 20 {
			for changed := range count + 1 {
				for _, change := range []uint32{0, 1, 3, 4, 1 << 31} {
					offsets := make([]uint32, count+1)
					for i := range offsets {
						offsets[i] = first + 3*uint32(i)
					}
					offsets[changed] += change
					checkSpans(t, offsets)
				}
			}
		}
	}
}

func checkSpans(t *testing.T, offsets []uint32) {
	got := make([]column.Span, len(offsets)-1)
	empty, backward := vector.Spans(got, offsets)
	if backward == slices.IsSorted(offsets) {
		t.Fatalf("%d: backward is %v", offsets, backward)
	}
	if backward {
		return
	}
	wantEmpty := false
	for i, span := range got {
		want := column.Span{Start: offsets[i] - offsets[0], End: offsets[i+1] - offsets[0]}
		if span != want {
			t.Fatalf("%d: span %d is %v, want %v", offsets, i, span, want)
		}
		wantEmpty = wantEmpty || want.Start == want.End
	}
	if empty != wantEmpty {
		t.Fatalf("%d: empty is %v", offsets, empty)
	}
}

func TestArithmeticIsGos(t *testing.T) {
	a, b := pairs()
	checkArithmetic(t, a, b)
	checkArithmetic(t, converted[float32](a), converted[float32](b))
}

func checkArithmetic[F vector.Float](t *testing.T, a, b []F) {
	for operator, plain := range map[byte]func(x, y F) F{
		'+': func(x, y F) F { return x + y },
		'-': func(x, y F) F { return x - y },
		'*': func(x, y F) F { return x * y },
		'/': func(x, y F) F { return x / y },
	} {
		want := make([]F, len(a))
		for i := range want {
			want[i] = plain(a[i], b[i])
		}
		got := slices.Clone(a)
		vector.Arithmetic(got, got, operator, b)
		requireSameBits(t, string(operator), got, want)
	}
}

func TestConversionsAreGos(t *testing.T) {
	doubles := numbers(10_003, 1)
	singles := make([]float32, len(doubles))
	vector.Narrow(singles, doubles)
	requireSameBits(t, "Narrow", singles, converted[float32](doubles))
	vector.Widen(doubles, singles)
	requireSameBits(t, "Widen", doubles, converted[float64](singles))

	for shift := range 64 {
		for _, n := range []int64{1<<shift - 1, 1 << shift, 1<<shift + 1, -1<<shift - 1, -1 << shift} {
			integers := []int64{0, -1, 1, 2, 3, 4, 5, 6, 7}
			integers[shift%len(integers)] = n
			vector.FromIntegers(doubles, integers)
			requireSameBits(t, "FromIntegers", doubles, converted[float64](integers))
		}
	}
}

func TestCopyRowsSeesEverySpecialValueAndKeepsOffTheGaps(t *testing.T) {
	checkCopyRows[float32](t)
	checkCopyRows[float64](t)
}

func checkCopyRows[F vector.Float](t *testing.T) {
	for width := 1; width < 20; width++ {
		for rows := 1; rows <= 3; rows++ {
			stride := width + 2
			src := ordinary[F](rows*width, 1)
			got := ordinary[F](rows*stride, 2)
			want := slices.Clone(got)
			for row := range rows {
				copy(want[row*stride:], src[row*width:][:width])
			}
			if vector.CopyRows(got, stride, src, width) {
				t.Fatalf("%d rows of %d finite values are called special", rows, width)
			}
			requireSameBits(t, "CopyRows", got, want)
			for i := range src {
				for _, special := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
					changed := slices.Clone(src)
					changed[i] = F(special)
					if !vector.CopyRows(got, stride, changed, width) {
						t.Fatalf("%g is not seen as value %d in rows of %d", special, i, width)
					}
				}
			}
		}
	}
}

func TestDivideRowsIsGos(t *testing.T) {
	divisors := numbers(200, 1)
	for width := 1; width < 12; width++ {
		got := numbers(len(divisors)*width, 2)
		want := make([]float64, len(got))
		for i, x := range got {
			want[i] = x / divisors[i/width]
		}
		vector.DivideRows(got, got, width, divisors)
		requireSameBits(t, "DivideRows", got, want)
	}
}

func TestAddProductsAddsInOrder(t *testing.T) {
	blockOf := func(values []float64) (block [][4]float64) {
		for row := range slices.Chunk(values, 4) {
			block = append(block, [4]float64(row))
		}
		return block
	}
	for width := 1; width < 12; width++ {
		const rows = 203
		values := append(edges(), ordinary[float64](rows*width, 1)...)
		weights := ordinary[float64](4*width, 2)
		want := ordinary[float64](4*rows, 3)
		got := blockOf(want)
		vector.AddProducts(got, values, blockOf(weights))
		for row := range rows {
			for i, weight := range weights {
				want[4*row+i%4] += float64(values[row*width+i/4] * weight)
			}
			requireSameBits(t, "AddProducts", got[row][:], want[4*row:][:4])
		}
	}
}
