package dataset

import (
	"bytes"
	"io"
	"strconv"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/core/inside/read/literal"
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

func (e *csvEncoder) begin(out io.Writer, schema *arrow.Schema) error {
	var header []byte
	for _, field := range schema.Fields() {
		names := []string{field.Name}
		if list, ok := field.Type.(*arrow.FixedSizeListType); ok {
			names = e.options.Slots[field.Name]
			if len(names) != int(list.Len()) {
				names = nil
				for i := range int(list.Len()) {
					names = append(names, field.Name+"["+strconv.Itoa(i)+"]")
				}
			}
		}
		for _, name := range names {
			header = append(e.appendText(header, name), e.separator)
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
	separator := []byte{e.separator}
	return printRows(record, func(dst []byte, row int) []byte {
		start := len(dst)
		for _, cells := range columns {
			dst = cells(dst, row)
		}
		if len(bytes.TrimLeft(dst[start:], column.View(separator))) == 0 { // or readers would skip it as blank
			dst = append(dst[:start], `""`+strings.Repeat(string(separator), max(len(dst)-start, 1))...)
		}
		dst[len(dst)-1] = '\n'
		return dst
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
		print = func(dst []byte, i int) []byte { return e.appendText(dst, texts.Value(i)) }
	} else if print == nil {
		nested := jsonPrinter(values)
		if nested == nil {
			return nil
		}
		var text []byte
		print = func(dst []byte, i int) []byte {
			text = nested(text[:0], i)
			return e.appendText(dst, column.View(text))
		}
	}
	return orNull(values, print, "")
}

func (e *csvEncoder) appendText(dst []byte, text string) []byte {
	guarded := !e.options.Verbatim && isFormula(text)
	quoted := text == "" || text[0] <= ' ' || text[len(text)-1] <= ' '
	for i := 0; i < len(text) && !quoted; i++ {
		// Spreadsheets in some locales split at semicolons, which could bare a formula.
		quoted = text[i] == e.separator || text[i] == '"' || text[i] == ';' || text[i] < ' '
	}
	if quoted {
		dst, text = append(dst, '"'), strings.ReplaceAll(text, `"`, `""`)
	}
	if guarded {
		dst = append(dst, '\'')
	}
	dst = append(dst, text...)
	if quoted {
		dst = append(dst, '"')
	}
	return dst
}

// isFormula reports whether a spreadsheet would compute the text. It would not a number or a lone sign.
func isFormula(text string) bool {
	text = strings.TrimLeft(text, blanks)
	if len(text) < 2 || strings.IndexByte("=+-@", text[0]) < 0 {
		return false
	}
	_, expected := literal.Float(column.ViewBytes(text), literal.Style{Decimal: '.'})
	return expected != "" || text[len(text)-1] > '9'
}
