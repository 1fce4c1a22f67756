package decode

import (
	"slices"
	"strings"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/read/literal"
	"github.com/skewless/skewless/internal/raw"
)

// headerSearch is how many rows are looked at to find the header and the separator, unless they are long.
const headerSearch = 32

// The separators that are found by themselves, and those that are only suggested when none of the first fits.
const (
	usualSeparators = ",;\t|"
	rareSeparators  = "\xff:^~\x01"
)

// header is a row that may name the columns.
type header struct {
	separator      byte
	names          []string
	text           string // This is the row as it is written, if a later row that equals it is not data.
	start, line    int    // These say where the row starts.
	next, nextLine int    // These say where the following row starts.
	filled         int    // This counts the cells that have something in them.
	numbers        int    // This counts the cells that are numbers.
	firstNumber    int    // This is the place of the first such cell, from 1, or 0 if there is none.
	afterBlank     bool   // A blank row comes before it.
	certain        bool   // No later row had a say in choosing it.
}

// ReadHeader finds the header at the start of a CSV file. It returns the bytes up to the first row, and the
// options that read the file from there on; [Options.Pass] moves those on to a later row.
// If ok is false and there is no error, it needs more data.
func ReadHeader(data []byte, final bool, o Options) (rest Options, used int, ok bool, err error) {
	o = o.withDefaults()
	h, err := findHeader(data, final, &o)
	if h == nil || len(data)-h.next < openingBytes && !final {
		return o, 0, false, err
	}
	ends := findRowEnds(data[h.next:], h.names, h.separator, &o)
	o.Earlier = batch.EarlierText{Header: h.text, FewestCells: ends.fewest, FewestFilledCells: ends.fewestFilled, ExtraCell: int(ends.extra)}
	o.Separator = h.separator
	o.Columns = h.names
	o.FirstLine = h.nextLine
	o.HeaderLine = 0
	o.Part = true
	return o, h.next, true, nil
}

