package graph_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/pipeline/op"
	"github.com/skewless/skewless/core/internal/read/decode"
	"github.com/skewless/skewless/internal/json"
)

const ranking = `{
  "skewless": 1,
  "inputs": {"age": {"type": "float32"}, "item": {"type": "string"}, "other": {"type": "string", "required": true}},
  "features": {
    "bucket":  {"op": "bucketize", "input": "age", "boundaries": [18, 40]},
    "twin":    {"boundaries": [18.0, 4e1], "op": "bucketize", "input": "age", "missing_id": -1},
    "coarser": {"op": "bucketize", "input": "age", "boundaries": [18]},
    "hot":     {"op": "one_hot", "input": "twin"},
    "pair":    {"op": "cross", "inputs": ["bucket", "item"], "buckets": 100},
    "unused":  {"op": "hash", "input": "other", "buckets": 10}
  },
  "outputs": ["bucket", "coarser", "hot", "pair"]
}`

func load(t testing.TB, text string) *graph.Pipeline {
	t.Helper()
	p, err := graph.Load(text, limit.Default)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func feed(run *graph.Run, rows string, limits limit.Limits) error {
	d := decode.New(decode.Options{Format: decode.JSONLines, Limits: limits}, run)
	for text := []byte(rows); ; {
		used, done, err := d.Step(text, true)
		text = text[used:]
		if err != nil {
			return err
		} else if done {
			_, err = run.End()
			return err
		}
	}
}

// rowsComputed returns, by feature, how many rows its kernel was given.
func rowsComputed(t *testing.T, req graph.Request, context *batch.Chunk, rows string) map[string]int {
	t.Helper()
	p := load(t, ranking)
	counts := map[string]int{}
	for _, n := range p.Nodes {
		if kernel := n.Op.Run; kernel != nil {
			n.Op.Run = func(c *op.Call) {
				counts[n.Name] += c.Out.Rows
				kernel(c)
			}
		}
	}
	run, err := p.NewRun(req)
	if err == nil {
		err = run.Begin(0)
	}
	if err == nil && context != nil {
		run.ConsumeContext(context)
	}
	err = errors.Join(err, feed(run, rows, limit.Default))
	if err != nil {
		t.Fatal(err)
	}
	return counts
}

func TestOnlyWhatIsNeededIsComputedAndOnlyOnce(t *testing.T) {
	age := &batch.Chunk{Rows: 1, Stride: 1, Cells: batch.Cells{Tags: []batch.Tag{batch.Int}, Bits: []uint64{30}}}
	for name, c := range map[string]struct {
		req     graph.Request
		context *batch.Chunk
		row     string
		want    map[string]int
	}{
		"twins merge":  {row: `{"age": 30, "item": "a"}`, want: map[string]int{"bucket": 600, "coarser": 600, "pair": 600}},
		"some outputs": {req: graph.Request{Outputs: []string{"hot"}}, row: `{"age": 30}`, want: map[string]int{"twin": 600}},
		"supplied":     {req: graph.Request{Outputs: []string{"pair"}, Supplied: []string{"bucket"}}, row: `{"bucket": 1, "item": "a", "age": "not read"}`, want: map[string]int{"pair": 600}},
		"its twin":     {req: graph.Request{Outputs: []string{"pair", "hot"}, Supplied: []string{"bucket"}}, row: `{"bucket": 1, "age": 50}`, want: map[string]int{"twin": 600, "pair": 600}},
		"context":      {req: graph.Request{Context: []string{"age"}}, context: age, row: `{"item": "a"}`, want: map[string]int{"bucket": 1, "coarser": 1, "pair": 600}},
	} {
		got := rowsComputed(t, c.req, c.context, strings.Repeat(c.row+"\n", 600))
		for feature := range strings.FieldsSeq("bucket twin coarser pair unused") {
			if got[feature] != c.want[feature] {
				t.Errorf("%s: computed %v, want %v", name, got, c.want)
				break
			}
		}
	}
}

func TestFingerprintCoversMeaningAndNotSpelling(t *testing.T) {
	base := load(t, ranking).Fingerprint()
	for _, same := range [][2]string{
		{"\n", "\r\n  "}, {"[18, 40]", "[1.8e1, 40.0]"}, {`"buckets": 100`, `"buckets": "100", "hash_key": 956888297470`},
		{`"skewless": 1`, `"skewless": 1, "description": "x"`}, {`{"type": "float32"}`, `{"required": false, "type": "\u0066loat32"}`},
	} {
		if got := load(t, strings.ReplaceAll(ranking, same[0], same[1])).Fingerprint(); got != base {
			t.Errorf("%q for %q changes the fingerprint", same[1], same[0])
		}
	}
	seen := []string{base}
	for _, other := range [][2]string{
		{"[18, 40]", "[18, 41]"}, {`["bucket", "item"]`, `["item", "bucket"]`}, {`"float32"`, `"float64"`}, {`"required": true`, `"default": "x"`},
		{`"hot", "pair"]`, `"hot"]`}, {`"hot", "pair"]`, `{"name": "hot", "layout": "coo"}, "pair"]`}, {`"input": "twin"`, `"input": "coarser"`},
	} {
		got := load(t, strings.Replace(ranking, other[0], other[1], 1)).Fingerprint()
		if slices.Contains(seen, got) {
			t.Errorf("%q for %q gives a fingerprint seen before", other[1], other[0])
		}
		seen = append(seen, got)
	}
}

func TestComputationFingerprintLeavesOutWarnings(t *testing.T) {
	base := load(t, ranking)
	const age = `{"type": "float32"}`
	rule := func(severity string) string {
		return `"rules": {"adult": {"expr": "age > 17", "severity": "` + severity + `"}}, "outputs"`
	}
	for _, c := range []struct {
		old, changed string
		same         bool
	}{
		{age, `{"type": "float32", "warn": {"max": 99}}`, true},
		{`"outputs"`, rule("warning"), true},
		{`"outputs"`, rule("error"), false},
		{age, `{"type": "float32", "max": 99}`, false},
		{age, `{"type": "float32", "default": 9}`, false},
		{"[18, 40]", "[18, 41]", false},
		{`"hot", "pair"]`, `"hot", {"name": "pair", "allow_infinite": true}]`, false},
	} {
		p := load(t, strings.Replace(ranking, c.old, c.changed, 1))
		if p.Fingerprint() == base.Fingerprint() || (p.ComputationFingerprint() == base.ComputationFingerprint()) != c.same {
			t.Errorf("%s gives %s and %s", c.changed, p.Fingerprint(), p.ComputationFingerprint())
		}
	}
}

// FuzzPipeline loads any text and, if that works, runs it. Nothing may panic.
func FuzzPipeline(f *testing.F) {
	const rows = `{"age": 30, "item": "a", "price": 1.5, "weight": -2, "count": 3, "id": 4, "serial": 5, "flag": true, "time": "2020-02-29",
		"city": "a", "text": "Two words", "point": [1, 2, 3], "tags": ["a", "b"], "scores": [1, 2], "visits": [0, 1]}` + "\n{}\n"
	f.Add(ranking, rows)
	examples, err := os.ReadDir("../op/examples")
	if err != nil {
		f.Fatal(err)
	}
	read := func(name string) json.Value {
		text, _ := os.ReadFile("../op/examples/" + name)
		v, _ := json.Parse(string(text))
		return v
	}
	for _, file := range examples {
		for _, features := range read(file.Name()).Items() {
			f.Add(json.Members("skewless", 1, "inputs", read("inputs.json"), "features", features, "outputs", []string{"y"}).String(), rows)
		}
	}
	limits := limit.Default
	limits.OutputBytes = 1 << 20
	limits.IDsPerRow = 1000
	f.Fuzz(func(t *testing.T, text, rows string) {
		p, err := graph.Load(text, limits)
		if err != nil {
			if e, ok := errors.AsType[*fault.Error](err); !ok || e.Code == fault.Spec && e.Line == 0 {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		if _, err := p.Describe(nil); err != nil {
			t.Fatal(err)
		}
		for _, req := range []graph.Request{{Mode: graph.Validate}, {SkipInvalid: true}, {AllowMissing: true, Layouts: []graph.NamedLayout{{Layout: "padded"}}}} {
			if run, err := p.NewRun(req); err == nil && run.Begin(0) == nil {
				_ = feed(run, rows, limits)
			}
		}
	})
}
