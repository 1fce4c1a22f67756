package profile

import (
	"slices"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/core/internal/read/literal"
)

// Type is what a column's values are, if all are alike, and else [Text].
type Type string

// The types of column.
const (
	Empty  Type = "empty"
	Number Type = "number"
	Time   Type = "time"
	Bool   Type = "bool"
	Text   Type = "text"
	Other  Type = "other" // It has only objects, or values of a type that skewless does not take.
)

// Summary describes a column. The figures of a list are those of its items.
type Summary struct {
	Name    string
	Type    Type
	Zone    string // Zone is the time zone that the column's type states, if any.
	Traits  Traits
	Style   literal.Style // Style has the conventions that the column shows.
	Rows    int64
	Missing int64    // Missing counts the rows without a value.
	Tokens  []string // Tokens are the spellings that were taken for missing values.
	Count   int64    // Count is the number of values that are not missing.
	Words   int64    // Words counts the words in those values, as spaces part them.
	Bools   int64    // Bools counts the values that are true or false, even in a column of text.

	// Numbers and Times hold the values that are such, even in a column of text. Times are in microseconds.
	Numbers, Times *accumulators.Numbers
	Lengths        *accumulators.Numbers // Lengths has the numbers of characters of the values that were given as text.
	Items          *accumulators.Numbers // Items has the lengths of lists.

	Distinct int64
	Exact    bool // Exact says that Distinct and the counts of values are exact.

	values *accumulators.Counts // It counts the values as text, or is nil if the histogram has them all.
	column *Column

	whole     *Summary // [Summary.Whole] explains it.
	separator string   // The cells were split into lists at this, if they were split.
}

// Summarize describes a column of a profile that has so many rows. Columns may be summarized at the same time.
func (c *Column) Summarize(rows int64) *Summary { return c.summarize(rows, "").asLists() }

// As describes a column of text as one of numbers, times or booleans. The values that are not such are left out.
func (s *Summary) As(t Type) *Summary { return s.column.summarize(s.Rows, t) }

// Without describes a column of numbers in which the given ones mark gaps. Its moments are only as exact as its histogram.
func (s *Summary) Without(gaps []float64) *Summary {
	rest := *s
	rest.Numbers = &accumulators.Numbers{KeepQuantiles: true}
	bins := s.Numbers.Bins()
	for i, bin := range bins {
		// A bin's value is its nearest to zero, but the range must stay exact.
		if i == 0 {
			bin.Value = s.Numbers.Min()
		} else if i == len(bins)-1 {
			bin.Value = s.Numbers.Max()
		}
		if slices.Contains(gaps, bin.Value) {
			rest.Count -= bin.Count
			rest.Missing += bin.Count
			rest.Distinct--
		} else {
			rest.Numbers.AddFloat(bin.Value, bin.Count)
		}
	}
	rest.values = nil
	return &rest
}

// summarize finds the column's type, unless one is given.
func (c *Column) summarize(rows int64, t Type) *Summary {
	c.settle()
	f := c.newFacts()
	if c.forgotten != nil {
		_ = f.mergeState(c.forgotten.appendState(nil)) // The state was just written here, so it cannot be refused.
		c.forgotten.rest()
	}
	c.text.Each(f.addText)
	c.typed.Each(f.addTyped)
	f.rest()
	s := &Summary{
		Name: c.Name, Zone: c.zone, Traits: f.traits, Style: f.style, Rows: rows, Missing: max(rows-c.present, 0), Words: f.counts[words],
		Numbers: &f.numbers, Times: &f.times, Lengths: &f.lengths, Items: &c.items, column: c,
	}
	s.Type, s.Count = f.classify()
	s.Bools = f.counts[falses] + f.counts[trues]
	if t != "" {
		s.Type = t
		s.Count = s.Bools
		if ordered := s.Ordered(); ordered != nil {
			s.Count = ordered.Count() + ordered.Infinite()
		}
	}
	s.gatherValues(c, f, s.settleTokens(f))
	return s
}

// rest frees the memory that only adding values needs.
func (f *facts) rest() {
	for _, n := range f.all() {
		n.Rest()
	}
	f.waiting = nil
}

// classify returns the type that all values have, and their number.
func (f *facts) classify() (t Type, total int64) {
	t = Empty
	bools := f.counts[falses] + f.counts[trues]
	for i, n := range [...]int64{f.numbers.Count() + f.numbers.Infinite(), f.times.Count(), bools, f.counts[others]} {
		total += n
		if n > 0 {
			t = Text
		}
		if n > 0 && n == total {
			t = [...]Type{Number, Time, Bool, Text}[i]
		}
	}
	// A column that holds nothing but F, say, has one initial.
	isOneInitial := t == Bool && f.traits&SpelledOut == 0 && min(f.counts[falses], f.counts[trues]) == 0
	fitsNoNumberType := f.traits&Long != 0 && (f.traits&Fraction != 0 || f.traits&Unsigned != 0 && f.numbers.Min() < 0)
	hasBothMarks := f.style.Decimal != f.traits.style().Decimal && f.traits&Settled == Settled
	switch {
	case t == Empty && f.traits&Nested != 0:
		t = Other
	case t == Empty:
	case f.kind >= 0:
		t = typeOf(column.Kind(f.kind))
	case isOneInitial || t == Number && (fitsNoNumberType || hasBothMarks):
		t = Text
	}
	return t, total
}

