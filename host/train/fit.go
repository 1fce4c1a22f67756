package train

import (
	"context"
	"errors"
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/inside/base/limit"
	"github.com/skewless/skewless/core/inside/learn/fit"
	"github.com/skewless/skewless/core/inside/read/validate"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/internal/json"
)

// Fit learns a spec's missing parameters from files, which it reads once for each pass: open
// pipes with [dataset.Options.Reread]. The result does not depend on the workers, or on how
// the rows are split into files. Invalid rows fail it with a [*host.InvalidError] that covers all the files.
// Broken rules that are warnings come first among the notes.
func Fit(ctx context.Context, spec []byte, r *dataset.Reader, how host.FitOptions, o Options) (*host.Fitted, error) {
	limits, err := limit.Parse(o.Limits.JSON())
	if err != nil {
		return nil, err
	}
	f, err := fit.New(string(spec), fit.Options{Warnings: true, SkipInvalid: how.SkipInvalid, Statistics: how.Statistics, Limits: limits})
	if err != nil {
		return nil, err
	}
	var report *host.Report
	var warnings []host.Note
	for !f.Done() {
		report, err = pass(ctx, f, r, o)
		if err != nil {
			return nil, err
		}
		for _, v := range report.Violations {
			if v.Warning {
				warnings = append(warnings, host.Note{Name: v.Column, Message: v.Err().Error()})
			}
		}
		report.Violations = slices.DeleteFunc(report.Violations, func(v validate.Violation) bool { return v.Warning })
		if err := f.Advance(); err != nil {
			return nil, err
		}
	}
	fitted, err := decode[host.Fitted](json.Members("rows", f.Rows, "passes", f.Pass, "notes", f.Notes), nil)
	if err == nil {
		fitted.Notes = append(warnings, fitted.Notes...)
		fitted.Pipeline = []byte(f.Text())
		if report.InvalidRows > 0 {
			fitted.Skipped = report
		}
	}
	return fitted, err
}

// counted is a worker of a pass.
type counted struct {
	*fit.Fit
	rows   int      // of the block, valid or not
	unread []string // inputs that were pruned from a record, and so must not seem to be absent
}

func (c *counted) Select(names []string, keyed bool) ([]string, error) {
	return c.Fit.Select(slices.Concat(names, c.unread), keyed)
}

func (c *counted) Consume(chunk *batch.Chunk) error {
	c.rows += chunk.Rows
	return c.Fit.Consume(chunk)
}

type outcome struct {
	report  *validate.Report
	refused bool
}

func pass(ctx context.Context, f *fit.Fit, r *dataset.Reader, o Options) (*host.Report, error) {
	workers := make([]counted, o.workers())
	for i := range workers {
		workers[i].Fit = f.NewWorker()
	}
	columns := f.Columns()
	reads, err := f.NewWorker().Select(columns, false)
	if err != nil {
		return nil, err
	}
	unread := slices.DeleteFunc(slices.Clone(columns), setOf(reads))
	r.Rewind(setOf(reads))
	tally := &Tally{}
	refused := false
	number := int(f.Pass) + 1
	err = dataset.Map(ctx, r, len(workers), func(i int, b *dataset.Block) (outcome, error) {
		b.Decode.Expected = columns
		workers[i].unread = nil
		if b.Record != nil {
			workers[i].unread = unread
		}
		return workers[i].take(b)
	}, func(b *dataset.Block, result outcome) error {
		tally.Add(b, result.report)
		refused = refused || result.refused
		o.report(number, b)
		return nil
	})
	all := &host.Report{Report: tally.Report}
	if err == nil && refused {
		err = host.NewInvalidError(all)
	}
	for i := 0; i < len(workers) && err == nil; i++ {
		err = o.together(f.Merge(workers[i].Fit))
		workers[i].Fit = nil
	}
	return all, err
}

func setOf(names []string) func(string) bool {
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return func(name string) bool { return set[name] }
}

func (c *counted) take(b *dataset.Block) (outcome, error) {
	c.rows = 0
	if err := errors.Join(c.Begin(), feed(b, c)); err != nil {
		return outcome{}, err
	}
	report, err := c.End()
	if report == nil {
		return outcome{report: &validate.Report{Rows: c.rows}}, err
	}
	return outcome{report, err != nil}, nil
}
