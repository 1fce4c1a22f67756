//go:build !wasip1

package core

import (
	stdjson "encoding/json"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
)

// savedFit is a fit between machines, less the pipeline's text and what the learners have gathered, which follow it as bytes.
type savedFit struct {
	Options         FitOptions
	Limits          Limits
	Unordered       bool
	Done, Refused   bool
	Report          Report
	Warnings, Notes []Note
	Skipped         *Report
}

// State returns the fit as it stands, for [ResumeFit] on another machine. To share a pass, resume its first state on
// each machine, give each a part of the data, and merge their states with [Fit.MergeState].
func (f *Fit) State() ([]byte, error) {
	o := f.pass.WorkerOptions()
	head, err := stdjson.Marshal(savedFit{
		Options: FitOptions{SkipInvalid: o.SkipInvalid, Statistics: o.Statistics}, Limits: o.Limits, Unordered: f.Unordered,
		Done: f.Done(), Refused: f.refused, Report: f.report, Warnings: f.warnings, Notes: f.notes, Skipped: f.skipped,
	})
	if err != nil {
		return nil, err
	}
	state := accumulators.AppendBytes(nil, head)
	state = accumulators.AppendBytes(state, []byte(f.pass.Text()))
	return f.pass.AppendState(state), nil
}

func readFitState(state []byte) (saved savedFit, text, gathered []byte, err error) {
	r := &accumulators.Reader{Rest: state}
	head := r.Bytes()
	text = r.Bytes()
	if stdjson.Unmarshal(head, &saved) != nil {
		return saved, nil, nil, fault.New(fault.Data, "this is not the state of a fit")
	}
	return saved, text, r.Rest, nil
}

// ResumeFit returns the fit that [Fit.State] saved.
func ResumeFit(state []byte) (*Fit, error) {
	saved, text, _, err := readFitState(state)
	if err != nil {
		return nil, err
	}
	f, err := NewFit(text, saved.Options, saved.Limits)
	if err != nil {
		return nil, err
	}
	if saved.Done {
		f.pass.MarkDone()
	}
	f.Unordered = saved.Unordered
	f.warnings = saved.Warnings
	f.notes = saved.Notes
	f.skipped = saved.Skipped
	return f, f.MergeState(state)
}

// MergeState adds what another machine has gathered in the same pass.
func (f *Fit) MergeState(state []byte) error {
	saved, _, gathered, err := readFitState(state)
	if err != nil {
		return err
	}
	f.refused = f.refused || saved.Refused
	f.Record(&saved.Report)
	return f.pass.MergeState(gathered)
}
