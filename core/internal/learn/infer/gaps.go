package infer

import (
	"math"
	"slices"
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/core/internal/learn/profile"
	"github.com/skewless/skewless/core/internal/read/literal"
)

// This file finds the values that are not what their column holds: text among numbers, and numbers that stand for gaps.

// setStraysAside keeps a column of numbers or dates such when a few of its cells are something else, as in a row of units.
// Marks such as *** become gaps. Any other stray stays invalid, so that a fit stops at its row.
func (c *source) setStraysAside(d *draft) {
	if c.Type != profile.Text || c.IsList() || c.Traits&(profile.LeadingZero|profile.Long|profile.Nested) != 0 {
		return
	}
	t := profile.Number
	what := "numbers"
	if c.Times.Count() > c.Numbers.Count() {
		t = profile.Time
		what = "dates"
	}
	if 2*max(c.Times.Count(), c.Numbers.Count()) < c.Count {
		return
	}
	rest := c.As(t)
	strays := c.Count - rest.Count - (rest.Missing - c.Missing)
	marks, words, wordCount := c.findStrays(rest, strays)
	// Among few distinct numbers, a word that recurs is more likely a category, as "5more" is among doors.
	areFew := wordCount <= 2 || rest.Distinct > 20 && 20*wordCount <= rest.Count && len(words) <= 4 && (c.Exact || wordCount <= 100)
	if strays <= 0 || !areFew || rest.Count < 3*strays {
		return
	}
	c.Summary = rest
	c.Tokens = append(c.Tokens, marks...)
	c.Missing += strays - wordCount
	if wordCount == 0 {
		return
	}
	example := ""
	if len(words) > 0 {
		example = fault.Sprintf(", such as %q%s", words[0], c.placeOf(words[0]))
	}
	d.note(c.Name, `%q is taken as %s, but %d of its values %s not%s; mend or delete such rows, list gaps under "missing", or fit with --on-invalid skip`,
		c.Name, what, wordCount, isOrAre(wordCount), example)
}

func isOrAre(n int64) string {
	if n == 1 {
		return "is"
	}
	return "are"
}

// findStrays lists those of the strays that are still known: the ones without a letter or a digit, and the others. It also counts
// the cells that are not among the first.
func (c *source) findStrays(rest *profile.Summary, strays int64) (marks, words []string, wordCount int64) {
	const enough = 8
	wordCount = strays
	add := func(value string, count int64) {
		_, notNumber := literal.Float([]byte(value), rest.Style)
		_, notTime := literal.Time([]byte(value), rest.Style)
		switch {
		case rest.Type == profile.Number && notNumber == "", rest.Type == profile.Time && notTime == "":
		case slices.Contains(rest.Tokens, value), slices.Contains(marks, value), slices.Contains(words, value):
		case strings.Trim(value, "*-–—_?#./x") == "" && value != "x" && len(marks) < enough:
			marks = append(marks, value)
			wordCount -= count
		case len(words) < enough:
			words = append(words, value)
		}
	}
	values := c.Values()
	for _, example := range c.Examples() {
		add(example.Text, max(values.Of([]byte(example.Text)), 1))
	}
	top := values.Top(1, 0)
	for i, count := range top.Counts {
		add(string(top.Values.Bytes(i)), count)
	}
	return marks, words, wordCount
}

// placeOf says on which line a value first is, if that is known.
func (c *source) placeOf(value string) string {
	for _, example := range c.Examples() {
		if example.Text == value {
			return fault.Sprintf(" on line %d", example.Line)
		}
	}
	return ""
}

// setStandInsAside takes far, repeated numbers for gaps. A marker slot tells a model where they were, so nothing is lost if they are real.
func (c *source) setStandInsAside(d *draft) {
	found := c.findStandIns(d.standIns)
	if len(found) == 0 {
		return
	}
	rest := c.Without(found)
	fate := "it is listed under \"missing\", and a slot marks it"
	if c.isLabel {
		fate = "if it is one, list it under \"missing\""
	}
	for _, x := range found {
		d.note(c.Name, "%s in %q looks like a stand-in for a gap, as the other values are from %s to %s: %s",
			c.AppendValue(nil, x), c.Name, c.AppendValue(nil, rest.Numbers.Min()), c.AppendValue(nil, rest.Numbers.Max()), fate)
	}
	if !c.isLabel {
		c.Summary = rest
		c.standIns = found
		c.why = c.describeRange()
	}
}

// findStandIns returns the least and the greatest number if they stand for gaps, given those that do so in other columns.
func (c *source) findStandIns(known []float64) (found []float64) {
	const fewestOthers = 3
	bins := c.Numbers.Bins()
	if c.Type != profile.Number || c.IsList() || c.Traits&profile.Long != 0 || len(bins) <= fewestOthers {
		return nil
	}
	last := len(bins) - 1
	// The range that one end is compared with leaves out the other end, if that may be a stand-in too.
	low := 0
	high := last
	if isNines(bins[0].Value) && last > fewestOthers {
		low++
	}
	if isNines(bins[last].Value) && last > fewestOthers {
		high--
	}
	if bins[0].Value == c.Numbers.Min() && c.isStandIn(bins[0], bins[1:high+1], known) {
		found = append(found, bins[0].Value)
	}
	if bins[last].Value == c.Numbers.Max() && c.isStandIn(bins[last], bins[low:last], known) {
		found = append(found, bins[last].Value)
	}
	return found
}

// isStandIn judges a value by how often it occurs, how it is spelled, and how far it lies from all the others.
func (c *source) isStandIn(value accumulators.Bin, others []accumulators.Bin, known []float64) bool {
	x := value.Value
	low := others[0].Value
	high := others[len(others)-1].Value
	distance := max(low-x, x-high) / (high - low)
	isCommon := value.Count >= max(3, c.Count/100)
	switch {
	case slices.Contains(known, x) && x != 0:
		return distance > 0.25 || x < 0 && low >= 0
	case value.Count < 2:
		return false
	case isNines(x):
		return distance > 2 || x < 0 && low >= 0
	case x <= -100 && math.Mod(x, 100) == 0:
		return isCommon && (distance > 2 || low >= 0)
	}
	return isCommon && distance > 10 && len(others) >= 10
}

// isNines reports whether a number is a usual stand-in: 99, -999, 9999.9 and the like, or the end of an integer type's range.
func isNines(x float64) bool {
	digits := string(fault.AppendFloat(nil, math.Abs(x), 32))
	isAllNines := strings.Trim(digits, "9.") == "" && (len(digits) > 1 || x < 0)
	return isAllNines || slices.Contains([]float64{-999.25, -32768, 32767, 65535, math.MinInt32, math.MaxInt32, 99999999, 999999999}, x)
}
