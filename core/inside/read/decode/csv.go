package decode

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/core/inside/base/hashtable"
)

// narrow is the most columns for which a row of nothing but separators is taken for
// missing values. In a wider table it is a spreadsheet's blank row.
const narrow = 3

// csvTable is the state of reading a CSV file.
type csvTable struct {
	separator byte
	width     int   // the cells in a row
	sources   []int // for each column of a chunk, its place in a row

	// The last file's text up to its first row, if any file that starts so has the same columns.
	preamble  []byte
	reusable  bool
	firstLine int

	mark     byte // the decimal mark that the chunk's rows show
	blankRun int  // how many bytes of blank lines are known to have a row after them
	ending   Ending
	record   record
	starts   []uint32
	tail     [blockBytes]byte
}

func (d *Decoder) stepCSV(data []byte, final bool) (at int, err error) {
	d.begin()
	if !d.started {
		at, err = d.startCSV(data, final)
		if !d.started {
			return 0, err
		}
	}
	first := at
	at, err = d.addRows(data, at, final)
	if err != nil || d.options.Verbatim || d.options.Part {
		return at, err
	}
	d.table.ending.Add(data[first:at], d.table.separator)
	if final && at == len(data) {
		err = d.table.ending.Check(d.line)
	}
	return at, err
}

// addRows fills the chunk from data[at:], and returns where it stopped.
func (d *Decoder) addRows(data []byte, at int, final bool) (int, error) {
	t := &d.table
	c := &d.chunk
	o := &d.options
	t.mark = 0
	c.DecimalComma = false
	for first := at; at < len(data) && c.Rows < c.Stride && (at < chunkBytes || at == first); {
		rows, plain := t.index(data, at, c.Stride-c.Rows, o.Limits.RecordBytes)
		for i := 0; i < rows && t.separator == ';'; i++ {
			if !d.agrees(data[t.starts[i*t.width]:t.starts[(i+1)*t.width]]) {
				rows = i
			}
		}
		if rows > 0 {
			end := int(t.starts[rows*t.width])
			if !plain {
				if err := checkUTF8(data[at:end], d.line); err != nil {
					return at, err
				}
			}
			d.addIndexed(data, rows, plain)
			at = end
			if at == len(data) || c.Rows == c.Stride {
				break
			}
		}
		next, err := d.addRecord(data, at, final)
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
	if n := len(t.preamble); t.reusable && n <= len(data) && column.Equal(data[:n], t.preamble) &&
		(n == 0 || data[n-1] == '\n') {
		d.line = t.firstLine
		d.started = true
		return n, nil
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
	t.width = max(len(h.names), 1)
	t.firstLine = h.nextLine
	t.preamble = append(t.preamble[:0], data[:h.next]...)
	t.reusable = h.certain
	d.shape(len(t.sources), t.width)
	d.line = h.nextLine
	d.started = true
	return h.next, nil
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
		if n, added := known.Add(column.ViewBytes(name)); added {
			names = append(names, name)
			places = append(places, i)
			repeats = append(repeats, 0)
		} else {
			repeats[n] = i
		}
	}
	selected, err := d.consumer.Select(names, false)
	if err != nil {
		return nil, err
	}
	sources := make([]int, len(selected))
	for j, name := range selected {
		n := known.Find(column.ViewBytes(name))
		sources[j] = places[n]
		if repeats[n] != 0 {
			return nil, fault.New(fault.Data, "columns %d and %d are both named %q", places[n]+1, repeats[n]+1, name).
				AtLine(h.line).WithHint("Rename one of them.")
		}
	}
	return sources, nil
}

func (d *Decoder) addIndexed(data []byte, rows int, plain bool) {
	c := &d.chunk
	d.table.fill(c, rows)
	for j := 0; j < d.columns && !plain; j++ {
		at := j*c.Stride + c.Rows
		undress(data, c.Cells.Tags[at:at+rows], c.Cells.Bits[at:at+rows], d.options.Verbatim)
	}
	for i := range rows {
		c.Lines[c.Rows+i] = d.line + i
	}
	c.Rows = c.Rows + rows
	d.line = d.line + rows
}

// addRecord adds or skips the record at data[at:]. It returns at if it cannot.
func (d *Decoder) addRecord(data []byte, at int, final bool) (next int, err error) {
	t := &d.table
	c := &d.chunk
	r := &d.table.record
	if ok, err := r.split(data, at, final, t.separator, d.line, &d.options); !ok {
		return at, err
	}
	if err := checkUTF8(data[at:r.next], d.line); err != nil || !d.agrees(data[at:r.next]) {
		return at, err
	}
	blank := r.filled == 0 && (r.count == 1 || r.bare && (r.count != t.width || t.width > narrow && !d.options.Verbatim))
	if blank && t.width == 1 && r.count == 1 {
		// In a single column a blank line is a missing value, unless no row follows it.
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
			for t.blankRun = end - at; !isLineEnd(data[at+t.blankRun-1]); t.blankRun-- {
				continue
			}
		}
		t.blankRun = t.blankRun - (r.next - at)
		blank = false
	}
	if !blank && (r.count > 1 || t.width == 1 || !isFence(data[at:r.next])) {
		d.addCells(r)
		c.Lines[c.Rows] = d.line
		c.Rows++
	}
	d.line += r.lines
	return r.next, nil
}

// isFence reports whether a line closes a Markdown code block. The line that opens one passes for a title.
func isFence(line []byte) bool { return hasPrefix(line, "```") && skipBlank(line, 3) == len(line) }

func skipBlank(data []byte, at int) int {
	for at < len(data) && (isLineEnd(data[at]) || isPadding(data[at], 0)) {
		at++
	}
	return at
}

func (d *Decoder) addCells(r *record) {
	t := &d.table
	c := &d.chunk
	sound := r.count == t.width && !r.stray
	for j, source := range t.sources {
		var cell batch.Cell
		if sound {
			cell = r.cells[source]
		}
		c.Cells.Tags[j*c.Stride+c.Rows] = cell.Tag
		c.Cells.Bits[j*c.Stride+c.Rows] = cell.Bits
		d.escapes = d.escapes || cell.Tag&escaped != 0
	}
	switch {
	case r.stray:
		c.Malformed = append(c.Malformed, batch.Malformed{Row: c.Rows, Found: "text after a closing quote", Expected: `a separator, or "" for a quote inside a cell`})
	case !sound:
		c.Malformed = append(c.Malformed, batch.Malformed{Row: c.Rows, Found: countCells(r.count), Expected: countCells(t.width) + ", as in the header"})
	}
}

func countCells(n int) string {
	if n == 1 {
		return "1 cell"
	}
	return fault.Sprintf("%d cells", n)
}
