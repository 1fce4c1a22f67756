package columns_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skewless/skewless/importer/internal/conformance"
	"github.com/skewless/skewless/internal/json"
)

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// worked is a case whose output y was worked out from the op's definition. With no outputs, its last row must be refused.
func worked(t *testing.T, name, inputs, features string, rows []string, outputs ...string) conformance.Case {
	c := conformance.Case{
		Name: name, Rows: write(t, "rows.jsonl", strings.Join(rows, "\n")+"\n"),
		Pipeline: fmt.Appendf(nil, `{"skewless": 1, "inputs": {%s}, "features": {%s}, "outputs": ["y"], "tables": {"t": [[3, 4], [0, 1]]}}`, inputs, features),
	}
	if len(outputs) > 0 {
		c.Expected = write(t, "expected.jsonl", `{"y": `+strings.Join(outputs, "}\n"+`{"y": `)+"}\n")
	}
	return c
}

// hashCase gives each string of hashes.jsonl an input, and each of TensorFlow's hashes of it an output.
func hashCase(t *testing.T) conformance.Case {
	var inputs, features, row, expected json.Builder
	var outputs []string
	for line := range bytes.Lines(conformance.Read(t, conformance.Root(), "hashes.jsonl")) {
		v, err := json.Parse(string(line))
		if err != nil {
			t.Fatal(err)
		}
		key := fmt.Sprint("s", len(outputs))
		inputs.Add(key, json.Members("type", "string", "not_missing", json.List("empty")))
		row.Add(key, v.Get("text"))
		add := func(buckets any, salt json.Value, want any) {
			name := fmt.Sprint("y", len(outputs))
			features.Add(name, json.Members("op", "hash", "input", key, "buckets", buckets, "salt", salt))
			expected.Add(name, json.List(want))
			outputs = append(outputs, name)
		}
		fingerprint, _ := v.Get("fingerprint64").Uint()
		add(int64(math.MaxInt64), json.Value{}, fingerprint%math.MaxInt64)
		add(v.Get("buckets"), json.Value{}, v.Get("fast_bucket"))
		add(v.Get("buckets"), v.Get("key"), v.Get("strong_bucket"))
		add(int64(math.MaxInt64), v.Get("key"), v.Get("strong_wide"))
	}
	return conformance.Case{
		Name:     "hashes.jsonl",
		Pipeline: []byte(json.Members("skewless", 1, "inputs", inputs.Object(), "features", features.Object(), "outputs", outputs).String()),
		Rows:     write(t, "rows.jsonl", row.Object().String()+"\n"), Expected: write(t, "expected.jsonl", expected.Object().String()+"\n"),
	}
}

func TestWorkedExamples(t *testing.T) {
	const (
		text     = `"s": {"type": "string"}`
		weighted = `"s": {"type": "string", "list": true}, "w": {"type": "float32", "list": true}`
		ids      = `"ids": {"op": "lookup", "input": "s", "vocabulary": ["a", "b"]}, `
		// "a" hashes to an odd number.
		adaptive = `"y": {"op": "adaptive_embed", "input": "s", "mask": "w", "combiner": "sum", "table": [1, 2], "keys": [%q], "key_table": [100]}`
	)
	conformance.Run(t, []conformance.Case{
		hashCase(t),
		worked(t, "weights of unknown ids", weighted, ids+`"y": {"op": "one_hot", "input": "ids", "weights": "w"}`,
			[]string{`{"s": ["a", "zz", "a", "b"], "w": [1, 9, 2, 4]}`}, `[3, 4]`),
		worked(t, "missing is not unknown", text, `"y": {"op": "lookup", "input": "s", "vocabulary": ["a", "b"], "missing_id": 42, "unknown_id": -1}`,
			[]string{`{"s": "a"}`, `{"s": null}`, `{"s": "z"}`}, `[0]`, `[42]`, `[-1]`),
		worked(t, "text does not end at NUL", text, `"y": {"op": "lookup", "input": "s", "vocabulary": ["x"]}`,
			[]string{`{"s": "x\u0000y"}`, `{"s": "x"}`}, `[-1]`, `[0]`),
		worked(t, "ids past 31 bits", text, `"y": {"op": "hash", "input": "s", "buckets": 4294967296}`, []string{`{"s": "a"}`}, `[3068098019]`),
		// Keras's Hashing(1000, mask_value=1) gave these.
		worked(t, "a float is masked before it is cut", `"x": {"type": "float32"}`, `"y": {"op": "hash", "input": "x", "buckets": 1000, "mask": 1, "truncate": true}`,
			[]string{`{"x": 1.5}`, `{"x": "NaN"}`, `{"x": 1e30}`, `{"x": -3}`}, `[766]`, `[960]`, `[960]`, `[256]`),
		worked(t, "given ids", text, `"y": {"op": "lookup", "input": "s", "vocabulary": ["a", "b", "c"], "ids": [1, -1, 1], "oov_buckets": 1}`,
			[]string{`{"s": "a"}`, `{"s": "b"}`, `{"s": "c"}`, `{"s": "z"}`}, `[1]`, `[-1]`, `[1]`, `[2]`),
		worked(t, "missing is not rejected as unknown", text, `"y": {"op": "lookup", "input": "s", "vocabulary": ["a"], "reject_unknown": true}`,
			[]string{`{"s": "a"}`, `{}`, `{"s": "z"}`}),
		worked(t, "a shared table is clipped for one of its users", weighted,
			ids+`"short": {"op": "embed", "input": "ids", "table": "t", "max_norm": 2.5}, "whole": {"op": "embed", "input": "ids", "table": "t"},
			"y": {"op": "concat", "inputs": ["short", "whole"]}`, []string{`{"s": ["a"]}`, `{"s": ["b", "z"]}`}, `[1.5, 2, 3, 4]`, `[0, 1, 0, 1]`),
		worked(t, "a mask chooses a key's own vector", weighted, fmt.Sprintf(adaptive, "a"),
			[]string{`{"s": ["a"], "w": [1]}`, `{"s": ["a"], "w": [0]}`, `{"s": ["a", "a", null], "w": [true, false, true]}`, `{}`}, `[100]`, `[2]`, `[102]`, `[0]`),
		worked(t, "a masked value with no vector of its own is hashed", weighted, fmt.Sprintf(adaptive, "b"), []string{`{"s": ["a"], "w": [1]}`}, `[2]`),
		worked(t, "too few masks", weighted, fmt.Sprintf(adaptive, "a"), []string{`{"s": ["a"], "w": [1]}`, `{"s": ["a", "b"], "w": [1]}`}),
		worked(t, "a missing number is not scored as 0", `"x": {"type": "float32"}`, `"y": {"op": "linear", "inputs": ["x"], "tables": [[0]]}`,
			[]string{`{"x": 1}`, `{}`}),
	})
}
