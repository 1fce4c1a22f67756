package op

import (
	"slices"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

// Builder is a feature as the pipeline file gives it, from which an [Op] or a [Learner] is made.
// Like the nodes that it hands out, it fails by a panic that loading recovers.
type Builder struct {
	*spec.Fields
	Def    *Def
	Limits limit.Limits

	// In is the inputs, then those that Reference parameters name.
	In []Operand
	// Inputs is how many of In are inputs.
	Inputs int

	tables     *Tables
	references [][]int // For each parameter, it has indexes in In, or -1 for null.
}

// Operand is an input or feature that an op reads.
type Operand struct {
	Name  string
	Place *spec.Node // Place is where the feature names it.
	Type  column.Type
	Label func(i int64) string // Label is its [Op.Label], and may be nil.
	// Sources traces its slots back to the batch's columns.
	Sources func() Sources

	// Want is the type that the kernel is given. It is Type, but dense, unless the op asks for another.
	Want column.Type
}

// NewBuilder finds a feature's op, checks the types of its parameters and lists its operands by name.
func NewBuilder(feature *spec.Node, limits limit.Limits) *Builder {
	feature.Expect(feature.Kind() == json.Object, `an object such as {"op": "log1p", "input": "x"}`)
	b := &Builder{Fields: feature.Fields(), Limits: limits}
	defs, names := registered()
	name := b.Fields.Get("op")
	name.Expect(name.Exists(), "the name of an op")
	b.Def = defs[name.Choice(names...)]
	b.checkKeys()
	b.findOperands()
	return b
}

// usualKeys is room for the keys of nearly any feature.
const usualKeys = 24

func (b *Builder) checkKeys() {
	keys := append(make([]string, 0, usualKeys), "op", "description")
	if b.Def.Many || b.Def.OneOrMany {
		keys = append(keys, "inputs")
	}
	if !b.Def.Many && b.Def.Inputs == nil {
		keys = append(keys, "input")
	}
	if b.Def.Fit != nil {
		keys = append(keys, "fit")
	}
	checkParams(b.Fields, b.Def.Params, keys)
	if b.Has("fit") {
		checkParams(b.Fields.Get("fit").Fields(), b.Def.FitParams, nil)
	}
}

func checkParams(f *spec.Fields, params []Param, otherKeys []string) {
	for _, p := range params {
		otherKeys = append(otherKeys, p.Name)
	}
	f.Allow(otherKeys...)
	for _, p := range params {
		if !f.Has(p.Name) {
			if p.Required {
				f.Get(p.Name).Fail("this parameter is required")
			}
			continue
		}
		n := f.Get(p.Name)
		switch p.Type {
		case Number:
			n.Number()
		case PerSlot:
			n.Constants(column.Float64)
		case Integer:
			_, signed := n.Int()
			_, unsigned := n.Uint()
			n.Expect(signed || unsigned, "a whole number")
		case Flag:
			n.Flag()
		case Text:
			n.Word()
		case Choice:
			n.Choice(p.Choices...)
		case List:
			n.Expect(n.Kind() == json.Array, "a list")
		}
	}
}

func (b *Builder) findOperands() {
	add := func(n *spec.Node) { b.In = append(b.In, Operand{Name: n.Name(), Place: n}) }
	inputs := b.Get("input")
	if b.Def.Many || b.Has("inputs") {
		inputs.Expect(!inputs.Exists(), `either "input" or "inputs"`)
		inputs = b.Get("inputs")
	}
	switch {
	case b.Def.Inputs != nil:
		for _, name := range b.Def.Inputs(b) {
			b.In = append(b.In, Operand{Name: name, Place: b.Get(b.Def.Params[0].Name)})
		}
	case b.Def.Many || b.Def.OneOrMany && inputs.Kind() == json.Array:
		for _, n := range inputs.List() {
			add(n)
		}
		inputs.Expect(len(b.In) > 0, "a list of at least one name")
	default:
		add(inputs)
	}
	b.Inputs = len(b.In)
	b.references = make([][]int, len(b.Def.Params))
	for i, p := range b.Def.Params {
		if p.Type != Reference || !b.Has(p.Name) || p.OnlyToFit && !b.Unfitted() {
			continue
		}
		names := []*spec.Node{b.Get(p.Name)}
		if names[0].Kind() == json.Array {
			names = names[0].List()
		}
		for _, n := range names {
			at := -1
			if n.Exists() {
				at = len(b.In)
				add(n)
			}
			b.references[i] = append(b.references[i], at)
		}
	}
}

// Get returns a parameter, or its default if the feature leaves it out.
//
//go:noinline
func (b *Builder) Get(name string) *spec.Node { return withDefault(b.Fields, b.Def.Params, name) }

// Option returns a key of "fit", or its default.
func (b *Builder) Option(name string) *spec.Node {
	return withDefault(b.Fields.Get("fit").Fields(), b.Def.FitParams, name)
}

func withDefault(f *spec.Fields, params []Param, name string) *spec.Node {
	n := f.Get(name)
	at := paramIndex(params, name)
	if at >= 0 && !n.Exists() && params[at].Default != "" {
		value, _ := json.Parse(params[at].Default)
		return n.Rewritten(value)
	}
	return n
}

func paramIndex(params []Param, name string) int {
	return slices.IndexFunc(params, func(p Param) bool { return p.Name == name })
}

// References returns the indexes in In of what a Reference parameter names, with -1 for null.
func (b *Builder) References(name string) []int { return b.references[paramIndex(b.Def.Params, name)] }

// Unfitted reports whether fit has yet to fill in parameters: one with no default, or all of them.
func (b *Builder) Unfitted() bool {
	given := false
	for _, p := range b.Def.Params {
		if p.Learned && b.Has(p.Name) {
			given = true
		} else if p.Learned && p.Default == "" {
			return true
		}
	}
	return b.Def.Fit != nil && !given
}

// Bind gives operand i its type.
func (b *Builder) Bind(i int, t column.Type, label func(int64) string) {
	in := &b.In[i]
	in.Type = t
	in.Want = t
	in.Label = label
	if t.Layout == column.Sparse {
		in.Want.Layout = column.Vector
	}
}

// Require fails unless ok, saying what operand i is and what the op needs.
func (b *Builder) Require(i int, ok bool, needs string) {
	in := b.In[i]
	if !ok {
		in.Place.Fail("%q is %s, but %s needs %s", in.Name, in.Type, b.Def.Name, needs)
	}
}

// Floats asks for operand i as floats, and returns their type. Float32 stays as it is,
// and any other number becomes float64.
//
//go:noinline
func (b *Builder) Floats(i int) column.Type {
	if b.In[i].Want.Kind == column.Float32 {
		return b.In[i].Want
	}
	return b.As(i, column.Float64)
}

// As asks for operand i as floats of that kind, and returns their type.
func (b *Builder) As(i int, kind column.Kind) column.Type {
	in := &b.In[i]
	b.Require(i, in.Type.Kind != column.String, "numbers")
	in.Want = in.Want.Of(kind)
	return in.Want
}

// IDs requires operand i to be ids, and returns their type.
func (b *Builder) IDs(i int) column.Type {
	b.Require(i, b.In[i].Type.ID, `ids, as from "lookup", "hash", "bucketize", "identity" or "cross"`)
	return b.In[i].Want
}

// KeepSparse takes operand i as it is laid out, even if that is Sparse, and returns its type.
func (b *Builder) KeepSparse(i int) column.Type {
	b.In[i].Want.Layout = b.In[i].Type.Layout
	return b.In[i].Want
}

// Sparse asks for operand i, a number or a vector of them, as Sparse floats, and returns their type.
func (b *Builder) Sparse(i int) column.Type {
	b.Require(i, b.Floats(i).Layout != column.List, "a fixed width")
	b.In[i].Want.Layout = column.Sparse
	return b.In[i].Want
}
