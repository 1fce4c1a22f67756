package graph

import (
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/limit"
)

// selection is what a run was last told of a batch's names, and what it answered.
type selection struct {
	batchNames []string
	keyed      bool
	reads      []string
	given      []int // These are the columns that were given, as names.appendGiven lists them.
}

// Select plans for a batch with those names. See [batch.Consumer].
func (r *Run) Select(batchNames []string, keyed bool) (reads []string, err error) {
	last := &r.selection
	sameForm := r.program != nil && keyed == last.keyed
	if sameForm && last.reads != nil && slices.Equal(batchNames, last.batchNames) {
		return last.reads, nil
	}
	last.reads = nil
	if err := r.pipeline.checkPathSlips(batchNames); err != nil {
		return nil, err
	}
	last.given, err = r.names.appendGiven(last.given[:0], batchNames, keyed)
	if err != nil {
		return nil, err
	}
	// A table is planned anew whenever its names change, as those that are unknown may be misspelt.
	if !sameForm || !keyed || !slices.Equal(last.given, r.plannedFor) {
		if err := r.replan(batchNames, keyed); err != nil {
			return nil, err
		}
	}
	last.keyed = keyed
	last.batchNames = append(last.batchNames[:0], batchNames...)
	reads, err = r.names.rowBinder.Select(batchNames, keyed)
	if err == nil && keyed {
		err = r.pipeline.checkSharedRoots(batchNames, reads)
	}
	if err != nil {
		return nil, err
	}
	last.reads = reads
	return reads, nil
}

// replan makes the program for the columns that are given. In mid-batch it keeps the old one if the outputs need it.
func (r *Run) replan(batchNames []string, keyed bool) error {
	pl, err := newPlan(r.pipeline, &r.req, r.names.namesOf(r.selection.given), r.names.contextColumns, keyed)
	if err != nil {
		return err
	}
	// A later part of a file offers batch.KeysColumn, since the rows before it have settled the outputs.
	isSettled := r.began && r.recorder.Seen() > 0 || r.program != nil && slices.Contains(batchNames, batch.KeysColumn)
	if isSettled && r.req.Mode != Observe {
		changesOutputs := len(pl.outputs) != len(r.outputs) || pl.outputSteps != r.outputSteps
		if changesOutputs && r.lateInput == nil {
			r.lateInput = r.firstNewInput(pl)
		}
		if changesOutputs || r.req.Mode == Transform {
			r.isOutdated = true
			return nil
		}
	}
	next := newProgram(pl, r, batchNames, keyed)
	if most := max(r.pipeline.Limits.OutputBytes, limit.Default.OutputBytes); next.stepBytes > most {
		return fault.Exceeded("outputBytes", most, "the features of one row would take about %d bytes", next.stepBytes)
	}
	if r.names.contextBinder != nil {
		r.names.contextBinder.Need(next.onContext.bound)
		next.contextReads, err = r.names.contextBinder.Select(r.req.Context, false)
		if err != nil {
			return err
		}
	}
	r.names.rowBinder.Need(next.onRows.bound)
	r.program = next
	r.began = false
	return nil
}

// firstNewInput returns a training input that another plan reads and this one was not given.
func (p *program) firstNewInput(next *plan) *Node {
	for _, s := range next.steps {
		if s.input != nil && s.input.Training && !p.isGiven(s.input.Column) {
			return s.node
		}
	}
	return nil
}

// Wants reports whether a key bears on the result, though it was not selected. It does if it is another spelling or a
// misspelling of a column that is read, if it brings a training input, or if it contradicts the context. See [batch.Consumer].
func (r *Run) Wants(name string) bool {
	if r.program == nil {
		return false
	}
	columns, how := r.names.held(name)
	for _, i := range columns {
		if r.names.clashes(i, how) || r.names.isTraining[i] && !r.isGiven(r.names.bindable[i].Name) {
			return true
		}
	}
	return r.names.rowBinder.Wants(name) || r.pipeline.startsPathSlip(name)
}

// Has reports whether a batch with those names holds a column of the pipeline, in any spelling or inside a nested value.
func (p *Pipeline) Has(batchNames []string) func(column string) bool {
	n, _ := newNames(p, &Request{})
	given, _ := n.appendGiven(nil, batchNames, false)
	index := indexOf(n.namesOf(given))
	return func(column string) bool { return has(index, column) }
}

// BoundColumns names the first columns of [Run.Bound], for the names last selected.
func (r *Run) BoundColumns() []string { return r.names.namesOf(r.onRows.bound) }

// Bound returns the last chunk of an Observe request, with its columns as the pipeline names them.
func (r *Run) Bound() *batch.Chunk { return r.bound }
