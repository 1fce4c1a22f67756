package host_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/skewless/skewless/host"
)

const expansive = `{"skewless": 1,
  "inputs": {"a": {"type": "string", "list": true}, "c": {"type": "string"}},
  "features": {
    "cube": {"op": "cross", "inputs": ["a", "a", "a"], "buckets": 10},
    "id": {"op": "hash", "input": "c", "buckets": 1000000},
    "hot": {"op": "one_hot", "input": "id"}
  },
  "outputs": ["id"]}`

func chainOf(n int) string {
	var features []string
	for i := range n {
		features = append(features, fmt.Sprintf(`"f%d": {"op": "log1p", "input": "f%d"}`, i, i+1))
	}
	return fmt.Sprintf(`{"skewless": 1, "inputs": {"f%d": {"type": "float32"}}, "features": {%s}, "outputs": ["f0"]}`, n, strings.Join(features, ","))
}

// The budget is what shows that each refusal comes before the memory is taken.
func TestWorkPastALimitIsRefusedAndTheNextCallWorks(t *testing.T) {
	rt, err := host.NewRuntime(t.Context(), host.MemoryBudget(256<<20), host.MaxInstances(1))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = rt.Close(t.Context()) }()
	p, err := rt.Load(t.Context(), []byte(expansive))
	if err != nil {
		t.Fatal(err)
	}
	load := func(spec string) func() error {
		return func() error {
			_, err := rt.Load(t.Context(), []byte(spec))
			return err
		}
	}
	transform := func(b host.Batch, options ...host.CallOption) func() error {
		return func() error {
			_, err := p.TransformBatch(t.Context(), b, options...)
			return err
		}
	}
	longList := `{"a": [` + strings.Repeat(`"x",`, 4999) + `"x"]}`
	for want, work := range map[string]func() error{
		`"specBytes"`:         load(strings.Repeat(" ", 65<<20)),
		"nested more than 64": load(strings.Repeat("[", 1e6)),
		"more than 500 long":  load(chainOf(20_000)),
		`"recordBytes"`:       transform(host.CSV([]byte("c\n\"" + strings.Repeat("x\n", 20<<20)))),
		`"idsPerRow"`:         transform(host.JSON([]byte(longList)), host.Outputs("cube")),
		`"outputBytes"`:       transform(host.Record(recordNamed(t, "c", 65536)), host.Outputs("hot")),
	} {
		err := work()
		if e, _ := errors.AsType[*host.Error](err); e == nil || e.Code != host.CodeLimit || !strings.Contains(e.Error(), want) {
			t.Errorf("got %v, want a refusal that has %s", err, want)
		}
		if err := transform(host.JSON([]byte(`{"c": "a"}`)))(); err != nil {
			t.Errorf("after %s: %v", want, err)
		}
	}
	if err := errors.Join(load(chainOf(500))(), transform(host.Record(recordNamed(t, "c", 65536)), host.Outputs("hot"), host.Layout("hot", "sparse"))()); err != nil {
		t.Errorf("within the limits: %v", err)
	}
}

func TestTextPastTheLimitOnOutputsIsRefusedByItsRows(t *testing.T) {
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		p := mustLoad(t, expansive, append(engine, host.WithLimits(host.Limits{OutputBytes: 42e6}))...)
		// Its short rows make it look longer than it is.
		uneven := "c\n" + strings.Repeat("x\n", 9) + strings.Repeat("y", 1000) + "\n"
		features, err := p.TransformBatch(t.Context(), host.CSV([]byte(uneven)), host.Outputs("hot"), host.Context(host.JSON([]byte(`{"a": []}`))))
		if err != nil || features.Rows != 10 || len(features.Get("hot").Float32s) != 10e6 {
			t.Fatalf("ten rows of 4 MB: %v", err)
		}
		// The module's memory is copied whenever it grows, so let it grow to what one row needs first.
		orPanic(p.TransformBatch(t.Context(), host.CSV([]byte("c\nx\n")), host.Outputs("hot")))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err = p.TransformBatch(t.Context(), host.CSV([]byte("c\n"+strings.Repeat("x\n", 1000))), host.Outputs("hot"))
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), `"outputBytes"`) || after.TotalAlloc-before.TotalAlloc > 30e6 {
			t.Errorf("a thousand rows took %d bytes: %v", after.TotalAlloc-before.TotalAlloc, err)
		}
	})
}

func TestJoinsThatDoubleAreDescribedAndRefused(t *testing.T) {
	var features []string
	for i := range 29 {
		features = append(features, fmt.Sprintf(`"f%d": {"op": "concat", "inputs": ["f%d", "f%[2]d"]}`, i+1, i))
	}
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		p := mustLoad(t, `{"skewless": 1, "inputs": {"f0": {"type": "float32"}}, "outputs": ["f29"], "features": {`+strings.Join(features, ",")+`}}`, engine...)
		if _, err := p.Describe(t.Context()); err != nil {
			t.Error(err)
		}
		_, err := p.TransformBatch(t.Context(), host.JSON([]byte(`{"f0": 1}`)), host.Layout("f29", "sparse"))
		if e, _ := errors.AsType[*host.Error](err); e == nil || e.Code != host.CodeLimit {
			t.Errorf("got %v, want a refusal", err)
		}
	})
}

func TestLimitsCanBeChanged(t *testing.T) {
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		p := mustLoad(t, expansive, append(engine, host.WithLimits(host.Limits{IDsPerRow: 8}))...)
		for list, refused := range map[string]bool{`["a", "b"]`: false, `["a", "b", "c"]`: true} {
			if _, err := p.TransformBatch(t.Context(), host.JSON([]byte(`{"a": `+list+`}`)), host.Outputs("cube")); (err != nil) != refused {
				t.Errorf("%s: %v", list, err)
			}
		}
	})
}

func recordNamed(t *testing.T, name string, rows int) arrow.Record {
	values := recordOf(t, arrow.BinaryTypes.String, slices.Repeat([]string{`"a"`}, rows))
	return array.NewRecord(arrow.NewSchema([]arrow.Field{{Name: name, Type: arrow.BinaryTypes.String}}, nil), values.Columns(), -1)
}
