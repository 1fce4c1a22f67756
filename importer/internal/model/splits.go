package model

import "slices"

// splits returns the test of each split, so that it can be changed.
func (f *forest) splits() (tests []*test) {
	for _, t := range f.trees {
		for i := range t.nodes {
			if t.nodes[i].values == nil {
				tests = append(tests, &t.nodes[i].test)
			}
		}
	}
	return tests
}

// narrow makes a forest without categories take only the columns that it tests, and returns those.
func (e *estimator) narrow() []int {
	columns := []int{0} // A matrix needs a column, even for trees that test none.
	for _, split := range e.forest.splits() {
		if split.slot > 0 && split.slot < e.width {
			columns = append(columns, split.slot)
		}
	}
	slices.Sort(columns)
	columns = slices.Compact(columns)
	for _, split := range e.forest.splits() {
		// A slot that is out of range stays so, and is reported as damage.
		if place, isKept := slices.BinarySearch(columns, split.slot); isKept {
			split.slot = place
		}
	}
	e.width = len(columns)
	return columns
}
