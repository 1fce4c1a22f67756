package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/vector"
	"github.com/skewless/skewless/internal/raw"
)

// The ops that use this file have one kernel, in float64. A sum, product or quotient of two float32s
// that is computed so and then rounded has the bits that float32 arithmetic gives.

var floatTypeParam = Param{Name: "type", Type: Choice, Choices: column.KindNames[:2], Default: `"float32"`, Doc: "The result's type."}

func readFloatType(b *Builder) column.Kind {
	return column.Kind(b.Get("type").Choice(column.KindNames...))
}

// roundTo rounds x to a kind of float.
func roundTo(kind column.Kind, x float64) float64 {
	if kind == column.Float32 {
		return float64(float32(x))
	}
	return x
}

// narrow moves a result that was computed in F64 to F32, if that is its kind.
func narrow(out *column.Column) {
	if out.Kind != column.Float32 {
		return
	}
	vector.Narrow(raw.Resize(&out.F32, len(out.F64)), out.F64)
	out.F64 = out.F64[:0]
}

// joinedFloats asks for every input as floats, and returns their type side by side:
// float32 if all are, and Sparse if any is.
func joinedFloats(b *Builder) column.Type {
	joined := column.VectorOf(column.Float32, 0)
	for i := range b.Inputs {
		b.Require(i, b.KeepSparse(i).Layout != column.List, "a fixed width")
		t := b.Floats(i)
		joined.Kind = max(joined.Kind, t.Kind)
		joined.Layout = max(joined.Layout, t.Layout)
		joined.Width = joined.Width + t.Width
		b.Require(i, joined.Width <= MaxWidth, "fewer slots")
	}
	return joined
}
