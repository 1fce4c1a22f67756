package host

import (
	"context"
	stdjson "encoding/json"

	"github.com/skewless/skewless/internal/json"
)

// Description is what a pipeline takes and gives.
type Description struct {
	// Fingerprint covers the pipeline's meaning and not its formatting, so a service can compare it with training's.
	Fingerprint string
	Unfitted    []string // the features that have yet to be fitted
	Inputs      []NodeInfo
	Features    []NodeInfo
	Outputs     []NodeInfo
}

// NodeInfo describes an input, a feature or an output. Its type is not known until it is fitted.
type NodeInfo struct {
	Name     string
	Type     string // of its values, such as "float32"
	List     bool
	Width    int // the values of a row, unless it is a list
	Training bool

	Column   string   // of an input: its name in a batch
	Required bool     // of an input
	Op       string   // of a feature
	Inputs   []string // of a feature
	From     string   // of an output: its feature
	Layout   string   // of an output
	Slots    []string // of an output: the name of each slot
	DataSpec string   // of an output: its layout, in tensor_forest's text form
}

// Describe returns the pipeline's inputs, features, outputs and fingerprint.
// Given names, it describes those as its outputs, as [Outputs] would give them.
func (p *Pipeline) Describe(ctx context.Context, outputs ...string) (*Description, error) {
	reply, err := p.call(ctx, "describe", json.Members("outputs", json.If(outputs != nil, outputs)), nil)
	if err != nil {
		return nil, err
	}
	var d Description
	return &d, stdjson.Unmarshal([]byte(reply.String()), &d)
}

// Plan says what a call would do with each input and feature.
type Plan struct {
	Fingerprint string
	Nodes       []PlanNode
}

// PlanNode is an input or a feature in a [Plan].
type PlanNode struct {
	Name, Op, Type string
	// Status is "read", "computed", "supplied", "twin", "unfitted" or "skipped".
	Status  string
	TwinOf  string   // the feature whose result a twin shares
	Context bool     // it depends on the context alone, and is computed once
	Inputs  []string // what it is computed from
	UsedBy  []string // the features that use it
	Outputs []string // the outputs that it is
}

// Explain returns the plan for those outputs (nil for the pipeline's own), if batches
// supply those features and have those columns in their context.
func (p *Pipeline) Explain(ctx context.Context, outputs, supplied, inContext []string) (*Plan, error) {
	reply, err := p.call(ctx, "explain", json.Members("outputs", json.If(outputs != nil, outputs), "supplied", supplied, "context", inContext), nil)
	if err != nil {
		return nil, err
	}
	var plan Plan
	return &plan, stdjson.Unmarshal([]byte(reply.String()), &plan)
}
