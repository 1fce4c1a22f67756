package host

import "github.com/skewless/skewless/core/inside/tensors/dataspec"

// DataSpec is the layout of a flattened feature matrix: for each slot, its column and original type.
type DataSpec = dataspec.Spec

// DataSpecColumn is a run of slots with one source.
type DataSpecColumn = dataspec.Column

// The original types of a [DataSpecColumn].
const (
	OriginalFloat       = dataspec.Float
	OriginalCategorical = dataspec.Categorical
)

// ParseDataSpec reads tensor_forest's text form, which [NodeInfo] has for every matrix output.
func ParseDataSpec(text string) (*DataSpec, error) { return dataspec.Parse(text) }
