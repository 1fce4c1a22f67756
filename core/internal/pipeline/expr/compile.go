package expr

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/matrix"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/core/internal/read/literal"
	"github.com/skewless/skewless/internal/raw"
)

// value is what the compiler knows of a part of the expression.
type value struct {
	kind     column.Kind // It is never Int32, which is widened on the way in.
	register int
	shape    int   // This is the register whose rows say how many values it has, or scalar.
	weak     bool  // It is made of constants, and takes the precision of what it meets.
	constant *term // This is set for a constant that has no register yet.
}

const scalar = -1

type compiler struct {
	*Expression
	*Program
	types []column.Type // There is one for each register: the inputs, then the steps.
	pole  float64       // This is added to a result such as 1/0: NaN makes it missing, and 0 keeps it.
	wraps bool          // An integer that overflows keeps its lowest bits.
	call  term          // This is the call in the source that is being compiled, at which errors are placed.
}

// Held returns the kind in which a program takes, and works on, values of a kind. Holding conditions
// and float32 as float64 makes one set of kernels do for all three, with NaN for missing.
func Held(kind column.Kind) column.Kind {
	if kind == column.Float32 || kind == column.Bool {
		return column.Float64
	}
	return kind
}

// Options choose NumPy's results where an expression's own are missing.
type Options struct {
	Infinite bool // A result such as 1/0 is infinite.
	Wrap     bool // An integer that overflows keeps its lowest 64 bits.
}

// Compile checks the expression against the types of its names, none of them Sparse.
func (e *Expression) Compile(inputs []column.Type, o Options) *Program {
	c := &compiler{Expression: e, Program: &Program{inputs: len(inputs)}, types: inputs, wraps: o.Wrap}
	if !o.Infinite {
		c.pole = column.NaN64()
	}
	values := make([]value, len(inputs))
	for i, t := range inputs {
		v := value{kind: t.Kind, register: i, shape: i}
		if t.Layout == column.Scalar {
			v.shape = scalar
		}
		if t.Kind == column.Int32 || t.ID {
			v = c.emit(column.Int64, toInt, v)
		}
		values[i] = v
	}
	result := c.evaluate(e.terms, values, true)
	if result.kind == column.Bool {
		result = c.emit(column.Int64, toInt, result)
		result.kind = column.Bool
	}
	c.result = c.place(result, result.shape)
	c.Type = c.types[c.result].Of(result.kind)
	return c.Program
}

// evaluate compiles the source's terms, or those of a formula, whose names are a, b, c and d.
func (c *compiler) evaluate(terms []term, named []value, source bool) value {
	var stack []value
	for _, t := range terms {
		if source {
			c.call = t
		}
		var v value
		switch {
		case t.form == constant:
			v = c.constant(t)
		case t.form == name && source:
			v = named[c.names.Find(raw.ViewBytes(t.text))]
		case t.form == name:
			v = named[t.text[0]-'a']
		default:
			rest := len(stack) - t.operands
			v = c.apply(t.text, stack[rest:], source)
			stack = stack[:rest]
		}
		stack = append(stack, v)
	}
	return stack[0]
}

func (c *compiler) formula(text string, args ...value) value {
	return c.evaluate(c.parse(text), args, false)
}

// constant gives a number the narrowest kind that its spelling fits: int64, uint64 or float64.
func (c *compiler) constant(t term) value {
	text := raw.ViewBytes(t.text)
	if t.kind == column.Int64 {
		if _, expected := literal.Float(text, literal.Style{Decimal: '.'}); expected != "" {
			c.fail(t.at, "A name that starts with a digit goes in backticks.", "%q is not a number", t.text)
		}
		for _, digit := range text[1:] {
			if !isDigit(digit) || text[0] == '.' {
				t.kind = column.Float64
			}
		}
		for _, wider := range [...]column.Kind{column.Uint64, column.Float64} {
			if t.kind != column.Float64 && appendConstant(&column.Column{}, &t, t.kind) != "" {
				t.kind = wider
			}
		}
	}
	return value{kind: t.kind, shape: scalar, weak: true, constant: &t}
}

