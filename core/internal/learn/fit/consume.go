package fit

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/read/validate"
)

// reading is how a pass reads the data.
type reading struct {
	run      *graph.Run
	keyed    bool              // The run was made for rows that name their own values.
	observed hashtable.Strings // These are the names that the run computes.
	operands [][]int           // It has each learner's operands, as numbers in observed.
	busy     []int
	in       []*column.Column
	valid    []column.Column // These are the observed columns, without their invalid rows.
}

// Select implements [batch.Consumer].
func (f *Fit) Select(names []string, keyed bool) (reads []string, err error) {
	if f.run == nil || !keyed || !f.keyed {
		f.keyed = keyed
		request := graph.Request{
			Mode:        graph.Observe,
			Outputs:     f.observe(f.pipeline.Has(names), keyed),
			SkipInvalid: f.options.SkipInvalid,
			Warnings:    f.options.Warnings && f.Pass == 0,
		}
		if f.profile != nil {
			for _, c := range f.profile.Columns {
				request.AlsoBound = append(request.AlsoBound, c.Name)
			}
		}
		f.run, err = f.pipeline.NewRun(request)
		if err != nil {
			return nil, err
		}
	}
	reads, err = f.run.Select(names, keyed)
	if err == nil && f.profile != nil {
		f.profile.Watch(f.run.BoundColumns())
	}
	return reads, err
}

// observe lists what the learners read, and the other inputs that can make a row
// invalid. So a fit refuses or skips the rows that a transform would.
func (f *Fit) observe(has func(column string) bool, keyed bool) []string {
	f.observed = hashtable.Strings{}
	f.operands = make([][]int, len(f.learners))
	names := []string{}
	add := func(n *graph.Node) int {
		at, added := f.observed.Add([]byte(n.Name))
		if added {
			names = append(names, n.Name)
		}
		return at
	}
	for i, l := range f.learners {
		for _, parent := range l.node.Parents {
			f.operands[i] = append(f.operands[i], add(parent))
		}
	}
	f.valid = make([]column.Column, len(names))
	if f.Pass > 0 && !f.options.SkipInvalid {
		return names
	}
	used := make([]bool, len(f.pipeline.Nodes))
	for _, n := range f.pipeline.Nodes {
		// Features fitted in any pass count, so that every pass skips the same rows.
		if n.IsRule && !n.IsWarning || n.Builder != nil && n.Builder.Def.Fit != nil {
			markUsed(n, used)
		}
	}
	for _, out := range f.pipeline.File.Outputs {
		markUsed(f.pipeline.Node(out.From.Text()), used)
	}
	strict := keyed || f.options.SkipInvalid || len(f.pipeline.File.Rules.Keys) > 0
	for i, in := range f.pipeline.File.Inputs {
		isGiven := has(in.Column)
		takesAnyText := in.Type.Kind == column.String && in.Type.Layout != column.Vector && !in.Required && !in.Errors.Any
		if used[i] && (!in.Training || isGiven || keyed && !in.Required) && (strict || !takesAnyText || !isGiven) {
			add(f.pipeline.Nodes[i])
		}
	}
	return names
}

func markUsed(n *graph.Node, used []bool) {
	if !used[n.Order-1] {
		used[n.Order-1] = true
		for _, parent := range n.Parents {
			markUsed(parent, used)
		}
	}
}

// Wants implements [batch.Consumer].
func (f *Fit) Wants(name string) bool { return f.run != nil && f.run.Wants(name) }

// ChunkRows implements [batch.Consumer].
func (f *Fit) ChunkRows() int {
	if f.run == nil {
		return batch.ChunkRows
	}
	return f.run.ChunkRows()
}

// Begin starts a batch, whose rows its report counts from 0.
func (f *Fit) Begin() error {
	if f.run == nil {
		return nil
	}
	return f.run.Begin(0)
}

// Consume implements [batch.Consumer].
func (f *Fit) Consume(chunk *batch.Chunk) error {
	if err := f.run.Consume(chunk); err != nil || chunk.Rows == 0 {
		return err
	}
	invalid := f.run.Invalid()
	rows := chunk.Rows
	for i := range f.valid {
		if len(invalid) > 0 {
			keepValid(&f.valid[i], f.run.Column(i), invalid)
		}
	}
	for _, bad := range invalid {
		if bad {
			rows--
		}
	}
	f.Rows += int64(rows)
	// A learner that another worker is busy with waits until the rest have been served.
	f.busy = f.busy[:0]
	for i := 0; i < len(f.learners) && rows > 0; i++ {
		if f.learners[i].lock.TryLock() {
			f.serve(i)
		} else {
			f.busy = append(f.busy, i)
		}
	}
	for _, i := range f.busy {
		f.learners[i].lock.Lock()
		f.serve(i)
	}
	if f.profile != nil {
		return f.profile.Consume(f.run.Bound())
	}
	return nil
}

// serve gives a learner the chunk's valid rows, and releases its lock.
func (f *Fit) serve(i int) {
	l := &f.learners[i]
	defer l.lock.Unlock()
	f.in = f.in[:0]
	for _, at := range f.operands[i] {
		if len(f.run.Invalid()) > 0 {
			f.in = append(f.in, &f.valid[at])
		} else {
			f.in = append(f.in, f.run.Column(at))
		}
	}
	l.Add(f.in)
}

func keepValid(to, from *column.Column, invalid []bool) {
	to.Type = from.Type
	to.Reset()
	for row, bad := range invalid {
		if !bad {
			to.Append(from, row)
		}
	}
}

// End finishes a batch. The report is nil if no rule was broken. Invalid rows
// are an error as well, unless they were to be skipped.
func (f *Fit) End() (*validate.Report, error) {
	if f.run == nil {
		return nil, nil
	}
	return f.run.End()
}
