package sklearn

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/json"
)

// function is one of NumPy's, as an expression of %s.
type function struct {
	formula string
	partial bool // It is NaN for some numbers.
}

var functions = map[string]function{
	"log": {"log(%s)", true}, "log2": {"log2(%s)", true},
	"log10": {"log10(%s)", true}, "log1p": {"log1p(%s)", true},
	"reciprocal": {"1 / %s", false}, "sqrt": {"sqrt(%s)", true}, "cbrt": {"cbrt(%s)", false},
	"square": {"square(%s)", false}, "exp": {"exp(%s)", false}, "exp2": {"exp2(%s)", false}, "expm1": {"expm1(%s)", false},
	"absolute": {"abs(%s)", false}, "fabs": {"abs(%s)", false}, "negative": {"-%s", false}, "sign": {"sign(%s)", false},
	"floor": {"floor(%s)", false}, "ceil": {"ceil(%s)", false}, "trunc": {"trunc(%s)", false}, "rint": {"round(%s)", false},
	"sin": {"sin(%s)", true}, "cos": {"cos(%s)", true}, "tan": {"tan(%s)", true},
	"arcsin": {"asin(%s)", true}, "arccos": {"acos(%s)", true}, "arctan": {"atan(%s)", false},
	"sinh": {"sinh(%s)", false}, "cosh": {"cosh(%s)", false}, "tanh": {"tanh(%s)", false}, "expit": {"sigmoid(%s)", false},
	"radians": {"radians(%s)", false}, "deg2rad": {"radians(%s)", false}, "degrees": {"degrees(%s)", false}, "rad2deg": {"degrees(%s)", false},
}

// keepValues are the functions that change at most the form of their argument.
var keepValues = []string{"", "array", "asarray", "copy", "positive", "toarray"}

func functionTransformer(s *step, in frame) frame {
	name := s.params.Get("func").Text()
	arguments := s.params.Get("kw_args")
	validates := s.params.Get("validate").True()
	if validates {
		in = Matrix{step: s, frame: in}.Finite().Complete().frame
	}
	if arguments.Len() == 0 && (slices.Contains(keepValues, name) || (name == "ravel" || name == "squeeze") && in.width() == 1) {
		in.sparse = in.sparse && name != "toarray"
		return in
	}
	common := s.floatKind(in)
	hasFloats := slices.ContainsFunc(in.blocks, func(b block) bool { return b.integer() == "" })
	blocks := slices.Clone(in.blocks)
	for i, b := range blocks {
		// The columns of a data frame keep their own types. Those of an array have one type.
		kind := common
		integer := b.integer()
		if b.raw != nil && !validates {
			kind = floatFor(b.kind)
		} else if hasFloats {
			integer = ""
		}
		if integer != "" {
			kind = s.kindOfCall(b, name, integer)
		}
		f, ok := s.function(name, arguments, kind)
		if !ok {
			return frame{unknown: true}
		}
		b = s.computed(s.cast(b, kind), name, f.formula, "infinite", true)
		b.infinite = true
		b.logarithmic = b.logarithmic || logarithmicCall.MatchString(f.formula)
		b.undefined = b.undefined || f.partial
		if slices.Contains(keepIntegers, name) {
			b.dtype = integer
		}
		if name == "nan_to_num" {
			b.gaps = nil
			b.undefined = false
			b.infinite = false
		}
		blocks[i] = b
	}
	in.blocks = blocks
	return in
}

// integer returns NumPy's name for the type of the source's values, or "" if they are not integers or bools.
func (b block) integer() string {
	if integerBits[b.dtype] > 0 {
		return b.dtype
	}
	if integerBits[b.kind] > 0 {
		return b.kind
	}
	return ""
}

// keepIntegers are the functions whose result is of the same type of integer as their argument.
var keepIntegers = []string{"square", "negative", "absolute", "reciprocal", "sign", "clip", "round", "around", "nan_to_num", "floor", "ceil", "trunc"}

// kindOfCall returns the kind of float that holds what a function makes of integers. It refuses what no float gives,
// and makes invalid each row on which the source would overflow.
func (s *step) kindOfCall(b block, name, integer string) string {
	isSigned := integer[0] == 'i'
	switch {
	case name == "square" && integer != "bool":
		s.requireWithin(b, "square_fits", math.Floor(math.Sqrt(greatestOf(integer))))
	case (name == "negative" || name == "absolute") && isSigned && integer != "int64":
		s.requireWithin(b, name+"_fits", greatestOf(integer))
	case name == "reciprocal" || name == "negative" && !isSigned:
		s.refuse(fault.Sprintf("np.%s of %q is computed in %s, which rounds or overflows", name, b.name(0), integer), "Cast the column to float64, and fit again.")
	case slices.Contains(keepIntegers, name) || !isSmall(integer) || name == "expit":
	case integerBits[integer] == 16:
		return "float32"
	default:
		s.refuse(fault.Sprintf("np.%s of %q, which is %s, is computed in float16", name, b.name(0), integer), "Cast the column to float64, and fit again.")
	}
	return "float64"
}

// function returns the formula of a call on numbers of that kind, or refuses it.
func (s *step) function(name string, arguments json.Value, kind string) (f function, ok bool) {
	used := 0
	argument := func(otherwise float64, names ...string) float64 {
		for _, name := range names {
			if x, isNumber := arguments.Get(name).Float(); isNumber || arguments.Get(name).Kind() == json.Null {
				used++
				if isNumber {
					otherwise = x
				}
			}
		}
		return otherwise
	}
	number := func(otherwise float64, names ...string) string {
		return literal(json.Of(argument(otherwise, names...)))
	}
	f, ok = functions[name]
	switch name {
	case "clip":
		f.formula = "clip(%s, " + number(math.Inf(-1), "a_min", "min") + ", " + number(math.Inf(1), "a_max", "max") + ")"
		ok = true
	case "nan_to_num":
		largest := math.MaxFloat64
		if kind == "float32" {
			largest = math.MaxFloat32
		}
		f.formula = "where(is_missing(%s), " + number(0, "nan") + ", where(%s == inf(), " + number(largest, "posinf") +
			", where(%s == -inf(), " + number(-largest, "neginf") + ", %s)))"
		ok = true
	case "round", "around":
		decimals := argument(0, "decimals")
		scale := "1e" + strconv.Itoa(int(min(math.Abs(decimals), 22)))
		f.formula = "round(%s * " + scale + ") / " + scale
		ok = math.Abs(decimals) <= 22
		if decimals < 0 {
			f.formula = "round(%s / " + scale + ") * " + scale
		}
	}
	switch {
	case !ok:
		s.refuse(fault.Sprintf("the function %q is Python code, or is not one of the NumPy functions that can be imported", name),
			`Use skewless.convert, which traces your function, or one such as np.log1p.`)
	case used != arguments.Len():
		s.refuseOption("kw_args", "Give only numbers, and only to np.clip, np.round or np.nan_to_num.")
	}
	return f, ok && used == arguments.Len()
}

// literal spells a number or a bool in a formula.
func literal(v json.Value) string {
	x, isNumber := v.Float()
	switch {
	case isNumber && math.IsNaN(x):
		return "null"
	case isNumber && math.IsInf(x, 0):
		return strings.Replace(v.Text(), "Infinity", "inf()", 1)
	}
	return v.String()
}

// literal spells one of the block's values in a formula.
func (b block) literal(v json.Value) string {
	if b.kind != "string" {
		return literal(v)
	}
	return "'" + strings.NewReplacer("'", "''", "%", "%%").Replace(v.Text()) + "'"
}
