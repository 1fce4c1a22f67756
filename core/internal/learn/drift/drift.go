// Package drift compares the statistics of two datasets, column by column.
//
// Every measure is a share of the rows, from 0 to 1. It counts as drift if it is large
// enough to matter and also larger than sampling explains.
package drift

import (
	"math"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/core/internal/learn/profile"
	"github.com/skewless/skewless/internal/json"
)

// DefaultThreshold is the least distance that counts as drift, however large the samples.
// Gaps and values of another type are seldom natural, so for them it is halved. A fifth of it is
// enough for values whose share has grown or shrunk several times over.
const DefaultThreshold = 0.1

// The aspects whose distance need not reach the whole threshold.
const (
	aspectMissing = "missing"
	aspectType    = "type"
	aspectShare   = "share"
)

// deviations is sqrt(ln(2/α)/2) for α = 1/10,000. By the inequalities of Dvoretzky, Kiefer and
// Wolfowitz and of McDiarmid, chance passes a threshold about that seldom, or less.
const deviations = 2.23

// mostNoise is the distance that chance may explain before a column that has not drifted counts as undecided.
const mostNoise = 0.3

// check is one comparison of a column.
type check struct {
	aspect, measure string
	distance, noise float64
	bins            []json.Value
}

// Compare returns the report on how current differs from baseline.
func Compare(baseline, current []*profile.Summary, threshold float64) (json.Value, error) {
	if !(threshold >= 0 && threshold <= 1) {
		return json.Value{}, fault.New(fault.Usage, "the threshold is %v, expected a share from 0 to 1", threshold)
	}
	var names accumulators.Counts // finds a column of current by its name
	for i, s := range current {
		names.AddString([]byte(s.Name), int64(i+1))
	}
	var columns []json.Value
	drifted := []string{}
	added := []string{}
	matched := make([]bool, len(current))
	var baselineRows, currentRows int64
	for _, s := range current {
		currentRows = s.Rows
	}
	for _, a := range baseline {
		b := new(profile.Column).Summarize(currentRows)
		if i := names.Of([]byte(a.Name)); i > 0 {
			b = current[i-1]
			matched[i-1] = true
		}
		column := verdict(compare(profile.Alike(a, b)), threshold).With("name", a.Name)
		columns = append(columns, column)
		baselineRows = a.Rows
		if column.Get("drifted").True() {
			drifted = append(drifted, a.Name)
		}
	}
	for i, s := range current {
		if !matched[i] {
			added = append(added, s.Name)
		}
	}
	return json.Members("ok", len(drifted) == 0, "drifted", drifted, "added", added,
		"baselineRows", baselineRows, "currentRows", currentRows, "columns", columns), nil
}

// threshold returns the distance that the check must pass, given the user's threshold.
func (c *check) threshold(least float64) float64 {
	switch c.aspect {
	case aspectMissing, aspectType:
		least /= 2
	case aspectShare:
		least /= 5
	}
	return min(max(least, c.noise), 1)
}

// verdict describes a column by the check that goes furthest past its threshold or, if none does, by the check of its values.
// The check of a share repeats a part of the others, so it is listed only if it fails, and leads only if no other does.
func verdict(checks []check, least float64) json.Value {
	var all []json.Value
	worst := &checks[0]
	excess := 0.0
	for i := range checks {
		c := &checks[i]
		threshold := c.threshold(least)
		if c.aspect == aspectShare && c.distance <= threshold {
			continue
		}
		if c.distance-threshold > excess && (c.aspect != aspectShare || excess == 0) {
			worst = c
			excess = c.distance - threshold
		}
		all = append(all, json.Members("aspect", c.aspect, "measure", c.measure, "distance", c.distance,
			"threshold", threshold, "drifted", c.distance > threshold, "bins", c.bins))
	}
	return json.Members("name", "", "drifted", excess > 0, "undecided", excess == 0 && worst.noise > mostNoise, "aspect", worst.aspect, "measure", worst.measure,
		"distance", worst.distance, "threshold", worst.threshold(least), "checks", all)
}

