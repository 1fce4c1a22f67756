package sklearn

import (
	"slices"

	"github.com/skewless/skewless/internal/json"
)

// tabulated is an encoder of the package category_encoders. Each of them turns a category into a fixed row of numbers,
// so the exporter lists those rows. "tables" has null for a column that is passed on, and otherwise:
//
//	"categories", "rows"  the known values, and the numbers for each
//	"missing", "unknown"  the numbers for a gap and for any other value, or null if that is an error
//	"names"               a name for each of those numbers
func tabulated(s *step, in frame) (out frame) {
	if s.params.Get("hierarchy").Exists() {
		s.refuseOption("hierarchy", "Encode each level as a column of its own.")
		return frame{unknown: true}
	}
	columns := s.scalars(in.blocks)
	for i, table := range s.list("tables", len(columns)) {
		if table.Exists() {
			out.blocks = append(out.blocks, s.fromTable(s.withoutNone(columns[i]), table)...)
		} else {
			out.blocks = append(out.blocks, columns[i])
		}
	}
	return out
}

func (s *step) fromTable(b block, table json.Value) []block {
	names := table.Get("names").Texts()
	c := categories{block: b, values: table.Get("categories").Items()}
	rows := table.Get("rows").Items()
	if missing := table.Get("missing"); missing.Exists() {
		c.values = append(c.values, json.Of("NaN"))
		c.hasNaN = true
		rows = append(rows, missing)
	} else {
		c.block = s.requirePresent(c.block)
	}
	unknown := table.Get("unknown")
	isWrongWidth := func(row json.Value) bool { return row.Len() != len(names) }
	if len(rows) != len(c.values) || slices.ContainsFunc(rows, isWrongWidth) || unknown.Exists() && isWrongWidth(unknown) {
		s.malformed("tables")
		return nil
	}
	if unknown.Exists() {
		rows = append(rows, unknown)
	}
	numbers := make([][]float64, len(rows))
	for i, row := range rows {
		numbers[i] = s.numbers("tables", row.Items())
	}
	lookup := func(ids []int) block {
		if unknown.Exists() {
			return s.lookup(c, ids[:len(c.values)], ids[len(c.values)], false)
		}
		return s.lookup(c, ids, -1, true)
	}
	if slots, ok := hotSlots(numbers); ok && len(names) > 1 {
		return []block{s.oneHot(lookup(slots), "int64", names, "width", len(names))}
	}
	ids := lookup(upTo(len(rows)))
	blocks := make([]block, len(names))
	for slot, name := range names {
		values := make([]json.Value, len(numbers))
		for i, row := range numbers {
			values[i] = json.Of(row[slot])
		}
		blocks[slot] = s.recoded(ids, "float64", values, json.Value{})
		blocks[slot].slots = []string{name}
	}
	return blocks
}

// hotSlots returns the slot at which each row is 1, or -1 for a row of zeros, if no row has any other number.
func hotSlots(rows [][]float64) (slots []int, ok bool) {
	for _, row := range rows {
		hot := slices.Index(row, 1)
		for slot, x := range row {
			if x != 0 && slot != hot {
				return nil, false
			}
		}
		slots = append(slots, hot)
	}
	return slots, true
}
