package battery

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/op"
	"github.com/skewless/skewless/core/internal/pipeline/op/optest"
	"github.com/skewless/skewless/internal/json"
)

// Beside each operator's examples, examples/expected has a list of cases for each of them. A case has a "row" and its
// "y", which comes from the operator's definition or from the library that it follows. The first case of an unfitted
// example has the rows to "train" on. A case may say "within" what fraction its floats must agree.
func TestExamplesGiveTheirExpectedValues(t *testing.T) {
	for _, def := range op.All() {
		t.Run(def.Name, func(t *testing.T) {
			examples := readExamples(t, def.Name).Items()
			expected := readExamples(t, "expected/"+def.Name).Items()
			if len(expected) != len(examples) {
				t.Fatalf("%d examples have %d lists of expected values", len(examples), len(expected))
			}
			for i, features := range examples {
				t.Run(fmt.Sprint(i), func(t *testing.T) { checkExpected(example{T: t}, features, expected[i].Items()) })
			}
		})
	}
}

func checkExpected(e example, features json.Value, cases []json.Value) {
	if len(cases) == 0 {
		e.Fatal("it has no cases")
	}
	text := optest.Pipeline(readExamples(e.T, "inputs").String(), features.String())
	if train := cases[0].Get("train"); train.Exists() {
		var rows []string
		for _, row := range train.Items() {
			rows = append(rows, row.String())
		}
		text = e.fit(text, rows)
	}
	p := e.load(text)
	for _, c := range cases {
		within, isStated := c.Get("within").Float()
		if !isStated && p.Node("y").Type.Kind == column.Float32 {
			within = 1e-6
		} else if !isStated && p.Node("y").Type.Kind == column.Float64 {
			within = 1e-12
		}
		observed := e.observe(p, c.Get("row").String())[0]
		if p.Node("y").Type.ID {
			observed = strings.ReplaceAll(observed, "null", "-1") // An output spells a missing id so.
		}
		got := json.Of(observed)
		if observed != optest.Invalid {
			got = must(json.Parse(observed))
		}
		if !agrees(got, c.Get("y"), within) {
			e.Errorf("for %s, got %s, want %s", c.Get("row"), got, c.Get("y"))
		}
	}
}

func agrees(got, want json.Value, within float64) bool {
	switch want.Kind() {
	case json.Array:
		return got.Kind() == json.Array && slices.EqualFunc(got.Items(), want.Items(), func(a, b json.Value) bool { return agrees(a, b, within) })
	case json.Number:
		x, isNumber := got.Float()
		y, _ := want.Float()
		return isNumber && math.Abs(x-y) <= within*math.Abs(y)
	case json.String:
		return got.Kind() == json.String && got.Text() == want.Text()
	}
	return got.String() == want.String()
}
