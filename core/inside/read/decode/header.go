package decode

import (
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/read/literal"
)

// headerSearch is how many rows are looked at to find the header and the separator, unless they are long.
const headerSearch = 32

// header is a row that may name the columns.
type header struct {
	separator      byte
	names          []string
	line           int
	next, nextLine int  // where the following row starts
	filled         int  // the cells with something in them
	number         int  // a cell that is a number, from 1; or 0
	afterBlank     bool // a blank row comes before it
	certain        bool // no later row had a say in choosing it
}

// ReadHeader finds the header at the start of a CSV file. It returns the bytes up to the first
// row, and the options that read the file from there on, or from any later row once FirstLine
// is moved on. If ok is false and there is no error, it needs more data.
func ReadHeader(data []byte, final bool, o Options) (rest Options, used int, ok bool, err error) {
	o = o.withDefaults()
	h, err := findHeader(data, final, &o)
	if h == nil {
		return o, 0, false, err
	}
	o.Separator = h.separator
	o.Columns = h.names
	o.FirstLine = h.nextLine
	o.HeaderLine = 0
	o.Part = true
	return o, h.next, true, nil
}

// findHeader returns nil, and no error, if it needs more data.
func findHeader(data []byte, final bool, o *Options) (*header, error) {
	start := &header{separator: o.Separator, nextLine: o.FirstLine}
	if o.Separator != 0 && !canSeparate(o.Separator) {
		return nil, fault.New(fault.Usage, "the separator is %q, expected %s", []byte{o.Separator}, aSeparator)
	}
	if len(o.Columns) == 0 || o.FirstLine == 1 {
		if len(data) < len(byteOrderMark+"sep=;\r\n") && !final {
			return nil, nil
		}
		if err := CheckText(data); err != nil && !o.Part {
			return nil, err
		}
		start.skipMarks(data)
	}
	inputs := newMatcher(o.Expected)
	h := start
	err := error(nil)
	if len(o.Columns) == 0 || start.separator == 0 {
		h, err = search(data, final, start, inputs, o)
		if h == nil {
			return nil, err
		}
	}
	if len(o.Columns) > 0 {
		start.separator, start.names = h.separator, append([]string(nil), o.Columns...)
		start.certain = o.Separator != 0 && o.FirstLine > 1
		h = start
	}
	if len(h.names) > o.Limits.Columns {
		return nil, o.tooWide(h.line, len(h.names))
	}
	if err := checkUTF8(data[:h.next], o.FirstLine); err != nil {
		return nil, err
	}
	if err := inputs.respell(h.names); err != nil {
		return nil, err.AtLine(h.line)
	}
	return h, nil
}

// skipMarks passes a byte order mark, and the line that tells Excel the separator.
func (h *header) skipMarks(data []byte) {
	if hasPrefix(data, byteOrderMark) {
		h.next = len(byteOrderMark)
	}
	if rest := data[h.next:]; hasPrefix(rest, "sep=") && len(rest) > 5 && canSeparate(rest[4]) && isLineEnd(rest[5]) {
		h.next = h.next + 6 + flag(hasPrefix(rest[5:], "\r\n"))
		h.nextLine = h.nextLine + 1
		if h.separator == 0 {
			h.separator = rest[4]
		}
	}
}

// sample is the first rows of a file, split at one separator.
type sample struct {
	rows  []*header
	last  *header
	ended bool
	wide  bool // it ended at a row of too many cells
	err   error
}

// search takes the first row that names an input, or else goes by the shape of the rows.
func search(data []byte, final bool, start *header, inputs *matcher, o *Options) (*header, error) {
	separators := ",;\t|"
	if start.separator != 0 {
		separators = string(rune(start.separator))
	}
	samples := make([]sample, len(separators))
	for i := range samples {
		first := *start
		first.separator = separators[i]
		samples[i].last = &first
	}
	for n := 0; n < headerSearch; n++ {
		var best *header
		mostKnown := 0
		for i := range samples {
			row, more := samples[i].extend(data, final, o)
			if more {
				return nil, nil
			}
			if s := &samples[i]; n == 0 && s.wide {
				return nil, s.err
			}
			if row == nil || len(o.Columns) > 0 {
				continue
			}
			if known := inputs.count(row.names); known > mostKnown {
				best = row
				mostKnown = known
			}
		}
		if best != nil {
			best.certain = true
			return best, nil
		}
		if o.HeaderLine != 0 {
			inputs = &matcher{}
		}
	}
	return byShape(samples, o)
}

