// Command predict checks and times the Go host on three trained models, natively and in wazero.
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
	"github.com/apache/arrow/go/v15/arrow/csv"

	"github.com/skewless/skewless/bench/internal/timing"
	"github.com/skewless/skewless/host"
)

var ctx = context.Background()

func read(name string) []byte { return timing.Must(os.ReadFile(filepath.Join(flag.Arg(0), name))) }

func readRows() arrow.Record {
	text := read("rows.csv")
	lines := bytes.SplitN(text, []byte("\n"), 3)
	firstRow := bytes.Split(lines[1], []byte(","))
	var fields []arrow.Field
	for i, name := range bytes.Split(lines[0], []byte(",")) {
		field := arrow.Field{Name: string(name), Type: arrow.BinaryTypes.String}
		if bytes.HasSuffix(firstRow[i], []byte(".0")) {
			field.Type = arrow.PrimitiveTypes.Float32
		}
		fields = append(fields, field)
	}
	reader := csv.NewReader(bytes.NewReader(text), arrow.NewSchema(fields, nil), csv.WithHeader(true), csv.WithChunk(-1))
	reader.Next()
	return timing.Must(reader.Record(), reader.Err())
}

// check compares the second class's probabilities with those of the model's own library.
func check(p *host.Pipeline, model string, rows arrow.Record) {
	want := make([]float64, rows.NumRows())
	timing.Must(binary.Decode(read(model+".f64"), binary.LittleEndian, want))
	probabilities := timing.Must(p.TransformBatch(ctx, host.Record(rows))).Get("probabilities")
	got := probabilities.Float64s
	for _, x := range probabilities.Float32s {
		got = append(got, float64(x))
	}
	for row, x := range want {
		if !(math.Abs(got[2*row+1]-x) <= 1e-6) {
			log.Fatalf("%s gives %v for row %d, expected %v", model, got[2*row+1], row, x)
		}
	}
}

func measure(peer, model string, rows arrow.Record, options ...host.Option) {
	p := timing.Must(host.Load(ctx, read(model+".json"), options...))
	check(p, model, rows)
	timing.Sizes(peer, "predict-"+model, int(rows.NumRows()), func(start, end int) func() {
		record := rows.NewSlice(int64(start), int64(end))
		return func() { timing.Must(p.Transform(ctx, record)).Release() }
	})
}

func main() {
	defer timing.Start()()
	if flag.NArg() != 1 {
		log.Fatal("usage: predict [flags] DATA")
	}
	rows := readRows()
	for _, model := range []string{"xgboost", "lightgbm", "forest"} {
		measure("skewless-native", model, rows, host.Native())
		measure("skewless-wazero", model, rows)
	}
}
