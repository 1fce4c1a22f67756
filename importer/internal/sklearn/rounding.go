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

var logarithmicCall = regexp.MustCompile(`\b(log|exp|pow|cbrt)\w*\(|\*\*`)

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
// The rank jumps there, so the last digit would otherwise decide it.
func (s *step) withExactTies(b block, quantiles []float64) block {
	var ties []float64
	for _, run := range nearlyEqual(quantiles, margin(b, quantiles)) {
		if len(run) > 1 {
			ties = append(ties, run[len(run)/2]) // Those at the ends may have been rounded towards their neighbours.
		}
	}
	return s.snapped(b, ties, margin(b, quantiles))
}

// withExactCategories moves the values of an approximate column that are a hair from a category onto it.
func (s *step) withExactCategories(b block, categories []json.Value) block {
	var numbers []float64
	for _, category := range categories {
		if x, ok := category.Float(); ok && kindOf(category) == "float64" && x != math.Trunc(x) {
			numbers = append(numbers, x)
		}
	}
	if len(numbers) == 0 {
		return b
	}
	slices.Sort(numbers)
	var apart []float64
	for _, run := range nearlyEqual(numbers, margin(b, numbers)) {
		if len(run) == 1 {
			apart = append(apart, run[0])
		}
	}
	return s.snapped(b, apart, margin(b, numbers))
}

// nearlyEqual cuts some rising numbers into runs, between which there is room for a hair on both sides.
func nearlyEqual(numbers []float64, hair float64) (runs [][]float64) {
	start := 0
	for i := range numbers {
		if i+1 == len(numbers) || numbers[i+1]-numbers[i] > 3*hair {
			runs = append(runs, numbers[start:i+1])
			start = i + 1
		}
	}
	return runs
}

// snapped moves each value of an approximate column that is within a hair of a target onto it. Zero is exact as it is.
func (s *step) snapped(b block, targets []float64, hair float64) block {
	var boundaries []float64
	values := []json.Value{json.Of("NaN")} // Each second bucket holds a target, and the others lie between them.
	for _, target := range targets {
		if target != 0 {
			boundaries = append(boundaries, target-hair, target+hair)
			values = append(values, json.Of(target), json.Of("NaN"))
		}
	}
	if !b.approximate || len(boundaries) == 0 {
		return b
	}
	buckets := s.then(s.cast(b, "float64"), "near", "bucketize", "boundaries", boundaries)
	nearest := s.then(buckets, "nearest", "recode", "values", values, "type", floatFor(b.kind))
	return s.computed(b, "snapped", "coalesce("+nearest.inFormula()+", %s)")
}
