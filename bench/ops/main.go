// Command ops checks and times each registered operator, natively and in wazero, on what peer.py wrote.
package main

import (
	"bytes"
	"context"
	"flag"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"

	"github.com/skewless/skewless/bench/internal/timing"
	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/host"
)

var ctx = context.Background()

func measure(peer, name string, data arrow.Record, options ...host.Option) {
	text := timing.Must(os.ReadFile(filepath.Join(flag.Arg(0), name+".json"))) // an operator that cases.py lacks stops the run
	p := timing.Must(host.Load(ctx, text, options...))
	if bytes.Contains(text, []byte(`"sample"`)) {
		timing.Must(p.Verify(ctx))
	}
	for _, rows := range []int{1, 128, int(data.NumRows())} {
		batch := data.NewSlice(0, int64(rows))
		if timing.Wanted(peer, "op-"+name, rows) {
			timing.Measure(peer, "op-"+name, rows, rows, func() { timing.Must(p.Transform(ctx, batch)).Release() })
		}
	}
	timing.Check(p.Close(ctx))
}

func main() {
	defer timing.Start()()
	if flag.NArg() == 0 {
		log.Fatal("usage: ops [flags] DIRECTORY [OP...]")
	}
	data := timing.Must(timing.Must(ipc.NewReader(timing.Must(os.Open(filepath.Join(flag.Arg(0), "data.arrows"))))).Read())
	for _, name := range workloads() {
		if only := flag.Args()[1:]; len(only) > 0 && !slices.Contains(only, name) {
			continue
		}
		measure("skewless-native", name, data, host.Native())
		measure("skewless-wazero", name, data)
	}
}

// workloads lists the operators, then the functions of expressions that have a case.
func workloads() []string {
	var names []string
	for _, operator := range core.Operators() {
		if operator.Name != "forest" { // The predict benchmark times it, with three libraries' models.
			names = append(names, operator.Name)
		}
	}
	for _, file := range timing.Must(filepath.Glob(filepath.Join(flag.Arg(0), "expr-*.json"))) {
		names = append(names, strings.TrimSuffix(filepath.Base(file), ".json"))
	}
	return names
}
