package dataset

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/raw"
)

// npyEncoder writes one column as a NumPy array. Its header holds the number of rows, so
// that is filled in last; a stream is held in a scratch file until then.
type npyEncoder struct {
	file, scratch *os.File
	field         arrow.Field
}

var npyTypes = map[arrow.Type]string{
	arrow.BOOL: "|b1", arrow.INT8: "|i1", arrow.INT16: "<i2", arrow.INT32: "<i4", arrow.INT64: "<i8",
	arrow.UINT8: "|u1", arrow.UINT16: "<u2", arrow.UINT32: "<u4", arrow.UINT64: "<u8",
	arrow.FLOAT32: "<f4", arrow.FLOAT64: "<f8", arrow.TIMESTAMP: "<M8",
}

// npyType returns the NumPy type of a column's values, and what follows the rows in its shape.
func npyType(field arrow.Field) (dtype, shape string, err error) {
	t := field.Type
	if list, ok := t.(*arrow.FixedSizeListType); ok {
		t = list.Elem()
		shape = fmt.Sprint(" ", list.Len())
	}
	dtype = npyTypes[t.ID()]
	if dtype == "" {
		return "", "", unwritable(".npy", field)
	}
	if time, ok := t.(*arrow.TimestampType); ok {
		dtype += "[" + time.Unit.String() + "]"
	}
	return dtype, shape, nil
}

func onlyField(schema *arrow.Schema) (arrow.Field, error) {
	if schema.NumFields() == 1 {
		return schema.Field(0), nil
	}
	var names []string
	for _, field := range schema.Fields() {
		names = append(names, field.Name)
	}
	return arrow.Field{}, fault.New(fault.Usage, "a .npy file holds one array, but there are %d outputs: %q", len(names), names).
		WithHint("Choose one with --outputs.")
}

func (*npyEncoder) encode(record arrow.Record) ([]byte, error) {
	field, err := onlyField(record.Schema())
	if err == nil {
		_, _, err = npyType(field)
	}
	if err != nil || record.NumRows() == 0 {
		return nil, err
	}
	rows := record.Column(0)
	width := 1
	values := rows
	if list, ok := rows.(*array.FixedSizeList); ok {
		start, end := bounds(list, 0)
		width = end - start
		values = array.NewSlice(list.ListValues(), int64(start), int64(start+width*rows.Len()))
		defer values.Release()
	}
	data, _ := valueMemory(values)
	if rows.NullN() == 0 && values.NullN() == 0 {
		return data, nil // It is the record's own memory, which the part keeps until it is written.
	}
	data = slices.Clone(data)
	for i := range values.Len() {
		switch id := values.DataType().ID(); {
		case values.IsValid(i) && rows.IsValid(i/width):
		case id == arrow.FLOAT32:
			raw.Cast[float32](data)[i] = core.NaN32()
		case id == arrow.FLOAT64:
			raw.Cast[float64](data)[i] = core.NaN64()
		case id == arrow.TIMESTAMP:
			raw.Cast[uint64](data)[i] = 1 << 63 // NaT
		default:
			return nil, fault.New(fault.Usage, "%q has missing values, which a .npy file of %s cannot hold", field.Name, values.DataType()).
				WithHint("Give them a default, or write another format.")
		}
	}
	return data, nil
}

// valueMemory returns the values of a fixed-width array and the size of each, which for a boolean is a byte.
func valueMemory(values arrow.Array) (data []byte, size int) {
	if values.Len() == 0 {
		return nil, 0
	}
	if flags, ok := values.(*array.Boolean); ok {
		data := make([]byte, flags.Len())
		for i := range data {
			if flags.Value(i) {
				data[i] = 1
			}
		}
		return data, 1
	}
	size = values.DataType().(arrow.FixedWidthDataType).BitWidth() / 8
	return values.Data().Buffers()[1].Bytes()[values.Data().Offset()*size:][:values.Len()*size], size
}

func (e *npyEncoder) header(rows int64) []byte {
	const start = "\x93NUMPY\x01\x00"
	const size = 128
	dtype, shape, _ := npyType(e.field) // checked by encode
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%d,%s), }", dtype, rows, shape)
	header := binary.LittleEndian.AppendUint16([]byte(start), uint16(size-len(start)-2))
	return fmt.Appendf(header, "%-*s\n", size-len(header)-1, text)
}

func (e *npyEncoder) begin(out io.Writer, schema *arrow.Schema) (err error) {
	e.field, err = onlyField(schema)
	if err != nil {
		return err
	}
	if e.file != nil {
		return writeAll(out, e.header(0))
	}
	e.scratch, err = scratchFile()
	return err
}

func (e *npyEncoder) write(out io.Writer, part *Part) error {
	if e.scratch != nil {
		out = e.scratch
	}
	return writeAll(out, part.data)
}

func (e *npyEncoder) end(out io.Writer, rows int64) error {
	if e.file != nil {
		_, err := e.file.WriteAt(e.header(rows), 0) // Append has flushed the first header
		return err
	}
	if err := writeAll(out, e.header(rows)); err != nil {
		return err
	}
	_, err := io.Copy(out, io.NewSectionReader(e.scratch, 0, 1<<62))
	return err
}
