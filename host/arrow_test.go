package host_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/skewless/skewless/host"
)

func recordOf(t testing.TB, dataType arrow.DataType, values []string) arrow.Record {
	t.Helper()
	a, _, err := array.FromJSON(memory.DefaultAllocator, dataType, strings.NewReader("["+strings.Join(values, ",")+"]"), array.WithUseNumber())
	if err != nil {
		t.Fatal(err)
	}
	return array.NewRecord(arrow.NewSchema([]arrow.Field{{Name: "v", Type: dataType, Nullable: true}}, nil), []arrow.Array{a}, -1)
}

// Any slice of any Arrow array must give what the same values do as JSON.
func TestArrowArraysAreReadAsTheirValues(t *testing.T) {
	p := arrow.PrimitiveTypes
	bin := arrow.BinaryTypes
	dictionary := func(index, value arrow.DataType) arrow.DataType {
		return &arrow.DictionaryType{IndexType: index, ValueType: value}
	}
	words := `"a" null "" "é😀" "longer-than-twelve-bytes"`
	lists := `["a",null] [] null ["b","c","d"]`
	cases := []struct {
		input, values string
		types         []arrow.DataType
	}{
		{`"type": "int32"`, `-128 null 127 0 5`, []arrow.DataType{p.Int8, p.Int16, p.Int32, p.Int64, p.Float32, p.Float64, dictionary(p.Uint8, p.Int64)}},
		{`"type": "float32", "default": 9`, `255 null 0`, []arrow.DataType{p.Uint8, p.Uint16, p.Uint32, p.Uint64, p.Float32, p.Float64, arrow.FixedWidthTypes.Float16}},
		{`"type": "float64"`, `-1.25 null 3.5`, []arrow.DataType{p.Float32, p.Float64, &arrow.Decimal128Type{Precision: 9, Scale: 2}}},
		{`"type": "int64"`, `9007199254740993 null -1`, []arrow.DataType{p.Int64}},
		{`"type": "uint64"`, `18446744073709551615 null`, []arrow.DataType{p.Uint64}},
		{`"type": "bool"`, `true null false true true`, []arrow.DataType{arrow.FixedWidthTypes.Boolean}},
		{`"type": "float32"`, `null`, []arrow.DataType{arrow.Null}},
		{`"type": "string"`, words, []arrow.DataType{bin.String, bin.LargeString, bin.StringView, dictionary(p.Int32, bin.String)}},
		{`"type": "string", "default": "none"`, words, []arrow.DataType{bin.String}},
		{`"type": "timestamp"`, `"1969-12-31" null "2024-02-29"`, []arrow.DataType{p.Date32, p.Date64, arrow.FixedWidthTypes.Timestamp_s, arrow.FixedWidthTypes.Timestamp_ns}},
		{`"type": "string", "list": true`, lists, []arrow.DataType{arrow.ListOf(bin.String), arrow.LargeListOf(bin.LargeString), arrow.ListOf(dictionary(p.Int8, bin.String))}},
		{`"type": "bool", "list": true`, `[true,false,true] [] null [false]`, []arrow.DataType{arrow.ListOf(arrow.FixedWidthTypes.Boolean)}},
		{`"type": "float32", "shape": [2]`, `[1,2] [null,4] [5,6]`, []arrow.DataType{arrow.FixedSizeListOf(2, p.Float32), arrow.ListOf(p.Int16)}},
		{`"type": "int32", "shape": [2, 2]`, `[[1,2],[3,4]] [[5,6],[7,8]]`, []arrow.DataType{arrow.FixedSizeListOf(2, arrow.FixedSizeListOf(2, p.Int8))}},
	}
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		for _, c := range cases {
			pipeline := mustLoad(t, `{"skewless": 1, "inputs": {"v": {`+c.input+`}}, "outputs": [{"name": "v", "allow_missing": true}]}`, engine...)
			some := strings.Fields(c.values)
			values := make([]string, 600)
			for i := range values {
				values[i] = some[(i+i/7)%len(some)]
			}
			for _, dataType := range c.types {
				record := recordOf(t, dataType, values)
				for _, slice := range [][2]int{{0, 600}, {3, 517}, {9, 10}, {1, 2}, {5, 5}} {
					rows := ""
					for _, value := range values[slice[0]:slice[1]] {
						rows += `{"v": ` + value + "}\n"
					}
					want, wantErr := pipeline.TransformBatch(t.Context(), host.JSON([]byte(rows)))
					got, err := pipeline.TransformBatch(t.Context(), host.Record(record.NewSlice(int64(slice[0]), int64(slice[1]))))
					if err := errors.Join(err, wantErr); err != nil {
						t.Fatalf("%s %v: %v", dataType, slice, err)
					}
					if fmt.Sprint(got.Get("v")) != fmt.Sprint(want.Get("v")) {
						t.Fatalf("%s %v gives\n%.300v, want\n%.300v", dataType, slice, fmt.Sprint(got.Get("v")), fmt.Sprint(want.Get("v")))
					}
				}
				if !array.RecordEqual(record, recordOf(t, dataType, values)) {
					t.Fatalf("%s: the caller's record has changed", dataType)
				}
			}
		}
	})
}

