package forest

import (
	"math"
	"math/bits"

	"github.com/skewless/skewless/core/internal/base/vector"
	"github.com/skewless/skewless/internal/raw"
)

// This file finds the leaves of one row without walking, for forests of small trees.
//
// Every leaf has a bit. At each split, the side that a row of zeros takes comes first, and a row that takes the
// other side rules out the leaves of the first. The leaf that a row reaches is then the first of its tree that is
// not ruled out. A table has the leaves that each bucket leaves in, so a row costs one pass over the bits for
// each of its values that is not 0, however deep the trees are.

// mostMaskBytes bounds the table.
const mostMaskBytes = 8 << 20

// walksBeforeMasks is how many rows a caller walks before the table is worth the milliseconds that it takes to make.
const walksBeforeMasks = 100

// masksAtOnce is how many masks one pass over the bits takes.
const masksAtOnce = 4

// leafMasks is the table. Each tree's bits start at a whole byte.
type leafMasks struct {
	size int
	// table has that many words for each bucket.
	table []int64
	// starts has the first byte of each tree, and leaves has the leaf of each bit.
	starts []int32
	leaves []node
}

// maskWords is about the words of one mask. Tests that no split uses count too, since making a mask visits them.
func (t *Trees) maskWords() int { return (max(len(t.splits), t.testCount())/8+len(t.trees))/8 + 2 }

// mostMasks returns how many masks of a row cost no more than its walk, or -1 if the table would be too large.
func (t *Trees) mostMasks() int {
	if t.buckets == 0 || t.maskWords() > mostMaskBytes/8/t.buckets {
		return -1
	}
	// This was measured.
	const wordsPerStep = 8
	return int(wordsPerStep * t.meanSteps / float64(t.maskWords()))
}

// ruling is the bits that a split rules out for a row that does not go as a row of zeros does.
type ruling struct {
	start, end int32
}

func (f *Forest) makeMasks() {
	m := new(leafMasks)
	rulings := make([][]ruling, f.testCount())
	for _, t := range f.trees {
		m.starts = append(m.starts, int32(len(m.leaves)/8))
		m.addLeaves(f, t.root, rulings)
		for len(m.leaves)%8 != 0 {
			m.leaves = append(m.leaves, 0)
		}
	}
	m.size = ((len(m.leaves)+64)/256 + 1) * 4 // A word may start at the last byte, and four fill any vector.
	m.table = make([]int64, f.buckets*m.size)
	for i := range m.table {
		m.table[i] = -1
	}

	registers := make([]int32, len(f.registers))
	for i := range f.groups {
		g := &f.groups[i]
		for bucket := range g.buckets {
			f.setRegisters(registers, g, bucket)
			mask := raw.Cast[uint64](m.of(g.firstBucket + bucket))
			for test := range g.tests {
				s := f.splitOf(g, test)
				if s.side(registers) != s.side(f.zeroRegisters) {
					ruleOut(mask, rulings[g.firstTest+test])
				}
			}
		}
	}
	f.masks = m
}

// addLeaves numbers the leaves of a tree, and adds the ruling of each split to those of its test.
func (m *leafMasks) addLeaves(f *Forest, root node, rulings [][]ruling) {
	// A visit is a split whose second side is yet to be numbered.
	type visit struct {
		split *split
		start int32
	}
	var visits []visit
	n := root
	for {
		for !n.isLeaf() {
			s := &f.splits[n]
			visits = append(visits, visit{s, int32(len(m.leaves))})
			n = s.next[s.side(f.zeroRegisters)]
		}
		m.leaves = append(m.leaves, n)
		if len(visits) == 0 {
			return
		}
		v := visits[len(visits)-1]
		visits = visits[:len(visits)-1]
		test := f.testOf(v.split)
		rulings[test] = append(rulings[test], ruling{v.start, int32(len(m.leaves))})
		n = v.split.next[1-v.split.side(f.zeroRegisters)]
	}
}

func ruleOut(mask []uint64, rulings []ruling) {
	for _, r := range rulings {
		// Each turn clears the bits of the range that are in one word.
		first := r.start
		for first < r.end {
			inWord := first & 63
			count := min(r.end-first, 64-inWord)
			mask[first/64] &^= math.MaxUint64 >> (64 - count) << inWord
			first += count
		}
	}
}

func (m *leafMasks) of(bucket int32) []int64 { return m.table[int(bucket)*m.size:][:m.size] }

// byMasks fills in the leaves that a row reaches, unless a walk would be quicker.
func (w *walker) byMasks(f *Forest, places []placement) bool {
	if f.mostRowMasks < 0 {
		return false
	}
	if w.walks < walksBeforeMasks {
		w.walks++
		return false
	}
	buckets := w.buckets[:0]
	for _, p := range places {
		if p.bucket != f.zeroBuckets[p.group] {
			buckets = append(buckets, f.groups[p.group].firstBucket+p.bucket)
		}
	}
	// The bucket of any 0 rules nothing out, so it fills up the last pass.
	for len(buckets) == 0 || len(buckets)%masksAtOnce != 0 {
		buckets = append(buckets, f.zeroBuckets[0])
	}
	w.buckets = buckets
	if len(buckets) > f.mostRowMasks {
		return false
	}

	f.masksOnce.Do(f.makeMasks)
	m := f.masks
	left := raw.Resize(&w.leavesLeft, m.size)
	before := m.of(buckets[0])
	for ; len(buckets) > 0; buckets = buckets[masksAtOnce:] {
		vector.Intersect(left, before, m.of(buckets[0]), m.of(buckets[1]), m.of(buckets[2]), m.of(buckets[3]))
		before = left
	}
	firstLeaves(raw.Resize(&w.reached, len(m.starts)), raw.Cast[byte](left), m.starts, m.leaves)
	return true
}

// firstLeaves finds the first leaf of each tree that is left. A tree's last leaf is never ruled out.
func firstLeaves(reached []node, left []byte, starts []int32, leaves []node) {
	reached = reached[:len(starts)]
	for i, start := range starts {
		word := *raw.AtAs[uint64](left, start)
		for word == 0 {
			start += 8
			word = *raw.AtAs[uint64](left, start)
		}
		reached[i] = *raw.At(leaves, 8*start+int32(bits.TrailingZeros64(word)))
	}
}
