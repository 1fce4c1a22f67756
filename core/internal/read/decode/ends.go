package decode

import "slices"

// A row with too few or too many cells may have lost or gained a separator, which puts values under the wrong names.
// Yet some programs leave out a row's empty cells at its end, or end each row with a separator. A file's first rows show which it is.

// openingBytes is how much of the text after the header is examined for that.
const openingBytes = 32 << 10

// rowEnds says which rows may have another number of cells than the header. The zero value is not yet known.
type rowEnds struct {
	fewest       int // Any row may stop after this many cells.
	fewestFilled int // A row may stop after this many cells, if the last of them has a value.
	extra        extraCell
}

// extraCell explains why all the first rows have one cell more than the header.
type extraCell int

const (
	noExtraCell extraCell = iota
	finalSeparator
	unnamedColumn
)

// allows reports whether a record's cells can be matched with a header of that width.
func (e rowEnds) allows(r *record, width int) bool {
	if r.count > width {
		return e.extra == finalSeparator && r.count == width+1 && r.lastFilled <= width
	}
	isWhole := r.lines > 0 // A last row without a line end may have been cut short.
	return r.count >= e.fewest || r.count >= e.fewestFilled && r.lastFilled == r.count && isWhole
}

// findRowEnds examines the text after a header of those names. The text has openingBytes or more, or else is all there is.
func findRowEnds(text []byte, names []string, separator byte, o *Options) rowEnds {
	width := max(len(names), 1)
	rowsOfWidth := make([]int, width+3) // The last entry is for all rows with two or more cells too many.
	rows := 0
	lastFilled := 0
	final := len(text) < openingBytes
	text = text[:min(len(text), openingBytes)]
	var r record
	for at := 0; at < len(text); at = r.next {
		if ok, _ := r.split(text, at, final, separator, 0, o); !ok {
			break
		}
		if r.filled > 0 {
			rows++
			rowsOfWidth[min(r.count, width+2)]++
			if r.count <= width+1 {
				lastFilled = max(lastFilled, r.lastFilled)
			}
		}
	}
	ends := shortRowEnds(rowsOfWidth, rows, lastFilled, names, o.Expected)
	longer := rowsOfWidth[width+1]
	switch {
	case 2*longer <= rows:
	case lastFilled <= width:
		ends.extra = finalSeparator
	case longer == rows && rows > 1:
		ends.extra = unnamedColumn
	}
	return ends
}

// shortRowEnds decides how short a row may be, given how many of the first rows have each width, and the last place that any of them fills.
func shortRowEnds(rowsOfWidth []int, rows, lastFilled int, names, inputs []string) rowEnds {
	// A column without a name is never read, so no row needs it.
	named := max(len(names), 1)
	for named > 1 && names[named-1] == "" {
		named--
	}
	ends := rowEnds{fewest: named, fewestFilled: named}
	if rows < 2 {
		return ends
	}
	// Nor does a row need the last columns if they have been empty so far, and no input reads them.
	for ends.fewestFilled > max(lastFilled, 1) && !slices.Contains(inputs, names[ends.fewestFilled-1]) {
		ends.fewestFilled--
	}
	shortRows := 0
	fewestRecurring := named
	for count := named - 1; count > 0; count-- {
		shortRows += rowsOfWidth[count]
		if rowsOfWidth[count] > 1 {
			fewestRecurring = count
		}
	}
	// Where most rows are short, that is the way of the file. But if no row reaches an input, the header may be of other data.
	reachesInputs := slices.ContainsFunc(rowsOfWidth[ends.fewestFilled:], func(n int) bool { return n > 0 })
	if 2*shortRows > rows && reachesInputs {
		ends.fewest = fewestRecurring
	}
	return ends
}