const everyOutput = `{"skewless": 1,
  "inputs": {"n": {"type": "int64"}, "b": {"type": "bool"}, "s": {"type": "string"}, "l": {"type": "string", "list": true}},
  "features": {"ids": {"op": "lookup", "input": "l", "vocabulary": ["a", "b"]}, "hot": {"op": "one_hot", "input": "ids"}},
  "outputs": [{"name": "n", "allow_missing": true}, "b", "s", "l", "hot",
    {"name": "padded", "from": "ids", "layout": "padded"}, {"name": "sparse", "from": "hot", "layout": "sparse"}]}`

func TestOutputsBecomeArrowArrays(t *testing.T) {
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		features, err := mustLoad(t, everyOutput, engine...).TransformBatch(t.Context(), host.Values([]map[string]any{
			{"n": 1, "b": true, "s": "x", "l": []string{"b", "a"}}, {"b": false},
		}))
		if err != nil {
			t.Fatal(err)
		}
		record, err := features.Record()
		if err != nil {
			t.Fatal(err)
		}
		defer record.Release()
		text, err := record.MarshalJSON()
		var got, want any
		err = errors.Join(err, json.Unmarshal(text, &got), json.Unmarshal([]byte(`[
			{"n": 1, "b": true, "s": "x", "l": ["b", "a"], "hot": [1, 1], "padded": [1, 0], "sparse": {"indices": [0, 1], "values": [1, 1]}},
			{"n": null, "b": false, "s": null, "l": [], "hot": [0, 0], "padded": [-1, -1], "sparse": {"indices": [], "values": []}}]`), &want))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %s, %v", text, err)
		}
	})
}

func TestAColumnOfAnotherTypeIsRefusedOnlyIfNeeded(t *testing.T) {
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		p := mustLoad(t, `{"skewless": 1, "inputs": {"v": {"type": "float32"}, "w": {"type": "float32", "default": 1}}, "outputs": ["v", "w"]}`, engine...)
		record := recordOf(t, arrow.FixedWidthTypes.MonthInterval, []string{`{"months": 1}`})
		if _, err := p.Transform(t.Context(), record); err == nil || !strings.Contains(err.Error(), `the column "v" has the Arrow type month_interval`) {
			t.Errorf("got %v", err)
		}
		if _, err := p.Transform(t.Context(), record, host.Outputs("w")); err != nil {
			t.Error(err)
		}
	})
}

func TestTheReturnedRecordActsAsArrowsOwn(t *testing.T) {
	p := mustLoad(t, `{"skewless": 1, "inputs": {"v": {"type": "int32"}}, "outputs": ["v"]}`, host.Native())
	given := recordOf(t, arrow.PrimitiveTypes.Int32, []string{"1", "2", "3"})
	got := orPanic(p.Transform(t.Context(), given))
	other := recordOf(t, arrow.PrimitiveTypes.Int32, []string{"7", "8", "9"})
	if !array.RecordEqual(got, given) || !array.RecordEqual(got.NewSlice(1, 3), given.NewSlice(1, 3)) ||
		!array.RecordEqual(orPanic(got.SetColumn(0, other.Column(0))), other) || got.ColumnName(0) != "v" || !strings.Contains(fmt.Sprint(got), "[1 2 3]") {
		t.Fatalf("got %v", got)
	}
}

