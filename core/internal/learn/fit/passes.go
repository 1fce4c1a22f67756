package fit

import (
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/pipeline/op"
)

// MostPasses bounds the passes that are left, before any data has been seen. There is always one, which checks the rows.
func (f *Fit) MostPasses() int {
	known := map[*graph.Node]int{}
	most := 1
	if f.profile != nil {
		most = 2 // Statistics count the values of a very varied column again.
	}
	for _, n := range f.pipeline.Nodes {
		most = max(most, passesUntilFitted(n, known))
	}
	return most
}

func passesUntilFitted(n *graph.Node, known map[*graph.Node]int) int {
	passes, isKnown := known[n]
	if isKnown || n.Builder == nil {
		return passes
	}
	for _, parent := range n.Parents {
		passes = max(passes, passesUntilFitted(parent, known))
	}
	if n.Builder.Unfitted() {
		passes += ownPasses(n.Builder)
	}
	known[n] = passes
	return passes
}

// ownPasses bounds the passes of one learner. Counts that pass their limit are counted again, and once more to meet a least count.
func ownPasses(b *op.Builder) int {
	if _, ok := b.Def.Fit.(op.OnePassFitter); ok {
		return 1
	}
	if b.Get("fit").Get("min_count").Exists() {
		return 3
	}
	return 2
}

// MarkDone says that the pipeline's text is the result of a fit that ended elsewhere.
func (f *Fit) MarkDone() { f.done = true }
