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

// setStraysAside keeps a column of numbers, dates or booleans such when a few of its cells are something else, as in a row of units.
// Marks such as *** become gaps. Any other stray stays invalid, so that a fit stops at its row.
func (c *source) setStraysAside(d *draft) {
	if c.Type != profile.Text || c.IsList() || c.Traits&(profile.LeadingZero|profile.Long|profile.Nested) != 0 {
		return
	}
	t, what := c.commonestType()
	if t == profile.Text {
		return
	}
	rest := c.As(t)
	strays := c.Count - rest.Count - (rest.Missing - c.Missing)
	marks, words, wordCount := c.findStrays(rest, strays)
	// Among few distinct numbers, a word that recurs is more likely a category, as "5more" is among doors.
	areFew := wordCount <= 2 || rest.Distinct > 20 && 20*wordCount <= rest.Count && len(words) <= 4 && (c.Exact || wordCount <= 100)
	if t == profile.Bool { // A third answer, such as "maybe", is a category unless it is very rare.
		areFew = wordCount <= 2 && 20*wordCount <= rest.Count && rest.Distinct == 2
	}
	if strays <= 0 || !areFew || rest.Count < 3*strays {
		return
	}
	c.Summary = rest
	c.Tokens = append(c.Tokens, marks...)
	c.Missing += strays - wordCount
	if len(marks)+len(words) == 0 && t == profile.Bool || wordCount == 0 { // A 1 or a 0 among booleans is read as one.
		return
	}
	example := ""
	if len(words) > 0 {
		example = fault.Sprintf(", such as %q%s", words[0], c.placeOf(words[0]))
	}
	d.note(c.Name, `%q is taken as %s, but %d of its values %s not%s; mend or delete such rows, list gaps under "missing", or fit with --on-invalid skip`,
		c.Name, what, wordCount, isOrAre(wordCount), example)
}

// commonestType returns the type that at least half of a text column's values have, and its name in a note.
func (c *source) commonestType() (t profile.Type, plural string) {
	switch {
	case 2*c.Numbers.Count() >= c.Count:
		return profile.Number, "numbers"
	case 2*c.Times.Count() >= c.Count:
		return profile.Time, "dates"
	case 2*c.Bools >= c.Count && c.Traits&profile.SpelledOut != 0:
		return profile.Bool, "true or false"
	}
	return profile.Text, "text"
}

// isOfType reports whether a value can be read as the numbers, times or booleans of a summary.
func isOfType(value []byte, s *profile.Summary) bool {
	var expected string
	switch s.Type {
	case profile.Number:
		_, expected = literal.Float(value, s.Style)
	case profile.Time:
		_, expected = literal.Time(value, s.Style)
	default:
		_, expected = literal.Bool(value)
	}
	return expected == ""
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
		switch {
		case isOfType([]byte(value), rest):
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

// findStandIns returns the least and the greatest numbers if they stand for gaps, given those that do so in other columns.
func (c *source) findStandIns(known []float64) (found []float64) {
	if c.Type != profile.Number || c.IsList() || c.Traits&profile.Long != 0 || c.Distinct < 3 || c.Numbers.Count() == 0 {
		return nil
	}
	bins := c.Numbers.Bins()
	// The range that one end is compared with leaves out the other end, if that may be a stand-in too.
	low := 0
	high := len(bins)
	if isNines(bins[0].Value) && len(bins) > fewestOthers+1 {
		low++
	}
	if isNines(bins[high-1].Value) && len(bins) > fewestOthers+1 {
		high--
	}
	if bins[0].Value == c.Numbers.Min() {
		found = c.standInsAtStart(bins[:high], known)
	}
	if bins[len(bins)-1].Value == c.Numbers.Max() {
		falling := slices.Clone(bins[low:])
		slices.Reverse(falling)
		found = append(found, c.standInsAtStart(falling, known)...)
	}
	return found
}

// fewestOthers is how many distinct values must be left to show a column's range.
const fewestOthers = 3

// standInsAtStart returns the first of some ordered values if they stand for gaps. A survey may have a code for each reason, such as 97, 98 and 99.
func (c *source) standInsAtStart(bins []accumulators.Bin, known []float64) []float64 {
	const mostCodes = 4
	first := bins[0]
	if len(bins) == fewestOthers && first.Value < 0 && isNines(first.Value) && first.Count > 1 && bins[1].Value >= 0 {
		return []float64{first.Value} // The others are two answers, such as 0 and 1.
	}
	var found []float64
	var codes []float64
	for n := 1; n <= mostCodes && len(bins)-n >= fewestOthers; n++ {
		value := bins[n-1]
		codes = append(codes, value.Value)
		if n == 1 && c.isStandIn(value, bins[1:], known) {
			found = codes
		}
		if !isNines(first.Value) || value.Count < 2 || n > 1 && !isCodeBeside(value.Value, first.Value) {
			break
		}
		if n > 1 && distanceFrom(value.Value, bins[n:]) > 0.5 && !isCodeBeside(bins[n].Value, first.Value) {
			found = codes
		}
	}
	return found
}

// isCodeBeside reports whether a number is of the same family as some nines: 97 or 88 beside 99, or 999 beside 9999.
func isCodeBeside(x, nines float64) bool {
	size := math.Abs(x)
	isOneDigitRepeated := size > 9 && math.Mod(9*x, nines) == 0 && size > math.Abs(nines)/2
	return x == math.Trunc(x) && (math.Abs(x-nines) <= 4 || isOneDigitRepeated || isNines(x) && size >= 999)
}

// distanceFrom says how far a number lies outside some ordered values, in widths of their range.
func distanceFrom(x float64, others []accumulators.Bin) float64 {
	low := min(others[0].Value, others[len(others)-1].Value)
	high := max(others[0].Value, others[len(others)-1].Value)
	return max(low-x, x-high) / (high - low)
}

// isStandIn judges a value by how often it occurs, how it is spelled, and how far it lies from all the others.
func (c *source) isStandIn(value accumulators.Bin, others []accumulators.Bin, known []float64) bool {
	x := value.Value
	low := min(others[0].Value, others[len(others)-1].Value)
	distance := distanceFrom(x, others)
	isCommon := value.Count >= max(3, c.Count/100)
	switch {
	case slices.Contains(known, x) && x != 0:
		return distance > 0.25 || x < 0 && low >= 0
	case value.Count < 2:
		return isNines(x) && x <= -999 && distance > 10
	case isPriceLike(x, others):
		return false
	case isNines(x):
		return distance > 2 || x < 0 && low >= 0
	case x <= -100 && math.Mod(x, 100) == 0:
		return isCommon && (distance > 2 || low >= 0)
	}
	return isCommon && distance > 10 && len(others) >= 10
}

// isPriceLike reports whether a number ends in .99, as most of the others do.
func isPriceLike(x float64, others []accumulators.Bin) bool {
	endsIn99 := func(x float64) bool { return math.Mod(math.Round(100*x), 100) == 99 }
	alike := 0
	for _, other := range others {
		if endsIn99(other.Value) {
			alike++
		}
	}
	return endsIn99(x) && 2*alike > len(others)
}

// isNines reports whether a number is a usual stand-in: 99, -999, 9999.9 and the like, or the end of an integer type's range.
func isNines(x float64) bool {
	digits := string(fault.AppendFloat(nil, math.Abs(x), 32))
	isAllNines := strings.Trim(digits, "9.") == "" && (len(digits) > 1 || x < 0)
	return isAllNines || slices.Contains([]float64{-999.25, -32768, 32767, 65535, math.MinInt32, math.MaxInt32, 99999999, 999999999}, x)
}
