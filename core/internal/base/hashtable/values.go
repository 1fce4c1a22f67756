package hashtable

import (
	"math"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

// Values numbers the distinct values of columns of one kind. Floats match exactly, and -0 is 0.
type Values struct {
	strings Strings
	ints    Ints
	small   *small // It holds the strings again, if they are few.
}

// NewValues numbers the values of c in order. If one repeats, it returns its index, and else -1.
func NewValues(c *column.Column) (t *Values, repeated int) {
	t = &Values{}
	repeated = -1
	if c.Kind == column.String {
		t.strings.Reserve(c.Len(), len(c.Text))
	}
	for i := range c.Len() {
		var added bool
		if c.Kind == column.String {
			_, added = t.strings.Add(c.Bytes(i))
		} else {
			_, added = t.ints.Add(keyOf(c, i))
		}
		if !added && repeated < 0 {
			repeated = i
		}
	}
	if c.Kind == column.String {
		return StringValues(t.strings), repeated
	}
	if t.ints.scattersLongRun(t.Len(), raw.Cast[byte](t.ints.keys)) {
		t.ints.placeAll()
	}
	return t, repeated
}

// StringValues takes over a table of strings.
func StringValues(strings Strings) *Values {
	if strings.scattersLongRun(strings.Len(), strings.text) {
		strings.placeAll()
	}
	return &Values{strings: strings, small: newSmall(&strings)}
}

// Len returns the number of distinct values.
func (t *Values) Len() int { return t.strings.Len() + len(t.ints.keys) }

// Strings returns the table behind a set of strings.
func (t *Values) Strings() *Strings { return &t.strings }

// FindAll sets numbers[i] to the number of c's value i, or to -1, and returns how many
// were not found. It takes no notice of which values are missing.
func (t *Values) FindAll(numbers []int64, c *column.Column) (unknown int) {
	if c.Kind == column.String {
		done := 0
		if t.small != nil {
			done, unknown = t.small.findAll(numbers, c.Spans, c.Text)
			if done == len(c.Spans) {
				return unknown
			}
		}
		return unknown + t.strings.FindAll(numbers[done:], c.Spans[done:], c.Text)
	}
	keys := c.I64
	if c.Kind.IsFloat() {
		keys = numbers
		for i := range keys {
			keys[i] = keyOf(c, i)
		}
	}
	return t.ints.FindAll(numbers, keys)
}

// FindString returns the number of string i of a column, or -1.
func (t *Values) FindString(c *column.Column, i int) int64 {
	var number [1]int64
	if t.small != nil {
		if done, _ := t.small.findAll(number[:], c.Spans[i:i+1], c.Text); done == 1 {
			return number[0]
		}
	}
	return int64(t.strings.Find(c.Bytes(i)))
}

// keyOf returns the key of a number. All NaNs share one, as do 0 and -0.
func keyOf(c *column.Column, i int) int64 {
	if !c.Kind.IsFloat() {
		return c.I64[i]
	}
	x := c.Float(i)
	switch {
	case x == 0:
		return 0
	case math.IsNaN(x):
		return -1
	}
	return int64(math.Float64bits(x))
}
