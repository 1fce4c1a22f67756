package vector

import "github.com/skewless/skewless/core/internal/base/column"

// Min is Go's min for each pair: NaN wins, and -0 is below 0.
func Min(dst, a, b []float64) {
	i := wideCount(dst)
	if i > 0 {
		extremes64(dst[:i], a, b, false)
	}
	for ; i < len(dst); i++ {
		dst[i] = min(a[i], b[i])
	}
}

// Max is Go's max for each pair.
func Max(dst, a, b []float64) {
	i := wideCount(dst)
	if i > 0 {
		extremes64(dst[:i], a, b, true)
	}
	for ; i < len(dst); i++ {
		dst[i] = max(a[i], b[i])
	}
}

// Outcomes are the results of a comparison whose left side is unordered with the right, less, greater and equal.
type Outcomes [4]float64

// NewOutcomes returns those that are NaN if either side is.
func NewOutcomes(less, equal, greater float64) *Outcomes {
	return &Outcomes{column.NaN64(), less, greater, equal}
}

// Of returns the outcome with no branch, given whether the left side is at most and at least the right.
func (o *Outcomes) Of(atMost, atLeast bool) float64 { return o[(bit(atMost)+2*bit(atLeast))&3] }

// Compare gives each pair its outcome.
func Compare(dst, a, b []float64, outcomes *Outcomes) {
	i := wideCount(dst)
	if i > 0 {
		compare64(dst[:i], a, b, outcomes)
	}
	for ; i < len(dst); i++ {
		dst[i] = outcomes.Of(a[i] <= b[i], a[i] >= b[i])
	}
}

// Choose takes each value from no where the condition is 0, and else from yes. A condition of NaN gives NaN.
func Choose(dst, conditions, yes, no []float64) {
	i := wideCount(dst)
	if i > 0 {
		choose64(dst[:i], conditions, yes, no)
	}
	for ; i < len(dst); i++ {
		x := conditions[i]
		dst[i] = [4]float64{no[i], yes[i], x}[(bit(x != 0)+bit(x != x))&3]
	}
}

// Intersect leaves in dst the bits that all five masks have. It may be the first of them.
func Intersect(dst, a, b, c, d, e []int64) {
	i := wideCount(dst)
	if i > 0 {
		intersect64(dst[:i], a, b, c, d, e)
	}
	for ; i < len(dst); i++ {
		dst[i] = a[i] & b[i] & c[i] & d[i] & e[i]
	}
}
