package decode

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
)

// record is one CSV row in any spelling. It defines the syntax; [csvTable.index] is
// the quick way through the rows that have nothing unusual in them.
type record struct {
	cells  []batch.Cell // no more than the limit of columns
	count  int          // of cells
	next   int          // where the next record starts
	lines  int          // the line ends passed
	filled int          // the cells that are not Absent
	bare   bool         // it is nothing but separators
	stray  bool         // text follows a closing quote
}

// split reads the record at data[at:], which is on the given line. It reports
// false, and no error, if the record may go on past the end of data.
func (r *record) split(data []byte, at int, final bool, separator byte, line int, o *Options) (bool, error) {
	*r = record{cells: r.cells[:0]}
	first := at
	cut := len(data)-at > o.Limits.RecordBytes+2
	if cut {
		data = data[:at+o.Limits.RecordBytes+2]
		final = false
	}
	for ; ; at++ {
		start := at
		for at < len(data) && isPadding(data[at], separator) {
			at++
		}
		var cell batch.Cell
		if at < len(data) && data[at] == '"' {
			cell, at = quoted(data, at+1)
			if at > len(data) {
				return false, unclosed(line+r.lines, cut, final, o)
			}
			r.lines += countLines(data[start:at])
		}
		rest := at
		for at < len(data) && data[at] != separator && !isLineEnd(data[at]) {
			at++
		}
		switch {
		case cell.Tag != batch.Absent:
			r.stray = r.stray || trimmed(data, rest, at).Tag != batch.Absent
		case !o.Verbatim:
			cell = trimmed(data, rest, at)
		case start < at:
			cell = batch.Cell{Tag: batch.Field, Bits: batch.Span(start, at)}
		}
		r.count++
		if r.count <= o.Limits.Columns {
			r.cells = append(r.cells, cell)
		}
		r.filled += flag(cell.Tag != batch.Absent)
		if at == len(data) || data[at] != separator {
			break
		}
	}
	switch {
	case at-first > o.Limits.RecordBytes:
		return false, o.tooLong(line, "this row")
	case !final && (at == len(data) || at == len(data)-1 && data[at] == '\r'):
		return false, nil
	}
	r.bare = at-first == r.count-1
	r.next = at
	if at < len(data) {
		r.next = at + 1 + flag(hasPrefix(data[at:], "\r\n"))
		r.lines = r.lines + 1
	}
	return true, nil
}

func unclosed(line int, cut, final bool, o *Options) error {
	switch {
	case cut:
		return o.tooLong(line, "the quote that opens here is not closed, or its cell")
	case final:
		return fault.New(fault.Data, "the quote that opens here is never closed").AtLine(line).
			WithHint(`Inside a quoted cell, write a quote as "". The file may also have been cut short.`)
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
	for start < end && isPadding(data[start], 0) {
		start++
	}
	for start < end && isPadding(data[end-1], 0) {
		end--
	}
	return batch.Cell{Tag: batch.Field * batch.Tag(flag(start < end)), Bits: batch.Span(start, end)}
}

func isPadding(c, separator byte) bool { return (c == ' ' || c == '\t') && c != separator }

func appendUnquoted(dst, text []byte) []byte {
	for i := 0; i < len(text); i += 1 + flag(text[i] == '"') {
		dst = append(dst, text[i])
	}
	return dst
}
