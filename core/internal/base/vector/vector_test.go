package vector_test

import (
	"math"
	"slices"
	"sort"
	"testing"

	"pgregory.net/rapid"

	"github.com/skewless/skewless/core/internal/base/vector"
)

var awkward = rapid.OneOf(
	rapid.SampledFrom([]float32{0, float32(math.Copysign(0, -1)), 1, -1, float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1)), 1e-45, math.MaxFloat32}),
	rapid.Float32Range(-2, 100),
	rapid.Map(rapid.Uint32(), math.Float32frombits),
)

func sameBits[F vector.Float](a, b F) bool {
	return math.Float64bits(float64(a)) == math.Float64bits(float64(b)) || a != a && b != b
}

// A single value always takes the scalar form, so in a build that has vectors this compares the two forms.
func TestAColumnGivesWhatEachValueDoes(t *testing.T) {
	t.Run("float32", rapid.MakeCheck(func(t *rapid.T) { compareForms(t, awkward, vector.Log1p) }))
	doubles := rapid.OneOf(rapid.Map(awkward, func(x float32) float64 { return float64(x) }), rapid.Map(rapid.Uint64(), math.Float64frombits))
	t.Run("float64", rapid.MakeCheck(func(t *rapid.T) { compareForms(t, doubles, nil) }))
}

func compareForms[F vector.Float](t *rapid.T, values *rapid.Generator[F], log1p func(dst, src []F)) {
	src := rapid.SliceOfN(values, 4, 70).Draw(t, "values")
	a := F(rapid.Float64Range(-50, 0).Draw(t, "a"))
	b := F(rapid.Float64Range(0.001, 50).Draw(t, "b"))
	for name, kernel := range map[string]func(dst, src []F){
		"standardize": vector.Standardize(a, b), "rescale": vector.Rescale(b, a), "clip": vector.Clip(a, b),
		"impute": func(dst, src []F) { vector.Impute(dst, src, a) }, "log1p": log1p,
	} {
		if kernel == nil {
			continue
		}
		whole := make([]F, len(src))
		one := make([]F, 1)
		kernel(whole, src)
		for i, x := range src {
			kernel(one, src[i:i+1])
			if !sameBits(one[0], whole[i]) {
				t.Fatalf("%s(%g) is %g alone and %g in a column", name, x, one[0], whole[i])
			}
		}
	}
	if got := vector.Outside(src, a, b); got != slices.ContainsFunc(src, func(x F) bool { return x < a || x > b }) {
		t.Fatalf("Outside is %v", got)
	}
	boundaries := rapid.SliceOfN(values.Filter(func(x F) bool { return x == x }), 0, 40).Draw(t, "boundaries")
	slices.Sort(boundaries)
	ids := make([]int64, len(src))
	sawNaN := vector.Bucketize(ids, src, boundaries)
	wantNaN := slices.ContainsFunc(src, func(x F) bool { return x != x })
	if sawNaN != wantNaN || vector.HasNaN(src) != wantNaN {
		t.Fatalf("NaN is not seen as %v", wantNaN)
	}
	for i, x := range src {
		want := sort.Search(len(boundaries), func(j int) bool { return x != x || boundaries[j] > x })
		if ids[i] != int64(want) {
			t.Fatalf("%g is in bucket %d, want %d", x, ids[i], want)
		}
	}
}

func TestLog1pIsWithinOneUnit(t *testing.T) {
	var src []float32
	for bits := uint64(0); bits < 1<<32; bits += 20011 {
		src = append(src, math.Float32frombits(uint32(bits)))
	}
	dst := make([]float32, len(src))
	vector.Log1p(dst, src)
	for i, x := range src {
		want := float32(math.Log1p(float64(x)))
		if !(x > -1) {
			want = float32(math.NaN())
		}
		if apart := int64(math.Float32bits(dst[i])) - int64(math.Float32bits(want)); !sameBits(dst[i], want) && max(apart, -apart) > 1 {
			t.Fatalf("log1p(%g) = %g, want %g", x, dst[i], want)
		}
	}
}

func TestLog1pOfCountsIsThatOfEachAlone(t *testing.T) {
	src := []float32{3, 5, float32(math.Copysign(0, -1)), float32(math.NaN()), 1 << 23, 1<<24 + 2, -1 << 23}
	for n := float32(-3); n < 9000; n += 0.5 {
		src = append(src, n)
	}
	whole := make([]float32, len(src))
	one := make([]float32, 1)
	vector.Log1p(whole, src)
	for i, x := range src {
		vector.Log1p(one, src[i:i+1])
		if !sameBits(one[0], whole[i]) {
			t.Fatalf("log1p(%g) is %g alone and %g in a column", x, one[0], whole[i])
		}
	}
}
