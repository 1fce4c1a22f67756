package accumulators

import (
	"bytes"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/skewless/skewless/core/internal/base/column"
)

func floats(values ...float64) *column.Column {
	return &column.Column{Type: column.ScalarOf(column.Float64), Rows: len(values), F64: values}
}

func exactMoments(values []*big.Rat) (mean, variance float64) {
	n := big.NewRat(int64(len(values)), 1)
	m := new(big.Rat)
	v := new(big.Rat)
	for _, x := range values {
		m.Add(m, x)
	}
	m.Quo(m, n)
	for _, x := range values {
		d := new(big.Rat).Sub(x, m)
		v.Add(v, d.Mul(d, d))
	}
	mean, _ = m.Float64()
	variance, _ = v.Quo(v, n).Float64()
	return mean, variance
}

func requireMoments(t *rapid.T, n *Numbers, values []*big.Rat) {
	mean, variance := exactMoments(values)
	// A subnormal result is rounded twice.
	if math.Abs(n.Mean()-mean) > 5e-324 || math.Abs(n.Variance()-variance) > 5e-324 {
		t.Fatalf("mean %v and variance %v, want %v and %v", n.Mean(), n.Variance(), mean, variance)
	}
}

var anyFloat = rapid.OneOf(rapid.Float64(), rapid.Float64Range(-100, 100), rapid.SampledFrom([]float64{0, math.Copysign(0, -1), 1, -3, 0.1, 5e-324, 1<<26 - 1}))

func TestMomentsOfFloatsAreCorrectlyRounded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(anyFloat, 1, 20).Draw(t, "values")
		var n Numbers
		n.Add(floats(append(values, math.NaN(), math.Inf(-1))...))
		var exact []*big.Rat
		for _, x := range values {
			exact = append(exact, new(big.Rat).SetFloat64(x))
		}
		requireMoments(t, &n, exact)
		if n.Count() != int64(len(values)) || n.Infinite() != 1 || n.Min() != slices.Min(values) || n.Max() != slices.Max(values) {
			t.Fatalf("got %d values, %d infinite, from %v to %v", n.Count(), n.Infinite(), n.Min(), n.Max())
		}
	})
}

func TestMomentsOfIntegersKeepEveryDigit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Int64(), 1, 20).Draw(t, "values")
		kind := rapid.SampledFrom([]column.Kind{column.Int64, column.Uint64}).Draw(t, "kind")
		var n Numbers
		n.Add(&column.Column{Type: column.ScalarOf(kind), Rows: len(values), I64: values})
		var exact []*big.Rat
		for _, m := range values {
			exact = append(exact, big.NewRat(m, 1))
			if kind == column.Uint64 {
				exact[len(exact)-1].SetUint64(uint64(m))
			}
		}
		requireMoments(t, &n, exact)
	})
}

func TestDeviationAtTheEdges(t *testing.T) {
	for _, c := range []struct {
		values []float64
		want   float64
	}{
		{[]float64{1700000001, 1700000031, 1700000061}, math.Sqrt(600)},
		{[]float64{0.1, 0.1, 0.1}, 0},
		{[]float64{-1e-200, 1e-200}, 1e-200},
		{[]float64{-1e300, 1e300}, 1e300},
		{nil, 0},
	} {
		var n Numbers
		n.Add(floats(c.values...))
		if n.Std() != c.want {
			t.Errorf("%v: got %v, want %v", c.values, n.Std(), c.want)
		}
	}
}

func TestNumbersIgnoreOrderAndSplits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(anyFloat, 0, 200).Draw(t, "values")
		fresh := Numbers{KeepQuantiles: true, Limit: rapid.IntRange(1, 100).Draw(t, "limit")}
		all := fresh
		merged := fresh
		all.AddFloats(values)
		for rest := rapid.Permutation(values).Draw(t, "order"); len(rest) > 0; {
			part := fresh
			size := rapid.IntRange(1, len(rest)).Draw(t, "size")
			for i := range size {
				part.AddFloats(rest[i : i+1])
			}
			if err := merged.MergeState(part.AppendState(nil)); err != nil {
				t.Fatal(err)
			}
			rest = rest[size:]
		}
		if !bytes.Equal(all.AppendState(nil), merged.AppendState(nil)) {
			t.Fatal("the states differ")
		}
	})
}

func TestRanksAreWithinTheStatedError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		draw      func() float64
		tolerance float64
	}{
		"few values": {func() float64 { return float64(random.IntN(900)) - 0.3 }, 0},
		"normal":     {random.NormFloat64, 0.1},
		"timestamps": {func() float64 { return 1.7e15 + 1e9*random.Float64() }, 2e6},
	} {
		values := make([]float64, 20000)
		n := Numbers{KeepQuantiles: true, Limit: 1000}
		for i := range values {
			values[i] = c.draw()
		}
		n.AddFloats(values)
		slices.Sort(values)
		for rank, want := range values {
			if off := math.Abs(n.AtRank(int64(rank)) - want); off > n.RelativeError()*math.Abs(want) || off > c.tolerance {
				t.Fatalf("%s: rank %d is off by %v", name, rank, off)
			}
		}
	}
}

func FuzzNumbersState(f *testing.F) {
	seed := Numbers{KeepQuantiles: true, Limit: 3}
	seed.AddFloats([]float64{1, 2.5, 2.6, -1e300, 7})
	f.Add(seed.AppendState(nil))
	f.Fuzz(func(t *testing.T, state []byte) {
		n := Numbers{KeepQuantiles: true, Limit: 3}
		n.AddFloats([]float64{1, 2})
		before := n.AppendState(nil)
		if n.MergeState(state) != nil && !bytes.Equal(before, n.AppendState(nil)) {
			t.Fatal("a refused state left a trace")
		}
		if q := n.Quantile(0.5); q < n.Min() || q > n.Max() || n.Std() < 0 || math.IsNaN(n.Mean()) {
			t.Fatalf("median %v, deviation %v, mean %v", q, n.Std(), n.Mean())
		}
	})
}

func BenchmarkNumbers(b *testing.B) {
	values := make([]float64, 248)
	for i := range values {
		values[i] = rand.NormFloat64()
	}
	var n Numbers
	for b.Loop() {
		n.AddFloats(values)
	}
}

func TestRepeatedValueEqualsItsRepeats(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := Numbers{KeepQuantiles: true}
		b := Numbers{KeepQuantiles: true}
		for _, x := range rapid.SliceOfN(anyFloat, 1, 4).Draw(t, "values") {
			count := rapid.IntRange(1, 5000).Draw(t, "count")
			a.AddFloat(x, int64(count))
			b.AddFloats(slices.Repeat([]float64{x}, count))
		}
		if !bytes.Equal(a.AppendState(nil), b.AppendState(nil)) {
			t.Fatal("the states differ")
		}
	})
}
