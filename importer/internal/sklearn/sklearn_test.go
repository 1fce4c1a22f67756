package sklearn_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/importer"
	"github.com/skewless/skewless/importer/internal/conformance"
)

func typesOf(t *testing.T, dir string) (types []string) {
	for c := conformance.ReadJSON(t, dir, "case.json").Get("inputs").Walk(); c.Next(); {
		types = append(types, c.Key.Text()+"="+c.Value.Text())
	}
	return types
}

func imported(t *testing.T, dir string, types []string) []byte {
	result, err := importer.File(filepath.Join(dir, "fitted.json"), importer.Options{Types: types})
	if err != nil {
		t.Fatal(err)
	}
	return result.Pipeline
}

// rounded lists the cases that take logarithms, or whose sums NumPy orders as the processor suits it. The others are exact.
var rounded = []string{"mixed_remainder", "power_transformer", "quantile_transformer", "row_transforms", "text_options"}

func TestCorpus(t *testing.T) {
	var cases []conformance.Case
	for _, dir := range conformance.Dirs(t, "sklearn") {
		c := conformance.Case{Rows: filepath.Join(dir, "rows.jsonl"), Expected: conformance.Existing(dir, "expected.jsonl")}
		if slices.Contains(rounded, filepath.Base(dir)) {
			c.Tolerance = func(_ string, want float64) float64 { return 1e-13 * max(1, math.Abs(want)) }
		}
		c.Name = filepath.Base(dir)
		c.Pipeline = imported(t, dir, typesOf(t, dir))
		cases = append(cases, c)
		c.Name += "_with_types_inferred"
		c.Pipeline = imported(t, dir, nil)
		cases = append(cases, c)
	}
	conformance.Run(t, cases)
}

func TestSlotsHaveTheSourcesNames(t *testing.T) {
	for _, dir := range conformance.Dirs(t, "sklearn") {
		p, err := core.Load(imported(t, dir, nil), core.Limits{})
		if err != nil {
			t.Fatal(err)
		}
		got := p.Slots("all_features")
		want := conformance.ReadJSON(t, dir, "feature_names.json").Texts()
		if !slices.Equal(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", dir, strings.Join(got, "|"), strings.Join(want, "|"))
		}
	}
}
