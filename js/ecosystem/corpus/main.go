// Command corpus prints the golden corpus: the main job on the bundled example, and every operator's examples
// over generated awkward rows. With each case come the results of the native engine and of wazero.
// Run it in the repository's root.
package main

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/skewless/skewless/host"
)

// testCase is a spec and the names of the files that it is fitted on and applied to. Without a spec, one is inferred.
type testCase struct {
	Name  string `json:"name"`
	Spec  string `json:"spec,omitempty"`
	Label string `json:"label,omitempty"`
	Train string `json:"train"`
	Serve string `json:"serve"`
}

// file is a batch as JavaScript takes it.
type file struct {
	CSV   string `json:"csv,omitempty"`
	JSONL string `json:"jsonl,omitempty"`
}

func (f file) batch() host.Batch {
	if f.CSV != "" {
		return host.CSV([]byte(f.CSV))
	}
	return host.JSON([]byte(f.JSONL))
}

// result has the fitted pipeline's text, and in hexadecimal the indexes of the valid rows and the bytes of the outputs.
type result struct {
	Name     string `json:"name"`
	Pipeline string `json:"pipeline"`
	Invalid  int    `json:"invalid"`
	Kept     string `json:"kept"`
	Outputs  string `json:"outputs"`
}

func main() {
	files := map[string]file{
		"train":   {CSV: string(must(os.ReadFile("examples/churn/train.csv")))},
		"test":    {CSV: string(must(os.ReadFile("examples/churn/test.csv")))},
		"tame":    {JSONL: generatedRows(1, tameFloats)}, // a fit refuses infinities
		"awkward": {JSONL: generatedRows(2, awkwardFloats)},
	}
	cases := append([]testCase{{Name: "main job", Label: "churned", Train: "train", Serve: "test"}}, operatorCases()...)
	results := map[string][]result{}
	for _, engine := range []string{"native", "wazero"} {
		options := map[string][]host.Option{"native": {host.Native()}}[engine]
		for _, c := range cases {
			log.SetPrefix(engine + ", " + c.Name + ": ")
			results[engine] = append(results[engine], run(c, files[c.Train].batch(), files[c.Serve].batch(), options))
		}
	}
	fmt.Printf("%s\n", must(json.Marshal(map[string]any{"files": files, "cases": cases, "results": results})))
}

func operatorCases() (cases []testCase) {
	const directory = "core/internal/pipeline/op/examples/"
	inputs := must(os.ReadFile(directory + "inputs.json"))
	for _, path := range must(filepath.Glob(directory + "*.json")) {
		name := strings.TrimSuffix(filepath.Base(path), ".json")
		if name == "inputs" {
			continue
		}
		var examples []json.RawMessage
		if err := json.Unmarshal(must(os.ReadFile(path)), &examples); err != nil {
			log.Fatal(err)
		}
		for i, features := range examples {
			spec := fmt.Sprintf(`{"skewless": 1, "inputs": %s, "features": %s, "outputs": ["y"]}`, inputs, features)
			cases = append(cases, testCase{Name: fmt.Sprintf("%s %d", name, i), Spec: spec, Train: "tame", Serve: "awkward"})
		}
	}
	return cases
}

func run(c testCase, train, serve host.Batch, options []host.Option) result {
	ctx := context.Background()
	data := []host.Batch{train}
	spec := []byte(c.Spec)
	if c.Spec == "" {
		spec = must(host.Infer(ctx, data, host.InferOptions{Label: c.Label}, options...)).Spec
	}
	fitted := must(host.Fit(ctx, spec, data, host.FitOptions{SkipInvalid: true}, options...)).Pipeline
	p := must(host.Load(ctx, fitted, options...))
	defer func() { _ = p.Close(ctx) }() // nothing is in flight

	var kept []int32
	features := must(p.TransformBatch(ctx, serve, host.SkipInvalid(&kept), host.AllowMissing()))
	var outputs []byte
	for _, name := range features.Names() {
		outputs = appendFeature(outputs, features.Get(name))
	}
	return result{
		Name: c.Name, Pipeline: string(fitted), Invalid: must(p.ValidateBatch(ctx, serve)).InvalidRows,
		Kept: hex.EncodeToString(must(binary.Append(nil, binary.LittleEndian, kept))), Outputs: hex.EncodeToString(outputs),
	}
}

// appendFeature lays out a feature as bytesOf in app/job.js does.
func appendFeature(dst []byte, f *host.Feature) []byte {
	for _, text := range f.Strings {
		dst = append(append(dst, text...), 0xff)
	}
	for _, part := range []any{f.Float32s, f.Float64s, f.Int32s, f.Int64s, f.Uint64s, f.Bools, f.RowSplits, f.Indices} {
		dst = must(binary.Append(dst, binary.LittleEndian, part))
	}
	for i, missing := range f.Missing {
		if missing {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(i))
		}
	}
	return dst
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
