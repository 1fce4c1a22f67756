package core

import "github.com/skewless/skewless/core/batch"

// DataSpec is the layout of a flattened feature matrix: for each slot, its column and original type.
type DataSpec = batch.DataSpec

// DataSpecColumn is a run of slots with one source.
type DataSpecColumn = batch.DataSpecColumn

// The original types and the bounds of a [DataSpecColumn].
const (
	OriginalFloat       = batch.OriginalFloat
	OriginalCategorical = batch.OriginalCategorical
	UnknownSize         = batch.UnknownSize
	MaxDenseSlots       = batch.MaxDenseSlots
)

// ParseDataSpec reads tensor_forest's text form.
func ParseDataSpec(text string) (*DataSpec, error) { return batch.ParseDataSpec(text) }
