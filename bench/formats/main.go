// Command formats checks and times the file readers and writers on what peer.py wrote, and the command line on small files.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/skewless/skewless/bench/internal/timing"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/internal/raw"
)

const (
	native    = "skewless-native"
	npyHeader = 128
)

var ctx = context.Background()

func given(name string) string     { return filepath.Join(flag.Arg(0), name) }
func file(name ...any) string      { return filepath.Join(flag.Arg(1), fmt.Sprint(name...)) }
func contents(path string) []byte  { return timing.Must(os.ReadFile(path)) }
func save(path string, all []byte) { timing.Check(os.WriteFile(path, all, 0o666)) }

func measure(peer, workload string, rows int, call func()) {
	if timing.Wanted(peer, workload, rows) {
		timing.Measure(peer, workload, rows, rows, call)
	}
}

// identity returns a pipeline whose outputs are the columns, as floats or strings.
func identity(schema *arrow.Schema) *host.Pipeline {
	inputs := map[string]any{}
	names := []string{}
	for _, field := range schema.Fields() {
		kind := "string"
		if field.Type.ID() == arrow.FLOAT32 {
			kind = "float32"
		}
		inputs[field.Name] = map[string]string{"type": kind}
		names = append(names, field.Name)
	}
	spec := timing.Must(json.Marshal(map[string]any{"skewless": 1, "inputs": inputs, "outputs": names}))
	return timing.Must(host.Load(ctx, spec, host.Native()))
}

// read returns a file as records. Text becomes one by going through the pipeline.
func read(path string, p *host.Pipeline) (records []arrow.Record) {
	r := timing.Must(dataset.Open([]string{path}, dataset.Options{}))
	defer r.Close()
	for b, err := r.Next(); err != io.EOF; b, err = r.Next() {
		timing.Check(err)
		if b.Record == nil {
			b.Record = timing.Must(timing.Must(p.TransformBatch(ctx, host.Text(b.Data, b.Decode))).Record())
		}
		records = append(records, b.Record)
	}
	return records
}

func check(path string, p *host.Pipeline, want arrow.Record) {
	at := int64(0)
	for _, block := range read(path, p) {
		if !array.RecordEqual(timing.Must(p.Transform(ctx, block)), want.NewSlice(at, at+block.NumRows())) {
			log.Fatalf("%s is wrong after row %d", path, at)
		}
		at += block.NumRows()
	}
	if at != want.NumRows() {
		log.Fatalf("%s has %d rows", path, at)
	}
}

func measureTables(rows int) {
	record := timing.Must(timing.Must(ipc.NewReader(bytes.NewReader(contents(file(rows, ".arrows"))))).Read())
	p := identity(record.Schema())
	record = timing.Must(p.Transform(ctx, record))
	for _, format := range []dataset.Format{dataset.CSV, dataset.JSONLines, dataset.Parquet, dataset.ArrowStream, dataset.TFRecord} {
		var out bytes.Buffer
		write := func() {
			out.Reset()
			w := timing.Must(dataset.NewWriter(&out, dataset.WriteOptions{Format: format}))
			timing.Check(w.Write(record))
			timing.Check(w.Close())
		}
		write()
		ours := file("scratch.", format)
		theirs := file(rows, ".", format)
		save(ours, out.Bytes())
		if format == dataset.ArrowStream {
			measure("copy-go", "read-arrows", rows, func() { contents(theirs) })
		}
		check(ours, p, record)
		check(theirs, p, record)
		measure(native, fmt.Sprint("write-", format), rows, write)
		measure(native, fmt.Sprint("read-", format), rows, func() { read(theirs, p) })
	}
}

// measureMatrix writes to a file, as NumPy does. Ours is also synced and renamed, as the peer numpy-synced is.
func measureMatrix(rows int) {
	want := contents(file(rows, ".npy"))
	n := (len(want) - npyHeader) / 4
	values := array.NewData(arrow.PrimitiveTypes.Float32, n, []*memory.Buffer{nil, memory.NewBufferBytes(want[npyHeader:])}, nil, 0, 0)
	t := arrow.FixedSizeListOf(int32(n/rows), values.DataType())
	x := array.MakeFromData(array.NewData(t, rows, []*memory.Buffer{nil}, []arrow.ArrayData{values}, 0, 0))
	record := array.NewRecord(arrow.NewSchema([]arrow.Field{{Name: "x", Type: t}}, nil), []arrow.Array{x}, int64(rows))
	write := func() {
		w := timing.Must(dataset.Create(file("scratch.npy"), dataset.WriteOptions{}))
		timing.Check(w.Write(record))
		timing.Check(w.Close())
	}
	write()
	if !bytes.Equal(contents(file("scratch.npy")), want) {
		log.Fatal("the .npy file is not NumPy's")
	}
	measure(native, "write-npy", rows, write)
}

// measureCommand times a process that turns census rows into their matrix, beside one that copies that matrix.
func measureCommand(rows int) {
	save(file("rows.csv"), bytes.Join(bytes.SplitAfter(contents(given("census.csv")), []byte("\n"))[:1+rows], nil))
	run := func(command ...string) func() {
		return func() { timing.Check(exec.Command(command[0], command[1:]...).Run()) }
	}
	transform := run(flag.Arg(2), "transform", given("census.pipeline.json"), file("rows.csv"), "-o", file("scratch.npy"))
	transform()
	floats := func(path string) []float32 { return raw.Cast[float32](contents(path)[npyHeader:]) }
	if !slices.EqualFunc(floats(file("scratch.npy")), floats(file(rows, ".npy")), func(a, b float32) bool { return math.Abs(float64(a-b)) <= 1e-5 }) {
		log.Fatal("the command's matrix is wrong")
	}
	measure("skewless-cli", "command", rows, transform)
	measure("cp", "command", rows, run("cp", file(rows, ".npy"), file("scratch.npy")))
}

func main() {
	defer timing.Start()()
	if flag.NArg() != 3 {
		log.Fatal("usage: formats [flags] DATA DIRECTORY COMMAND")
	}
	for _, rows := range []int{1, 128, 65536} {
		measureTables(rows)
		measureMatrix(rows)
		measureCommand(rows)
	}
}
