package preview

import (
	"slices"
	"strings"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/read/literal"
	"github.com/skewless/skewless/internal/json"
)

// Sheet keeps some consecutive rows of a batch as text, in every column that it has.
type Sheet struct {
	first, end int
	seen       int
	names      hashtable.Strings
	selected   []int // the place among the names of each column of a chunk
	rows       []json.Value
	scratch    batch.Cells
	separator  byte
}

// NewSheet returns a sheet of that many rows, from the first on.
func NewSheet(first, count int) *Sheet { return &Sheet{first: first, end: first + count} }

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
	for row := max(s.first-s.seen, 0); row < min(s.end-s.seen, chunk.Rows); row++ {
		s.keep(chunk, row)
	}
	s.seen += chunk.Rows
	s.separator = chunk.Separator
	return nil
}

func (s *Sheet) keep(chunk *batch.Chunk, row int) {
	texts := slices.Repeat([]json.Value{json.Of(nil)}, s.names.Len())
	typed := slices.Clone(texts)
	for j, at := range s.selected {
		cells := chunk.Column(j, &s.scratch)
		cell := cells.At(row)
		if cell.Tag == batch.Absent {
			continue
		}
		value := valueOf(&cells, cell, len(chunk.Sources) > 0 && chunk.Sources[j].Local)
		typed[at] = json.Of(value.String())
		texts[at] = typed[at]
		if value.Kind() == json.String || value.Kind() == json.Null {
			texts[at] = value
		}
	}
	entry := json.Members("row", s.seen+row, "cells", texts, "json", json.If(chunk.Separator == 0, typed))
	if len(chunk.Lines) > 0 {
		entry = entry.With("line", chunk.Lines[row])
	}
	for _, m := range chunk.Malformed {
		if m.Row == row {
			entry = entry.With("malformed", json.Members("text", m.Text, "found", m.Found, "expected", m.Expected))
		}
	}
	s.rows = append(s.rows, entry)
}

// valueOf returns a cell as JSON. Times are local if their column states no zone.
func valueOf(cells *batch.Cells, cell batch.Cell, isLocal bool) json.Value {
	start, end := cell.Range()
	switch cell.Tag {
	case batch.Absent, batch.Null:
		return json.Of(nil)
	case batch.String, batch.Field:
		return json.Of(string(cells.Bytes(cell)))
	case batch.Time:
		text := string(literal.AppendTime(nil, int64(cell.Bits)))
		if isLocal {
			text = strings.TrimSuffix(text, "Z")
		}
		return json.Of(text)
	case batch.List:
		var items []json.Value
		for i := start; i < end; i++ {
			items = append(items, valueOf(cells, cells.Item(i), isLocal))
		}
		return json.Of(items)
	case batch.Object:
		var members json.Builder
		for i := start; i+1 < end; i += 2 {
			members.Add(string(cells.Bytes(cells.Item(i))), valueOf(cells, cells.Item(i+1), isLocal))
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
// a list or an object is its JSON text. Unless the batch is CSV, a row also has each cell as JSON.
func (s *Sheet) JSON() json.Value {
	names := make([]string, s.names.Len())
	for i := range names {
		names[i] = string(s.names.Bytes(i))
	}
	return json.Members("columns", names, "rows", s.rows, "total", s.seen, "separator", json.If(s.separator != 0, string(rune(s.separator))))
}
