package sklearn

import (
	"math"
	"regexp"
	"slices"

	"github.com/skewless/skewless/core/fault"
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

// innerEdges returns the boundaries of a column's bins. An edge is often a training value itself, which the source puts
// in the bin above. Our value of an approximate column may be a hair lower, so its edges are lowered by more than that.
func innerEdges(b block, edges []float64) []float64 {
	inner := slices.Clone(edges[1 : len(edges)-1])
	if !b.approximate {
		return inner
	}
	margin := 0x1p-46
	if b.kind == "float32" {
		margin = 0x1p-21
	}
	margin *= max(math.Abs(edges[0]), math.Abs(edges[len(edges)-1]))
	for i := range inner {
		inner[i] -= margin
	}
	return inner
}

// refuseInexactTies refuses an approximate column with a repeated quantile, at which the rank jumps. Zero is exact.
func (s *step) refuseInexactTies(b block, quantiles []float64) {
	for i, q := range quantiles[1:] {
		if b.approximate && q == quantiles[i] && q != 0 {
			s.refuse(fault.Sprintf("%q has repeated values, whose rank depends on the last digit of the step before", b.name(0)),
				"Give it the column without that step. A logarithm or a power does not change the order of its values.")
			return
		}
	}
}
