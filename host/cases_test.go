package host_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skewless/skewless/host"
)

// sharedCase is described in testdata/cases/README.md.
type sharedCase struct {
	Name, CSV, JSON, Error, Code string
	Pipeline, Train, Rows        json.RawMessage
	Tolerance                    float64
	Options                      struct {
		Outputs, Supplied           []string
		Envelope                    string
		AllowMissing, AllowInfinite bool
		OnInvalid, IDs              string
		Layout                      map[string]string
		Context                     json.RawMessage
	}
	Want map[string]struct {
		Type    string
		Width   int
		Values  []any
		Splits  []int32
		Indices []int64
	}
	Kept       []int32
	Valid      []int
	Violations []struct {
		Column, Rule, Severity, Expected string
		Count, Row, Line                 int
		Value                            json.RawMessage
	}
}

func inBothEngines(t *testing.T, test func(t *testing.T, engine ...host.Option)) {
	t.Run("native", func(t *testing.T) { test(t, host.Native()) })
	t.Run("wazero", func(t *testing.T) { test(t) })
}

func mustLoad(t testing.TB, spec string, options ...host.Option) *host.Pipeline {
	t.Helper()
	p, err := host.Load(t.Context(), []byte(spec), options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Close(t.Context()) })
	return p
}

func TestSharedCases(t *testing.T) {
	files, _ := filepath.Glob("../testdata/cases/*.json")
	for _, file := range files {
		text, err := os.ReadFile(file)
		var cases []sharedCase
		if err := errors.Join(err, json.Unmarshal(text, &cases)); err != nil {
			t.Fatal(err)
		}
		for _, c := range cases {
			t.Run(c.Name, func(t *testing.T) {
				inBothEngines(t, func(t *testing.T, engine ...host.Option) {
					err := c.run(t, engine)
					e, _ := errors.AsType[*host.Error](err)
					if c.Error == "" && err != nil || c.Error != "" && (e == nil || string(e.Code) != c.Code || !strings.Contains(err.Error(), c.Error)) {
						t.Fatalf("got the error %#v: %[1]v\nwant %s: %s", err, c.Code, c.Error)
					}
				})
			})
		}
	}
}

func (c *sharedCase) run(t *testing.T, engine []host.Option) error {
	spec := []byte(c.Pipeline)
	if text := ""; json.Unmarshal(spec, &text) == nil {
		spec = []byte(text)
	}
	if c.Train != nil {
		fitted, err := host.Fit(t.Context(), spec, []host.Batch{host.JSON(c.Train)}, host.FitOptions{}, engine...)
		if err != nil {
			return err
		}
		spec = fitted.Pipeline
	}
	p, err := host.Load(t.Context(), spec, engine...)
	if err != nil {
		return err
	}
	t.Cleanup(func() { _ = p.Close(t.Context()) })
	batch := host.JSON(c.Rows)
	if c.CSV != "" {
		batch = host.CSV([]byte(c.CSV))
	}
	if c.JSON != "" {
		batch = host.JSON([]byte(c.JSON))
	}
	if c.Violations != nil {
		report, err := p.ValidateBatch(t.Context(), batch, c.callOptions(nil)...)
		if err == nil {
			c.checkReport(t, report)
		}
		return err
	}
	var kept []int32
	features, err := p.TransformBatch(t.Context(), batch, c.callOptions(&kept)...)
	if err != nil {
		return err
	}
	if !slices.Equal(kept, c.Kept) || len(features.Names()) != len(c.Want) {
		t.Errorf("kept %v, with the outputs %v", kept, features.Names())
	}
	for name, want := range c.Want {
		got := features.Get(name)
		if want.Type != "" && got.Type != want.Type || want.Width != 0 && got.Width != want.Width || !slices.Equal(got.Indices, want.Indices) ||
			want.Splits != nil && !slices.Equal(got.RowSplits, want.Splits) || !slices.EqualFunc(valuesOf(got), want.Values, c.same) {
			t.Errorf("%s is %+v, want %+v", name, got, want)
		}
	}
	return nil
}

