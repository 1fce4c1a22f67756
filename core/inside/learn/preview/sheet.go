package preview

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/inside/base/hashtable"
	"github.com/skewless/skewless/core/inside/read/literal"
	"github.com/skewless/skewless/internal/json"
)

// Sheet keeps some rows of a batch as text, in every column that it has.
type Sheet struct {
	wanted   []int
	seen     int
	names    hashtable.Strings
	selected []int // the place among the names of each column of a chunk
	rows     []json.Value
	scratch  batch.Cells

	decimalComma bool
}

// NewSheet returns a sheet of the rows at those indexes, which must rise.
func NewSheet(rows []int) *Sheet { return &Sheet{wanted: rows} }

// Select implements [batch.Consumer].
func (s *Sheet) Select(names []string, _ bool) ([]string, error) {
	s.selected = s.selected[:0]
	for _, name := range names {
		at, _ := s.names.Add([]byte(name))
		s.selected = append(s.selected, at)
	}
	return append([]string(nil), names...), nil
}

// Wants implements [batch.Consumer].
func (s *Sheet) Wants(string) bool { return true }

// ChunkRows implements [batch.Consumer].
func (s *Sheet) ChunkRows() int { return batch.ChunkRows }

// Consume implements [batch.Consumer].
func (s *Sheet) Consume(chunk *batch.Chunk) error {
	for ; len(s.wanted) > 0 && s.wanted[0] < s.seen+chunk.Rows; s.wanted = s.wanted[1:] {
		if row := s.wanted[0] - s.seen; row >= 0 {
			s.keep(chunk, row)
		}
	}
	s.seen = s.seen + chunk.Rows
	s.decimalComma = chunk.DecimalComma
	return nil
}

func (s *Sheet) keep(chunk *batch.Chunk, row int) {
	texts := make([]json.Value, s.names.Len())
	for j := range texts {
		texts[j] = json.Of(nil)
	}
	for j, at := range s.selected {
		cells := chunk.Column(j, &s.scratch)
		switch value := valueOf(&cells, cells.At(row)); value.Kind() {
		case json.String, json.Null:
			texts[at] = value
		default:
			texts[at] = json.Of(value.String())
		}
	}
	entry := json.Members("row", s.seen+row, "cells", texts)
	if len(chunk.Lines) > 0 {
		entry = entry.With("line", chunk.Lines[row])
	}
	s.rows = append(s.rows, entry)
}

func valueOf(cells *batch.Cells, cell batch.Cell) json.Value {
	start, end := cell.Range()
	switch cell.Tag {
	case batch.Absent, batch.Null:
		return json.Of(nil)
	case batch.String, batch.Field:
		return json.Of(string(cells.Bytes(cell)))
	case batch.Time:
		return json.Of(string(literal.AppendTime(nil, int64(cell.Bits))))
	case batch.List:
		var items []json.Value
		for i := start; i < end; i++ {
			items = append(items, valueOf(cells, cells.Item(i)))
		}
		return json.Of(items)
	case batch.Object:
		var members json.Builder
		for i := start; i+1 < end; i += 2 {
			members.Add(string(cells.Bytes(cells.Item(i))), valueOf(cells, cells.Item(i+1)))
		}
		return members.Object()
	}
	text := cells.Describe(cell)
	if value, err := json.Parse(text); err == nil {
		return value
	}
	return json.Of(text)
}

// JSON returns the columns' names and the rows kept. A cell is text, or null if it is absent;
// a list or an object is its JSON text.
func (s *Sheet) JSON() json.Value {
	names := make([]string, s.names.Len())
	for i := range names {
		names[i] = string(s.names.Bytes(i))
	}
	return json.Members("columns", names, "rows", s.rows, "total", s.seen, "decimalComma", s.decimalComma)
}
