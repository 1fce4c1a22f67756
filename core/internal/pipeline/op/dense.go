package op

import (
	"math"

	"github.com/skewless/skewless/core/internal/base/column"
)

var denseDef = &Def{
	Name: "dense",
	Doc: "Multiplies a vector by a matrix and adds a bias, as a linear model or a layer of a network does. It sums in float64, slot by slot. " +
		"A missing or infinite number makes its row invalid.",
	Params: []Param{
		{Name: "weights", Type: Table, Required: true, Doc: "A row for each slot of the input, and a column for each output."},
		{Name: "bias", Type: PerSlot, Default: "0", Doc: "A number, or one for each output."},
		{Name: "type", Type: Choice, Choices: column.KindNames[:2], Default: `"float64"`, Doc: "The result's type."},
		reasonsParam,
	},
	Build: buildDense,
}

func buildDense(b *Builder) Op {
	in := readMatrix(b)
	weights := readWeights(b, "weights", in)
	outputs := weights.Width
	bias := perOutput(b, "bias", outputs)
	start := modelStart(in.Kind, &numberCheck{input: b.In[0].Name, missing: true, tooLarge: math.Inf(1)})

	if b.Get("reasons").Flag() {
		return reasonsOp(b, outputs, start, func(s *modelScratch, row int) { explainDense(s, row, weights.F64, bias) })
	}
	blocks := newWeightBlocks(weights)
	return Op{Type: scoreType(readFloatType(b), outputs), ReadsParts: true, Run: func(c *Call) {
		blocks.multiply(&c.Out, start(c).parts)
		for output, x := range bias {
			for i := output; i < len(c.Out.F64); i += outputs {
				c.Out.F64[i] += x
			}
		}
		narrow(&c.Out)
	}}
}

// explainDense credits each slot of a row with its products, and the base with the bias.
func explainDense(s *modelScratch, row int, weights, bias []float64) {
	offset := 0
	for _, part := range s.parts {
		start, end := part.Row(row)
		for i := start; i < end; i++ {
			slot := slotOf(part, i, start)
			if uint(slot) >= uint(part.Width) {
				continue
			}
			for output, weight := range weights[(offset+slot)*len(bias):][:len(bias)] {
				s.explainer.Credit(output, offset+slot, float64(part.Float(i)*weight))
			}
		}
		offset += part.Width
	}
	for output, x := range bias {
		s.explainer.Credit(output, -1, x)
	}
}
