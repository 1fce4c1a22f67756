package model

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
)

// These are the numbers of the fields that are read, from YDF's decision_tree.proto.
const (
	nodeRegressor  = 2
	nodeCondition  = 3
	regressorValue = 1

	conditionOnMissing      = 1
	conditionColumn         = 2
	conditionTest           = 3
	conditionWeight         = 5
	conditionPositiveWeight = 8

	testIsMissing         = 1
	testHigher            = 2
	testIsTrue            = 3
	testContains          = 4
	testContainsBits      = 5
	testDiscretizedHigher = 6
	// testOperand is the one field of each kind of test.
	testOperand = 1
)

// mostInflated bounds a compressed shard, as a multiple of its size. Real ones shrink to a third or so.
const mostInflated = 100

func (y *ydfModel) readTrees(header message, e *estimator) error {
	if format := header.text(headerFormat); format != "BLOB_SEQUENCE" && format != "BLOB_SEQUENCE_GZIP" {
		return refusal("Load it in YDF and save it again.", "its nodes are stored as %q, and not as BLOB_SEQUENCE", format)
	}
	var records []message
	shards := header.integer(headerShards)
	for shard := range shards {
		file, err := y.read(fmt.Sprintf("nodes-%05d-of-%05d", shard, shards))
		if err != nil {
			return err
		}
		blobs, err := readBlobs(file.data)
		if err != nil {
			return err
		}
		for _, blob := range blobs {
			records = append(records, message{blob, &y.damaged})
		}
	}
	for len(records) > 0 {
		t, err := y.readTree(records)
		if err != nil {
			return err
		}
		t.output = len(e.forest.trees) % e.outputs
		e.forest.trees = append(e.forest.trees, t)
		records = records[len(t.nodes):]
	}
	if len(e.forest.trees) != header.integer(headerTrees) {
		return damaged("it lists %d trees, but has %d", header.integer(headerTrees), len(e.forest.trees))
	}
	return nil
}

// readBlobs cuts a blob sequence into its records. After a header of eight bytes, each has its length before it.
func readBlobs(data []byte) ([][]byte, error) {
	const headerSize, compressionAt = 8, 4
	if len(data) < headerSize || string(data[:2]) != "BS" {
		return nil, damaged("a file of nodes is not a blob sequence")
	}
	rest := data[headerSize:]
	if data[compressionAt] != 0 {
		inflater, err := gzip.NewReader(bytes.NewReader(rest))
		if err == nil {
			rest, err = io.ReadAll(io.LimitReader(inflater, mostInflated*int64(len(data))))
		}
		if err != nil {
			return nil, damaged("a file of nodes cannot be inflated: %v", err)
		}
	}
	var blobs [][]byte
	for len(rest) > 0 {
		if len(rest) < 4 || int64(binary.LittleEndian.Uint32(rest)) > int64(len(rest)-4) {
			return nil, damaged("a file of nodes is cut short")
		}
		size := int(binary.LittleEndian.Uint32(rest))
		if size == 0 {
			return nil, damaged("a node is empty")
		}
		blobs = append(blobs, rest[4:][:size])
		rest = rest[4+size:]
	}
	return blobs, nil
}

// readTree reads the first tree of some records. A split is followed by its negative side, and then by its positive one.
func (y *ydfModel) readTree(records []message) (tree, error) {
	// child is a side of a split, for which a node is yet to come.
	type child struct {
		parent int
		isLeft bool
		weight float64
	}
	var t tree
	var waiting []child
	for at, record := range records {
		n := node{id: at}
		if at > 0 {
			own := waiting[len(waiting)-1]
			waiting = waiting[:len(waiting)-1]
			n.weight = own.weight
			if own.isLeft {
				t.nodes[own.parent].left = at
			} else {
				t.nodes[own.parent].right = at
			}
		}
		switch {
		case record.has(nodeCondition):
			condition := record.child(nodeCondition)
			positiveIsLeft, err := y.readTest(condition, &n.test)
			if err != nil {
				return t, err
			}
			positive := condition.double(conditionPositiveWeight)
			waiting = append(waiting, child{at, positiveIsLeft, positive}, child{at, !positiveIsLeft, condition.double(conditionWeight) - positive})
		case record.has(nodeRegressor):
			n.values = []float64{record.child(nodeRegressor).float(regressorValue)}
		default:
			return t, damaged("a node has neither a condition nor a value")
		}
		t.nodes = append(t.nodes, n)
		if len(waiting) == 0 {
			return t, nil
		}
	}
	return t, damaged("its last tree is cut short")
}

// readTest fills in a test, and reports whether the rows that meet the condition go left.
func (y *ydfModel) readTest(condition message, t *test) (positiveIsLeft bool, err error) {
	slot, known := y.slots[condition.integer(conditionColumn)]
	if !known {
		return false, damaged("a split reads column %d, which is not one of its features", condition.integer(conditionColumn))
	}
	t.slot = slot
	missingIsPositive := condition.integer(conditionOnMissing) == 1
	kind := condition.child(conditionTest)
	switch {
	case kind.has(testHigher):
		t.threshold = kind.child(testHigher).float(testOperand)
	case kind.has(testIsTrue):
		t.threshold = 0.5
	case kind.has(testIsMissing): // No number is below this, so only a gap goes left.
		t.threshold = math.Inf(-1)
		positiveIsLeft = true
		missingIsPositive = true
	case kind.has(testDiscretizedHigher):
		boundaries := y.inputs[slot].child(columnDiscretized).floats(discretizedBoundaries)
		bin := kind.child(testDiscretizedHigher).integer(testOperand)
		if bin < 1 || bin > len(boundaries) {
			return false, damaged("a split names bin %d of %d", bin, len(boundaries)+1)
		}
		t.threshold = boundaries[bin-1]
	case kind.has(testContains):
		categories := kind.child(testContains).integers(testOperand)
		if slices.ContainsFunc(categories, func(c int) bool { return c < 0 || c > math.MaxInt32 }) {
			return false, damaged("a split has a category that is out of range")
		}
		t.isSet = true
		t.set = setOf(categories)
		positiveIsLeft = true
	case kind.has(testContainsBits):
		t.isSet = true
		t.set = setOfBits([]byte(kind.child(testContainsBits).text(testOperand)))
		positiveIsLeft = true
	default:
		return false, refusal(`Train it with split_axis="AXIS_ALIGNED".`, "it has oblique splits, or others that read more than one value")
	}
	t.missingRight = missingIsPositive != positiveIsLeft
	return positiveIsLeft, nil
}
