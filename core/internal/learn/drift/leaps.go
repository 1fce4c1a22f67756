package drift

import (
	"math"

	"github.com/skewless/skewless/core/internal/learn/accumulators"
)

// A broken source often touches few rows: a stand-in such as -999 appears, or a column that was seldom other than 0
// is now never so. That moves no distribution far, but it multiplies or wipes out the share of some values.

const (
	// leapFactor is how many times over a share must grow or shrink.
	leapFactor = 4
	// leapDeviations keeps chance leaps under one in 10,000 columns, with a hundred sets of values to try in each.
	leapDeviations = 5.4
)

// leaps finds the set of values whose share has changed by leapFactor or more, and most clearly.
type leaps struct {
	rows   [2]int64 // bounds on how many values of each side are independent
	totals [2]int64 // how many values each side has

	best            bin
	distance, noise float64
}

// try considers a set of values, and reports whether it is the best so far.
func (l *leaps) try(set bin) bool {
	before := share(set.baseline, l.totals[0])
	now := share(set.current, l.totals[1])
	distance := math.Abs(before - now)
	if distance <= l.distance || max(before, now) < leapFactor*min(before, now) {
		return false
	}
	// Bernstein's inequality bounds what chance does to a small share much more tightly than that of the other checks.
	n := min(l.rows[0], l.totals[0])
	m := min(l.rows[1], l.totals[1])
	pooled := (float64(before*float64(n)) + float64(now*float64(m))) / float64(n+m)
	deviation := math.Sqrt(pooled*(1-pooled)) * spread(n, m)
	noise := float64(leapDeviations*deviation) + leapDeviations*leapDeviations/3/float64(min(n, m))
	if distance <= noise {
		return false
	}
	l.best = set
	l.distance = distance
	l.noise = noise
	return true
}

func (l *leaps) check() check {
	others := bin{"(the rest)", l.totals[0] - l.best.baseline, l.totals[1] - l.best.current}
	c := shares(aspectShare, []bin{l.best, others}, l.rows[0], l.rows[1])
	c.distance = l.distance
	c.noise = l.noise
	return c
}

// findLeaps tries each value, all values but one, and the values outside the baseline's range.
func (o *ordered) findLeaps(l *leaps) {
	l.totals = [2]int64{o.sides[0].Count(), o.sides[1].Count()}
	if l.totals[0] == 0 || l.totals[1] == 0 {
		return
	}
	low := o.round(o.sides[0].Min())
	high := o.round(o.sides[0].Max())
	outside := bin{label: "(outside the baseline's range)"}
	eachValue([2][]accumulators.Bin{o.sides[0].Bins(), o.sides[1].Bins()}, o.round, func(value float64, counts [2]int64) {
		if l.try(bin{"", counts[0], counts[1]}) {
			l.best.label = string(o.of.AppendValue(nil, value))
		}
		if l.try(bin{"", l.totals[0] - counts[0], l.totals[1] - counts[1]}) {
			l.best.label = "(other than " + string(o.of.AppendValue(nil, value)) + ")"
		}
		if value < low || value > high {
			outside.current += counts[1]
		}
	})
	l.try(outside)
}

// eachValue visits the rounded values of two sorted lists in rising order, with their count in each.
func eachValue(bins [2][]accumulators.Bin, round func(float64) float64, visit func(value float64, counts [2]int64)) {
	for len(bins[0])+len(bins[1]) > 0 {
		value := math.Inf(1)
		for _, side := range bins {
			if len(side) > 0 {
				value = min(value, round(side[0].Value))
			}
		}
		var counts [2]int64
		for i := range bins {
			for len(bins[i]) > 0 && round(bins[i][0].Value) == value {
				counts[i] += bins[i][0].Count
				bins[i] = bins[i][1:]
			}
		}
		visit(value, counts)
	}
}
