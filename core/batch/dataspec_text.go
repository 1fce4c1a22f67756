package batch

import (
	"strconv"
	"unicode/utf8"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/json"
)

// String returns the text form, which [ParseDataSpec] reads. A name is quoted, as in JSON,
// only if tensor_forest could not have read it back.
func (s *DataSpec) String() string {
	out := strconv.AppendInt([]byte("dense_features_size: "), int64(s.dense.Size()), 10)
	out = append(out, " dense: ["...)
	out = appendDataSpecColumns(out, s.dense.columns)
	out = append(out, "] sparse: ["...)
	out = appendDataSpecColumns(out, s.sparse.columns)
	return string(append(out, ']'))
}

func appendDataSpecColumns(out []byte, columns []DataSpecColumn) []byte {
	for _, c := range columns {
		out = append(out, "{name: "...)
		quoted := json.AppendString(nil, c.Name)
		isOneWord := c.Name != "" && wordLength(c.Name) == len(c.Name)
		needsNoEscape := len(quoted) == len(c.Name)+len(`""`)
		if isOneWord && needsNoEscape {
			out = append(out, c.Name...)
		} else {
			out = append(out, quoted...)
		}
		out = append(out, fault.Sprintf(" original_type: %d size: %d}", c.OriginalType, c.Size)...)
	}
	return out
}

// wordLength returns the length of the name or number that starts text.
func wordLength(text string) int {
	for i := range len(text) {
		if c := text[i]; c <= ' ' || c == '{' || c == '}' || c == '[' || c == ']' {
			return i
		}
	}
	return len(text)
}

// ParseDataSpec reads the text form. Any white space may stand between its words.
func ParseDataSpec(text string) (*DataSpec, error) {
	p := dataSpecParser{text: text}
	p.take("\ufeff")
	size := p.number("dense_features_size:")
	dense := p.columns("dense:")
	sparse := p.columns("sparse:")
	p.skipSpace()
	if p.at < len(text) {
		p.fail("the end of the text")
	}
	if p.err != nil {
		return nil, p.err
	}
	s, err := NewDataSpec(dense, sparse)
	if err == nil && s.dense.Size() != size {
		return nil, fault.New(fault.Spec, "dense_features_size is %d, but the sizes of the dense columns add up to %d", size, s.dense.Size())
	}
	return s, err
}

// dataSpecParser keeps its first error, after which it takes nothing more.
type dataSpecParser struct {
	text string
	at   int
	err  *fault.Error
}

func (p *dataSpecParser) skipSpace() {
	for p.at < len(p.text) && (p.text[p.at] == ' ' || '\t' <= p.text[p.at] && p.text[p.at] <= '\r') {
		p.at++
	}
}

func (p *dataSpecParser) fail(expected string) {
	if p.err != nil {
		return
	}
	found := "the end of the text"
	if rest := p.text[p.at:]; rest != "" {
		found = fault.Quote(rest[:max(wordLength(rest), 1)])
	}
	p.err = fault.New(fault.Spec, "found %s in the data spec, expected %s", found, expected)
	p.err.Line, p.err.Column = json.Position(p.text, p.at)
}

// take moves past a token, and reports whether it came next.
func (p *dataSpecParser) take(token string) bool {
	p.skipSpace()
	end := p.at + len(token)
	if p.err != nil || end > len(p.text) || p.text[p.at:end] != token {
		return false
	}
	p.at = end
	return true
}

func (p *dataSpecParser) expect(token string) {
	if !p.take(token) {
		p.fail(fault.Quote(token))
	}
	p.skipSpace()
}

func (p *dataSpecParser) number(key string) int {
	p.expect(key)
	rest := p.text[p.at:]
	word := rest[:wordLength(rest)]
	n, err := strconv.Atoi(word)
	if err != nil {
		p.fail("a whole number of at most 64 bits")
	}
	p.at += len(word)
	return n
}

func (p *dataSpecParser) name() string {
	p.expect("name:")
	rest := p.text[p.at:]
	if rest != "" && rest[0] == '"' {
		n, expected := json.StringLength(rest)
		p.at += n
		if expected != "" {
			p.fail(expected)
			return ""
		}
		return string(json.AppendUnescaped(nil, rest[1:n-1]))
	}
	word := rest[:wordLength(rest)]
	if word == "" || !utf8.ValidString(word) {
		p.fail("a name in UTF-8")
	}
	p.at += len(word)
	return word
}

func (p *dataSpecParser) columns(key string) []DataSpecColumn {
	p.expect(key)
	p.expect("[")
	var columns []DataSpecColumn
	for p.take("{") {
		var c DataSpecColumn
		c.Name = p.name()
		c.OriginalType = p.number("original_type:")
		c.Size = p.number("size:")
		columns = append(columns, c)
		p.expect("}")
	}
	if !p.take("]") {
		p.fail(`"{" or "]"`)
	}
	return columns
}
