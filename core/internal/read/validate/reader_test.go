package validate_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/core/internal/read/validate"
	"github.com/skewless/skewless/internal/raw"
)

// numeral is a JSON number, and field a CSV cell.
type (
	numeral string
	field   string
	absent  struct{}
)

func cellOf(cells *batch.Cells, value any) batch.Cell {
	text := func(tag batch.Tag, s string) batch.Cell {
		cells.Text = append(cells.Text, s...)
		return batch.Cell{Tag: tag, Bits: batch.Span(len(cells.Text)-len(s), len(cells.Text))}
	}
	switch v := value.(type) {
	case absent:
		return batch.Cell{}
	case float64:
		return batch.Cell{Tag: batch.Float, Bits: math.Float64bits(v)}
	case int:
		return batch.Cell{Tag: batch.Int, Bits: uint64(v)}
	case string:
		return text(batch.String, v)
	case numeral:
		return text(batch.Numeral, string(v))
	case field:
		return text(batch.Field, string(v))
	case []any:
		var items []batch.Cell
		for _, item := range v {
			items = append(items, cellOf(cells, item))
		}
		for _, item := range items {
			cells.ItemTags = append(cells.ItemTags, item.Tag)
			cells.ItemBits = append(cells.ItemBits, item.Bits)
		}
		return batch.Cell{Tag: batch.List, Bits: batch.Span(len(cells.ItemTags)-len(v), len(cells.ItemTags))}
	}
	return batch.Cell{Tag: batch.Null}
}

func chunkOf(values ...any) *batch.Chunk {
	chunk := &batch.Chunk{Rows: len(values), Stride: len(values)}
	for _, value := range values {
		cell := cellOf(&chunk.Cells, value)
		chunk.Cells.Tags = append(chunk.Cells.Tags, cell.Tag)
		chunk.Cells.Bits = append(chunk.Cells.Bits, cell.Bits)
	}
	return chunk
}

func newReader(t *testing.T, input string) (*validate.Reader, *validate.Recorder) {
	t.Helper()
	file, err := spec.Parse(`{"skewless": 1, "zones": {"Asia/Tokyo": {"changes": [], "offsets": [32400]}}, "inputs": {"v": `+input+`}}`, limit.Default)
	if err != nil {
		t.Fatal(err)
	}
	recorder := &validate.Recorder{}
	return validate.NewReader(file.Inputs[0], validate.Subject{Name: "v", Order: 1}, recorder, true), recorder
}

// read shows each row's values, and then the rules that were broken, each with its rows.
func read(t *testing.T, input string, chunk *batch.Chunk) string {
	t.Helper()
	reader, recorder := newReader(t, input)
	recorder.Start(chunk)
	reader.Read(chunk, 0)
	var rows []string
	for row := range chunk.Rows {
		var values []string
		for i, end := reader.Out.Row(row); i < end; i++ {
			values = append(values, spec.ValueOf(&reader.Out, i).String())
		}
		rows = append(rows, strings.Join(values, ","))
	}
	shown := strings.Join(rows, " ")
	for _, v := range recorder.Report().Violations {
		shown += "; " + v.Rule
		if v.Warning {
			shown += " warns"
		}
		for _, e := range v.Examples {
			shown += fmt.Sprint(" ", e.Row)
		}
	}
	return shown
}

