package model

import (
	"math"
	"slices"
)

const float32Note = "the trees split on float32 logarithms or powers, whose last digit NumPy rounds differently on each " +
	"processor, so a rare row may reach another leaf. Compute those features in float64 to rule that out"

// allowForLogarithms keeps the last digit of a logarithm or a power from choosing a leaf, where that can be done.
// A value on a threshold goes left, and ours may be a hair higher, so the thresholds are raised by more than that.
func (b builder) allowForLogarithms(e *estimator) {
	// This has the largest threshold of each slot that needs it.
	largest := map[int]float64{}
	start := 0
	for _, block := range b.Blocks() {
		switch {
		case !block.IsLogarithmic:
		case block.Kind == "float32" && !slices.Contains(b.Notes, float32Note):
			b.Notes = append(b.Notes, float32Note)
		case block.Kind == "float64" && e.splitsOnValues:
			for slot := range block.Width {
				largest[start+slot] = 0
			}
		}
		start += block.Width
	}
	var tests []*test
	for _, own := range e.forest.splits() {
		size, isNeeded := largest[own.slot]
		if isNeeded && !own.isSet && own.threshold != 0 && !isNotFinite(own.threshold) {
			largest[own.slot] = max(size, math.Abs(own.threshold))
			tests = append(tests, own)
		}
	}
	for _, own := range tests {
		own.threshold += 0x1p-46 * largest[own.slot]
	}
}
