package expr_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/expr"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

type unlimited struct{}

func (unlimited) Allow(int, int, int) {}

// drawColumn returns a chunk of the type that the name has in these tests.
func drawColumn(rng *rand.Rand, name string) *column.Column {
	kind := map[string]column.Kind{"a": column.Float64, "b": column.Float64, "n": column.Int64, "t": column.Timestamp, "s": column.String}[name]
	c := &column.Column{Type: column.ScalarOf(kind), Rows: batch.ChunkRows}
	for range c.Rows {
		c.F64 = append(c.F64, 90*rng.Float64())
		c.I64 = append(c.I64, rng.Int64N(2e15)-1e14)
		c.AppendString(fmt.Append(nil, "city", rng.IntN(4)))
	}
	return c
}

func BenchmarkExpression(b *testing.B) {
	for _, text := range []string{
		"100 * (a - b) / b", "n + n * 3", "n % 7", "a % 7", "abs(n)", "clip(a, 10, 20)", "a ** 2", "a ** b", "exp(a)", "log(a)", "sqrt(a)", "sin(a)",
		"a > 9 and b < 50", "where(a > b, 1, 0)", "coalesce(a, 0)", "s == 'city1'", "s in ['city1', 'x']",
		"month(t)", "week(t)", "cyclic_sin(hour(t), 24)", "distance_km(a, b, 51.5, 0)",
	} {
		b.Run(text, func(b *testing.B) {
			e := expr.Parse(spec.Detached(json.Of(text)))
			rng := rand.New(rand.NewPCG(1, 1))
			var in []*column.Column
			var types []column.Type
			for i, name := range e.Names {
				in = append(in, drawColumn(rng, name))
				types = append(types, in[i].Type)
			}
			program := e.Compile(types, expr.Options{})
			state := &expr.State{}
			out := &column.Column{Type: program.Type, Rows: batch.ChunkRows}
			for b.Loop() {
				program.Run(state, out, in, unlimited{})
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*out.Rows), "ns/row")
		})
	}
}
