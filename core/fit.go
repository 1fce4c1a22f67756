package core

import (
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/learn/fit"
	"github.com/skewless/skewless/core/internal/pipeline/diff"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
)

// FitOptions say how to fit.
type FitOptions struct {
	// SkipInvalid leaves out the rows that break a rule. Without it they fail the fit, with a report on all the data.
	SkipInvalid bool `json:"skipInvalid,omitzero"`
	// Statistics has the pipeline carry the statistics of its inputs, as a baseline for drift. They hold values of the data.
	Statistics bool `json:"statistics,omitzero"`
	// Like is the text of an older pipeline whose slots are to stay: its vocabularies and boundaries are kept, and the rest is fitted.
	Like string `json:"like,omitzero"`
}

// Fitted is a pipeline whose parameters have been learned.
type Fitted struct {
	Pipeline []byte  `json:"-"`                // Its file.
	Rows     int64   `json:"rows"`             // The rows that it learned from.
	Passes   int     `json:"passes"`           // How often it read the data.
	Notes    []Note  `json:"notes"`            // Broken rules that are warnings come first.
	Skipped  *Report `json:"skipped,omitzero"` // The report on the rows that were left out, if any were.
}

// Fit learns a pipeline's parameters. It takes all the data once for each pass, and there is a pass for
// each learned feature in the longest chain of them. Every host's rules for a fit are here.
type Fit struct {
	// Parallel, if set, runs the merging of different columns' statistics at once.
	Parallel Parallel
	// Unordered leaves lines out of notes and errors, for rows that come in no order.
	Unordered bool

	pass     *fit.Fit
	like     *graph.Pipeline // It is nil unless an older pipeline's slots are to stay.
	report   Report          // of this pass's batches so far
	refused  bool            // a batch of this pass had invalid rows that cannot be skipped
	warnings []Note
	notes    []Note
	skipped  *Report
}

// NewFit starts the first pass over a pipeline file.
func NewFit(spec []byte, o FitOptions, limits Limits) (*Fit, error) {
	limits, err := limits.WithDefaults()
	if err != nil {
		return nil, err
	}
	f := &Fit{}
	text := string(spec)
	if o.Like != "" {
		text, err = f.keepSlots(text, o.Like, limits)
		if err != nil {
			return nil, err
		}
	}
	f.pass, err = fit.New(text, fit.Options{Warnings: true, SkipInvalid: o.SkipInvalid, Statistics: o.Statistics, Limits: limits})
	if err != nil {
		return nil, err
	}
	return f, nil
}

// keepSlots returns a spec with the vocabularies and boundaries of an older pipeline.
func (f *Fit) keepSlots(spec, like string, limits Limits) (string, error) {
	loaded, err := graph.Load(spec, limits)
	if err != nil {
		return "", err
	}
	f.like, err = graph.Load(like, limits)
	if err != nil {
		return "", fault.New(fault.Usage, "the pipeline to fit like does not load: %s", err)
	}
	if unfitted := f.like.Unfitted(); len(unfitted) > 0 {
		return "", fault.New(fault.Usage, "the pipeline to fit like is not fitted itself: %q lacks its parameters", unfitted[0])
	}
	return diff.KeepSlots(loaded, f.like), nil
}

// Run calls pass, which must give the fit all the data, until the pipeline is fitted. Passes are numbered from 1.
// Invalid rows fail it with a [*Failure].
func (f *Fit) Run(pass func(number int) error) (*Fitted, error) {
	for !f.Done() {
		if err := pass(int(f.pass.Pass) + 1); err != nil {
			return nil, err
		}
		if err := f.Advance(); err != nil {
			return nil, err
		}
	}
	return f.Result(), nil
}

// Columns returns the columns that the pipeline's inputs read.
func (f *Fit) Columns() []string { return f.pass.Columns() }

// Done reports whether the pipeline is fitted.
func (f *Fit) Done() bool { return f.pass.Done() }

// MostPasses bounds the passes that are left, for a runner that plans them before it sees any data.
func (f *Fit) MostPasses() int { return f.pass.MostPasses() }

// Record takes the report of the pass's next rows.
func (f *Fit) Record(report *Report) { f.report.Append(report) }

// Advance ends a pass, once its reports have been recorded and its workers merged. Invalid rows fail it with a [*Failure].
func (f *Fit) Advance() error {
	report := f.report
	f.report = Report{}
	if f.refused {
		failure := invalid(&report)
		if f.Unordered {
			failure.Fault.Line = 0
		}
		return failure
	}
	var errors []Violation
	for i := range report.Violations {
		v := &report.Violations[i]
		if !v.Warning {
			errors = append(errors, *v)
			continue
		}
		warning := v.Err()
		if f.Unordered {
			warning.Line = 0
		}
		f.warnings = append(f.warnings, Note{Name: v.Column, Message: warning.Error()})
	}
	report.Violations = errors
	if report.InvalidRows > 0 {
		f.skipped = &report
	}
	if err := f.pass.Advance(); err != nil {
		return err
	}
	for _, note := range f.pass.Notes {
		f.notes = append(f.notes, Note{Name: note.Get("name").Text(), Message: note.Get("message").Text()})
	}
	f.pass.Notes = nil
	if f.Done() && f.like != nil {
		for _, change := range diff.SlotChanges(f.like, f.pass.Pipeline()) {
			f.notes = append(f.notes, Note{Name: change.Name, Message: change.Message + ", as the spec differs from the old pipeline's"})
		}
	}
	return nil
}

