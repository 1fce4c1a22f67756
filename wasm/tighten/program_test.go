package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/skewless/skewless/host"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// link builds a package as the Makefile builds the module, but does not tighten it.
func link(t *testing.T, pkg, mode string) []byte {
	path := filepath.Join(t.TempDir(), "linked.wasm")
	if output, err := exec.Command("make", "-C", "../..", "link-wasm", "PACKAGE="+pkg, "MODE="+mode, "LINKED="+path).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return must(os.ReadFile(path))
}

func tightened(linked []byte, skipped ...string) []byte {
	m := readModule(linked)
	run(m, passesWithout(skipped))
	return m.write(false)
}

func outputOf(t *testing.T, program []byte) string {
	runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer runtime.Close(t.Context())
	wasi_snapshot_preview1.MustInstantiate(t.Context(), runtime)
	var output bytes.Buffer
	if _, err := runtime.InstantiateWithConfig(t.Context(), program, wazero.NewModuleConfig().WithStderr(&output)); err != nil {
		t.Fatalf("%v\n%s", err, &output)
	}
	return output.String()
}

func TestAProgramDoesTheSameWithAndWithoutEachPass(t *testing.T) {
	const stress = "./testdata/stress"
	want := string(must(exec.Command("go", "run", stress).CombinedOutput()))
	linked := link(t, "./wasm/tighten/"+stress, "exe")
	all := tightened(linked, "arrange")
	check := func(name string, program []byte) {
		t.Run(name, func(t *testing.T) {
			if got := outputOf(t, program); got != want {
				t.Errorf("it prints\n%s\nbut natively\n%s", got, want)
			}
		})
	}
	check("all", tightened(linked))
	for _, p := range passes {
		if p.name == "arrange" || p.name == "manual" { // The program has no operators, and the check above has its order changed.
			continue
		}
		without := tightened(linked, "arrange", p.name)
		if bytes.Equal(without, all) {
			t.Errorf("the pass %s changes nothing", p.name)
		}
		check("without "+p.name, without)
	}
}

// deepSpec has a chain of features whose loading recurses until the stack has grown many times.
func deepSpec(depth int) []byte {
	var features strings.Builder
	for i := range depth {
		fmt.Fprintf(&features, `"f%d": {"op": "expr", "expr": "%sf%d + 1%s"},`, i, strings.Repeat("(", i%30), i+1, strings.Repeat(")", i%30))
	}
	return fmt.Appendf(nil, `{"skewless": 1, "inputs": {"n": {"type": "float64", "min": 0}, "text": {"type": "string"}},
		"features": {%s "f%d": {"op": "aggregate", "input": "text", "value": "n", "statistic": "mean"},
			"grams": {"op": "char_ngrams", "input": "text", "sizes": [2, 3]}, "ids": {"op": "lookup", "input": "grams"}},
		"outputs": ["f0", "ids"]}`, features.String(), depth)
}

func TestTheShippedModuleAgreesWithTheLinkedOneUnderStress(t *testing.T) {
	// Each fit makes garbage for several collections, and each broken pipeline panics from deep in the stack.
	var rows bytes.Buffer
	rows.WriteString("n,text\n")
	for i := range 20_000 {
		fmt.Fprintf(&rows, "%d,key%x\n", i%1000-1, i*i)
	}
	results := func(options ...host.Option) (results []string) {
		for _, depth := range []int{3, 497} {
			data := []host.Batch{host.CSV(rows.Bytes())}
			fitted := must(host.Fit(t.Context(), deepSpec(depth), data, host.FitOptions{SkipInvalid: true, Statistics: true}, options...))
			p := must(host.Load(t.Context(), fitted.Pipeline, options...))
			features := must(p.TransformBatch(t.Context(), data[0], host.SkipInvalid(nil)))
			broken := p.Reload(t.Context(), bytes.Replace(fitted.Pipeline, []byte(`"mean"`), []byte(`"meen"`), 1))
			results = append(results, string(fitted.Pipeline), fmt.Sprint(features.Get("f0").Float64s, features.Get("ids").Int32s), broken.Error())
			_ = p.Close(t.Context())
		}
		return results
	}
	cache := host.CacheDir(t.TempDir())
	want := results(host.Module(link(t, "./wasm/module", "c-shared")), cache)
	for i, got := range results() {
		if got != want[i] {
			t.Errorf("result %d differs:\n%.300s\n%.300s", i, got, want[i])
		}
	}
}

func TestTheShippedModuleHasNoManual(t *testing.T) {
	shipped := must(os.ReadFile("../skewless.wasm"))
	if doc := "Gives a value the id of its place in a vocabulary."; bytes.Contains(shipped, []byte(doc)) || !bytes.Contains(must(os.ReadFile("../../docs/operators.md")), []byte(doc)) {
		t.Errorf("%q should be in the reference, and not in the module", doc)
	}
}
