package graph

import (
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/read/bind"
	"github.com/skewless/skewless/core/internal/read/validate"
)

// ConsumeContext takes the one row of the request's context columns, in their order, as cells.
func (r *Run) ConsumeContext(chunk *batch.Chunk) { r.contextChunk = chunk.Clone() }

// runContext computes all that depends on the context alone. Its violations go to a report of their own.
func (r *Run) runContext() error {
	if r.contextChunk == nil || r.contextChunk.Rows != 1 {
		return fault.New(fault.Usage, "the context is missing")
	}
	if err := r.contextChunk.Check(len(r.req.Context)); err != nil {
		return err
	}
	rowsRecorder := r.recorder
	r.recorder = validate.Recorder{}
	defer func() { r.recorder = rowsRecorder }()

	chunk, problems := r.names.contextBinder.Bind(r.pickContext())
	r.recorder.Start(chunk)
	if r.contextProblem != nil {
		problems = append(problems, *r.contextProblem)
	}
	r.rejectKeys(&r.onContext, problems)
	r.onContext.run(chunk)

	r.contextReport = r.recorder.Report()
	for i := range r.contextReport.Violations {
		v := &r.contextReport.Violations[i]
		if v.Rule == bind.RuleKey && v.Column != "" && v.Hint != "" {
			v.Hint += " The key is in the context."
		} else {
			v.Hint = "The value is in the context."
		}
	}
	r.contextIsBad = r.recorder.Failed()
	r.wholeIsBad = r.wholeIsBad || r.contextIsBad
	return nil
}

// pickContext returns the context with only the cells that are read, in the order that its binder selected.
func (r *Run) pickContext() *batch.Chunk {
	all := r.contextChunk
	picked := &r.pickedContext
	tags := picked.Cells.Tags[:0]
	bits := picked.Cells.Bits[:0]
	for _, name := range r.contextReads {
		cell := all.Cells.At(slices.Index(r.req.Context, name) * all.Stride)
		tags = append(tags, cell.Tag)
		bits = append(bits, cell.Bits)
	}
	*picked = batch.Chunk{Rows: 1, Stride: 1, Cells: all.Cells}
	picked.Cells.Tags = tags
	picked.Cells.Bits = bits
	return picked
}
