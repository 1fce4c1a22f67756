package model

import (
	"errors"
	"fmt"

	"github.com/skewless/skewless/internal/json"
)

// readXGBoostTree returns a tree whose leaves are multiplied by the scale, and how many values each leaf has.
func readXGBoostTree(source json.Value, scale float32) (t tree, width int, err error) {
	lefts := source.Get("left_children").Items()
	rights := source.Get("right_children").Items()
	slots := source.Get("split_indices").Items()
	conditions := source.Get("split_conditions").Items()
	defaults := source.Get("default_left").Items()
	hessians := source.Get("sum_hessian").Items()
	size := len(lefts)
	if len(rights) != size || len(slots) != size || len(conditions) != size || len(defaults) != size {
		return t, 0, errors.New("the lists of its nodes differ in length")
	}
	width = max(1, count(source.Get("tree_param").Get("size_leaf_vector")))
	vectors := source.Get("leaf_weights").Items()
	hasLeafWeights := len(vectors) > 0
	if !hasLeafWeights {
		vectors = source.Get("base_weights").Items()
	}

	t.nodes = make([]node, size)
	for i := range t.nodes {
		n := &t.nodes[i]
		n.id = i
		if len(hessians) == size {
			n.weight = float64(float32Of(hessians[i]))
		}
		if lefts[i].String() != "-1" {
			n.left = count(lefts[i])
			n.right = count(rights[i])
			n.test = test{slot: count(slots[i]), threshold: float64(float32Of(conditions[i])), missingRight: !isTrue(defaults[i])}
			continue
		}
		values := conditions[i : i+1]
		if width > 1 {
			// In newer files, a leaf's right child is its place among the leaves' vectors.
			row := i
			if hasLeafWeights {
				row = count(rights[i])
			}
			if row < 0 || (row+1)*width > len(vectors) {
				return t, 0, fmt.Errorf("leaf %d has no values", i)
			}
			values = vectors[row*width:][:width]
		}
		for _, v := range values {
			n.values = append(n.values, float64(scale*float32Of(v)))
		}
	}
	return t, width, readXGBoostSets(source, t.nodes)
}

// isTrue reads a flag, which older files spell as a boolean and newer ones as a number.
func isTrue(v json.Value) bool { return v.True() || v.String() == "1" }

// readXGBoostSets turns some nodes into tests of categories. XGBoost sends a set's members right, so their sides are swapped.
func readXGBoostSets(source json.Value, nodes []node) error {
	categories := source.Get("categories").Items()
	starts := source.Get("categories_segments").Items()
	sizes := source.Get("categories_sizes").Items()
	used := 0
	for i, index := range source.Get("categories_nodes").Items() {
		at := count(index)
		if at < 0 || at >= len(nodes) || nodes[at].isSet || i >= len(starts) || i >= len(sizes) {
			return fmt.Errorf("it has categories for node %s, which is not there or has others", index.Describe())
		}
		start := count(starts[i])
		size := count(sizes[i])
		used += size
		if start < 0 || size < 0 || start+size > len(categories) || used > len(categories) {
			return fmt.Errorf("the categories of node %d are not there", at)
		}
		var set []int
		for _, category := range categories[start:][:size] {
			if count(category) < 0 {
				return fmt.Errorf("node %d has the category %s", at, category.Describe())
			}
			set = append(set, count(category))
		}
		n := &nodes[at]
		n.test = test{slot: n.slot, isSet: true, set: setOf(set), missingRight: !n.missingRight}
		n.left, n.right = n.right, n.left
	}
	for i, kind := range source.Get("split_type").Items() {
		if i < len(nodes) && nodes[i].values == nil && isTrue(kind) != nodes[i].isSet {
			return fmt.Errorf("the type of node %d does not match its categories", i)
		}
	}
	return nil
}
