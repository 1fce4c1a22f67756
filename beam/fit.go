package skewbeam

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/log"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/internal/zones"
)

func init() {
	register.DoFn3x1[string, []byte, func([]byte), error](&passFn{})
	register.Function2x2(mergePasses)
	register.Function1x2(advance)
	register.Function2x2(fittedText)
}

// FitOptions say how to fit, as in every other runtime.
type FitOptions = core.FitOptions

// Fit returns a PCollection of one string: the pipeline file that "skewless fit" writes for the same rows.
// Each pass over them is a ParDo and a Combine of the fit's state. A fault in the spec is an error at once.
func Fit(s beam.Scope, spec string, rows beam.PCollection, format Format, o FitOptions) (beam.PCollection, error) {
	text, err := zones.Embed([]byte(spec))
	if err != nil {
		return beam.PCollection{}, err
	}
	fit, err := core.NewFit(text, o, core.Limits{})
	if err != nil {
		return beam.PCollection{}, err
	}
	fit.Unordered = true
	first, err := fit.State()
	if err != nil {
		return beam.PCollection{}, err
	}
	s = s.Scope("skewless.Fit")
	state := beam.Create(s, first)
	// A job's graph is made before any data is seen. A pass that turns out to be spare does no work.
	for i := range fit.MostPasses() {
		s := s.Scope(fmt.Sprint("pass ", i+1))
		parts := beam.ParDo(s, &passFn{Format: format}, rows, beam.SideInput{Input: state})
		merged := beam.Combine(s, mergePasses, beam.Flatten(s, parts, state))
		state = beam.ParDo(s, advance, merged)
	}
	return beam.ParDo(s, fittedText, state), nil
}

// passFn emits the state of a fit after each bundle.
type passFn struct {
	Format Format

	rows   buffer
	fit    *core.Fit
	worker *core.FitWorker
}

func (fn *passFn) StartBundle(_ []byte, _ func([]byte)) {
	fn.rows = buffer{format: fn.Format}
	fn.fit = nil
}

func (fn *passFn) ProcessElement(row string, start []byte, _ func([]byte)) (err error) {
	if fn.fit == nil {
		fn.fit, err = core.ResumeFit(start)
		if err != nil {
			return err
		}
		fn.worker = fn.fit.NewWorker()
	}
	if fn.fit.Done() {
		return nil
	}
	if fn.rows.add(row) {
		return fn.flush()
	}
	return nil
}

func (fn *passFn) flush() error {
	block, err := fn.rows.take(fn.fit.Columns())
	if block == nil || err != nil {
		return err
	}
	report, err := fn.worker.Take(block.Feed)
	if err != nil {
		return withoutLine(err)
	}
	fn.fit.Record(report)
	return nil
}

func (fn *passFn) FinishBundle(_ []byte, emit func([]byte)) error {
	if fn.fit == nil || fn.fit.Done() {
		return nil
	}
	if err := fn.flush(); err != nil {
		return err
	}
	if err := fn.fit.Merge(fn.worker); err != nil {
		return err
	}
	state, err := fn.fit.State()
	if err != nil {
		return err
	}
	emit(state)
	return nil
}

func mergePasses(a, b []byte) ([]byte, error) {
	fit, err := core.ResumeFit(a)
	if err != nil {
		return nil, err
	}
	if err := fit.MergeState(b); err != nil {
		return nil, err
	}
	return fit.State()
}

func advance(state []byte) ([]byte, error) {
	fit, err := core.ResumeFit(state)
	if err != nil || fit.Done() {
		return state, err
	}
	if err := fit.Advance(); err != nil {
		return nil, err
	}
	return fit.State()
}

var skippedInFit = beam.NewCounter("skewless", "skipped in fit")

func fittedText(ctx context.Context, state []byte) (string, error) {
	fit, err := core.ResumeFit(state)
	if err != nil {
		return "", err
	}
	if !fit.Done() {
		return "", errors.New("skewless: the fit needs more passes than were planned")
	}
	fitted := fit.Result()
	for _, note := range fitted.Notes {
		log.Warn(ctx, note.Message)
	}
	if fitted.Skipped != nil {
		skippedInFit.Inc(ctx, int64(fitted.Skipped.InvalidRows))
	}
	return string(fitted.Pipeline), nil
}
