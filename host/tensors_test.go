package host_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skewless/skewless/host"
)

func orPanic[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// corpusFloat is a number, or NaN or an infinity as a string.
type corpusFloat float32

func (f *corpusFloat) UnmarshalJSON(text []byte) error {
	x, err := strconv.ParseFloat(strings.Trim(string(text), `"`), 32)
	*f = corpusFloat(x)
	return err
}

type corpusTensors []struct {
	Shape  []int64
	Values json.RawMessage
}

func (list corpusTensors) ints() (tensors []host.IntTensor) {
	for _, t := range list {
		tensors = append(tensors, host.IntTensor{Shape: t.Shape})
		orPanic(0, json.Unmarshal(t.Values, &tensors[len(tensors)-1].Values))
	}
	return tensors
}

func (list corpusTensors) floats() (tensors []host.FloatTensor) {
	for _, t := range list {
		var read []corpusFloat
		orPanic(0, json.Unmarshal(t.Values, &read))
		tensor := host.FloatTensor{Shape: t.Shape}
		for _, x := range read {
			tensor.Values = append(tensor.Values, float32(x))
		}
		tensors = append(tensors, tensor)
	}
	return tensors
}

// corpusExample is an example as the corpus writes it. Columns of sparse floats are small enough for a float.
type corpusExample struct {
	DenseFloat  []corpusFloat      `json:"dense_float"`
	SparseFloat [][][2]corpusFloat `json:"sparse_float"`
	SparseInt   [][][2]int64       `json:"sparse_int"`
}

func corpusExampleOf(e *host.TensorExample) (out corpusExample) {
	for _, x := range e.DenseFloat {
		out.DenseFloat = append(out.DenseFloat, corpusFloat(x))
	}
	out.SparseFloat = make([][][2]corpusFloat, len(e.SparseFloat))
	out.SparseInt = make([][][2]int64, len(e.SparseInt))
	for i, entries := range e.SparseFloat {
		for k, column := range entries.Columns {
			out.SparseFloat[i] = append(out.SparseFloat[i], [2]corpusFloat{corpusFloat(column), corpusFloat(entries.Values[k])})
		}
	}
	for i, entries := range e.SparseInt {
		for k, column := range entries.Columns {
			out.SparseInt[i] = append(out.SparseInt[i], [2]int64{column, entries.Values[k]})
		}
	}
	return out
}

func TestTensorBatchCorpus(t *testing.T) {
	lines := bytes.Split(bytes.TrimSpace(orPanic(os.ReadFile("../testdata/conformance/tensor_batches.jsonl"))), []byte("\n"))
	if len(lines) != 74 {
		t.Fatalf("the corpus has %d cases", len(lines))
	}
	for _, line := range lines {
		var c struct {
			Name, Rule string
			BatchSize  int `json:"batch_size"`
			Examples   []corpusExample
			Batch      map[string]corpusTensors
		}
		orPanic(0, json.Unmarshal(line, &c))
		lists := host.TensorLists{
			DenseFloat:         c.Batch["dense_float"].floats(),
			SparseFloatIndices: c.Batch["sparse_float_indices"].ints(),
			SparseFloatValues:  c.Batch["sparse_float_values"].floats(),
			SparseFloatShapes:  c.Batch["sparse_float_shapes"].ints(),
			SparseIntIndices:   c.Batch["sparse_int_indices"].ints(),
			SparseIntValues:    c.Batch["sparse_int_values"].ints(),
			SparseIntShapes:    c.Batch["sparse_int_shapes"].ints(),
		}
		checked, err := host.CheckTensors(t.Context(), lists, host.InferBatchSize)
		native, nativeErr := host.CheckTensors(t.Context(), lists, host.InferBatchSize, host.Native())
		if c.Rule != "" {
			broken, _ := errors.AsType[*host.TensorError](err)
			alike, _ := errors.AsType[*host.TensorError](nativeErr)
			if broken == nil || alike == nil || *broken != *alike || broken.Rule != c.Rule || !errors.As(err, new(*host.Error)) {
				t.Errorf("%s: got %v, and natively %v, want the rule %s", c.Name, err, nativeErr, c.Rule)
			}
			continue
		}
		if err != nil || nativeErr != nil || checked.BatchSize != c.BatchSize || native.BatchSize != c.BatchSize {
			t.Fatalf("%s: got %v, and natively %v", c.Name, err, nativeErr)
		}
		for start := range c.BatchSize + 1 {
			var got []corpusExample
			end := min(start+3, c.BatchSize)
			for e := range orPanic(checked.Examples(start, end)) {
				got = append(got, corpusExampleOf(e))
			}
			if fmt.Sprint(got) != fmt.Sprint(c.Examples[start:end]) {
				t.Errorf("%s from row %d: got %v, want %v", c.Name, start, got, c.Examples[start:end])
			}
		}
	}
}

func threeRowsOfTensors() host.TensorLists {
	return host.TensorLists{
		DenseFloat:         []host.FloatTensor{{Shape: []int64{3, 1}, Values: []float32{30, -1, 50}}},
		SparseFloatIndices: []host.IntTensor{{Shape: []int64{1, 2}, Values: []int64{1, 0}}},
		SparseFloatValues:  []host.FloatTensor{{Shape: []int64{1}, Values: []float32{2.5}}},
		SparseFloatShapes:  []host.IntTensor{{Shape: []int64{2}, Values: []int64{3, 1}}},
		SparseIntIndices:   []host.IntTensor{{Shape: []int64{3, 2}, Values: []int64{0, 1, 0, 4, 2, 0}}},
		SparseIntValues:    []host.IntTensor{{Shape: []int64{3}, Values: []int64{7, 1<<53 + 1, 9}}},
		SparseIntShapes:    []host.IntTensor{{Shape: []int64{2}, Values: []int64{3, 5}}},
	}
}

func TestCheckedTensorsAreABatch(t *testing.T) {
	const spec = `{"skewless": 1, "inputs": {
		"age": {"type": "float32", "min": 0}, "sparse_float_0": {"type": "float32", "default": 40},
		"sparse_int_0": {"type": "int64", "list": true}, "places": {"type": "int64", "list": true, "column": "sparse_int_0.columns"}},
		"outputs": ["sparse_float_0", "sparse_int_0", "places"]}`
	inBothEngines(t, func(t *testing.T, options ...host.Option) {
		p := orPanic(host.Load(t.Context(), []byte(spec), options...))
		if _, err := host.CheckTensors(t.Context(), threeRowsOfTensors(), 4, options...); err == nil || !strings.Contains(err.Error(), "batch size is 4") {
			t.Errorf("a wrong batch size gave %v", err)
		}
		checked := orPanic(host.CheckTensors(t.Context(), threeRowsOfTensors(), 3, options...))
		checked.Names.DenseFloat = []string{"age"}
		record := orPanic(checked.Record())
		if report := orPanic(p.Validate(t.Context(), record)); !slices.Equal(report.Valid, []bool{true, false, true}) {
			t.Errorf("the valid rows are %v", report.Valid)
		}
		got := orPanic(json.Marshal(orPanic(p.Transform(t.Context(), record)).Columns()))
		if want := "[[40,2.5,40],[[7,9007199254740993],[],[9]],[[1,4],[],[0]]]"; string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
		checked.Names.SparseInt = nil
		if _, err := checked.Record(); err == nil {
			t.Error("a feature without a name was taken")
		}
	})
}

func TestAPipelineEmitsTensors(t *testing.T) {
	const spec = `{"skewless": 1,
		"inputs": {"a": {"type": "float64"}, "v": {"type": "float32", "shape": [2]}, "w": {"type": "float32", "list": true},
			"maybe": {"type": "float32"}, "c": {"type": "string"}, "flag": {"type": "bool"}},
		"features": {"id": {"op": "lookup", "input": "c", "vocabulary": ["x", "y"], "oov_buckets": 1}, "hot": {"op": "one_hot", "input": "id"}},
		"outputs": ["a", "v", "w", "maybe", "id", "flag", {"name": "hot", "layout": "sparse"}]}`
	rows := host.JSON([]byte(`{"a": 0.5, "v": [1, 2], "w": [3, 4], "c": "y", "flag": true} {"a": 5, "v": [6, 7], "maybe": 8}`))
	inBothEngines(t, func(t *testing.T, options ...host.Option) {
		p := orPanic(host.Load(t.Context(), []byte(spec), options...))
		emitted := orPanic(p.TransformTensors(t.Context(), rows, host.Layout("maybe", "coo")))
		got := fmt.Sprint(emitted.Names, emitted.SparseFloatShapes)
		for e := range orPanic(orPanic(host.CheckTensors(t.Context(), emitted.TensorLists, 2, options...)).Examples(0, 2)) {
			got += fmt.Sprint("\n", corpusExampleOf(e))
		}
		if want := `{[a v[0] v[1]] [w maybe hot] [id flag]} [{[2] [2 2]} {[2] [2 1]} {[2] [2 3]}]
{[0.5 1 2] [[[0 3] [1 4]] [] [[1 1]]] [[[0 1]] [[0 1]]]}
{[5 6 7] [[] [[0 8]] []] [[] []]}`; got != want {
			t.Errorf("got %s", got)
		}
		if _, err := p.TransformTensors(t.Context(), rows); !errors.As(err, new(*host.InvalidError)) {
			t.Errorf("a missing dense float gave %v", err)
		}
		if _, err := p.TransformTensors(t.Context(), rows, host.Outputs("c")); err == nil || !strings.Contains(err.Error(), `"c" is string`) {
			t.Errorf("a string gave %v", err)
		}
	})
}
