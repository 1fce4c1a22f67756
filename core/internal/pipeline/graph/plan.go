package graph

import (
	"slices"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/pipeline/op"
	"github.com/skewless/skewless/core/internal/pipeline/output"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/raw"
)

// plan is the steps that one request needs for batches with certain columns, in the order that they run.
type plan struct {
	steps   []*step
	outputs []plannedOutput
	rules   []plannedRule
	stepOf  []*step // It is indexed by a node's index, and has nil for a node that is not needed.

	outputSteps int // This is how many of the steps the outputs need.

	pipeline       *Pipeline
	req            *Request
	given, context *hashtable.Strings // These are the columns that the batch and its context hold.
	supplied       *hashtable.Strings
	keys           hashtable.Strings // A key says what a feature computes, and its number is that feature's index in candidates.
	candidates     []*step           // These features may have twins.
	lacks          answers           // It keeps the answers of lacksTrainingInput.
}

// step reads or computes one column.
type step struct {
	node    *Node // This is the first node that it stands for, or the one that it converts.
	input   *spec.Input
	op      op.Op
	from    []*step
	typ     column.Type
	context bool // It runs once, on the context's one row.
	uses    int  // This counts its uses by other steps and by rules, but not by outputs.

	converts bool    // It only gives its one input another form.
	forms    []*step // These steps convert this one.
	index    int     // This is its place in the plan.
}

type plannedOutput struct {
	output.Format
	step *step
	from []*step // It holds the output's step, or the parts of a matrix that nothing else needs whole.
}

type plannedRule struct {
	node *Node
	step *step
}

func indexOf(names []string) *hashtable.Strings {
	var index hashtable.Strings
	for _, name := range names {
		index.Add([]byte(name))
	}
	return &index
}

func distinct(names []string) []string {
	var seen hashtable.Strings
	var kept []string
	for _, name := range names {
		if _, added := seen.Add([]byte(name)); added {
			kept = append(kept, name)
		}
	}
	return kept
}

//go:noinline
func has(names *hashtable.Strings, name string) bool { return names.Find(raw.ViewBytes(name)) >= 0 }

func emptyPlan(p *Pipeline, req *Request, given, context []string) *plan {
	return &plan{
		pipeline: p, req: req, given: indexOf(given), context: indexOf(context), supplied: indexOf(req.Supplied),
		stepOf: make([]*step, len(p.Nodes)), lacks: make(answers, len(p.Nodes)),
	}
}

// newPlan plans a request for a batch and a context that hold those columns.
func newPlan(p *Pipeline, req *Request, given, context []string, keyed bool) (pl *plan, err error) {
	outputs, err := p.resolveOutputs(req)
	if err != nil {
		return nil, err
	}
	defer spec.Catch(&err)
	pl = emptyPlan(p, req, given, context)
	if keyed && req.Outputs != nil {
		pl.presumeTrainingInputs(outputs)
	}
	needed := make([]bool, len(p.Nodes))
	for _, out := range outputs {
		if req.Outputs == nil && pl.lacksTrainingInput(out.node) {
			continue
		}
		pl.need(out.node, needed)
		// A draft can be validated too, though only the inputs of an unfitted output are then checked.
		if req.Mode != Validate || out.node.Unfitted == nil {
			pl.addOutput(out)
		}
	}
	pl.outputSteps = len(pl.steps)
	if req.Mode == Validate {
		pl.addChecks(outputs, needed)
	}
	pl.addRules()
	pl.joinOutputsInPlace()
	return pl, nil
}

// addChecks reads what is needed. If no outputs were named, it also reads the inputs that no output uses.
func (pl *plan) addChecks(outputs []wanted, needed []bool) {
	used := make([]bool, len(needed))
	unsupplied := emptyPlan(pl.pipeline, &Request{}, nil, nil)
	for _, out := range outputs {
		unsupplied.need(out.node, used)
	}
	for i, n := range pl.pipeline.Nodes {
		isRead := needed[i] && pl.isSupplied(n)
		if n.Input != nil {
			isSpare := !used[i] && pl.req.Outputs == nil
			isRead = (needed[i] || isSpare) && !pl.lacksTrainingInput(n)
		}
		if isRead {
			pl.demand(n)
		}
	}
}

