package graph_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/internal/random"
)

// marksOf returns the last buffer of a batch, which says which rows were valid or kept.
func marksOf(t *testing.T, p *graph.Pipeline, req graph.Request, rows []string) ([]byte, error) {
	t.Helper()
	run, err := p.NewRun(req)
	if err != nil {
		t.Fatal(err)
	}
	_ = run.Begin(0)
	if err := feed(run, strings.Join(rows, "\n"), limit.Default); err != nil {
		return nil, err
	}
	buffers := run.Buffers()
	return *buffers[len(buffers)-1], nil
}

func TestTransformNeverRefusesWhatValidatePasses(t *testing.T) {
	g, err := random.New("../op/examples")
	if err != nil {
		t.Fatal(err)
	}
	passed := 0
	onlyAtOutputs := 0
	for seed := range uint64(16) {
		r := rand.New(rand.NewPCG(seed, 2))
		text := g.Pipeline(r)
		if seed%2 == 0 {
			text = strings.NewReplacer(`"allow_missing":true`, `"allow_missing":false`, `"allow_infinite":true`, `"allow_infinite":false`).Replace(text)
		}
		p := load(t, text)
		rows := g.Rows(r, 200)
		some := []string{p.File.Outputs[0].Name, "f3"}
		for _, req := range []graph.Request{
			{}, {Outputs: some}, {AllowMissing: true}, {Outputs: some, AllowInfinite: true}, {Layouts: []graph.NamedLayout{{Layout: "sparse"}}},
		} {
			check := req
			check.Mode = graph.Validate
			valid, err := marksOf(t, p, check, rows)
			if err != nil {
				t.Fatal(err)
			}
			var good []string
			for row, mark := range valid {
				if mark == 1 {
					good = append(good, rows[row])
				}
			}
			passed += len(good)
			if _, err := marksOf(t, p, req, good); err != nil {
				t.Fatalf("%+v: %v\n%s", req, err, text)
			}
			check.AllowMissing = true
			check.AllowInfinite = true
			if lenient, _ := marksOf(t, p, check, rows); !slices.Equal(lenient, valid) {
				onlyAtOutputs++
			}
			// With named outputs both read the same inputs, so they must agree on every row.
			req.SkipInvalid = true
			if kept, _ := marksOf(t, p, req, rows); req.Outputs != nil && len(kept) != 4*len(good) {
				t.Fatalf("%+v: %d rows are kept, but %d are valid\n%s", req, len(kept)/4, len(good), text)
			}
		}
	}
	if passed < 2000 || onlyAtOutputs < 10 {
		t.Errorf("the test is idle: %d rows passed, and %d batches had a fault at an output", passed, onlyAtOutputs)
	}
}

func TestValidateRefusesALabelThatComesLate(t *testing.T) {
	p := load(t, `{"skewless": 1, "inputs": {"n": {"type": "float32"}, "y": {"type": "float32", "training": true}}, "outputs": ["n", "y"]}`)
	run, _ := p.NewRun(graph.Request{Mode: graph.Validate})
	for _, c := range []struct{ rows, valid string }{
		{`{"n": 1} {"n": 2, "y": 1}`, "\x01\x00"},
		{`{"n": 2, "y": 1} {"n": 1}`, "\x01\x01"},
	} {
		_ = run.Begin(0)
		err := feed(run, c.rows, limit.Default)
		marks := run.Buffers()[0]
		if err != nil || string(*marks) != c.valid {
			t.Errorf("%s: got %v and %v", c.rows, *marks, err)
		}
		*marks = nil
	}
}

// A chunk of long texts is computed a few rows at a time, in any form that it has.
func TestHeavyChunksGiveTheSameRowsInPieces(t *testing.T) {
	p := load(t, `{"skewless": 1,
		"inputs": {"text": {"type": "string", "required": true}, "tags": {"type": "int32", "list": true}, "flag": {"type": "bool"}},
		"features": {"words": {"op": "split", "input": "text"}, "ids": {"op": "hash", "input": "words", "buckets": 99}},
		"outputs": ["ids", "tags", {"name": "flag", "allow_missing": true}]}`)
	const rows = 16
	var lines []string
	text := batch.Source{Format: batch.Text, Data: make([]byte, 4)}
	tags := batch.Source{Format: batch.Int32, Splits: []int32{0}}
	flag := batch.Source{Format: batch.Bits, Data: []byte{0x55, 0x55}, Valid: batch.Bitmap{Bytes: []byte{0xff, 0xfe}}}
	for row := range rows {
		words := strings.Repeat(fmt.Sprintf("word%d ", row), row%5*2000)
		text.Text = append(text.Text, words...)
		text.Data = binary.LittleEndian.AppendUint32(text.Data, uint32(len(text.Text)))
		tags.Data = binary.LittleEndian.AppendUint32(tags.Data, uint32(row))
		tags.Splits = append(tags.Splits, int32(row+1))
		truth := fmt.Sprint(row%2 == 0)
		if row == 8 {
			truth = "null"
		}
		lines = append(lines, fmt.Sprintf(`{"text": %q, "tags": [%d], "flag": %s}`, words, row, truth))
	}
	req := graph.Request{SkipInvalid: true}
	want := everything(t, p, req, 1, []byte(strings.Join(lines, "\n")))
	if got := everything(t, p, req, rows, []byte(strings.Join(lines, "\n"))); !slices.Equal(got, want) {
		t.Error("JSON rows differ")
	}
	run, _ := p.NewRun(req)
	_, _ = run.Select([]string{"text", "tags", "flag"}, false)
	_ = run.Begin(rows)
	if err := run.Consume(&batch.Chunk{Rows: rows, Sources: []batch.Source{text, tags, flag}}); err != nil {
		t.Fatal(err)
	}
	for i, buffer := range run.Buffers() {
		if fmt.Sprintf("%x", *buffer) != want[i+1] {
			t.Errorf("buffer %d of typed columns differs", i)
		}
	}
	if words := graph.LastValues(run, "words"); words > 20_000 {
		t.Errorf("%d words were split at once", words)
	}
}
