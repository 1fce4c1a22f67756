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

	"github.com/skewless/skewless/core"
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
	r, err := dataset.Open([]string{path}, dataset.Options{Decode: core.TextOptions{Expected: f.names()}})
	if err != nil {
		return json.Value{}, err
	}
	defer r.Close()
	statistics, err := Gather(ctx, r, nil, Options{Limits: limits})
	if err != nil {
		return json.Value{}, err
	}
	inputs, err := f.inputs(statistics)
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

func (f *joinedFile) names() []string {
	names := make([]string, len(f.columns))
	for j, column := range f.columns {
		names[j] = column.name
	}
	return names
}

// inputs declares the columns that are used.
func (f *joinedFile) inputs(statistics *Statistics) (json.Value, error) {
	file := f.entry.Get("file").Text()
	if statistics.Rows() == 0 {
		return json.Value{}, fault.New(fault.Spec, "the table's file %q has no whole rows", file)
	}
	names := statistics.Columns()
	for c := f.entry.Get("types").Walk(); c.Next(); {
		if _, err := findColumn(c.Key.Text(), names); err != nil {
			return json.Value{}, err
		}
	}
	var inputs json.Builder
	for _, column := range f.columns {
		place, err := findColumn(column.name, names)
		if err != nil {
			return json.Value{}, err
		}
		stated := column.input
		if kind := f.entry.Get("types").Get(column.name); kind.Exists() && kind.Text() != stated.Get("type").Text() {
			stated = json.Members("type", kind)
		}
		text, err := statistics.InferInput(place)
		// Where a column can be read in two ways, the reading of its rows names the first such value.
		if err != nil && !stated.Exists() {
			return json.Value{}, fault.New(fault.Spec, "the column %q of %q has dates or numbers that can be read in two ways", column.name, file).
				WithHint("Write dates as 2024-01-31, and numbers with a decimal point and no mark for thousands.")
		}
		inferred, _ := json.Parse(string(text)) // Without text, nothing is inferred.
		inputs.Add(column.name, columnInput(stated, inferred).With("required", column.isKey))
	}
	return inputs.Object(), nil
}

// columnInput reads a column as is stated, by the table's "types" or by the input that is looked up in it, and otherwise as was inferred.
func columnInput(stated, inferred json.Value) json.Value {
	option := func(key string) json.Value {
		if stated.Get(key).Exists() {
			return stated.Get(key)
		}
		return inferred.Get(key)
	}
	input := json.Members("type", option("type"), "missing", gapWords(inferred))
	switch option("type").Text() {
	case "string", "":
		return json.Members("type", "string", "coerce", true)
	case "timestamp":
		return input.With("date_order", option("date_order")).With("unit", option("unit")).With("zone", option("zone"))
	case "bool":
		return input
	}
	return input.With("decimal", option("decimal"))
}

// findColumn returns the place of a name among a table's, which may spell it in another way.
func findColumn(name string, names []string) (int, error) {
	place := slices.Index(names, name)
	if place < 0 {
		place = slices.IndexFunc(names, core.NeedsOneOf([]string{name}))
	}
	if place < 0 {
		return 0, fault.New(fault.Spec, "the table has no column %q", name).WithHint("%s", fault.Choose(name, names))
	}
	return place, nil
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
	lists := make([][]byte, len(f.columns))
	for j := range lists {
		lists[j] = []byte("[")
	}
	spec := json.Members("skewless", 1, "inputs", inputs, "outputs", f.names(), "zones", f.zones)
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
	features, err := p.TransformBatch(ctx, rows, host.AllowMissing(), host.AllowInfinite())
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