// appendConstant adds a row to a column, or returns what was expected of the constant.
func appendConstant(to *column.Column, t *term, kind column.Kind) (expected string) {
	text := raw.ViewBytes(t.text)
	style := literal.Style{Decimal: '.'}
	var n int64
	var x float64
	to.Type = column.ScalarOf(Held(kind))
	switch {
	case t.kind == null:
		x = column.NaN64()
		text = nil
		to.Missing = []bool{true}
	case kind == column.Timestamp:
		n, expected = literal.Time(text, style)
	case kind == column.Int64:
		n, expected = literal.Int(text, style)
	case kind == column.Uint64:
		var u uint64
		u, expected = literal.Uint(text, style)
		n = int64(u)
	case kind != column.String:
		x, expected = literal.Float(text, style)
		if kind == column.Float32 {
			x = float64(float32(x))
		}
	}
	to.AppendString(text)
	to.I64 = append(to.I64, n)
	to.F64 = append(to.F64, x)
	to.Rows++
	return expected
}

func (c *compiler) appendConstant(to *column.Column, v value) {
	if expected := appendConstant(to, v.constant, v.kind); expected != "" {
		c.fail(v.constant.at, "", "expected %s, found %q", expected, v.constant.text)
	}
}

func (c *compiler) add(s step, kind column.Kind) value {
	s.typ = column.ScalarOf(Held(kind))
	if s.shape != scalar {
		s.typ = c.types[s.shape].Of(s.typ.Kind)
	}
	c.steps = append(c.steps, s)
	c.types = append(c.types, s.typ)
	if len(c.steps) > MaxSteps {
		c.tooLong()
	}
	return value{kind: kind, register: len(c.types) - 1, shape: s.shape}
}

// place returns a register that holds v in that shape, and adds a step to fill it if there is none.
func (c *compiler) place(v value, shape int) int {
	switch {
	case v.constant != nil:
		if v.kind == null {
			v.kind = column.Float64
		}
		one := &column.Column{}
		c.appendConstant(one, v)
		return c.add(step{constant: one, shape: shape, fixed: true}, v.kind).register
	case v.shape == shape:
		return v.register
	}
	from := c.types[v.register]
	to := c.types[shape]
	if from.Layout == column.Vector && to.Layout == column.Vector {
		if from.Width == to.Width {
			return v.register
		}
		if from.Width > 1 {
			c.fail(c.call.at, "", "%q cannot pair %d values with %d", c.call.text, to.Width, from.Width)
		}
	}
	return c.add(step{run: spread, args: [3]int{v.register}, shape: shape}, v.kind).register
}

// pair returns the shape in which operands of two shapes meet, value by value.
func (c *compiler) pair(first, second int) int {
	switch {
	case second == scalar || second == first:
		return first
	case first == scalar || c.types[first].Width == 1:
		return second
	case c.types[first].Layout != column.List || c.types[second].Width == 1:
		return first
	}
	shape := c.add(step{run: pairRows, args: [3]int{first, second}, shape: first, setsRows: true}, column.Int64)
	return shape.register
}

// emit adds a kernel that works value by value.
func (c *compiler) emit(kind column.Kind, run kernel, args ...value) value {
	s := step{run: run, shape: scalar, fixed: true}
	weak := true
	for _, v := range args {
		weak = weak && v.weak
		s.shape = c.pair(s.shape, v.shape)
	}
	for i, v := range args {
		s.args[i] = c.place(v, s.shape)
		s.fixed = s.fixed && s.args[i] >= c.inputs && c.steps[s.args[i]-c.inputs].fixed
	}
	v := c.add(s, kind)
	v.weak = weak
	return v
}

