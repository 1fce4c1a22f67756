package host_test

import (
	"encoding/json"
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

const nestedSpec = `{"skewless": 1, "inputs": {
	"rooms": {"type": "int64", "column": "user.home.rooms", "default": -1},
	"city": {"type": "string", "column": "user.city"},
	"prices": {"type": "float64", "list": true, "column": "cart[].price"},
	"skus": {"type": "string", "list": true, "column": "cart[].sku"},
	"deep": {"type": "float64", "list": true, "column": "orders[].items[].price"}},
	"outputs": ["rooms", "city", "prices", "skus", "deep"]}`

var nestedRows = []string{
	`{"user": {"city": "Oslo", "home": {"rooms": 3}}, "cart": [{"price": 1, "sku": "a"}, {"price": null, "sku": "b"}], "orders": [{"items": [{"price": 1}, {"price": 2}]}, {"items": [{"price": 3}]}]}`,
	`{"user": null, "cart": null, "orders": null}`,
	`{"user": {"city": null, "home": null}, "cart": [], "orders": [{"items": []}, {"items": [{"price": null}]}]}`,
	`{"user": {"city": "Rome", "home": {"rooms": null}}, "cart": [null, {"price": 4, "sku": null}], "orders": [{"items": [{"price": 5}]}]}`,
}

func nestedRecord(t *testing.T, listOf func(arrow.DataType) arrow.DataType) arrow.Record {
	field := func(name string, t arrow.DataType) arrow.Field {
		return arrow.Field{Name: name, Type: t, Nullable: true}
	}
	price := field("price", arrow.PrimitiveTypes.Float64)
	schema := arrow.NewSchema([]arrow.Field{
		field("user", arrow.StructOf(field("city", arrow.BinaryTypes.String), field("home", arrow.StructOf(field("rooms", arrow.PrimitiveTypes.Int32))))),
		field("cart", listOf(arrow.StructOf(price, field("sku", arrow.BinaryTypes.String)))),
		field("orders", listOf(arrow.StructOf(field("items", listOf(arrow.StructOf(price)))))),
	}, nil)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader("["+strings.Join(nestedRows, ",")+"]"))
	if err != nil {
		t.Fatal(err)
	}
	return record
}

// outputsOf spells every output, with its gaps.
func outputsOf(features *host.Features) (all []any) {
	for _, name := range features.Names() {
		f := features.Get(name)
		bits := make([]uint64, len(f.Float64s))
		for i, x := range f.Float64s {
			bits[i] = math.Float64bits(x)
		}
		all = append(all, string(orPanic(json.Marshal([]any{bits, append([]int64{}, f.Int64s...), f.Strings, f.RowSplits, append([]bool{}, f.Missing...)}))))
	}
	return all
}

func TestAnySliceOfArrowStructsGivesWhatItsJSONDoes(t *testing.T) {
	lists := []func(arrow.DataType) arrow.DataType{
		func(t arrow.DataType) arrow.DataType { return arrow.ListOf(t) },
		func(t arrow.DataType) arrow.DataType { return arrow.LargeListOf(t) },
	}
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		p := mustLoad(t, nestedSpec, engine...)
		for _, listOf := range lists {
			record := nestedRecord(t, listOf)
			whole := orPanic(p.TransformBatch(t.Context(), host.Record(record), host.AllowMissing()))
			if !slices.Equal(whole.Get("rooms").Int64s, []int64{3, -1, -1, -1}) || !slices.Equal(whole.Get("deep").RowSplits, []int32{0, 3, 3, 4, 5}) {
				t.Errorf("got %v", outputsOf(whole))
			}
			for start := range nestedRows {
				for end := start + 1; end <= len(nestedRows); end++ {
					got := orPanic(p.TransformBatch(t.Context(), host.Record(record.NewSlice(int64(start), int64(end))), host.AllowMissing()))
					want := orPanic(p.TransformBatch(t.Context(), host.JSON([]byte(strings.Join(nestedRows[start:end], "\n"))), host.AllowMissing()))
					if !reflect.DeepEqual(outputsOf(got), outputsOf(want)) {
						t.Errorf("rows %d to %d:\n got %v\nwant %v", start, end, outputsOf(got), outputsOf(want))
					}
				}
			}
		}
	})
}

