package expr

import (
	"math"
	"slices"

	"github.com/skewless/skewless/core/inside/base/portable"
	"github.com/skewless/skewless/core/inside/read/literal"
)

// function is an operator or a function with some number of operands. It is one of: a function of a float,
// a part of a time, a formula in a, b, c and d, or a case of [compiler.primitive].
type function struct {
	name     string // only formulas can call one that starts with "_"
	operands int
	formula  string
	float    func(float64) float64
	part     func(micros int64) int64
}

var functions = []function{
	{name: "+", operands: 2}, {name: "-", operands: 2}, {name: "*", operands: 2}, {name: "/", operands: 2},
	{name: "//", operands: 2}, {name: "%", operands: 2}, {name: "**", operands: 2}, {name: "atan2", operands: 2},
	{name: "==", operands: 2}, {name: "!=", operands: 2}, {name: "<", operands: 2}, {name: "<=", operands: 2},
	{name: ">", operands: 2}, {name: ">=", operands: 2}, {name: "and", operands: 2}, {name: "or", operands: 2},
	{name: "[]", operands: 2}, {name: "where", operands: 3}, {name: "is_missing", operands: 1},
	{name: "contains", operands: 2}, {name: "starts_with", operands: 2}, {name: "ends_with", operands: 2},
	{name: "int", operands: 1}, {name: "float32", operands: 1}, {name: "float64", operands: 1},
	{name: "length", operands: 1}, {name: "sum", operands: 1}, {name: "min", operands: 1}, {name: "max", operands: 1},
	{name: "min", operands: 2}, {name: "max", operands: 2}, {name: "hypot", operands: 2},
	{name: "_micros", operands: 1}, {name: "_time", operands: 1},

	{name: "-", operands: 1, formula: "a * -1"},
	{name: "not", operands: 1, formula: "(a or false) == false"},
	{name: "in", operands: 2, formula: "any(b == a)"},
	{name: "coalesce", operands: 2, formula: "where(is_missing(a), b, a)"},
	{name: "clip", operands: 3, formula: "min(max(a, b), c)"},
	{name: "abs", operands: 1, formula: "max(a, 0 - a)"},
	{name: "sign", operands: 1, formula: "where(a == 0, a - a, where(a > 0, 1, -1))"},
	{name: "square", operands: 1, formula: "a * a"},
	{name: "pow", operands: 2, formula: "a ** b"},
	{name: "round", operands: 2, formula: "where(b < 0, round(a / 10.0 ** -b) * 10.0 ** -b, round(a * 10.0 ** b) / 10.0 ** b)"},
	{name: "exp2", operands: 1, formula: "2.0 ** a"},
	{name: "atan", operands: 1, formula: "atan2(a, 1)"},
	{name: "radians", operands: 1, formula: "a * (pi() / 180)"},
	{name: "degrees", operands: 1, formula: "a * (180 / pi())"},
	{name: "pi", formula: "3.141592653589793"},
	{name: "inf", formula: "1e308 * 10"},
	{name: "mean", operands: 1, formula: "sum(float64(a)) / length(a)"},
	{name: "std", operands: 1, formula: "sqrt(mean(square(a - mean(a))))"},
	{name: "any", operands: 1, formula: "sum(coalesce(a or false, false)) > 0 or sum(a) > 0"},
	{name: "all", operands: 1, formula: "not any(not a)"},
	{name: "first", operands: 1, formula: "a[0]"},
	{name: "last", operands: 1, formula: "a[-1]"},
	{name: "minutes", operands: 1, formula: "a * 60"},
	{name: "hours", operands: 1, formula: "a * 3600"},
	{name: "days", operands: 1, formula: "a * 86400"},
	{name: "unix_seconds", operands: 1, formula: "_micros(a) / 1e6"},
	{name: "cyclic_sin", operands: 2, formula: "_sin(a % b / b)"},
	{name: "cyclic_cos", operands: 2, formula: "_cos(a % b / b)"},
	{name: "distance_km", operands: 4, formula: "_haversine(float64(a), float64(b), float64(c), float64(d))"},
	{name: "_haversine", operands: 4, // the Earth's mean diameter times half the angle
		formula: "12742.0176 * asin(sqrt(min(1, _sin((c - a) / 720) ** 2 + _cos(a / 360) * _cos(c / 360) * _sin((d - b) / 720) ** 2)))"},

	{name: "floor", float: math.Floor}, {name: "ceil", float: math.Ceil}, {name: "trunc", float: math.Trunc}, {name: "round", float: math.RoundToEven},
	{name: "sqrt", float: math.Sqrt}, {name: "cbrt", float: portable.Cbrt}, {name: "exp", float: portable.Exp}, {name: "expm1", float: portable.Expm1},
	{name: "log", float: portable.Log}, {name: "log2", float: portable.Log2}, {name: "log10", float: portable.Log10}, {name: "log1p", float: portable.Log1p},
	{name: "sin", float: portable.Sin}, {name: "cos", float: portable.Cos}, {name: "tan", float: portable.Tan},
	{name: "asin", float: portable.Asin}, {name: "acos", float: portable.Acos}, {name: "tanh", float: portable.Tanh},
	{name: "normal_quantile", float: portable.NormalQuantile},
	{name: "sinh", float: func(x float64) float64 { return (portable.Expm1(x) - portable.Expm1(-x)) / 2 }},
	{name: "cosh", float: func(x float64) float64 { return (portable.Exp(x) + portable.Exp(-x)) / 2 }},
	{name: "sigmoid", float: func(x float64) float64 { return 1 / (1 + portable.Exp(-x)) }},
	{name: "_sin", float: func(x float64) float64 { return portable.SinTurns(x, 0) }},
	{name: "_cos", float: func(x float64) float64 { return portable.SinTurns(x, 1) }},

	{name: "year", part: func(t int64) int64 { return date(t)[0] }},
	{name: "quarter", part: func(t int64) int64 { return (date(t)[1] + 2) / 3 }},
	{name: "month", part: func(t int64) int64 { return date(t)[1] }},
	{name: "day", part: func(t int64) int64 { return date(t)[2] }},
	{name: "day_of_year", part: dayOfYear},
	{name: "weekday", part: weekday},
	{name: "week", part: func(t int64) int64 { return (dayOfYear(t+(3-weekday(t))*literal.MicrosPerDay) + 6) / 7 }}, // its Thursday's
	{name: "hour", part: func(t int64) int64 { return clock(t) / 3600 }},
	{name: "minute", part: func(t int64) int64 { return clock(t) / 60 % 60 }},
	{name: "second", part: func(t int64) int64 { return clock(t) % 60 }},
}

func date(micros int64) [3]int64 {
	days, _ := literal.SplitDay(micros)
	year, month, day := literal.CivilFromDays(days)
	return [3]int64{int64(year), int64(month), int64(day)}
}

func dayOfYear(micros int64) int64 {
	days, _ := literal.SplitDay(micros)
	return days - literal.DaysFromCivil(int(date(micros)[0]), 1, 1) + 1
}

func weekday(micros int64) int64 {
	days, _ := literal.SplitDay(micros)
	return (days%7 + 10) % 7 // 1970 began on a Thursday
}

func clock(micros int64) int64 {
	_, sinceMidnight := literal.SplitDay(micros)
	return sinceMidnight / 1e6
}

// Functions returns the names of those that an expression can call.
func Functions() (names []string) {
	for _, f := range functions {
		if f.name[0] >= 'a' && levelOf(term{form: call, text: f.name}) == 0 && !slices.Contains(names, f.name) {
			names = append(names, f.name)
		}
	}
	return names
}