func (c *sharedCase) callOptions(kept *[]int32) (options []host.CallOption) {
	o := c.Options
	if o.Outputs != nil {
		options = append(options, host.Outputs(o.Outputs...))
	}
	if o.Supplied != nil {
		options = append(options, host.Supplied(o.Supplied...))
	}
	if o.Envelope != "" {
		options = append(options, host.Envelope(o.Envelope))
	}
	if o.AllowMissing {
		options = append(options, host.AllowMissing())
	}
	if o.AllowInfinite {
		options = append(options, host.AllowInfinite())
	}
	if o.OnInvalid == "skip" {
		options = append(options, host.SkipInvalid(kept))
	}
	if o.IDs == "int64" {
		options = append(options, host.WideIDs())
	}
	if o.Context != nil {
		options = append(options, host.Context(host.JSON(o.Context)))
	}
	for name, layout := range o.Layout {
		options = append(options, host.Layout(name, layout))
	}
	return options
}

// valuesOf returns a feature's values, with nil for those that are missing.
func valuesOf(f *host.Feature) (values []any) {
	for _, slice := range []any{f.Float32s, f.Float64s, f.Int32s, f.Int64s, f.Uint64s, f.Bools, f.Strings} {
		for i, v := range reflect.ValueOf(slice).Seq2() {
			values = append(values, v.Interface())
			if len(f.Missing) > 0 && f.Missing[i.Int()] {
				values[len(values)-1] = nil
			}
		}
	}
	return values
}

func (c *sharedCase) same(got, want any) bool {
	number, isNumber := want.(float64)
	if truth, ok := got.(bool); ok {
		return truth == (number == 1)
	}
	if x, err := strconv.ParseFloat(fmt.Sprint(got), 64); isNumber && err == nil {
		return math.Abs(x-number) <= c.Tolerance
	}
	return strings.Replace(fmt.Sprint(got), "-Inf", "-Infinity", 1) == fmt.Sprint(want)
}

func (c *sharedCase) checkReport(t *testing.T, report *host.Report) {
	if len(report.Violations) != len(c.Violations) || !slices.EqualFunc(report.Valid, c.Valid, func(got bool, want int) bool { return got == (want == 1) }) {
		t.Fatalf("valid is %v in %+v", report.Valid, report.Violations)
	}
	for i, want := range c.Violations {
		got := report.Violations[i]
		e := report.Violations[i].Examples[0]
		if got.Column != want.Column || got.Rule != want.Rule || got.Warning != (want.Severity == "warning") || got.Count != want.Count || e.Row != want.Row ||
			want.Line != 0 && e.Line != want.Line || !bytes.Equal([]byte(e.Value.String()), want.Value) || want.Expected != "" && e.Expected != want.Expected {
			t.Errorf("violation %d is %+v, want %+v", i, got, want)
		}
	}
}

func TestTransformReportsWarningsIfAsked(t *testing.T) {
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		p := mustLoad(t, `{"skewless": 1, "inputs": {"a": {"type": "float32", "warn": {"max": 5}}}, "outputs": ["a"],
			"rules": {"small": {"expr": "a < 9", "severity": "warning"}}}`, engine...)
		rows := host.JSON([]byte(`[{"a": 1}, {"a": 10}]`))
		if quiet, err := p.TransformBatch(t.Context(), rows); err != nil || quiet.Report != nil {
			t.Errorf("got %+v, %v, want no report", quiet, err)
		}
		got, err := p.TransformBatch(t.Context(), rows, host.Warnings())
		if err != nil || got.Rows != 2 || got.Report == nil || len(got.Report.Violations) != 2 || !got.Report.OK() {
			t.Errorf("got %+v, %v, want both rows and two warnings", got, err)
		}
	})
}
