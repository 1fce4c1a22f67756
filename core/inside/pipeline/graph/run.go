package graph

import (
	"math"
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/core/inside/base/limit"
	"github.com/skewless/skewless/core/inside/pipeline/output"
	"github.com/skewless/skewless/core/inside/pipeline/spec"
	"github.com/skewless/skewless/core/inside/read/validate"
)

// Run takes batches through one request's plan, and keeps its memory from one to the next.
// It is a [batch.Consumer], and serves one goroutine at a time:
//
//	Select, then for each batch: Begin, perhaps ConsumeContext, Consume for each chunk, End.
//
// Select may also come after Begin, as it does for a file, whose names are in its header.
type Run struct {
	pipeline *Pipeline
	req      Request
	*program // nil until columns are selected

	recorder validate.Recorder
	// marks is the last buffer: when validating a byte for each row, 1 if it is valid,
	// and when skipping the int32 index of each row kept.
	marks []byte

	contextChunk  *batch.Chunk // a copy, kept until there is a program to give it to
	began         bool         // the program's writers have been told of this batch
	bytes         int          // written in this batch
	wholeIsBad    bool         // the batch has a fault that skipping rows cannot mend
	contextIsBad  bool
	contextReport *validate.Report
}

// NewRun checks a request, and returns a run of it.
func (p *Pipeline) NewRun(req Request) (*Run, error) {
	if _, err := p.resolveOutputs(&req); err != nil {
		return nil, err
	}
	run := &Run{pipeline: p, req: req}
	run.recorder.MostExamples = req.Examples
	return run, nil
}

// Select plans for a batch with those column names. See [batch.Consumer].
func (r *Run) Select(names []string, keyed bool) ([]string, error) {
	if r.program != nil && r.suits(names, keyed) {
		return r.reads, nil
	}
	pl, err := newPlan(r.pipeline, &r.req, names, keyed)
	if err != nil {
		return nil, err
	}
	next := newProgram(pl, r, names, keyed)
	if most := max(r.pipeline.Limits.OutputBytes, limit.Default.OutputBytes); next.stepBytes > most {
		return nil, limit.Exceeded("outputBytes", most, "the features of one row would take about %d bytes", next.stepBytes)
	}
	if rows := r.recorder.Seen(); r.began && rows > 0 {
		if name := r.firstDifference(next); name != "" {
			return nil, fault.New(fault.Data, "%q is in row %d but not in the first row", name, rows).
				WithHint("Give it in every row, as null where it is missing, or in none.")
		}
		if r.req.Mode == Transform {
			return r.reads, nil
		}
	}
	r.program = next
	r.began = false
	return next.reads, nil
}

// Wants reports whether a key would change the plan. See [batch.Consumer].
func (r *Run) Wants(name string) bool { return r.program != nil && has(&r.watched, name) }

// ChunkRows returns the most rows of a chunk, which are fewer if they are wide, and more if narrow.
func (r *Run) ChunkRows() int {
	if r.program == nil {
		return batch.ChunkRows
	}
	return r.chunkRows
}

// Begin starts a batch of that many rows, or 0 if that is not known.
func (r *Run) Begin(rows int) error {
	r.recorder.Reset()
	r.began = false
	r.bytes = 0
	r.wholeIsBad = false
	r.contextIsBad = false
	if r.contextChunk != nil || r.contextReport != nil {
		r.contextChunk = nil
		r.contextReport = nil
	}
	if r.program == nil {
		return nil
	}
	return r.checkSize(rows * r.rowBytes)
}

func (r *Run) checkSize(bytes int) error {
	if bytes > r.pipeline.Limits.OutputBytes {
		return r.tooLarge(bytes)
	}
	return nil
}

func (r *Run) tooLarge(bytes int) error {
	return limit.Exceeded("outputBytes", r.pipeline.Limits.OutputBytes, "the outputs of this call would take at least %d bytes", bytes).
		WithHint(`Pass fewer rows a call, ask for a wide output in the layout "sparse", or raise the limit "outputBytes".`)
}

// ConsumeContext takes the one row of the request's context columns, in their order, as cells.
func (r *Run) ConsumeContext(chunk *batch.Chunk) { r.contextChunk = chunk.Clone() }

