package op_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/learn/fit"
	"github.com/skewless/skewless/core/internal/learn/fit/fittest"
	"github.com/skewless/skewless/core/internal/read/decode"
	"github.com/skewless/skewless/internal/json"
)

func numericSpec(inputs, features string) string {
	return `{"skewless": 1, "inputs": {` + inputs + `}, "features": {` + features + `}, "outputs": [{"name": "y", "allow_missing": true}]}`
}

func rowsOfX(values string) string {
	return `{"x":` + strings.Join(strings.Fields(values), "}\n"+`{"x":`) + "}\n"
}

func fitNumeric(t *testing.T, spec string, files ...string) *fit.Fit {
	f, err := fittest.Fit(spec, fit.Options{}, decode.JSONLines, files...)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestNumericEdgeCases(t *testing.T) {
	const root = 1.224744871391589 // of 3/2
	for _, c := range []struct {
		name, kind, features, train, serve string
		want                               []float64
		within                             float64
		note                               string
	}{
		{name: "a division stays a division", kind: "float32", features: `"y": {"op": "standardize", "input": "x", "mean": 0, "std": 7}`, serve: "21", want: []float64{3}},
		{name: "no fused multiply-add", features: `"y": {"op": "rescale", "input": "x", "scale": 0.1, "offset": -1}`, serve: "10", want: []float64{0}},
		{name: "a large mean", kind: "int64", features: `"y": {"op": "standardize", "input": "x"}`, train: "1700000001 1700000031 1700000061",
			serve: "1700000001 1700000031 1700000061", want: []float64{-root, 0, root}, within: 1e-15},
		{name: "a constant column", features: `"y": {"op": "standardize", "input": "x"}`, train: "5 5 5", serve: "6", want: []float64{1}, note: "constant"},
		{name: "tiny data still scales", features: `"y": {"op": "standardize", "input": "x"}`, train: "1e-30 3e-30", serve: "3e-30", want: []float64{1}, within: 1e-15},
		{name: "gaps do not bend a fit", features: `"z": {"op": "standardize", "input": "x"}, "y": {"op": "impute", "input": "z", "value": 0}`,
			train: "null 1 2 3", serve: "null 1 2 3", want: []float64{0, -root, 0, root}, within: 1e-15},
		{name: "a target range does not clip", features: `"y": {"op": "rescale", "input": "x", "fit": {"range": [-1, 1]}}`, train: "0 10", serve: "20", want: []float64{3}},
		{name: "a repeated quantile", features: `"y": {"op": "quantile", "input": "x", "quantiles": [0, 2, 2, 4, 4]}`,
			serve: "-1 1 2 3 4 9", want: []float64{0, 0.125, 0.375, 0.625, 1, 1}},
		{name: "a constant has no exponent", features: `"y": {"op": "power", "input": "x"}`, train: "2 2", serve: "3", want: []float64{3}, within: 1e-15, note: "constant"},
		{name: "a sparse vector is rescaled", features: `"i": {"op": "identity", "input": "x", "buckets": 2}, "h": {"op": "one_hot", "input": "i"},
			"y": {"op": "rescale", "input": "h", "scale": [3, 5]}`, kind: "int32", serve: "1 0", want: []float64{0, 5, 3, 0}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.kind == "" {
				c.kind = "float64"
			}
			spec := numericSpec(`"x": {"type": "`+c.kind+`"}`, c.features)
			if c.train != "" {
				f := fitNumeric(t, spec, rowsOfX(c.train))
				if notes := json.Of(f.Notes).String(); !strings.Contains(notes, c.note) || c.note == "" && len(f.Notes) > 0 {
					t.Errorf("the notes are %s, expected %q", notes, c.note)
				}
				spec = f.Text()
			}
			got := fittest.Matrix(t, spec, decode.JSONLines, rowsOfX(c.serve))
			if !slices.EqualFunc(got, c.want, func(a, b float64) bool { return math.Abs(a-b) <= c.within }) {
				t.Errorf("got %v, expected %v", got, c.want)
			}
		})
	}
}

func TestAFittedPowerKeepsValuesApart(t *testing.T) {
	for _, kind := range []string{"float32", "float64"} {
		for _, values := range []string{"1000000 1010000 1020000 1050000 1100000 1900000", "-1900000 -1100000 -1050000 -1020000 -1010000 -1000000"} {
			f := fitNumeric(t, numericSpec(`"x": {"type": "`+kind+`"}`, `"y": {"op": "power", "input": "x"}`), rowsOfX(values))
			got := fittest.Matrix(t, f.Text(), decode.JSONLines, rowsOfX(values))
			if !slices.IsSorted(got) || len(slices.Compact(slices.Clone(got))) != 6 || len(f.Notes) != 1 {
				t.Errorf("%s %s: got %v with the notes %v", kind, values, got, f.Notes)
			}
		}
	}
}

