//go:build goexperiment.simd && (wasm || arm64 || amd64)

package vector

import (
	"math"

	"github.com/skewless/skewless/core/internal/base/column"
)

// These kernels round as package portable does, at the same steps and in the same order. That package explains the methods.

const (
	ln2High64 = 0x1.62e42feep-1
	ln2Low64  = math.Ln2 - ln2High64
)

// blockVectors is how many vectors go through one pass of a kernel before the next pass starts.
// A kernel has several passes because the processor overlaps neighbouring vectors only if the loop is short.
const blockVectors = 32

func bitsOf64(x float64s) int64s   { return x.ToBits().BitsToInt64() }
func fromBits64(x int64s) float64s { return x.ToBits().BitsToFloat64() }

func magnitudes64(dst, src []float64) {
	allButSign := allInt64(math.MaxInt64)
	in := vectors64(src)
	out := vectors64(dst)[:len(in)]
	for i := range in {
		fromBits64(bitsOf64(load64(&in[i])).And(allButSign)).StoreArray(&out[i])
	}
	leaveVectors()
}

// log64 computes log(offset + x) for an offset of 0 or 1, and NaN where that sum is not above 0. It may work in place.
func log64(dst, src []float64, offset float64) {
	var block logBlock
	in := vectors64(src)
	out := vectors64(dst)
	for start := 0; start < len(in); start += blockVectors {
		part := in[start:min(start+blockVectors, len(in))]
		block.reduce(part, offset)
		block.sum(out[start:][:len(part)])
	}
	leaveVectors()
}

// logBlock holds numbers that have been written as 2^k·(1+f).
type logBlock [blockVectors]struct {
	f, s      [lanes64]float64 // s is f/(2+f).
	high, low [lanes64]float64 // Their sum is k·ln 2, with what rounding the number lost.
}

func (block *logBlock) reduce(in [][lanes64]float64, offset float64) {
	const rootHalf = 0x3fe6a09e667f3bcd
	zero := all64(0)
	one := all64(1)
	two := all64(2)
	offsets := all64(offset)
	smallestNormal := all64(0x1p-1022)
	largest := all64(math.MaxFloat64)
	nan := all64(column.NaN64())
	scale := all64(0x1p54)
	toBiased := allInt64(1023<<52 - rootHalf)
	fraction := allInt64(1<<52 - 1)
	root := allInt64(rootHalf)
	wholeNumbers := bitsOf64(all64(0x1p52))
	bias := all64(0x1p52 + 1023)
	scaledBias := all64(0x1p52 + 1023 + 54)
	ln2High := all64(ln2High64)
	ln2Low := all64(ln2Low64)
	for i := range in {
		x := load64(&in[i])
		u := offsets.Add(x)
		lost := x.Sub(u.Sub(offsets)).Div(u)
		isSubnormal := u.Less(smallestNormal)
		bits := bitsOf64(u.Mul(scale).IfElse(isSubnormal, u)).Add(toBiased)
		f := fromBits64(bits.And(fraction).Add(root)).Sub(one)
		// AVX2 cannot convert an int64, so the exponent is put in the last bits of 2^52, which is then subtracted.
		exponent := bits.ToBits().ShiftAllRight(52).BitsToInt64()
		k := fromBits64(exponent.Or(wholeNumbers)).Sub(scaledBias.IfElse(isSubnormal, bias))
		high := k.Mul(ln2High)
		low := k.Mul(ln2Low).Add(lost)

		// The special cases pass through the sum as its first or last term.
		isInfinite := u.Greater(largest)
		high = x.IfElse(isInfinite.Or(x.Equal(zero)), high).IfElse(u.Greater(zero), nan)
		low = zero.IfElse(isInfinite, low)

		f.StoreArray(&block[i].f)
		f.Div(two.Add(f)).StoreArray(&block[i].s)
		high.StoreArray(&block[i].high)
		low.StoreArray(&block[i].low)
	}
}

