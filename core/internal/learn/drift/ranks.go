package drift

import (
	"math"

	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/core/internal/learn/profile"
	"github.com/skewless/skewless/internal/json"
)

// ordered is two samples of numbers, which are compared no finer than the coarser tells values apart.
type ordered struct {
	sides  [2]*accumulators.Numbers
	rows   [2]int64         // bounds on how many values are independent
	single bool             // one side has float32 values
	of     *profile.Summary // the column; nil if the numbers are lengths
}

// round cuts a value to what both sides can tell apart.
func (o *ordered) round(x float64) float64 {
	if o.single && math.Abs(x) <= math.MaxFloat32 {
		x = float64(float32(x))
	}
	return o.sides[0].Round(o.sides[1].Round(x))
}

// checks compares all the values. If most are one value, such as 0, that would hide
// any change in the rest, so those are also compared by themselves.
func (o ordered) checks(aspect string) []check {
	a := o.sides[0]
	b := o.sides[1]
	if a.Count() == 0 || b.Count() == 0 {
		return nil
	}
	checks := []check{o.ranks(aspect, math.NaN())}
	for _, bin := range a.Bins() {
		if o.of != nil && 2*bin.Count > a.Count() && len(a.Bins()) > 2 {
			checks = append(checks, o.ranks("tail", o.round(bin.Value)))
		}
	}
	return checks
}

// ranks is the Kolmogorov–Smirnov statistic of the values but one: the widest
// gap between the shares of the two samples that lie below some point.
func (o *ordered) ranks(aspect string, except float64) check {
	var bins [2][]accumulators.Bin
	var totals, below [2]int64
	for i, side := range o.sides {
		for _, bin := range side.Bins() {
			if o.round(bin.Value) != except {
				bins[i] = append(bins[i], bin)
				totals[i] += bin.Count
			}
		}
	}
	c := check{aspect: aspect, measure: "kolmogorov-smirnov", noise: deviations * spread(min(o.rows[0], totals[0]), min(o.rows[1], totals[1]))}
	whole := o.of == nil || o.of.Type == profile.Number && o.of.Traits&profile.Fraction == 0
	edges := profile.Edges(min(o.sides[0].Min(), o.sides[1].Min()), max(o.sides[0].Max(), o.sides[1].Max()), whole)
	baseline := profile.Tally(bins[0], edges)
	current := profile.Tally(bins[1], edges)
	for i, edge := range edges[:len(edges)-1] {
		label := json.Of(edge).String()
		if o.of != nil && o.of.Type == profile.Time {
			label = string(o.of.AppendValue(nil, edge))
		}
		c.bins = append(c.bins, json.Members("label", label, "low", edge, "high", edges[i+1], "baseline", baseline[i], "current", current[i]))
	}
	if totals[0] == 0 || totals[1] == 0 {
		return c
	}
	eachValue(bins, o.round, func(_ float64, counts [2]int64) {
		below[0] += counts[0]
		below[1] += counts[1]
		c.distance = max(c.distance, math.Abs(share(below[0], totals[0])-share(below[1], totals[1])))
	})
	return c
}
