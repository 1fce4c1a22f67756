// Package random generates pipelines and awkward rows from a seed, for differential tests.
package random

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/internal/json"
)

// Generator draws from the operators' examples.
type Generator struct {
	inputs   json.Value
	features []json.Value
}

// New reads the directory of the operators' examples.
func New(examples string) (*Generator, error) {
	files, err := filepath.Glob(filepath.Join(examples, "*.json"))
	g := &Generator{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		v, err := json.Parse(string(text))
		if err != nil {
			return nil, err
		}
		if filepath.Base(file) == "inputs.json" {
			g.inputs = v
			continue
		}
		for _, example := range v.Items() {
			g.features = append(g.features, example.Items()...)
		}
	}
	return g, err
}

// copies is how many inputs there are of each example's, so that like columns stand side by side.
const copies = 3

func copyName(name string, i int) string { return name + strings.Repeat("_", i) }

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

// Pipeline returns a fitted pipeline: examples rewired to one another, with twins, and the same op on neighbours.
func (g *Generator) Pipeline(r *rand.Rand) string {
	inputs := json.Members()
	features := json.Members()
	var names []string // These are all the inputs and features so far.
	var made []string  // These are the features alone.
	for c := g.inputs.Walk(); c.Next(); {
		for i := range copies {
			name := copyName(c.Key.Text(), i)
			names = append(names, name)
			inputs = inputs.With(name, sometimesWithRule(r, c.Value))
		}
	}
	file := func(features json.Value, outputs []json.Value) string {
		return json.Members("skewless", 1, "inputs", inputs, "features", features, "outputs", outputs).String()
	}
	// try keeps a feature if the pipeline still loads, needs no fit, and stays narrow.
	try := func(feature json.Value) {
		name := fmt.Sprint("f", len(made))
		p, err := core.Load([]byte(file(features.With(name, feature), nil)), core.Limits{})
		if err != nil || len(p.Unfitted()) > 0 {
			return
		}
		if t, _ := p.TypeOf(name); t.Width < 200 {
			features = features.With(name, feature)
			names = append(names, name)
			made = append(made, name)
		}
	}
	for len(made) < 16 {
		feature := pick(r, g.features)
		// It reads one of the latest names, or any, or the input that its example reads.
		at := max(0, len(names)-1-r.IntN(pick(r, []int{4, len(names)})))
		if r.IntN(2) == 0 && slices.Contains(names, feature.Get("input").Text()) {
			at = slices.Index(names, feature.Get("input").Text())
		}
		for range pick(r, []int{1, 2, copies}) {
			if r.IntN(3) == 0 {
				feature = g.sameOp(r, feature)
			}
			neighbours := names[at:min(len(names), at+2+r.IntN(4))]
			switch {
			case feature.Get("input").Exists():
				try(feature.With("input", names[at]))
			case feature.Get("inputs").Exists():
				try(feature.With("inputs", neighbours))
			default:
				try(feature)
			}
			at = min(at+min(1, r.IntN(4)), len(names)-1)
		}
	}
	for start := range made {
		try(json.Members("op", "concat", "inputs", made[start:min(start+4, len(made))]))
	}
	var outputs []json.Value
	for _, name := range made {
		if r.IntN(2) == 0 || len(outputs) == 0 {
			outputs = append(outputs, json.Members("name", name, "allow_missing", r.IntN(30) > 0, "allow_infinite", r.IntN(10) > 0))
		}
	}
	return file(features, outputs)
}

// sameOp returns an example of a feature's op, perhaps with other parameters.
func (g *Generator) sameOp(r *rand.Rand, feature json.Value) json.Value {
	var same []json.Value
	for _, other := range g.features {
		if other.Get("op").Text() == feature.Get("op").Text() {
			same = append(same, other)
		}
	}
	return pick(r, same)
}

// sometimesWithRule gives some inputs a default or a rule.
func sometimesWithRule(r *rand.Rand, input json.Value) json.Value {
	kind := input.Get("type").Text()
	switch {
	case (kind == "float32" || kind == "int32") && r.IntN(4) == 0:
		return input.With(pick(r, []string{"default", "max"}), 1000)
	case kind == "string" && !input.Get("list").True() && r.IntN(3) == 0:
		return withTextRule(r, input)
	case r.IntN(40) == 0:
		return input.With("required", true)
	}
	return input
}

// withTextRule makes one string missing, or else unexpected.
func withTextRule(r *rand.Rand, input json.Value) json.Value {
	if r.IntN(2) == 0 {
		return input.With("missing", []string{"b"})
	}
	known := json.Raw([]byte("[" + strings.Join(values["string"][1:], ",") + "]"))
	if r.IntN(3) == 0 {
		return input.With("values", known)
	}
	return input.With("warn", json.Members("values", known))
}

var values = map[string][]string{
	"float32":   {"0", "-0.0", "1", "-1", "0.1", "2.5", "40", "99.75", "1e-40", "-3e38", `"Infinity"`, `"NaN"`, `"7"`},
	"float64":   {"0", "-0.0", "0.5", "-1", "0.1", "1e-310", "1700000001.25", "1e300", `"-Infinity"`},
	"int32":     {"0", "1", "2", "3", "-1", "9", "500", "-2147483648"},
	"int64":     {"0", "1", "2", "4", "-1", `"9007199254740993"`, `"-9223372036854775808"`},
	"uint64":    {"0", "7", `"18446744073709551615"`},
	"bool":      {"true", "false", `"yes"`},
	"timestamp": {`"2020-02-29T23:59:59.5Z"`, `"1969-12-31"`, `"2038-01-19T03:14:08+05:30"`},
	"string":    {`"a"`, `"b"`, `"c"`, `""`, `"05db9164"`, `"word"`, `"The ÉCOLE, of ΟΔΟΣ!"`, `"x\u0000y"`, `"😀 a text of more than 24 bytes"`},
}

// Rows returns rows of JSON for any pipeline that the generator makes. A few are invalid.
func (g *Generator) Rows(r *rand.Rand, n int) []string {
	rows := make([]string, n)
	for row := range rows {
		var cells []string
		for c := g.inputs.Walk(); c.Next(); {
			for i := range copies {
				if cell := cell(r, c.Value); cell != "" {
					cells = append(cells, fmt.Sprintf("%q:%s", copyName(c.Key.Text(), i), cell))
				}
			}
		}
		rows[row] = "{" + strings.Join(cells, ",") + "}"
	}
	return rows
}

func cell(r *rand.Rand, input json.Value) string {
	value := func() string {
		if r.IntN(12) == 0 {
			return "null"
		}
		if r.IntN(1000) == 0 {
			return `{"not":"a value"}`
		}
		return pick(r, values[input.Get("type").Text()])
	}
	count := r.IntN(4)
	switch {
	case r.IntN(20) == 0:
		return ""
	case input.Get("shape").Exists():
		width, _ := input.Get("shape").Items()[0].Int()
		count = int(width)
	case !input.Get("list").True():
		return value()
	}
	items := make([]string, count)
	for i := range items {
		items[i] = value()
	}
	return "[" + strings.Join(items, ",") + "]"
}
