// Package decodetest records what a decoder reads, for tests.
package decodetest

import (
	"slices"

	"github.com/skewless/skewless/core/batch"
)

// Number is the text of a JSON number.
type Number string

// Row is a decoded row. Its values are nil, string, Number, bool, int64, float32,
// float64, []any or map[string]any; an absent cell has no entry.
type Row struct {
	Line      int
	Values    map[string]any
	Malformed string // what was found instead of a row
}

// Recorder is a [batch.Consumer] that keeps every row.
type Recorder struct {
	Only []string // the columns to select; nil for all
	Size int      // the rows in a chunk; 0 for the most

	Names      []string // as last selected
	Selections int
	Rows       []Row
}

// Select takes the wanted names.
func (r *Recorder) Select(names []string, _ bool) ([]string, error) {
	r.Names = nil
	r.Selections = r.Selections + 1
	for _, name := range names {
		if r.Wants(name) {
			r.Names = append(r.Names, name)
		}
	}
	return r.Names, nil
}

// Wants reports whether Only has the name.
func (r *Recorder) Wants(name string) bool { return r.Only == nil || slices.Contains(r.Only, name) }

// ChunkRows returns Size.
func (r *Recorder) ChunkRows() int {
	if r.Size == 0 {
		return batch.ChunkRows
	}
	return r.Size
}

// Consume copies the chunk's rows.
func (r *Recorder) Consume(chunk *batch.Chunk) error {
	rows := make([]Row, chunk.Rows)
	for i := range rows {
		rows[i].Values = map[string]any{}
		if len(chunk.Lines) > 0 {
			rows[i].Line = chunk.Lines[i]
		}
	}
	for j, name := range r.Names {
		cells := chunk.Column(j, nil)
		for i, tag := range cells.Tags {
			if tag != batch.Absent {
				rows[i].Values[name] = value(&cells, cells.At(i))
			}
		}
	}
	for _, m := range chunk.Malformed {
		rows[m.Row].Malformed = m.Found
	}
	r.Rows = append(r.Rows, rows...)
	return nil
}

func value(cells *batch.Cells, cell batch.Cell) any {
	start, end := cell.Range()
	switch cell.Tag {
	case batch.Null:
		return nil
	case batch.String, batch.Field:
		return string(cells.Bytes(cell))
	case batch.Numeral:
		return Number(cells.Bytes(cell))
	case batch.Bool:
		return cell.Bits != 0
	case batch.Int:
		return int64(cell.Bits)
	case batch.Single:
		return float32(cell.Float())
	case batch.Float:
		return cell.Float()
	case batch.List:
		items := []any{}
		for i := start; i < end; i++ {
			items = append(items, value(cells, cells.Item(i)))
		}
		return items
	case batch.Object:
		members := map[string]any{}
		for i := start; i < end; i += 2 {
			members[string(cells.Bytes(cells.Item(i)))] = value(cells, cells.Item(i+1))
		}
		return members
	}
	panic("decodetest: no decoder makes a cell with this tag")
}
