// Package fittest fits and runs pipelines on text, for tests.
package fittest

import (
	"errors"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/learn/fit"
	"github.com/skewless/skewless/core/internal/learn/profile/profiletest"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/read/decode"
)

// Take gives a pass one file as a batch.
func Take(f *fit.Fit, format decode.Format, text string) error {
	if err := errors.Join(f.Begin(), profiletest.Feed(f, format, text)); err != nil {
		return err
	}
	_, err := f.End()
	return err
}

// Fit fits a pipeline, with a worker for each file.
func Fit(spec string, o fit.Options, format decode.Format, files ...string) (*fit.Fit, error) {
	o.Limits = limit.Default
	f, err := fit.New(spec, o)
	for ; err == nil && !f.Done(); err = f.Advance() {
		start := f.AppendState(nil)
		for _, file := range files {
			worker, err := fit.New(f.Text(), f.WorkerOptions())
			if err != nil {
				return f, err
			}
			if err := errors.Join(worker.MergeState(start), Take(worker, format, file), f.MergeState(worker.AppendState(nil))); err != nil {
				return f, err
			}
		}
	}
	return f, err
}

// Run takes a file through a pipeline, and calls visit after each chunk. Invalid rows fail the test.
func Run(t profiletest.T, pipeline string, request graph.Request, format decode.Format, text string, visit func(*graph.Run)) {
	p, err := graph.Load(pipeline, limit.Default)
	if err != nil {
		t.Fatal(err, pipeline)
	}
	run, err := p.NewRun(request)
	if err != nil {
		t.Fatal(err)
	}
	if err := profiletest.Feed(watched{run, visit}, format, text); err != nil {
		t.Fatal(err)
	}
	if report, err := run.End(); err != nil || report != nil && !report.OK() {
		t.Fatal(err, report, pipeline)
	}
}

// Matrix returns the values of a pipeline's first output, row after row.
func Matrix(t profiletest.T, pipeline string, format decode.Format, text string) (values []float64) {
	p, err := graph.Load(pipeline, limit.Default)
	if err != nil {
		t.Fatal(err, pipeline)
	}
	Run(t, pipeline, graph.Request{Mode: graph.Observe, Outputs: []string{p.File.Outputs[0].From.Text()}}, format, text, func(run *graph.Run) {
		for c, i := run.Column(0), 0; i < c.Len(); i++ {
			values = append(values, c.Float(i))
		}
	})
	return values
}

type watched struct {
	*graph.Run
	visit func(*graph.Run)
}

func (w watched) Consume(chunk *batch.Chunk) error {
	err := w.Run.Consume(chunk)
	if err == nil && chunk.Rows > 0 && w.visit != nil {
		w.visit(w.Run)
	}
	return err
}