// float is emit for a kernel whose result must be rounded if it is float32.
func (c *compiler) float(kind column.Kind, run kernel, args ...value) value {
	v := c.emit(kind, run, args...)
	c.steps[len(c.steps)-1].rounds = kind == column.Float32
	return v
}

// reduce adds a kernel that makes one value of each row of the first operand.
func (c *compiler) reduce(kind column.Kind, run kernel, args ...value) value {
	c.need(args[0].shape != scalar, "a list or a vector", args[0])
	s := step{run: run, shape: scalar, rounds: kind == column.Float32}
	for i, v := range args {
		s.args[i] = c.place(v, v.shape)
	}
	return c.add(s, kind)
}

func (c *compiler) need(ok bool, what string, found value) {
	if !ok {
		c.fail(c.call.at, "", "%q needs %s, found %s", c.call.text, what, c.describe(found))
	}
}

func (c *compiler) describe(v value) string {
	switch {
	case v.kind == null:
		return "null"
	case v.shape == scalar:
		return spec.Expectation(v.kind)
	}
	return c.types[v.shape].Of(v.kind).String()
}

func isNumber(v value) bool { return v.kind <= column.Bool || v.kind == null }

// common returns the kind in which two values meet.
func (c *compiler) common(a, b value) column.Kind {
	if a.kind > b.kind {
		a, b = b, a
	}
	unsigned := func(v value) bool {
		return v.kind == column.Uint64 || v.constant != nil && v.constant.text[0] != '-'
	}
	switch {
	case a.kind == b.kind || b.kind == null || a.kind == column.Timestamp && b.constant != nil:
		return a.kind
	case b.kind > column.Bool:
		c.fail(c.call.at, "", "%q cannot combine %s with %s", c.call.text, c.describe(a), c.describe(b))
	case a.kind == column.Float32 && (b.weak || b.kind == column.Bool):
		return column.Float32
	case a.kind.IsFloat():
		return column.Float64
	case b.kind == column.Uint64 && unsigned(a):
		return column.Uint64
	}
	return column.Int64
}

// convert returns v as another kind of number or, if it is a constant, as any kind.
func (c *compiler) convert(v value, kind column.Kind) value {
	switch {
	case v.kind == kind:
		return v
	case v.constant != nil && (kind != column.Int64 || !v.kind.IsFloat()):
		v.kind = kind
	case !kind.IsFloat():
		return c.emit(kind, toInt, v)
	case Held(v.kind) != column.Float64 || v.kind == column.Float64:
		return c.float(kind, func(out *register, a, _, _ *column.Column) { matrix.ToFloats(&out.Column, a) }, v)
	default: // A condition or a float32 is already held as a float64.
		v.kind = kind
	}
	return v
}

// unify converts two values to their common kind.
func (c *compiler) unify(a, b value) (value, value) {
	kind := c.common(a, b)
	if kind == null {
		kind = column.Float64
	}
	return c.convert(a, kind), c.convert(b, kind)
}

// asFloat keeps float32 as it is, and makes any other number float64.
func (c *compiler) asFloat(v value) value {
	c.need(isNumber(v), "a number", v)
	if v.kind == column.Float32 {
		return v
	}
	return c.convert(v, column.Float64)
}

func (c *compiler) condition(v value) value {
	c.need(v.kind == column.Bool || v.kind == null, "a condition", v)
	return c.convert(v, column.Bool)
}

func (c *compiler) whole(v value) value {
	c.need(v.kind == column.Int64, "a whole number", v)
	return v
}

func (c *compiler) text(v value) value {
	c.need(v.kind == column.String || v.kind == null, "text", v)
	return c.convert(v, column.String)
}

// constantText returns an operand that must be known when the pipeline loads.
func (c *compiler) constantText(v value, what string) string {
	c.need(v.constant != nil && v.kind == column.String, what, v)
	return v.constant.text
}
