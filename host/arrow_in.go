package host

import (
	"math"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/raw"
	"github.com/skewless/skewless/internal/wire"
)

// recordChunker describes some rows of a record as a chunk. It copies only what the core
// has no format for: 64-bit offsets, dictionaries, views, decimals, half floats and durations.
type recordChunker struct {
	rows    int
	leaves  leaves
	arrays  []arrow.Array
	columns []int // the array of each leaf

	current, oneRow batch.Chunk
	copies          []columnCopy
}

type columnCopy struct {
	data, text, valid []byte
	splits, offsets   []int32
}

// start readies the chunker for a record.
func (c *recordChunker) start(record arrow.Record, reads *selection) (err error) {
	c.rows = int(record.NumRows())
	c.leaves = reads.leaves
	c.arrays = record.Columns()
	c.columns = reads.columns
	if !reads.hasNested {
		return nil
	}
	c.arrays = make([]arrow.Array, len(c.leaves))
	c.columns = make([]int, len(c.leaves))
	for j := range c.leaves {
		c.columns[j] = j
		c.arrays[j], err = c.leaves[j].of(record)
		if err != nil {
			return err
		}
	}
	return nil
}

// chunkBytes bounds the strings and lists of a chunk that has more than one row, and so the module's inbox.
const chunkBytes = 1 << 20

// chunk describes the rows from start up to end, or fewer if they are heavy.
func (c *recordChunker) chunk(start, end int) (*batch.Chunk, error) {
	for {
		chunk, err := c.describe(start, end)
		if err != nil || chunk.Rows <= 1 {
			return chunk, err
		}
		bytes := variableBytes(chunk)
		if bytes <= chunkBytes {
			return chunk, nil
		}
		end = start + max(1, chunk.Rows*(chunkBytes*7/8)/bytes)
	}
}

func variableBytes(chunk *batch.Chunk) int {
	bytes := 0
	for j := range chunk.Sources {
		s := &chunk.Sources[j]
		bytes += len(s.Text)
		if len(s.Splits) > 0 {
			bytes += len(s.Data)
		}
	}
	return bytes
}

func (c *recordChunker) describe(start, end int) (_ *batch.Chunk, err error) {
	j := 0
	defer func() {
		if recover() != nil { // Arrow checks nothing, so a malformed array shows here.
			err = malformed(c.leaves[j].name)
		}
	}()
	if c.rows == 1 && copyRow(&c.oneRow, c.arrays, c.columns) {
		return &c.oneRow, nil
	}
	c.current.Rows = end - start
	sources := raw.Resize(&c.current.Sources, len(c.columns))
	for len(c.copies) < len(sources) {
		c.copies = append(c.copies, columnCopy{})
	}
	for ; j < len(sources); j++ {
		problem := c.copies[j].rows(&sources[j], c.arrays[c.columns[j]], start, end)
		if problem != "" {
			return nil, fault.New(CodeData, "the column %q has %s", c.leaves[j].name, problem)
		}
	}
	return &c.current, nil
}

func malformed(column string) error {
	return fault.New(CodeData, "the column %q is not a well-formed Arrow array", column)
}

// forget drops all that points into the caller's record.
func (c *recordChunker) forget() {
	c.arrays = nil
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
		s.RowValid = validityOf(data, start, end)
		s.Splits = list.Offsets()[data.Offset():][start : end+1]
		return c.values(s, list.ListValues(), int(s.Splits[0]), int(s.Splits[end-start]))
	case *array.LargeList:
		offsets := list.Offsets()[data.Offset():][start : end+1]
		if !narrow(&c.splits, offsets) {
			return "lists that are too long"
		}
		s.RowValid = validityOf(data, start, end)
		s.Splits = c.splits
		return c.values(s, list.ListValues(), int(offsets[0]), int(offsets[end-start]))
	case *array.FixedSizeList:
		s.RowValid = validityOf(data, start, end)
		return c.vectors(s, list, start, end)
	}
	return c.values(s, values, start, end)
}

// vectors describes a range of fixed-size lists. Those nested in them count as part of one vector, unless any is null.
func (c *columnCopy) vectors(s *batch.Source, list *array.FixedSizeList, start, end int) string {
	rows := end - start
	s.Width = 1
	for {
		width := int(list.DataType().(*arrow.FixedSizeListType).Len())
		start = (list.Data().Offset() + start) * width
		end = (list.Data().Offset() + end) * width
		s.Width *= width
		inner, ok := list.ListValues().(*array.FixedSizeList)
		if !ok || inner.NullN() != 0 {
			break
		}
		list = inner
	}
	if s.Width == 0 {
		s.Splits = raw.Resize(&c.splits, rows+1)
		clear(s.Splits)
	}
	return c.values(s, list.ListValues(), start, end)
}

// narrow makes 64-bit offsets 32-bit ones that start at 0, if they fit.
func narrow(dst *[]int32, offsets []int64) bool {
	for i := range raw.Resize(dst, len(offsets)) {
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

// isLocal reports whether a type's times were read off a clock of no stated zone.
func isLocal(t arrow.DataType) bool {
	if timestamp, ok := t.(*arrow.TimestampType); ok {
		return timestamp.TimeZone == ""
	}
	return t.ID() == arrow.DATE32 || t.ID() == arrow.DATE64
}

// values describes a range of an array that is not a list.
func (c *columnCopy) values(s *batch.Source, values arrow.Array, start, end int) string {
	data := values.Data().(*array.Data)
	t := data.DataType()
	id := t.ID()
	if id == arrow.NULL || start == end {
		s.Format = batch.Nulls
		return ""
	}
	first := data.Offset() + start
	last := data.Offset() + end
	format, size := formatOf(t)
	switch {
	case size > 0:
		s.Format = format
		s.Local = format >= batch.Days && isLocal(t)
		s.Data = data.Buffers()[1].Bytes()[first*size : last*size]
	case id == arrow.STRING || id == arrow.BINARY:
		s.Format = batch.Text
		s.Data = data.Buffers()[1].Bytes()[4*first : 4*last+4]
		offsets := raw.Cast[int32](s.Data)
		s.Text = textBetween(data.Buffers()[2], int(offsets[0]), int(offsets[end-start]))
	case id == arrow.LARGE_STRING || id == arrow.LARGE_BINARY:
		offsets := raw.Cast[int64](data.Buffers()[1].Bytes())[first : last+1]
		if !narrow(&c.offsets, offsets) {
			return "strings that are too long"
		}
		s.Format = batch.Text
		s.Data = raw.Cast[byte](c.offsets)
		s.Text = textBetween(data.Buffers()[2], int(offsets[0]), int(offsets[end-start]))
	case id == arrow.BOOL:
		bits := bitmapOf(data.Buffers()[1].Bytes(), first, end-start)
		s.Format = batch.Bits
		s.Data = bits.Bytes
		s.Offset = bits.Offset
	case id == arrow.EXTENSION:
		return c.values(s, values.(array.ExtensionArray).Storage(), start, end)
	default:
		return c.gather(s, values, start, end)
	}
	s.Valid = validityOf(data, start, end)
	return ""
}

// textBetween returns some strings' bytes and a little of what follows, which lets kernels read the last as whole words.
func textBetween(text *memory.Buffer, start, end int) []byte {
	if text == nil {
		return nil
	}
	return text.Bytes()[start:max(end, min(end+wire.TextSlack, text.Len()))]
}