// compare returns all the checks of one column.
func compare(a, b *profile.Summary) []check {
	// The items of a row are not independent, so a list's sample is its rows.
	n := min(a.Count, a.Rows-a.Absent())
	m := min(b.Count, b.Rows-b.Absent())
	rows := [2]int64{n, m}
	var checks []check
	leap := leaps{rows: rows}
	switch {
	case n <= 0 || m <= 0:
	case a.Ordered() != nil:
		ours := a.Numbers
		theirs := b.Numbers
		if a.Type == profile.Time {
			ours = a.Times
			theirs = b.Times
		}
		single := (a.Traits|b.Traits)&profile.Single != 0
		numbers := ordered{sides: [2]*accumulators.Numbers{ours, theirs}, rows: rows, single: single, of: a}
		checks = numbers.checks("values")
		numbers.findLeaps(&leap)
		if ours.Count() < a.Count || theirs.Count() < b.Count {
			checks = append(checks, shares(aspectType, []bin{
				{string(a.Type), ours.Count(), theirs.Count()}, {"(other)", a.Count - ours.Count(), b.Count - theirs.Count()},
			}, n, m))
		}
	default:
		bins := categories(a, b)
		checks = append(checks, shares("values", bins, n, m))
		leap.totals = [2]int64{a.Count, b.Count}
		for _, category := range bins {
			leap.try(category)
		}
		if a.Type == profile.Text && a.Distinct > mostCategories {
			checks = append(checks, ordered{sides: [2]*accumulators.Numbers{a.Lengths, b.Lengths}, rows: rows}.checks("lengths")...)
		}
	}
	if a.IsList() || b.IsList() {
		checks = append(checks, ordered{sides: [2]*accumulators.Numbers{a.Items, b.Items}, rows: [2]int64{a.Rows, b.Rows}}.checks("items")...)
	}
	checks = append(checks, shares(aspectMissing, []bin{
		{"present", a.Rows - a.Absent(), b.Rows - b.Absent()}, {"missing", a.Absent(), b.Absent()},
	}, a.Rows, b.Rows))
	return append(checks, leap.check())
}

// spread scales the noise of a comparison of two samples.
func spread(n, m int64) float64 { return math.Sqrt(1/float64(max(n, 1)) + 1/float64(max(m, 1))) }

func share(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) }

// bin counts some values on each side.
type bin struct {
	label             string
	baseline, current int64
}

// shares is the total variation distance: the share of the values that would have to change bins.
func shares(aspect string, bins []bin, n, m int64) check {
	c := check{aspect: aspect, measure: "total-variation"}
	var total bin
	for _, b := range bins {
		total.baseline += b.baseline
		total.current += b.current
	}
	expected := 0.0 // bounds the mean distance of two samples of one source, in units of their spread
	for _, b := range bins {
		pooled := share(b.baseline+b.current, total.baseline+total.current)
		expected += float64(math.Sqrt(max(pooled*(1-pooled), 0)) / 2)
		c.distance += float64(math.Abs(share(b.baseline, total.baseline)-share(b.current, total.current)) / 2)
		c.bins = append(c.bins, json.Members("label", b.label, "baseline", b.baseline, "current", b.current))
	}
	if len(bins) == 2 {
		expected = 0 // the distance is then one gap between shares, as in ranks
	}
	c.noise = (expected + deviations) * spread(n, m)
	if n == 0 || m == 0 {
		c.distance = 0
		c.noise = 1
	}
	return c
}

const mostCategories = 50

// categories gives a bin to each value that is common on either side, one to
// the values that the baseline lacks if they are many, and one to the rest.
func categories(a, b *profile.Summary) []bin {
	ours := a.Values()
	theirs := b.Values()
	var bins []bin
	var binned accumulators.Counts
	rest := bin{"(other)", a.Count, b.Count}
	for _, side := range [...]*profile.Summary{a, b} {
		// A value that a side has forgotten is too rare there to be mistaken for one of these.
		top := side.Values().Top(max(side.Count/200, 2), mostCategories)
		for i := range top.Counts {
			value := top.Values.Bytes(i)
			if binned.Of(value) == 0 {
				binned.AddString(value, 1)
				next := bin{string(value), ours.Of(value), theirs.Of(value)}
				bins = append(bins, next)
				rest.baseline -= next.baseline
				rest.current -= next.current
			}
		}
	}
	// The share of values that a sample has only once foretells the share of new ones in the next (Good and Turing).
	fresh := bin{"(new)", 0, 0}
	forgotten := a.Count
	ours.Each(func(value []byte, count int64) {
		forgotten -= count
		if count == 1 && binned.Of(value) == 0 {
			fresh.baseline++
		}
	})
	fresh.baseline += forgotten
	theirs.Each(func(value []byte, count int64) {
		if ours.Of(value) == 0 && binned.Of(value) == 0 {
			fresh.current += count
		}
	})
	if 20*forgotten <= a.Count && share(fresh.current, b.Count) > share(fresh.baseline, a.Count) {
		bins = append(bins, fresh)
		rest.baseline -= fresh.baseline
		rest.current -= fresh.current
	}
	if rest.baseline > 0 || rest.current > 0 {
		bins = append(bins, rest)
	}
	return bins
}
