package decode

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
)

// record is one CSV row in any spelling. It defines the syntax; [csvTable.index] is
// the quick way through the rows that have nothing unusual in them.
type record struct {
	cells      []batch.Cell // It holds no more cells than the limit of columns.
	count      int          // This counts all the cells.
	filled     int          // This counts the cells that are not Absent.
	lastFilled int          // This is the place of the last such cell, from 1.
	next       int          // This is where the next record starts.
	lines      int          // This counts the line ends that were passed.
	longQuote  int          // This is where the first quoted cell with a line end in it starts, after its quote. It is 0 if there is none.
	stray      bool         // Text follows a closing quote.
}

// split reads the record at data[at:], which is on the given line. It reports
// false, and no error, if the record may go on past the end of data.
func (r *record) split(data []byte, at int, final bool, separator byte, line int, o *Options) (bool, error) {
	*r = record{cells: r.cells[:0]}
	first := at
	isCut := len(data)-at > o.Limits.RecordBytes+len("\r\n")
	if isCut {
		data = data[:at+o.Limits.RecordBytes+len("\r\n")]
		final = false
	}
	for more := true; more; {
		at = r.addCell(data, at, separator, o)
		if at > len(data) {
			return false, unclosed(line+r.lines, isCut, final, o)
		}
		at, more = skipSeparator(data, at, separator)
	}
	switch {
	case at-first > o.Limits.RecordBytes:
		return false, o.tooLong(line, "this row")
	case !final && (at == len(data) || at == len(data)-1 && data[at] == '\r'):
		return false, nil
	}
	r.next = at
	if at < len(data) {
		r.next = afterLineEnd(data, at)
		r.lines++
	}
	return true, nil
}

// addCell reads the cell at data[start:] and returns where it ends, which is past the end of data if a quote stays open.
func (r *record) addCell(data []byte, start int, separator byte, o *Options) (at int) {
	var cell batch.Cell
	at = skipPadding(data, start, separator)
	if at < len(data) && data[at] == '"' && o.Quoting != "off" {
		inside := at + 1
		cell, at = quoted(data, inside)
		if at > len(data) {
			return at
		}
		r.lines += countLines(data[inside:at])
		if r.lines > 0 && r.longQuote == 0 {
			r.longQuote = inside
		}
	}
	rest := at
	for at < len(data) && !isLineEnd(data[at]) && !separates(data[at], separator) {
		at++
	}
	switch {
	case cell.Tag != batch.Absent:
		r.stray = r.stray || trimmed(data, rest, at).Tag != batch.Absent
	case !o.Verbatim || separator == Spaces:
		cell = trimmed(data, rest, at)
	case start < at:
		cell = batch.Cell{Tag: batch.Field, Bits: batch.Span(start, at)}
	}
	r.count++
	if r.count <= o.Limits.Columns {
		r.cells = append(r.cells, cell)
	}
	if cell.Tag != batch.Absent {
		r.filled++
		r.lastFilled = r.count
	}
	return at
}

func separates(c, separator byte) bool {
	return c == separator || separator == Spaces && isPadding(c, 0)
}

// skipSeparator passes what follows a cell, and reports whether the row has another.
func skipSeparator(data []byte, at int, separator byte) (next int, more bool) {
	if separator == Spaces {
		at = skipPadding(data, at, 0)
	}
	switch {
	case at == len(data) || isLineEnd(data[at]):
		return at, false
	case data[at] == separator:
		return at + 1, true
	}
	return at, true
}

const quotingOffHint = "If quotes mean nothing in this file, read it with --quoting off (quoting: false in code)."

// unclosed is the error for a quote that is open at the end of data. It is nil if more data may close it.
func unclosed(line int, isCut, final bool, o *Options) error {
	switch {
	case isCut:
		refusal := o.tooLong(line, "the quote that opens here is not closed, or its cell")
		return refusal.WithHint("%s %s", refusal.Hint, quotingOffHint)
	case final:
		return fault.New(fault.Data, "the quote that opens here is never closed").AtLine(line).
			WithHint(`Inside a quoted cell, write a quote as "". The file may also have been cut short. %s`, quotingOffHint)
	}
	return nil
}

// quoted reads a cell from after its opening quote. If it is not closed, next is past the end of data.
func quoted(data []byte, start int) (cell batch.Cell, next int) {
	cell.Tag = batch.Field
	for next = start; next < len(data); next++ {
		if data[next] != '"' {
			continue
		}
		if next+1 == len(data) || data[next+1] != '"' {
			break
		}
		cell.Tag |= escaped
		next++
	}
	cell.Bits = batch.Span(start, next)
	return cell, next + 1
}

// trimmed makes a cell of unquoted text, without the spaces around it.
func trimmed(data []byte, start, end int) batch.Cell {
	start = skipPadding(data[:end], start, 0)
	for start < end && isPadding(data[end-1], 0) {
		end--
	}
	return batch.Cell{Tag: batch.Field * batch.Tag(flag(start < end)), Bits: batch.Span(start, end)}
}

func isPadding(c, separator byte) bool { return (c == ' ' || c == '\t') && c != separator }

func skipPadding(data []byte, at int, separator byte) int {
	for at < len(data) && isPadding(data[at], separator) {
		at++
	}
	return at
}

// afterLineEnd returns the place after the LF, CRLF or CR at data[at:].
func afterLineEnd(data []byte, at int) int { return at + 1 + flag(hasPrefix(data[at:], "\r\n")) }

// appendUnquoted appends the inside of a quoted cell, in which two quotes stand for one.
func appendUnquoted(dst, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		dst = append(dst, text[i])
		if text[i] == '"' {
			i++
		}
	}
	return dst
}
