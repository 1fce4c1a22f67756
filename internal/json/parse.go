// Package json reads and writes the JSON of pipelines and messages. It stands in
// for encoding/json, which alone would take the module past its size budget.
//
// A [Value] is a view of checked text, decoded only when asked: a million-entry
// vocabulary costs no tree, and integers keep all their digits.
package json

import (
	"unicode/utf8"

	"github.com/skewless/skewless/core/fault"
)

// MaxDepth is the deepest nesting of arrays and objects that is read.
const MaxDepth = 64

// Parse checks that text is one JSON value, after an optional byte order mark.
// Its error has the code [fault.Spec], or [fault.Limit] for nesting, and a line and column.
func Parse(text string) (Value, error) {
	p := parser{source: source{text: text}}
	const byteOrderMark = "\ufeff"
	if len(text) >= len(byteOrderMark) && text[:len(byteOrderMark)] == byteOrderMark {
		p.at = len(byteOrderMark)
	}
	start := skipSpace(text, p.at)
	p.value(0)
	end := p.at
	if p.err == nil && p.peek() >= 0 {
		p.expected("the end of the text")
	}
	if p.err != nil {
		p.err.Line, p.err.Column = Position(text, p.at)
		return Value{}, p.err
	}
	return Value{text[start:end], &source{text, p.large}}, nil
}

// Position turns a byte offset into a line and a column, both counted from 1.
func Position(text string, offset int) (line, column int) {
	line = 1
	column = 1
	for i, r := range text[:min(offset, len(text))] {
		switch {
		case r == '\n' || r == '\r' && (i+1 == len(text) || text[i+1] != '\n'):
			line++
			column = 1
		case r != '\ufeff':
			column++
		}
	}
	return line, column
}

type parser struct {
	source
	at  int
	err *fault.Error
}

// peek skips white space and returns the next byte, or -1 at the end.
func (p *parser) peek() int {
	p.at = skipSpace(p.text, p.at)
	if p.at == len(p.text) {
		return -1
	}
	return int(p.text[p.at])
}

func (p *parser) expected(what string) {
	found := "the text ends"
	if p.at < len(p.text) {
		_, size := utf8.DecodeRuneInString(p.text[p.at:])
		found = "found " + fault.Quote(p.text[p.at:p.at+size])
	}
	p.err = fault.New(fault.Spec, "not valid JSON: expected %s, but %s", what, found)
}

func (p *parser) value(depth int) {
	switch c := p.peek(); c {
	case '{', '[':
		if depth == MaxDepth {
			p.err = fault.New(fault.Limit, "the JSON is nested more than %d deep", MaxDepth)
			return
		}
		start := p.at
		// The extent's place is taken now, so that it comes before those of the values inside it.
		place := len(p.large)
		p.large = append(p.large, extent{})
		items := p.container(depth, c+2) // In ASCII, each closing bracket is two past its opening one.
		p.large[place] = extent{start: start, bytes: p.at - start, items: items}
		if p.at-start < largeBytes {
			p.large = p.large[:place]
		}
	case '"':
		p.string()
	default:
		rest := p.text[p.at:]
		if n := NumberLength(rest); n > 0 {
			p.at += n
			return
		}
		for _, word := range [...]string{"true", "false", "null"} {
			if len(rest) >= len(word) && rest[:len(word)] == word {
				p.at += len(word)
				return
			}
		}
		p.expected("a value")
	}
}

// container reads an array or object up to its closing bracket, and counts its items.
func (p *parser) container(depth, closer int) (items int) {
	p.at++
	if p.peek() == closer {
		p.at++
		return 0
	}
	for items = 1; ; items++ {
		if closer == '}' {
			p.key()
		}
		if p.err == nil {
			p.value(depth + 1)
		}
		if p.err != nil {
			return items
		}
		next := p.peek()
		if next != ',' && next != closer {
			p.expected(`"," or "` + string(rune(closer)) + `"`)
			return items
		}
		p.at++
		if next == closer {
			return items
		}
	}
}

func (p *parser) key() {
	if p.peek() != '"' {
		p.expected("a key in double quotes")
		return
	}
	p.string()
	if p.err != nil {
		return
	}
	if p.peek() != ':' {
		p.expected(`":"`)
		return
	}
	p.at++
}

func (p *parser) string() {
	n, problem := StringLength(p.text[p.at:])
	p.at += n
	if problem != "" {
		p.expected(problem)
	}
}

func skipSpace(text string, at int) int {
	// The first comparison alone settles nearly every byte.
	for at < len(text) && text[at] <= ' ' && (text[at] == ' ' || text[at] == '\n' || text[at] == '\t' || text[at] == '\r') {
		at++
	}
	return at
}
