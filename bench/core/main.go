// Command core checks and times the Go host on the peers' workloads, natively and in wazero.
package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/csv"

	"github.com/skewless/skewless/bench/internal/timing"
	"github.com/skewless/skewless/host"
)

var (
	shapes = flag.Bool("shapes", false, "the data is that of shapes.mjs")
	cores  = flag.Bool("cores", false, "time one large call on one core, and on all")
	ctx    = context.Background()
)

func read(name string) []byte { return timing.Must(os.ReadFile(filepath.Join(flag.Arg(0), name))) }

// workload is a pipeline's data in each form.
type workload struct {
	name   string
	record arrow.Record
	header []byte
	lines  [][]byte
}

func readWorkload(name string, p *host.Pipeline) *workload {
	var fields []arrow.Field
	types := map[string]arrow.DataType{"float32": arrow.PrimitiveTypes.Float32, "int32": arrow.PrimitiveTypes.Int32, "string": arrow.BinaryTypes.String}
	for _, in := range timing.Must(p.Describe(ctx)).Inputs {
		fields = append(fields, arrow.Field{Name: in.Name, Type: types[in.Type], Nullable: true})
	}
	text := read(strings.TrimSuffix(name, "-validate") + ".csv")
	reader := csv.NewReader(bytes.NewReader(text), arrow.NewSchema(fields, nil), csv.WithHeader(true), csv.WithChunk(-1), csv.WithNullReader(false, ""))
	reader.Next()
	lines := bytes.SplitAfter(text, []byte("\n"))
	return &workload{name: name, record: timing.Must(reader.Record(), reader.Err()), header: lines[0], lines: lines[1:]}
}

// call returns what runs the pipeline on some rows in that form, which is prepared outside the timing.
func (w *workload) call(p *host.Pipeline, form string, start, end int) func() {
	record := w.record.NewSlice(int64(start), int64(end))
	switch {
	case form == "-csv":
		text := host.CSV(append(bytes.Clone(w.header), bytes.Join(w.lines[start:end], nil)...))
		return func() { timing.Must(p.TransformBatch(ctx, text)) }
	case form == "-into":
		options := destinations(p, record)
		return func() { timing.Must(p.TransformBatch(ctx, host.Record(record), options...)) }
	case w.name == "census-validate":
		return func() { timing.Must(p.Validate(ctx, record)) }
	}
	return func() { timing.Must(p.Transform(ctx, record)).Release() }
}

// destinations returns options that write each output of a record into a slice of its own.
func destinations(p *host.Pipeline, record arrow.Record) (options []host.CallOption) {
	features := timing.Must(p.TransformBatch(ctx, host.Record(record)))
	for _, name := range features.Names() {
		output := features.Get(name)
		if output.Type == "int32" {
			options = append(options, host.Into(name, output.Int32s))
		} else {
			options = append(options, host.Into(name, output.Float32s))
		}
	}
	return options
}

func countWrong[T float32 | int32](got []T, file string) (wrong int) {
	want := make([]T, len(got))
	if timing.Must(binary.Decode(read(file), binary.LittleEndian, want)) != len(read(file)) {
		return len(got)
	}
	for i, x := range want {
		if !(math.Abs(float64(got[i]-x)) <= 1e-5) {
			wrong++
		}
	}
	return wrong
}

func (w *workload) check(p *host.Pipeline, form string) {
	batch := host.Record(w.record)
	wrong := 0
	if form == "-csv" {
		batch = host.CSV(read(w.name + ".csv"))
	}
	switch w.name {
	case "census":
		wrong = countWrong(timing.Must(p.TransformBatch(ctx, batch)).Get("x").Float32s, "census.f32")
	case "clicks":
		features := timing.Must(p.TransformBatch(ctx, batch))
		wrong = countWrong(features.Get("dense").Float32s, "clicks.f32") + countWrong(features.Get("ids").Int32s, "clicks.i32")
	default:
		valid := timing.Must(p.ValidateBatch(ctx, batch)).Valid
		for i, want := range read("census.valid.u8") {
			if valid[i] != (want == 1) {
				wrong++
			}
		}
	}
	if wrong > 0 {
		log.Fatalf("%s%s: %d cells are wrong", w.name, form, wrong)
	}
}

func measure(peer, form string, w *workload, p *host.Pipeline) {
	timing.Sizes(peer, w.name, int(w.record.NumRows()), func(start, end int) func() { return w.call(p, form, start, end) })
}

func main() {
	defer timing.Start()()
	if flag.NArg() != 1 {
		log.Fatal("usage: core [flags] DATA")
	}
	if *shapes {
		measureShapes(flag.Arg(0))
		return
	}
	if *cores {
		measureCores()
		return
	}
	for _, name := range []string{"census", "clicks", "census-validate"} {
		for _, form := range []string{"", "-into", "-csv"} {
			if form == "" || name != "census-validate" {
				measureWorkload("skewless-native"+form, name, form, host.Native())
				measureWorkload("skewless-wazero"+form, name, form)
			}
		}
	}
	measureFloors("census")
	measureFloors("clicks")
}

// measureCores times all the rows as one call, which a runtime of one instance cannot split.
func measureCores() {
	engines := map[string][]host.Option{"skewless-native": {host.Native()}, "skewless-wazero": nil}
	for _, name := range []string{"census", "clicks"} {
		for peer, engine := range engines {
			for _, instances := range []int{1, runtime.GOMAXPROCS(0)} {
				p := timing.Must(host.Load(ctx, read(name+".pipeline.json"), append(engine, host.MaxInstances(instances))...))
				w := readWorkload(name, p)
				w.check(p, "")
				rows := int(w.record.NumRows())
				timing.Measure(fmt.Sprintf("%s-%d-cores", peer, instances), name, rows, rows, w.call(p, "", 0, rows))
			}
		}
	}
}

func measureWorkload(peer, name, form string, options ...host.Option) {
	if !slices.ContainsFunc([]int{1, 128, 65536}, func(rows int) bool { return timing.Wanted(peer, name, rows) }) {
		return
	}
	p := timing.Must(host.Load(ctx, read(name+".pipeline.json"), options...))
	w := readWorkload(name, p)
	w.check(p, form)
	measure(peer, form, w, p)
}
