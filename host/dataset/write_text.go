package dataset

import (
	"bytes"
	"io"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/internal/raw"
)

// jsonEncoder writes one object for each row.
type jsonEncoder struct {
	plain
	array bool
}

func (e *jsonEncoder) begin(out io.Writer, _ *arrow.Schema) error { return e.inArray(out, "[") }
func (e *jsonEncoder) end(out io.Writer, _ int64) error           { return e.inArray(out, "\n]\n") }

func (e *jsonEncoder) inArray(out io.Writer, text string) error {
	if !e.array {
		return nil
	}
	return writeAll(out, []byte(text))
}

func (e *jsonEncoder) encode(record arrow.Record) ([]byte, error) {
	object, unknown := objectPrinter(record.Schema().Fields(), record.Columns())
	if object == nil {
		return nil, unwritable("JSON", unknown)
	}
	return printRows(record, func(dst []byte, row int) []byte {
		switch {
		case !e.array:
			return append(object(dst, row), '\n')
		case row > 0:
			dst = append(dst, ',')
		}
		return object(append(dst, '\n'), row)
	}), nil
}

// printRows sizes its buffer by the first rows, so that it seldom grows.
func printRows(record arrow.Record, print printer) []byte {
	const sampled = 32
	var text []byte
	rows := int(record.NumRows())
	for row := range rows {
		if row == sampled {
			text = append(make([]byte, 0, (len(text)+len(text)/8)/sampled*rows), text...)
		}
		text = print(text, row)
	}
	return text
}

// csvEncoder gives each value of a fixed-size list a column, and writes other lists as JSON.
type csvEncoder struct {
	plain
	separator byte
	options   WriteOptions
}

func (e *csvEncoder) style() core.CSVStyle {
	return core.CSVStyle{Separator: e.separator, Verbatim: e.options.Verbatim}
}

func (e *csvEncoder) begin(out io.Writer, schema *arrow.Schema) error {
	var header []byte
	for _, field := range schema.Fields() {
		if list, ok := field.Type.(*arrow.FixedSizeListType); ok {
			header = e.style().AppendVectorHeader(header, field.Name, int(list.Len()), e.options.Slots[field.Name])
		} else {
			header = append(e.style().AppendText(header, field.Name), e.separator)
		}
	}
	if len(header) > 0 {
		header[len(header)-1] = '\n'
	}
	return writeAll(out, header)
}

func (e *csvEncoder) encode(record arrow.Record) ([]byte, error) {
	columns := make([]printer, record.NumCols())
	for j, values := range record.Columns() {
		columns[j] = e.cells(values)
		if columns[j] == nil {
			return nil, unwritable("CSV", record.Schema().Field(j))
		}
	}
	return printRows(record, func(dst []byte, row int) []byte {
		start := len(dst)
		for _, cells := range columns {
			dst = cells(dst, row)
		}
		return e.style().EndRow(dst, start)
	}), nil
}

// cells returns a printer that puts a separator after each cell.
func (e *csvEncoder) cells(values arrow.Array) printer {
	list, ok := values.(*array.FixedSizeList)
	if !ok {
		cell := e.cell(values)
		if cell == nil {
			return nil
		}
		return func(dst []byte, i int) []byte { return append(cell(dst, i), e.separator) }
	}
	cell := e.cell(list.ListValues())
	if cell == nil {
		return nil
	}
	run := runPrinter(list.ListValues(), cell, e.separator)
	return func(dst []byte, i int) []byte {
		start, end := list.ValueOffsets(i)
		if list.IsNull(i) {
			return append(dst, bytes.Repeat([]byte{e.separator}, int(end-start))...)
		}
		return run(dst, int(start), int(end))
	}
}

func (e *csvEncoder) cell(values arrow.Array) printer {
	print := barePrinter(values)
	if texts, ok := values.(textArray); ok {
		print = func(dst []byte, i int) []byte { return e.style().AppendText(dst, texts.Value(i)) }
	} else if print == nil {
		nested := jsonPrinter(values)
		if nested == nil {
			return nil
		}
		var text []byte
		print = func(dst []byte, i int) []byte {
			text = nested(text[:0], i)
			return e.style().AppendText(dst, raw.View(text))
		}
	}
	return orNull(values, print, "")
}
