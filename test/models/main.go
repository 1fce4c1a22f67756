// Command models imports a corpus of models, and holds each to its library's answers, natively and in wazero.
// It prints each pipeline with the bits that it gave, for runtimes.test.mjs to compare with those of JavaScript.
package main

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"log"
	"os"
	"slices"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/importer"
	text "github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/modelcorpus"
)

// leastRows is enough for trees to take a batch in each of their ways: as a block, and row by row before and after they have masks.
const leastRows = 160

type result struct {
	Name     string   `json:"name"`
	Pipeline string   `json:"pipeline"`
	Rows     string   `json:"rows"`
	Outputs  []string `json:"outputs"`
	// Bits has, for each way to run the pipeline, the bytes of each output.
	Bits map[string][][]byte `json:"bits"`
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// appendBits adds a batch's outputs to those of the batches before it.
func appendBits(bits [][]byte, features *host.Features, outputs []string) {
	for i, name := range outputs {
		f := features.Get(name)
		for _, numbers := range []any{f.Float32s, f.Float64s, f.Int32s, f.Int64s, f.Bools} {
			bits[i] = must(binary.Append(bits[i], binary.LittleEndian, numbers))
		}
		for _, word := range f.Strings {
			bits[i] = append(bits[i], word+"\n"...)
		}
	}
}

func run(ctx context.Context, c modelcorpus.Case) result {
	if c.File != nil {
		c.Pipeline = must(importer.Import(c.File, importer.Options{})).Pipeline
	}
	sample := must(text.Parse(string(c.Sample)))
	pipeline := must(text.Parse(string(c.Pipeline))).With("sample", sample)
	rows := slices.Repeat(sample.Get("rows").Items(), leastRows/sample.Get("rows").Len()+1)
	r := result{Name: c.Name, Pipeline: pipeline.String(), Rows: text.Of(rows).String(), Bits: map[string][][]byte{}}
	for _, output := range pipeline.Get("outputs").Items() {
		r.Outputs = append(r.Outputs, output.Text()+output.Get("name").Text())
	}
	if pipeline.Get("features").Get("reasons").Exists() {
		r.Outputs = append(r.Outputs, "reasons")
	}

	for engine, options := range map[string][]host.Option{"native": {host.Native()}, "wazero": nil} {
		p := must(host.Load(ctx, []byte(r.Pipeline), options...))
		must(p.Verify(ctx))
		for way, size := range map[string]int{" as a batch": len(rows), " row by row": 1} {
			bits := make([][]byte, len(r.Outputs))
			for batch := range slices.Chunk(rows, size) {
				features, err := p.TransformBatch(ctx, host.JSON([]byte(text.Of(batch).String())), host.Outputs(r.Outputs...), host.AllowInfinite())
				appendBits(bits, must(features, err), r.Outputs)
			}
			r.Bits[engine+way] = bits
		}
		must(0, p.Close(ctx))
	}
	return r
}

func main() {
	var results []result
	for _, c := range must(modelcorpus.Read(os.Args[1])) {
		log.SetPrefix(c.Name + ": ")
		results = append(results, run(context.Background(), c))
	}
	must(0, json.NewEncoder(os.Stdout).Encode(results))
}