// findHeader returns nil, and no error, if it needs more data.
func findHeader(data []byte, final bool, o *Options) (*header, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	start := &header{separator: o.Separator, nextLine: o.FirstLine}
	hasHeader := len(o.Columns) == 0 || o.HeaderLine > 0
	if hasHeader || o.FirstLine == 1 {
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
	if hasHeader || start.separator == 0 {
		found, err := search(data, final, start, inputs, o)
		if found == nil {
			return nil, err
		}
		start.separator = found.separator
		if hasHeader {
			h = found
		}
	}
	h.text = o.Earlier.Header
	if hasHeader && h.filled > 1 && !o.Verbatim {
		h.text = bareLine(string(data[h.start:h.next]))
	}
	if hasHeader && h.separator == '|' && !o.Verbatim && !h.skipRule(data, final) {
		return nil, nil
	}
	if len(o.Columns) > 0 {
		h.names = slices.Clone(o.Columns)
		h.certain = !hasHeader && o.Separator != 0 && o.FirstLine > 1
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

// skipRule passes the line of dashes that Markdown has under a header. It returns false if it needs more data.
func (h *header) skipRule(data []byte, final bool) bool {
	h.certain = false // Another file with this header may have a rule or not.
	rest := data[h.next:]
	end := 0
	for end < len(rest) && end < chunkBytes && strings.IndexByte("|-:+ ", rest[end]) >= 0 {
		end++
	}
	// A line end may have two bytes.
	if end+1 >= len(rest) && !final {
		return false
	}
	line := raw.View(rest[:end])
	isRule := strings.Contains(line, "---") || strings.Contains(line, ":-") || strings.Contains(line, "-:")
	switch {
	case !isRule:
	case end == len(rest):
		h.next += end
	case isLineEnd(rest[end]):
		h.next += afterLineEnd(rest, end)
		h.nextLine++
	}
	return true
}

// skipMarks passes a byte order mark, and the line that tells Excel the separator.
func (h *header) skipMarks(data []byte) {
	if hasPrefix(data, byteOrderMark) {
		h.next = len(byteOrderMark)
	}
	rest := data[h.next:]
	if hasPrefix(rest, "sep=") && len(rest) > 5 && canSeparate(rest[4]) && isLineEnd(rest[5]) {
		h.next += afterLineEnd(rest, 5)
		h.nextLine++
		if h.separator == 0 {
			h.separator = rest[4]
		}
	}
}

// sample is the first rows of a file, split at one separator.
type sample struct {
	rows    []*header
	last    *header
	ended   bool
	tooWide bool // It ended at a row of too many cells.
	err     error
}

// newSamples returns a sample without rows for each separator.
func newSamples(start *header, separators string) []sample {
	samples := make([]sample, len(separators))
	for i := range samples {
		first := *start
		first.separator = separators[i]
		samples[i].last = &first
	}
	return samples
}

// search takes the first row that names an input, or else goes by the shape of the rows.
// It returns nil, and no error, if it needs more data.
func search(data []byte, final bool, start *header, inputs *matcher, o *Options) (*header, error) {
	separators := usualSeparators
	if start.separator != 0 {
		separators = string([]byte{start.separator})
	}
	samples := newSamples(start, separators)
	for n := range headerSearch {
		var best *header
		mostKnown := 0
		for i := range samples {
			s := &samples[i]
			row, needsMore := s.extend(data, final, o)
			if needsMore {
				return nil, nil
			}
			if n == 0 && s.tooWide {
				return nil, s.err
			}
			if row == nil || len(o.Columns) > 0 || n > 0 && o.HeaderLine != 0 {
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
	}
	best, h := byShape(samples, o)
	if h == nil && best.err != nil {
		return nil, best.err
	}
	if h == nil && len(o.Columns) == 0 {
		return nil, fault.New(fault.Data, "the file is empty, but CSV starts with a header")
	}
	if h == nil {
		return best.last, nil
	}
	if start.separator == 0 {
		if needsMore, err := checkSeparator(data, final, start, h, o); needsMore || err != nil {
			return nil, err
		}
	}
	if o.HeaderLine == 0 && len(o.Columns) == 0 {
		if err := best.checkIsHeader(h); err != nil {
			return nil, err
		}
	}
	return h, nil
}

// extend adds the next row that is not blank, and returns it. The row is nil once the sample has ended.
func (s *sample) extend(data []byte, final bool, o *Options) (row *header, needsMore bool) {
	var r record
	s.ended = s.ended || len(s.rows) > 1 && s.last.next > chunkBytes
	row = &header{separator: s.last.separator, next: s.last.next, nextLine: s.last.nextLine}
	for !s.ended && (r.filled == 0 || row.line < o.HeaderLine) {
		row.afterBlank = r.count > 0
		row.start = row.next
		row.line = row.nextLine
		if row.start-s.last.next > o.Limits.RecordBytes {
			s.ended = true
			s.err = o.tooLong(s.last.nextLine, "the search for a header")
			break
		}
		ok, err := r.split(data, row.start, final, row.separator, row.line, o)
		s.tooWide = r.count > o.Limits.Columns
		if s.tooWide {
			ok = false
			err = o.tooWide(row.line, r.count)
		}
		if !ok && err == nil {
			return nil, true
		}
		s.ended = !ok || r.next == row.start
		s.err = err
		row.next = r.next
		row.nextLine = row.line + r.lines
	}
	if s.ended {
		return nil, false
	}
	row.setNames(data, &r)
	s.rows = append(s.rows, row)
	s.last = row
	return row, false
}

func (h *header) setNames(data []byte, r *record) {
	for i, cell := range r.cells {
		start, end := cell.Range()
		start, end = trimmed(data, start, end).Range()
		name := data[start:end]
		if cell.Tag&escaped != 0 {
			name = appendUnquoted(nil, name)
		}
		h.names = append(h.names, string(name))
		h.filled += flag(len(name) > 0)
		if isNumber(name) {
			h.numbers++
			if h.firstNumber == 0 {
				h.firstNumber = i + 1
			}
		}
	}
}

// isNumber reports whether text is a number in digits. A word such as "inf" may well be a name.
func isNumber(text []byte) bool {
	_, expected := literal.Float(text, literal.Style{DecimalComma: true})
	return expected == "" && text[len(text)-1] <= '9'
}