func (block *logBlock) sum(out [][lanes64]float64) {
	half := all64(0.5)
	signs := allInt64(math.MinInt64)
	c3, c5, c7, c9, c11 := all64(2.0/3), all64(2.0/5), all64(2.0/7), all64(2.0/9), all64(2.0/11)
	c13, c15, c17, c19, c21 := all64(2.0/13), all64(2.0/15), all64(2.0/17), all64(2.0/19), all64(2.0/21)
	for i := range out {
		f := load64(&block[i].f)
		s := load64(&block[i].s)
		high := load64(&block[i].high)
		z := s.Mul(s)
		w := z.Mul(z)
		odd := w.Mul(c19).Add(c15).Mul(w).Add(c11).Mul(w).Add(c7).Mul(w).Add(c3)
		even := w.Mul(c21).Add(c17).Mul(w).Add(c13).Mul(w).Add(c9).Mul(w).Add(c5)
		series := z.Mul(odd).Add(w.Mul(even))
		halfSquare := half.Mul(f).Mul(f)
		y := high.Add(f.Sub(halfSquare.Sub(s.Mul(halfSquare.Add(series)).Add(load64(&block[i].low)))))
		// A negative first term gives a negative result anyway. This keeps the sign of -0 too.
		fromBits64(bitsOf64(y).Or(bitsOf64(high).And(signs))).StoreArray(&out[i])
	}
}

// exp64 may work in place.
func exp64(dst, src []float64) {
	var block powerBlock
	in := vectors64(src)
	out := vectors64(dst)
	for start := 0; start < len(in); start += blockVectors {
		part := in[start:min(start+blockVectors, len(in))]
		block.reduce(part, -750) // Below this the result is 0.
		block.sumSeries(len(part))
		block.finishExp(out[start:][:len(part)])
	}
	leaveVectors()
}

// powersOfLogs64 replaces each logarithm with the transform of the number in src that it came from.
func powersOfLogs64(logs, src []float64, lambda float64) {
	var block powerBlock
	var lambdas, products [blockVectors][lanes64]float64
	zero := all64(0)
	ofPositives := all64(lambda)
	ofNegatives := all64(2).Sub(ofPositives)
	in := vectors64(src)
	out := vectors64(logs)
	for start := 0; start < len(in); start += blockVectors {
		part := in[start:min(start+blockVectors, len(in))]
		results := out[start:][:len(part)]
		for i := range part {
			chosen := ofNegatives.IfElse(load64(&part[i]).Less(zero), ofPositives)
			chosen.StoreArray(&lambdas[i])
			chosen.Mul(load64(&results[i])).StoreArray(&products[i])
		}
		block.reduce(products[:len(part)], -40) // Below this the power less 1 is -1.
		block.sumSeries(len(part))
		block.finishPowers(results, part, &lambdas)
	}
	leaveVectors()
}

// powerBlock holds powers e^x that have been written as 2^k·e^r.
type powerBlock [blockVectors]struct {
	x       [lanes64]float64
	k       [lanes64]int64   // It is shifted to the place of a float's exponent.
	r, rest [lanes64]float64 // The rest is first what rounding r lost, and then e^r - 1 - r.
}

// addExactly returns a+b and its rounding error.
func addExactly(a, b float64s) (sum, rest float64s) {
	sum = a.Add(b)
	part := sum.Sub(a)
	return sum, a.Sub(sum.Sub(part)).Add(b.Sub(part))
}

func (block *powerBlock) reduce(in [][lanes64]float64, least float64) {
	zero := all64(0)
	lowest := all64(least)
	highest := all64(710) // From here on the result is infinite.
	log2E := all64(math.Log2E)
	rounder := all64(0x1.8p52)
	ln2High := all64(ln2High64)
	ln2Low := all64(ln2Low64)
	for i := range in {
		x := load64(&in[i])
		x = highest.IfElse(x.Greater(highest), lowest.IfElse(x.Less(lowest), x))
		rounded := x.Mul(log2E).Add(rounder) // Its last bits are k.
		k := rounded.Sub(rounder)
		r, rest := addExactly(x.Sub(k.Mul(ln2High)), zero.Sub(k.Mul(ln2Low)))
		x.StoreArray(&block[i].x)
		bitsOf64(rounded).ShiftAllLeft(52).StoreArray(&block[i].k)
		r.StoreArray(&block[i].r)
		rest.StoreArray(&block[i].rest)
	}
}

