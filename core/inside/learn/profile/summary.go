package profile

import (
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/core/inside/learn/accumulators"
	"github.com/skewless/skewless/core/inside/read/literal"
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
	Other  Type = "other" // only objects, or values of a type that we do not take
)

// Summary describes a column. The figures of a list are those of its items.
type Summary struct {
	Name    string
	Type    Type
	Traits  Traits
	Style   literal.Style // the conventions that the column shows
	Rows    int64
	Missing int64    // rows without a value
	Tokens  []string // the spellings that were taken for missing values
	Count   int64    // values that are not missing
	Words   int64

	// Numbers and Times hold the values that are such, even in a column of text. Times are in microseconds.
	Numbers, Times *accumulators.Numbers
	Lengths        *accumulators.Numbers // in characters, of the values given as text
	Items          *accumulators.Numbers // the lengths of lists

	Distinct int64
	Exact    bool // Distinct and the counts of values are exact

	values *accumulators.Counts // as text
	column *Column

	whole     *Summary // see [Summary.Whole]
	separator string   // that its cells were split at
}

// Summarize describes a column of a profile that has so many rows. Columns may be summarized at the same time.
func (c *Column) Summarize(rows int64) *Summary { return c.summarize(rows).asLists() }

func (c *Column) summarize(rows int64) *Summary {
	c.settle()
	f := c.newFacts()
	if c.forgotten != nil {
		_ = f.mergeState(c.forgotten.appendState(nil)) // the state is our own
	}
	c.text.Each(f.addText)
	c.typed.Each(f.addTyped)
	f.all()
	s := &Summary{
		Name: c.Name, Traits: f.traits, Style: f.style, Rows: rows, Missing: max(rows-c.present, 0), Words: f.counts[words],
		Numbers: &f.numbers, Times: &f.times, Lengths: &f.lengths, Items: &c.items, column: c,
	}
	s.Type, s.Count = f.classify()
	s.gatherValues(c, f)
	return s
}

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
	switch kind := column.Kind(f.kind); {
	case t == Empty && f.traits&Nested != 0:
		t = Other
	case t == Empty:
	case f.kind >= 0:
		t = [...]Type{Number, Bool, Time, Text}[max(kind, column.Uint64)-column.Uint64]
	case t == Bool && f.traits&SpelledOut == 0 && min(f.counts[falses], f.counts[trues]) == 0, // a column of F alone
		t == Number && f.traits&Long != 0 && (f.traits&Fraction != 0 || f.traits&Unsigned != 0 && f.numbers.Min() < 0),
		t == Number && f.style.Decimal != f.traits.style().Decimal && f.traits&Settled == Settled:
		t = Text
	}
	return t, total
}

// gatherValues settles which tokens are missing, and counts the other values under one spelling each.
func (s *Summary) gatherValues(c *Column, f *facts) {
	var missing accumulators.Counts
	f.tokens.AddStrings(nil, nil, nil) // they are text, whatever a damaged state says
	tokens := f.tokens.Top(1, 0)
	for i, n := range tokens.Counts {
		token := string(tokens.Values.Bytes(i))
		// Among codes of two letters, NA is Namibia or North America.
		isCode := token == "NA" && f.lengths.Min() >= 2 && f.lengths.Quantile(0.5) == 2
		if s.Type == Text && f.kind < 0 && (tokenStrength(token) < 2 || isCode) {
			s.Count = s.Count + n
			s.Words = s.Words + n
			f.lengths.AddInteger(1, uint64(len(token)), n)
			continue
		}
		missing.AddString([]byte(token), n)
		s.Tokens = append(s.Tokens, token)
		if c.items.Max() <= 1 {
			s.Missing += n
		}
	}
	s.values, s.Exact = &accumulators.Counts{Limit: 1 << 30}, c.text.Exact() && c.typed.Exact()
	add := func(value []byte, n int64) {
		if n > 0 && missing.Of(value) == 0 {
			s.values.AddString(value, n)
		}
	}
	switch ordered := s.Ordered(); {
	case s.Type == Bool:
		add([]byte("false"), f.counts[falses])
		add([]byte("true"), f.counts[trues])
	case ordered != nil && ordered.RelativeError() == 0 && s.Traits&Long == 0:
		s.Exact = true
		var text []byte
		for _, bin := range ordered.Bins() {
			text = s.AppendValue(text[:0], bin.Value)
			s.values.AddString(text, bin.Count)
		}
	case s.Type == Number && s.Traits&Fraction != 0 && !s.Exact: // such values are not counted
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
func (s *Summary) Values() *accumulators.Counts { return s.values }

// IsList reports whether some row has several values. A tf.Example gives even single values as lists.
func (s *Summary) IsList() bool { return s.Items.Max() > 1 }

// Absent returns the rows without a value, among which a column that is no list counts its empty lists.
func (s *Summary) Absent() int64 {
	if bins := s.Items.Bins(); !s.IsList() && len(bins) > 0 && bins[0].Value == 0 {
		return s.Missing + bins[0].Count
	}
	return s.Missing
}
