package op_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/internal/pipeline/op/optest"
)

func requireValues(t *testing.T, inputs, features string, rows, want []string) {
	t.Helper()
	_, got, err := optest.Values(inputs, features, rows...)
	if err != nil || strings.Join(got, "|") != strings.Join(want, "|") {
		t.Fatalf("got %v, %v, want %v", got, err, want)
	}
}

// There are enough rows and columns for whole blocks of each, and some over.
func TestDenseSumsPartsOfEveryKind(t *testing.T) {
	const inputs = `{"single": {"type": "float32"}, "double": {"type": "float64"}, "n": {"type": "int64"}}`
	const features = `{
		"id": {"op": "identity", "input": "n", "buckets": 2},
		"hot": {"op": "one_hot", "input": "id"},
		"x": {"op": "concat", "inputs": ["single", "hot", "double"], "type": "%s"},
		"y": {"op": "dense", "input": "x", "weights": [[1, 0, 0, 0, 1, 2], [0, 1, 0, 0, 0, 3], [0, 0, 1, 0, 0, 5], [0, 0, 0, 1, 1, 7]]}}`
	var rows, want []string
	for i := range 11 {
		single, n, double := i+1, i%2, 100*(i+1)
		rows = append(rows, fmt.Sprintf(`{"single": %d, "n": %d, "double": %d}`, single, n, double))
		want = append(want, fmt.Sprintf("[%d,%d,%d,%d,%d,%d]", single, 1-n, n, double, single+double, 2*single+3+2*n+7*double))
	}
	for _, kind := range []string{"float32", "float64"} {
		requireValues(t, inputs, fmt.Sprintf(features, kind), rows, want)
	}
}

func TestEachSlotKeepsItsParametersOverManyRows(t *testing.T) {
	var rows, want []string
	for i := range 200 {
		rows = append(rows, fmt.Sprintf(`{"v": [%d, %d, %d]}`, i+1, 2*i+2, 4*i+3))
		want = append(want, fmt.Sprintf("[%d,%d,%d]", i, i, i))
	}
	for _, kind := range []string{"float32", "float64"} {
		inputs := `{"v": {"type": "` + kind + `", "shape": [3]}}`
		requireValues(t, inputs, `{"y": {"op": "standardize", "input": "v", "mean": [1, 2, 3], "std": [1, 2, 4]}}`, rows, want)
		requireValues(t, inputs, `{"y": {"op": "rescale", "input": "v", "scale": [1, 0.5, 0.25], "offset": [-1, -1, -0.75]}}`, rows, want)
	}
}

func TestAKeyMatchesOnlyWithAllItsValues(t *testing.T) {
	const inputs = `{"s": {"type": "string"}, "n": {"type": "int64"}, "x": {"type": "float64"}}`
	const features = `{"y": {"op": "aggregate", "inputs": ["s", "n", "x"], "statistic": "count", "values": [10, 20, 30], "default": -1,
		"keys": [["a", "b", "a"], [1, 2, 1], %s]}}`
	rows := []string{
		`{"s": "a", "n": 1, "x": -0.0}`, `{"s": "b", "n": 2, "x": 0}`, `{"s": "a", "n": 1, "x": 0.5}`,
		`{"s": "a", "n": 2, "x": 0}`, `{"s": "b", "n": 2, "x": 0.5}`,
		`{"s": "c", "n": 1, "x": 0}`, `{"s": "a", "n": 3, "x": 0}`, `{"s": "a", "n": 1, "x": 1}`,
	}
	requireValues(t, inputs, fmt.Sprintf(features, "[0, 0, 0.5]"), rows, []string{"10", "20", "30", "-1", "-1", "-1", "-1", "-1"})

	_, _, err := optest.Values(inputs, fmt.Sprintf(features, "[0, 0, 0]"), rows...)
	if err == nil || !strings.Contains(err.Error(), "rows 0 and 2 have the same key") {
		t.Fatalf("a repeated key gives %v", err)
	}
}

// The classes are those of NumPy's argmax.
func TestClassOrdersScoresOfEitherSign(t *testing.T) {
	const inputs = `{"v": {"type": "float64", "shape": [3]}}`
	const features = `{"y": {"op": "class", "input": "v", "classes": [0, 1, 2], "type": "int64"}}`
	var rows []string
	for _, scores := range []string{"-3, -1, -2", "-0.0, 0, -1", "0, -0.0, -1", "-5e-324, -0.0, 0", "0, -1e308, 5e-324", "1, 2, 2"} {
		rows = append(rows, `{"v": [`+scores+`]}`)
	}
	requireValues(t, inputs, features, rows, []string{"1", "0", "0", "1", "2", "1"})
}

func TestDenseTakesNumbersPastFloat32(t *testing.T) {
	const inputs = `{"v": {"type": "float64", "shape": [2]}}`
	const features = `{"y": {"op": "dense", "input": "v", "weights": [[1], [1]], "bias": 3}}`
	requireValues(t, inputs, features, slices.Repeat([]string{`{"v": [1e300, -1e300]}`}, 9), slices.Repeat([]string{"3"}, 9))
}
