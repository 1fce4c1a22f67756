package host

import "github.com/skewless/skewless/core"

// DataSpec is the layout of a flattened feature matrix: for each slot, its column and original type.
type DataSpec = core.DataSpec

// DataSpecColumn is a run of slots with one source.
type DataSpecColumn = core.DataSpecColumn

// The original types of a [DataSpecColumn].
const (
	OriginalFloat       = core.OriginalFloat
	OriginalCategorical = core.OriginalCategorical
)

// ParseDataSpec reads tensor_forest's text form, which [NodeInfo] has for every matrix output.
func ParseDataSpec(text string) (*DataSpec, error) { return core.ParseDataSpec(text) }
