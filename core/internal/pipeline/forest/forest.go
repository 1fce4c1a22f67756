package forest

import (
	"math"
	"sync"

	"github.com/skewless/skewless/core/internal/base/column"
)

// Options are the ways in which the libraries that train trees differ.
type Options struct {
	// Strict sends a number left if it is below the threshold, and not also if it is equal.
	Strict bool
	// Sparse makes a number missing if it is 0 before any rounding, as a sparse matrix leaves it out.
	Sparse bool
	// Narrow rounds a number to float32 before it is tested.
	Narrow bool
	// ZeroBand makes 0 of any number that is no further from it.
	ZeroBand float64
	// ZeroIsMissing makes 0 missing at a threshold. In a set, it is still a category.
	ZeroIsMissing bool
	// Missing are further numbers that are missing at any test.
	Missing []float64
	// Truncate cuts a category's fraction off toward zero, and not downward, so that -0.5 is category 0.
	Truncate bool

	// Base has the number that each output's sum starts from.
	Base []float64
	// Mean divides each sum by the number of its trees.
	Mean bool
}

// Forest is trees with the options that they are scored by. It is safe for concurrent use.
type Forest struct {
	*Trees
	Options

	// limits has, for each group and each of its thresholds, the highest number that goes left, or NaN if none does.
	limits [][]float64
	// zeroBuckets and oneBuckets have, for each group, the bucket of those two numbers, which fill one-hot vectors.
	zeroBuckets, oneBuckets []int32
	// zeroRegisters are the registers of a row of zeros.
	zeroRegisters []int32
	divisors      []float64
	// leastLaneRows is the fewest rows for which lanes are quicker than a walk.
	leastLaneRows int
	// mostRowMasks is the most masks of one row that are quicker than a walk, or -1 if there is no table of them.
	mostRowMasks int

	// These are made on first use, since many programs only ever score one row at a time.
	lanes     *lanePlan
	lanesOnce sync.Once
	masks     *leafMasks
	masksOnce sync.Once
	means     []float64
	meansOnce sync.Once
}

// State is the memory of one caller. The zero State is ready, and serves one forest and one shape of parts.
type State struct {
	placer
	walker
	lanes *laneState
}

// New returns a forest of those trees. The options have a base for each output.
func New(trees *Trees, options Options) *Forest {
	f := &Forest{Trees: trees, Options: options}
	var p placer
	f.zeroRegisters = make([]int32, len(trees.registers))
	for i := range trees.groups {
		g := &trees.groups[i]
		f.limits = append(f.limits, limitsOf(g.thresholds, options.Strict))
		buckets := p.bucketsOf(f, int32(i), []float64{0, 1})
		f.zeroBuckets = append(f.zeroBuckets, buckets[0])
		f.oneBuckets = append(f.oneBuckets, buckets[1])
		f.setRegisters(f.zeroRegisters, g, buckets[0])
	}

	f.divisors = make([]float64, trees.Outputs)
	for _, t := range trees.trees {
		for i := range trees.valueWidth {
			f.divisors[int(t.output)+i]++
		}
	}
	for i, count := range f.divisors {
		if !options.Mean || count == 0 {
			f.divisors[i] = 1
		}
	}
	f.leastLaneRows = trees.leastLaneRows()
	f.mostRowMasks = trees.mostMasks()
	return f
}

// limitsOf lets one comparison serve for both: a number is below a threshold if it is at most the float before that.
func limitsOf(thresholds []float64, isStrict bool) []float64 {
	if !isStrict {
		return thresholds
	}
	limits := make([]float64, len(thresholds))
	for i, x := range thresholds {
		limits[i] = math.Nextafter(x, math.Inf(-1))
		if math.IsInf(x, -1) {
			limits[i] = column.NaN64()
		}
	}
	return limits
}

// Float is a type that scores are summed in.
type Float interface{ float32 | float64 }

// Score fills dst with the outputs of each row. The sums are made in F, from the base and in the order of the trees.
//
// The parts lie side by side, and are floats. A Sparse one has no slot twice in a row.
func Score[F Float](f *Forest, s *State, dst []F, parts []*column.Column) {
	rows := len(dst) / f.Outputs
	for first := 0; first < rows; {
		count := min(laneRows, rows-first)
		if count < f.leastLaneRows {
			count = 1
		}
		places := s.place(f, parts, first, count)
		scores := dst[first*f.Outputs:][:count*f.Outputs]
		if count == 1 {
			scoreRow(f, &s.walker, scores, places)
		} else {
			scoreByLanes(f, s, scores, places)
		}
		first += count
	}
}
