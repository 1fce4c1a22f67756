package decode

import (
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/raw"
)

// This file has the rows that can be split, but that may not be what they seem.

// IsHeader reports whether a line is the given header, whatever byte order mark or line end either has.
func IsHeader(line, header string) bool { return bareLine(line) == bareLine(header) }

func bareLine(line string) string {
	if hasPrefix(raw.ViewBytes(line), byteOrderMark) {
		line = line[len(byteOrderMark):]
	}
	for line != "" && isLineEnd(line[len(line)-1]) {
		line = line[:len(line)-1]
	}
	return line
}

// repeatsHeader reports whether a row is the header again, as in files that were joined end to end.
func (t *csvTable) repeatsHeader(row []byte) bool {
	mayBe := uint(len(row)-len(t.header)) <= uint(len(byteOrderMark+"\r\n"))
	return mayBe && t.header != "" && bareLine(raw.View(row)) == t.header
}

func ambiguousEmptyRow(line int) error {
	return fault.New(fault.Data, "this row has nothing but separators, so it may be a row of missing values or no row at all").AtLine(line).
		WithHint("Say which with --empty-rows keep or --empty-rows skip (the option emptyRows in code).")
}

// Pass makes the options of one part of a CSV file those of the next, given that part's whole rows and its number of line ends.
func (o *Options) Pass(rows []byte, lines int) {
	o.FirstLine += lines
	if o.Format != CSV || o.Separator == ' ' {
		return
	}
	at := len(rows)
	for at > 0 && (isLineEnd(rows[at-1]) || isPadding(rows[at-1], 0) || rows[at-1] == o.Separator) {
		at--
	}
	if at > 0 {
		o.Earlier.EmptyLine = 0
		for at < len(rows) && !isLineEnd(rows[at]) {
			at++
		}
	}
	for ; at < len(rows) && o.Earlier.EmptyLine == 0; at++ {
		if rows[at] == o.Separator {
			o.Earlier.EmptyLine = o.FirstLine - countLines(rows[at:])
		}
	}
}

// swallowsRows reports whether a record of several lines would be as many rows of that width if its quotes were plain characters.
// That happens where one row has an opening quote by chance, and a later one has 27" for inches.
func swallowsRows(text []byte, quote int, separator byte, width int) bool {
	// Prose has a space after each comma. A file that has none before this cell would have none after its separators.
	spaceMarksProse := separator != '\t' && separator != Spaces && (quote == 0 || text[quote-1] != ' ')
	lines := 0
	rows := 0
	cells := 1
	for i := 0; i <= len(text); i++ {
		hasPrevious := i > 0 && !isLineEnd(text[i-1])
		switch {
		case i == len(text) || isLineEnd(text[i]):
			lines += flag(hasPrevious)
			rows += flag(cells == width)
			cells = 1
		case separator == Spaces:
			cells += flag(hasPrevious && isPadding(text[i], 0) && !isPadding(text[i-1], 0))
		case text[i] == separator:
			cells += flag(!spaceMarksProse || !hasPrefix(text[i+1:], " "))
		}
	}
	return width > 1 && lines > 1 && 4*rows >= 3*lines
}

func swallowedRows(line, lastLine int) error {
	return fault.New(fault.Data, "a quote that opens here makes one cell of the lines up to %d, but they look like rows", lastLine).AtLine(line).
		WithHint("%s If the cell is meant so, use --quoting on.", quotingOffHint)
}

// isFence reports whether a line closes a Markdown code block. The line that opens one passes for a title.
func isFence(line []byte) bool { return hasPrefix(line, "```") && skipBlank(line, 3) == len(line) }
