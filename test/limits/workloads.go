//go:build linux

package main

import "strings"

const (
	aString = `"c": {"type": "string"}`
	aList   = `"c": {"type": "string", "list": true, "separator": "|"}`
	anInt   = `"c": {"type": "int64"}`
	aFloat  = `"c": {"type": "float32"}`
	cli     = "transform spec data -o out.arrow"
)

var (
	refusing   = []string{cli, "wazero capped", "node transform"}
	serving    = []string{cli, "wazero transform", "node transform"}
	fitting    = []string{"fit spec data", "wazero fit", "node fit"}
	describing = []string{"infer data", "stats data --json"}

	hashed = pipeline(aString, `"y": {"op": "hash", "input": "c", "buckets": 10}`, `"y"`)
	chain  = pipeline(`"f@": {"type": "float32", "column": "c"}`, "@", `"f0"`, size, each(`"f#": {"op": "log1p", "input": "f^"}`, ","))
	cubed  = pipeline(aList, `"y": {"op": "cross", "inputs": ["c", "c", "c"], "buckets": 10}`, `"y"`)
	wide   = fill("@\n@\n@\n", each("c#", ","), each("#", ","), each("#.5", ","))
)

var refusals = []workload{
	{"a pipeline of 65 MiB", 65 << 20, each(" ", ""), nil, refusing, "specBytes"},
	{"a million brackets", 1e6, each("[", ""), nil, refusing, "nested more than 64"},
	{"a cycle", 400, pipeline(aFloat, `@, "f@": {"op": "log1p", "input": "f0"}`, `"f0"`, each(`"f#": {"op": "log1p", "input": "f^"}`, ","), size), nil, refusing, "form a cycle"},
	{"a chain of 90,000", 90_000, chain, nil, refusing, "more than 500 long"},
	{"a million inputs", 1e6, pipeline("@", "", `"c0"`, each(`"c#": {"type": "bool"}`, ",")), nil, refusing, `"columns"`},
	{"a million columns", 1e6, hashed, wide, refusing, `"columns"`},
	{"an unclosed quote", 20 << 20, hashed, fill("c\n\"@", each("x\n", "")), refusing, "recordBytes"},
	{"a record of 40 MiB", 40 << 20, hashed, fill(`{"c": "@"}`, each("x", "")), refusing, "recordBytes"},
	{"a list of 40 MiB", 20 << 20, cubed, fill(`{"c": [@]}`, each("1", ",")), refusing, "recordBytes"},
	{"a row nested a million deep", 1e6, hashed, fill(`{"c": @`, each("[", "")), refusing, "no more than 100"},
	{"a cross of three long lists", 5000, cubed, fill("c\n@\n", each("x#", "|")), refusing, "idsPerRow"},
	{
		"a one-hot of a million buckets", 65536,
		pipeline(aString, `"id": {"op": "hash", "input": "c", "buckets": 1000000}, "y": {"op": "one_hot", "input": "id"}`, `"y"`),
		fill("c\n@", each("x#", "\n")), refusing[1:], "outputBytes", // The command line writes it a few rows at a time.
	},
	{"a shape that overflows", 1, pipeline(`"c": {"type": "float32", "shape": [1048576, 1048576, 1048576, 1048576]}`, "", `"c"`), nil, refusing, "shape[1]"},
	{"a tensor that overflows", 1, nil, nil, []string{"wazero tensors", "node tensors"}, "dense_float[0]"},
	{
		"a data spec of two billion slots", 1, text("dense_features_size: 2000000000 dense: [{name: a original_type: 0 size: 2000000000}] sparse: []"),
		nil, []string{"import spec", "wazero dataspec", "node dataspec"}, "slots",
	},
	{"a file that inflates", 1 << 20, hashed, gzipped(fill("c\n@", each(strings.Repeat("x", 512), ""))), []string{cli, "stats data"}, "recordBytes"},
}

