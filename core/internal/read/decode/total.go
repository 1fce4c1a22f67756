package decode

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/raw"
)

// endingBytes is how far back from its end a file is searched for rows like the last.
const endingBytes = 4096

var totalWords = [...]string{"total", "totals", "grandtotal", "subtotal", "sum", "summe", "gesamt"}

// Ending keeps the last rows of a CSV file, to notice a spreadsheet's total. Taken for data that would
// bend every statistic, and it may yet be data, so the file is refused: no value is ever read in another way.
// A [Decoder] has its own; whoever cuts a file into parts keeps one for the whole.
type Ending struct {
	text      []byte // It holds rows, with a line end before each piece of them.
	blank     int    // This counts the line ends after them.
	separator byte
	record    record
	names     matcher
}

// Add takes the next whole rows.
func (e *Ending) Add(rows []byte, separator byte) {
	end := len(rows)
	for end > 0 && (rows[end-1] <= ' ' || rows[end-1] == separator) {
		end--
	}
	if end > 0 {
		start := max(end-endingBytes, 0)
		for start > 0 && !isLineEnd(rows[start]) {
			start--
		}
		for len(e.text)+start == 0 && (rows[0] <= ' ' || rows[0] == separator) { // Blank rows at the top are not rows to total.
			rows = rows[1:]
			end--
		}
		kept := e.text[max(len(e.text)-max(endingBytes-end, 1), 0):]
		e.text = append(e.text[:0], kept...)
		e.text = append(e.text, '\n')
		e.text = append(e.text, rows[start:end]...)
		e.blank = 0
	}
	e.blank += countLines(rows[end:])
	e.separator = separator
}

// Check is for the end of the file, which is on that line. It refuses a last row of a word for a sum and then
// only numbers, unless no row stands before it, or one with the same word does and shows it to be a category.
func (e *Ending) Check(line int) error {
	start := lineStart(e.text, len(e.text))
	last, onlyNumbers := e.label(e.text[start:])
	if !onlyNumbers || start == 1 {
		return nil
	}
	for start > 1 {
		end := start - 1
		start = lineStart(e.text, end)
		if word, _ := e.label(e.text[start:end]); word == last {
			return nil
		}
	}
	return fault.New(fault.Data, "the last row looks like a total, not like data").AtLine(line - e.blank).
		WithHint("Delete it, or read it as a row with --verbatim (the option verbatim in code).")
}

// lineStart returns where the line starts that has text[end-1].
func lineStart(text []byte, end int) int {
	for end >= 8 && below(wordAt(text, end-8), '\r'+1) == 0 {
		end -= 8
	}
	for end > 0 && !isLineEnd(text[end-1]) {
		end--
	}
	return end
}

// label returns the word for a sum that a row starts with, if any, and whether numbers and nothing else follow.
func (e *Ending) label(row []byte) (word string, onlyNumbers bool) {
	first := 0
	for first < len(row) && (row[first] <= '"' || row[first] == e.separator) {
		first++
	}
	if first == len(row) || row[first]|0x20 != 't' && row[first]|0x20 != 's' && row[first]|0x20 != 'g' {
		return "", false
	}
	o := Options{}.withDefaults()
	if ok, _ := e.record.split(row, 0, true, e.separator, 0, &o); !ok {
		return "", false
	}
	for _, cell := range e.record.cells {
		start, end := cell.Range()
		switch {
		case cell.Tag == batch.Absent || start == end:
		case word != "" && !isAmount(row[start:end]):
			return word, false
		case word != "":
			onlyNumbers = true
		default:
			folded := e.names.fold(raw.View(row[start : end-flag(row[end-1] == ':')]))
			for _, known := range totalWords {
				if string(folded) == known {
					word = known
				}
			}
			if word == "" {
				return "", false
			}
		}
	}
	return word, onlyNumbers
}

// isAmount reports whether text is a number in any spelling, perhaps with a sign for its unit.
func isAmount(text []byte) bool {
	digits := 0
	for _, c := range text {
		digits += flag(c-'0' <= 9)
		if c|0x20-'a' < 26 && c|0x20 != 'e' {
			return false
		}
	}
	return digits > 0 || string(text) == "-"
}
