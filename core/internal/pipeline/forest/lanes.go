package forest

import (
	"math"

	"github.com/skewless/skewless/internal/raw"
)

// This file scores a block of rows at once, with one bit for each row.
//
// Each test first gets the set of rows that it sends right. Number a tree's leaves from left to right, and let
// from[i] be the rows that end in leaf i or a later one. A split over the leaves from low up to high, whose right
// side starts at middle, has
//
//	from[middle] = from[high] | from[low] & right
//
// so a split costs two operations on a word of 64 rows. From one leaf to the next, just one bit of the leaf's Gray
// code changes, so bit b of every row's code is the exclusive or of the from[i] at which b changes. Transposing
// those bit planes gives each row its code, which indexes the tree's values.

// laneRows is the most rows of a block.
const laneRows = 256

// rowSet has a bit for each row of a block.
type rowSet [laneRows / 64]uint64

// add puts a row at the bit that [transpose] turns into that row's byte.
// A word is a square of 8 by 8 rows, in which the row's two lowest octal digits change places.
func (s *rowSet) add(row int32) { s[row>>6&3] |= 1 << (row&7<<3 | row>>3&7) }

// halves views a set as its first 128 rows and its last, each of which fits a vector register.
func (s *rowSet) halves() *[2]pair { return raw.As[[2]pair](s) }

func (s *rowSet) include(other *rowSet) {
	s[0] |= other[0]
	s[1] |= other[1]
	s[2] |= other[2]
	s[3] |= other[3]
}

func (s *rowSet) exclude(other *rowSet) {
	s[0] &^= other[0]
	s[1] &^= other[1]
	s[2] &^= other[2]
	s[3] &^= other[3]
}

func allRows() rowSet { return rowSet{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64} }

// codes has a byte of a leaf's code for each row, as words for [transpose] to write.
type codes [laneRows / 8]uint64

func (c *codes) bytes() *[laneRows]uint8 { return (*[laneRows]uint8)(raw.Cast[uint8](c[:])) }

// laneState is the scratch memory for scoring a block.
type laneState struct {
	inBucket []rowSet
	right    []rowSet // It has the rows that each test sends right.
	from     []rowSet // It has the rows that end in each leaf or a later one.
	planes   [16]rowSet
	codes    [treesAtOnce]codes
	offsets  [laneRows]int32
	sums     []float64 // They are viewed as the type of the scores.
}

// treesAtOnce is how many small trees are added to a row's sum while that is in a register.
const treesAtOnce = 4

func scoreByLanes[F Float](f *Forest, state *State, scores []F, places []placement) {
	f.lanesOnce.Do(f.planLanes)
	if state.lanes == nil {
		state.lanes = &laneState{
			inBucket: make([]rowSet, f.buckets),
			right:    make([]rowSet, f.testCount()),
			from:     make([]rowSet, f.mostLeaves+1),
			sums:     make([]float64, f.Outputs*laneRows),
		}
		state.lanes.from[0] = allRows()
	}
	s := state.lanes
	s.runTests(f, places)

	rows := len(scores) / f.Outputs
	sums := raw.Cast[F](s.sums)
	for output, base := range f.Base {
		for row := range rows {
			sums[output*laneRows+row] = F(base)
		}
	}
	if f.lanes.isSmall {
		addSmallTrees(f.lanes, s, sums, rows)
	} else {
		addAnyTrees(f, s, sums, rows)
	}
	for output, divisor := range f.divisors {
		for row, sum := range sums[output*laneRows:][:rows] {
			scores[row*f.Outputs+output] = sum / F(divisor)
		}
	}
}

// runTests finds the rows that each test sends right.
func (s *laneState) runTests(f *Forest, places []placement) {
	clear(s.inBucket)
	for _, p := range places {
		bucket := raw.At(f.groups, p.group).firstBucket + p.bucket
		raw.At(s.inBucket, bucket).add(p.row)
	}
	for i := range f.groups {
		g := &f.groups[i]
		inBucket := s.inBucket[g.firstBucket:][:g.buckets]
		right := s.right[g.firstTest:][:g.tests]

		// A row that was placed nowhere holds a zero that a Sparse part left out.
		unplaced := allRows()
		for j := range inBucket {
			unplaced.exclude(&inBucket[j])
		}
		inBucket[f.zeroBuckets[i]].include(&unplaced)

		missing := &inBucket[g.missingBucket()]
		present := allRows()
		present.exclude(missing)
		for test := range right {
			if g.categories == nil {
				present.exclude(&inBucket[test])
			}
			right[test] = present
		}
		for category, tests := range g.setsWith {
			if members := &inBucket[category]; *members != (rowSet{}) {
				for _, test := range tests {
					right[test].exclude(members)
				}
			}
		}
		if *missing != (rowSet{}) {
			for test, goesRight := range f.missingGoesRight[g.firstTest:][:g.tests] {
				if goesRight {
					right[test].include(missing)
				}
			}
		}
	}
}

