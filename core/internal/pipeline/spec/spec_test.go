package spec_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

func withInput(input string) string { return `{"skewless": 1, "inputs": {"v": ` + input + `}}` }

func parseInput(t *testing.T, input string) *spec.Input {
	t.Helper()
	file, err := spec.Parse(withInput(input), limit.Default)
	if err != nil {
		t.Fatal(err)
	}
	return file.Inputs[0]
}

func TestInputTypes(t *testing.T) {
	for input, want := range map[string]string{
		`{"type": "float32"}`:                "float32",
		`{"type": "int64", "shape": [2, 3]}`: "int64[6]",
		`{"type": "bool", "shape": []}`:      "bool",
		`{"type": "string", "list": true}`:   "string[]",
	} {
		if got := parseInput(t, input).Type.String(); got != want {
			t.Errorf("%s is %s, want %s", input, got, want)
		}
	}
}

func TestConstantsAreReadAsTheirInputsType(t *testing.T) {
	for input, want := range map[string]string{
		`{"type": "int64", "default": "9007199254740993"}`:              `"9007199254740993"`,
		`{"type": "uint64", "default": 18446744073709551615}`:           `"18446744073709551615"`,
		`{"type": "float32", "default": 16777217}`:                      "16777216",
		`{"type": "float64", "default": "-Infinity"}`:                   `"-Infinity"`,
		`{"type": "timestamp", "default": "2020-03-01T01:00:00+02:00"}`: `"2020-02-29T23:00:00Z"`,
	} {
		if got := spec.ValueOf(parseInput(t, input).Default, 0).String(); got != want {
			t.Errorf("%s has the default %s, want %s", input, got, want)
		}
	}
}

func TestAnInputsTimesAreInItsZone(t *testing.T) {
	file, err := spec.Parse(`{"skewless": 1, "zones": {"Asia/Tokyo": {"changes": [], "offsets": [32400]}},
		"inputs": {"v": {"type": "timestamp", "zone": "Asia/Tokyo", "warn": {"min": "1970-01-01 09:00"}}}}`, limit.Default)
	if err != nil || file.Inputs[0].Warnings.Min.I64[0] != 0 {
		t.Errorf("got %+v, %v", file, err)
	}
}

func TestFaultsSayWhereAndWhat(t *testing.T) {
	for _, c := range []struct{ text, at, path, message string }{
		{`{"inputs": {}}`, `{"inputs"`, "skewless", "the format version is missing"},
		{`{"skewless": 2}`, "2", "skewless", "Upgrade skewless."},
		{`{"skewless": 1, "input": {}}`, `"input"`, "input", `Did you mean "inputs"?`},
		{`{"skewless": 1, "inputs": {}}`, "{}", "inputs", "at least one input"},
		{`{"skewless": 1,}`, "}", "", "Delete the comma"},
		{withInput(`{"type": "flaot32"}`), `"flaot32"`, "inputs.v.type", `Did you mean "float32"?`},
		{withInput(`{"type": "bool", "type": "int32"}`), `"int32"`, "inputs.v.type", "given twice"},
		{withInput(`{"type": "int32", "default": 2147483648}`), "2147483648", "inputs.v.default", "a whole number (int32)"},
		{withInput(`{"type": "int32", "required": true, "default": 7}`), "7", "inputs.v.default", "never takes its default"},
		{withInput(`{"type": "int32", "shape": [3], "default": [7, 8]}`), "[7", "inputs.v.default", "has 2 values, but the input has 3"},
		{withInput(`{"type": "int32", "min": 7, "max": 6}`), "6", "inputs.v.max", `not below "min"`},
		{withInput(`{"type": "string", "warn": {"min": 7}}`), "7", "inputs.v.warn.min", "only to a number or a timestamp"},
		{withInput(`{"type": "string", "values": ["a", 7]}`), "7", "inputs.v.values[1]", "text (string)"},
		{withInput(`{"type": "string", "list": true, "shape": [7]}`), "[7]", "inputs.v.shape", "not a list"},
		{withInput(`{"type": "string", "csv": {"keep_space": true}}`), `"keep_space"`, "inputs.v.csv.keep_space", `Did you mean "keep_spaces"?`},
		{`{"skewless": 1, "inputs": {"a b": {"type": 7}}}`, "7", `inputs."a b".type`, "expected a string"},
	} {
		_, err := spec.Parse("\n"+c.text, limit.Default)
		e, _ := errors.AsType[*fault.Error](err)
		if e == nil || e.Line != 2 || e.Column != strings.Index(c.text, c.at)+1 || e.Path != c.path || !strings.Contains(e.Error(), c.message) {
			t.Errorf("%s: got %v", c.text, err)
		}
	}
}

// A flat column may have such a name, so the fault waits for a batch that has the path's root.
func TestAMistypedPathKeepsItsFault(t *testing.T) {
	slip := parseInput(t, `{"type": "string", "list": true, "column": "a[.b"}`).PathSlip
	if slip == nil || slip.Root != "a" || slip.Fault.Path != "inputs.v.column" || !strings.Contains(slip.Fault.Error(), `Did you mean "a[].b"?`) {
		t.Errorf("got %+v", slip)
	}
}

func TestAnyNameOfAFlatColumnLoads(t *testing.T) {
	for _, name := range []string{"No.", "a..b", "Price [USD]", "[0]", "tags[]", "x[1].y", ""} {
		if in := parseInput(t, `{"type": "float32", "column": "`+name+`"}`); in.Column != name || in.IsGathered() {
			t.Errorf("%q is read as %+v", name, in)
		}
	}
}

func TestTablesInEitherSpellingAreTheSame(t *testing.T) {
	file, err := spec.Parse(`{"skewless": 1, "inputs": {"v": {"type": "bool"}}, "tables": {
		"rows": [[0.5, 2], [-1, 0]],
		"packed": {"dtype": "float32", "shape": [2, 2], "base64": "AAAAPwAAAEAAAIC/AAAAAA=="}}}`, limit.Default)
	if err != nil {
		t.Fatal(err)
	}
	for _, node := range file.Root.Get("tables").Fields().Values {
		if table := node.Table(column.Float64); table.Rows != 2 || table.Width != 2 || !slices.Equal(table.F64, []float64{0.5, 2, -1, 0}) {
			t.Errorf("%s is %+v", node.Path(), table)
		}
	}
}

func TestCanonicalTextIsTheSameForTheSameValueOnly(t *testing.T) {
	canonical := func(text string) string {
		v, err := json.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		return string(spec.AppendCanonical(nil, v))
	}
	for _, same := range [][2]string{{`{"a": 1, "b": [2.50]}`, `{"b":[25e-1],"\u0061":1.0}`}, {"9007199254740993", `"9007199254740993"`}} {
		if canonical(same[0]) != canonical(same[1]) {
			t.Errorf("%s differs from %s", same[0], same[1])
		}
	}
	for _, other := range [][2]string{{"0", "-0.0"}, {"1", `"1"`}, {"[1, 2]", "[12]"}, {"9007199254740993", "9007199254740992"}} {
		if canonical(other[0]) == canonical(other[1]) {
			t.Errorf("%s is the same as %s", other[0], other[1])
		}
	}
}
