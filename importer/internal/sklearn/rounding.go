package sklearn

import (
	"math"
	"regexp"
	"slices"

	"github.com/skewless/skewless/internal/json"
)

// This file follows which columns may differ from the source's in their last digits, for the steps where that matters.

// roundedClasses take logarithms or long sums, which NumPy rounds as the processor suits it.
var roundedClasses = []string{
	"PowerTransformer", "QuantileTransformer", "Normalizer", "SplineTransformer", "TfidfVectorizer", "TfidfTransformer",
	"PCA", "IncrementalPCA", "TruncatedSVD", "KMeans", "MiniBatchKMeans", "BisectingKMeans",
}

var roundedCall = regexp.MustCompile(`\b(log|exp|pow|cbrt|hypot|a?sin|a?cos|a?tan|sigmoid|sum|mean|std)\w*\(|\*\*`)

// withRounding marks the columns of a step's result that are approximate.
func (s *step) withRounding(in, out frame) frame {
	isApproximate := slices.ContainsFunc(in.blocks, func(b block) bool { return b.approximate })
	switch s.class {
	case "Pipeline", "ColumnTransformer", "FeatureUnion":
		return out // Their members have marked them.
	case "FunctionTransformer":
		isApproximate = isApproximate || roundedCall.MatchString(functions[s.params.Get("func").Text()].formula)
	case "Features":
		isApproximate = isApproximate || roundedCall.MatchString(s.Get("features").String())
	}
	out.blocks = slices.Clone(out.blocks)
	for i, b := range out.blocks {
		out.blocks[i].approximate = b.raw == nil && (isApproximate || slices.Contains(roundedClasses, s.class))
	}
	return out
}

// margin returns a distance that exceeds the error of an approximate column, given some of its values in rising order.
func margin(b block, values []float64) float64 {
	largest := max(math.Abs(values[0]), math.Abs(values[len(values)-1]))
	if b.kind == "float32" {
		return 0x1p-21 * largest
	}
	return 0x1p-46 * largest
}

// innerEdges returns the boundaries of a column's bins. An edge is often a training value itself, which the source puts
// in the bin above. Our value of an approximate column may be a hair lower, so its edges are lowered by more than that.
func innerEdges(b block, edges []float64) []float64 {
	inner := slices.Clone(edges[1 : len(edges)-1])
	if !b.approximate {
		return inner
	}
	for i := range inner {
		inner[i] -= margin(b, edges)
	}
	return inner
}

// withExactTies moves the values of an approximate column that are a hair from a repeated quantile onto it.
// The rank jumps there, so the last digit would otherwise decide it. Zero is exact, and needs no such help.
func (s *step) withExactTies(b block, quantiles []float64) block {
	if !b.approximate {
		return b
	}
	hair := margin(b, quantiles)
	var boundaries []float64
	ties := []json.Value{json.Of("NaN")} // Each second bucket holds a tie, and the others lie between the ties.
	for i, q := range quantiles[1:] {
		isCovered := len(boundaries) > 0 && q-hair <= boundaries[len(boundaries)-1]
		if q == quantiles[i] && q != 0 && !isCovered {
			boundaries = append(boundaries, q-hair, q+hair)
			ties = append(ties, json.Of(q), json.Of("NaN"))
		}
	}
	if len(boundaries) == 0 {
		return b
	}
	buckets := s.then(s.cast(b, "float64"), "near", "bucketize", "boundaries", boundaries)
	tie := s.then(buckets, "tie", "recode", "values", ties, "type", b.kind)
	return s.computed(b, "tied", "coalesce("+tie.inFormula()+", %s)")
}
