// Package preview shows what a pipeline does to some data: the distribution of each node, the
// path of one row, and the cells as they were given. Each is a [batch.Consumer].
package preview

import (
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/core/inside/pipeline/graph"
)

// observer computes every node that is fitted, that the data can feed, and that its owner chooses.
type observer struct {
	pipeline *graph.Pipeline
	chooses  func(*graph.Node) bool
	nodes    []*graph.Node
	run      *graph.Run
}

// Select implements [batch.Consumer].
func (o *observer) Select(names []string, keyed bool) (reads []string, err error) {
	if o.run == nil {
		request := graph.Request{Mode: graph.Observe, Outputs: []string{}, SkipInvalid: true}
		fed := make([]int8, len(o.pipeline.Nodes))
		for _, n := range o.pipeline.Nodes {
			if !n.IsRule && n.Unfitted == nil && o.chooses(n) && isFed(n, names, keyed, fed) {
				o.nodes, request.Outputs = append(o.nodes, n), append(request.Outputs, n.Name)
			}
		}
		o.run, err = o.pipeline.NewRun(request)
		if err != nil {
			return nil, err
		}
	}
	return o.run.Select(names, keyed)
}

// isFed reports whether the data has what a node needs. Known holds 1 or -1 for the nodes already asked about.
func isFed(n *graph.Node, names []string, keyed bool, known []int8) bool {
	if known[n.Order-1] == 0 {
		in := n.Input
		fed := in == nil || slices.Contains(names, in.Column) || !in.Training && (keyed || in.Default != nil)
		for _, parent := range n.Parents {
			fed = fed && isFed(parent, names, keyed, known)
		}
		known[n.Order-1] = -1
		if fed {
			known[n.Order-1] = 1
		}
	}
	return known[n.Order-1] > 0
}

// Wants implements [batch.Consumer].
func (o *observer) Wants(name string) bool { return o.run != nil && o.run.Wants(name) }

// ChunkRows implements [batch.Consumer].
func (o *observer) ChunkRows() int {
	if o.run == nil {
		return batch.ChunkRows
	}
	return o.run.ChunkRows()
}

// isMissing also holds for the id -1, which stands for no category.
func isMissing(c *column.Column, i int) bool { return c.IsMissing(i) || c.ID && c.I64[i] < 0 }

// label names an id as its operator does, or returns "".
func label(n *graph.Node, c *column.Column, i int) string {
	if !n.Type.ID || n.Op.Label == nil || isMissing(c, i) {
		return ""
	}
	return n.Op.Label(c.I64[i])
}
