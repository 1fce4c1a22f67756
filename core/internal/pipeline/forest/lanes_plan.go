package forest

import (
	"math"
	"math/bits"
)

// lanePlan is the trees as lanes.go reads them.
type lanePlan struct {
	trees []laneTree

	// isSmall says that each tree has at most 256 leaves, of one value. The trees then come in runs of
	// treesAtOnce that share an output, and their values are in values32 and values64, by Gray code.
	isSmall  bool
	values32 []float32
	values64 []float64
	// valueOffsets has, by Gray code, where each leaf's row starts in the forest's values.
	valueOffsets []int32
}

type laneTree struct {
	steps     []laneStep
	firstLeaf int
	output    int
}

// laneStep is a split, in the terms of lanes.go. Its plane is the bit of the Gray code that changes at middle.
type laneStep struct {
	test                     int32
	low, middle, high, plane uint16
}

// mostLaneOutputs bounds the memory of a block's sums.
const mostLaneOutputs = 1 << 12

// leastLaneRows weighs the cost of a block, which is about the same for any number of rows, against that of one row.
func (t *Trees) leastLaneRows() int {
	if t.mostLeaves > math.MaxUint16 || t.Outputs > mostLaneOutputs {
		return math.MaxInt
	}
	// These were measured, in steps of a walk.
	const (
		perSplit  = 1
		perBucket = 2
	)
	block := float64(perSplit*len(t.splits) + perBucket*t.buckets)
	row := t.meanSteps + 1
	if t.mostMasks() >= 0 {
		row /= 3
	}
	return 4 + int(block/row)
}

func (f *Forest) planLanes() {
	plan := &lanePlan{isSmall: f.valueWidth == 1 && f.mostLeaves <= 256}
	steps := make([]laneStep, len(f.splits))
	for _, t := range f.trees {
		plan.addTree(f.Trees, t, steps)
	}
	if plan.isSmall {
		plan.groupSmallTrees(f.Trees)
	}
	f.lanes = plan
}

// addTree fills in the steps of one tree, which have the indexes of its splits.
func (p *lanePlan) addTree(t *Trees, source tree, steps []laneStep) {
	// visits are the splits whose right sides are yet to be numbered.
	var visits []node
	var leaves []node
	first := max(0, int(source.root))
	end := first
	n := source.root
	for {
		for !n.isLeaf() {
			s := &t.splits[n]
			steps[n] = laneStep{test: t.testOf(s), low: uint16(len(leaves))}
			visits = append(visits, n)
			end++
			n = s.next[0]
		}
		leaves = append(leaves, n)
		if len(visits) == 0 {
			break
		}
		parent := visits[len(visits)-1]
		visits = visits[:len(visits)-1]
		steps[parent].middle = uint16(len(leaves))
		steps[parent].plane = uint16(bits.TrailingZeros(uint(len(leaves))))
		n = t.splits[parent].next[1]
	}

	// No tree writes from[mostLeaves], so it stays empty, and stands for the end of every tree.
	if end > first {
		steps[first].high = uint16(t.mostLeaves)
	}
	for i := first; i < end; i++ {
		next := t.splits[i].next
		if !next[0].isLeaf() {
			steps[next[0]].high = steps[i].middle
		}
		if !next[1].isLeaf() {
			steps[next[1]].high = steps[i].high
		}
	}

	firstLeaf := len(p.valueOffsets)
	p.valueOffsets = append(p.valueOffsets, make([]int32, 1<<bits.Len(uint(len(leaves)-1)))...)
	for i, leaf := range leaves {
		grayCode := i ^ i>>1
		p.valueOffsets[firstLeaf+grayCode] = int32(leaf.valueRow() * t.valueWidth)
	}
	p.trees = append(p.trees, laneTree{steps: steps[first:end], firstLeaf: firstLeaf, output: int(source.output)})
}

// groupSmallTrees puts the trees of each output together, in their order, and fills out each run.
func (p *lanePlan) groupSmallTrees(t *Trees) {
	for _, offset := range p.valueOffsets {
		p.values64 = append(p.values64, t.values[offset])
	}
	// The filler's one leaf is -0, the only number whose addition changes no sum. The room
	// after it lets any tree's values be read as an array of 256.
	filler := laneTree{firstLeaf: len(p.values64)}
	p.values64 = append(p.values64, math.Copysign(0, -1))
	p.values64 = append(p.values64, make([]float64, 255)...)
	for _, x := range p.values64 {
		p.values32 = append(p.values32, float32(x))
	}
	p.valueOffsets = nil

	byOutput := make([][]laneTree, t.Outputs)
	for _, tree := range p.trees {
		byOutput[tree.output] = append(byOutput[tree.output], tree)
	}
	p.trees = nil
	for _, trees := range byOutput {
		p.trees = append(p.trees, trees...)
		for len(p.trees)%treesAtOnce != 0 {
			p.trees = append(p.trees, filler)
		}
	}
}
