package graph_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/read/decode"
	"github.com/skewless/skewless/internal/random"
)

// inChunks holds a run to chunks of some size. Below four rows, a scalar never reaches a vector kernel.
type inChunks struct {
	*graph.Run
	rows int
}

func (c inChunks) ChunkRows() int { return c.rows }

// everything returns a batch's report and buffers.
func everything(t *testing.T, p *graph.Pipeline, req graph.Request, chunkRows int, text []byte) []string {
	t.Helper()
	run, err := p.NewRun(req)
	if err == nil {
		err = run.Begin(0)
	}
	d := decode.New(decode.Options{Format: decode.JSONLines, Limits: limit.Default}, inChunks{run, chunkRows})
	for used, done := 0, false; err == nil && !done; text = text[used:] {
		used, done, err = d.Step(text, true)
	}
	if err != nil {
		t.Fatal(err)
	}
	report, err := run.End()
	if err != nil {
		t.Fatal(err)
	}
	all := []string{""}
	if report != nil {
		text, _ := report.MarshalJSON()
		all[0] = string(text)
	}
	for _, buffer := range run.Buffers() {
		all = append(all, fmt.Sprintf("%x", *buffer))
	}
	return all
}

func TestNoOptimizationChangesABit(t *testing.T) {
	g, err := random.New("../op/examples")
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 1))
		compareWithPlain(t, g.Pipeline(r), g.Rows(r, 260))
	}
}

// Random pipelines seldom have neighbours like these, which for one row take turns in a call.
func TestNeighboursWithOtherParametersKeepTheirBits(t *testing.T) {
	const text = `{"skewless": 1,
		"inputs": {
			"a": {"type": "float32", "min": -5, "warn": {"max": 3}}, "b": {"type": "float32"}, "c": {"type": "float32", "default": 2},
			"d": {"type": "float64"}, "e": {"type": "float64"},
			"s": {"type": "string", "missing": ["?"]}, "t": {"type": "string", "warn": {"values": ["x"]}}, "u": {"type": "string", "values": ["x", "y", "?"]}},
		"features": {
			"za": {"op": "standardize", "input": "a", "mean": 1, "std": 7}, "zb": {"op": "standardize", "input": "b", "mean": 2, "std": 3},
			"lb": {"op": "log1p", "input": "b"}, "rc": {"op": "rescale", "input": "c", "scale": 0.1, "offset": -1},
			"cd": {"op": "clip", "input": "d", "min": 0}, "ie": {"op": "impute", "input": "e", "value": 9},
			"is": {"op": "lookup", "input": "s", "vocabulary": ["x", "y"], "missing_id": 5},
			"it": {"op": "lookup", "input": "t", "vocabulary": ["y"], "oov_buckets": 3, "oov_first": true},
			"iu": {"op": "lookup", "input": "u", "vocabulary": ["y", "x"], "ids": [-1, 4]},
			"hs": {"op": "one_hot", "input": "is"}, "ht": {"op": "one_hot", "input": "it"}, "hu": {"op": "one_hot", "input": "iu"},
			"x": {"op": "concat", "inputs": ["za", "zb", "rc", "lb", "cd", "ie", "hs", "ht", "hu"]},
			"ids": {"op": "concat", "inputs": ["is", "it", "iu"]}},
		"outputs": [{"name": "x", "allow_missing": true}, "ids", "it", "ht"]}`
	r := rand.New(rand.NewPCG(1, 1))
	rows := make([]string, 300)
	for i := range rows {
		var cells []string
		for j, name := range "abcdestu" {
			values := [][]string{{"null", "-7", "-0.5", "3", "21"}, {"null", `"x"`, `"y"`, `"?"`, `"new"`}}[j/5]
			cells = append(cells, fmt.Sprintf(`"%c":%s`, name, values[r.IntN(len(values))]))
		}
		rows[i] = "{" + strings.Join(cells, ",") + "}"
	}
	compareWithPlain(t, text, rows)
}

func compareWithPlain(t *testing.T, text string, lines []string) {
	t.Helper()
	p := load(t, text)
	rows := []byte(strings.Join(lines, "\n"))
	for _, req := range []graph.Request{{SkipInvalid: true}, {SkipInvalid: true, Layouts: []graph.NamedLayout{{Layout: "coo"}}}, {Mode: graph.Validate}} {
		// A report names the first of some twins, so only the buffers, which have the valid rows, must match the plain run's.
		want := everything(t, p, graph.Plain(req), 1, rows)
		want[0] = everything(t, p, req, 1, rows)[0]
		for _, chunkRows := range []int{1, 3, batch.ChunkRows} {
			for i, got := range everything(t, p, req, chunkRows, rows) {
				if got != want[i] {
					t.Fatalf("chunks of %d: part %d differs for %s\n got %.1500s\nwant %.1500s", chunkRows, i, text, got, want[i])
				}
			}
		}
	}
}
