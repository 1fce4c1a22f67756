package forest

import (
	"encoding/base64"
	"encoding/binary"
	"math"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

// MaxOutputs is the most scores that a forest gives a row.
const MaxOutputs = 1 << 16

// maxCells bounds the nodes times the values of a leaf, which is the work of a load and the memory of reasons.
const maxCells = 1 << 28

// Read decodes and checks a table of trees, which docs/models.md describes. It fails as a [spec.Node] does.
// The nodes are in preorder and name no children, so no file can describe a cycle.
func Read(n *spec.Node) *Trees {
	f := n.Fields().Allow("tests", "nodes", "values", "outputs", "left_shares")
	t := new(Trees)
	groups := f.Get("tests").List()
	tests := 0
	for _, item := range groups {
		tests += len(item.Get("missing").Text())
	}
	t.missingGoesRight = make([]bool, 0, tests)
	groupOfTest := make([]int32, 0, tests)
	for i, item := range groups {
		t.readGroup(item)
		for len(groupOfTest) < t.testCount() {
			groupOfTest = append(groupOfTest, int32(i))
		}
	}
	values := f.Get("values").Table(column.Float64)
	t.values = values.F64
	t.valueWidth = values.Width
	for _, x := range t.values {
		if x*0 != 0 {
			f.Get("values").Expect(false, "finite numbers")
		}
	}
	t.readNodes(f.Get("nodes"), groupOfTest, values.Rows)
	if nodes := 2*len(t.splits) + len(t.trees); nodes > maxCells/t.valueWidth {
		n.Fail("these are %d nodes of %d values each, expected at most %d in all", nodes, t.valueWidth, maxCells)
	}
	t.readOutputs(f.Get("outputs"))
	t.readShares(f.Get("left_shares"))
	return t
}

// readGroup adds the tests of one slot.
func (t *Trees) readGroup(n *spec.Node) {
	f := n.Fields().Allow("slot", "thresholds", "sets", "missing")
	g := group{
		slot:          int(f.Get("slot").Integer(int64(max(0, t.HighestSlot())), math.MaxInt32)),
		firstTest:     int32(t.testCount()),
		firstBucket:   int32(t.buckets),
		firstRegister: int32(len(t.registers)),
	}
	n.Expect(f.Get("thresholds").Exists() != f.Get("sets").Exists(), `either "thresholds" or "sets"`)
	if f.Get("sets").Exists() {
		t.readSets(&g, f.Get("sets"))
	} else {
		t.readThresholds(&g, f.Get("thresholds"))
	}

	const expected = `"l" or "r" for each test`
	sides := f.Get("missing").Word()
	f.Get("missing").Expect(len(sides) == int(g.tests), expected)
	for _, side := range []byte(sides) {
		if side != 'l' && side != 'r' {
			f.Get("missing").Expect(false, expected)
		}
		t.missingGoesRight = append(t.missingGoesRight, side == 'r')
	}

	number, added := t.slots.Add(int64(g.slot))
	if added {
		t.firstGroup = append(t.firstGroup, int32(len(t.groups)))
	}
	f.Get("slot").Expect(len(t.groups)-int(t.firstGroup[number]) < 2, "a slot that has at most two groups")
	t.groups = append(t.groups, g)
	t.buckets += int(g.buckets)
}

func (t *Trees) readThresholds(g *group, n *spec.Node) {
	thresholds := n.Table(column.Float64).F64
	previous := math.Inf(-1)
	for _, x := range thresholds {
		if !(x >= previous) {
			n.Expect(false, "numbers in rising order")
		}
		previous = x
	}
	g.tests = int32(len(thresholds))
	g.buckets = g.tests + 2
	g.thresholds = thresholds
	r := register{group: int32(len(t.groups)), firstTest: g.firstTest}
	t.registers = append(t.registers, r, r)
}

func (t *Trees) readSets(g *group, n *spec.Node) {
	g.categories = new(hashtable.Ints)
	for _, set := range n.List() {
		for _, category := range set.Constants(column.Int32).I64 {
			set.Expect(category >= 0, "categories that are not negative")
			number, added := g.categories.Add(category)
			if added {
				g.setsWith = append(g.setsWith, nil)
			}
			g.setsWith[number] = append(g.setsWith[number], g.tests)
		}
		t.registers = append(t.registers, register{group: int32(len(t.groups)), firstTest: g.firstTest + g.tests})
		g.tests++
	}
	g.buckets = int32(len(g.setsWith)) + 2
}

// packedNodes returns the nodes as varints, which is how all but the smallest files have them.
func packedNodes(n *spec.Node) []byte {
	if n.Kind() == json.String {
		packed, err := base64.StdEncoding.DecodeString(n.Text())
		n.Expect(err == nil, "base64 text")
		return packed
	}
	var packed []byte
	for _, code := range n.Constants(column.Uint64).I64 {
		packed = binary.AppendUvarint(packed, uint64(code))
	}
	return packed
}

// nodeReader turns packed nodes into splits.
type nodeReader struct {
	*Trees
	place       *spec.Node
	packed      []byte
	groupOfTest []int32
	valueRows   int

	// index counts the nodes that have been read, and open has the places for the children that are yet to come.
	index int
	open  []opening
}

type opening struct {
	parent, side, depth int32
}

func (t *Trees) readNodes(n *spec.Node, groupOfTest []int32, valueRows int) {
	r := nodeReader{Trees: t, place: n, packed: packedNodes(n), groupOfTest: groupOfTest, valueRows: valueRows}
	n.Expect(len(r.packed) > 0, "at least one tree")
	nodes := 0
	for _, b := range r.packed {
		nodes += int(^b >> 7) // This counts the bytes that end a varint.
	}
	t.splits = make([]split, 0, nodes/2)
	for len(r.packed) > 0 {
		r.readTree()
	}
}

func (r *nodeReader) readTree() {
	root := r.readNode(0)
	r.trees = append(r.trees, tree{root: root})
	leaves := int(bit(root.isLeaf()))
	leafDepths := 0
	for len(r.open) > 0 {
		place := r.open[len(r.open)-1]
		r.open = r.open[:len(r.open)-1]
		child := r.readNode(place.depth)
		r.splits[place.parent].next[place.side] = child
		if child.isLeaf() {
			leaves++
			leafDepths += int(place.depth)
		}
	}
	r.mostLeaves = max(r.mostLeaves, leaves)
	r.meanSteps += float64(leafDepths) / float64(leaves)
}

// readNode reads a leaf, or adds a split and opens the places of its children.
func (r *nodeReader) readNode(depth int32) node {
	code, size := binary.Uvarint(r.packed)
	number := code / 2
	switch {
	case len(r.packed) == 0:
		r.place.Fail("the last tree is cut short")
	case size <= 0:
		r.place.Fail("node %d is damaged", r.index)
	case code%2 == 0 && number >= uint64(r.valueRows) || code%2 == 1 && number >= uint64(len(r.groupOfTest)):
		r.place.Fail("node %d names a test or a value that is not there: there are %d tests and %d values", r.index, len(r.groupOfTest), r.valueRows)
	}
	r.packed = r.packed[size:]
	r.index++
	if code%2 == 0 {
		return ^node(number)
	}
	own := int32(len(r.splits))
	g := &r.groups[r.groupOfTest[number]]
	r.splits = append(r.splits, r.splitOf(g, int32(number)-g.firstTest))
	r.open = append(r.open, opening{own, 1, depth + 1}, opening{own, 0, depth + 1})
	return node(own)
}

func (t *Trees) readOutputs(n *spec.Node) {
	t.Outputs = t.valueWidth
	if t.Outputs > MaxOutputs {
		n.Fail("the trees have %d outputs, expected at most %d", t.Outputs, MaxOutputs)
	}
	if !n.Exists() {
		return
	}
	outputs := n.List()
	if len(outputs) != len(t.trees) {
		n.Fail("these are %d outputs, but there are %d trees", len(outputs), len(t.trees))
	}
	for i, item := range outputs {
		first := item.Integer(0, int64(MaxOutputs-t.valueWidth))
		t.trees[i].output = int32(first)
		t.Outputs = max(t.Outputs, int(first)+t.valueWidth)
	}
}

func (t *Trees) readShares(n *spec.Node) {
	if !n.Exists() {
		return
	}
	t.leftShares = n.Table(column.Float32).F32
	valid := t.HasShares()
	for _, share := range t.leftShares {
		valid = valid && share >= 0 && share <= 1
	}
	n.Expect(valid, "a number from 0 to 1 for each split")
}
