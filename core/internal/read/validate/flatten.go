package validate

import (
	"math"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/core/internal/read/literal"
	"github.com/skewless/skewless/internal/raw"
)

// entryKey tags an object's entry whose value is text. Its span starts at the entry's key.
const entryKey batch.Tag = 255

// deepestShape bounds how far the nested lists of a vector are followed.
const deepestShape = 8

// flatten turns the rows of a list or a vector into one cell for each value.
func (r *Reader) flatten(cells *batch.Cells, chunk *batch.Chunk) batch.Cells {
	out := &r.Out
	flat := &r.flat
	flat.Tags = flat.Tags[:0]
	flat.Bits = flat.Bits[:0]
	r.listDefaults = r.listDefaults[:0]
	values := *cells
	isList := out.Layout == column.List
	if isList {
		raw.Resize(&out.Splits, out.Rows+1)[0] = 0
	}
	if isList && out.Rows == 1 && cells.Tags[0] == batch.List {
		// One list is flat already, and may be too long to copy.
		start, end := cells.At(0).Range()
		values.Tags = cells.ItemTags[start:end:len(cells.ItemTags)]
		values.Bits = cells.ItemBits[start:end:len(cells.ItemBits)]
		out.Splits[1] = int32(end - start)
		r.checkItems(end-start, 0)
		return values
	}
	hasPlainLists := isList && !r.in.Errors.Any && !r.warnings
	for row := r.addPlainRows(cells, 0, hasPlainLists); row < out.Rows; row = r.addPlainRows(cells, row+1, hasPlainLists) {
		r.addRow(cells, chunk, row)
	}
	values.Tags = flat.Tags
	values.Bits = flat.Bits
	return values
}

// addRow adds the values of any one row, and checks how many they are.
func (r *Reader) addRow(cells *batch.Cells, chunk *batch.Chunk, row int) {
	start := len(r.flat.Tags)
	cell := cells.At(row)
	isNullValue := cell.Tag == batch.Null && r.in.NullValue != nil
	missing := cell.Tag != batch.List && r.isMissingCell(cells, cell) && !isNullValue
	if cell.Tag == batch.Absent && r.in.Supplied {
		if e := r.recorder.Note(r.subject, RuleShape, false, row); e != nil {
			e.Expected = suppliedEverywhere
		}
	}
	r.itemsLeft = len(cells.ItemTags)
	if !missing {
		r.addValues(cells, cell, 0)
	}
	if r.Out.Layout == column.Vector {
		r.endVector(start, row)
		return
	}
	if missing {
		r.addMissingList(chunk, row)
	} else {
		r.checkItems(len(r.flat.Tags)-start, row)
	}
	r.Out.Splits[row+1] = int32(len(r.flat.Tags))
}

// addPlainRows adds rows that are lists with nothing to check, while there is room, and returns the first that it has not added.
// It copies eight values at a time, since lists are mostly too short for a call to pay.
func (r *Reader) addPlainRows(cells *batch.Cells, row int, hasPlainLists bool) int {
	const step = 8
	out := &r.Out
	flat := &r.flat
	n := len(flat.Tags)
	room := min(cap(flat.Tags), cap(flat.Bits)) - step
	items := min(len(cells.ItemTags), len(cells.ItemBits)) - step
	tags := flat.Tags[:cap(flat.Tags)]
	bits := flat.Bits[:cap(flat.Bits)]
	for ; row < out.Rows; row++ {
		from, to := cells.At(row).Range()
		size := to - from
		if cells.Tags[row] != batch.List || size < 0 || to > items || n+size > room {
			break
		}
		if !hasPlainLists && (out.Layout == column.List || size != out.Width || cells.ItemTags[from] == batch.List) {
			break
		}
		for i := 0; i < size; i += step {
			*(*[step]batch.Tag)(tags[n+i:]) = *(*[step]batch.Tag)(cells.ItemTags[from+i:])
			*(*[step]uint64)(bits[n+i:]) = *(*[step]uint64)(cells.ItemBits[from+i:])
		}
		n += size
		if hasPlainLists {
			out.Splits[row+1] = int32(n)
		}
	}
	flat.Tags = tags[:n]
	flat.Bits = bits[:n]
	return row
}

func (r *Reader) add(tag batch.Tag, bits uint64) {
	r.flat.Tags = append(r.flat.Tags, tag)
	r.flat.Bits = append(r.flat.Bits, bits)
}

func (r *Reader) addValues(cells *batch.Cells, cell batch.Cell, depth int) {
	start, end := cell.Range()
	switch {
	case cell.Tag == batch.List && r.Out.Layout == column.List:
		r.flat.Tags = append(r.flat.Tags, cells.ItemTags[start:end]...)
		r.flat.Bits = append(r.flat.Bits, cells.ItemBits[start:end]...)
	case cell.Tag == batch.List && depth < deepestShape:
		r.itemsLeft -= max(end-start, 0)
		if r.itemsLeft < 0 {
			panic(batch.Misplaced("lists")) // A list holds itself.
		}
		for i := start; i < end; i++ {
			if item := cells.Item(i); item.Tag == batch.List {
				r.addValues(cells, item, depth+1)
			} else {
				r.add(item.Tag, item.Bits)
			}
		}
	case cell.Tag == batch.Object && r.in.Part != spec.NoPart:
		r.addEntries(cells, start, end)
	case cell.Tag == batch.Field || cell.Tag == batch.String && r.in.Separator != "":
		add := func(from, to int) { r.add(batch.Field, batch.Span(start+from, start+to)) }
		if !literal.EachItem(cells.Bytes(cell), r.in.Separator, add) {
			r.add(batch.Other, cell.Bits) // No type takes it, so it is reported whole.
		}
	default:
		r.add(cell.Tag, cell.Bits)
	}
}

func (r *Reader) addEntries(cells *batch.Cells, start, end int) {
	for i := start; i+1 < end; i += 2 {
		key := cells.Item(i)
		value := cells.Item(i + 1)
		text := value.Tag == batch.String
		switch {
		case r.in.Part == spec.Keys && text:
			r.add(entryKey, batch.Span(i, i+2))
		case r.in.Part == spec.Keys:
			r.add(key.Tag, key.Bits)
		case text:
			r.add(batch.Float, math.Float64bits(1))
		default:
			r.add(value.Tag, value.Bits)
		}
	}
}

// endVector makes a row of the wrong length, or of none, into one of missing values.
func (r *Reader) endVector(start, row int) {
	flat := &r.flat
	width := r.Out.Width
	n := len(flat.Tags) - start
	if n == width {
		return
	}
	flat.Tags = flat.Tags[:start]
	flat.Bits = flat.Bits[:start]
	for i := range width {
		r.add(batch.Absent, 0)
		if n > 0 {
			r.excuse(start + i)
		}
	}
	if n > 0 {
		r.noteLength(RuleShape, false, row, n, fault.Sprintf("a list of %d", width))
	}
}

// addMissingList reads a missing list as its default, or else as an empty one.
func (r *Reader) addMissingList(chunk *batch.Chunk, row int) {
	if r.in.Required || r.warnings && r.in.Expected {
		r.noteRequired(chunk, row)
	}
	if r.in.Default != nil {
		r.listDefaults = append(r.listDefaults, len(r.flat.Tags))
		for range r.in.Default.Rows {
			r.add(batch.Absent, 0)
		}
	}
}
