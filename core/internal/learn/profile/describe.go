package profile

import (
	"math"

	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/internal/json"
)

// JSON returns the figures of a column, as a file of statistics has them.
func (s *Summary) JSON() json.Value {
	const shown = 20
	var b json.Builder
	b.Add("name", s.Name)
	b.Add("type", string(s.Type))
	b.Add("count", s.Count)
	b.Add("missing", s.Absent())
	b.Add("missingTokens", json.If(len(s.Tokens) > 0, s.Tokens))
	b.Add("distinct", s.Distinct)
	b.Add("exact", s.Exact)
	if ordered := s.Ordered(); ordered != nil {
		b.Add("numbers", describe(ordered, s.Traits&Fraction == 0 && s.Type == Number))
	}
	if s.Type == Text && s.Lengths.Count() > 0 {
		b.Add("lengths", describe(s.Lengths, true))
	}
	if s.IsList() {
		b.Add("items", describe(s.Items, true))
	}
	var frequent []json.Value
	// Past the limit, a value that is held with a low count may be there by chance.
	least := int64(1)
	if !s.Exact {
		least = 2*s.Count/KeptValues + 1
	}
	top := s.Values().Top(least, shown)
	for i, n := range top.Counts {
		frequent = append(frequent, json.Members("value", string(top.Values.Bytes(i)), "count", n))
	}
	b.Add("frequent", frequent)
	return b.Object()
}

func describe(n *accumulators.Numbers, whole bool) json.Value {
	var quantiles json.Builder
	for _, percent := range [...]int{1, 5, 25, 50, 75, 95, 99} {
		quantiles.Add("p"+json.Of(percent).String(), n.Quantile(float64(percent)/100))
	}
	edges := Edges(n.Min(), n.Max(), whole)
	return json.Members(
		"min", n.Min(), "max", n.Max(), "mean", n.Mean(), "std", n.Std(), "infinite", n.Infinite(),
		"quantiles", quantiles.Object(), "relativeError", n.RelativeError(),
		"histogram", json.Members("edges", edges, "counts", Tally(n.Bins(), edges)),
	)
}

// Edges divides a range into at most 21 bins of one round width. A bin holds its lower edge.
func Edges(low, high float64, whole bool) []float64 {
	const bins = 20
	least := max(high/bins-low/bins, 1e-14*max(high, -low), 1e-300)
	if whole || low == high {
		least = max(least, 1)
	}
	// The width is 1, 2 or 5 times a power of ten. Dividing by the power keeps edges such as 0.3 round.
	up := 1.0
	down := 1.0
	digit := 1.0
	for least*down < 1 {
		down *= 10
	}
	for least/up >= 10 {
		up *= 10
	}
	for _, digit = range [...]float64{1, 2, 5, 10} {
		if digit*up/down >= least {
			break
		}
	}
	var edges []float64
	for i := math.Floor(low/(digit*up/down)) - 1; ; i++ {
		edge := min(max(i*digit*up/down, -math.MaxFloat64), math.MaxFloat64)
		if edge <= low && edge < math.MaxFloat64 {
			edges = edges[:0]
		}
		edges = append(edges, edge)
		if edge > high || edge == math.MaxFloat64 {
			return edges
		}
	}
}

// Tally counts the values between each two edges. Those outside go to the nearest bin.
func Tally(bins []accumulators.Bin, edges []float64) []int64 {
	counts := make([]int64, max(len(edges)-1, 1))
	at := 0
	for _, bin := range bins {
		for at+1 < len(counts) && bin.Value >= edges[at+1] {
			at++
		}
		counts[at] += bin.Count
	}
	return counts
}