// start readies the program for the batch, which includes all that depends on the context alone.
func (r *Run) start() error {
	for _, w := range r.writers {
		w.Begin()
	}
	if len(r.req.Context) == 0 {
		return nil
	}
	if r.contextChunk == nil || r.contextChunk.Rows != 1 {
		return fault.New(fault.Usage, "the context is missing")
	}
	if err := r.contextChunk.Check(len(r.req.Context)); err != nil {
		return err
	}
	rows := r.recorder
	r.recorder = validate.Recorder{}
	r.recorder.Start(r.contextChunk)
	r.onContext.run(r.contextChunk)
	r.contextReport, r.contextIsBad = r.recorder.Report(), r.recorder.Failed()
	for i := range r.contextReport.Violations {
		r.contextReport.Violations[i].Hint = "The value is in the context."
	}
	r.recorder = rows
	r.wholeIsBad = r.contextIsBad
	return nil
}

// Consume checks and computes a chunk, and appends to the buffers. See [batch.Consumer].
func (r *Run) Consume(chunk *batch.Chunk) (err error) {
	defer spec.Catch(&err)
	if !r.began {
		if err := r.start(); err != nil {
			return err
		}
		r.began = true
	}
	if chunk.Rows == 0 {
		return nil
	}
	if err := r.checkSize(r.bytes + chunk.Rows*r.rowBytes); err != nil {
		return err
	}
	r.recorder.Start(chunk)
	if len(r.absent) > 0 || r.contextIsBad {
		r.rejectAll(chunk.Rows)
	}
	if !r.tryOneRow(chunk) {
		r.compute(chunk)
	}
	for _, w := range r.writers {
		r.bytes += w.Commit(chunk.Rows, r.recorder.Invalid)
	}
	if r.req.Mode == Validate || r.req.Mode == Transform && r.req.SkipInvalid {
		r.mark(chunk.Rows)
	}
	return nil
}

// compute runs the steps on a chunk, and prepares the writers.
func (r *Run) compute(chunk *batch.Chunk) {
	r.onRows.run(chunk)
	for i := range r.rules {
		r.checkRule(&r.rules[i])
	}
	for i, w := range r.writers {
		if w.Prepare(chunk.Rows, r.written[i]) {
			r.rejectMissing(i, chunk.Rows)
		}
	}
}

func (r *Run) mark(rows int) {
	if r.req.Mode == Transform {
		for row := range rows {
			at := r.recorder.Rows() + row
			if !r.recorder.IsInvalid(row) {
				r.marks = append(r.marks, byte(at), byte(at>>8), byte(at>>16), byte(at>>24))
			}
		}
		return
	}
	start := len(r.marks)
	r.marks = slices.Grow(r.marks, rows)[:start+rows]
	valid := column.Cast[bool](r.marks[start:])
	for row := range valid {
		valid[row] = !r.recorder.IsInvalid(row)
	}
}

// Column returns the last chunk of the i-th name that an Observe request asked for. It is never Sparse.
func (r *Run) Column(i int) *column.Column { return r.columns[r.outputs[i].step.index] }

// Invalid marks the rows of the last chunk that broke a rule that is an error. It is empty if none did.
func (r *Run) Invalid() []bool { return r.recorder.Invalid }

// End finishes a batch. The report is nil if no rule was broken. Unless the run validates,
// invalid rows that it was not asked to skip are an error as well.
func (r *Run) End() (report *validate.Report, err error) {
	if !r.began {
		if err := r.Consume(&batch.Chunk{}); err != nil {
			return nil, err
		}
	}
	for _, w := range r.writers {
		r.bytes += w.PaddedBytes()
		if err := r.checkSize(r.bytes); err != nil {
			return nil, err
		}
		w.End()
	}
	inContext := r.contextReport != nil && len(r.contextReport.Violations) > 0
	if !r.recorder.Any() && !inContext {
		return nil, nil
	}
	report = r.recorder.Report()
	if inContext {
		report.Violations = append(r.contextReport.Violations, report.Violations...)
	}
	if r.req.Mode != Validate && (r.wholeIsBad || !r.req.SkipInvalid) && !report.OK() {
		return report, report.Err()
	}
	return report, nil
}

// MostRows returns how many rows the limit on outputs allows a batch, for the columns last selected.
func (r *Run) MostRows() int {
	if r.program == nil || r.rowBytes == 0 {
		return math.MaxInt32
	}
	return r.pipeline.Limits.OutputBytes / r.rowBytes
}

// Formats describes the outputs, for the columns last selected.
func (r *Run) Formats() []output.Format {
	if r.program == nil {
		return nil
	}
	formats := make([]output.Format, len(r.writers))
	for i, w := range r.writers {
		formats[i] = w.Format
	}
	return formats
}

// Buffers returns what the run appends to, for the columns last selected: the parts that each output
// has, in order, then the rows' marks. Between chunks the caller may empty them or give them more room.
func (r *Run) Buffers() []*[]byte {
	if r.program == nil {
		return nil
	}
	return r.buffers
}
