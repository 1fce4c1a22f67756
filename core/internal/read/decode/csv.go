package decode

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/internal/raw"
)

// csvTable is the state of reading a CSV file.
type csvTable struct {
	separator byte
	names     []string
	header    string // This is the header as it is written. It is empty if a row that equals it is data.
	width     int    // This is the number of cells in a row.
	sources   []int  // It gives the place in a row of each column of a chunk.

	// The preamble is the last file's text up to its first row. It is reusable if any file that starts so has the same columns.
	preamble  []byte
	reusable  bool
	firstLine int

	ends      rowEnds // They are found when the first row of another width needs them.
	opening   []byte  // The text of the first rows is kept for finding those.
	emptyLine int     // This is the line of the first empty row since the last row of data, or 0.
	mark      byte    // This is the decimal mark that the chunk's rows show.
	blankRun  int     // This many bytes of blank lines are known to have a row after them.
	ending    Ending

	record record
	starts []uint32
	tail   [blockBytes]byte
}

// reset forgets the rows of the last file.
func (t *csvTable) reset(before batch.EarlierText) {
	t.ends = rowEnds{fewest: before.FewestCells, fewestFilled: before.FewestFilledCells, extra: extraCell(before.ExtraCell)}
	t.emptyLine = before.EmptyLine
	t.opening = t.opening[:0]
	t.blankRun = 0
	t.ending.text = t.ending.text[:0]
}

func (d *Decoder) stepCSV(data []byte, final bool) (used int, err error) {
	t := &d.table
	d.begin()
	first := 0
	if !d.started {
		first, err = d.startCSV(data, final)
		if !d.started {
			return 0, err
		}
	}
	used, err = d.addRows(data, first, final)
	if err != nil {
		return used, err
	}
	isDone := final && used == len(data)
	if !isDone {
		t.opening = t.appendOpening(t.opening, data[first:used])
	}
	if d.options.Verbatim || d.options.Part {
		return used, nil
	}
	t.ending.Add(data[first:used], t.separator)
	if isDone {
		err = t.ending.Check(d.line)
	}
	return used, err
}

// appendOpening adds text to the opening of the file, for as long as that is needed and has room.
func (t *csvTable) appendOpening(opening, text []byte) []byte {
	if t.ends.fewest > 0 {
		return opening
	}
	return append(opening, text[:min(len(text), openingBytes-len(opening))]...)
}

// addRows fills the chunk from data[first:], and returns where it stopped.
func (d *Decoder) addRows(data []byte, first int, final bool) (at int, err error) {
	c := &d.chunk
	d.table.mark = 0
	c.DecimalComma = false
	c.Separator = d.table.separator
	at = first
	for at < len(data) && c.Rows < c.Stride && (at < chunkBytes || at == first) {
		at, err = d.addUsualRows(data, at)
		if err != nil || at == len(data) || c.Rows == c.Stride {
			return at, err
		}
		next, err := d.addRecord(data, first, at, final)
		if next == at {
			return at, err
		}
		at = next
	}
	return at, nil
}

// startCSV reads the header and has the consumer select columns, unless it needs more data.
func (d *Decoder) startCSV(data []byte, final bool) (used int, err error) {
	t := &d.table
	if t.startsAsBefore(data) {
		d.line = t.firstLine
		d.started = true
		return len(t.preamble), nil
	}
	t.reusable = false
	h, err := findHeader(data, final, &d.options)
	if h == nil {
		return 0, err
	}
	t.sources, err = d.selectColumns(h)
	if err != nil {
		return 0, err
	}
	t.separator = h.separator
	t.names = h.names
	t.header = h.text
	t.width = max(len(h.names), 1)
	t.firstLine = h.nextLine
	t.preamble = append(t.preamble[:0], data[:h.next]...)
	t.reusable = h.certain
	d.shape(len(t.sources), t.width)
	d.line = h.nextLine
	d.started = true
	return h.next, nil
}

func (t *csvTable) startsAsBefore(data []byte) bool {
	n := len(t.preamble)
	return t.reusable && n <= len(data) && column.Equal(data[:n], t.preamble) && (n == 0 || data[n-1] == '\n')
}

