package sklearn

import (
	"cmp"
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
	partial bool // it is NaN for some numbers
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
	if s.params.Get("validate").True() {
		in.blocks = s.floatBlocks(in, false)
	}
	if arguments.Len() == 0 && (slices.Contains(keepValues, name) || (name == "ravel" || name == "squeeze") && in.width() == 1) {
		in.sparse = in.sparse && name != "toarray"
		return in
	}
	common := s.floatKind(in)
	blocks := slices.Clone(in.blocks)
	for i, b := range blocks {
		kind := common
		if b.raw != nil && b.kind == "float32" {
			kind = b.kind // a data frame's columns keep their own types
		}
		f, ok := s.function(name, arguments, b.kind)
		if !ok {
			return frame{unknown: true}
		}
		b.infinite = true
		b.undefined = b.undefined || f.partial
		blocks[i] = s.computed(s.cast(b, kind), name, f.formula, "infinite", true)
		if name == "nan_to_num" {
			blocks[i].gaps = nil
			blocks[i].undefined = false
			blocks[i].infinite = false
		}
	}
	in.blocks = blocks
	return in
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
		largest := map[string]float64{"float32": math.MaxFloat32}[kind]
		largest = cmp.Or(largest, math.MaxFloat64)
		f.formula = "where(is_missing(%s), " + number(0, "nan") + ", where(%s == inf(), " + number(largest, "posinf") +
			", where(%s == -inf(), " + number(-largest, "neginf") + ", %s)))"
		ok = true
	case "round", "around":
		decimals := argument(0, "decimals")
		scale := "1e" + strconv.Itoa(int(min(math.Abs(decimals), 22)))
		f.formula, ok = "round(%s * "+scale+") / "+scale, math.Abs(decimals) <= 22
		if decimals < 0 {
			f.formula = "round(%s / " + scale + ") * " + scale
		}
	case "reciprocal":
		ok = strings.HasPrefix(kind, "float") // of integers it is an integer
	}
	switch {
	case !ok:
		s.refuse(fault.Sprintf("the function %q is Python code, or is not one of the NumPy functions that can be imported", name),
			`Use one such as np.log1p, or leave the step out and write it as a feature: {"op": "expr", "expr": "…"}.`)
	case used != arguments.Len():
		s.refuseOption("kw_args", "Give only numbers, and only to np.clip, np.round or np.nan_to_num.")
	}
	return f, ok && used == arguments.Len()
}

// literal spells a number or a bool in a formula.
func literal(v json.Value) string {
	switch x, isNumber := v.Float(); {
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