// Result returns the pipeline, with all that has been learned so far.
func (f *Fit) Result() *Fitted {
	fitted := f.outcome()
	fitted.Pipeline = []byte(f.pass.Text())
	return &fitted
}

func (f *Fit) outcome() Fitted {
	return Fitted{Rows: f.pass.Rows, Passes: int(f.pass.Pass), Notes: append(slices.Clip(f.warnings), f.notes...), Skipped: f.skipped}
}

// FitWorker takes some of a pass's batches, on a goroutine of its own.
type FitWorker struct {
	reader  passReader
	refused bool
}

// passReader counts the rows of a batch, which a pass reports only if they break a rule.
type passReader struct {
	*fit.Fit
	rows int
}

func (r *passReader) Begin(int) error {
	r.rows = 0
	return r.Fit.Begin()
}

func (r *passReader) Consume(chunk *batch.Chunk) error {
	r.rows += chunk.Rows
	return r.Fit.Consume(chunk)
}

// finish ends a batch. Invalid rows are no error yet: they fail the pass at its end.
func (r *passReader) finish() (report *Report, refused bool, err error) {
	report, err = r.End()
	if report == nil {
		return &Report{Rows: r.rows}, false, err
	}
	return report, err != nil, nil
}

// NewWorker returns a worker for this pass. All workers add to the same learners, so memory does not grow with their number.
func (f *Fit) NewWorker() *FitWorker { return &FitWorker{reader: passReader{Fit: f.pass.NewWorker()}} }

// Take has feed give the worker one batch, and returns the report to give to [Fit.Record].
func (w *FitWorker) Take(feed func(batch.Consumer) error) (*Report, error) {
	if err := w.reader.Begin(0); err != nil {
		return nil, err
	}
	if err := feed(&w.reader); err != nil {
		return nil, err
	}
	report, refused, err := w.reader.finish()
	w.refused = w.refused || refused
	return report, err
}

// Reads returns the pipeline's columns that this pass reads, and the test of [Pipeline.Needs] for them.
func (f *Fit) Reads() (columns []string, needs func(name string) bool, err error) {
	columns, err = f.pass.NewWorker().Select(f.Columns(), false)
	return columns, f.pass.Pipeline().Needs(columns), err
}

// Merge adds what a worker has gathered. The worker cannot be used afterwards.
func (f *Fit) Merge(w *FitWorker) error {
	f.refused = f.refused || w.refused
	tasks := f.pass.Merge(w.reader.Fit)
	w.reader.Fit = nil
	return f.Parallel.run(tasks)
}

// FitRequest starts to fit the pipeline file in the payload. The host gives all the data to sessions of "learn",
// calls "advance", and repeats both until the reply says that the fit is done.
type FitRequest struct {
	FitOptions
	Limits Limits `json:"limits,omitzero"`
}

// FitReply names a fit.
type FitReply struct {
	Fit Handle `json:"fit"`
}

func (q *FitRequest) answer(c *call) (FitReply, error) {
	f, err := NewFit(c.payload, q.FitOptions, q.Limits)
	if err != nil {
		return FitReply{}, err
	}
	return FitReply{Fit: c.engine.keep(f)}, nil
}

// LearnRequest opens a session for one batch of a fit's current pass. Invalid rows do not fail the batch, but "advance".
// Any other failure ends the fit.
type LearnRequest struct {
	Fit Handle `json:"fit"`
}

func (q *LearnRequest) answer(c *call) (SessionReply, error) {
	f := objectOf[*Fit](c, q.Fit, "fit")
	return c.open(&fitJob{passReader{Fit: f.pass}, f}, f.Columns(), f.pass.WorkerOptions().Limits), nil
}

type fitJob struct {
	passReader
	fit *Fit
}

func (j *fitJob) End() (batchReply, error) {
	report, refused, err := j.finish()
	if err != nil {
		return batchReply{}, err
	}
	j.fit.refused = j.fit.refused || refused
	j.fit.Record(report)
	return batchReply{report: report}, nil
}

// AdvanceRequest ends a pass of a fit. After the last, it attaches the fitted pipeline's text.
type AdvanceRequest struct {
	Fit Handle `json:"fit"`
}

// AdvanceReply says how far a fit has come.
type AdvanceReply struct {
	Done bool `json:"done"`
	Fitted
	SkippedRows int `json:"skippedRows"`
}

func (q *AdvanceRequest) answer(c *call) (AdvanceReply, error) {
	f := objectOf[*Fit](c, q.Fit, "fit")
	if err := f.Advance(); err != nil {
		return AdvanceReply{}, err
	}
	reply := AdvanceReply{Done: f.Done(), Fitted: f.outcome()}
	if f.skipped != nil {
		reply.SkippedRows = f.skipped.InvalidRows
	}
	if reply.Done {
		c.attach(f.pass.Text())
	}
	return reply, nil
}
