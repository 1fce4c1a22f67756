package host

import (
	"math"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/column"
)

func columnNames(schema *arrow.Schema) []string {
	names := make([]string, schema.NumFields())
	for i := range names {
		names[i] = schema.Field(i).Name
	}
	return names
}

// columnsNamed returns the indexes of names that the schema has.
func columnsNamed(schema *arrow.Schema, names []string) ([]int, error) {
	indexes := make([]int, len(names))
	for i, name := range names {
		at := schema.FieldIndices(name)
		if len(at) != 1 {
			return nil, fault.New(CodeData, "the record has %d columns named %q", len(at), name)
		}
		indexes[i] = at[0]
	}
	return indexes, nil
}

// recordChunker describes some rows of a record as a chunk. It copies only what the core
// has no format for: 64-bit offsets, dictionaries, views and decimals.
type recordChunker struct {
	current, row batch.Chunk
	copies       []columnCopy
}

type columnCopy struct {
	data, text, valid []byte
	splits, offsets   []int32
}

func (c *recordChunker) chunk(record arrow.Record, reads []int, start, end int) (_ *batch.Chunk, err error) {
	j := 0
	defer func() {
		if r := recover(); r != nil { // Arrow checks nothing, so a malformed array shows here
			err = fault.New(CodeData, "the column %q is not a well-formed Arrow array", record.ColumnName(reads[j]))
		}
	}()
	if record.NumRows() == 1 && copyRow(&c.row, record.Columns(), reads) {
		return &c.row, nil
	}
	c.current.Rows = end - start
	sources := column.Resize(&c.current.Sources, len(reads))
	columns := record.Columns()
	for len(c.copies) < len(reads) {
		c.copies = append(c.copies, columnCopy{})
	}
	for ; j < len(reads); j++ {
		if problem := c.copies[j].rows(&sources[j], columns[reads[j]], start, end); problem != "" {
			return nil, fault.New(CodeData, "the column %q has %s", record.ColumnName(reads[j]), problem)
		}
	}
	return &c.current, nil
}

// forget drops all that points into the caller's record.
func (c *recordChunker) forget() {
	clear(c.current.Sources)
	c.current.Sources = c.current.Sources[:0]
}

func bitmapOf(bytes []byte, first, n int) batch.Bitmap {
	return batch.Bitmap{Bytes: bytes[first/8 : (first+n+7)/8], Offset: first % 8}
}

func validityOf(data *array.Data, start, end int) batch.Bitmap {
	if buffer := data.Buffers()[0]; data.NullN() != 0 && buffer != nil && buffer.Len() > 0 {
		return bitmapOf(buffer.Bytes(), data.Offset()+start, end-start)
	}
	return batch.Bitmap{}
}

// rows describes a range of any array. It returns what is wrong with it, or "".
func (c *columnCopy) rows(s *batch.Source, values arrow.Array, start, end int) string {
	*s = batch.Source{}
	if extension, ok := values.(array.ExtensionArray); ok {
		values = extension.Storage()
	}
	data := values.Data().(*array.Data)
	if start == end {
		s.Format = batch.Nulls
		return ""
	}
	switch list := values.(type) {
	case *array.List:
		s.RowValid, s.Splits = validityOf(data, start, end), list.Offsets()[data.Offset():][start:end+1]
		values, start, end = list.ListValues(), int(s.Splits[0]), int(s.Splits[end-start])
	case *array.LargeList:
		offsets := list.Offsets()[data.Offset():][start : end+1]
		if !narrow(&c.splits, offsets) {
			return "lists that are too long"
		}
		s.RowValid = validityOf(data, start, end)
		s.Splits = c.splits
		values, start, end = list.ListValues(), int(offsets[0]), int(offsets[end-start])
	case *array.FixedSizeList:
		rows := end - start
		s.RowValid = validityOf(data, start, end)
		s.Width = 1
		for ok := true; ok && (s.Width == 1 || list.NullN() == 0); list, ok = values.(*array.FixedSizeList) {
			n := int(list.DataType().(*arrow.FixedSizeListType).Len())
			offset := list.Data().Offset()
			values = list.ListValues()
			start = (offset + start) * n
			end = (offset + end) * n
			s.Width = s.Width * n
		}
		if s.Width == 0 {
			s.Splits = column.Resize(&c.splits, rows+1)
			clear(s.Splits)
		}
	}
	return c.values(s, values, start, end)
}

