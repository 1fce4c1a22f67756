package feed

import (
	"runtime"
	"unsafe"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/python/internal/cdata"
)

// Column has the layout of the Column in skewless.h. It is Arrow arrays, or else a list among the batch's cells.
type Column struct {
	schema     *cdata.Schema
	chunks     *cdata.Array
	chunkCount int64
	field      int64
	cell       int64
}

// cursor is a place in a column. The columns of a batch need not be cut into arrays at the same rows.
type cursor struct {
	reader    cdata.Reader
	values    cdata.Values
	at, end   int // in the values, or among the batch's items
	nextChunk int
}

// advance moves to the column's next array that has rows, if the present one is used up.
func (c *cursor) advance(column *Column) {
	for c.at == c.end {
		// If the column is too short, this panics, and it is reported as malformed.
		chunk := &unsafe.Slice(column.chunks, column.chunkCount)[c.nextChunk]
		c.nextChunk++
		c.values = cdata.Values{Schema: column.schema, Array: chunk}
		c.at = 0
		c.end = c.values.Len()
		if column.field >= 0 {
			if c.values.HasNulls() {
				panic(fault.New(fault.Data, "a whole row of the batch is null"))
			}
			c.at += c.values.Offset()
			c.end += c.values.Offset()
			c.values = c.values.Child(int(column.field))
		}
	}
}

// skip passes over that many rows, after which the column must have more.
func (c *cursor) skip(column *Column, rows int) {
	for rows > 0 {
		c.advance(column)
		step := min(rows, c.end-c.at)
		c.at += step
		rows -= step
	}
}

func (s *Session) runColumns(b *Batch) error {
	if err := s.beginInPlace(b, b.Rows); err != nil {
		return err
	}
	return s.feedColumns(b, 0, b.Rows)
}

// feedColumns gives the job the rows from start up to end, as the batch that has begun.
func (s *Session) feedColumns(b *Batch, start, end int) error {
	for len(s.columns) < len(b.Columns) {
		s.columns = append(s.columns, cursor{})
	}
	for j := range b.Columns {
		column := &b.Columns[j]
		c := &s.columns[j]
		*c = cursor{reader: c.reader}
		if column.schema == nil {
			c.at, c.end = b.Cells.Item(int(column.cell)).Range()
		}
		c.skip(column, start)
	}
	for left := end - start; ; {
		if err := s.fillColumns(b, min(left, s.core.ChunkRows())); err != nil {
			return err
		}
		left -= s.chunk.Rows
		if err := s.feed(end-start, left == 0); err != nil || left == 0 {
			return err
		}
	}
}

// fillColumns makes the chunk the next rows, up to that many.
func (s *Session) fillColumns(b *Batch, rows int) (err error) {
	defer func() {
		switch recovered := recover().(type) {
		case nil:
		case runtime.Error:
			err = fault.New(fault.Data, "the batch is malformed: a column is too short, or is not a well-formed Arrow array")
		default:
			panic(recovered)
		}
	}()
	if rows == 0 {
		s.startChunk(&b.Cells, 0, 0)
		return nil
	}
	cursors := s.columns[:len(b.Columns)]
	for j := range cursors {
		cursors[j].advance(&b.Columns[j])
		rows = min(rows, cursors[j].end-cursors[j].at)
	}
	s.startChunk(&b.Cells, rows, len(cursors))
	s.chunk.Sources = resized(s.chunk.Sources, len(cursors))
	needsCopies := false
	for j := range cursors {
		c := &cursors[j]
		source := &s.chunk.Sources[j]
		if c.values.Array == nil {
			*source = batch.Source{Format: batch.InCells}
			copy(s.chunk.Cells.Tags[j*rows:], b.Cells.ItemTags[c.at:c.at+rows])
			copy(s.chunk.Cells.Bits[j*rows:], b.Cells.ItemBits[c.at:c.at+rows])
		} else if !c.reader.Describe(source, c.values, c.at, c.at+rows) {
			*source = batch.Source{Format: batch.InCells}
			needsCopies = true
		}
	}
	if needsCopies {
		s.copyCells(b, cursors)
	}
	for j := range cursors {
		cursors[j].at += rows
	}
	return nil
}

// copyCells reads the arrays that the core has no format for, value by value. A chunk's cells
// share one text, so Python's objects are copied to it too.
func (s *Session) copyCells(b *Batch, cursors []cursor) {
	copies := &s.copies
	copies.Text = copies.Text[:0]
	copies.ItemTags = copies.ItemTags[:0]
	copies.ItemBits = copies.ItemBits[:0]
	rows := s.chunk.Rows
	for j := range cursors {
		if s.chunk.Sources[j].Format != batch.InCells {
			continue
		}
		c := &cursors[j]
		for row := range rows {
			var cell batch.Cell
			if c.values.Array == nil {
				cell = copies.Import(&b.Cells, b.Cells.Item(c.at+row))
			} else {
				cell = c.values.Cell(copies, c.at+row)
			}
			s.chunk.Cells.Tags[j*rows+row] = cell.Tag
			s.chunk.Cells.Bits[j*rows+row] = cell.Bits
		}
	}
	s.pointInto(copies)
}
