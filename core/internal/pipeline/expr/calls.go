package expr

import (
	"math"
	"slices"
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/base/vector"
	"github.com/skewless/skewless/internal/raw"
)

// foldedFunctions take two operands or more, and work through them from the left.
var foldedFunctions = []string{"min", "max", "coalesce"}

// apply compiles a call, which is in the source or else in a formula.
func (c *compiler) apply(name string, args []value, source bool) value {
	n := len(args)
	if name == "in []" {
		return c.member(args[0], args[1:])
	}
	for name == "concat" && n > 3 {
		args[2] = c.apply(name, args[:3], source)
		args = args[2:]
		n = len(args)
	}
	if n > 2 && slices.Contains(foldedFunctions, name) {
		v := args[0]
		for _, next := range args[1:] {
			v = c.apply(name, []value{v, next}, source)
		}
		return v
	}
	takes := ""
	for i := range functions {
		f := &functions[i]
		if f.name != name || source && name[0] == '_' {
			continue
		}
		if n == f.operands || n == 2 && f.part != noPart {
			return c.callFunction(f, args)
		}
		takes += fault.Sprintf(" or %d", f.operands)
	}
	if takes == "" {
		c.fail(c.call.at, suggestFunction(name), "no function is named %q", name)
	}
	c.fail(c.call.at, "", "%q has %d arguments, expected %s", name, n, takes[len(" or "):])
	return value{}
}

// otherNames pairs what Python and SQL call a function with its name here.
var otherNames = []string{
	"strip", "trim", "lstrip", "trim_start", "rstrip", "trim_end", "substr", "substring", "slice", "substring", "split", "split_part",
	"len", "length", "str", "string", "text", "string", "strftime", "string", "float", "float64", "number", "float64",
	"to_datetime", "timestamp", "strptime", "timestamp", "nunique", "count_distinct", "distinct", "count_distinct",
}

func suggestFunction(name string) string {
	if at := slices.Index(otherNames, name); at%2 == 0 {
		return fault.Sprintf("Did you mean %q?", otherNames[at+1])
	}
	return fault.Suggest(name, Functions())
}

func (c *compiler) callFunction(f *function, args []value) value {
	switch {
	case f.formula != "":
		return c.formula(f.formula, args...)
	case f.float != nil:
		return c.mapFloats(f, args[0])
	case f.part != noPart:
		return c.timePart(f.part, args)
	case f.family == logicFamily:
		return c.logic(f.name, args)
	case f.family == conversionFamily:
		return c.conversion(f.name, args[0])
	case f.family == textFamily:
		return c.textCall(f.name, args)
	case f.family == timeFamily:
		return c.timeCall(f.name, args)
	case f.family == listFamily:
		return c.listCall(f.name, args)
	case f.name == "min" || f.name == "max":
		return c.bound(f.name == "max", args[0], args[1])
	case f.name == "round_decimal":
		x := c.asFloat(args[0])
		return c.float(x.kind, roundDecimal, x, c.whole(args[1]))
	}
	return c.arithmetic(f.name, args[0], args[1])
}

func (c *compiler) mapFloats(f *function, v value) value {
	isRounding := slices.Contains([]string{"floor", "ceil", "trunc", "round"}, f.name)
	if isRounding && (v.kind == column.Int64 || v.kind == column.Uint64) {
		return v
	}
	v = c.asFloat(v)
	pole := c.pole
	apply := f.float
	applyToAll := f.floats
	hasPoles := strings.HasPrefix(f.name, "log") || f.name == "normal_quantile"
	return c.float(v.kind, func(out *register, a, _, _ *column.Column) {
		dst := out.F64
		src := a.F64[:len(dst)]
		if applyToAll != nil {
			applyToAll(dst, src)
			if !hasPoles || !vector.HasNaN(dst) {
				return
			}
		}
		for i, x := range src {
			if applyToAll != nil && !math.IsNaN(dst[i]) {
				continue
			}
			y := apply(x)
			if hasPoles && math.Abs(y) > math.MaxFloat64 && x <= 1 {
				y += pole
			}
			dst[i] = y
		}
	}, v)
}

