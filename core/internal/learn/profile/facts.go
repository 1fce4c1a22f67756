package profile

import (
	"math"
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/core/internal/read/literal"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

// The classes of value that are counted.
const (
	falses = iota
	trues
	others // These are not numbers, times, booleans or tokens.
	words
	classes
)

// fewestBins is the least room that a histogram gets, however wide the dataset is.
const fewestBins = 512

// facts is what values turned out to be.
type facts struct {
	kind  int      // This is the [column.Kind] of the declared input, or -1 if there is none.
	named []string // These are the values that the input lists as missing.
	unit  float64  // This is the number of microseconds in the input's unit of time.
	style literal.Style

	traits                  Traits
	counts                  [classes]int64
	numbers, times, lengths accumulators.Numbers
	tokens                  accumulators.Counts // It counts the spellings that may stand for a missing value.

	// These wait to join lengths and numbers, which is quicker for many at once.
	short   [32]int64
	waiting []float64
}

func (c *Column) newFacts() *facts {
	in := c.declaration
	f := &facts{kind: slices.Index(column.KindNames, in.Get("type").Text())}
	f.unit = microsecondsIn(in.Get("unit").Text())
	for _, token := range in.Get("missing").Items() {
		f.named = append(f.named, token.Text())
		if token.Kind() != json.String {
			f.named[len(f.named)-1] = token.String()
		}
	}
	f.setLimit(max(c.text.Limit, fewestBins))
	if c.forgotten != nil {
		f.traits = c.forgotten.traits
	}
	f.traits |= c.traits
	if f.kind >= 0 {
		f.style = literal.Style{DateOrder: in.Get("date_order").Text(), DecimalComma: f.traits&decimalCommaFile != 0}
		if mark := in.Get("decimal").Text(); mark != "" {
			f.style.Decimal = mark[0]
		}
		return f
	}
	// A column's conventions must be known before its values can be read.
	c.text.Each(func(value []byte, _ int64) {
		for _, b := range value {
			if b < '0' { // Every mark that a convention is about comes before the digits in ASCII.
				f.noteConventions(value, shapeOf(value))
				return
			}
		}
	})
	f.style = f.traits.style()
	return f
}

func microsecondsIn(unit string) float64 {
	switch unit {
	case "ms":
		return 1e3
	case "us":
		return 1
	case "ns":
		return 1e-3
	}
	return 1e6
}

func (f *facts) setLimit(limit int) {
	for _, n := range f.all() {
		n.KeepQuantiles = true
		n.Limit = limit
	}
}

// all returns the accumulators, once they are up to date.
func (f *facts) all() [3]*accumulators.Numbers {
	for length, n := range f.short {
		if n > 0 {
			f.lengths.AddInteger(1, uint64(length), n)
		}
	}
	f.numbers.AddFloats(f.waiting)
	f.short = [32]int64{}
	f.waiting = f.waiting[:0]
	return [...]*accumulators.Numbers{&f.numbers, &f.times, &f.lengths}
}

func (f *facts) addLength(length int, n int64) {
	if length < len(f.short) {
		f.short[length] += n
	} else {
		f.lengths.AddInteger(1, uint64(length), n)
	}
}

func (f *facts) addFloat(x float64, n int64) {
	f.note(Fraction, x != math.Trunc(x) || math.Abs(x) >= 1<<53)
	if n > 1 {
		f.numbers.AddFloat(x, n)
	} else {
		f.waiting = append(f.waiting, x)
		if len(f.waiting) == 128 {
			f.numbers.AddFloats(f.waiting)
			f.waiting = f.waiting[:0]
		}
	}
}

// takesNumbers reports whether a number is just a number here.
func (f *facts) takesNumbers() bool { return f.kind <= int(column.Uint64) && len(f.named) == 0 }

// addPlain is a short cut for text such as -12.5, and reports whether it applied.
// Fractions seldom repeat, so they need not pass through the counts.
func (f *facts) addPlain(text []byte, n int64, onlyFraction bool) bool {
	points := 0
	for i, c := range text {
		points += count(c == '.')
		if c-'0' > 9 && c != '.' && (c != '-' || i > 0) {
			return false
		}
	}
	isPlainInteger := points == 0 && !onlyFraction && len(text) <= 15
	isPlainFraction := points == 1 && (f.kind >= 0 || f.traits.pointIsPlain())
	hasLeadingZero := len(text) > 1 && text[0] == '0' && text[1] != '.'
	if !isPlainInteger && !isPlainFraction || hasLeadingZero || !f.takesNumbers() {
		return false
	}
	x, expected := literal.Float(text, f.style)
	if expected != "" {
		return false
	}
	f.addLength(len(text), n)
	f.addFloat(x, n)
	f.counts[words] += n
	f.traits |= NotSingle
	return true
}

// addMeasurement takes a typed value if it is a fraction.
func (f *facts) addMeasurement(key []byte) bool {
	cell := cellOf(key)
	isFloat := cell.Tag == batch.Float || cell.Tag == batch.Single
	fraction := isFloat && cell.Float() != math.Trunc(cell.Float()) && f.kind != int(column.String)
	if fraction {
		f.addTyped(key, 1)
	}
	return fraction
}

func (f *facts) isToken(text string) bool {
	switch f.kind {
	case -1:
		return len(text) <= 16 && tokenStrength(text) > 0
	case int(column.String):
		return slices.Contains(f.named, text)
	}
	text = Trim(text)
	return text == "" || text == "NaN" || text == "nan" || slices.Contains(f.named, text)
}

func (f *facts) addText(text []byte, n int64) {
	if f.addPlain(text, n, false) {
		return
	}
	if f.isToken(raw.View(text)) {
		f.tokens.AddString(text, n)
		return
	}
	s := shapeOf(text)
	f.addLength(s.runes, n)
	f.counts[words] += int64(s.spaces+1) * n
	if f.kind < 0 {
		f.noteConventions(text, s)
	}
	trimmed := raw.ViewBytes(Trim(raw.View(text)))
	if f.kind == int(column.String) || !f.addNumber(trimmed, s, n) && !f.addTime(trimmed, s, n) && !f.addBool(trimmed, n) {
		f.counts[others] += n
	}
}

func (f *facts) addNumber(text []byte, s shape, n int64) bool {
	if len(text) == 0 || f.kind == int(column.Bool) || f.kind < 0 && f.isCode(text, s) {
		return false
	}
	x, expected := literal.Float(text, f.style)
	switch {
	case expected != "":
		return false
	case math.IsNaN(x):
		f.tokens.AddString(text, n)
		return true
	case math.Abs(x) >= 1<<53 && s.points == 0 && s.digits >= 16 && !slices.Contains(text, 'e') && !slices.Contains(text, 'E'):
		if m, expected := literal.Int(text, f.style); expected == "" {
			f.addCell(batch.Cell{Tag: batch.Int, Bits: uint64(m)}, n)
			return true
		}
		if m, expected := literal.Uint(text, f.style); expected == "" {
			f.addCell(batch.Cell{Tag: batch.Uint, Bits: m}, n)
			return true
		}
		if f.kind < 0 {
			return false
		}
	}
	f.addCell(batch.Cell{Tag: batch.Float, Bits: math.Float64bits(x)}, n)
	return true
}

// isCode reports text that is no number, or that is more than the number it would be read as: 007, 1234e005.
func (f *facts) isCode(text []byte, s shape) bool {
	letters := s.runes - s.digits - s.points - s.commas - s.dashes - s.spaces
	if len(text) > 1 && text[0] == '0' && text[1]-'0' <= 9 {
		f.note(LeadingZero, s.digits == len(text))
		return true
	}
	if s.digits == 0 {
		return len(text) > len("-infinity")
	}
	for i, c := range text {
		if c|0x20-'a' < 26 {
			return c|0x20 != 'e' || i > 1 && letters == 1 && s.digits == len(text)-1
		}
	}
	return false
}

func (f *facts) addTime(text []byte, s shape, n int64) bool {
	if !s.mayBeDate() {
		return false
	}
	micros, expected := literal.Time(text, f.style)
	if expected == "" {
		f.addCell(batch.Cell{Tag: batch.Time, Bits: uint64(micros)}, n)
	}
	return expected == ""
}

func (f *facts) addBool(text []byte, n int64) bool {
	if len(text) > len("false") {
		return false
	}
	truth, expected := literal.Bool(text)
	if expected == "" {
		f.counts[count(truth)] += n
		f.note(SpelledOut, len(text) > 1)
	}
	return expected == ""
}

func (f *facts) addTyped(key []byte, n int64) {
	f.traits |= Typed
	cell := cellOf(key)
	if f.kind == int(column.String) || len(f.named) > 0 && f.isToken(spell(cell)) {
		f.addText([]byte(spell(cell)), n)
	} else {
		f.addCell(cell, n)
	}
}

// spell writes a typed value as a text file would.
func spell(cell batch.Cell) string {
	if cell.Tag == batch.Time {
		return string(literal.AppendTime(nil, int64(cell.Bits)))
	}
	if cell.Tag == batch.String || cell.Tag > batch.Time { // Only a damaged state has such a key.
		return ""
	}
	return new(batch.Cells).Describe(cell)
}

func (f *facts) addCell(cell batch.Cell, n int64) {
	x := cell.Float()
	m := int64(cell.Bits)
	sign := m>>63 | 1 // The shift fills the word with the sign bit, so this is -1 or 1.
	size := uint64(max(m, -m))
	switch cell.Tag {
	case batch.Time:
		f.note(TimeOfDay, m%literal.MicrosPerDay != 0)
		f.times.AddInteger(sign, size, n)
		return
	case batch.Uint:
		sign = 1
		size = cell.Bits
		x = float64(cell.Bits)
		f.note(Unsigned, m < 0)
	case batch.Int, batch.Bool:
		x = float64(m)
	default:
		size = 0
	}
	kind := column.Kind(f.kind)
	switch {
	case kind == column.Bool || f.kind < 0 && cell.Tag == batch.Bool:
		f.counts[count(x != 0)] += n
		f.traits |= SpelledOut
	case kind == column.Timestamp:
		f.times.AddFloat(float64(x*f.unit), n)
	case size >= 1<<53:
		f.traits |= Long | NotSingle
		f.numbers.AddInteger(sign, size, n)
	default:
		f.note(Single, cell.Tag == batch.Single)
		f.note(NotSingle, cell.Tag != batch.Single)
		f.addFloat(x, n)
	}
}
