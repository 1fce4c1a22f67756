package host

import (
	"context"
	"errors"

	"github.com/skewless/skewless/core/inside/learn/infer"
	"github.com/skewless/skewless/internal/json"
)

// InferOptions settle what the data cannot: its label, and how ambiguous dates and numbers are read.
type InferOptions = infer.Options

// Draft is an inferred spec, with the reasons for it.
type Draft struct {
	Spec    []byte   `json:"-"` // a pipeline file, not yet fitted
	Columns []Choice `json:"columns"`
	Notes   []Note   `json:"notes"`
}

// Choice says what was made of a column, and why.
type Choice struct {
	Name string `json:"name"`
	Type string `json:"type"` // of its input; empty if it has none
	Role string `json:"role"` // such as number, category, date, id or label
	Why  string `json:"why"`
	Use  string `json:"use"`
}

// Note is something about a column or a feature that deserves a look.
type Note struct {
	Name    string `json:"name"`
	Message string `json:"message"`
}

// Infer drafts a spec for some batches. For files, see package train.
func Infer(ctx context.Context, data []Batch, o InferOptions, options ...Option) (_ *Draft, err error) {
	s, err := NewStatistics(ctx, nil, options...)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.Close(ctx)) }()
	for _, b := range data {
		if err := s.Add(ctx, b); err != nil {
			return nil, err
		}
	}
	return s.Infer(ctx, o)
}

// FitOptions say how to fit.
type FitOptions struct {
	// SkipInvalid leaves out the rows that break a rule. Without it they fail the fit with an [*InvalidError].
	SkipInvalid bool
	// Statistics has the pipeline carry the statistics of its inputs, for [Statistics.Drift]. They hold values of the data.
	Statistics bool
}

// Fitted is a pipeline whose parameters have been learned.
type Fitted struct {
	Pipeline []byte  `json:"-"` // its file
	Rows     int64   `json:"rows"`
	Passes   int     `json:"passes"`
	Notes    []Note  `json:"notes"`
	Skipped  *Report `json:"-"` // on the rows that were left out; nil if there were none
}

// Fit learns a spec's missing parameters from some batches. For files, see package train.
func Fit(ctx context.Context, spec []byte, data []Batch, o FitOptions, options ...Option) (fitted *Fitted, err error) {
	engine, err := newPrivate(ctx, options)
	if err != nil {
		return nil, err
	}
	defer func() {
		failed := engine.free(ctx)
		if err == nil {
			err = failed
		}
	}()
	fitted, err = engine.fit(ctx, spec, data, o)
	return fitted, publicError(err)
}

func (p *private) fit(ctx context.Context, spec []byte, data []Batch, o FitOptions) (*Fitted, error) {
	if err := p.limits.CheckSpec(len(spec)); err != nil {
		return nil, err
	}
	handle, _, err := p.call("fit", json.Members("limits", p.limits.JSON(), "skipInvalid", o.SkipInvalid, "statistics", o.Statistics), spec)
	for err == nil {
		var all Report
		for _, b := range data {
			if err := p.learn(ctx, handle, b, &all); err != nil {
				return nil, err
			}
		}
		reply, attachments, err := p.call("advance", handle, nil)
		if err != nil || reply.Get("done").True() {
			fitted, err := decodeReply[Fitted](reply, nil, err)
			if err == nil {
				fitted.Pipeline = attachments[0]
				if all.InvalidRows > 0 {
					fitted.Skipped = &all
				}
			}
			return fitted, err
		}
	}
	return nil, err
}

// learn gives a pass one batch, and appends its report.
func (p *private) learn(ctx context.Context, fit json.Value, b Batch, all *Report) error {
	if err := b.check(); err != nil {
		return err
	}
	s, err := p.open("learn", fit, b)
	if err != nil {
		return err
	}
	defer p.release(s.handle)
	out, err := p.run(ctx, s, b, nil)
	if err == nil {
		report := out.fullReport()
		all.Append(&report)
	}
	return err
}

// NewInvalidError returns the error for a report that is not OK, such as one that several batches add up to.
func NewInvalidError(report *Report) *InvalidError {
	return &InvalidError{Report: report, cause: report.Err()}
}
