package graph

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/output"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/core/internal/read/bind"
	"github.com/skewless/skewless/core/internal/read/validate"
	"github.com/skewless/skewless/internal/raw"
)

// Run takes batches through one request's plan, and keeps its memory from one to the next.
// It is a [batch.Consumer], and serves one goroutine at a time:
//
//	Select, then for each batch: Begin, perhaps ConsumeContext, Consume for each chunk, End.
//
// Select may also come after Begin, as it does for a file, whose names are in its header.
type Run struct {
	pipeline  *Pipeline
	req       Request
	names     *names
	selection selection
	*program  // It is nil until columns are selected.

	recorder validate.Recorder
	// marks is the last buffer. When validating, it has a byte for each row, which is 1 if the row
	// is valid. When skipping invalid rows, it has the int32 index of each row that is kept.
	marks []byte

	bound   *batch.Chunk // This is the last chunk, as the binder gave it.
	piece   batch.Chunk  // This is the part of a heavy chunk that is being computed.
	weights []int        // These are the weights of a heavy chunk's rows.

	contextChunk   *batch.Chunk // This is a copy, which is kept until there is a program to give it to.
	pickedContext  batch.Chunk
	contextProblem *bind.Problem // It is set if none of the context's keys is known.

	// The rest is about the current batch.
	began         bool  // The program's writers have been told of the batch.
	bytes         int   // This counts the bytes written so far.
	wholeIsBad    bool  // The batch has a fault that skipping rows cannot mend.
	isOutdated    bool  // The batch's rows have brought a training input that the program does not read.
	lateInput     *Node // This is that input, if the outputs would have needed it from the first row on.
	lateIsNoted   bool
	contextIsBad  bool
	contextReport *validate.Report
}

// NewRun checks a request, and returns a run of it.
func (p *Pipeline) NewRun(req Request) (*Run, error) {
	if _, err := p.resolveOutputs(&req); err != nil {
		return nil, err
	}
	names, err := newNames(p, &req)
	if err != nil {
		return nil, err
	}
	run := &Run{pipeline: p, req: req, names: names, contextProblem: names.rowBinder.Strangers(req.Context)}
	run.recorder.MostExamples = req.Examples
	return run, nil
}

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
	if r.isOutdated {
		r.isOutdated = false
		r.lateInput = nil
		r.lateIsNoted = false
		r.selection.reads = nil // The same names are then not taken for the same plan.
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
	return fault.Exceeded("outputBytes", r.pipeline.Limits.OutputBytes, "the outputs of this call would take at least %d bytes", bytes).
		WithHint(`Pass fewer rows a call, ask for a wide output in the layout "sparse", or raise the limit "outputBytes".`)
}

// start readies the program for the batch.
func (r *Run) start() error {
	for _, w := range r.writers {
		w.Begin()
	}
	if len(r.req.Context) == 0 {
		return nil
	}
	return r.runContext()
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
	bound := chunk
	var problems []bind.Problem
	if binder := r.names.rowBinder; !binder.IsBound(chunk) { // The question is asked here, where it is inlined.
		bound, problems = binder.Bind(chunk)
	}
	if r.req.Mode == Observe {
		r.bound = bound
	} else if len(r.growing) > 0 && chunk.Rows > 1 {
		r.consumeInPieces(bound, problems)
		return nil
	}
	r.consume(bound, problems)
	return nil
}

// pieceWeight is about the most bytes of text and list items that are turned into lists at once.
// Each byte may become a hundred on its way, as it does in character n-grams.
const pieceWeight = 64 << 10

// consumeInPieces bounds the memory that long texts and lists take, by computing only a few of their rows at a time.
func (r *Run) consumeInPieces(chunk *batch.Chunk, problems []bind.Problem) {
	weights := raw.Resize(&r.weights, chunk.Rows)
	clear(weights)
	for _, j := range r.growing {
		chunk.AddWeights(j, weights)
	}
	for start := 0; start < chunk.Rows; {
		end := start + 1
		for weight := weights[start]; end < chunk.Rows && weight+weights[end] <= pieceWeight; end++ {
			weight += weights[end]
		}
		if end-start == chunk.Rows {
			r.consume(chunk, problems)
			return
		}
		count := 0
		for ; count < len(problems) && problems[count].Row < end; count++ {
			problems[count].Row -= start
		}
		chunk.Slice(start, end, &r.piece)
		r.consume(&r.piece, problems[:count])
		problems = problems[count:]
		start = end
	}
}

// consume takes a chunk whose columns have been bound.
func (r *Run) consume(chunk *batch.Chunk, problems []bind.Problem) {
	r.recorder.Start(chunk)
	if len(problems) > 0 {
		r.rejectKeys(&r.onRows, problems)
	}
	if r.lateInput != nil {
		r.rejectLateInput()
	}
	if len(r.absent) > 0 || r.contextIsBad {
		r.rejectAll(chunk.Rows)
	}
	if !r.tryOneRow(chunk) {
		r.compute(chunk)
	}
	for _, w := range r.writers {
		if r.req.Mode == Validate {
			w.Discard()
		} else {
			r.bytes += w.Commit(chunk.Rows, r.recorder.Invalid)
		}
	}
	if r.req.Mode == Validate {
		r.markValid(chunk.Rows)
	} else if r.req.Mode == Transform && r.req.SkipInvalid {
		r.markKept(chunk.Rows)
	}
}

// compute runs the steps on a chunk, and prepares the writers.
func (r *Run) compute(chunk *batch.Chunk) {
	r.onRows.run(chunk)
	for i := range r.rules {
		r.checkRule(&r.rules[i])
	}
	for i, w := range r.writers {
		if w.Prepare(chunk.Rows, r.written[i]) {
			r.rejectUnwritable(i, chunk.Rows)
		}
	}
}

func (r *Run) markKept(rows int) {
	for row := range rows {
		if !r.recorder.IsInvalid(row) {
			r.marks = binary.LittleEndian.AppendUint32(r.marks, uint32(r.recorder.Rows()+row))
		}
	}
}

func (r *Run) markValid(rows int) {
	start := len(r.marks)
	r.marks = slices.Grow(r.marks, rows)[:start+rows]
	valid := raw.Cast[bool](r.marks[start:])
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
	for _, w := range r.returned {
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
	failsOnInvalid := r.req.Mode != Validate && (r.wholeIsBad || !r.req.SkipInvalid)
	if failsOnInvalid && !report.OK() {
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
	formats := make([]output.Format, len(r.returned))
	for i, w := range r.returned {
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