func TestNumericParametersAreChecked(t *testing.T) {
	for features, message := range map[string]string{
		`"y": {"op": "quantile", "input": "x", "quantiles": [1, 0]}`:                 "rising order",
		`"y": {"op": "quantile", "input": "x", "quantiles": []}`:                     "at least one",
		`"y": {"op": "polynomial", "inputs": ["v"], "degree": 64}`:                   "at most 1048576 products",
		`"y": {"op": "take", "input": "v", "slots": [100]}`:                          "from 0 to 99",
		`"y": {"op": "take", "input": "v", "slots": [1, 1]}`:                         "only once",
		`"y": {"op": "project", "input": "v", "matrix": [1, 2]}`:                     "has 2 rows",
		`"y": {"op": "recode", "input": "i", "values": [1]}`:                         "these are 1 values",
		`"y": {"op": "tf_idf", "input": "i", "weights": [1, 2]}`:                     "has 2 numbers",
		`"y": {"op": "hash_counts", "input": "x", "buckets": 4}`:                     "needs strings",
		`"y": {"op": "target_encode", "input": "i", "label": "x"}`:                   "fold_by",
		`"y": {"op": "target_encode", "input": "i", "label": "x", "fold_by": ["x"]}`: "do not depend on the label",
	} {
		spec := numericSpec(`"x": {"type": "int32"}, "v": {"type": "float32", "shape": [100]}`, `"i": {"op": "hash", "input": "x", "buckets": 3}, `+features)
		if _, err := fit.New(spec, fit.Options{Limits: limit.Default}); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: got %v, expected %q", features, err, message)
		}
	}
}

func TestHashCountsAreScikitLearnsMurmurHash(t *testing.T) {
	lines, err := os.ReadFile("../../../../testdata/conformance/hashes.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	const width = 1009
	got := fittest.Matrix(t, numericSpec(`"text": {"type": "string", "not_missing": ["empty"]}`,
		fmt.Sprintf(`"y": {"op": "hash_counts", "input": "text", "buckets": %d, "signed": true}`, width)), decode.JSONLines, string(lines))
	for row, line := range strings.Split(strings.TrimSpace(string(lines)), "\n") {
		expected, _ := json.Parse(line)
		h, _ := expected.Get("murmur3").Int()
		if got[row*width+int(max(h, -h)%width)] != math.Copysign(1, float64(h)) {
			t.Errorf("%s is not where the hash %d puts it", expected.Get("text"), h)
		}
	}
}

var targetSpec = numericSpec(`"city": {"type": "string"}, "key": {"type": "int64", "training": true}, "label": {"type": "float64", "training": true}`,
	`"id": {"op": "lookup", "input": "city", "fit": {"order": "value"}},
	"y": {"op": "target_encode", "input": "id", "label": "label", "fold_by": "key", "type": "float64", "fit": {"smooth": 1}}`)

func targetRows(firstLabel int) (rows []string) {
	for key := range 200 {
		label := key * 7 % 10
		if key == 0 {
			label = firstLabel
		}
		rows = append(rows, fmt.Sprintf(`{"city": "c%d", "key": %d, "label": %d}`+"\n", key%20, key, label))
	}
	return rows
}

func TestTargetEncodingDoesNotLeakARowsLabel(t *testing.T) {
	encode := func(firstLabel int) (training, served float64) {
		data := strings.Join(targetRows(firstLabel), "")
		pipeline := fitNumeric(t, targetSpec, data).Text()
		return fittest.Matrix(t, pipeline, decode.JSONLines, data)[0], fittest.Matrix(t, pipeline, decode.JSONLines, `{"city": "c0"}`)[0]
	}
	training, served := encode(0)
	changedTraining, changedServed := encode(1100)
	// Ten rows and the mean of all share the change of 1100.
	if want := (1100 + 1100.0/200) / 11; training != changedTraining || math.Abs(changedServed-served-want) > 1e-12 {
		t.Errorf("the row's own encoding went from %v to %v, and the served one from %v to %v", training, changedTraining, served, changedServed)
	}
}

func TestTargetEncodingDoesNotDependOnOrderOrBatch(t *testing.T) {
	rows := targetRows(3)
	pipeline := fitNumeric(t, targetSpec, strings.Join(rows, "")).Text()
	if other := fitNumeric(t, targetSpec, strings.Join(rows[150:], ""), strings.Join(rows[:150], "")).Text(); other != pipeline {
		t.Errorf("two workers fitted\n%s\nand one\n%s", other, pipeline)
	}
	all := fittest.Matrix(t, pipeline, decode.JSONLines, strings.Join(rows, ""))
	if last := fittest.Matrix(t, pipeline, decode.JSONLines, strings.Join(rows[197:], "")); !slices.Equal(last, all[197:]) {
		t.Errorf("alone %v, in the batch %v", last, all[197:])
	}
}
