// Command training checks and times the cases that peer.py wrote, natively and in wazero.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"

	"github.com/skewless/skewless/bench/internal/timing"
	"github.com/skewless/skewless/host"
)

var ctx = context.Background()

type workload struct {
	Name     string
	Size     int
	Features []string
	Spec     json.RawMessage
	Expected []struct{ Mean, Total float64 } // for each column

	record arrow.Record
}

func (w *workload) stats(options []host.Option) *host.Summary {
	s := timing.Must(host.NewStatistics(ctx, w.Spec, options...))
	defer s.Close(ctx)
	timing.Check(s.Add(ctx, host.Record(w.record)))
	return timing.Must(s.Summary(ctx))
}

func (w *workload) fit(options []host.Option) []byte {
	return timing.Must(host.Fit(ctx, w.Spec, []host.Batch{host.Record(w.record)}, host.FitOptions{}, options...)).Pipeline
}

func (w *workload) check(summary *host.Summary, p *host.Pipeline) {
	near := func(got, want float64) bool { return math.Abs(got-want) <= 1e-9*(1+math.Abs(want)) }
	features := timing.Must(p.TransformBatch(ctx, host.Record(w.record)))
	for j, want := range w.Expected {
		c := summary.Columns[j]
		mean := 0.0
		total := 0.0
		if c.Numbers != nil {
			mean = c.Numbers.Mean
		} else if c.Lengths != nil {
			mean = c.Lengths.Mean
		}
		y := features.Get(c.Name + "_y")
		for _, x := range y.Float64s {
			total += math.Abs(x)
		}
		for _, id := range y.Int32s {
			total += float64(id)
		}
		if !near(mean, want.Mean) || !near(total, want.Total) {
			log.Fatalf("%s: %s has the mean %v and the total %v, expected %+v", w.Name, c.Name, mean, total, want)
		}
	}
	if !timing.Must(p.Validate(ctx, w.record)).OK() {
		log.Fatalf("%s: valid rows were refused", w.Name)
	}
}

func (w *workload) measure(peer, feature string, call func()) {
	if name := feature + "-" + w.Name; slices.Contains(w.Features, feature) && timing.Wanted(peer, name, w.Size) {
		timing.Measure(peer, name, w.Size, w.Size, call)
	}
}

func (w *workload) measureAll(peer string, options ...host.Option) (fitted []byte) {
	fitted = w.fit(options)
	p := timing.Must(host.Load(ctx, fitted, options...))
	defer p.Close(ctx)
	w.check(w.stats(options), p)
	w.measure(peer, "stats", func() { w.stats(options) })
	w.measure(peer, "fit", func() { w.fit(options) })
	w.measure(peer, "load", func() { timing.Check(timing.Must(host.Load(ctx, fitted, options...)).Close(ctx)) })
	w.measure(peer, "validate", func() { timing.Must(p.Validate(ctx, w.record)) })
	w.measure(peer, "transform", func() { timing.Must(p.Transform(ctx, w.record)).Release() })
	return fitted
}

func main() {
	defer timing.Start()()
	if flag.NArg() == 0 {
		log.Fatal("usage: training [flags] DIRECTORY [CASE]")
	}
	for _, path := range timing.Must(filepath.Glob(filepath.Join(flag.Arg(0), flag.Arg(1)+"*.json"))) {
		var w workload
		timing.Check(json.Unmarshal(timing.Must(os.ReadFile(path)), &w))
		rows := timing.Must(os.ReadFile(strings.TrimSuffix(path, "json") + "arrows"))
		w.record = timing.Must(timing.Must(ipc.NewReader(bytes.NewReader(rows))).Read())
		w.measureAll("skewless-native", host.Native())
		fitted := w.measureAll("skewless-wazero")
		w.measure("json-go", "load", func() { timing.Check(json.Unmarshal(fitted, new(any))) })
	}
}
