package graph

// This file works out what a node needs, given the columns in a batch.

// presumeTrainingInputs takes as given those that the outputs cannot do without. They will be read from
// every row, so the plan must be the one that a table with those columns gets, whatever keys came first.
func (pl *plan) presumeTrainingInputs(outputs []wanted) {
	needed := make([]bool, len(pl.stepOf))
	for _, out := range outputs {
		pl.need(out.node, needed)
	}
	for i, in := range pl.pipeline.File.Inputs {
		if needed[i] && in.Training && !pl.isGiven(in.Column) {
			pl.given.Add([]byte(in.Column))
		}
	}
	clear(pl.lacks)
}

// isGiven reports whether the batch or its context has a column.
func (pl *plan) isGiven(name string) bool { return has(pl.given, name) || has(pl.context, name) }

// isSupplied reports whether the call says that the batch holds a feature, which is then read and not computed.
func (pl *plan) isSupplied(n *Node) bool {
	return n.isFeature() && n.Unfitted == nil && has(pl.supplied, n.Name)
}

// answers remembers a yes or no about each node, so that asking it of all takes linear time.
type answers []struct{ known, yes bool }

// anyInput reports whether the test holds for any input that a node is computed from.
func (pl *plan) anyInput(n *Node, memory answers, test func(*Node) bool) bool {
	answer := &memory[n.Order-1]
	if answer.known || pl.isSupplied(n) {
		return answer.yes
	}
	answer.known = true
	answer.yes = n.Input != nil && test(n)
	for _, parent := range pl.parents(n) {
		answer.yes = answer.yes || pl.anyInput(parent, memory, test)
	}
	return answer.yes
}

func (pl *plan) lacksTrainingInput(n *Node) bool {
	isLacking := func(in *Node) bool { return in.training && !pl.isGiven(in.Input.Column) }
	return n.training && pl.anyInput(n, pl.lacks, isLacking)
}

// parents returns the nodes that a node is computed from in this plan.
func (pl *plan) parents(n *Node) []*Node {
	if n.Builder != nil && n.Builder.Def.TrainingReferences {
		for _, parent := range n.Parents[n.Builder.Inputs:] {
			if pl.lacksTrainingInput(parent) {
				return n.Parents[:n.Builder.Inputs]
			}
		}
	}
	return n.Parents
}

// need marks a node and those that it is computed from.
func (pl *plan) need(n *Node, needed []bool) {
	if needed[n.Order-1] {
		return
	}
	needed[n.Order-1] = true
	if pl.isSupplied(n) {
		return
	}
	for _, parent := range pl.parents(n) {
		pl.need(parent, needed)
	}
}
