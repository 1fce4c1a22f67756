package core

import "github.com/skewless/skewless/core/inside/tensors/dataspec"

// DataSpec is the layout of a flattened feature matrix: for each slot, its column and original type.
type DataSpec = dataspec.Spec

// DataSpecColumn is a run of slots with one source.
type DataSpecColumn = dataspec.Column

// The original types and the bounds of a [DataSpecColumn].
const (
	OriginalFloat       = dataspec.Float
	OriginalCategorical = dataspec.Categorical
	UnknownSize         = dataspec.UnknownSize
	MaxDenseSlots       = dataspec.MaxDenseSlots
)

// ParseDataSpec reads tensor_forest's text form.
func ParseDataSpec(text string) (*DataSpec, error) { return dataspec.Parse(text) }