// member tests whether v is among some constants.
func (c *compiler) member(v value, items []value) value {
	all := v
	set := &column.Column{}
	for _, item := range items {
		c.need(item.constant != nil && item.kind != null, "plain numbers or texts", item)
		all.kind = c.common(all, item)
	}
	for _, item := range items {
		c.appendConstant(set, c.convert(item, all.kind))
	}
	values, _ := hashtable.NewValues(set)
	return c.emit(column.Bool, func(out *register, a, _, _ *column.Column) {
		found := raw.Resize(&out.I64, len(out.F64))
		values.FindAll(found, a)
		for i, at := range found {
			out.F64[i] = float64(bit(at >= 0))
			if a.IsMissing(i) {
				out.F64[i] = column.NaN64()
			}
		}
	}, c.convert(v, all.kind))
}

func (c *compiler) logic(name string, args []value) value {
	switch name {
	case "is_missing":
		return c.emit(column.Bool, isMissing, args[0])
	case "and", "or":
		return c.emit(column.Bool, floatArithmetic(name[0], 0), c.condition(args[0]), c.condition(args[1]))
	case "coalesce":
		first := args[0]
		if first.shape != scalar { // An empty list is missing each of the other list's values.
			shape := c.pair(first.shape, args[1].shape)
			first.register = c.place(first, shape)
			first.shape = shape
		}
		return c.formula("where(is_missing(a), b, a)", first, args[1])
	case "where":
		yes, no := c.unify(args[1], args[2])
		v := c.emit(yes.kind, choose, c.condition(args[0]), yes, no)
		v.weak = yes.weak && no.weak
		return v
	}
	if args[0].kind == null || args[1].kind == null {
		c.fail(c.call.at, "Use is_missing.", "a comparison with null is always missing")
	}
	a, b := c.unify(args[0], args[1])
	return c.emit(column.Bool, compare(name), a, b)
}

// bound gives the greater or the lesser of two values.
func (c *compiler) bound(greater bool, a, b value) value {
	sign := "<"
	if greater {
		sign = ">"
	}
	a, b = c.unify(a, b)
	if a.kind.IsFloat() {
		return c.emit(a.kind, floatArithmetic(sign[0], 0), a, b)
	}
	return c.formula("where(a "+sign+" b, a, b)", a, b)
}

func (c *compiler) arithmetic(name string, a, b value) value {
	if name == "+" && b.kind == column.Timestamp {
		a, b = b, a
	}
	switch {
	case name == "+" && a.kind == column.String && b.kind == column.String:
		return c.formula("concat(a, b)", a, b)
	case name == "-" && !isNumber(b) && (a.kind == column.Timestamp || b.kind == column.Timestamp):
		return c.formula("(_micros(a) - _micros(b)) / 1e6", a, b)
	case (name == "+" || name == "-") && a.kind == column.Timestamp:
		return c.formula("_time(_micros(a) "+name+" int(round(_float64(b) * 1e6)))", a, b)
	}
	c.need(isNumber(a), "numbers", a)
	c.need(isNumber(b), "numbers", b)
	code := name[0]
	switch name {
	case "//":
		code = floorDivide
	case "**":
		code = raise
	case "atan2":
		code = angle
	}
	kind := c.arithmeticKind(code, a, b)
	a = c.convert(a, kind)
	b = c.convert(b, kind)
	if kind.IsFloat() {
		return c.float(kind, floatArithmetic(code, c.pole), a, b)
	}
	return c.emit(kind, intArithmetic(code, c.wraps), a, b)
}

// arithmeticKind returns the kind in which an operation on two numbers is done.
func (c *compiler) arithmeticKind(code byte, a, b value) column.Kind {
	kind := c.common(a, b)
	isCount := b.constant != nil && b.kind == column.Int64 && b.constant.text[0] != '-'
	switch {
	case kind.IsFloat():
		return kind
	case kind == null || code == '/' || code == angle || code == hypotenuse || code == raise && !isCount:
		return column.Float64
	case kind == column.Uint64 && (code == '%' || code == floorDivide):
		return column.Uint64
	}
	return column.Int64
}
