package main

import (
	"bytes"
	"log"
	"path/filepath"
	"strings"

	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"

	"github.com/skewless/skewless/bench/internal/timing"
	"github.com/skewless/skewless/host"
)

// measureShapes times the workloads that shapes.mjs wrote, after checking that both engines agree on them.
func measureShapes(dir string) {
	for _, path := range timing.Must(filepath.Glob(filepath.Join(dir, "*.arrows"))) {
		name := strings.TrimSuffix(filepath.Base(path), ".arrows")
		reader := timing.Must(ipc.NewReader(bytes.NewReader(read(name + ".arrows"))))
		w := &workload{name: name, record: timing.Must(reader.Read())}
		spec := read(name + ".pipeline.json")
		native := timing.Must(host.Load(ctx, spec, host.Native()))
		inWazero := timing.Must(host.Load(ctx, spec))
		if !array.RecordEqual(timing.Must(native.Transform(ctx, w.record)), timing.Must(inWazero.Transform(ctx, w.record))) {
			log.Fatalf("%s: the engines disagree", name)
		}
		measure("skewless-native", "", w, native)
		measure("skewless-wazero", "", w, inWazero)
		timing.Check(native.Close(ctx))
		timing.Check(inWazero.Close(ctx))
	}
}
