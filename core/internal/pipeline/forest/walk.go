package forest

import (
	"math"

	"github.com/skewless/skewless/internal/raw"
)

// walker is the scratch memory for taking one row through the trees.
type walker struct {
	registers []int32
	reached   []node // It has the leaf that the row reaches in each tree.
	cursors   []cursor

	// These serve masks.go.
	walks      int
	buckets    []int32
	leavesLeft []int64
}

// cursor is a tree in which the row has yet to reach a leaf.
type cursor struct {
	tree  int32
	split node
}

// load fills the registers from one row's placements.
func (w *walker) load(f *Forest, places []placement) []int32 {
	registers := raw.Resize(&w.registers, len(f.zeroRegisters))
	copy(registers, f.zeroRegisters)
	for _, p := range places {
		f.setRegisters(registers, &f.groups[p.group], p.bucket)
	}
	return registers
}

func (t *Trees) setRegisters(all []int32, g *group, bucket int32) {
	registers := all[g.firstRegister:]
	isMissing := bucket == g.missingBucket()
	switch {
	case g.categories == nil && isMissing:
		registers[0] = 0
		registers[1] = math.MaxInt32
	case g.categories == nil:
		registers[0] = bucket
		registers[1] = bucket
	case isMissing:
		for i, right := range t.missingGoesRight[g.firstTest:][:g.tests] {
			registers[i] = bit(right)
		}
	default:
		for i := range registers[:g.tests] {
			registers[i] = 1
		}
		if int(bucket) < len(g.setsWith) {
			for _, test := range g.setsWith[bucket] {
				registers[test] = 0
			}
		}
	}
}

// walk finds the leaf that the row reaches in each tree. It takes one step in every unfinished tree
// before the next step in any, so that the processor has many loads under way and no branch to guess.
func (w *walker) walk(t *Trees, registers []int32) {
	reached := raw.Resize(&w.reached, len(t.trees))
	cursors := raw.Resize(&w.cursors, len(t.trees))
	unfinished := int32(0)
	for i, tree := range t.trees {
		reached[i] = tree.root
		*raw.At(cursors, unfinished) = cursor{int32(i), tree.root}
		unfinished += bit(!tree.root.isLeaf())
	}
	for unfinished > 0 {
		unfinished = step(cursors[:unfinished], t.splits, registers, reached)
	}
}

// step moves each cursor down one level, keeps those that are still at a split, and returns their number.
func step(cursors []cursor, splits []split, registers []int32, reached []node) (kept int32) {
	for _, c := range cursors {
		s := raw.At(splits, int32(c.split))
		side := bit(*raw.At(registers, s.register) > s.rank)
		next := *raw.At(s.next[:], side)
		*raw.At(reached, c.tree) = next
		*raw.At(cursors, kept) = cursor{c.tree, next}
		kept += 1 + int32(next>>31) // A leaf is negative, so for it the shift gives -1, and the cursor is written over.
	}
	return kept
}

func scoreRow[F Float](f *Forest, w *walker, scores []F, places []placement) {
	if !w.byMasks(f, places) {
		w.walk(f.Trees, w.load(f, places))
	}
	reached := w.reached
	if len(scores) == 1 {
		sum := F(f.Base[0])
		for _, leaf := range reached {
			sum += F(*raw.At(f.values, int32(^leaf)))
		}
		scores[0] = sum / F(f.divisors[0])
		return
	}
	for i, x := range f.Base {
		scores[i] = F(x)
	}
	for i, leaf := range reached {
		sums := scores[f.trees[i].output:]
		for j, x := range f.values[leaf.valueRow()*f.valueWidth:][:f.valueWidth] {
			sums[j] += F(x)
		}
	}
	for i, divisor := range f.divisors {
		scores[i] /= F(divisor)
	}
}