// findPlanes leaves in the planes, which are clear, the Gray code of the leaf that each row reaches in one tree.
func (s *laneState) findPlanes(steps []laneStep, rows int) {
	from := s.from
	tests := s.right
	hasSecondHalf := rows > laneRows/2
	for i := range steps {
		step := &steps[i]
		low := raw.At(from, int32(step.low)).halves()
		middle := raw.At(from, int32(step.middle)).halves()
		high := raw.At(from, int32(step.high)).halves()
		right := raw.At(tests, step.test).halves()
		plane := s.planes[step.plane&15].halves()
		divide(&middle[0], &plane[0], &low[0], &high[0], &right[0])
		if hasSecondHalf {
			divide(&middle[1], &plane[1], &low[1], &high[1], &right[1])
		}
	}
}

// transpose turns eight planes into a byte for each of that many rows, and clears the planes.
func transpose(dst *codes, planes *[8]rowSet, rows int) {
	// A square of 8 by 8 bits is transposed in three rounds, which exchange single bits, then pairs, and then fours.
	const (
		ones    = 0x5555555555555555
		pairs   = 0x3333333333333333
		nibbles = 0x0f0f0f0f0f0f0f0f
	)
	for word := range (rows + 63) / 64 {
		word &= 3 // This changes nothing, but shows the compiler that the indexes are in range.
		p0, p1 := swapBits(planes[0][word], planes[1][word], 1, ones)
		p2, p3 := swapBits(planes[2][word], planes[3][word], 1, ones)
		p0, p2 = swapBits(p0, p2, 2, pairs)
		p1, p3 = swapBits(p1, p3, 2, pairs)
		p4, p5 := swapBits(planes[4][word], planes[5][word], 1, ones)
		p6, p7 := swapBits(planes[6][word], planes[7][word], 1, ones)
		p4, p6 = swapBits(p4, p6, 2, pairs)
		p5, p7 = swapBits(p5, p7, 2, pairs)
		out := (*[8]uint64)(dst[8*word:])
		out[0], out[4] = swapBits(p0, p4, 4, nibbles)
		out[1], out[5] = swapBits(p1, p5, 4, nibbles)
		out[2], out[6] = swapBits(p2, p6, 4, nibbles)
		out[3], out[7] = swapBits(p3, p7, 4, nibbles)
	}
	*planes = [8]rowSet{}
}

// swapBits exchanges the bits of b under the mask with the bits of a that are shift places higher.
func swapBits(a, b uint64, shift uint, mask uint64) (uint64, uint64) {
	differing := (a>>shift ^ b) & mask
	return a ^ differing<<shift, b ^ differing
}

func (s *laneState) lowPlanes() *[8]rowSet  { return (*[8]rowSet)(s.planes[:8]) }
func (s *laneState) highPlanes() *[8]rowSet { return (*[8]rowSet)(s.planes[8:]) }

// addSmallTrees adds trees that have one value in each of at most 256 leaves.
func addSmallTrees[F Float](plan *lanePlan, s *laneState, sums []F, rows int) {
	all := raw.Cast[F](plan.values64)
	if isFloat32[F]() {
		all = raw.Cast[F](plan.values32)
	}
	codes := (*[treesAtOnce * laneRows]uint8)(raw.Cast[uint8](s.codes[:]))
	for rest := plan.trees; len(rest) > 0; rest = rest[treesAtOnce:] {
		var values [treesAtOnce]*[256]F
		for i, tree := range rest[:treesAtOnce] {
			s.findPlanes(tree.steps, rows)
			transpose(&s.codes[i], s.lowPlanes(), rows)
			values[i] = (*[256]F)(all[tree.firstLeaf:])
		}
		addFour(sums[rest[0].output*laneRows:][:rows], codes, values[0], values[1], values[2], values[3])
	}
}

func isFloat32[F Float]() bool {
	_, is := any(F(0)).(float32)
	return is
}

// addFour adds the leaves of four trees to each row's sum, in their order.
func addFour[F Float](sums []F, codes *[treesAtOnce * laneRows]uint8, a, b, c, d *[256]F) {
	_, _, _, _, _ = codes[0], a[0], b[0], c[0], d[0] // The checks for nil are made once, here.
	for row := range sums[:min(len(sums), laneRows)] {
		sums[row] = sums[row] + a[codes[row]] + b[codes[laneRows+row]] + c[codes[2*laneRows+row]] + d[codes[3*laneRows+row]]
	}
}

// addAnyTrees adds trees whose leaves are many, or have several values.
func addAnyTrees[F Float](f *Forest, s *laneState, sums []F, rows int) {
	low := s.codes[0].bytes()
	high := s.codes[1].bytes()
	offsets := s.offsets[:rows]
	for _, tree := range f.lanes.trees {
		s.findPlanes(tree.steps, rows)
		transpose(&s.codes[0], s.lowPlanes(), rows)
		transpose(&s.codes[1], s.highPlanes(), rows)
		leaves := f.lanes.valueOffsets[tree.firstLeaf:]
		for row := range offsets {
			offsets[row] = *raw.At(leaves, int32(low[uint8(row)])|int32(high[uint8(row)])<<8)
		}
		for i := range f.valueWidth {
			addValues(sums[(tree.output+i)*laneRows:], f.values[i:], offsets)
		}
	}
}

func addValues[F Float](sums []F, values []float64, offsets []int32) {
	sums = sums[:len(offsets)]
	for row, offset := range offsets {
		sums[row] += F(*raw.At(values, offset))
	}
}
