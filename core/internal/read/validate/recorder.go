package validate

import (
	"cmp"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

// The rules that no key of the pipeline file names.
const (
	RuleColumn   = batch.RuleColumn // The batch lacks a column.
	RuleRow      = "row"            // A row of a text file cannot be split into cells.
	RuleType     = "type"           // A value is not of its input's type.
	RuleShape    = "shape"          // A vector has the wrong number of values.
	RuleMissing  = "missing"        // A missing number reached a dense output.
	RuleInfinite = "infinite"       // An infinite number reached an output.
)

// Recorder gathers the violations of a batch, chunk by chunk.
type Recorder struct {
	// Invalid marks the rows of the current chunk that broke an error rule. It is empty if none did.
	Invalid []bool
	// MostExamples is how many examples are kept of each violation. Zero means [batch.MaxExamples].
	MostExamples int

	entries  [][]entry // They are indexed by a subject's order.
	kinds    int       // This counts the entries.
	rows     int       // This counts the rows before the current chunk.
	chunk    int       // This counts the rows in the current chunk.
	lines    []int
	invalids int
}

type entry struct {
	Violation
	lastRow int
}

// Subject is what a violation is about: an input, a feature or a rule across columns.
type Subject struct {
	Name  string
	Order int // Order counts from 1, and no two subjects of a pipeline share one.
}

// Reset forgets the batch.
func (r *Recorder) Reset() {
	for order := 0; r.kinds > 0; order++ {
		r.kinds -= len(r.entries[order])
		r.entries[order] = r.entries[order][:0]
	}
	r.rows = 0
	r.chunk = 0
	r.invalids = 0
	r.Invalid = r.Invalid[:0]
}

// Rows returns how many rows came before the current chunk.
func (r *Recorder) Rows() int { return r.rows }

// Seen returns how many rows there have been, with the current chunk's.
func (r *Recorder) Seen() int { return r.rows + r.chunk }

// Any reports whether any rule was broken.
func (r *Recorder) Any() bool { return r.kinds > 0 }

// Failed reports whether any row is invalid.
func (r *Recorder) Failed() bool { return r.invalids > 0 }

// Start begins the next chunk.
func (r *Recorder) Start(chunk *batch.Chunk) {
	r.rows += r.chunk
	r.chunk = chunk.Rows
	r.Invalid = r.Invalid[:0]
	if len(r.lines)+len(chunk.Lines) > 0 {
		r.lines = chunk.Lines
	}
	for _, bad := range chunk.Malformed {
		if e := r.Note(Subject{}, RuleRow, false, bad.Row); e != nil {
			e.Found = bad.Found
			e.Expected = bad.Expected
		}
	}
}

// IsInvalid reports whether a row of the current chunk has broken an error rule.
func (r *Recorder) IsInvalid(row int) bool { return len(r.Invalid) > 0 && r.Invalid[row] }

// Invalidate marks a row of the current chunk as invalid.
func (r *Recorder) Invalidate(row int) {
	if len(r.Invalid) == 0 {
		clear(raw.Resize(&r.Invalid, r.chunk))
	}
	if !r.Invalid[row] {
		r.Invalid[row] = true
		r.invalids++
	}
}

// Note counts a row of the current chunk that broke a rule. The rows of one subject and rule must
// come in order. If the report wants this one as an example, Note returns it to be filled in.
func (r *Recorder) Note(s Subject, rule string, warning bool, row int) *Example {
	if !warning {
		r.Invalidate(row)
	}
	e := r.entry(s, rule, warning)
	if e.Count > 0 && e.lastRow == r.rows+row {
		return nil
	}
	e.Count++
	e.lastRow = r.rows + row
	if len(e.Examples) == cmp.Or(r.MostExamples, batch.MaxExamples) {
		return nil
	}
	e.Examples = append(e.Examples, batch.Example{Row: e.lastRow, Value: "null", Found: "missing"})
	example := (*Example)(&e.Examples[len(e.Examples)-1])
	if len(r.lines) > 0 {
		example.Line = r.lines[row]
	}
	return example
}

// Hint says how to mend an error that has been noted, unless that has been said.
func (r *Recorder) Hint(s Subject, rule, hint string) {
	if e := r.entry(s, rule, false); e.Hint == "" {
		e.Hint = hint
	}
}

func (r *Recorder) entry(s Subject, rule string, warning bool) *entry {
	for len(r.entries) <= s.Order {
		r.entries = append(r.entries, nil)
	}
	list := r.entries[s.Order]
	fresh := entry{Violation: Violation{Column: s.Name, Rule: rule, Warning: warning, Order: s.Order}}
	at := 0
	for at < len(list) && list[at].Before(&fresh.Violation) {
		at++
	}
	if at == len(list) || list[at].Rule != rule || list[at].Warning != warning {
		list = append(list, fresh)
		copy(list[at+1:], list[at:])
		list[at] = fresh
		r.entries[s.Order] = list
		r.kinds++
	}
	return &list[at]
}

// Report returns what has been gathered.
func (r *Recorder) Report() *Report {
	report := &Report{Rows: r.Seen(), InvalidRows: r.invalids, Violations: make([]Violation, 0, r.kinds)}
	for _, list := range r.entries {
		for i := range list {
			report.Violations = append(report.Violations, list[i].Violation)
		}
	}
	return report
}

// longestValue is the most bytes of a string that an example keeps.
const longestValue = 200

func textValue(text []byte) json.Value {
	return json.Raw(json.AppendString(nil, raw.View(text[:min(len(text), longestValue)])))
}

// SetValue makes value i of a column the example's.
func (e *Example) SetValue(c *column.Column, i int) {
	if c.IsMissing(i) {
		return
	}
	var value json.Value
	if c.Kind == column.String {
		value = textValue(c.Bytes(i))
	} else {
		value = spec.ValueOf(c, i)
	}
	e.Value = batch.RawJSON(value.String())
	e.Found = value.Describe()
}

func (e *Example) setCell(cells *batch.Cells, cell batch.Cell) {
	e.Found = cells.Describe(cell)
	var value json.Value
	switch cell.Tag {
	case batch.String, batch.Field:
		value = textValue(cells.Bytes(cell))
	case batch.Int:
		value = json.Of(int64(cell.Bits))
	case batch.Uint:
		value = json.Of(cell.Bits)
	default:
		var err error
		value, err = json.Parse(e.Found)
		if err != nil {
			value = json.Of(e.Found)
		}
	}
	e.Value = batch.RawJSON(value.String())
}
