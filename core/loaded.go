package core

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
)

// Pipeline is a pipeline file that has been read and type-checked. It never changes, so goroutines and engines may share it.
type Pipeline struct{ graph *graph.Pipeline }

// Load reads a pipeline file, fitted or not.
func Load(text []byte, limits Limits) (*Pipeline, error) {
	limits, err := limits.WithDefaults()
	if err != nil {
		return nil, err
	}
	loaded, err := graph.Load(string(text), limits)
	if err != nil {
		return nil, err
	}
	return &Pipeline{loaded}, nil
}

// Unfitted returns the names of the features that have yet to be fitted.
func (p *Pipeline) Unfitted() []string { return p.graph.Unfitted() }

// Slots names the slots of an output, a feature or an input of a fitted pipeline. It returns nil for a list, and past [MaxNamedSlots].
func (p *Pipeline) Slots(name string) []string { return p.graph.Slots(name) }

// Columns returns the column that each input reads.
func (p *Pipeline) Columns() []string {
	var names []string
	for _, in := range p.graph.File.Inputs {
		names = append(names, in.Column)
	}
	return names
}

// Needs returns a test of whether a table's column bears on some of the pipeline's columns, by the one rule for names.
// A reader of files may leave out all others. The test serves one goroutine at a time.
func (p *Pipeline) Needs(columns []string) func(name string) bool { return p.graph.Needs(columns) }

// ValueType is the type of an input or a feature.
type ValueType struct {
	Name   string // Of each value: one of [TypeNames].
	Scalar bool   // A row has one value, and not a vector or a list.
	List   bool   // Rows have any number of values.
	Width  int    // The values of a row, unless it is a list.
}

func valueTypeOf(t column.Type) ValueType {
	return ValueType{Name: t.Kind.String(), Scalar: t.Layout == column.Scalar, List: t.Layout == column.List, Width: t.Width}
}

// TypeOf returns the type of an input or a feature. It reports false if there is none of that name, or if it is not yet fitted.
func (p *Pipeline) TypeOf(name string) (ValueType, bool) {
	node := p.graph.Node(name)
	if node == nil || node.Unfitted != nil {
		return ValueType{}, false
	}
	return valueTypeOf(node.Type), true
}

// Input says what an input accepts from a batch.
type Input struct {
	Name, Column string
	Type         ValueType
	Required     bool
	Training     bool   // Only training data has it.
	Coerce       bool   // Numbers and booleans are read as their text.
	Dictionary   bool   // A cell is an object, whose keys or values it reads.
	Separator    string // A list may be given as text that is split at this.
}

// Inputs returns the inputs, in the file's order.
func (p *Pipeline) Inputs() []Input {
	var inputs []Input
	for _, in := range p.graph.File.Inputs {
		inputs = append(inputs, Input{
			Name: in.Name, Column: in.Column, Type: valueTypeOf(in.Type), Required: in.Required, Training: in.Training,
			Coerce: in.Coerce, Dictionary: in.Part != spec.NoPart, Separator: in.Separator,
		})
	}
	return inputs
}
