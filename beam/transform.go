package skewbeam

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
)

func init() {
	register.DoFn4x1[context.Context, string, string, func(string), error](&transformFn{})
	register.Emitter1[string]()
}

// TransformOptions say how to transform.
type TransformOptions struct {
	Outputs       []string // If it is empty, they are the pipeline's own.
	Supplied      []string // The features that the rows hold already computed.
	SkipInvalid   bool     // Invalid rows are left out, and counted as skewless/skipped. Without it they fail the job.
	AllowMissing  bool     // Missing numbers may reach the outputs.
	AllowInfinite bool     // Infinities may reach the outputs.
	Warnings      bool     // The rules that are warnings are checked too, and broken ones are counted as skewless/warnings.
}

func (o *TransformOptions) callOptions() []host.CallOption {
	options := []host.CallOption{host.Supplied(o.Supplied...)}
	add := func(isSet bool, option host.CallOption) {
		if isSet {
			options = append(options, option)
		}
	}
	add(len(o.Outputs) > 0, host.Outputs(o.Outputs...))
	add(o.SkipInvalid, host.SkipInvalid(nil))
	add(o.AllowMissing, host.AllowMissing())
	add(o.AllowInfinite, host.AllowInfinite())
	add(o.Warnings, host.Warnings())
	return options
}

var (
	skipped  = beam.NewCounter("skewless", "skipped")
	warnings = beam.NewCounter("skewless", "warnings")
)

func count(ctx context.Context, report *host.Report) {
	skipped.Inc(ctx, int64(report.InvalidRows))
	for _, v := range report.Violations {
		if v.Warning {
			warnings.Inc(ctx, int64(v.Count))
		}
	}
}

// Transform returns a JSON object for each row, keyed by output name, as "skewless transform" writes it.
// The pipeline is a PCollection of one string: what [Fit] returns, or beam.Create of a file's text.
// Rows lose their order, so have the pipeline pass a key through.
func Transform(s beam.Scope, pipeline, rows beam.PCollection, format Format, o TransformOptions) beam.PCollection {
	return beam.ParDo(s.Scope("skewless.Transform"), &transformFn{Format: format, Options: o}, rows, beam.SideInput{Input: pipeline})
}

type transformFn struct {
	Format  Format
	Options TransformOptions

	rows     buffer
	pipeline *host.Pipeline
	columns  []string
}

func (fn *transformFn) StartBundle(ctx context.Context, pipeline string, _ func(string)) (err error) {
	fn.rows = buffer{format: fn.Format}
	if fn.pipeline != nil {
		return nil
	}
	fn.pipeline, err = host.Load(ctx, []byte(pipeline), host.Native())
	if err != nil {
		return err
	}
	description, err := fn.pipeline.Describe(ctx)
	if err != nil {
		return err
	}
	for _, in := range description.Inputs {
		fn.columns = append(fn.columns, in.Column)
	}
	return nil
}

func (fn *transformFn) ProcessElement(ctx context.Context, row, pipeline string, emit func(string)) error {
	if fn.rows.add(row) {
		return fn.FinishBundle(ctx, pipeline, emit)
	}
	return nil
}

func (fn *transformFn) FinishBundle(ctx context.Context, _ string, emit func(string)) error {
	block, err := fn.rows.take(fn.columns)
	if block == nil || err != nil {
		return err
	}
	features, err := fn.pipeline.TransformBatch(ctx, host.Text(block.Data, block.Decode), fn.Options.callOptions()...)
	if err != nil {
		return withoutLine(err)
	}
	if features.Report != nil {
		count(ctx, features.Report)
	}
	lines, err := jsonLines(features)
	for line := range strings.Lines(lines) {
		emit(strings.TrimSuffix(line, "\n"))
	}
	return err
}

func jsonLines(features *host.Features) (string, error) {
	record, err := features.Record()
	if err != nil {
		return "", err
	}
	defer record.Release()
	var text bytes.Buffer
	w, err := dataset.NewWriter(&text, dataset.WriteOptions{Format: dataset.JSONLines})
	if err != nil {
		return "", err
	}
	if err := errors.Join(w.Write(record), w.Close()); err != nil {
		return "", err
	}
	return text.String(), nil
}

func (fn *transformFn) Teardown(ctx context.Context) error {
	if fn.pipeline == nil {
		return nil
	}
	return fn.pipeline.Close(ctx)
}
