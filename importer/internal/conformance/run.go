package conformance

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/skewless/skewless/host"
)

// result is what a runtime made of a case. Values are text that tells any two apart.
type result struct {
	Error      string
	InvalidRow int // the first, if the error is that rows break a rule; else -1
	Outputs    map[string]output
}

type output struct {
	Type string
	Rows [][]string
}

func (r result) text() string { return fmt.Sprint(r) }

// Examples returns the records of a TFRecord file, or nil for a file of text.
func Examples(t testing.TB, path string) (records [][]byte) {
	if !strings.HasSuffix(path, ".tfrecord") && !strings.HasSuffix(path, ".recordio") {
		return nil
	}
	const header, trailer = 12, 4
	for data := Read(t, path); len(data) > 0; {
		end := header + binary.LittleEndian.Uint64(data)
		records = append(records, data[header:end])
		data = data[end+trailer:]
	}
	return records
}

func runInGo(t testing.TB, c Case, options ...host.Option) result {
	p, err := host.Load(t.Context(), c.Pipeline, options...)
	if err != nil {
		return result{Error: err.Error(), InvalidRow: -1}
	}
	defer func() { _ = p.Close(t.Context()) }()
	batch := host.JSON(Read(t, c.Rows))
	if records := Examples(t, c.Rows); records != nil {
		batch = host.Examples(records...)
	} else if strings.HasSuffix(c.Rows, ".csv") {
		batch = host.CSV(Read(t, c.Rows))
	}
	features, err := p.TransformBatch(t.Context(), batch)
	if invalid := (*host.InvalidError)(nil); errors.As(err, &invalid) {
		first := invalid.Report.Rows
		for _, v := range invalid.Report.Violations {
			for _, e := range v.Examples {
				first = min(first, e.Row)
			}
		}
		return result{Error: err.Error(), InvalidRow: first}
	} else if err != nil {
		return result{Error: err.Error(), InvalidRow: -1}
	}
	r := result{InvalidRow: -1, Outputs: map[string]output{}}
	for _, name := range features.Names() {
		r.Outputs[name] = byRow(features.Get(name), features.Rows)
	}
	return r
}

func byRow(f *host.Feature, rows int) output {
	values := append([]string{}, f.Strings...)
	for _, x := range f.Float32s {
		values = append(values, formatFloat(float64(x)))
	}
	for _, x := range f.Float64s {
		values = append(values, formatFloat(x))
	}
	for _, n := range f.Int32s {
		values = append(values, strconv.Itoa(int(n)))
	}
	for _, n := range f.Int64s {
		values = append(values, strconv.FormatInt(n, 10))
	}
	out := output{Type: f.Type, Rows: make([][]string, rows)}
	for row := range rows {
		if f.Layout == "ragged" {
			out.Rows[row] = values[f.RowSplits[row]:f.RowSplits[row+1]]
		} else {
			out.Rows[row] = values[row*f.Width:][:f.Width]
		}
	}
	return out
}

func formatFloat(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

// runInNode runs all the cases in one process.
func runInNode(t testing.TB, cases []Case) (results []result) {
	var jobs []map[string]any
	for _, c := range cases {
		jobs = append(jobs, map[string]any{"pipeline": string(c.Pipeline), "rows": c.Rows, "examples": Examples(t, c.Rows)})
	}
	request, err := json.Marshal(jobs)
	if err != nil {
		t.Fatal(err)
	}
	node := exec.CommandContext(t.Context(), "node", filepath.Join(repository(), "importer", "internal", "conformance", "run.mjs"))
	node.Stdin = bytes.NewReader(request)
	node.Stderr = os.Stderr
	reply, err := node.Output()
	if err == nil {
		err = json.Unmarshal(reply, &results)
	}
	if err != nil || len(results) != len(cases) {
		t.Fatalf("node ran %d of %d cases: %v", len(results), len(cases), err)
	}
	for _, r := range results {
		for _, out := range r.Outputs {
			respellFloats(out)
		}
	}
	return results
}

func respellFloats(out output) {
	for _, row := range out.Rows {
		for i, value := range row {
			if x, err := strconv.ParseFloat(value, 64); err == nil && strings.HasPrefix(out.Type, "float") {
				row[i] = formatFloat(x)
			}
		}
	}
}