func TestEveryHalfFloatIsReadExactly(t *testing.T) {
	all := make([]uint16, 1<<16)
	for i := range all {
		all[i] = uint16(i)
	}
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.Uint16Traits.CastToBytes(all))}
	halves := array.MakeFromData(array.NewData(arrow.FixedWidthTypes.Float16, len(all), buffers, nil, 0, 0))
	record := array.NewRecord(arrow.NewSchema([]arrow.Field{{Name: "v", Type: halves.DataType()}}, nil), []arrow.Array{halves}, -1)
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		p := mustLoad(t, `{"skewless": 1, "inputs": {"v": {"type": "float64"}}, "outputs": ["v"]}`, engine...)
		features := orPanic(p.TransformBatch(t.Context(), host.Record(record), host.AllowMissing(), host.AllowInfinite()))
		for bits, got := range features.Get("v").Float64s {
			// This is IEEE 754's definition of binary16.
			exponent := bits >> 10 & 31
			fraction := float64(bits & 1023)
			want := math.Ldexp(1024+fraction, exponent-25)
			switch {
			case exponent == 0:
				want = math.Ldexp(fraction, -24)
			case exponent == 31 && fraction == 0:
				want = math.Inf(1)
			case exponent == 31:
				want = math.NaN()
			}
			want = math.Copysign(want, float64(1-2*(bits>>15)))
			if math.Float64bits(got) != math.Float64bits(want) && !(math.IsNaN(got) && math.IsNaN(want)) {
				t.Fatalf("%#x is %v, expected %v", bits, got, want)
			}
		}
	})
}

func TestDurationsAreSeconds(t *testing.T) {
	p := mustLoad(t, `{"skewless": 1, "inputs": {"v": {"type": "float64"}}, "outputs": ["v"]}`, host.Native())
	for unit, want := range map[arrow.TimeUnit]float64{arrow.Second: -1500, arrow.Millisecond: -1.5, arrow.Microsecond: -0.0015, arrow.Nanosecond: -0.0000015} {
		features := orPanic(p.TransformBatch(t.Context(), host.Record(recordOf(t, &arrow.DurationType{Unit: unit}, []string{"-1500"}))))
		if got := features.Get("v").Float64s[0]; got != want {
			t.Errorf("-1500 %s is %v", unit, got)
		}
	}
}

// Noon in Chicago is 18:00 UTC in January.
func TestTimesWithoutAZoneAreReadInTheInputs(t *testing.T) {
	const noon, sixHours = 1705320000, 6 * 3600
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		p := mustLoad(t, `{"skewless": 1, "inputs": {"v": {"type": "timestamp", "zone": "America/Chicago"}, "n": {"type": "int32"}}, "outputs": ["v"]}`, engine...)
		for zone, want := range map[string]int64{"": noon + sixHours, "UTC": noon} {
			row := host.Record(recordOf(t, &arrow.TimestampType{Unit: arrow.Second, TimeZone: zone}, []string{fmt.Sprint(noon)}))
			inBatch := orPanic(p.TransformBatch(t.Context(), row))
			inContext := orPanic(p.TransformBatch(t.Context(), host.JSON([]byte(`{"n": 1}`)), host.Context(row)))
			a := inBatch.Get("v").Int64s[0]
			b := inContext.Get("v").Int64s[0]
			if a != want*1e6 || b != want*1e6 {
				t.Errorf("with the zone %q: %d in a batch and %d in a context, expected %d seconds", zone, a, b, want)
			}
		}
	})
}

func TestLongDocumentsDoNotSwellTheModule(t *testing.T) {
	rt := orPanic(host.NewRuntime(t.Context(), host.MemoryBudget(64<<20)))
	defer func() { _ = rt.Close(t.Context()) }()
	p := orPanic(rt.Load(t.Context(), []byte(`{"skewless": 1, "inputs": {"v": {"type": "string"}},
		"features": {"words": {"op": "split", "input": "v"}, "ids": {"op": "hash", "input": "words", "buckets": 64}, "x": {"op": "one_hot", "input": "ids"}},
		"outputs": ["x"]}`)))
	document := `"` + strings.Repeat("a few short words ", 12_000) + `"`
	record := recordOf(t, arrow.BinaryTypes.String, slices.Repeat([]string{document}, 238)) // 51 MB
	if _, err := p.Transform(t.Context(), record); err != nil || rt.MemoryUsed() > 48<<20 {
		t.Errorf("the module holds %d MiB: %v", rt.MemoryUsed()>>20, err)
	}
}
