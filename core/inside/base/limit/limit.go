// Package limit holds the sizes past which skewless refuses work. Each is checked
// before the memory that it guards is allocated.
package limit

import (
	"cmp"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/json"
)

// Limits are the adjustable limits. A zero field means its default.
type Limits struct {
	SpecBytes   int // the text of a pipeline file
	RecordBytes int // one row of a CSV, JSON Lines or TFRecord file
	Columns     int // the columns of a file, and the inputs or the features of a pipeline
	IDsPerRow   int // the values that one op, such as a cross, makes for one row
	OutputBytes int // the outputs of one call
}

// Default is set well above real use.
var Default = Limits{
	SpecBytes:   64 << 20,
	RecordBytes: 16 << 20,
	Columns:     100_000,
	IDsPerRow:   100_000,
	OutputBytes: 1 << 30,
}

// ceiling keeps every size and offset within 32 bits.
const ceiling = 1<<31 - 1

var names = []string{"specBytes", "recordBytes", "columns", "idsPerRow", "outputBytes"}

func (l *Limits) fields() []*int {
	return []*int{&l.SpecBytes, &l.RecordBytes, &l.Columns, &l.IDsPerRow, &l.OutputBytes}
}

// JSON returns the limits that are set, in the form that [Parse] reads.
func (l Limits) JSON() json.Value {
	var b json.Builder
	for i, field := range l.fields() {
		b.Add(names[i], json.If(*field != 0, *field))
	}
	return b.Object()
}

// Parse reads an object of limits; those that it leaves out keep their defaults.
func Parse(v json.Value) (Limits, error) {
	limits := Default
next:
	for c := v.Walk(); c.Next(); {
		key := c.Key.Text()
		for i, name := range names {
			if name != key {
				continue
			}
			n, ok := c.Value.Int()
			if !ok || n < 1 || n > ceiling {
				return limits, fault.New(fault.Usage, "the limit %s is %s, expected a whole number from 1 to %d", name, c.Value.Describe(), ceiling)
			}
			*limits.fields()[i] = int(n)
			continue next
		}
		return limits, fault.New(fault.Usage, "no limit is named %q", key).WithHint("%s", fault.Choose(key, names))
	}
	return limits, nil
}

// CheckSpec refuses a pipeline of that many bytes, if they are too many. A host asks before it copies them.
func (l Limits) CheckSpec(bytes int) error {
	if most := cmp.Or(l.SpecBytes, Default.SpecBytes); bytes > most {
		return Exceeded("specBytes", most, "the pipeline has %d bytes", bytes)
	}
	return nil
}

// Exceeded is the error for a size past the limit of that name.
func Exceeded(name string, limit int, format string, args ...any) *fault.Error {
	return fault.New(fault.Limit, "%s, over the limit of %d", fault.Sprintf(format, args...), limit).
		WithHint("If that is intended, raise the limit %q.", name)
}
