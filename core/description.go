package core

// Description is what a pipeline takes and gives.
type Description struct {
	// Fingerprint covers the pipeline's meaning and not its formatting, so a service can compare it with training's.
	Fingerprint string `json:"fingerprint"`
	// Computation is a fingerprint of the computation alone, which a changed warning leaves as it was.
	Computation string     `json:"computation"`
	Fitted      bool       `json:"fitted"`
	Unfitted    []string   `json:"unfitted"` // The features that have yet to be fitted.
	Inputs      []NodeInfo `json:"inputs"`
	Features    []NodeInfo `json:"features"`
	Outputs     []NodeInfo `json:"outputs"`
}

// NodeInfo describes an input, a feature or an output. Its type is not known until it is fitted.
type NodeInfo struct {
	Name     string  `json:"name"`
	Type     string  `json:"type,omitzero" values:"float32 float64 int32 int64 uint64 bool timestamp string"`
	List     bool    `json:"list,omitzero"`
	Width    int     `json:"width,omitzero"`    // The values of a row, unless it is a list.
	Buckets  RawJSON `json:"buckets,omitzero"`  // How many ids there are, if its values are ids. It is a string past 2^53.
	Training bool    `json:"training,omitzero"` // It is, or needs, an input that only training data has.

	Column   string  `json:"column,omitzero"`   // An input's name in a batch.
	Required bool    `json:"required,omitzero"` // An input must have a value in every row.
	Default  RawJSON `json:"default,omitzero"`  // What an input is where it is missing.

	Op     string   `json:"op,omitzero"`     // A feature's operator.
	Inputs []string `json:"inputs,omitzero"` // What a feature is computed from.

	From     string   `json:"from,omitzero"` // An output's feature.
	Layout   string   `json:"layout,omitzero" values:"dense ragged padded coo sparse"`
	Slots    []string `json:"slots,omitzero"`    // The name of each slot of an output.
	DataSpec string   `json:"dataSpec,omitzero"` // An output's slots, in tensor_forest's text form.
}

// Plan says what a call would do with each input and feature.
type Plan struct {
	Fingerprint string     `json:"fingerprint"`
	Nodes       []PlanNode `json:"nodes"`
}

// PlanNode is an input or a feature in a [Plan].
type PlanNode struct {
	Name    string   `json:"name"`
	Op      string   `json:"op,omitzero"`
	Type    string   `json:"type,omitzero"`
	Status  string   `json:"status" values:"read computed supplied twin unfitted skipped"`
	TwinOf  string   `json:"twinOf,omitzero"` // The feature whose result a twin shares.
	Context bool     `json:"context"`         // It depends on the context alone, and is computed once.
	Inputs  []string `json:"inputs"`          // What it is computed from.
	UsedBy  []string `json:"usedBy"`          // The features that use it.
	Outputs []string `json:"outputs"`         // The outputs that come from it.
}
