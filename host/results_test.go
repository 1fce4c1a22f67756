package host_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/skewless/skewless/host"
)

const ordersSpec = `{"skewless": 1,
	"inputs": {
		"n": {"type": "float32", "min": 0},
		"plan": {"type": "string", "required": false},
		"tags": {"type": "string", "list": true},
		"count": {"type": "int32", "warn": {"max": 6}},
		"rate": {"type": "float32", "default": 1, "max": 5}},
	"features": {
		"id": {"op": "hash", "input": "plan", "buckets": 2},
		"hot": {"op": "one_hot", "input": "id"},
		"x": {"op": "concat", "inputs": ["n", "rate", "hot"]},
		"ids": {"op": "hash", "input": "tags", "buckets": 100}},
	"outputs": ["x", "ids", "plan", "tags", "count"]}`

// orders returns rows that count up from first. Every row whose number is a multiple of invalidEvery breaks a rule.
func orders(first, rows, invalidEvery int) arrow.Record {
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema([]arrow.Field{
		{Name: "n", Type: arrow.PrimitiveTypes.Float32},
		{Name: "plan", Type: arrow.BinaryTypes.String, Nullable: true},
		{Name: "tags", Type: arrow.ListOf(arrow.BinaryTypes.String)},
		{Name: "count", Type: arrow.PrimitiveTypes.Int32},
	}, nil))
	tags := builder.Field(2).(*array.ListBuilder)
	for row := first; row < first+rows; row++ {
		n := float32(row)
		if invalidEvery > 0 && row%invalidEvery == 0 {
			n = -n
		}
		builder.Field(0).(*array.Float32Builder).Append(n)
		builder.Field(1).(*array.StringBuilder).AppendValues([]string{fmt.Sprint("p", row%3)}, []bool{row%11 != 0})
		tags.Append(true)
		for i := range row%4 + row/3000%3 {
			tags.ValueBuilder().(*array.StringBuilder).Append(fmt.Sprint("t", row+i))
		}
		builder.Field(3).(*array.Int32Builder).Append(int32(row % 8))
	}
	return builder.NewRecord()
}

// outcome is all that a call gives, in a form that can be compared.
func outcome(ctx context.Context, p *host.Pipeline, record arrow.Record, skips bool, options []host.CallOption) (all []any) {
	var kept []int32
	if skips {
		options = append([]host.CallOption{host.SkipInvalid(&kept)}, options...)
	}
	report, err := p.Validate(ctx, record, options...)
	all = append(all, string(orPanic(json.Marshal(report))), fmt.Sprint(err))
	if err == nil {
		all = append(all, report.Valid)
	}
	features, err := p.TransformBatch(ctx, host.Record(record), options...)
	if invalid, ok := errors.AsType[*host.InvalidError](err); ok {
		all = append(all, string(orPanic(json.Marshal(invalid.Report))))
	}
	if err != nil {
		return append(all, err.Error())
	}
	all = append(all, features.Rows, kept, string(orPanic(json.Marshal(features.Report))))
	for _, name := range features.Names() {
		all = append(all, *features.Get(name))
	}
	return all
}

func TestASplitCallGivesWhatOneInstanceDoes(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	clean := orders(1, 9001, 0)
	flawed := orders(1, 9001, 1500)
	records := map[string]arrow.Record{
		"clean":   clean,
		"flawed":  flawed,
		"sliced":  flawed.NewSlice(13, 8000),
		"lacking": array.NewRecord(arrow.NewSchema(clean.Schema().Fields()[1:], nil), clean.Columns()[1:], clean.NumRows()),
	}
	calls := map[string][]host.CallOption{
		"plain":       nil,
		"warnings":    {host.Warnings()},
		"sparse":      {host.Layout("", "sparse")},
		"coo":         {host.Layout("", "coo"), host.Layout("x", "coo")},
		"padded":      {host.Layout("", "padded")},
		"context":     {host.Context(host.JSON([]byte(`{"rate": 2}`)))},
		"bad context": {host.Context(host.JSON([]byte(`{"rate": 9}`)))},
	}
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		for _, limits := range []host.Limits{{}, {OutputBytes: 300_000}} {
			engine := append([]host.Option{host.WithLimits(limits)}, engine...)
			alone := mustLoad(t, ordersSpec, append(engine, host.MaxInstances(1))...)
			shared := mustLoad(t, ordersSpec, append(engine, host.MaxInstances(3))...)
			for recordName, record := range records {
				for callName, options := range calls {
					for _, skips := range []bool{false, true} {
						got := outcome(t.Context(), shared, record, skips, options)
						want := outcome(t.Context(), alone, record, skips, options)
						if !reflect.DeepEqual(got, want) {
							t.Errorf("%s rows, %s call, skipping %v, %+v:\n got %.900s\nwant %.900s", recordName, callName, skips, limits, fmt.Sprint(got), fmt.Sprint(want))
						}
					}
				}
			}
		}
	})
}