func typeOf(kind column.Kind) Type {
	switch kind {
	case column.Bool:
		return Bool
	case column.Timestamp:
		return Time
	case column.String:
		return Text
	default:
		return Number
	}
}

// settleTokens decides which tokens are missing values and which are text, and returns the counts of the former.
func (s *Summary) settleTokens(f *facts) *accumulators.Counts {
	missing := &accumulators.Counts{}
	f.tokens.AddStrings(nil, nil, nil) // This marks them as text, whatever a damaged state says.
	tokens := f.tokens.Top(1, 0)
	for i, n := range tokens.Counts {
		token := string(tokens.Values.Bytes(i))
		// Among codes of two letters, NA is Namibia or North America.
		isCode := token == "NA" && f.lengths.Min() >= 2 && f.lengths.Quantile(0.5) == 2
		if s.Type == Text && f.kind < 0 && (tokenStrength(token) < 2 || isCode) {
			s.Count += n
			s.Words += n
			f.lengths.AddInteger(1, uint64(len(token)), n)
			continue
		}
		missing.AddString([]byte(token), n)
		s.Tokens = append(s.Tokens, token)
		if !s.IsList() {
			s.Missing += n
		}
	}
	return missing
}

// gatherValues counts the values that are not missing, under one spelling each.
func (s *Summary) gatherValues(c *Column, f *facts, missing *accumulators.Counts) {
	s.values = &accumulators.Counts{Limit: 1 << 30}
	s.Exact = c.text.Exact() && c.typed.Exact()
	add := func(value []byte, n int64) {
		if n > 0 && missing.Of(value) == 0 {
			s.values.AddString(value, n)
		}
	}
	ordered := s.Ordered()
	switch {
	case s.Type == Bool:
		add([]byte("false"), f.counts[falses])
		add([]byte("true"), f.counts[trues])
	case ordered != nil && ordered.RelativeError() == 0 && s.Traits&Long == 0:
		s.Exact = true
		s.Distinct = int64(len(ordered.Bins()))
		s.values = nil
		return
	case s.Type == Number && s.Traits&Fraction != 0 && !s.Exact: // Such values are not counted.
	default:
		c.text.Each(add)
		c.typed.Each(func(key []byte, n int64) { add([]byte(spell(cellOf(key))), n) })
	}
	s.Distinct = s.values.Distinct()
	if !s.Exact {
		s.Distinct = min(c.text.Distinct()+c.typed.Distinct()-int64(len(s.Tokens)), s.Count)
	}
}

// Ordered returns the values of a column of numbers or of times, and else nil.
func (s *Summary) Ordered() *accumulators.Numbers {
	switch s.Type {
	case Number:
		return s.Numbers
	case Time:
		return s.Times
	default:
		return nil
	}
}

// AppendValue writes one of the [Summary.Ordered] values.
func (s *Summary) AppendValue(dst []byte, x float64) []byte {
	if s.Type == Time {
		return literal.AppendTime(dst, int64(min(max(x, -1<<62), 1<<62)))
	}
	if s.Traits&NotSingle == 0 {
		return fault.AppendFloat(dst, x, 32)
	}
	return fault.AppendFloat(dst, x, 64)
}

// Values returns the counts of the values, as text. Unless the summary is exact, rare ones are left out.
// Those of numbers and times may be spelled anew for each call, so that a wide dataset does not hold them all.
func (s *Summary) Values() *accumulators.Counts {
	if s.values != nil {
		return s.values
	}
	values := &accumulators.Counts{Limit: 1 << 30}
	var text []byte
	for _, bin := range s.Ordered().Bins() {
		text = s.AppendValue(text[:0], bin.Value)
		values.AddString(text, bin.Count)
	}
	return values
}

// IsList reports whether some row has several values. A tf.Example gives even single values as lists.
func (s *Summary) IsList() bool { return s.Items.Max() > 1 }

// Absent returns the rows without a value, among which a column that is no list counts its empty lists.
func (s *Summary) Absent() int64 {
	if bins := s.Items.Bins(); !s.IsList() && len(bins) > 0 && bins[0].Value == 0 {
		return s.Missing + bins[0].Count
	}
	return s.Missing
}
