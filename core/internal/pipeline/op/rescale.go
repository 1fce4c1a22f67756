package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/vector"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
)

var rescaleDef = &Def{
	Name: "rescale",
	Doc:  "Computes x * scale + offset. It does not clip.",
	Params: []Param{
		{Name: "scale", Type: PerSlot, Learned: true, Default: "1", Doc: "The multiplier."},
		{Name: "offset", Type: PerSlot, Learned: true, Default: "0", Doc: "Added after scaling."},
	},
	Build: func(b *Builder) Op {
		t := b.In[0].Type
		if t.Layout == column.Sparse && b.Get("offset").String() == "0" {
			return weighSlots(b, "scale", t.Kind, plainCounts)
		}
		op := b.PerSlot(func(v []float64) Op {
			scale := v[0]
			offset := v[1]
			b.Get("scale").Expect(fits(scale, b), "a finite number")
			b.Get("offset").Expect(fits(offset, b), "a finite number")
			return Op{Map32: vector.Rescale(float32(scale), float32(offset)), Map64: vector.Rescale(scale, offset)}
		}, "scale", "offset")
		return b.acrossSlots(op, slotStep{'*', "scale"}, slotStep{'+', "offset"})
	},
	Fit: rescaleFit{},
	FitParams: []Param{
		{Name: "method", Type: Choice, Choices: []string{"min_max", "robust", "max_abs"}, Default: `"min_max"`,
			Doc: "min_max maps the extremes to the range; robust maps the median to 0 and the interquartile range to 1; max_abs maps the largest magnitude to 1."},
		{Name: "range", Type: List, Default: "[0,1]", Doc: "The target of min_max."},
	},
}

type rescaleFit struct{}

func (rescaleFit) NewLearner(b *Builder) Learner {
	method := b.Option("method").Text()
	target := b.Option("range").Constants(column.Float64).F64
	b.Option("range").Expect(len(target) == 2 && target[0] < target[1], "[low, high]")
	return newNumbersLearner(b, method == "robust", func(n *accumulators.Numbers) ([]float64, string) {
		origin := n.Min()
		spread := n.Max() - n.Min()
		low := 0.0
		size := 1.0
		switch method {
		case "min_max":
			low = target[0]
			size = target[1] - target[0]
		case "robust":
			origin = n.Quantile(0.5)
			spread = n.Quantile(0.75) - n.Quantile(0.25)
		case "max_abs":
			origin = 0
			spread = max(n.Max(), -n.Min())
		}
		divisor, note := spreadOrOne(spread, b)
		if note != "" && method == "robust" {
			note = "its input's quartiles are equal, so it divides by 1"
		}
		scale := size / divisor
		return []float64{scale, low - float64(origin*scale)}, note
	}, "scale", "offset")
}