func TestALargeCallUsesTheFreeInstancesThatTheBudgetAllows(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	record := orders(1, 50_000, 0)
	memoryAfter := func(options ...host.Option) int64 {
		rt := orPanic(host.NewRuntime(t.Context(), options...))
		defer rt.Close(t.Context())
		p := orPanic(rt.Load(t.Context(), []byte(ordersSpec)))
		for range 5 {
			orPanic(p.Transform(t.Context(), record)).Release()
		}
		return rt.MemoryUsed()
	}
	alone := memoryAfter(host.MaxInstances(1))
	if shared := memoryAfter(host.MaxInstances(2)); shared <= alone {
		t.Errorf("two instances hold %d bytes, and one %d", shared, alone)
	}
	memoryAfter(host.MaxInstances(2), host.MemoryBudget(alone+alone/8)) // It has no room for a helper, and must not wait for one.
}

// cancelledLater is a context that ends once it has been asked a few times.
type cancelledLater struct {
	context.Context
	mu    sync.Mutex
	asked int
}

func (c *cancelledLater) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.asked++
	if c.asked > 4 {
		return context.Canceled
	}
	return nil
}

func TestASplitCallCanBeCancelled(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	record := orders(1, 20_000, 0)
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		p := mustLoad(t, ordersSpec, append(engine, host.MaxInstances(2))...)
		if _, err := p.Transform(&cancelledLater{Context: context.Background()}, record); !errors.Is(err, context.Canceled) {
			t.Errorf("the error is %v", err)
		}
		if rows := orPanic(p.Transform(t.Context(), record)).NumRows(); rows != 20_000 {
			t.Errorf("the next call has %d rows", rows)
		}
	})
}

func TestIntoWritesTheCallersSlices(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		p := mustLoad(t, ordersSpec, append(engine, host.MaxInstances(2))...)
		for _, rows := range []int{1, 128, 9000} {
			record := orders(1, rows, 100)
			for _, b := range []host.Batch{host.Record(record), host.JSON(orPanic(record.MarshalJSON()))} {
				want := orPanic(p.TransformBatch(t.Context(), b, host.SkipInvalid(nil)))
				wantX := want.Get("x").Float32s
				wantIDs := want.Get("ids").Int32s
				for _, spare := range []int{0, 5000} {
					x := make([]float32, len(wantX)+spare, len(wantX)+spare+1)
					ids := make([]int32, len(wantIDs)+spare)
					got := orPanic(p.TransformBatch(t.Context(), b, host.SkipInvalid(nil), host.Into("x", x), host.Into("ids", ids)))
					if !slices.Equal(x[:len(wantX)], wantX) || !slices.Equal(ids[:len(wantIDs)], wantIDs) || x[:cap(x)][len(x)] != 0 {
						t.Errorf("%d rows and %d spare elements: the slices have other values", rows, spare)
					}
					if values := got.Get("x").Float32s; &values[0] != &x[0] || len(values) != len(wantX) {
						t.Errorf("%d rows and %d spare elements: the result is not the start of the slice", rows, spare)
					}
				}
			}
		}
	})
}

func TestIntoRefusesASliceThatDoesNotSuit(t *testing.T) {
	p := mustLoad(t, ordersSpec, host.Native())
	x := host.Into("x", make([]float32, 8))
	for want, options := range map[string][]host.CallOption{
		`"x" has 7 elements, expected at least 8`:  {host.Into("x", make([]float32, 7, 100))},
		`"x" is a []float64, expected a []float32`: {host.Into("x", make([]float64, 8))},
		`"y", which is not an output of numbers`:   {host.Into("y", make([]float32, 8))},
		`"plan", which is not an output of number`: {host.Into("plan", make([]bool, 8))},
		`names "x" twice`:                          {x, x},
	} {
		_, err := p.Transform(t.Context(), orders(1, 2, 0), options...)
		if failure, ok := errors.AsType[*host.Error](err); !ok || failure.Code != host.CodeUsage || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, expected %s", err, want)
		}
	}
}

