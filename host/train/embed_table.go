package train

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/internal/json"
)

// read returns the table as a pipeline holds it. The file goes through a pipeline of its own, whose
// inputs are the table's columns, so its values are read and checked as those of any batch are.
func (f *joinedFile) read(ctx context.Context, dir string, limits host.Limits) (json.Value, error) {
	path, err := f.path(dir)
	if err != nil {
		return json.Value{}, err
	}
	r, err := dataset.Open([]string{path}, dataset.Options{})
	if err != nil {
		return json.Value{}, err
	}
	defer r.Close()
	draft, err := Infer(ctx, r, host.InferOptions{}, Options{Limits: limits})
	if err != nil {
		return json.Value{}, err
	}
	inputs, err := f.inputs(draft)
	if err != nil {
		return json.Value{}, err
	}
	r.Rewind(nil)
	lists, err := f.readColumns(ctx, r, inputs, limits)
	if err != nil {
		return json.Value{}, err
	}

	var types, columns json.Builder
	for j, column := range f.columns {
		types.Add(column.name, inputs.Get(column.name).Get("type"))
		columns.Add(column.name, json.Raw(lists[j]))
	}
	table := f.entry.With("file", json.Value{}).With("types", types.Object())
	return table.With("columns", columns.Object()), nil
}

// inputs declares each column: as the table's "types" say, else as the input that is looked up in it, else as inferred.
func (f *joinedFile) inputs(draft *host.Draft) (json.Value, error) {
	spec, err := json.Parse(string(draft.Spec))
	if err != nil {
		return json.Value{}, err
	}
	var names []string
	for _, choice := range draft.Columns {
		names = append(names, choice.Name)
	}
	for c := f.entry.Get("types").Walk(); c.Next(); {
		if !slices.Contains(names, c.Key.Text()) {
			return json.Value{}, noColumn(c.Key.Text(), names)
		}
	}
	var inputs json.Builder
	for _, column := range f.columns {
		if !slices.Contains(names, column.name) {
			return json.Value{}, noColumn(column.name, names)
		}
		inferred := inferredInput(spec, column.name)
		kind := json.Of("string")
		for _, stated := range []json.Value{inferred.Get("type"), column.input.Get("type"), f.entry.Get("types").Get(column.name)} {
			if stated.Exists() {
				kind = stated
			}
		}
		input := json.Members("type", kind, "required", column.isKey)
		switch kind.Text() {
		case "string":
			input = input.With("coerce", true)
		case "timestamp":
			input = input.With("date_order", inferred.Get("date_order")).With("missing", gapWords(inferred))
		case "bool":
			input = input.With("missing", gapWords(inferred))
		default:
			input = input.With("decimal", inferred.Get("decimal")).With("missing", gapWords(inferred))
		}
		inputs.Add(column.name, input)
	}
	return inputs.Object(), nil
}

func noColumn(name string, names []string) error {
	return fault.New(fault.Spec, "the table has no column %q", name).WithHint("%s", fault.Choose(name, names))
}

func inferredInput(spec json.Value, column string) json.Value {
	for c := spec.Get("inputs").Walk(); c.Next(); {
		if c.Value.Get("column").Text() == column || c.Key.Text() == column {
			return c.Value
		}
	}
	return json.Value{}
}

// gapWords returns the words that stand for a gap. A number that infer takes for one stays a value in a table.
func gapWords(input json.Value) json.Value {
	var words []string
	for c := input.Get("missing").Walk(); c.Next(); {
		if c.Value.Kind() == json.String {
			words = append(words, c.Value.Text())
		}
	}
	return json.If(words != nil, words)
}

// readColumns returns the text of a JSON list for each column.
func (f *joinedFile) readColumns(ctx context.Context, r *dataset.Reader, inputs json.Value, limits host.Limits) ([][]byte, error) {
	names := make([]string, len(f.columns))
	lists := make([][]byte, len(f.columns))
	for j, column := range f.columns {
		names[j] = column.name
		lists[j] = []byte("[")
	}
	spec := json.Members("skewless", 1, "inputs", inputs, "outputs", names)
	p, err := host.Load(ctx, []byte(spec.String()), host.Native(), host.WithLimits(limits))
	if err != nil {
		return nil, err
	}
	defer p.Close(ctx)
	err = dataset.Map(ctx, r, 1, func(_ int, b *dataset.Block) (arrow.Record, error) {
		return transformBlock(ctx, p, b)
	}, func(_ *dataset.Block, record arrow.Record) error {
		defer record.Release()
		for j, values := range record.Columns() {
			for i := range values.Len() {
				if len(lists[j]) > 1 {
					lists[j] = append(lists[j], ',')
				}
				lists[j] = appendValue(lists[j], values, i)
			}
		}
		return nil
	})
	for j := range lists {
		lists[j] = append(lists[j], ']')
	}
	return lists, err
}

func appendValue(dst []byte, values arrow.Array, i int) []byte {
	if values.IsNull(i) {
		return append(dst, "null"...)
	}
	switch values := values.(type) {
	case *array.String:
		return json.AppendString(dst, values.Value(i))
	case *array.Timestamp:
		return strconv.AppendQuote(dst, time.UnixMicro(int64(values.Value(i))).UTC().Format(time.RFC3339Nano))
	case *array.Float32:
		return appendFloat(dst, float64(values.Value(i)), 32)
	case *array.Float64:
		return appendFloat(dst, values.Value(i), 64)
	}
	return append(dst, values.ValueStr(i)...)
}

func appendFloat(dst []byte, x float64, bits int) []byte {
	if math.IsNaN(x) {
		return append(dst, "null"...)
	}
	return json.AppendFloat(dst, x, bits)
}

func transformBlock(ctx context.Context, p *host.Pipeline, b *dataset.Block) (arrow.Record, error) {
	rows := host.Text(b.Data, b.Decode.SkippingEmptyRows())
	if b.Record != nil {
		rows = host.Record(b.Record)
	}
	features, err := p.TransformBatch(ctx, rows, host.AllowMissing())
	if invalid, ok := errors.AsType[*host.InvalidError](err); ok {
		var placed Tally
		placed.Rows = int(b.FirstRow)
		placed.file = b.File
		placed.Add(b, invalid.Report)
		return nil, placed.Err()
	}
	if err != nil {
		return nil, inFile(b.File, err)
	}
	return features.Record()
}