// Arrow lets a null struct's members hold anything, and a null list cover items.
func TestWhatLiesUnderANullIsNotRead(t *testing.T) {
	structOf := func(name string, valid byte, member arrow.Array) arrow.Array {
		kind := arrow.StructOf(arrow.Field{Name: name, Type: member.DataType(), Nullable: true})
		return array.MakeFromData(array.NewData(kind, member.Len(), []*memory.Buffer{memory.NewBufferBytes([]byte{valid})}, []arrow.ArrayData{member.Data()}, array.UnknownNullCount, 0))
	}
	listOf := func(items arrow.Array, offsets ...int32) arrow.Array {
		buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.Int32Traits.CastToBytes(offsets))}
		return array.MakeFromData(array.NewData(arrow.ListOf(items.DataType()), len(offsets)-1, buffers, []arrow.ArrayData{items.Data()}, 0, 0))
	}
	items := listOf(structOf("price", 0b111, arrayOfJSON(arrow.PrimitiveTypes.Float64, `[1, 2, 3]`)), 0, 1, 2, 3)
	orders := listOf(structOf("items", 0b101, items), 0, 3)
	user := structOf("city", 0, arrayOfJSON(arrow.BinaryTypes.String, `["stale"]`))
	schema := arrow.NewSchema([]arrow.Field{{Name: "orders", Type: orders.DataType()}, {Name: "user", Type: user.DataType(), Nullable: true}}, nil)
	p := mustLoad(t, nestedSpec, host.Native())
	got := orPanic(p.TransformBatch(t.Context(), host.Record(array.NewRecord(schema, []arrow.Array{orders, user}, 1)), host.Outputs("deep", "city")))
	if !slices.Equal(got.Get("deep").Float64s, []float64{1, 3}) || !got.Get("city").Missing[0] {
		t.Errorf("got %v", outputsOf(got))
	}
}

func TestAColumnSpeltAsAPathWinsOverThePath(t *testing.T) {
	user := arrayOfJSON(arrow.StructOf(arrow.Field{Name: "city", Type: arrow.BinaryTypes.String}), `[{"city": "nested"}]`)
	flat := arrayOfJSON(arrow.BinaryTypes.String, `["flat"]`)
	schema := arrow.NewSchema([]arrow.Field{{Name: "user", Type: user.DataType()}, {Name: "user.city", Type: flat.DataType()}}, nil)
	p := mustLoad(t, nestedSpec, host.Native())
	got := orPanic(p.TransformBatch(t.Context(), host.Record(array.NewRecord(schema, []arrow.Array{user, flat}, 1)), host.Outputs("city")))
	if city := got.Get("city").Strings[0]; city != "flat" {
		t.Errorf("got %q", city)
	}
}

func TestGoValuesFollowTheRuleForNamesAndPaths(t *testing.T) {
	type item struct{ Price float64 }
	type request struct {
		SupportCalls int
		User         struct{ Home *struct{ Rooms int } }
		Cart         []item
	}
	row := request{SupportCalls: 4, Cart: []item{{2}, {5}}}
	row.User.Home = &struct{ Rooms int }{3}
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		p := mustLoad(t, `{"skewless": 1, "inputs": {"support_calls": {"type": "int64", "default": 0},
			"rooms": {"type": "int64", "column": "user.home.rooms", "default": 0}, "prices": {"type": "float64", "list": true, "column": "cart[].price"}},
			"outputs": ["support_calls", "rooms", "prices"]}`, engine...)
		got := orPanic(p.TransformBatch(t.Context(), host.Values(map[string]any{"instances": []request{row}}), host.Envelope("instances")))
		if got.Get("support_calls").Int64s[0] != 4 || got.Get("rooms").Int64s[0] != 3 || !slices.Equal(got.Get("prices").Float64s, []float64{2, 5}) {
			t.Errorf("got %v", outputsOf(got))
		}
		twice := host.Values(map[string]int{"SupportCalls": 1, "support_calls": 2})
		if _, err := p.TransformBatch(t.Context(), twice); err == nil {
			t.Error("two keys for one input were accepted")
		}
	})
}

func TestInferFollowsStructsAndTakesAColumnsZone(t *testing.T) {
	kind := arrow.StructOf(arrow.Field{Name: "at", Type: &arrow.TimestampType{Unit: arrow.Second, TimeZone: "America/Chicago"}})
	var rows []string
	for i := range 1000 {
		rows = append(rows, string(orPanic(json.Marshal(map[string]int{"at": 1_700_000_000 + 9973*i}))))
	}
	record := recordOf(t, kind, rows)
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		for _, b := range []arrow.Record{record, record.NewSlice(0, 100)} {
			draft := orPanic(host.Infer(t.Context(), []host.Batch{host.Record(b)}, host.InferOptions{}, engine...))
			if !strings.Contains(string(draft.Spec), `"v.at"`) || !strings.Contains(string(draft.Spec), "America/Chicago") {
				t.Fatalf("got %s", draft.Spec)
			}
			fitted := orPanic(host.Fit(t.Context(), draft.Spec, []host.Batch{host.Record(b)}, host.FitOptions{}, engine...))
			orPanic(mustLoad(t, string(fitted.Pipeline), engine...).TransformBatch(t.Context(), host.Record(b)))
		}
	})
}