// selectColumns offers the header's names, less blanks and repeats, and returns the places of those taken.
func (d *Decoder) selectColumns(h *header) ([]int, error) {
	var known hashtable.Strings
	var names []string
	var places, repeats []int
	for i, name := range h.names {
		if name == "" {
			continue
		}
		n, added := known.Add(raw.ViewBytes(name))
		if !added {
			repeats[n] = i
			continue
		}
		names = append(names, name)
		places = append(places, i)
		repeats = append(repeats, 0)
	}
	selected, err := d.consumer.Select(names, false)
	if err != nil {
		return nil, err
	}
	sources := make([]int, len(selected))
	for j, name := range selected {
		n := known.Find(raw.ViewBytes(name))
		sources[j] = places[n]
		if repeats[n] != 0 {
			return nil, fault.New(fault.Data, "columns %d and %d are both named %q", places[n]+1, repeats[n]+1, name).
				AtLine(h.line).WithHint("Rename one of them.")
		}
	}
	return sources, nil
}

// addUsualRows adds the rows at data[at:] that the index can split, and returns where they end.
func (d *Decoder) addUsualRows(data []byte, at int) (end int, err error) {
	t := &d.table
	c := &d.chunk
	if t.separator == Spaces || t.emptyLine > 0 {
		return at, nil
	}
	rows, plain := t.index(data, at, c.Stride-c.Rows, &d.options)
	rows = d.countPlainlyData(data, rows)
	if rows == 0 {
		return at, nil
	}
	end = int(t.starts[rows*t.width])
	for i := range rows {
		c.Lines[c.Rows+i] = d.line + i
	}
	t.fill(c, rows)
	if !plain {
		if err := checkUTF8(data[at:end], d.line); err != nil {
			return at, err
		}
		for j := range d.columns {
			first := j*c.Stride + c.Rows
			undress(data, c.Cells.Tags[first:first+rows], c.Cells.Bits[first:first+rows], d.options.Verbatim)
		}
	}
	c.Rows += rows
	d.line += rows
	return end, nil
}

// countPlainlyData returns how many of the indexed rows come before one that is empty, is the header, or needs another chunk.
func (d *Decoder) countPlainlyData(data []byte, rows int) int {
	t := &d.table
	starts := t.starts
	width := t.width
	// Only a row that starts with one of a few bytes needs a closer look.
	var isSuspect [256]bool
	for _, first := range [...]byte{' ', '\t', '\r', t.separator, byteOrderMark[0]} {
		isSuspect[first] = true
	}
	if t.header != "" {
		isSuspect[t.header[0]] = true
	}
	hasDecimalMarks := t.separator == ';'
	for i := range rows {
		if !isSuspect[data[starts[i*width]]] && !hasDecimalMarks {
			continue
		}
		row := data[starts[i*width]:starts[(i+1)*width]]
		if isEmptyRow(row, t.separator) || t.repeatsHeader(row) || !d.agrees(row) {
			return i
		}
	}
	return rows
}

// isEmptyRow reports whether a line has nothing but separators and spaces.
func isEmptyRow(line []byte, separator byte) bool {
	for _, c := range line {
		if c > ' ' && c != separator {
			return false
		}
	}
	return true
}

// addRecord adds or skips the record at data[at:], and returns where the next starts. It returns at if it
// needs more data or another chunk. The rows of this step start at data[first:].
func (d *Decoder) addRecord(data []byte, first, at int, final bool) (next int, err error) {
	t := &d.table
	r := &t.record
	o := &d.options
	if ok, err := r.split(data, at, final, t.separator, d.line, o); !ok {
		return at, err
	}
	text := data[at:r.next]
	if err := checkUTF8(text, d.line); err != nil {
		return at, err
	}
	isBlank := r.filled == 0 && (r.count == 1 || t.separator == ' ')
	switch {
	case isBlank && t.width == 1:
		return d.addBlankLine(data, at, final)
	case isBlank, r.count == 1 && t.width > 1 && isFence(text):
	case r.filled == 0 && o.EmptyRows == "keep":
		d.addCells(r.cells)
	case r.filled == 0:
		if o.EmptyRows == "" && t.emptyLine == 0 {
			t.emptyLine = d.line
		}
	case o.EmptyRows == "" && t.emptyLine > 0:
		return at, ambiguousEmptyRow(t.emptyLine)
	case r.longQuote > 0 && o.Quoting == "" && swallowsRows(text, r.longQuote-1-at, t.separator, t.width):
		return at, swallowedRows(d.line, d.line+countLines(text[:len(text)-1]))
	case r.count != t.width && !t.findEnds(data[first:], final, o), !d.agrees(text):
		return at, nil
	default:
		t.emptyLine = 0
		d.addRow(text)
	}
	d.line += r.lines
	return r.next, nil
}

