package expr

import (
	"math"
	"slices"

	"github.com/skewless/skewless/core/internal/base/portable"
	"github.com/skewless/skewless/core/internal/base/vector"
)

// function is an operator or a function with some number of operands. It has a formula, a float or a part,
// or else its family compiles it to kernels of its own.
type function struct {
	name     string // Only formulas can call one that starts with "_".
	operands int
	family   family
	formula  string // an expression in which a, b, c and d are the operands
	float    func(float64) float64
	// floats, if set, is a quicker form of float for a column. It may give NaN where float is infinite.
	floats func(dst, src []float64)
	part   timePart
}

type family uint8

const (
	arithmeticFamily family = iota
	logicFamily
	conversionFamily
	textFamily
	timeFamily
	listFamily
)

var functions = []function{
	{name: "+", operands: 2},
	{name: "-", operands: 2},
	{name: "*", operands: 2},
	{name: "/", operands: 2},
	{name: "//", operands: 2},
	{name: "%", operands: 2},
	{name: "**", operands: 2},
	{name: "atan2", operands: 2},
	{name: "hypot", operands: 2},
	{name: "min", operands: 2},
	{name: "max", operands: 2},
	{name: "round_decimal", operands: 2},
	{name: "-", operands: 1, formula: "a * -1"},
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
	{name: "cyclic_sin", operands: 2, formula: "_sin(a % b / b)"},
	{name: "cyclic_cos", operands: 2, formula: "_cos(a % b / b)"},
	{name: "distance_km", operands: 4, formula: "_haversine(_float64(a), _float64(b), _float64(c), _float64(d))"},
	{name: "_haversine", operands: 4, // This is the Earth's mean diameter times half the angle.
		formula: "12742.0176 * asin(sqrt(min(1, _sin((c - a) / 720) ** 2 + _cos(a / 360) * _cos(c / 360) * _sin((d - b) / 720) ** 2)))"},

	{name: "floor", operands: 1, float: math.Floor},
	{name: "ceil", operands: 1, float: math.Ceil},
	{name: "trunc", operands: 1, float: math.Trunc},
	{name: "round", operands: 1, float: math.RoundToEven},
	{name: "sqrt", operands: 1, float: math.Sqrt, floats: vector.Sqrt},
	{name: "cbrt", operands: 1, float: portable.Cbrt},
	{name: "exp", operands: 1, float: portable.Exp, floats: vector.Exp},
	{name: "expm1", operands: 1, float: portable.Expm1},
	{name: "log", operands: 1, float: portable.Log, floats: vector.Log},
	{name: "log2", operands: 1, float: portable.Log2},
	{name: "log10", operands: 1, float: portable.Log10},
	{name: "log1p", operands: 1, float: portable.Log1p, floats: vector.Log1p64},
	{name: "sin", operands: 1, float: portable.Sin},
	{name: "cos", operands: 1, float: portable.Cos},
	{name: "tan", operands: 1, float: portable.Tan},
	{name: "asin", operands: 1, float: portable.Asin},
	{name: "acos", operands: 1, float: portable.Acos},
	{name: "tanh", operands: 1, float: portable.Tanh},
	{name: "normal_cdf", operands: 1, float: portable.NormalCDF},
	{name: "normal_quantile", operands: 1, float: portable.NormalQuantile},
	{name: "sinh", operands: 1, float: func(x float64) float64 { return (portable.Expm1(x) - portable.Expm1(-x)) / 2 }},
	{name: "cosh", operands: 1, float: func(x float64) float64 { return (portable.Exp(x) + portable.Exp(-x)) / 2 }},
	{name: "sigmoid", operands: 1, float: sigmoid, floats: sigmoids},
	{name: "_sin", operands: 1, float: func(x float64) float64 { return portable.SinTurns(x, 0) }},
	{name: "_cos", operands: 1, float: func(x float64) float64 { return portable.SinTurns(x, 1) }},

	{name: "==", operands: 2, family: logicFamily},
	{name: "!=", operands: 2, family: logicFamily},
	{name: "<", operands: 2, family: logicFamily},
	{name: "<=", operands: 2, family: logicFamily},
	{name: ">", operands: 2, family: logicFamily},
	{name: ">=", operands: 2, family: logicFamily},
	{name: "and", operands: 2, family: logicFamily},
	{name: "or", operands: 2, family: logicFamily},
	{name: "where", operands: 3, family: logicFamily},
	{name: "is_missing", operands: 1, family: logicFamily},
	{name: "not", operands: 1, formula: "(a or false) == false"},
	{name: "coalesce", operands: 2, family: logicFamily},

	{name: "int", operands: 1, family: conversionFamily},
	{name: "float32", operands: 1, family: conversionFamily},
	{name: "float64", operands: 1, family: conversionFamily},
	{name: "_float64", operands: 1, family: conversionFamily}, // It takes no text.
	{name: "string", operands: 1, family: conversionFamily},
	{name: "timestamp", operands: 1, family: conversionFamily},

	{name: "contains", operands: 2, family: textFamily},
	{name: "starts_with", operands: 2, family: textFamily},
	{name: "ends_with", operands: 2, family: textFamily},
	{name: "find", operands: 2, family: textFamily},
	{name: "occurrences", operands: 2, family: textFamily},
	{name: "lower", operands: 1, family: textFamily},
	{name: "upper", operands: 1, family: textFamily},
	{name: "title", operands: 1, family: textFamily},
	{name: "trim", operands: 1, family: textFamily},
	{name: "trim", operands: 2, family: textFamily},
	{name: "trim_start", operands: 1, family: textFamily},
	{name: "trim_start", operands: 2, family: textFamily},
	{name: "trim_end", operands: 1, family: textFamily},
	{name: "trim_end", operands: 2, family: textFamily},
	{name: "replace", operands: 3, family: textFamily},
	{name: "replace_chars", operands: 3, family: textFamily},
	{name: "substring", operands: 2, formula: "substring(a, b, 9223372036854775807)"},
	{name: "substring", operands: 3, family: textFamily},
	{name: "split_part", operands: 3, family: textFamily},
	{name: "concat", operands: 2, family: textFamily},
	{name: "concat", operands: 3, family: textFamily},

	{name: "[]", operands: 2, family: listFamily},
	{name: "in", operands: 2, family: listFamily},
	{name: "length", operands: 1, family: listFamily},
	{name: "sum", operands: 1, family: listFamily},
	{name: "min", operands: 1, family: listFamily},
	{name: "max", operands: 1, family: listFamily},
	{name: "median", operands: 1, family: listFamily},
	{name: "count_distinct", operands: 1, family: listFamily},
	{name: "count", operands: 2, family: listFamily},
	{name: "count", operands: 1, formula: "sum(coalesce(a or false, false))"},
	{name: "mean", operands: 1, formula: "sum(_float64(a)) / length(a)"},
	{name: "std", operands: 1, formula: "sqrt(mean(square(a - mean(a))))"},
	{name: "any", operands: 1, formula: "count(a) > 0 or sum(a) > 0"},
	{name: "all", operands: 1, formula: "not any(not a)"},
	{name: "first", operands: 1, formula: "a[0]"},
	{name: "last", operands: 1, formula: "a[-1]"},

	{name: "_micros", operands: 1, family: timeFamily},
	{name: "_time", operands: 1, family: timeFamily},
	{name: "to_local", operands: 2, family: timeFamily},
	{name: "from_local", operands: 2, family: timeFamily},
	{name: "timestamp", operands: 2, family: timeFamily},
	{name: "string", operands: 2, family: timeFamily},
	{name: "minutes", operands: 1, formula: "a * 60"},
	{name: "hours", operands: 1, formula: "a * 3600"},
	{name: "days", operands: 1, formula: "a * 86400"},
	{name: "unix_seconds", operands: 1, formula: "_micros(a) / 1e6"},

	// Each part of a time also takes a zone, as a second operand.
	{name: "year", operands: 1, part: yearPart},
	{name: "quarter", operands: 1, part: quarterPart},
	{name: "month", operands: 1, part: monthPart},
	{name: "day", operands: 1, part: dayPart},
	{name: "day_of_year", operands: 1, part: dayOfYearPart},
	{name: "week", operands: 1, part: weekPart},
	{name: "weekday", operands: 1, part: weekdayPart},
	{name: "hour", operands: 1, part: hourPart},
	{name: "minute", operands: 1, part: minutePart},
	{name: "second", operands: 1, part: secondPart},
}

// Functions returns the names of those that an expression can call.
func Functions() (names []string) {
	for _, f := range functions {
		isOperator := f.name[0] < 'a' || levelOf(term{form: call, text: f.name}) != 0
		if !isOperator && !slices.Contains(names, f.name) {
			names = append(names, f.name)
		}
	}
	return names
}
