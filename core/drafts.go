package core

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/pipeline/op"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

// This file serves programs that write pipeline files, such as the importers.

// The fixed bounds of a pipeline file.
const (
	// FormatVersion is the value of a file's key "skewless".
	FormatVersion = spec.Version
	// MaxWidth is the most slots of a vector.
	MaxWidth = op.MaxWidth
	// MaxDepth is the longest chain of features.
	MaxDepth = graph.MaxDepth
	// MaxNamedSlots is the width past which a description leaves out the names of an output's slots.
	MaxNamedSlots = graph.MaxNamedSlots
)

// TypeNames returns the types that an input may have, such as "float32".
func TypeNames() []string { return append([]string(nil), column.KindNames...) }

// Operator is an operator's name, and the text that the reference has on it.
type Operator struct {
	Name string
	// Docs describes the operator, and then each of its parameters.
	Docs []string
}

// Operators lists every operator.
func Operators() []Operator {
	var all []Operator
	for _, def := range op.All() {
		docs := []string{def.Doc}
		for _, param := range def.Params {
			docs = append(docs, param.Doc)
		}
		for _, param := range def.FitParams {
			docs = append(docs, param.Doc)
		}
		all = append(all, Operator{Name: def.Name, Docs: docs})
	}
	return all
}

// Table is a matrix in row-major order.
type Table struct {
	Rows, Width int
	Values      []float32
}

// ReadTable reads a matrix in any form that a pipeline file may give it.
func ReadTable(text RawJSON) (table Table, err error) {
	value, err := json.Parse(string(text))
	if err != nil {
		return Table{}, err
	}
	defer spec.Catch(&err)
	read := spec.Detached(value).Table(column.Float32)
	return Table{Rows: read.Rows, Width: read.Width, Values: read.F32}, nil
}
