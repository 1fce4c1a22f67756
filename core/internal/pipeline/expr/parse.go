// Package expr compiles an expression over columns into a short list of column kernels.
package expr

import (
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/raw"
)

// The limits of an expression.
const (
	MaxDepth = 64     // of nested parentheses, calls and signs
	MaxSteps = 10_000 // values and operations
)

// Expression is a parsed expression.
type Expression struct {
	// Names are the columns that it reads, in the order that they first occur.
	Names []string

	source *spec.Node
	names  hashtable.Strings
	terms  []term // each after its operands
}

// Quote spells any name of a column for an expression.
func Quote(name string) string {
	quoted := []byte{'`'}
	for i := range len(name) {
		quoted = append(quoted, name[i])
		if name[i] == '`' {
			quoted = append(quoted, '`')
		}
	}
	return string(append(quoted, '`'))
}

// Parse reads the expression that is a node's text. Like the node's methods, it fails by a panic.
func Parse(source *spec.Node) *Expression {
	e := &Expression{source: source}
	e.terms = e.parse(source.Word())
	for _, t := range e.terms {
		if t.form != name {
			continue
		}
		if _, added := e.names.Add(raw.ViewBytes(t.text)); added {
			e.Names = append(e.Names, t.text)
		}
	}
	source.Expect(len(e.Names) > 0, "an expression that names an input or a feature")
	return e
}

// AppendMeaning writes the expression in a form that leaves out spacing, quoting and idle parentheses.
func (e *Expression) AppendMeaning(dst []byte) []byte {
	for _, t := range e.terms {
		dst = append(dst, fault.Sprintf(" %d %d %d %d:", int(t.form), int(t.kind), t.operands, len(t.text))...)
		dst = append(dst, t.text...)
	}
	return dst
}

func (e *Expression) fail(at int, hint, format string, args ...any) {
	before := e.source.Text()[:at]
	e.source.FailWithHint(hint, "at character %d: %s", characters(before)+1, fault.Sprintf(format, args...))
}

type parser struct {
	*Expression
	text   string
	token  term
	depth  int
	parsed []term
}

func (e *Expression) parse(text string) []term {
	p := parser{Expression: e, text: text}
	p.next()
	p.binary(0)
	p.expect(p.token.form == end, "an operator")
	return p.parsed
}

func (p *parser) expect(ok bool, what string) {
	if ok {
		return
	}
	found := fault.Quote(p.text[p.token.at:])
	hint := ""
	if p.token.form == end {
		found = "the end"
	} else if p.token.form != call {
		hint = "A name with spaces or signs goes in backticks."
	} else if at := strings.Index("&|!=^", p.token.text); at >= 0 {
		hint = fault.Sprintf("Did you mean %q?", [...]string{"and", "or", "not", "==", "**"}[at])
	}
	p.fail(p.token.at, hint, "expected %s, found %s", what, found)
}

// take moves past the token if it is that symbol.
//
//go:noinline
func (p *parser) take(symbol string) bool {
	found := p.token.form == call && p.token.text == symbol
	if found {
		p.next()
	}
	return found
}

func (p *parser) emit(t term) {
	p.parsed = append(p.parsed, t)
	if len(p.parsed) > MaxSteps {
		p.tooLong()
	}
}

func (e *Expression) tooLong() {
	panic(e.source.Place(fault.New(fault.Limit, "this expression has more than %d steps", MaxSteps)).WithHint("Split it into several features."))
}

func (p *parser) emitCall(text string, operands, at int) {
	p.emit(term{form: call, text: text, operands: operands, at: at})
}

// The levels at which operators bind, from the loosest.
const (
	orLevel = iota + 1
	andLevel
	notLevel
	comparisonLevel
	sumLevel
	productLevel
	signLevel
	powerLevel
	indexLevel
)

// levelOf returns the level of an operator that follows an operand, or 0 for any other term.
func levelOf(t term) int {
	if t.form != call {
		return 0
	}
	switch t.text {
	case "or":
		return orLevel
	case "and":
		return andLevel
	case "==", "!=", "<", "<=", ">", ">=", "in", "not":
		return comparisonLevel
	case "+", "-":
		return sumLevel
	case "*", "/", "//", "%":
		return productLevel
	case "**":
		return powerLevel
	case "[":
		return indexLevel
	}
	return 0
}

// binary reads an operand, then the operators that bind above a level.
func (p *parser) binary(above int) {
	p.depth++
	if p.depth > MaxDepth {
		p.fail(p.token.at, "Split it into several features.", "this is nested more than %d deep", MaxDepth)
	}
	p.operand()
	for last := 0; levelOf(p.token) > above; {
		t := p.token
		level := levelOf(p.token)
		if level == comparisonLevel && last == comparisonLevel {
			p.fail(t.at, `Join them with "and".`, "comparisons cannot be chained")
		}
		negated := p.take("not")
		p.expect(!negated || p.token.text == "in", `"in"`)
		t.text = p.token.text
		last = level
		p.next()
		switch {
		case t.text == "in" && p.take("["):
			p.emitCall("in []", 1+p.list("]"), t.at)
		case t.text == "[":
			p.emitCall("[]", 1+p.list("]"), t.at)
		default:
			p.binary(min(level, powerLevel-1)) // Powers group from the right.
			p.emitCall(t.text, 2, t.at)
		}
		if negated {
			p.emitCall("not", 1, t.at)
		}
	}
	p.depth--
}

// list reads values up to a closing symbol, and counts them.
func (p *parser) list(closing string) (n int) {
	for ; !p.take(closing); n++ {
		p.expect(n == 0 || p.take(","), `"," or "`+closing+`"`)
		p.binary(0)
	}
	return n
}

func (p *parser) operand() {
	t := p.token
	before := len(p.parsed)
	switch {
	case p.take("("):
		p.binary(0)
		p.expect(p.take(")"), `")"`)
	case p.take("not"):
		p.binary(notLevel)
		p.emitCall("not", 1, t.at)
	case p.take("-"):
		p.binary(signLevel)
		last := &p.parsed[before]
		isNumber := len(p.parsed) == before+1 && last.form == constant && last.kind == column.Int64
		if isNumber && last.text[0] != '-' {
			last.text = "-" + last.text
		} else {
			p.emitCall("-", 1, t.at)
		}
	default:
		p.expect(t.form == name || t.form == constant, "a value")
		p.next()
		if t.form == name && p.take("(") {
			t.form = call
			t.operands = p.list(")")
		}
		p.emit(t)
	}
}
