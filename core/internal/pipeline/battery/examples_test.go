package battery

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/learn/fit"
	"github.com/skewless/skewless/core/internal/learn/fit/fittest"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/pipeline/op"
	"github.com/skewless/skewless/core/internal/pipeline/op/optest"
	"github.com/skewless/skewless/core/internal/read/decode"
	"github.com/skewless/skewless/internal/json"
)

// example is a pipeline whose feature "y" uses an operator.
type example struct {
	*testing.T
	def            *op.Def
	written, text  string   // before and after fitting
	training, rows []string // ordinary rows, and several chunks of which some are awkward
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readExamples(t *testing.T, name string) json.Value {
	text, err := os.ReadFile("../op/examples/" + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	return must(json.Parse(string(text)))
}

var prepared = map[string]example{}

// eachExample runs a check on every example of every operator.
func eachExample(t *testing.T, check func(e example)) {
	for _, def := range op.All() {
		for i, features := range readExamples(t, def.Name).Items() {
			name := fmt.Sprint(def.Name, "/", i)
			t.Run(name, func(t *testing.T) {
				e, ok := prepared[name]
				e.T = t
				if !ok {
					e.prepare(def, features)
					prepared[name] = e
				}
				check(e)
			})
		}
	}
}

func (e *example) prepare(def *op.Def, features json.Value) {
	e.def = def
	e.written = optest.Pipeline(readExamples(e.T, "inputs").String(), features.String())
	inputs := e.load(e.written).File.Inputs
	e.training = drawRows(inputs, 1, 200, 0)
	// A chunk without gaps comes between two with them, to catch marks that are left over.
	e.rows = append(drawRows(inputs, 2, batch.ChunkRows, 0.5), drawRows(inputs, 3, batch.ChunkRows, 0)...)
	e.rows = append(e.rows, drawRows(inputs, 4, 60, 0.9)...)
	e.text = e.fit(e.written, e.training)
}

func (e example) ok(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

func (e example) load(text string) *graph.Pipeline {
	p, err := graph.Load(text, limit.Default)
	e.ok(err)
	return p
}

// fit gives each part of the rows to a worker of its own.
func (e example) fit(text string, parts ...[]string) string {
	var files []string
	for _, rows := range parts {
		files = append(files, strings.Join(rows, "\n"))
	}
	f, err := fittest.Fit(text, fit.Options{}, decode.JSONLines, files...)
	e.ok(err)
	return f.Text()
}

func (e example) observe(p *graph.Pipeline, rows ...string) []string {
	values, err := must(optest.Observe(p)).Values(rows...)
	e.ok(err)
	return values
}

func (e example) same(rows, got, want []string) {
	e.Helper()
	if len(got) != len(want) {
		e.Fatalf("got %d rows, want %d", len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			e.Fatalf("got %s, want %s, for %s", got[i], want[i], rows[i])
		}
	}
}

func TestExamplesUseEveryParameter(t *testing.T) {
	for _, def := range op.All() {
		examples := readExamples(t, def.Name).Items()
		if len(examples) == 0 || def.Doc == "" {
			t.Errorf("%s lacks an example or a description", def.Name)
		}
		used := map[string]bool{}
		for _, features := range examples {
			y := features.Get("y")
			if y.Get("op").Text() != def.Name {
				t.Errorf(`"y" does not use %s in %s`, def.Name, features)
			}
			for prefix, object := range map[string]json.Value{"": y, "fit.": y.Get("fit")} {
				for c := object.Walk(); c.Next(); {
					used[prefix+c.Key.Text()] = true
				}
			}
		}
		for prefix, params := range map[string][]op.Param{"": def.Params, "fit.": def.FitParams} {
			for _, p := range params {
				if !used[prefix+p.Name] || p.Doc == "" {
					t.Errorf("%s: %s%s is in no example, or has no description", def.Name, prefix, p.Name)
				}
			}
		}
	}
}
