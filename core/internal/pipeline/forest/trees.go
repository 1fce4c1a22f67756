// Package forest scores rows with decision trees.
//
// A row's numbers are first placed among the model's own thresholds and categories (place.go), so that the
// kernels compare only integers and know nothing of a source's oddities. Many rows then pass through the trees
// together, as one bit each (lanes.go). A few rows go one at a time: they walk (walk.go) or, if the trees
// are small, look their leaves up (masks.go). All three find the same leaves, and add them in the same order.
//
// A check of bounds would double the work of the kernels' inner loops, so those index with raw.At.
// Every such index was made by [Read], or from what that checked.
package forest

import "github.com/skewless/skewless/core/internal/base/hashtable"

// Trees is a decoded table of trees. It is immutable, and several features may share it.
type Trees struct {
	// Outputs is the number of scores of a row.
	Outputs int

	groups []group
	// slots numbers the slots that are tested, and firstGroup has the first group of each.
	slots      hashtable.Ints
	firstGroup []int32

	// missingGoesRight has an entry for each test.
	missingGoesRight []bool

	registers []register
	buckets   int

	// splits are in preorder, tree after tree, so a child always comes after its parent.
	splits []split
	trees  []tree
	// values has rows of valueWidth numbers, which leaves share.
	values     []float64
	valueWidth int
	// leftShares has, for each split, the part of its training weight that went left. It may be empty.
	leftShares []float32

	mostLeaves int
	// meanSteps is about how many splits one row passes in all the trees.
	meanSteps float64
}

// group is the tests of one slot, which are either rising thresholds or sets of categories.
//
// A value falls in one of the group's buckets. With thresholds, its bucket is the number of tests that send
// it right. With sets, there is a bucket for each category that a set names, then one for all others.
// The last bucket is always that of a missing value.
type group struct {
	slot                 int
	firstTest, tests     int32
	firstBucket, buckets int32
	firstRegister        int32

	thresholds []float64
	// categories is nil for thresholds. It numbers the categories as their buckets.
	categories *hashtable.Ints
	// setsWith lists, for each category, the group's tests whose set has it.
	setsWith [][]int32
}

func (g *group) missingBucket() int32 { return g.buckets - 1 }

// register describes one of the integers that a walk keeps for a row. A group of thresholds has two, which
// hold the row's bucket and differ only in where a missing value goes. A set has one, which is 1 for right.
type register struct {
	group     int32
	firstTest int32
}

// split sends a row right if its register is above the rank.
type split struct {
	register, rank int32
	next           [2]node
}

// side returns 0 if the row with those registers goes left, and 1 if it goes right.
func (s *split) side(registers []int32) int32 { return bit(registers[s.register] > s.rank) }

// splitOf returns a split with one of a group's tests, and no children.
func (t *Trees) splitOf(g *group, test int32) split {
	if g.categories != nil {
		return split{register: g.firstRegister + test}
	}
	return split{register: g.firstRegister + bit(t.missingGoesRight[g.firstTest+test]), rank: test}
}

// testOf returns the number of a split's test.
func (t *Trees) testOf(s *split) int32 { return t.registers[s.register].firstTest + s.rank }

// node is the index of a split or, if it is negative, the complement of a leaf's row of values.
type node int32

func (n node) isLeaf() bool  { return n < 0 }
func (n node) valueRow() int { return int(^n) }

type tree struct {
	root node
	// output is the first of the scores that the tree adds to.
	output int32
}

func (t *Trees) testCount() int { return len(t.missingGoesRight) }

// HighestSlot returns the last slot that a split reads, or -1 if there is none.
func (t *Trees) HighestSlot() int {
	if len(t.groups) == 0 {
		return -1
	}
	return t.groups[len(t.groups)-1].slot
}

// HasShares reports whether the trees know how their training rows divided, which reasons need.
func (t *Trees) HasShares() bool { return len(t.leftShares) == len(t.splits) }

// pair is the bits that fill a vector register of WebAssembly.
type pair = [2]uint64

// bit returns 1 for true and 0 for false. It compiles to no branch.
func bit(condition bool) int32 {
	var n int32
	if condition {
		n = 1
	}
	return n
}
