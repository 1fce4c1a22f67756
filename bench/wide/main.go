// Command wide imports the model that peer.py wrote, checks it against TensorFlow's outputs, and times it
// natively and in wazero.
package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"flag"
	"log"
	"math"
	"os"
	"path/filepath"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/skewless/skewless/bench/internal/timing"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/importer"
	"github.com/skewless/skewless/internal/json"
)

var (
	ctx = context.Background()

	text   = arrow.BinaryTypes.String
	schema = arrow.NewSchema([]arrow.Field{
		{Name: "age", Type: arrow.PrimitiveTypes.Float32}, {Name: "price", Type: arrow.PrimitiveTypes.Float32},
		{Name: "country", Type: text}, {Name: "category", Type: text}, {Name: "item", Type: text},
		{Name: "history", Type: arrow.ListOf(arrow.PrimitiveTypes.Int64)},
		{Name: "interests", Type: arrow.ListOf(text)}, {Name: "tags", Type: arrow.ListOf(text)},
	}, nil)
)

func path(name string) string { return filepath.Join(flag.Arg(0), name) }

func readRows() (record arrow.Record, examples [][]byte) {
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, bytes.NewReader(timing.Must(os.ReadFile(path("rows.jsonl")))), array.WithMultipleDocs())
	for data := timing.Must(os.ReadFile(path("examples.bin"))); len(data) > 0; {
		end := 4 + binary.LittleEndian.Uint32(data)
		examples = append(examples, data[4:end])
		data = data[end:]
	}
	return timing.Must(record, err), examples
}

// check holds the model's outputs to TensorFlow's.
func check(p *host.Pipeline, batch host.Batch) {
	features := timing.Must(p.TransformBatch(ctx, batch, host.Outputs("all_features", "linear_score")))
	for _, name := range features.Names() {
		got := features.Get(name).Float32s
		want := timing.Must(os.ReadFile(path(name + ".f32")))
		if 4*len(got) != len(want) {
			log.Fatalf("%s has %d cells, expected %d", name, len(got), len(want)/4)
		}
		for i, x := range got {
			if y := math.Float32frombits(binary.LittleEndian.Uint32(want[4*i:])); !(math.Abs(float64(x-y)) <= 1e-5) {
				log.Fatalf("cell %d of %s is %v, expected %v", i, name, x, y)
			}
		}
	}
}

// decoder returns a pipeline that gives the model's inputs as they are, as parse_example does.
func decoder(spec []byte) []byte {
	var keys []string
	for _, field := range schema.Fields() {
		keys = append(keys, field.Name)
	}
	return []byte(json.Members("skewless", 1, "inputs", timing.Must(json.Parse(string(spec))).Get("inputs"), "outputs", keys).String())
}

func measureAll(peer string, spec []byte, record arrow.Record, examples [][]byte, options ...host.Option) {
	model := timing.Must(host.Load(ctx, spec, options...))
	outputs := host.Outputs("all_features", "linear_score")
	check(model, host.Record(record))
	check(model, host.Examples(examples...))
	timing.Sizes(peer, "wide", len(examples), func(start, end int) func() {
		slice := record.NewSlice(int64(start), int64(end))
		return func() { timing.Must(model.Transform(ctx, slice, outputs)).Release() }
	})
	onExamples := func(workload string, p *host.Pipeline, options ...host.CallOption) {
		timing.Sizes(peer, workload, len(examples), func(start, end int) func() {
			batch := host.Examples(examples[start:end]...)
			return func() { timing.Must(p.TransformBatch(ctx, batch, options...)) }
		})
	}
	onExamples("examples", timing.Must(host.Load(ctx, decoder(spec), options...)))
	onExamples("wide-examples", model, outputs)
}

func main() {
	defer timing.Start()()
	if flag.NArg() != 1 {
		log.Fatal("usage: wide [flags] DIR")
	}
	spec := timing.Must(importer.File(path("columns.json"), importer.Options{})).Pipeline
	timing.Check(os.WriteFile(path("pipeline.json"), spec, 0o666))
	record, examples := readRows()
	measureAll("skewless-native", spec, record, examples, host.Native())
	measureAll("skewless-wazero", spec, record, examples)
}
