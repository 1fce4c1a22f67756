package verify_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/pipeline/verify"
	"github.com/skewless/skewless/internal/json"
)

func run(t *testing.T, sample string) (json.Value, error) {
	p, err := graph.Load(`{"skewless": 1,
		"inputs": {"a": {"type": "float64"}, "n": {"type": "int64"}, "tags": {"type": "string", "list": true}},
		"features": {
			"ids": {"op": "lookup", "input": "tags", "vocabulary": ["p", "q", "r"]},
			"hot": {"op": "one_hot", "input": "ids"},
			"x": {"op": "concat", "inputs": ["a", "hot"], "type": "float64"}},
		"outputs": [{"name": "x", "allow_missing": true}, "n", "ids", {"name": "padded", "from": "ids", "layout": "padded"}, "tags"],
		"sample": `+sample+`}`, limit.Default)
	if err != nil {
		t.Fatal(err)
	}
	return verify.Run(p)
}

func sampleOf(expected string) string {
	return `{"rows": [{"a": 2, "n": 9007199254740993, "tags": ["q"]}], "expected": [` + expected + `]}`
}

func TestEqualCellsPass(t *testing.T) {
	for expected, cells := range map[string]string{
		`{"x": [2, 0, 1, 0]}`:                                   "4",
		`{"x": {"indices": [0, 2], "values": [2, 1]}}`:          "4",
		`{"n": [9007199254740993], "tags": ["\u0071"]}`:         "2",
		`{"ids": [1], "padded": [1], "tags": ["q"]}`:            "3",
		`{"x": [2.000001, 0, 1, 0], "n": ["9007199254740993"]}`: "5",
	} {
		if result, err := run(t, sampleOf(expected)); err != nil || result.Get("cells").String() != cells {
			t.Errorf("%s: got %s and %v, expected %s cells", expected, result, err, cells)
		}
	}
}

func TestAnyOtherCellFails(t *testing.T) {
	for expected, message := range map[string]string{
		`{"x": [2.00001, 0, 1, 0]}`:                          `row 0, "x"[0] ("a") is 2, expected 2.00001`,
		`{"x": ["NaN", 0, 1, 0]}`:                            `"x"[0]`,
		`{"x": ["Infinity", 0, 1, 0]}`:                       `"x"[0]`,
		`{"x": [2, null, 1, 0]}`:                             `"x"[1]`,
		`{"x": [2, 1, 0, 0]}`:                                "2 of the sample's 4 cells",
		`{"x": [2, 0, 1]}`:                                   `"x"[3]`,
		`{"x": [2, 0, 1, 0, 0]}`:                             `"x"[4]`,
		`{"x": {"indices": [0], "values": [2]}}`:             `("hot=q") is 1, expected 0`,
		`{"x": {"indices": [0, 2, 9], "values": [2, 1, 1]}}`: "1 of",
		`{"n": [9007199254740992]}`:                          `"n"[0]`,
		`{"ids": [1, 0]}`:                                    `"ids"[1]`,
		`{"padded": [1, 2]}`:                                 `"padded"[1]`,
		`{"tags": ["Q"]}`:                                    `"tags"[0]`,
	} {
		_, err := run(t, sampleOf(expected))
		if e, ok := errors.AsType[*fault.Error](err); !ok || e.Code != fault.Invalid || !strings.Contains(e.Error(), message) {
			t.Errorf("%s: got %v, expected %s", expected, err, message)
		}
	}
}

func TestASampleThatProvesNothingIsAnError(t *testing.T) {
	for sample, message := range map[string]string{
		`null`:                           "has no sample",
		`{"rows": [], "expected": []}`:   "at least one row",
		`{"rows": [{}], "expected": []}`: "an object for each row",
		sampleOf(`{}`):                   "at least one output",
		sampleOf(`{"y": [1]}`):           `"y" is not a key`,
		`{"rows": [{"n": 1}, {"n": 2}], "expected": [{"n": [1]}, {}]}`:     "sample.expected[1].n",
		`{"rows": [{"n": 1}], "expected": [{"n": [1]}], "tolerance": 1e9}`: "from 0 to 0.01",
		`{"rows": [{"n": "x"}], "expected": [{"n": [0]}]}`:                 "cannot be transformed",
		`{"rows": [7], "expected": [{"n": [0]}]}`:                          "cannot be transformed",
	} {
		if _, err := run(t, sample); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: got %v, expected %s", sample, err, message)
		}
	}
}

func TestRowsAreCountedAcrossChunks(t *testing.T) {
	rows := strings.Repeat(`{"a": null},`, 999)
	expected := strings.Repeat(`{"x": ["NaN", 0, 0, 0]},`, 999)
	_, err := run(t, `{"rows": [`+rows+`{"a": 1}], "expected": [`+expected+`{"x": [2, 0, 0, 0]}]}`)
	if err == nil || !strings.Contains(err.Error(), "1 of the sample's 4000 cells differ from the source's:\n  row 999") {
		t.Fatal(err)
	}
}

func verifyText(t *testing.T, text string) error {
	p, err := graph.Load(text, limit.Default)
	if err != nil {
		t.Fatal(err)
	}
	_, err = verify.Run(p)
	return err
}

func TestAColumnOfTheSampleDoesNotStandInForAFeature(t *testing.T) {
	err := verifyText(t, `{"skewless": 1, "inputs": {"gross": {"type": "float64"}, "tax": {"type": "float64"}},
		"features": {"net": {"op": "expr", "expr": "gross + tax"}}, "outputs": ["net"],
		"sample": {"rows": [{"gross": 10, "tax": 2, "net": 8}], "expected": [{"net": [8]}]}}`)
	if err == nil || !strings.Contains(err.Error(), `"net"[0] is 12, expected 8`) {
		t.Errorf("got %v", err)
	}
}

func TestASampleThatATransformWouldRefuseFails(t *testing.T) {
	for sample, message := range map[string]string{
		`"rows": [{"a": null}], "expected": [{"a": ["NaN"]}]`:                          "allow_missing",
		`"rows": [{"a": "Infinity"}], "expected": [{"a": ["Infinity"]}]`:               "allow_infinite",
		`"rows": [{"a": 1}, {"a": 1}], "expected": [{"a": [1]}, {"a": [1], "b": [2]}]`: `"b" is not a key here`,
	} {
		err := verifyText(t, `{"skewless": 1, "inputs": {"a": {"type": "float64"}}, "outputs": ["a", {"name": "b", "from": "a"}], "sample": {`+sample+`}}`)
		if err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: got %v", sample, err)
		}
	}
}
