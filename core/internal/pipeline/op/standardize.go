package op

import (
	"math"

	"github.com/skewless/skewless/core/internal/base/vector"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
)

var standardizeDef = &Def{
	Name: "standardize",
	Doc:  "Computes (x - mean) / std.",
	Params: []Param{
		{Name: "mean", Type: PerSlot, Learned: true, Doc: "Subtracted first."},
		{Name: "std", Type: PerSlot, Learned: true, Doc: "The divisor. Fitted as the population's deviation, or 1 for a constant column."},
	},
	Build: func(b *Builder) Op {
		op := b.PerSlot(func(v []float64) Op {
			mean := v[0]
			std := v[1]
			b.Get("mean").Expect(fits(mean, b), "a finite number")
			isPositive := roundTo(b.Floats(0).Kind, std) > 0
			b.Get("std").Expect(fits(std, b) && isPositive, "a finite number above 0")
			return Op{Map32: vector.Standardize(float32(mean), float32(std)), Map64: vector.Standardize(mean, std)}
		}, "mean", "std")
		return b.acrossSlots(op, slotStep{'-', "mean"}, slotStep{'/', "std"})
	},
	Fit: standardizeFit{},
}

// fits reports whether a parameter is finite in the kind of float that the op computes in.
func fits(x float64, b *Builder) bool {
	return math.Abs(roundTo(b.Floats(0).Kind, x)) <= math.MaxFloat64
}

type standardizeFit struct{}

func (standardizeFit) NewLearner(b *Builder) Learner {
	return newNumbersLearner(b, false, func(n *accumulators.Numbers) ([]float64, string) {
		std, note := spreadOrOne(n.Std(), b)
		return []float64{n.Mean(), std}, note
	}, "mean", "std")
}

// spreadOrOne returns the divisor for a column with that spread, and says so if it has none.
func spreadOrOne(spread float64, b *Builder) (divisor float64, note string) {
	if roundTo(b.Floats(0).Kind, spread) == 0 {
		return 1, "its input is constant, so it divides by 1"
	}
	return spread, ""
}
