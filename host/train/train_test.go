package train_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/host/train"
)

const spec = `{"skewless": 1, "inputs": {"v": {"type": "float64", "min": -10}, "k": {"type": "string"}, "h": {"type": "string"}}, "features": {
	"a": {"op": "impute", "input": "v", "fit": {"method": "median"}}, "b": {"op": "standardize", "input": "a"},
	"c": {"op": "bucketize", "input": "b"}, "d": {"op": "lookup", "input": "k"}, "e": {"op": "hash", "input": "h", "buckets": 9}},
	"outputs": ["c", "d", "e"]}`

func rows(n int) []string {
	random := rand.New(rand.NewPCG(1, 2))
	lines := make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprintf("%v,k%d,h%d\n", random.NormFloat64(), random.IntN(300), i%5)
	}
	return lines
}

// open writes each part as a CSV file, and opens them in small blocks.
func open(t *testing.T, parts ...[]string) *dataset.Reader {
	dir := t.TempDir()
	for i, part := range parts {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".csv")), []byte("v,k,h\n"+strings.Join(part, "")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r, err := dataset.Open([]string{dir}, dataset.Options{BlockBytes: 4096})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestResultsIgnoreWorkersFilesAndEngine(t *testing.T) {
	ctx := t.Context()
	all := rows(3000)
	how := host.FitOptions{Statistics: true}
	batches := []host.Batch{host.CSV([]byte("v,k,h\n" + strings.Join(all, "")))}
	want := must(train.Fit(ctx, []byte(spec), open(t, all), how, train.Options{Workers: 1}))
	draft := must(train.Infer(ctx, open(t, all), host.InferOptions{Label: "h"}, train.Options{Workers: 1}))
	if want.Rows != 3000 || want.Passes != 3 {
		t.Errorf("%d rows in %d passes", want.Rows, want.Passes)
	}
	slices.Reverse(all)
	for name, got := range map[string][2][]byte{
		"split": {
			must(train.Fit(ctx, []byte(spec), open(t, all[:7], all[7:]), how, train.Options{Workers: 5})).Pipeline,
			must(train.Infer(ctx, open(t, all[:7], all[7:]), host.InferOptions{Label: "h"}, train.Options{Workers: 5})).Spec,
		},
		"native": {
			must(host.Fit(ctx, []byte(spec), batches, how, host.Native())).Pipeline,
			must(host.Infer(ctx, batches, host.InferOptions{Label: "h"}, host.Native())).Spec,
		},
		"wazero": {
			must(host.Fit(ctx, []byte(spec), batches, how)).Pipeline,
			must(host.Infer(ctx, batches, host.InferOptions{Label: "h"})).Spec,
		},
	} {
		if !bytes.Equal(got[0], want.Pipeline) || !bytes.Equal(got[1], draft.Spec) {
			t.Errorf("%s: the pipeline is the same: %v; the draft: %v", name, bytes.Equal(got[0], want.Pipeline), bytes.Equal(got[1], draft.Spec))
		}
	}
}

func TestInvalidRowsAreReportedOverAllFiles(t *testing.T) {
	first := rows(500)
	second := rows(500)
	first[400] = "-11,k,h\n"
	second[2] = "oops,k,h\n"
	_, err := train.Fit(t.Context(), []byte(spec), open(t, first, second), host.FitOptions{}, train.Options{})
	invalid, ok := errors.AsType[*host.InvalidError](err)
	if !ok || invalid.Report.InvalidRows != 2 || invalid.Report.Rows != 1000 || !strings.Contains(err.Error(), ".csv:") {
		t.Fatalf("got %v", err)
	}
	fitted := must(train.Fit(t.Context(), []byte(spec), open(t, first, second), host.FitOptions{SkipInvalid: true}, train.Options{}))
	if fitted.Rows != 998 || fitted.Skipped.InvalidRows != 2 {
		t.Errorf("fitted on %d rows", fitted.Rows)
	}
}

func TestAWideRecordsColumnsGiveWhatItsBlocksDo(t *testing.T) {
	ctx := t.Context()
	csv := []byte("v,k,h\n" + strings.Join(rows(3000), ""))
	p := must(host.Load(ctx, []byte(`{"skewless": 1, "inputs": {"v": {"type": "float64"}, "k": {"type": "string"}, "h": {"type": "string"},
		"w": {"type": "float32", "column": "v"}}, "outputs": ["v", "k", "h", "w"]}`), host.Native()))
	record := must(must(p.TransformBatch(ctx, host.CSV(csv))).Record())
	var file bytes.Buffer
	w := must(dataset.NewWriter(&file, dataset.WriteOptions{Format: dataset.Parquet}))
	if err := errors.Join(w.Write(record), w.Close(), p.Close(ctx)); err != nil {
		t.Fatal(err)
	}
	s := must(host.NewStatistics(ctx, nil, host.Native()))
	if err := s.Add(ctx, host.Record(record)); err != nil {
		t.Fatal(err)
	}
	for _, workers := range []int{2, 3} { // four columns are enough for two
		r := must(dataset.Open([]string{"-"}, dataset.Options{Stdin: bytes.NewReader(file.Bytes()), BlockRows: 700}))
		if got := must(must(train.Gather(ctx, r, nil, train.Options{Workers: workers})).Summary()); !reflect.DeepEqual(got, must(s.Summary(ctx))) {
			t.Errorf("%d workers: %+v", workers, got)
		}
		_ = r.Close()
	}
}

func TestAColumnThatCannotBeReadIsLeftOutAndBytesAreHashed(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{{Name: "clock", Type: arrow.FixedWidthTypes.Time32s}, {Name: "blob", Type: arrow.BinaryTypes.Binary}}, nil)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"clock": 1, "blob": "/w=="}, {"clock": 2, "blob": "/g=="}]`))
	var file bytes.Buffer
	w := ipc.NewWriter(&file, ipc.WithSchema(schema))
	if err := errors.Join(err, w.Write(record), w.Close()); err != nil {
		t.Fatal(err)
	}
	draft := must(train.Infer(t.Context(), must(dataset.Open([]string{"-"}, dataset.Options{Stdin: &file})), host.InferOptions{}, train.Options{}))
	if len(draft.Notes) != 1 || draft.Notes[0].Name != "clock" || bytes.Contains(draft.Spec, []byte("lookup")) {
		t.Errorf("%v\n%s", draft.Notes, draft.Spec)
	}
	const lookup = `{"skewless": 1, "inputs": {"blob": {"type": "string"}}, "features": {"id": {"op": "lookup", "input": "blob"}}}`
	if _, err := host.Fit(t.Context(), []byte(lookup), []host.Batch{host.Record(record)}, host.FitOptions{}, host.Native()); err == nil || !strings.Contains(err.Error(), "UTF-8") {
		t.Errorf("got %v", err)
	}
}

func TestAnInvalidRowIsPlacedInItsFileAndNotInItsBlock(t *testing.T) {
	const spec = `{"skewless": 1, "inputs": {"v": {"type": "float64"}, "label": {"type": "int32", "training": true, "min": 0}},
		"features": {"z": {"op": "standardize", "input": "v"}}, "outputs": ["z", "label"]}`
	path := filepath.Join(t.TempDir(), "rows.jsonl")
	text := "\n" + strings.Repeat(`{"v": 1, "label": 1}`+"\n", 4995) + `{"v": 2, "label": -1}` + "\n"
	must(0, os.WriteFile(path, []byte(text), 0o600))
	r := must(dataset.Open([]string{path}, dataset.Options{BlockBytes: 4096}))
	defer func() { _ = r.Close() }()
	_, err := train.Fit(t.Context(), []byte(spec), r, host.FitOptions{}, train.Options{Workers: 3})
	invalid, ok := errors.AsType[*host.InvalidError](err)
	if !ok || !strings.HasPrefix(err.Error(), path+":4997: ") || invalid.Report.Violations[0].Examples[0].Row != 4995 {
		t.Errorf("got %v", err)
	}
}

func TestATablesColumnsAreFoundInAnySpellingAndInsideStructs(t *testing.T) {
	const spec = `{"skewless": 1, "inputs": {"support_calls": {"type": "float64", "default": 0}, "age": {"type": "float64", "column": "user.age", "default": 0}},
		"features": {"a": {"op": "standardize", "input": "support_calls"}, "b": {"op": "standardize", "input": "age"}}, "outputs": ["a", "b"]}`
	const rows = `[{"SupportCalls": 1, "user": {"age": 20}}, {"SupportCalls": 3, "user": {"age": 40}}]`
	user := arrow.StructOf(arrow.Field{Name: "age", Type: arrow.PrimitiveTypes.Float64})
	schema := arrow.NewSchema([]arrow.Field{{Name: "SupportCalls", Type: arrow.PrimitiveTypes.Float64}, {Name: "user", Type: user}}, nil)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
	must(0, err)
	path := filepath.Join(t.TempDir(), "rows.arrows")
	file := must(os.Create(path))
	stream := ipc.NewWriter(file, ipc.WithSchema(schema))
	must(0, errors.Join(stream.Write(record), stream.Close(), file.Close()))
	open := func() *dataset.Reader {
		r := must(dataset.Open([]string{path}, dataset.Options{}))
		t.Cleanup(func() { _ = r.Close() })
		return r
	}
	got := must(train.Fit(t.Context(), []byte(spec), open(), host.FitOptions{}, train.Options{})).Pipeline
	if !strings.Contains(string(got), `"mean": 2,`) || !strings.Contains(string(got), `"mean": 30,`) {
		t.Errorf("got %s", got)
	}
	if names := must(train.Gather(t.Context(), open(), nil, train.Options{})).Columns(); fmt.Sprint(names) != "[SupportCalls user.age]" {
		t.Errorf("the statistics have the columns %q", names)
	}
}
