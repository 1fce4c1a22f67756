package test

import (
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/skewless/skewless/host"
)

// These are the forms of batch that testdata/cases/names.json cannot hold.

const calls = `{"skewless": 1, "inputs": {"age": {"type": "int32", "default": 0}, "support_calls": {"type": "int32", "default": -1}},
	"features": {"x": {"op": "concat", "inputs": ["age", "support_calls"]}}, "outputs": ["x"]}`

// recordOf returns one row in which the columns hold 1, 2 and so on.
func recordOf(names ...string) host.Batch {
	var fields []arrow.Field
	var columns []arrow.Array
	for i, name := range names {
		builder := array.NewInt64Builder(memory.DefaultAllocator)
		builder.Append(int64(i + 1))
		fields = append(fields, arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Int64})
		columns = append(columns, builder.NewArray())
	}
	return host.Record(array.NewRecord(arrow.NewSchema(fields, nil), columns, 1))
}

// exampleOf is like recordOf, for a tf.Example.
func exampleOf(names ...string) host.Batch {
	field := func(number protowire.Number, contents []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), contents)
	}
	var features []byte
	for i, name := range names {
		value := field(2, field(3, field(1, []byte{byte(i + 1)})))
		features = append(features, field(1, append(field(1, []byte(name)), value...))...)
	}
	return host.Examples(field(1, features))
}

func mapOf(names ...string) host.Batch {
	row := map[string]int{}
	for i, name := range names {
		row[name] = i + 1
	}
	return host.Values(row)
}

func TestEveryFormOfBatchHasOneRuleForNames(t *testing.T) {
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		p := load(t, []byte(calls), engine)
		for form, batchOf := range map[string]func(...string) host.Batch{"Arrow": recordOf, "tf.Example": exampleOf, "Go values": mapOf} {
			got, err := p.TransformBatch(t.Context(), batchOf("Age", "SupportCalls", "x", "trace"))
			if err != nil || !slices.Equal(got.Get("x").Float32s, []float32{1, 2}) {
				t.Errorf("%s: got %v, %v", form, got, err)
			}
			for names, parts := range map[string][]string{
				"age Age":          {`"age"`, `"Age"`, "both"},
				"age suport_calls": {`"support_calls"`, `"suport_calls"`, "Did you mean"},
				"instances":        {`"instances"`, `"age"`},
			} {
				_, err := p.TransformBatch(t.Context(), batchOf(strings.Fields(names)...))
				if err == nil || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(err.Error(), part) }) {
					t.Errorf("%s with %s: got %v", form, names, err)
				}
			}
		}
		type untagged struct{ Age, SupportCalls int }
		if got := must(p.TransformBatch(t.Context(), host.Values(untagged{31, 2}))).Get("x").Float32s; !slices.Equal(got, []float32{31, 2}) {
			t.Errorf("a struct gives %v", got)
		}
	})
}

func TestAStructColumnIsReadByItsPaths(t *testing.T) {
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		p := load(t, []byte(`{"skewless": 1, "outputs": ["age", "sku"], "inputs": {
			"age": {"type": "int32", "column": "user.age", "default": -1},
			"sku": {"type": "string", "column": "cart[].sku", "list": true}}}`), engine)
		schema := arrow.NewSchema([]arrow.Field{
			{Name: "User", Type: arrow.StructOf(arrow.Field{Name: "Age", Type: arrow.PrimitiveTypes.Int64, Nullable: true}), Nullable: true},
			{Name: "cart", Type: arrow.ListOf(arrow.StructOf(arrow.Field{Name: "sku", Type: arrow.BinaryTypes.String, Nullable: true})), Nullable: true},
		}, nil)
		const rows = `[{"User": {"Age": 61}, "cart": [{"sku": null}, {"sku": "a"}]}, {"User": null, "cart": null}]`
		record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
		got := must(p.TransformBatch(t.Context(), host.Record(must(record, err))))
		sku := got.Get("sku")
		if !slices.Equal(got.Get("age").Int32s, []int32{61, -1}) || !slices.Equal(sku.Strings, []string{"", "a"}) || !slices.Equal(sku.Missing, []bool{true, false}) {
			t.Errorf("got %+v and %+v", got.Get("age"), sku)
		}
	})
}

func TestElementsOfAListOfStructs(t *testing.T) {
	cart := arrow.ListOf(arrow.StructOf(arrow.Field{Name: "price", Type: arrow.PrimitiveTypes.Int64, Nullable: true}))
	schema := arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64}, {Name: "cart", Type: cart, Nullable: true}}, nil)
	const rows = `[{"n": 1, "cart": [{"price": 5}, {"price": null}, {"price": 7}]}, {"n": 2, "cart": null}, {"n": 3, "cart": [{"price": 9}]}]`
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
	batch := host.Record(must(record, err))
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		for path, want := range map[string][]int32{
			"cart[0].price":  {5, -1, 9},
			"cart[1].price":  {-1, -1, -1},
			"cart[-1].price": {7, -1, 9},
			"cart.price":     nil, // It is refused, and so is the next.
			"n.price":        nil,
		} {
			p := load(t, []byte(`{"skewless": 1, "outputs": ["v", "all"], "inputs": {
				"v": {"type": "int32", "column": "`+path+`", "default": -1},
				"all": {"type": "int32", "column": "cart[].price", "list": true}}}`), engine)
			got, err := p.TransformBatch(t.Context(), batch, host.AllowMissing())
			if (err != nil) != (want == nil) || err == nil && !slices.Equal(got.Get("v").Int32s, want) {
				t.Errorf("%s: got %v, %v", path, got, err)
			}
		}
	})
}

func TestAFitReadsRowsAsATransformDoes(t *testing.T) {
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		spec := []byte(strings.ReplaceAll(standardize, `"v"`, `"user.age"`))
		fit := func(rows string) ([]byte, error) {
			fitted, err := host.Fit(t.Context(), spec, []host.Batch{host.JSON([]byte(rows))}, host.FitOptions{Statistics: true}, engine...)
			if err != nil {
				return nil, err
			}
			return fitted.Pipeline, nil
		}
		flat := must(fit(`{"user.age": 1} {"user.age": 2} {"user.age": 6}`))
		if nested := must(fit(`{"user": {"age": 1}} {"User.Age": 2, "x": 9} {"USER": {"AGE": 6}}`)); !slices.Equal(nested, flat) {
			t.Errorf("got %s\nwant %s", nested, flat)
		}
		if _, err := fit(`{"user": {"age": 1}} {"user": {"aeg": 2}}`); err == nil || !strings.Contains(err.Error(), `Did you mean "user.age"?`) {
			t.Errorf("got %v", err)
		}
	})
}
