// Package graph is the lazy feature graph. A [Pipeline] resolves names and types once; a plan keeps
// only what one request needs, with each computation once; a [Run] takes batches through that plan.
package graph

import (
	"sync"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/pipeline/op"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/core/internal/read/validate"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

// MaxDepth is the longest chain of features.
const MaxDepth = 500

// Pipeline is a loaded pipeline file. It is immutable, and safe for concurrent use.
type Pipeline struct {
	File   *spec.File
	Limits limit.Limits
	// Nodes are the inputs, the features and the rules across columns, in the file's order.
	Nodes []*Node

	names   hashtable.Strings // These are the names of the inputs and features. A name's number is its index in Nodes.
	columns hashtable.Strings // These are the columns that the inputs read.
	outputs hashtable.Strings // An output's number is its index in File.Outputs.
	tables  *op.Tables
	slipped []*spec.Input // The inputs whose column looks like a mistyped path.
}

// Node is an input, a feature, or a rule across columns.
type Node struct {
	validate.Subject
	Input   *spec.Input // Input is nil unless the node is an input.
	Builder *op.Builder // Builder is nil if the node is an input.
	Parents []*Node     // Parents are in the order of Builder.In.

	// Unfitted is the nearest feature, this one or one that feeds it, that has yet to be fitted.
	// Until it is, Op and Type are not known.
	Unfitted *Node
	Op       op.Op
	Type     column.Type

	IsRule, IsWarning bool
	training          bool // It needs an input that only training data has.
	infinite          bool // It is computed from an expression that asks for infinities.
	aligned           bool // It is a list with a value for each element of a nested list, so its gaps must stay.

	depth    int // This is the length of the longest chain that ends here. It is 0 before the node is resolved, and -1 meanwhile.
	meaning  uint64
	meanings sync.Once
}

func (n *Node) isFeature() bool { return n.Input == nil && !n.IsRule }

// Load reads a pipeline file, and checks all of it that can be checked before it is fitted.
func Load(text string, limits limit.Limits) (p *Pipeline, err error) {
	file, err := spec.Parse(text, limits)
	if err != nil {
		return nil, err
	}
	defer spec.Catch(&err)
	loaded := &Pipeline{File: file, Limits: limits}
	for _, in := range file.Inputs {
		loaded.add(in.Name, in.Fields.Node, &Node{Input: in, Type: in.Type, training: in.Training, aligned: in.IsGathered(), depth: 1})
		loaded.columns.Add([]byte(in.Column))
		if in.PathSlip != nil {
			loaded.slipped = append(loaded.slipped, in)
		}
	}
	loaded.tables = op.NewTables(file.Root.Get("tables"))
	for i, feature := range file.Features.Values {
		loaded.add(file.Features.Keys[i], feature, &Node{})
	}
	for i, rule := range file.Rules.Values {
		loaded.addRule(file.Rules.Keys[i], rule)
	}
	for _, n := range loaded.Nodes {
		loaded.resolve(n, nil)
	}
	loaded.checkOutputs()
	return loaded, nil
}

func (p *Pipeline) add(name string, place *spec.Node, n *Node) {
	if name == "" {
		place.Fail("a name cannot be empty")
	}
	if _, added := p.names.Add([]byte(name)); !added {
		place.FailWithHint(fault.Sprintf(`Rename the feature; an output can keep the name, as {"name": %q, "from": …}.`, name), "%q is already the name of an input", name)
	}
	n.Subject = validate.Subject{Name: name, Order: len(p.Nodes) + 1}
	p.Nodes = append(p.Nodes, n)
}

// addRule reads {"expr": …} as the feature that the op expr would make of it.
func (p *Pipeline) addRule(name string, place *spec.Node) {
	rule := place.Fields().Allow("expr", "severity", "description")
	rule.Get("expr").Name()
	feature := place.Rewritten(json.Members("op", "expr", "expr", rule.Get("expr").Value))
	p.Nodes = append(p.Nodes, &Node{
		Subject: validate.Subject{Name: name, Order: len(p.Nodes) + 1}, Builder: op.NewBuilder(feature, p.Limits),
		IsRule: true, IsWarning: rule.Get("severity").Choice("error", "warning") == 1,
	})
}

// Node returns the input or feature of that name, or nil.
func (p *Pipeline) Node(name string) *Node {
	if at := p.names.Find(raw.ViewBytes(name)); at >= 0 {
		return p.Nodes[at]
	}
	return nil
}

// Names returns those of the inputs and features.
func (p *Pipeline) Names() []string {
	names := make([]string, p.names.Len())
	for i := range names {
		names[i] = p.Nodes[i].Name
	}
	return names
}

func (p *Pipeline) find(name string, place *spec.Node) *Node {
	n := p.Node(name)
	if n == nil {
		place.FailWithHint(fault.Suggest(name, p.Names()), "no input or feature is named %q", name)
	}
	return n
}

// resolve finds a feature's parents, then builds its op. The path is the chain of features that led here.
func (p *Pipeline) resolve(n *Node, path []*Node) {
	if n.depth > 0 {
		return
	}
	if n.Builder == nil { // It is made only now, so that a chain that is far too long is refused early.
		n.Builder = p.tables.Link(op.NewBuilder(p.File.Features.Values[n.Order-1-len(p.File.Inputs)], p.Limits))
	}
	b := n.Builder
	depth := 1
	n.depth = -1
	path = append(path, n)
	for i, in := range b.In {
		parent := p.find(in.Name, in.Place)
		if parent.depth < 0 {
			in.Place.Fail("the features form a cycle: %s", cycle(path, parent))
		}
		if len(path) <= MaxDepth {
			p.resolve(parent, path)
		}
		depth = max(depth, parent.depth+1)
		if len(path) > MaxDepth || depth > MaxDepth+1 {
			panic(in.Place.Place(fault.New(fault.Limit, "a chain of features is more than %d long", MaxDepth)))
		}
		n.Parents = append(n.Parents, parent)
		n.training = n.training || parent.training && (i < b.Inputs || !b.Def.TrainingReferences)
		n.infinite = n.infinite || parent.infinite
		n.aligned = n.aligned || parent.aligned
		if n.Unfitted == nil {
			n.Unfitted = parent.Unfitted
		}
		b.Bind(i, parent.Type, parent.Op.Label)
		b.In[i].Sources = p.sourcesOf(parent)
	}
	n.depth = depth
	switch {
	case n.Unfitted != nil:
	case b.Unfitted():
		n.Unfitted = n
	case b.Imitates():
		n.Builder = b.Imitate(n.Parents[len(n.Parents)-1].Builder)
		n.Parents = nil
		n.training = false
		n.infinite = false
		n.aligned = false
		n.depth = 0
		p.resolve(n, path[:len(path)-1])
	default:
		n.Op = b.Def.Build(b)
		n.Type = n.Op.Type
		n.aligned = n.aligned && n.Type.Layout == column.List
		n.infinite = n.infinite || b.Def.Name == "expr" && b.Get("infinite").Flag()
		if n.IsRule && n.Type != column.ScalarOf(column.Bool) {
			b.Get("expr").Fail("this gives %s, expected a condition that is true or false", n.Type)
		}
	}
}

func cycle(path []*Node, first *Node) string {
	text := fault.Quote(first.Name)
	for i := len(path) - 1; ; i-- {
		text += " → " + fault.Quote(path[i].Name)
		if path[i] == first {
			return text
		}
	}
}

func (p *Pipeline) checkOutputs() {
	for _, out := range p.File.Outputs {
		n := p.find(out.From.Name(), out.From)
		if _, added := p.outputs.Add([]byte(out.Name)); !added {
			out.From.Fail("two outputs are named %q", out.Name)
		}
		if n.Unfitted != nil {
			continue
		}
		if _, err := formatOf(out, n, &Request{}); err != nil {
			panic(out.From.Place(fault.New(fault.Spec, "%s", err.Message)))
		}
		if out.Slots.Exists() && out.Slots.Constants(column.String).Rows != n.Type.Width {
			out.Slots.Fail("these are %d names, but %q is %s", out.Slots.Len(), n.Name, n.Type)
		}
	}
}

// Unfitted returns the names of the features whose learned parameters are absent.
func (p *Pipeline) Unfitted() []string {
	var names []string
	for _, n := range p.Nodes {
		if n.Builder != nil && n.Builder.Unfitted() {
			names = append(names, n.Name)
		}
	}
	return names
}
