package preview

import (
	"math"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/internal/json"
)

// Marks finds every rule that some consecutive rows of a batch break, where a report has only the first five of each.
type Marks struct {
	*graph.Run
	first, end int
	seen       int
	passedOver int // the rows before the first chunk that was checked
}

// NewMarks returns the marks of that many rows, from the first on.
func NewMarks(p *graph.Pipeline, first, count int) (*Marks, error) {
	run, err := p.NewRun(graph.Request{Mode: graph.Validate, Examples: math.MaxInt32})
	return &Marks{Run: run, first: first, end: first + count}, err
}

// Consume implements [batch.Consumer].
func (m *Marks) Consume(chunk *batch.Chunk) error {
	start := m.seen
	m.seen += chunk.Rows
	if m.seen <= m.first {
		m.passedOver = m.seen
		return nil
	}
	if start >= m.end {
		return nil
	}
	return m.Run.Consume(chunk)
}

// JSON lists each rule that each of the rows breaks.
func (m *Marks) JSON() json.Value {
	marks := []json.Value{}
	report, _ := m.End() // An invalid row is no error for validation.
	if report == nil {
		return json.Of(marks)
	}
	for _, v := range report.Violations {
		severity := "error"
		if v.Warning {
			severity = "warning"
		}
		for _, e := range v.Examples {
			row := m.passedOver + e.Row
			if row >= m.first && row < m.end {
				marks = append(marks, json.Members("row", row, "column", v.Column, "rule", v.Rule, "severity", severity, "found", e.Found, "expected", e.Expected))
			}
		}
	}
	return json.Of(marks)
}