// addRules checks each rule across columns whose inputs are all read anyway.
func (pl *plan) addRules() {
	unread := make(answers, len(pl.stepOf))
	isUnread := func(in *Node) bool { return pl.stepOf[in.Order-1] == nil }
	for _, n := range pl.pipeline.Nodes {
		if !n.IsRule || n.Unfitted != nil || n.IsWarning && !pl.req.warns() {
			continue
		}
		if !pl.anyInput(n, unread, isUnread) {
			s := pl.perRow(pl.demand(n))
			s.uses++
			pl.rules = append(pl.rules, plannedRule{n, s})
		}
	}
}

func (pl *plan) addOutput(out wanted) {
	s := pl.demand(out.node)
	f, err := formatOf(out.Output, out.node, pl.req)
	if err != nil {
		panic(err)
	}
	if pl.req.Mode == Observe {
		dense := s.typ
		if dense.Layout == column.Sparse {
			dense.Layout = column.Vector
		}
		s = pl.convert(s, dense)
		s.uses++
	}
	s = pl.perRow(s)
	pl.outputs = append(pl.outputs, plannedOutput{Format: f, step: s, from: []*step{s}})
}

// joinOutputsInPlace lets an output write a matrix's parts itself, and drops the step that would join them.
func (pl *plan) joinOutputsInPlace() {
	for i := range pl.outputs {
		out := &pl.outputs[i]
		canJoin := out.step.op.Joins && (out.Matrix || out.Layout == output.Dense)
		if canJoin && out.step.uses == 0 && !pl.req.plain {
			out.from = out.step.from
		} else {
			out.step.uses++
		}
	}
}

func (pl *plan) add(s *step) *step {
	for _, parent := range s.from {
		parent.uses++
	}
	s.index = len(pl.steps)
	pl.steps = append(pl.steps, s)
	return s
}

// demand returns the step that gives a node's column, adding it and all that it needs the first time.
func (pl *plan) demand(n *Node) *step {
	s := pl.stepOf[n.Order-1]
	switch {
	case s != nil:
	case n.Input != nil:
		s = pl.add(&step{node: n, input: n.Input, typ: n.Type, context: has(pl.context, n.Input.Column)})
	case pl.isSupplied(n):
		in := &spec.Input{Name: n.Name, Column: n.Name, Type: n.Type, Supplied: true, EmptyIsValue: true}
		if in.Type.Layout == column.Sparse {
			in.Type.Layout = column.Vector
		}
		s = pl.add(&step{node: n, input: in, typ: in.Type, context: has(pl.context, n.Name)})
	case n.Unfitted != nil:
		panic(n.Unfitted.Builder.Place(fault.New(fault.Usage, "%q has not been fitted", n.Unfitted.Name)).
			WithHint(`Run "skewless fit", or write its parameters.`))
	default:
		s = pl.compute(n)
	}
	pl.stepOf[n.Order-1] = s
	return s
}

// compute adds a feature's step, unless a twin has one: the same op and parameters on the same steps.
func (pl *plan) compute(n *Node) *step {
	s := &step{node: n, op: n.Op, typ: n.Type, context: len(n.Parents) > 0}
	for i, parent := range pl.parents(n) {
		from := pl.convert(pl.demand(parent), n.Builder.In[i].Want)
		s.from = append(s.from, from)
		s.context = s.context && from.context
	}
	if n.Op.ReadsParts && s.from[0].op.Joins && !pl.req.plain {
		s.from = slices.Clone(s.from[0].from) // The join is dropped unless something else uses it.
	}
	key := []byte(n.Builder.Def.Name)
	for i := range s.from {
		if !s.context {
			s.from[i] = pl.perRow(s.from[i])
		}
		key = append(key, fault.Sprintf(" %d", s.from[i].index)...)
	}
	// Parameters are compared last, and only if need be: a vocabulary can be large.
	twin := pl.firstWith(key, s)
	if twin != s && twin.node.ownMeaning() != n.ownMeaning() {
		twin = pl.firstWith(append(key, fault.Sprintf("=%d", n.ownMeaning())...), s)
	}
	if twin != s && !pl.req.plain {
		return twin
	}
	return pl.add(s)
}

// firstWith returns the first step that had a key, which is s if none has.
func (pl *plan) firstWith(key []byte, s *step) *step {
	at, added := pl.keys.Add(key)
	if added {
		pl.candidates = append(pl.candidates, s)
	}
	return pl.candidates[at]
}
