package expr

import (
	"math"
	"slices"
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/core/inside/base/hashtable"
	"github.com/skewless/skewless/core/inside/read/literal"
)

// apply compiles a call, which is in the source or else in a formula.
func (c *compiler) apply(name string, args []value, source bool) value {
	n := len(args)
	takes := ""
	switch {
	case name == "in []":
		return c.member(args[0], args[1:])
	case n > 2 && (name == "min" || name == "max" || name == "coalesce"):
		v := args[0]
		for _, next := range args[1:] {
			v = c.apply(name, []value{v, next}, source)
		}
		return v
	}
	for _, f := range functions {
		if f.name != name || source && name[0] == '_' {
			continue
		}
		if f.float != nil || f.part != nil {
			f.operands = 1
		}
		takes += fault.Sprintf(" or %d", f.operands)
		switch {
		case f.part != nil && (n == 1 || n == 2):
			return c.timePart(f.part, args)
		case n != f.operands:
		case f.float != nil:
			return c.mapFloats(f, args[0])
		case f.formula != "":
			return c.formula(f.formula, args...)
		case n == 2 && (name == "min" || name == "max"):
			return c.bound(name == "max", args[0], args[1])
		default:
			return c.primitive(name, args[0], args[min(1, n-1)], args[n-1])
		}
	}
	if takes == "" {
		c.fail(c.call.at, fault.Suggest(name, Functions()), "no function is named %q", name)
	}
	c.fail(c.call.at, "", "%q has %d arguments, expected %s", name, n, takes[4:])
	return value{}
}

func (c *compiler) mapFloats(f function, v value) value {
	if slices.Contains([]string{"floor", "ceil", "trunc", "round"}, f.name) && (v.kind == column.Int64 || v.kind == column.Uint64) {
		return v
	}
	v = c.asFloat(v)
	pole := c.pole
	hasPoles := strings.HasPrefix(f.name, "log") || f.name == "normal_quantile"
	return c.float(v.kind, func(out *register, a, _, _ *column.Column) {
		for i := range out.F64 {
			x := a.F64[i]
			y := f.float(x)
			if hasPoles && math.Abs(y) > math.MaxFloat64 && x <= 1 {
				y += pole
			}
			out.F64[i] = y
		}
	}, v)
}

func (c *compiler) timePart(part func(int64) int64, args []value) value {
	var offset int64
	zone := args[len(args)-1]
	if len(args) == 2 {
		c.need(zone.constant != nil && zone.kind == column.String, "an offset such as '+05:30'", zone)
		var expected string
		offset, expected = literal.Time([]byte("1970-01-01T00:00:00"+zone.constant.text), literal.Style{})
		if expected != "" || offset%60e6 != 0 {
			c.fail(zone.constant.at, "", "expected a fixed offset such as '+05:30', found %q", zone.constant.text)
		}
	}
	return c.emit(column.Int64, func(out *register, a, _, _ *column.Column) {
		for i := range out.I64 {
			out.I64[i] = part(a.I64[i] - offset)
		}
		out.flowMissing(a)
	}, c.formula("_micros(a)", args[0]))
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
		found := column.Resize(&out.I64, len(out.F64))
		values.FindAll(found, a)
		for i, at := range found {
			out.F64[i] = float64(at>>63 + 1)
			if a.IsMissing(i) {
				out.F64[i] = column.NaN64()
			}
		}
	}, c.convert(v, all.kind))
}

// primitive compiles a call that has kernels of its own. An operand that it lacks repeats the last.
func (c *compiler) primitive(name string, a, b, third value) value {
	switch name {
	case "==", "!=", "<", "<=", ">", ">=":
		if a.kind == null || b.kind == null {
			c.fail(c.call.at, "Use is_missing.", "a comparison with null is always missing")
		}
		a, b = c.unify(a, b)
		return c.emit(column.Bool, compare(name), a, b)
	case "and", "or":
		return c.emit(column.Bool, floatArithmetic(name[0], 0), c.condition(a), c.condition(b))
	case "where":
		b, third = c.unify(b, third)
		v := c.emit(b.kind, choose, c.condition(a), b, third)
		v.weak = b.weak && third.weak
		return v
	case "is_missing":
		return c.emit(column.Bool, isMissing, a)
	case "contains", "starts_with", "ends_with":
		c.need(a.kind == column.String, "text", a)
		a, b = c.unify(a, b)
		return c.emit(column.Bool, testText(name[0]), a, b)
	case "int":
		c.need(isNumber(a), "a number", a)
		return c.convert(a, column.Int64)
	case "float32", "float64":
		a = c.convert(c.asFloat(a), column.Kind(slices.Index(column.KindNames, name)))
		a.register = c.place(a, a.shape)
		a.weak = false
		a.constant = nil
		return a
	case "_micros":
		c.need(a.kind == column.Timestamp || a.kind == column.String && a.constant != nil, "a timestamp", a)
		return value{kind: column.Int64, register: c.place(c.convert(a, column.Timestamp), a.shape), shape: a.shape}
	case "_time":
		a.kind = column.Timestamp
		return a
	case "[]":
		c.need(b.kind == column.Int64 && b.shape == scalar, "a whole number", b)
		return c.reduce(a.kind, index, a, b)
	case "length":
		if a.kind == column.String && a.shape == scalar {
			return c.emit(column.Int64, textLength, a)
		}
		return c.reduce(column.Int64, rowLength, a)
	case "min", "max":
		c.need(a.kind != column.String, "numbers or timestamps", a)
		return c.reduce(a.kind, extreme(name == "max"), a)
	case "sum":
		c.need(isNumber(a), "numbers", a)
		if !a.kind.IsFloat() {
			a = c.convert(a, column.Int64)
		}
		return c.reduce(a.kind, sum, a)
	}
	return c.arithmetic(name, a, b)
}

// bound gives the greater or the lesser of two values.
func (c *compiler) bound(greater bool, a, b value) value {
	sign := "<>"[bit(greater)]
	a, b = c.unify(a, b)
	if a.kind.IsFloat() {
		return c.emit(a.kind, floatArithmetic(sign, 0), a, b)
	}
	return c.formula("where(a "+string(sign)+" b, a, b)", a, b)
}

func (c *compiler) arithmetic(name string, a, b value) value {
	if name == "+" && b.kind == column.Timestamp {
		a, b = b, a
	}
	if name == "-" && !isNumber(b) && (a.kind == column.Timestamp || b.kind == column.Timestamp) {
		return c.formula("(_micros(a) - _micros(b)) / 1e6", a, b)
	} else if (name == "+" || name == "-") && a.kind == column.Timestamp {
		return c.formula("_time(_micros(a) "+name+" int(round(float64(b) * 1e6)))", a, b)
	}
	c.need(isNumber(a), "numbers", a)
	c.need(isNumber(b), "numbers", b)
	code := name[0]
	kind := c.common(a, b)
	switch name {
	case "//":
		code = floorDivide
	case "**":
		code = raise
	case "atan2":
		code = angle
	}
	counted := code != raise || b.constant != nil && b.kind == column.Int64 && b.constant.text[0] != '-'
	switch {
	case kind.IsFloat():
	case code == '/' || code == angle || code == 'h' || kind == null || !counted:
		kind = column.Float64
	case kind != column.Uint64 || code != '%' && code != floorDivide:
		kind = column.Int64
	}
	a, b = c.convert(a, kind), c.convert(b, kind)
	if kind.IsFloat() {
		return c.float(kind, floatArithmetic(code, c.pole), a, b)
	}
	return c.emit(kind, intArithmetic(code), a, b)
}
