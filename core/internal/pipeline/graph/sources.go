package graph

import (
	"slices"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/pipeline/op"
)

// mostRuns bounds the runs of one node, since joins of joins can double them at each step.
const mostRuns = 1 << 20

// slotwiseOps compute each slot of a vector from the same slot of their input.
var slotwiseOps = []string{"impute", "clip", "log1p", "standardize", "rescale", "cast", "quantile", "power", "bucketize", "lookup", "recode"}

// tracer follows slots back to the columns of the batch.
type tracer struct {
	columns hashtable.Strings
	// These are by node, and are nil until they are needed.
	runs    [][]op.SourceRun
	reaches [][]int
}

// sourcesOf returns a function that finds which columns each slot of a node comes from.
func (p *Pipeline) sourcesOf(n *Node) func() op.Sources {
	return func() op.Sources {
		t := &tracer{runs: make([][]op.SourceRun, len(p.Nodes)), reaches: make([][]int, len(p.Nodes))}
		var names []string
		for _, in := range p.File.Inputs {
			if !in.Training && t.columns.Find([]byte(in.Column)) < 0 {
				t.columns.Add([]byte(in.Column))
				names = append(names, in.Column)
			}
		}
		return op.Sources{Columns: names, Runs: t.runsOf(n)}
	}
}

func (t *tracer) runsOf(n *Node) []op.SourceRun {
	if runs := t.runs[n.Order-1]; runs != nil {
		return runs
	}
	var runs []op.SourceRun
	switch {
	case n.Input != nil || n.Type.Width <= 1:
	case n.Op.Joins:
		for _, part := range n.Parents {
			runs = t.appendPart(runs, part)
		}
	case n.Builder.Def.Name == "take":
		from := op.Sources{Runs: t.runsOf(n.Parents[0])}
		for i, slot := range n.Builder.Get("slots").Constants(column.Int64).I64 {
			runs = append(runs, op.SourceRun{End: i + 1, Columns: from.Of(int(slot))})
		}
	case slices.Contains(slotwiseOps, n.Builder.Def.Name):
		runs = t.runsOf(n.Parents[0])
	}
	if len(runs) == 0 || runs[len(runs)-1].End != n.Type.Width {
		runs = []op.SourceRun{{End: n.Type.Width, Columns: t.reachOf(n)}}
	}
	t.runs[n.Order-1] = runs
	return runs
}

// appendPart adds the runs of the next part of a join, unless they would be too many.
func (t *tracer) appendPart(runs []op.SourceRun, part *Node) []op.SourceRun {
	offset := 0
	if len(runs) > 0 {
		offset = runs[len(runs)-1].End
	}
	own := t.runsOf(part)
	if len(runs)+len(own) > mostRuns {
		own = []op.SourceRun{{End: part.Type.Width, Columns: t.reachOf(part)}}
	}
	for _, run := range own {
		runs = append(runs, op.SourceRun{End: offset + run.End, Columns: run.Columns})
	}
	return runs
}

// reachOf returns every column that a node depends on.
func (t *tracer) reachOf(n *Node) []int {
	if columns := t.reaches[n.Order-1]; columns != nil {
		return columns
	}
	columns := []int{}
	if n.Input != nil && !n.Input.Training {
		columns = append(columns, t.columns.Find([]byte(n.Input.Column)))
	}
	var seen hashtable.Ints
	for _, parent := range n.Parents {
		for _, c := range t.reachOf(parent) {
			if _, added := seen.Add(int64(c)); added {
				columns = append(columns, c)
			}
		}
	}
	t.reaches[n.Order-1] = columns
	return columns
}