// Each size is just below a limit, or else well above ordinary use.
var growths = []workload{
	{"rows", 5e6, hashed, fill("c\n@", each("x#", "\n")), append(serving, "validate spec data"), ""},
	{"invalid rows", 1e6, pipeline(`"c": {"type": "float32", "required": true}, "d": {"type": "bool"}`, "", `"c"`), fill("c,d\n@1,1\n", each("x,1\n1,2,3\n", "")), []string{cli + " --on-invalid skip"}, ""},
	{
		"a vocabulary of 60 MiB", 4e6, pipeline(aString, `"y": {"op": "lookup", "input": "c", "oov_buckets": 1, "vocabulary": [@]}`, `"y"`, each(`"word-#"`, ",")),
		text(smallRow), serving, "",
	},
	{"a cell of 16 MiB", 16<<20 - 16, hashed, fill("c,d\n\"@\",1\n", each("x", "")), append(serving, describing...), ""},
	{"a cell of 16 MiB of lines", 4<<20 - 16, hashed, fill("c,d\n\"@\",1\n", each("x\"\"\n", "")), append(serving, "infer data"), ""},
	{"a string of 16 MiB of escapes", 8<<20 - 16, hashed, fill(`{"c": "@"}`, each(`\n`, "")), append(serving, "node rows"), ""},
	{"a number of 16 MiB", 16<<20 - 16, pipeline(aFloat, "", `"c"`), fill("c\n0.@\n", each("1", "")), append(serving, describing...), ""},
	{
		"a list of 16 MiB", 4<<20 - 16, pipeline(aList, `"id": {"op": "hash", "input": "c", "buckets": 10}, "y": {"op": "one_hot", "input": "id"}`, `"y"`),
		fill(`{"c": [@]}`, each(`"x"`, ",")), append(serving, "node rows", "infer data"), "",
	},
	{
		"a cross of 99,000 ids", 99_000, pipeline(aList+`, "d": {"type": "string"}`, `"y": {"op": "cross", "inputs": ["c", "d"], "buckets": 10}`, `"y"`),
		fill("c,d\n@,a\n", each("x#", "|")), serving, "",
	},
	{
		"outputs of 1 GiB", 260, pipeline(aString, `"id": {"op": "hash", "input": "c", "buckets": 1000000}, "y": {"op": "one_hot", "input": "id"}`, `"y"`),
		fill("c\n@", each("x#", "\n")), []string{"transform spec data --format npy", "wazero transform", "node transform"}, "",
	},
	{"a chain of 500", 500, chain, fill("c\n@", times(20_000, each("#", "\n"))), append(serving, "explain spec"), ""},
	{
		"99,000 inputs", 99_000, pipeline("@", `"y": {"op": "concat", "inputs": [@]}`, `"y"`, each(`"c#": {"type": "float32"}`, ","), each(`"c#"`, ",")),
		wide, append(serving, "validate spec data", "transform spec data -o out.csv", "explain spec", "types spec"), "",
	},
	{
		"99,000 keys", 99_000, pipeline("@", `"y": {"op": "concat", "inputs": [@]}`, `"y"`, each(`"c#": {"type": "float32"}`, ","), each(`"c#"`, ",")),
		fill("{@}\n{@}\n", each(`"c#": 1`, ","), each(`"c#": #`, ",")), append(serving, "node rows"), "",
	},
	{
		"99,000 features and outputs", 99_000, pipeline(aFloat, "@", "@", each(`"f#": {"op": "clip", "input": "c", "max": #}`, ","), each(`"f#"`, ",")),
		text("c\n1\n2\n"), append(serving, "transform spec data", "transform spec data -o out.parquet", "explain spec"), "",
	},
	{
		"99,000 fitted features", 99_000, pipeline("@", "@", `"f0"`, each(`"c#": {"type": "float32"}`, ","), each(`"f#": {"op": "standardize", "input": "c#"}`, ",")),
		wide, fitting, "",
	},
	{"30,000 columns without a spec", 30_000, nil, wide, append(describing, "stats data --against data", "stats data --html", "collect data -o out"), ""},
	{"30,000 columns of text", 30_000, nil, fill("@\n@\n@\n", each("c#", ","), each("a#", ","), each("b#", ",")), append(describing, "collect data -o out"), ""},
	{
		"a million distinct keys", 1e6, pipeline(aString, `"y": {"op": "lookup", "input": "c", "oov_buckets": 1}`, `"y"`),
		fill("c,d\n@", each("x#,#.5", "\n")), append(fitting, describing...), "",
	},
	{
		"keys in one slot, fitted", 500_000, pipeline(anInt, `"y": {"op": "lookup", "input": "c", "oov_buckets": 1}`, `"y"`),
		fill("c\n@", hashedTo(oneSlot, "\n")), fitting, "",
	},
	{
		"keys in one slot, looked up", 500_000, pipeline(anInt, `"y": {"op": "lookup", "input": "c", "oov_buckets": 1, "vocabulary": [@]}`, `"y"`, hashedTo(oneSlot, ",")),
		fill("c\n@", hashedTo(oneSlot, "\n")), serving, "",
	},
	{
		"keys in one run, looked up", 1 << 16, pipeline(anInt, `"y": {"op": "lookup", "input": "c", "oov_buckets": 1, "vocabulary": [@]}`, `"y"`, hashedTo(oneRun, ",")),
		fill("c\n@", each("#", "\n")), serving, "",
	},
}
