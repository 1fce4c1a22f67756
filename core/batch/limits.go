package batch

import (
	"cmp"
	"slices"

	"github.com/skewless/skewless/core/fault"
)

// Limits are the sizes past which work is refused. One that is left out, or is zero in Go, keeps its default.
type Limits struct {
	SpecBytes   int `json:"specBytes,omitzero"`   // The text of a pipeline file.
	RecordBytes int `json:"recordBytes,omitzero"` // One row of a CSV, JSON Lines or TFRecord file.
	Columns     int `json:"columns,omitzero"`     // The columns of a file, and the inputs or the features of a pipeline.
	IDsPerRow   int `json:"idsPerRow,omitzero"`   // The values that one op, such as a cross, makes for one row.
	OutputBytes int `json:"outputBytes,omitzero"` // The outputs of one call.
}

// DefaultLimits are set well above real use.
var DefaultLimits = Limits{
	SpecBytes:   64 << 20,
	RecordBytes: 16 << 20,
	Columns:     100_000,
	IDsPerRow:   100_000,
	OutputBytes: 1 << 30,
}

// highestLimit keeps every size and offset within 32 bits.
const highestLimit = 1<<31 - 1

var limitNames = []string{"specBytes", "recordBytes", "columns", "idsPerRow", "outputBytes"}

// fields returns the limits in the order of limitNames.
func (l *Limits) fields() []*int {
	return []*int{&l.SpecBytes, &l.RecordBytes, &l.Columns, &l.IDsPerRow, &l.OutputBytes}
}

// Set changes the limit that has that name in JSON, such as "recordBytes".
func (l *Limits) Set(name string, value int) error {
	at := slices.Index(limitNames, name)
	if at < 0 {
		return fault.New(fault.Usage, "no limit is named %q", name).WithHint("%s", fault.Choose(name, limitNames))
	}
	if value < 1 || value > highestLimit {
		return fault.New(fault.Usage, "the limit %s is %d, expected a whole number from 1 to %d", name, value, highestLimit)
	}
	*l.fields()[at] = value
	return nil
}

// WithDefaults fills in the limits that are zero. It fails if another is out of range.
func (l Limits) WithDefaults() (Limits, error) {
	filled := DefaultLimits
	for i, value := range l.fields() {
		if *value == 0 {
			continue
		}
		if err := filled.Set(limitNames[i], *value); err != nil {
			return filled, err
		}
	}
	return filled, nil
}

// CheckSpec refuses a pipeline of that many bytes, if they are too many. A host asks before it copies them.
func (l Limits) CheckSpec(bytes int) error {
	most := cmp.Or(l.SpecBytes, DefaultLimits.SpecBytes)
	if bytes > most {
		return fault.Exceeded("specBytes", most, "the pipeline has %d bytes", bytes)
	}
	return nil
}
