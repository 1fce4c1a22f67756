package op

import (
	"math"

	"github.com/skewless/skewless/core/inside/base/column"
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
	check := &numberCheck{input: b.In[0].Name, missing: true, tooLarge: math.Inf(1)}
	start := func(c *Call) []*column.Column {
		parts := Scratch[floatParts](c).read(c, in.Kind)
		check.run(c, parts)
		return parts
	}

	if r := readReasons(b, in.Width); r != nil {
		return r.op(b, outputs, func(c *Call) {
			explainDense(column.Resize(&c.Out.F64, c.Out.Len()), start(c), weights.F64, bias, r)
		})
	}
	blocks := newWeightBlocks(weights)
	return Op{Type: scoreType(readFloatType(b), outputs), ReadsParts: true, Run: func(c *Call) {
		blocks.multiply(&c.Out, start(c))
		for output, x := range bias {
			for i := output; i < len(c.Out.F64); i += outputs {
				c.Out.F64[i] += x
			}
		}
		narrow(&c.Out)
	}}
}

// explainDense gives each reason the products of its slots, and makes the bias the base.
func explainDense(dst []float64, parts []*column.Column, weights, bias []float64, r *reasons) {
	stride := r.count() + 1
	width := len(bias) * stride
	clear(dst)
	for row := range len(dst) / width {
		shares := dst[row*width:]
		offset := 0
		for _, part := range parts {
			start, end := part.Row(row)
			for i := start; i < end; i++ {
				slot := i - start
				if part.Layout == column.Sparse {
					slot = int(part.I64[i])
				}
				if uint(slot) >= uint(part.Width) {
					continue
				}
				reason := r.of(offset + slot)
				for output, weight := range weights[(offset+slot)*len(bias):][:len(bias)] {
					shares[output*stride+reason] += float64(part.Float(i) * weight)
				}
			}
			offset += part.Width
		}
		for output, x := range bias {
			shares[output*stride+stride-1] = x
		}
	}
}