func TestCellsAreReadAsTheDeclaredType(t *testing.T) {
	for _, c := range []struct {
		input  string
		values []any
		want   string
	}{
		{`{"type": "float32"}`, []any{1.5, 2, "3", numeral("4e0"), field("5"), nil, absent{}, "", "x", 1e39, numeral("1e39")}, "1.5 2 3 4 5 null null null null null null; type 8 9 10"},
		{`{"type": "int32"}`, []any{1.0, 1.5, 1 << 31, "-2147483648", []any{7}, []any{7, 8}}, "1 null null -2147483648 7 null; type 1 2 5"},
		{`{"type": "int64"}`, []any{numeral("9007199254740993"), 9007199254740994.0}, `"9007199254740993" null; type 1`},
		{`{"type": "uint64"}`, []any{"18446744073709551615", -1}, `"18446744073709551615" null; type 1`},
		{`{"type": "bool"}`, []any{"true", 0, 2}, "true false null; type 2"},
		{`{"type": "string"}`, []any{"007", field("8"), numeral("7"), ""}, `"007" "8" null null; type 2`},
		{`{"type": "string", "coerce": true}`, []any{7, numeral("1.50"), "a"}, `"7" "1.50" "a"`},
		{`{"type": "timestamp"}`, []any{"1970-01-02", 86400}, `"1970-01-02T00:00:00Z" null; type 1`},
		{`{"type": "timestamp", "unit": "s", "zone": "Asia/Tokyo"}`, []any{86400, "1970-01-02 09:00"}, `"1970-01-02T00:00:00Z" "1970-01-02T00:00:00Z"`},
		{`{"type": "int32", "default": 9, "missing": [-1, "NA"], "max": 5}`, []any{-1, "NA", nil, 6}, "9 9 9 6; max 3"},
		{`{"type": "string", "not_missing": ["empty"], "null_value": "None", "default": "?"}`, []any{"", nil, absent{}}, `"" "None" "?"`},
		{`{"type": "float64", "required": true, "finite": true, "warn": {"min": 0}}`, []any{nil, "x", math.Inf(1), -1}, `null null "Infinity" -1; finite 2; min warns 3; required 0; type 1`},
		{`{"type": "string", "values": ["é", "ab"], "max_length": 1}`, []any{"é", "ab", "c", nil}, `"é" "ab" "c" null; max_length 1; values 2`},
		{`{"type": "int32", "shape": [2, 2]}`, []any{[]any{[]any{1, 2}, []any{3, 4}}, []any{1}, nil}, "1,2,3,4 null,null,null,null null,null,null,null; shape 1"},
		{`{"type": "int32", "list": true, "separator": "|", "default": [9], "min_items": 1}`, []any{"1|2", 3, []any{}, nil}, "1,2 3  9; min_items 2"},
		{`{"type": "int32", "list": true, "max_items": 1}`, []any{[]any{1, "x"}}, "1,null; max_items 0; type 0"},
	} {
		if got := read(t, c.input, chunkOf(c.values...)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.input, got, c.want)
		}
	}
}

func TestTypedColumnsAreReadLikeCellsAndNeverChanged(t *testing.T) {
	values := []int64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}
	before := slices.Clone(values)
	source := batch.Source{Format: batch.Int64, Data: raw.Cast[byte](values), Valid: batch.Bitmap{Bytes: []byte{0xfd, 0x01}}}
	cells := chunkOf(0, nil, 2, 3, 4, 5, 6, 7, 8, nil)
	for _, kind := range []string{"int32", "int64", "float32", "float64"} {
		input := `{"type": "` + kind + `", "missing": [2], "default": -1, "max": 7}`
		typed := read(t, input, &batch.Chunk{Rows: 10, Sources: []batch.Source{source}})
		if want := "0 -1 -1 3 4 5 6 7 8 -1; max 8"; typed != want || read(t, input, cells) != want || !slices.Equal(values, before) {
			t.Errorf("%s: got %s from %v", kind, typed, values)
		}
	}
}

func TestOnlyATypedTimeWithoutAZoneIsLocal(t *testing.T) {
	for local, want := range map[bool]string{false: `"1970-01-01T09:00:00Z"`, true: `"1970-01-01T00:00:00Z"`} {
		source := batch.Source{Format: batch.Seconds, Data: raw.Cast[byte]([]int64{9 * 3600}), Local: local}
		if got := read(t, `{"type": "timestamp", "zone": "Asia/Tokyo"}`, &batch.Chunk{Rows: 1, Sources: []batch.Source{source}}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestALongListIsNotWrittenOverByTheNextChunk(t *testing.T) {
	reader, recorder := newReader(t, `{"type": "string", "list": true}`)
	long := chunkOf(slices.Repeat([]any{"a"}, 70_000))
	before := slices.Clone(long.Cells.ItemBits)
	for _, chunk := range []*batch.Chunk{long, chunkOf([]any{"other", nil})} {
		recorder.Start(chunk)
		reader.Read(chunk, 0)
	}
	if string(reader.Out.Bytes(0)) != "other" || !slices.Equal(long.Cells.ItemBits, before) {
		t.Error("the caller's cells were changed")
	}
}

func TestAReportCountsRowsOnceAndKeepsTheFirstExamples(t *testing.T) {
	reader, recorder := newReader(t, `{"type": "int32", "list": true, "max": 0}`)
	chunk := chunkOf([]any{1, 2}, []any{0}, []any{3})
	for range 4 {
		recorder.Start(chunk)
		reader.Read(chunk, 0)
	}
	report := recorder.Report()
	v := report.Violations[0]
	const want = `row 0: "v" is 1, expected at most 0 (here and in 7 more rows)`
	if report.Rows != 12 || report.InvalidRows != 8 || len(v.Examples) != 5 || v.Examples[4].Row != 6 || report.Err().Error() != want {
		t.Errorf("got %+v: %v", report, report.Err())
	}
	recorder.Reset()
	if recorder.Any() || recorder.Seen() != 0 {
		t.Errorf("a reset leaves %+v", recorder.Report())
	}
}
