package expr_test

import (
	_ "embed"
	stdjson "encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/internal/pipeline/op/optest"
	"github.com/skewless/skewless/internal/json"
)

//go:embed testdata/python.jsonl
var pythonResults string

const pythonInputs = `{
	"s": {"type": "string"}, "part": {"type": "string"}, "numeral": {"type": "string"}, "date": {"type": "string"},
	"i": {"type": "int64"}, "j": {"type": "int64"}, "x": {"type": "float64"}, "t": {"type": "timestamp"},
	"ns": {"type": "int64", "list": true}, "ms": {"type": "int64", "list": true}, "words": {"type": "string", "list": true}}`

func decoded(t *testing.T, text string) (v any) {
	if err := stdjson.Unmarshal([]byte(text), &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func TestTextAndListsAgreeWithPython(t *testing.T) {
	parse := func(text string) json.Value {
		v, err := json.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	lines := slices.Collect(strings.Lines(pythonResults))
	var rows []string
	for _, row := range parse(lines[0]).Get("rows").Items() {
		rows = append(rows, row.String())
	}
	for _, line := range lines[1:] {
		expression := parse(line).Get("expr").Text()
		features := json.Members("y", json.Members("op", "expr", "expr", expression)).String()
		_, together, err := optest.Values(pythonInputs, features, rows...)
		if err != nil {
			t.Fatalf("%s: %v", expression, err)
		}
		for i, want := range parse(line).Get("expected").Items() {
			_, alone, _ := optest.Values(pythonInputs, features, rows[i]) // An ASCII row takes a quicker path by itself.
			if alone[0] != together[i] || !reflect.DeepEqual(decoded(t, alone[0]), decoded(t, want.String())) {
				t.Errorf("%s of %s is %s alone and %s in a batch, want %s", expression, rows[i], alone[0], together[i], want)
			}
		}
	}
}
