package model

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/skewless/skewless/internal/json"
)

// forest is a source's trees, with the parameters of the op that give its oddities.
type forest struct {
	trees []tree
	base  []float64
	// isMean says that each output is divided by the number of its trees.
	isMean bool
	// formula, if set, makes the score of the trees' sum, for which its %s stands. Such a score has no reasons.
	formula string
	// params are further keys and values of the op, in turn. The other two are added for a dense or a sparse matrix.
	params, denseParams, sparseParams []any
}

// tree has its root first. Its nodes come from a file, so nothing about them can be trusted.
type tree struct {
	nodes []node
	// output is the first of the scores that the tree adds to.
	output int
}

// node is a leaf if it has values, and else a split.
type node struct {
	values []float64
	// id is the source's number for a leaf.
	id int
	// weight is how much of the training data reached the node.
	weight float64

	test
	left, right int
}

// test sends a row left if its slot passes the threshold, or is in the set.
type test struct {
	slot         int
	threshold    float64
	missingRight bool
	isSet        bool
	// set has rising categories, each as four big-endian bytes, so that tests can be compared.
	set string
}

func setOf(categories []int) string {
	slices.Sort(categories)
	var set []byte
	for _, category := range slices.Compact(categories) {
		set = binary.BigEndian.AppendUint32(set, uint32(category))
	}
	return string(set)
}

// setOfBits returns the set whose categories are the places of the ones in little-endian bits.
func setOfBits(bits []byte) string {
	var categories []int
	for i := range 8 * len(bits) {
		if bits[i/8]>>(i%8)&1 == 1 {
			categories = append(categories, i)
		}
	}
	return setOf(categories)
}

func (t test) categories() []int {
	categories := []int{}
	for part := range slices.Chunk([]byte(t.set), 4) {
		categories = append(categories, int(binary.BigEndian.Uint32(part)))
	}
	return categories
}

