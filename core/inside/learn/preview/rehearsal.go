package preview

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/inside/pipeline/graph"
	"github.com/skewless/skewless/internal/json"
)

// Rehearsal transforms one batch and keeps no output. It finds the faults that validation
// alone does not, such as a missing number that reaches a dense output.
type Rehearsal struct{ run *graph.Run }

// NewRehearsal returns a rehearsal of a run that transforms.
func NewRehearsal(run *graph.Run) Rehearsal { return Rehearsal{run} }

// Select implements [batch.Consumer].
func (r Rehearsal) Select(names []string, keyed bool) ([]string, error) {
	return r.run.Select(names, keyed)
}

// Wants implements [batch.Consumer].
func (r Rehearsal) Wants(name string) bool { return r.run.Wants(name) }

// ChunkRows implements [batch.Consumer].
func (r Rehearsal) ChunkRows() int { return r.run.ChunkRows() }

// Consume implements [batch.Consumer].
func (r Rehearsal) Consume(chunk *batch.Chunk) error {
	for _, buffer := range r.run.Buffers() {
		*buffer = (*buffer)[:0]
	}
	return r.run.Consume(chunk)
}

// JSON returns the report, which is absent if no rule was broken.
func (r Rehearsal) JSON() json.Value {
	report, _ := r.run.End() // an error is either in the report, or about the size of outputs
	if report == nil {
		return json.Value{}
	}
	text, _ := report.MarshalJSON()
	return json.Raw(text)
}