func (block *powerBlock) sumSeries(count int) {
	// Each coefficient is 1 over the factorial of its number.
	c1, c2, c3, c4, c5 := all64(1), all64(1.0/2), all64(1.0/6), all64(1.0/24), all64(1.0/120)
	c6, c7, c8, c9, c10 := all64(1.0/720), all64(1.0/5040), all64(1.0/40320), all64(1.0/362880), all64(1.0/3628800)
	c11, c12, c13, c14 := all64(1.0/39916800), all64(1.0/479001600), all64(1.0/6227020800), all64(1.0/87178291200)
	for i := range block[:count] {
		r := load64(&block[i].r)
		z := r.Mul(r)
		w := z.Mul(z)
		cube := z.Mul(w)
		even := c4.Add(z.Mul(c6)).Add(w.Mul(c8)).Add(cube.Mul(c10.Add(z.Mul(c12)).Add(w.Mul(c14)))).Mul(z).Add(c2)
		odd := c5.Add(z.Mul(c7)).Add(w.Mul(c9)).Add(cube.Mul(c11.Add(z.Mul(c13)))).Mul(z).Add(c3)
		tail := z.Mul(even.Add(r.Mul(odd))).Add(load64(&block[i].rest).Mul(c1.Add(r)))
		tail.StoreArray(&block[i].rest)
	}
}

func (block *powerBlock) finishExp(out [][lanes64]float64) {
	zero := all64(0)
	one := all64(1)
	large := all64(0x1p100)
	small := all64(0x1p-100)
	for i := range out {
		sum, rest := addExactly(one, load64(&block[i].r))
		sum = sum.Add(rest.Add(load64(&block[i].rest)))
		// 2^k is applied as two factors, since it may not be a float itself. The first product is exact.
		isSmall := load64(&block[i].x).Less(zero)
		first := fromBits64(bitsOf64(large.IfElse(isSmall, small)).Add(loadInt64(&block[i].k)))
		sum.Mul(first).Mul(small.IfElse(isSmall, large)).StoreArray(&out[i])
	}
}

func (block *powerBlock) finishPowers(logs, in [][lanes64]float64, lambdas *[blockVectors][lanes64]float64) {
	zero := all64(0)
	one := all64(1)
	half := bitsOf64(all64(0.5))
	minusOne := bitsOf64(all64(-1))
	signs := allInt64(math.MinInt64)
	large := all64(50)
	least := all64(leastLambda)
	for i := range in {
		x := load64(&block[i].x)
		k := loadInt64(&block[i].k)
		lambda := load64(&lambdas[i])
		// Subtracting 1 from the result is subtracting 2^-k here. That is left out of a large power.
		less := zero.IfElse(x.Greater(large), fromBits64(minusOne.Sub(k)))
		first, firstRest := addExactly(one, less)
		sum, rest := addExactly(first, load64(&block[i].r))
		sum = sum.Add(rest.Add(firstRest).Add(load64(&block[i].rest)))
		// 2^k is applied as 2 and 2^(k-1), since it may not be a float itself.
		y := sum.Add(sum).Mul(fromBits64(half.Add(k)))
		y = x.IfElse(x.Equal(zero), y).Div(lambda)
		y = load64(&logs[i]).IfElse(fromBits64(bitsOf64(lambda).AndNot(signs)).Less(least), y)
		flips := ones64(load64(&in[i]).Less(zero)).And(signs)
		fromBits64(bitsOf64(y).Xor(flips)).StoreArray(&logs[i])
	}
}