// narrow makes 64-bit offsets 32-bit ones that start at 0, if they fit.
func narrow(dst *[]int32, offsets []int64) bool {
	for i := range column.Resize(dst, len(offsets)) {
		(*dst)[i] = int32(offsets[i] - offsets[0])
	}
	return offsets[len(offsets)-1]-offsets[0] <= math.MaxInt32
}

// formatOf returns the format of a type of fixed width, and its size in bytes, or 0.
func formatOf(t arrow.DataType) (batch.Format, int) {
	switch t.ID() {
	case arrow.FLOAT32:
		return batch.Float32, 4
	case arrow.FLOAT64:
		return batch.Float64, 8
	case arrow.INT8:
		return batch.Int8, 1
	case arrow.INT16:
		return batch.Int16, 2
	case arrow.INT32:
		return batch.Int32, 4
	case arrow.INT64:
		return batch.Int64, 8
	case arrow.UINT8:
		return batch.Uint8, 1
	case arrow.UINT16:
		return batch.Uint16, 2
	case arrow.UINT32:
		return batch.Uint32, 4
	case arrow.UINT64:
		return batch.Uint64, 8
	case arrow.DATE32:
		return batch.Days, 4
	case arrow.DATE64:
		return batch.Millis, 8
	case arrow.TIMESTAMP:
		return batch.Seconds + batch.Format(t.(*arrow.TimestampType).Unit), 8
	}
	return 0, 0
}

// values describes a range of an array that is not a list.
func (c *columnCopy) values(s *batch.Source, values arrow.Array, start, end int) string {
	data := values.Data().(*array.Data)
	t := data.DataType()
	first := data.Offset() + start
	last := data.Offset() + end
	if t.ID() == arrow.NULL || start == end {
		s.Format = batch.Nulls
		return ""
	}
	if format, size := formatOf(t); size > 0 {
		s.Format, s.Data, s.Valid = format, data.Buffers()[1].Bytes()[first*size:last*size], validityOf(data, start, end)
		return ""
	}
	switch t.ID() {
	case arrow.STRING, arrow.BINARY:
		s.Format, s.Data, s.Valid = batch.Text, data.Buffers()[1].Bytes()[4*first:4*last+4], validityOf(data, start, end)
		offsets := column.Cast[int32](s.Data)
		s.Text = textBetween(data.Buffers()[2], int(offsets[0]), int(offsets[end-start]))
		return ""
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		offsets := column.Cast[int64](data.Buffers()[1].Bytes())[first : last+1]
		if !narrow(&c.offsets, offsets) {
			return "strings that are too long"
		}
		s.Format, s.Data, s.Valid = batch.Text, column.Cast[byte](c.offsets), validityOf(data, start, end)
		s.Text = textBetween(data.Buffers()[2], int(offsets[0]), int(offsets[end-start]))
		return ""
	case arrow.BOOL:
		bits := bitmapOf(data.Buffers()[1].Bytes(), first, end-start)
		s.Format, s.Data, s.Offset, s.Valid = batch.Bits, bits.Bytes, bits.Offset, validityOf(data, start, end)
		return ""
	}
	return c.gather(s, values, start, end)
}

// textBetween returns some strings' bytes and a little of what follows, which lets kernels read the last as whole words.
func textBetween(text *memory.Buffer, start, end int) []byte {
	const slack = 24
	if text == nil {
		return nil
	}
	return text.Bytes()[start:max(end, min(end+slack, text.Len()))]
}