// findEnds reports whether the ends of rows are known, given the text that follows the opening so far.
func (t *csvTable) findEnds(text []byte, final bool, o *Options) bool {
	if t.ends.fewest > 0 {
		return true
	}
	if len(t.opening)+len(text) < openingBytes && !final {
		return false
	}
	t.opening = t.appendOpening(t.opening, text)
	t.ends = findRowEnds(t.opening, t.names, t.separator, o)
	return true
}

// addBlankLine is addRecord for a blank line in a file of one column. That is a missing value, unless no row follows it.
func (d *Decoder) addBlankLine(data []byte, at int, final bool) (next int, err error) {
	t := &d.table
	if t.blankRun == 0 {
		end := skipBlank(data, at)
		switch {
		case end-at > d.options.Limits.RecordBytes:
			return at, d.options.tooLong(d.line, "this stretch of blank lines")
		case end == len(data) && final:
			return end, nil
		case end == len(data):
			return at, nil
		}
		for !isLineEnd(data[end-1]) {
			end--
		}
		t.blankRun = end - at
	}
	t.blankRun -= t.record.next - at
	d.addCells(t.record.cells)
	d.line += t.record.lines
	return t.record.next, nil
}

func skipBlank(data []byte, at int) int {
	for at < len(data) && (isLineEnd(data[at]) || isPadding(data[at], 0)) {
		at++
	}
	return at
}

// addRow adds the last record that was split, or lists it as malformed.
func (d *Decoder) addRow(text []byte) {
	t := &d.table
	r := &t.record
	var found, expected string
	switch {
	case r.stray:
		found = "text after a closing quote"
		expected = `a separator, or "" for a quote inside a cell (if quotes mean nothing in this file, use --quoting off)`
	case t.repeatsHeader(text):
		found = "the header again"
		expected = "a row of data (if it is one, use --verbatim)"
	case r.count != t.width && !t.ends.allows(r, t.width):
		found = countCells(r.count)
		expected = countCells(t.width) + ", as in the header"
		if t.ends.extra == unnamedColumn {
			expected += " (every row has one more: if the first holds row names, as R writes them, start the header with a separator," +
				" or give all the names with --columns and --header-line)"
		}
	default:
		d.addCells(r.cells)
		return
	}
	const shownBytes = 200
	shown := raw.ViewBytes(bareLine(raw.View(text)))
	shown = shown[:soundUTF8(shown[:min(len(shown), shownBytes)])]
	d.chunk.Malformed = append(d.chunk.Malformed, batch.Malformed{Row: d.chunk.Rows, Found: found, Expected: expected, Text: string(shown)})
	d.addCells(nil)
}

// addCells adds a row to the chunk. The columns past the end of its cells are absent.
func (d *Decoder) addCells(cells []batch.Cell) {
	c := &d.chunk
	for j, source := range d.table.sources {
		var cell batch.Cell
		if source < len(cells) {
			cell = cells[source]
		}
		c.Cells.Tags[j*c.Stride+c.Rows] = cell.Tag
		c.Cells.Bits[j*c.Stride+c.Rows] = cell.Bits
		d.escapes = d.escapes || cell.Tag&escaped != 0
	}
	c.Lines[c.Rows] = d.line
	c.Rows++
}

func countCells(n int) string {
	if n == 1 {
		return "1 cell"
	}
	return fault.Sprintf("%d cells", n)
}
