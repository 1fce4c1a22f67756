package core

import (
	"strconv"
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/read/literal"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

// CSVStyle holds the rules by which every runtime writes CSV. A row is cells that are each followed by the separator, and then [CSVStyle.EndRow].
type CSVStyle struct {
	Separator byte
	// Verbatim leaves out the apostrophe that keeps a spreadsheet from computing text such as =1+1.
	Verbatim bool
}

// AppendText writes a cell of text, without the separator.
func (s CSVStyle) AppendText(dst []byte, text string) []byte {
	quoted := text == "" || text[0] <= ' ' || text[len(text)-1] <= ' '
	for i := 0; i < len(text) && !quoted; i++ {
		// Spreadsheets in some locales split at semicolons, which could bare a formula.
		quoted = text[i] == s.Separator || text[i] == '"' || text[i] == ';' || text[i] < ' '
	}
	if quoted {
		dst = append(dst, '"')
	}
	if !s.Verbatim && isFormula(text) {
		dst = append(dst, '\'')
	}
	if !quoted {
		return append(dst, text...)
	}
	for i := range len(text) {
		if text[i] == '"' {
			dst = append(dst, '"')
		}
		dst = append(dst, text[i])
	}
	return append(dst, '"')
}

// isFormula reports whether a spreadsheet would compute the text. It would not compute a number or a lone sign.
func isFormula(text string) bool {
	if text == "" || text[0] > '@' { // Most text starts with a letter.
		return false
	}
	for text != "" && strings.IndexByte(" \t\r\n", text[0]) >= 0 {
		text = text[1:]
	}
	if len(text) < 2 || strings.IndexByte("=+-@", text[0]) < 0 {
		return false
	}
	_, expected := literal.Float(raw.ViewBytes(text), literal.Style{Decimal: '.'})
	return expected != "" || text[len(text)-1] > '9'
}

// AppendVectorHeader writes the header's cells for a vector: the names of its slots or, if there are not that many, numbered ones.
func (s CSVStyle) AppendVectorHeader(dst []byte, name string, width int, slots []string) []byte {
	for i := range width {
		if len(slots) == width {
			dst = s.AppendText(dst, slots[i])
		} else {
			dst = s.AppendText(dst, name+"["+strconv.Itoa(i)+"]")
		}
		dst = append(dst, s.Separator)
	}
	return dst
}

// EndRow ends the row that starts at that place. A row of empty cells gets a pair of quotes, since readers would skip it as blank.
func (s CSVStyle) EndRow(dst []byte, start int) []byte {
	blanks := 0
	for start+blanks < len(dst) && dst[start+blanks] == s.Separator {
		blanks++
	}
	if start+blanks == len(dst) {
		dst = append(dst[:start], '"', '"')
		for range max(blanks, 1) {
			dst = append(dst, s.Separator)
		}
	}
	dst[len(dst)-1] = '\n'
	return dst
}

// AppendFloat writes the shortest decimal that reads back as x at that many bits, or NaN, Infinity or -Infinity.
func AppendFloat(dst []byte, x float64, bits int) []byte {
	if x-x != 0 {
		return fault.AppendFloat(dst, x, bits)
	}
	return json.AppendFloat(dst, x, bits)
}

// AppendTime writes microseconds since 1970 in ISO 8601, in UTC.
func AppendTime(dst []byte, micros int64) []byte { return literal.AppendTime(dst, micros) }

// NaN32 is the one float32 NaN that leaves a pipeline.
func NaN32() float32 { return column.NaN32() }

// NaN64 is the one float64 NaN that leaves a pipeline.
func NaN64() float64 { return column.NaN64() }
