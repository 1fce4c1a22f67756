package sklearn

import (
	"math"
	"regexp"
	"slices"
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
	for i := range inner {
		inner[i] -= margin(b, edges)
	}
	return inner
}

// margin returns more than an approximate column can be off by, given some rising values that span its range.
func margin(b block, values []float64) float64 {
	largest := max(math.Abs(values[0]), math.Abs(values[len(values)-1]))
	if b.kind == "float32" {
		return 0x1p-21 * largest
	}
	return 0x1p-46 * largest
}

// snapped moves a value of an approximate column onto a repeated quantile that it is a hair from. The rank jumps there.
func (s *step) snapped(b block, quantiles []float64) block {
	if !b.approximate {
		return b
	}
	reach := margin(b, quantiles)
	var boundaries []float64
	targets := []float64{math.NaN()}
	for i, q := range quantiles[1:] {
		isClear := len(boundaries) == 0 || q-reach > boundaries[len(boundaries)-1]
		if q == quantiles[i] && isClear {
			boundaries = append(boundaries, q-reach, q+reach)
			targets = append(targets, q, math.NaN())
		}
	}
	if len(boundaries) == 0 {
		return b
	}
	near := s.then(b, "near", "bucketize", "boundaries", boundaries)
	tie := s.then(near, "tie", "recode", "values", targets, "type", b.kind)
	return s.computed(b, "snapped", "coalesce("+tie.inFormula()+", %s)")
}
