package expr_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/skewless/skewless/core/internal/pipeline/expr"
	"github.com/skewless/skewless/internal/json"
)

// This file holds expressions to the standard library's arithmetic and calendar.

func mustEvaluate(t *testing.T, expression string, rows []string) []string {
	t.Helper()
	_, values, err := evaluate(expression, rows...)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func TestIntegersAreExactOrMissing(t *testing.T) {
	edges := []int64{0, 1, -1, 2, -3, 7, 1 << 31, -1 << 31, 1<<32 + 1, 3037000499, -3037000500, 1 << 62, math.MaxInt64, math.MinInt64}
	var rows []string
	for _, m := range edges {
		for _, n := range edges {
			rows = append(rows, fmt.Sprintf(`{"m": %d, "n": %d}`, m, n))
		}
	}
	floor := func(z, m, n *big.Int) *big.Int {
		if n.Sign() == 0 {
			return nil
		}
		ratio := new(big.Rat).SetFrac(m, n)
		return z.Div(ratio.Num(), ratio.Denom())
	}
	for expression, exact := range map[string]func(z, m, n *big.Int) *big.Int{
		"m + n": (*big.Int).Add, "m - n": (*big.Int).Sub, "m * n": (*big.Int).Mul, "m // n": floor,
		"m % n": func(z, m, n *big.Int) *big.Int {
			if floor(z, m, n) == nil {
				return nil
			}
			return z.Sub(m, z.Mul(z, n))
		},
		"m ** 2":  func(z, m, _ *big.Int) *big.Int { return z.Mul(m, m) },
		"m ** 99": func(z, m, _ *big.Int) *big.Int { return z.Exp(m, big.NewInt(99), nil) },
		"abs(m)":  func(z, m, _ *big.Int) *big.Int { return z.Abs(m) },
	} {
		for i, got := range mustEvaluate(t, expression, rows) {
			want := "null"
			if z := exact(new(big.Int), big.NewInt(edges[i/len(edges)]), big.NewInt(edges[i%len(edges)])); z != nil && z.IsInt64() {
				want = z.String()
			}
			if strings.Trim(got, `"`) != want {
				t.Errorf("%s of %s is %s, want %s", expression, rows[i], got, want)
			}
		}
	}
}

func TestFloat32RoundsAtEveryStep(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var rows, want []string
	for range 300 {
		f := float32(rng.NormFloat64())
		rows = append(rows, json.Members("f", f).String())
		want = append(want, json.Of((float32(f*0.1)+0.7)/(f-3)).String())
	}
	for i, got := range mustEvaluate(t, "(f * 0.1 + 0.7) / (f - 3)", rows) {
		if got != want[i] {
			t.Errorf("%s gives %s, want %s", rows[i], got, want[i])
		}
	}
}

func TestFunctionsOfAFloat(t *testing.T) {
	xs := []float64{-8, -2.5, -2.4, -0.3, 1e-9, 0.6, 1.5, 20}
	var rows []string
	for _, x := range xs {
		rows = append(rows, json.Members("a", x).String())
	}
	for name, f := range map[string]func(float64) float64{
		"floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc, "round": math.RoundToEven, "abs": math.Abs, "sqrt": math.Sqrt,
		"cbrt": math.Cbrt, "exp": math.Exp, "exp2": math.Exp2, "expm1": math.Expm1, "log": math.Log, "log2": math.Log2,
		"log10": math.Log10, "log1p": math.Log1p, "sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin,
		"acos": math.Acos, "atan": math.Atan, "sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh,
		"normal_cdf": func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 },
		"sigmoid":    func(x float64) float64 { return math.Exp(x) / (1 + math.Exp(x)) },
	} {
		for i, text := range mustEvaluate(t, name+"(a)", rows) {
			got, _ := strconv.ParseFloat(text, 64)
			if want := f(xs[i]); math.IsNaN(want) != (text == "null") || math.Abs(got-want) > 1e-14*math.Abs(want) {
				t.Errorf("%s(%v) is %s, want %v", name, xs[i], text, want)
			}
		}
	}
}

func TestPartsOfATime(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	var rows []string
	var times []time.Time
	for i := range 600 {
		at := time.Date(1600+rng.IntN(800), 1, 1, 0, 0, 0, 0, time.UTC) // half are near a year's turn
		at = at.Add(time.Duration(rng.NormFloat64() * float64(time.Hour) * [2]float64{72, 4000}[i%2])).Truncate(time.Microsecond)
		rows = append(rows, `{"t": "`+at.Format(time.RFC3339Nano)+`"}`)
		times = append(times, at)
	}
	for name, part := range map[string]func(time.Time) int{
		"year": time.Time.Year, "day": time.Time.Day, "day_of_year": time.Time.YearDay,
		"hour": time.Time.Hour, "minute": time.Time.Minute, "second": time.Time.Second,
		"month":   func(at time.Time) int { return int(at.Month()) },
		"quarter": func(at time.Time) int { return int(at.Month()-1)/3 + 1 },
		"weekday": func(at time.Time) int { return int(at.Weekday()+6) % 7 },
		"week":    func(at time.Time) int { _, week := at.ISOWeek(); return week },
	} {
		for arguments, offset := range map[string]int{"(t)": 0, "(t, '-09:30')": -34200} {
			for i, got := range mustEvaluate(t, name+arguments, rows) {
				if want := part(times[i].In(time.FixedZone("", offset))); got != strconv.Itoa(want) {
					t.Fatalf("%s%s of %s is %s, want %d", name, arguments, rows[i], got, want)
				}
			}
		}
	}
}

// Every function meets every mix of types: each is refused at load, or runs.
func TestNoMixOfTypesPanics(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	values := strings.Fields(`a f m k u yes unsure s t v w xs ns none tags null true 2 -1 0.5 'x' '2020-01-01' 18446744073709551615`)
	calls := append(expr.Functions(), strings.Fields("+ - * / // % ** == < and in [")...)
	var draw func(depth int) string
	draw = func(depth int) string {
		name := calls[rng.IntN(len(calls))]
		switch {
		case depth == 0 || rng.IntN(3) == 0:
			return values[rng.IntN(len(values))]
		case name == "[":
			return draw(depth-1) + "[" + draw(depth-1) + "]"
		case name[0] < 'a' || name == "and" || name == "in":
			return "(" + draw(depth-1) + " " + name + " " + draw(depth-1) + ")"
		}
		arguments := make([]string, [...]int{1, 1, 1, 2, 2, 3}[rng.IntN(6)])
		for i := range arguments {
			arguments[i] = draw(depth - 1)
		}
		return name + "(" + strings.Join(arguments, ", ") + ")"
	}
	for i := range 3000 {
		checkExpression(t, draw(1+i%2))
	}
}