func TestOnlyMemoryThatWasReleasedIsReused(t *testing.T) {
	const rows = 3000
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		p := mustLoad(t, ordersSpec, engine...)
		for _, layout := range []string{"ragged", "sparse"} {
			transform := func(first int, options ...host.CallOption) arrow.Record {
				return orPanic(p.Transform(t.Context(), orders(first, rows, 0), append(options, host.Layout("", layout))...))
			}
			whole := transform(1)
			want := fmt.Sprint(whole.Column(0))

			retained := transform(1)
			retained.Retain()
			retained.Release()
			parent := transform(1)
			column := parent.Column(0)
			column.Retain()
			parent.Release()
			parent = transform(1)
			slice := parent.NewSlice(0, rows)
			parent.Release()
			features := orPanic(p.TransformBatch(t.Context(), host.Record(orders(1, rows, 0)), host.Layout("", layout)))
			orPanic(features.Record()).Release()
			x := make([]float32, 4*rows)
			transform(1, host.Into("x", x)).Release()
			wantX := slices.Clone(x)

			for range 5 {
				defer transform(7).Release()
				transform(8).Release()
			}
			for i, kept := range []arrow.Array{whole.Column(0), retained.Column(0), column, slice.Column(0), orPanic(features.Record()).Column(0)} {
				if fmt.Sprint(kept) != want {
					t.Errorf("%s: result %d was changed by a later call", layout, i)
				}
			}
			if !slices.Equal(x, wantX) {
				t.Errorf("%s: a slice given to Into was changed by a later call", layout)
			}
		}
	})
}

func TestAReleasedRecordsMemoryIsReused(t *testing.T) {
	p := mustLoad(t, ordersSpec, host.Native())
	record := orders(1, 3000, 0)
	seen := map[*float32]bool{} // It also keeps the garbage collector from reusing any.
	const calls = 40
	for range calls {
		features := orPanic(p.Transform(t.Context(), record, host.Outputs("x")))
		seen[&features.Column(0).(*array.FixedSizeList).ListValues().(*array.Float32).Float32Values()[0]] = true
		features.Release()
	}
	if len(seen) == calls {
		t.Error("every call took new memory")
	}
}

func TestReleasedFeaturesLeaveOthersAsTheyWere(t *testing.T) {
	p := mustLoad(t, ordersSpec, host.Native())
	transform := func(first int, options ...host.CallOption) *host.Features {
		return orPanic(p.TransformBatch(t.Context(), host.Record(orders(first, 3000, 0)), options...))
	}
	x := make([]float32, 4*3000)
	transform(1, host.Into("x", x)).Release()
	twice := transform(1)
	twice.Release()
	twice.Release()
	kept := transform(1).Get("x").Float32s
	want := slices.Clone(kept)
	for range 5 {
		transform(7)
		transform(8).Release()
	}
	if !slices.Equal(kept, want) || !slices.Equal(x, want) {
		t.Error("a later call changed a result that was not released")
	}
}

func TestTheServingModuleServes(t *testing.T) {
	serving := host.Module(orPanic(os.ReadFile("../wasm/skewless-serve.wasm")))
	p := mustLoad(t, ordersSpec, serving)
	record := orders(1, 5000, 700)
	if !reflect.DeepEqual(outcome(t.Context(), p, record, true, nil), outcome(t.Context(), mustLoad(t, ordersSpec, host.Native()), record, true, nil)) {
		t.Error("its results are not the native ones")
	}
	orPanic(p.Describe(t.Context()))
	if err := p.Reload(t.Context(), []byte(ordersSpec)); err != nil {
		t.Error(err)
	}
	_, err := host.Fit(t.Context(), []byte(ordersSpec), []host.Batch{host.Record(record)}, host.FitOptions{}, serving)
	if err == nil || !strings.Contains(err.Error(), "use the full module") {
		t.Errorf("a fit in it gives the error %v", err)
	}
}
