package columns_test

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skewless/skewless/importer"
	"github.com/skewless/skewless/importer/internal/conformance"
	"github.com/skewless/skewless/internal/json"
)

// importCase passes only what columns.json leaves out: the weights, the feed and the types of keys.
func importCase(t *testing.T, dir, feed string) (*importer.Result, error) {
	options := importer.Options{Feed: feed}
	options.Weights, _ = os.ReadFile(filepath.Join(dir, "weights.json"))
	for c := conformance.ReadJSON(t, dir, "case.json").Get("inputs").Walk(); c.Next(); {
		options.Types = append(options.Types, c.Key.Text()+"="+c.Value.Text())
	}
	return importer.File(filepath.Join(dir, "columns.json"), options)
}

// roundingOfSums allows for the sums of a linear model and of weighted columns, whose last bits in TensorFlow depend on the
// batch or the kernel. A sum may cancel, so it is held to the rounding of its terms, for whose size the output's largest
// value stands. All else is exact.
func roundingOfSums(t *testing.T, expected string) func(string, float64) float64 {
	if expected == "" {
		return nil
	}
	largest := map[string]float64{}
	for line := range bytes.Lines(conformance.Read(t, expected)) {
		row, err := json.Parse(string(line))
		if err != nil {
			t.Fatal(err)
		}
		for c := row.Walk(); c.Next(); {
			name := c.Key.Text()
			weighted := strings.Contains(name, "_weighted_by_") && (strings.HasSuffix(name, "_indicator") || strings.HasSuffix(name, "_embedding"))
			for _, item := range c.Value.Items() {
				x, _ := item.Float()
				if name == "__linear__" && !math.IsNaN(x) && !math.IsInf(x, 0) {
					largest["linear_score"] = max(largest["linear_score"], math.Abs(x))
				} else if weighted {
					largest[name], largest["all_features"] = max(largest[name], math.Abs(x)), max(largest["all_features"], math.Abs(x))
				}
			}
		}
	}
	return func(output string, _ float64) float64 { return 4 * 0x1p-23 * largest[output] }
}

func TestEveryCaseGivesTensorFlowsOutputs(t *testing.T) {
	var cases []conformance.Case
	for _, dir := range conformance.Dirs(t, "feature_columns") {
		about := conformance.ReadJSON(t, dir, "case.json")
		expected := conformance.Existing(dir, "expected.jsonl")
		add := func(rows, feed, expected string) {
			name := filepath.Base(dir) + "/" + rows
			result, err := importCase(t, dir, feed)
			_, refused := errors.AsType[*importer.Refusal](err)
			if mustRefuse := about.Get("error_stage").Text() == "columns"; mustRefuse != refused || err != nil && !refused {
				t.Errorf("%s: the import's error is %v, and TensorFlow's stage of failure is %q", name, err, about.Get("error_stage").Text())
			} else if !refused {
				cases = append(cases, conformance.Case{
					Name: name, Pipeline: result.Pipeline, Rows: filepath.Join(dir, rows), Expected: expected,
					Tolerance: roundingOfSums(t, expected),
				})
			}
		}
		add("rows.jsonl", about.Get("feed").Text(), expected)
		if conformance.Existing(dir, "rows.tfrecord") != "" {
			add("rows.tfrecord", "example", cmp.Or(conformance.Existing(dir, "expected_tfrecord.jsonl"), expected))
		}
	}
	conformance.Run(t, cases)
}
