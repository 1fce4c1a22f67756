// Package preview shows what a pipeline does to some data: the distribution of each node, a model's
// score, the path of one row, and the cells as they were given, with the rules that they break. Each is a [batch.Consumer].
package preview

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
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
		data := feeder{has: o.pipeline.Has(names), keyed: keyed, known: make([]answer, len(o.pipeline.Nodes))}
		for _, n := range o.pipeline.Nodes {
			if !n.IsRule && n.Unfitted == nil && o.chooses(n) && data.feeds(n) {
				o.nodes = append(o.nodes, n)
				request.Outputs = append(request.Outputs, n.Name)
			}
		}
		o.run, err = o.pipeline.NewRun(request)
		if err != nil {
			return nil, err
		}
	}
	return o.run.Select(names, keyed)
}

type answer uint8

const (
	unasked answer = iota
	yes
	no
)

// feeder tells which nodes a batch has the columns for.
type feeder struct {
	has   func(column string) bool
	keyed bool
	known []answer // by each node's order
}

func (f *feeder) feeds(n *graph.Node) bool {
	known := &f.known[n.Order-1]
	if *known == unasked {
		in := n.Input
		fed := in == nil || f.has(in.Column) || !in.Training && (f.keyed || in.Default != nil)
		for _, parent := range n.Parents {
			fed = fed && f.feeds(parent)
		}
		*known = no
		if fed {
			*known = yes
		}
	}
	return *known == yes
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
