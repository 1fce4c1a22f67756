package collect

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

// Table is a copy of what was collected: an Arrow IPC stream of one record batch.
type Table struct {
	Rows    int
	Columns []Column
	Stream  []byte
}

// Column is one feature of a [Table], in Arrow's layout.
type Column struct {
	Name     string
	Semantic Semantic
	Type     column.Type
	Len      int // This counts the values.
	Nulls    int // This counts the values that are missing.

	Splits  Extent // It holds the int32 bounds of sets.
	Valid   Extent // It holds a bit for each value.
	Offsets Extent // It holds the int32 bounds of strings.
	Values  Extent // It holds numbers, a bit for each boolean, or the bytes of strings.
}

// Extent is a place in a table's stream. It starts at a multiple of 8.
type Extent struct{ Start, Size int }

func (t *Table) bytes(e Extent) []byte { return t.Stream[e.Start:][:e.Size] }

// Read copies the named features, or all, which must have equally many rows.
func (c *Collector) Read(key Key, names ...string) (*Table, error) {
	features, err := c.find(key.Model, names)
	if err != nil {
		return nil, err
	}
	t := &Table{Columns: make([]Column, len(features))}
	t.Rows, err = commonRows(features, key.Split)
	if err != nil {
		return nil, err
	}
	for i, f := range features {
		t.Columns[i] = f.describe(&f.splits[key.Split])
	}
	t.frame(func() {
		for i, f := range features {
			t.fill(&t.Columns[i], &f.splits[key.Split])
		}
	})
	return t, nil
}

// describe gives the type and the sizes of a column.
func (f *feature) describe(s *store) Column {
	c := Column{Name: f.name, Semantic: f.semantic, Type: f.input.Type.Of(f.storedKind()), Len: s.rows * f.input.Type.Width}
	if f.semantic == CategoricalSet {
		c.Len = s.items
		c.Splits.Size = 4 * (s.rows + 1)
	}
	c.Valid.Size = (c.Len + 7) / 8
	c.Values.Size = c.Len * valueSizes[c.Type.Kind]
	switch c.Type.Kind {
	case column.String:
		c.Offsets.Size = 4 * (c.Len + 1)
		c.Values.Size = s.values.size
	case column.Bool:
		c.Values.Size = c.Valid.Size
	}
	return c
}

// fill copies a store to the end of each buffer, which leaves zeros for its blank rows.
func (t *Table) fill(c *Column, s *store) {
	valid := t.bytes(c.Valid)
	values := t.bytes(c.Values)
	for i := range valid {
		valid[i] = 0xff
	}
	markNull := func(i int) {
		valid[i>>3] &^= 1 << (i & 7)
		c.Nulls++
	}
	s.splits.copyToEnd(t.bytes(c.Splits))
	s.ends.copyToEnd(t.bytes(c.Offsets))
	if c.Type.Kind == column.Bool {
		unpacked := make([]byte, c.Len)
		s.values.copyToEnd(unpacked)
		for i, bit := range unpacked {
			values[i>>3] |= bit << (i & 7)
		}
	} else {
		s.values.copyToEnd(values)
	}
	switch {
	case c.Semantic == CategoricalSet:
		// A set holds no missing items.
	case c.Type.Kind == column.Float32:
		for i, x := range raw.Cast[float32](values) {
			if x != x {
				raw.Cast[float32](values)[i] = column.NaN32()
				markNull(i)
			}
		}
	case c.Type.Kind == column.String:
		offsets := raw.Cast[int32](t.bytes(c.Offsets))
		for i, end := range offsets[1:] {
			if end == offsets[i] {
				markNull(i)
			}
		}
	default:
		for i := range s.blank {
			markNull(i)
		}
		for _, block := range s.nulls.blocks {
			for _, row := range raw.Cast[int32](block) {
				markNull(int(row))
			}
		}
	}
}

// source returns some rows of a column.
func (t *Table) source(c *Column, row, rows int) (s batch.Source) {
	start := row * c.Type.Width
	end := (row + rows) * c.Type.Width
	switch c.Type.Layout {
	case column.List:
		s.Splits = raw.Cast[int32](t.bytes(c.Splits))[row : row+rows+1]
		start = int(s.Splits[0])
		end = int(s.Splits[rows])
	case column.Vector:
		s.Width = c.Type.Width
	}
	s.Valid = batch.Bitmap{Bytes: t.bytes(c.Valid), Offset: start}
	s.Data = t.bytes(c.Values)
	s.Format = formats[c.Type.Kind]
	switch s.Format {
	case batch.Bits:
		s.Offset = start
	case batch.Text:
		offsets := raw.Cast[int32](t.bytes(c.Offsets))[start : end+1]
		s.Text = s.Data[offsets[0]:offsets[end-start]]
		s.Data = raw.Cast[byte](offsets)
	default:
		s.Data = s.Data[start*valueSizes[c.Type.Kind]:]
	}
	return s
}

var formats = [...]batch.Format{
	column.Float32: batch.Float32,
	column.Int64:   batch.Int64,
	column.Uint64:  batch.Uint64,
	column.Bool:    batch.Bits,
	column.String:  batch.Text,
}

// Feed gives a consumer column i alone. Different columns may be fed at the same time.
func (t *Table) Feed(i int, to batch.Consumer) error {
	chunk := batch.Chunk{Sources: make([]batch.Source, 1)}
	for row := 0; row < t.Rows; row += chunk.Rows {
		chunk.Rows = min(batch.ChunkRows, t.Rows-row)
		chunk.Sources[0] = t.source(&t.Columns[i], row, chunk.Rows)
		if err := to.Consume(&chunk); err != nil {
			return err
		}
	}
	return nil
}