func number(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func compareTests(a, b test) int {
	return cmp.Or(cmp.Compare(a.slot, b.slot), number(a.isSet)-number(b.isSet), cmp.Compare(a.threshold, b.threshold),
		cmp.Compare(a.set, b.set), number(a.missingRight)-number(b.missingRight))
}

// preorder returns the indexes of the nodes that the root leads to, having checked that they form a tree.
func (t tree) preorder(width int) ([]int, error) {
	var order []int
	seen := make([]bool, len(t.nodes))
	for waiting := []int{0}; len(waiting) > 0; {
		at := waiting[len(waiting)-1]
		waiting = waiting[:len(waiting)-1]
		if at < 0 || at >= len(t.nodes) {
			return nil, fmt.Errorf("it leads to node %d, but has %d nodes", at, len(t.nodes))
		}
		if seen[at] {
			return nil, fmt.Errorf("node %d is reached twice, as in a cycle", at)
		}
		seen[at] = true
		order = append(order, at)

		n := &t.nodes[at]
		switch {
		case slices.ContainsFunc(n.values, isNotFinite):
			return nil, fmt.Errorf("the value of leaf %d is not a finite number", n.id)
		case n.values != nil:
		case n.slot < 0 || n.slot >= width:
			return nil, fmt.Errorf("node %d reads feature %d, but the model has %d", at, n.slot, width)
		case math.IsNaN(n.threshold):
			return nil, fmt.Errorf("the threshold of node %d is not a number", at)
		default:
			waiting = append(waiting, n.right, n.left)
		}
	}
	return order, nil
}

func isNotFinite(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }

// table returns the trees as a pipeline file stores them. The model reads that many slots.
func (f *forest) table(width int) (json.Value, error) {
	if len(f.trees) == 0 {
		return json.Value{}, damaged("it has no trees")
	}
	orders := make([][]int, len(f.trees))
	testNumbers := map[test]int{}
	var tests []test
	for i, t := range f.trees {
		var err error
		orders[i], err = t.preorder(width)
		if err != nil {
			return json.Value{}, damaged("in tree %d, %v", i, err)
		}
		for _, at := range orders[i] {
			n := &t.nodes[at]
			if _, known := testNumbers[n.test]; n.values == nil && !known {
				testNumbers[n.test] = 0
				tests = append(tests, n.test)
			}
		}
	}
	slices.SortFunc(tests, compareTests)
	for i, t := range tests {
		testNumbers[t] = i
	}

	var codes, outputs []int
	var shares []float64
	var leaves valueRows
	for i, t := range f.trees {
		outputs = append(outputs, t.output)
		for _, at := range orders[i] {
			n := &t.nodes[at]
			if n.values == nil {
				codes = append(codes, 2*testNumbers[n.test]+1)
				shares = append(shares, leftShare(t.nodes[n.left].weight, t.nodes[n.right].weight))
				continue
			}
			if leaves.width != 0 && len(n.values) != leaves.width {
				return json.Value{}, damaged("the leaves of tree %d have %d values, but others have %d", i, len(n.values), leaves.width)
			}
			codes = append(codes, 2*leaves.add(n.values))
		}
	}
	return json.Members("tests", writeTests(tests), "nodes", writeNodes(codes), "values", writeNumbers(leaves.values, leaves.width),
		"outputs", json.If(slices.Max(outputs) > 0, outputs), "left_shares", writeNumbers(shares, 1)), nil
}

// leftShare is a half where the source kept no weights.
func leftShare(left, right float64) float64 {
	share := left / (left + right)
	if share >= 0 && share <= 1 {
		return float64(float32(share))
	}
	return 0.5
}

// valueRows keeps each distinct row of leaf values once. In a random forest, most leaves are alike.
type valueRows struct {
	values []float64
	width  int
	rowOf  map[string]int
	key    []byte
}

func (v *valueRows) add(values []float64) int {
	v.key = v.key[:0]
	for _, x := range values {
		v.key = binary.LittleEndian.AppendUint64(v.key, math.Float64bits(x))
	}
	row, known := v.rowOf[string(v.key)]
	if known {
		return row
	}
	if v.rowOf == nil {
		v.rowOf = map[string]int{}
	}
	row = len(v.rowOf)
	v.rowOf[string(v.key)] = row
	v.values = append(v.values, values...)
	v.width = len(values)
	return row
}

// writeTests groups sorted tests by their slot and kind.
func writeTests(tests []test) []json.Value {
	groups := []json.Value{}
	for len(tests) > 0 {
		first := tests[0]
		var thresholds []float64
		var sets []json.Value
		var sides []byte
		for len(tests) > 0 && tests[0].slot == first.slot && tests[0].isSet == first.isSet {
			thresholds = append(thresholds, tests[0].threshold)
			if first.isSet {
				sets = append(sets, json.Of(tests[0].categories()))
			}
			sides = append(sides, "lr"[number(tests[0].missingRight)])
			tests = tests[1:]
		}
		groups = append(groups, json.Members("slot", first.slot, "thresholds", json.If(!first.isSet, writeNumbers(thresholds, 1)),
			"sets", json.If(first.isSet, sets), "missing", string(sides)))
	}
	return groups
}

// mostInline is the most numbers of a list that are written for people to read.
const mostInline = 16

func writeNodes(codes []int) json.Value {
	if len(codes) <= 4*mostInline {
		return json.Of(codes)
	}
	var packed []byte
	for _, code := range codes {
		packed = binary.AppendUvarint(packed, uint64(code))
	}
	return json.Of(base64.StdEncoding.EncodeToString(packed))
}

// writeNumbers writes a table with that many columns. A large one is packed, as float32 if that loses nothing.
func writeNumbers(values []float64, width int) json.Value {
	if len(values) <= mostInline && width == 1 {
		return json.Of(values)
	}
	isWide := slices.ContainsFunc(values, func(x float64) bool { return float64(float32(x)) != x })
	dtype := "float32"
	if isWide {
		dtype = "float64"
	}
	var packed []byte
	for _, x := range values {
		if isWide {
			packed = binary.LittleEndian.AppendUint64(packed, math.Float64bits(x))
		} else {
			packed = binary.LittleEndian.AppendUint32(packed, math.Float32bits(float32(x)))
		}
	}
	return json.Members("dtype", dtype, "shape", []int{len(values) / width, width}, "base64", base64.StdEncoding.EncodeToString(packed))
}

// numberingLeaves returns a forest with the same splits, whose output for each tree is the source's number for the leaf.
func (f *forest) numberingLeaves() *forest {
	numbering := &forest{params: f.params, denseParams: f.denseParams, sparseParams: f.sparseParams, base: make([]float64, len(f.trees))}
	for i, t := range f.trees {
		nodes := slices.Clone(t.nodes)
		for j, n := range nodes {
			if n.values != nil {
				nodes[j].values = []float64{float64(n.id)}
			}
		}
		numbering.trees = append(numbering.trees, tree{nodes: nodes, output: i})
	}
	return numbering
}
