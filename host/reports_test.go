package host_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"github.com/skewless/skewless/host"
)

const warningSpec = `{"skewless": 1, "inputs": {"age": {"type": "float32", "min": 0, "warn": {"max": 100}}},
	"features": {"z": {"op": "standardize", "input": "age"}, "band": {"op": "bucketize", "input": "z"}}, "outputs": ["band"]}`

func TestAReportIsMarshalledAsJavaScriptHasIt(t *testing.T) {
	const want = `{"ok":false,"rows":2,"invalidRows":1,"violations":[{"column":"age","rule":"min","severity":"error","count":1,` +
		`"message":"line 3: \"age\" is -1, expected at least 0","examples":[{"row":1,"line":3,"value":-1,"found":"-1","expected":"at least 0"}],"order":1}]}`
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		p := mustLoad(t, `{"skewless": 1, "inputs": {"age": {"type": "float32", "min": 0}}, "outputs": ["age"]}`, engine...)
		report := orPanic(p.ValidateBatch(t.Context(), host.CSV([]byte("age\n1\n-1\n"))))
		for _, form := range []any{report, *report} {
			if got := string(orPanic(json.Marshal(form))); got != want {
				t.Errorf("got %s", got)
			}
		}
		var read host.Report
		if err := json.Unmarshal([]byte(want), &read); err != nil || !reflect.DeepEqual(read.Violations, report.Violations) {
			t.Errorf("read back as %+v, %v", read, err)
		}
		if got := string(orPanic(json.Marshal(report.Violations[0].Examples[0].Value))); got != "-1" {
			t.Errorf("the value alone is %s", got)
		}
	})
}

func TestAFitNotesWarningsAndReportsOnAllItsBatches(t *testing.T) {
	data := []host.Batch{host.JSON([]byte(`[{"age": 120}, {"age": -1}, {"age": 30}]`)), host.JSON([]byte(`[{"age": -2}, {"age": 130}]`))}
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		fitted := orPanic(host.Fit(t.Context(), []byte(warningSpec), data, host.FitOptions{SkipInvalid: true}, engine...))
		want := host.Note{Name: "age", Message: `line 1: "age" is 120, expected at most 100 (here and in 1 more row)`}
		if len(fitted.Notes) == 0 || fitted.Notes[0] != want || fitted.Rows != 3 || fitted.Passes != 2 {
			t.Errorf("%d rows in %d passes, with the notes %q", fitted.Rows, fitted.Passes, fitted.Notes)
		}
		if skipped := fitted.Skipped; skipped.InvalidRows != 2 || skipped.Rows != 5 || len(skipped.Violations) != 1 {
			t.Errorf("skipped %+v", skipped)
		}
		_, err := host.Fit(t.Context(), []byte(warningSpec), data, host.FitOptions{}, engine...)
		invalid, ok := errors.AsType[*host.InvalidError](err)
		if !ok || invalid.Report.InvalidRows != 2 || invalid.Report.Violations[1].Examples[1].Row != 3 {
			t.Errorf("got %v", err)
		}
	})
}
