package keras_test

import (
	"cmp"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/skewless/skewless/importer"
	"github.com/skewless/skewless/importer/internal/conformance"
)

func importCase(t *testing.T, dir, file string) []byte {
	var options importer.Options
	about := conformance.ReadJSON(t, dir, "case.json")
	for c := about.Get("inputs").Walk(); c.Next() && file != "model.keras"; {
		options.Types = append(options.Types, fmt.Sprintf("%s=%s[%s]", c.Key.Text(), c.Value.Text(), about.Get("widths").Get(c.Key.Text())))
	}
	result, err := importer.File(filepath.Join(dir, file), options)
	if err != nil {
		t.Error(err)
		return nil
	}
	return result.Pipeline
}

func TestEveryCaseGivesKerasOutputsExactly(t *testing.T) {
	var cases []conformance.Case
	for _, dir := range conformance.Dirs(t, "keras") {
		add := func(file, expected string) {
			cases = append(cases, conformance.Case{
				Name: filepath.Base(dir) + "/" + file, Pipeline: importCase(t, dir, file), Rows: filepath.Join(dir, "rows.jsonl"),
				Expected: expected, Padded: conformance.ReadJSON(t, dir, "case.json").Get("batch_dependent").Texts(),
			})
		}
		expected := conformance.Existing(dir, "expected.jsonl")
		add("fitted.json", expected)
		add("model.keras", cmp.Or(conformance.Existing(dir, "expected_reloaded.jsonl"), expected))
	}
	conformance.Run(t, cases)
}
