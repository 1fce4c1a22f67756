package profile

import "github.com/skewless/skewless/core/batch"

// Example is a value in a text file, and the line that it is on.
type Example struct {
	Text string
	Line int
}

// examples keeps a column's first value of each makeup, so that a word among numbers can be found in its file.
// They are not saved with the statistics.
type examples struct {
	list    []Example
	makeups uint32 // It has a bit for each makeup that is in the list.
	prose   int    // This counts the values without a digit that have been looked at.
}

// A value's makeup is the set of the kinds of character in it.
const (
	hasDigit = 1 << iota
	hasLetter
	hasSpace
	hasNumberMark
	hasOtherMark
)

var makeupOf = func() (table [256]byte) {
	for c := range table {
		switch {
		case '0' <= c && c <= '9':
			table[c] = hasDigit
		case 'a' <= c|0x20 && c|0x20 <= 'z' || c >= 0x80:
			table[c] = hasLetter
		case c == ' ':
			table[c] = hasSpace
		case '+' <= c && c <= '.':
			table[c] = hasNumberMark
		default:
			table[c] = hasOtherMark
		}
	}
	return table
}()

// look goes through some cells, unless the column has shown itself to be text.
func (e *examples) look(cells *batch.Cells, lines []int) {
	const enoughProse, longest = 1000, 64
	for row := 0; row < len(lines) && e.prose < enoughProse; row++ {
		if tag := cells.Tags[row]; tag != batch.Field && tag != batch.String {
			continue
		}
		text := cells.Bytes(cells.At(row))
		makeup := byte(0)
		for _, c := range text[:min(len(text), longest)] {
			makeup |= makeupOf[c]
		}
		if makeup&hasDigit == 0 && isCertainGap(text) {
			continue
		}
		if makeup&hasDigit == 0 || len(text) > longest {
			e.prose++
		}
		if e.makeups&(1<<makeup) == 0 && len(text) <= longest {
			e.makeups |= 1 << makeup
			e.list = append(e.list, Example{Text: string(text), Line: lines[row]})
		}
	}
}

// merge adds the examples of later rows.
func (e *examples) merge(later *examples) {
	if later.makeups&^e.makeups != 0 {
		e.list = append(e.list, later.list...)
		e.makeups |= later.makeups
	}
}

// Examples returns the first value of each makeup, such as only digits or only letters, if the column was read from text.
func (s *Summary) Examples() []Example { return s.column.examples.list }