// extend adds the next row that is not blank. More says that it needs more data.
func (s *sample) extend(data []byte, final bool, o *Options) (row *header, more bool) {
	var r record
	s.ended = s.ended || len(s.rows) > 1 && s.last.next > chunkBytes
	row = &header{separator: s.last.separator, next: s.last.next, nextLine: s.last.nextLine}
	for !s.ended && (r.filled == 0 || row.line < o.HeaderLine) {
		row.afterBlank = r.count > 0
		row.line = row.nextLine
		if row.next-s.last.next > o.Limits.RecordBytes {
			s.ended, s.err = true, o.tooLong(s.last.nextLine, "the search for a header")
			break
		}
		ok, err := r.split(data, row.next, final, row.separator, row.line, o)
		s.wide = r.count > o.Limits.Columns
		if s.wide {
			ok, err = false, o.tooWide(row.line, r.count)
		}
		if !ok && err == nil {
			return nil, true
		}
		s.ended = !ok || r.next == row.next
		s.err = err
		row.next = r.next
		row.nextLine = row.line + r.lines
	}
	if s.ended {
		return nil, false
	}
	for i, cell := range r.cells {
		start, end := cell.Range()
		start, end = trimmed(data, start, end).Range()
		name := data[start:end]
		if cell.Tag&escaped != 0 {
			name = appendUnquoted(nil, name)
		}
		if _, expected := literal.Float(name, literal.Style{DecimalComma: true}); expected == "" && name[len(name)-1] <= '9' && row.number == 0 {
			row.number = i + 1
		}
		row.names, row.filled = append(row.names, string(name)), row.filled+flag(len(name) > 0)
	}
	s.rows = append(s.rows, row)
	s.last = row
	return row, false
}

// byShape takes the separator that gives the most rows one width, and the first row that is no title.
func byShape(samples []sample, o *Options) (*header, error) {
	best := &samples[0]
	var h *header
	mostAlike := 0
	for i := range samples {
		s := &samples[i]
		width, alike := s.usualWidth()
		if width < 2 || alike < mostAlike {
			continue
		}
		row := s.rows[0]
		if o.HeaderLine == 0 && len(o.Columns) == 0 {
			row = s.belowTitles(width)
		}
		// A tie goes to the wider header, then to the separator that is rarer in text.
		if len(row.names) > 1 && (alike > mostAlike || len(row.names) >= len(h.names) && row.separator != '|') {
			best = s
			h = row
			mostAlike = alike
		}
	}
	switch {
	case len(best.rows) == 0 && best.err != nil:
		return nil, best.err
	case len(best.rows) == 0:
		return best.last, nil
	case h == nil:
		h = best.rows[0]
	}
	if h.number > 0 && o.HeaderLine == 0 && len(o.Columns) == 0 {
		return nil, fault.New(fault.Data, "the file seems to have no header: column %d would be named %q", h.number, h.names[h.number-1]).AtLine(h.line).
			WithHint("Name its columns with --columns a,b,c, or give the header's line with --header-line (the options columns and headerLine in code).")
	}
	return h, nil
}

// usualWidth returns the number of cells that most rows have, and how many have it.
func (s *sample) usualWidth() (width, alike int) {
	for _, row := range s.rows {
		n := 0
		for _, other := range s.rows {
			n += flag(len(other.names) == len(row.names))
		}
		if n > alike || n == alike && width == 1 {
			width = len(row.names)
			alike = n
		}
	}
	return width, alike
}

// belowTitles returns the first row that fills most of the table's width, if there is a sign
// that the rows above it are titles and not a header. Otherwise it returns the first row.
func (s *sample) belowTitles(width int) *header {
	first := s.rows[0]
	for i, row := range s.rows {
		unnamed := len(row.names) - row.filled - flag(row.names[0] == "") // pandas leaves its index unnamed
		if len(row.names) != width || unnamed*2 >= width {
			continue
		}
		if i == 0 || row.number > 0 || row.filled <= first.filled {
			break
		}
		signs := flag(row.afterBlank) + flag(first.filled == 1 && len(first.names) == width && width > 2)
		for _, later := range s.rows[i+1:] {
			signs += later.number
		}
		if signs > 0 {
			return row
		}
		break
	}
	return first
}
