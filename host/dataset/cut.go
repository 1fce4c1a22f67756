package dataset

import (
	"bytes"

	"github.com/skewless/skewless/core"
)

// These functions find where a row ends without reading its cells, so that one
// goroutine can keep many decoders busy. Each takes text that starts with a row.

const blanks = " \t\r\n"

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

func countLines(text []byte) int {
	lines := bytes.Count(text, []byte("\n"))
	if bytes.IndexByte(text, '\r') >= 0 {
		lines += bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
	}
	return lines
}

// firstLines returns the first n lines of text and a byte more, which shows what follows them.
func firstLines(text []byte, n int) []byte {
	lineEnd := []byte("\n")
	if bytes.IndexByte(text, '\n') < 0 {
		lineEnd = []byte("\r")
	}
	if bytes.Count(text, lineEnd) <= n {
		return text
	}
	end := 0
	for range n {
		end += bytes.IndexByte(text[end:], lineEnd[0]) + 1
	}
	return text[:end+1]
}

// cutCSV returns the end of the last row that is not blank, or 0. Blank lines
// go with the rows after them, because in a single column they then count.
func cutCSV(text []byte, o core.TextOptions) int {
	text = bytes.TrimSuffix(text, []byte("\r")) // it may be half of a CRLF
	last := 0                                   // the last line end outside quotes
	for at := 0; at < len(text); {
		quote := len(text)
		if o.Quoting != "off" {
			quote = indexFrom(text, at, '"')
		}
		for i := quote - 1; i >= at; i-- {
			if isLineEnd(text[i]) {
				last = i
				break
			}
		}
		at = quote + 1
		if quote < len(text) && opensCell(text[:quote], o.Separator) {
			at = afterClosingQuote(text, at)
		}
	}
	end := len(bytes.TrimRight(text[:last], blanks))
	if end == 0 {
		return 0
	}
	end += bytes.IndexAny(text[end:], "\r\n")
	if bytes.HasPrefix(text[end:], []byte("\r\n")) {
		end++
	}
	return end + 1
}

// opensCell reports whether a quote after this text starts a cell, rather than standing in one.
func opensCell(before []byte, separator byte) bool {
	for i := len(before) - 1; i >= 0; i-- {
		c := before[i]
		isPadding := c == ' ' || c == '\t'
		if c == separator || isLineEnd(c) || isPadding && separator == core.Spaces {
			return true
		}
		if !isPadding {
			return false
		}
	}
	return true
}

// afterClosingQuote returns where the quoted cell ends that goes on at text[at:]. Two quotes in it stand for one.
func afterClosingQuote(text []byte, at int) int {
	at = indexFrom(text, at, '"') + 1
	for at < len(text) && text[at] == '"' {
		at = indexFrom(text, at+1, '"') + 1
	}
	return at
}

// indexFrom returns the place of the first c from at on, or the length of text.
func indexFrom(text []byte, at int, c byte) int {
	if i := bytes.IndexByte(text[at:], c); i >= 0 {
		return at + i
	}
	return len(text)
}

// cutJSONLines returns the start of the last line that opens an object right after
// one has closed, or 0. JSON allows that only between rows.
func cutJSONLines(text []byte) int {
	for end := len(text) - 1; end > 0; end-- {
		if text[end] == '{' && isLineEnd(text[end-1]) && bytes.HasSuffix(bytes.TrimRight(text[:end], blanks), []byte("}")) {
			return end
		}
	}
	return 0
}

// cutJSON follows the nesting through at most that many rows, and returns the end of the last one
// that is followed by another, or 0. In an array, the end is after a comma.
func cutJSON(text []byte, rows int, inArray bool) (end int, comma bool) {
	depth := 0
	closed := false
	afterComma := 0
	for at := 0; at < len(text) && rows > 0; at++ {
		switch text[at] {
		case '"':
			for at++; at < len(text) && text[at] != '"'; at++ {
				if text[at] == '\\' {
					at++
				}
			}
		case ',':
			afterComma = at + 1
		case '[':
			if depth == 0 && !inArray && !closed {
				inArray = true
				continue
			}
			depth++
		case '{':
			if depth == 0 && closed {
				end = at
				rows--
				if inArray {
					end = afterComma
				}
				if end == 0 {
					return 0, false
				}
			}
			depth++
		case '}', ']':
			depth--
			if depth < 0 {
				return end, inArray
			}
			closed = true
			afterComma = 0
		}
	}
	return end, inArray
}
