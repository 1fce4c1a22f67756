package expr

import (
	"slices"

	"github.com/skewless/skewless/core/internal/base/column"
)

// form says what a term is.
type form uint8

const (
	end form = iota
	name
	constant
	call // of an operator or a function
)

// term is a token and, once parsed, a step of the expression.
type term struct {
	form     form
	text     string
	kind     column.Kind // of a constant
	operands int         // of a call
	at, end  int         // the token's place in the source
}

// null is the kind of the constant null, until it meets a value of another kind.
const null = column.String + 1

var twoByteOperators = []string{"**", "//", "==", "!=", "<=", ">="}

// next moves to the following token.
func (p *parser) next() {
	at := p.token.end
	for at < len(p.text) && p.text[at] <= ' ' {
		at++
	}
	rest := p.text[at:]
	var t term
	size := 0
	switch {
	case rest == "":
	case rest[0] == '`' || rest[0] == '"' || rest[0] == '\'':
		t, size = quotedTerm(rest)
		if size == 0 {
			p.fail(at, "", "this quote is not closed")
		}
	case isWordByte(rest[0]) || rest[0] == '.':
		size = wordSize(rest)
		t = wordTerm(rest[:size])
	default:
		size = 1
		if len(rest) > 1 && slices.Contains(twoByteOperators, rest[:2]) {
			size = 2
		}
		t = term{form: call, text: rest[:size]}
	}
	t.at = at
	t.end = at + size
	p.token = t
}

// quotedTerm reads the text or the name in the quotes that start s. Its size is 0 if they are not closed.
func quotedTerm(s string) (t term, size int) {
	quote := s[0]
	var text []byte
	for i := 1; i < len(s); i++ {
		if s[i] == quote {
			i++
			if i == len(s) || s[i] != quote { // A doubled quote stands for itself.
				size = i
				break
			}
		}
		text = append(text, s[i])
	}
	if quote == '`' {
		return term{form: name, text: string(text)}, size
	}
	return term{form: constant, kind: column.String, text: string(text)}, size
}

// wordSize returns the length of the name or the number that starts s.
func wordSize(s string) int {
	size := 1
	for ; size < len(s); size++ {
		c := s[size]
		isExponentSign := (c == '+' || c == '-') && s[size-1]|0x20 == 'e'
		continuesNumber := startsNumber(s) && (c == '.' || isExponentSign)
		if !isWordByte(c) && !continuesNumber {
			break
		}
	}
	return size
}

// wordTerm tells names from numbers and keywords. The compiler gives a number its real kind.
func wordTerm(word string) term {
	switch {
	case startsNumber(word):
		return term{form: constant, kind: column.Int64, text: word}
	case word == "and" || word == "or" || word == "not" || word == "in":
		return term{form: call, text: word}
	case word == "true":
		return term{form: constant, kind: column.Bool, text: "1"}
	case word == "false":
		return term{form: constant, kind: column.Bool, text: "0"}
	case word == "null":
		return term{form: constant, kind: null, text: word}
	}
	return term{form: name, text: word}
}

func startsNumber(s string) bool { return isDigit(s[0]) || s[0] == '.' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isWordByte reports whether a byte can be part of a name without backticks. All that is not ASCII can.
func isWordByte(c byte) bool {
	isLetter := 'a' <= c|0x20 && c|0x20 <= 'z'
	return isLetter || isDigit(c) || c == '_' || c >= 0x80
}
