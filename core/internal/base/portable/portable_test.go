package portable

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"fmt"
	"io"
	"math"
	"testing"
)

//go:embed testdata/values.txt.gz
var values []byte

func unary(f func(float64) float64) func(x, y float64) float64 {
	return func(x, _ float64) float64 { return f(x) }
}

// The standard library's function is the reference for special cases only.
var functions = map[string]struct {
	ours, standard func(x, y float64) float64
	ulps           int64
}{
	"Exp": {unary(Exp), unary(math.Exp), 1}, "Expm1": {unary(Expm1), unary(math.Expm1), 1},
	"Tanh": {unary(Tanh), unary(math.Tanh), 2}, "Cbrt": {unary(Cbrt), unary(math.Cbrt), 1},
	"Log": {unary(Log), unary(math.Log), 1}, "Log1p": {unary(Log1p), unary(math.Log1p), 1},
	"Log2": {unary(Log2), unary(math.Log2), 1}, "Log10": {unary(Log10), unary(math.Log10), 1},
	"Sin": {unary(Sin), unary(math.Sin), 1}, "Cos": {unary(Cos), unary(math.Cos), 1}, "Tan": {unary(Tan), unary(math.Tan), 2},
	"Asin": {unary(Asin), unary(math.Asin), 2}, "Acos": {unary(Acos), unary(math.Acos), 2},
	"Pow": {Pow, math.Pow, 1}, "Atan2": {Atan2, math.Atan2, 2},
	"SinTurns":       {func(x, _ float64) float64 { return SinTurns(x, 0) }, nil, 1},
	"NormalQuantile": {unary(NormalQuantile), func(p, _ float64) float64 { return math.Sqrt2 * math.Erfinv(2*p-1) }, 6},
}

func near(got, want float64, ulps int64) bool {
	d := int64(math.Float64bits(got) - math.Float64bits(want))
	return math.IsNaN(got) && math.IsNaN(want) || math.Signbit(got) == math.Signbit(want) && -ulps <= d && d <= ulps
}

func TestValuesAreNearTheTruth(t *testing.T) {
	r, err := gzip.NewReader(bytes.NewReader(values))
	if err != nil {
		t.Fatal(err)
	}
	seen := map[string]bool{}
	for {
		var name string
		var x, y, want float64
		if _, err := fmt.Fscanln(r, &name, &x, &y, &want); err == io.EOF {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		seen[name] = true
		if f := functions[name]; !near(f.ours(x, y), want, f.ulps) {
			t.Errorf("%s(%v, %v) = %v, want %v", name, x, y, f.ours(x, y), want)
		}
	}
	if len(seen) != len(functions) {
		t.Errorf("only %v have values", seen)
	}
}

func TestSpecialCases(t *testing.T) {
	special := []float64{0, math.Copysign(0, -1), 1, -1, 2, -2, 3, -3, 0.5, -0.5, math.Inf(1), math.Inf(-1), math.NaN()}
	for name, f := range functions {
		for _, x := range special {
			for _, y := range special {
				if f.standard != nil && !near(f.ours(x, y), f.standard(x, y), f.ulps+1) {
					t.Errorf("%s(%v, %v) = %v, want %v", name, x, y, f.ours(x, y), f.standard(x, y))
				}
			}
		}
	}
}

func TestExactResultsAreExact(t *testing.T) {
	check := func(name string, got, want float64) {
		if !near(got, want, 0) {
			t.Errorf("%s gave %v, want %v", name, got, want)
		}
	}
	for x := 2.0; x < 300; x++ {
		for y, power := 1.0, x; power < 1<<53; y, power = y+1, power*x {
			check("Pow", Pow(x, y), power)
		}
		check("Pow", Pow(x*x, 0.5), x)
		check("Cbrt", Cbrt(-x*x*x), -x)
		check("Log2", Log2(math.Ldexp(1, -int(x))), -x)
		check("Log10", Log10(math.Pow10(int(x))), x)
	}
	for quarter, want := range []float64{0, 1, 0, -1, 0} {
		check("SinTurns", SinTurns(float64(quarter)/4, 0), want)
		check("SinTurns", SinTurns(float64(quarter-1)/4, 1), want)
	}
}
