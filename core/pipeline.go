package core

import (
	"github.com/skewless/skewless/core/internal/pipeline/graph"
)

// LoadRequest reads the pipeline file in the payload.
//
//abi:serving
type LoadRequest struct {
	Limits Limits `json:"limits,omitzero"`
}

// LoadReply names a pipeline.
type LoadReply struct {
	Pipeline Handle `json:"pipeline"`
}

func (q *LoadRequest) answer(c *call) (LoadReply, error) {
	p, err := Load(c.payload, q.Limits)
	if err != nil {
		return LoadReply{}, err
	}
	return LoadReply{Pipeline: c.engine.keep(p)}, nil
}

func (c *call) pipeline(handle Handle) *Pipeline { return objectOf[*Pipeline](c, handle, "pipeline") }

// CheckSpecRequest fails if a pipeline file of that size would pass its limit. A host asks before it copies a large one.
//
//abi:serving
type CheckSpecRequest struct {
	Bytes  int    `json:"bytes"`
	Limits Limits `json:"limits,omitzero"`
}

func (q *CheckSpecRequest) answer(*call) error { return q.Limits.CheckSpec(q.Bytes) }

// DescribeRequest asks what a pipeline takes and gives.
//
//abi:serving
type DescribeRequest struct {
	Pipeline Handle   `json:"pipeline"`
	Outputs  []string `json:"outputs,omitzero"` // Outputs, features or inputs to describe in place of the pipeline's own outputs.
}

func (q *DescribeRequest) answer(c *call) (encoded[Description], error) {
	return c.pipeline(q.Pipeline).graph.Describe(q.Outputs)
}

// CallOptions change a transform. A validation or a plan with the same options is of that transform.
type CallOptions struct {
	// Outputs names outputs, features or inputs. Only what they need is read and computed.
	Outputs []string `json:"outputs,omitzero"`
	// Supplied names features that the batch holds already computed.
	Supplied []string `json:"supplied,omitzero"`
	// Context names the columns that are given once for the whole batch.
	Context []string `json:"context,omitzero"`
	// Layouts asks for outputs in other layouts than their own.
	Layouts Layouts `json:"layouts,omitzero"`
	// SkipInvalid leaves out the rows that break a rule. Without it they fail a transform.
	SkipInvalid bool `json:"skipInvalid,omitzero"`
	// AllowMissing lets missing numbers reach the outputs.
	AllowMissing bool `json:"allowMissing,omitzero"`
	// AllowInfinite lets infinities reach the outputs.
	AllowInfinite bool `json:"allowInfinite,omitzero"`
	// Warnings has a transform check the rules that are warnings too, and report them.
	Warnings bool `json:"warnings,omitzero"`
	// WideIDs makes every id an int64.
	WideIDs bool `json:"wideIds,omitzero"`
}

// Layouts gives a layout to each output that it names. The empty name stands for every output that is a list and,
// if its layout is "sparse", for every matrix.
//
//abi:type Record<string, "dense" | "ragged" | "padded" | "coo" | "sparse">
type Layouts []NamedLayout

// NamedLayout is one entry of [Layouts].
type NamedLayout struct{ Output, Layout string }

func (o *CallOptions) request(mode graph.Mode) graph.Request {
	request := graph.Request{
		Mode: mode, Outputs: o.Outputs, Supplied: o.Supplied, Context: o.Context, SkipInvalid: o.SkipInvalid,
		AllowMissing: o.AllowMissing, AllowInfinite: o.AllowInfinite, Warnings: o.Warnings, WideIDs: o.WideIDs,
	}
	for _, l := range o.Layouts {
		request.Layouts = append(request.Layouts, graph.NamedLayout(l))
	}
	return request
}

// ExplainRequest asks what a transform would do with each input and feature.
//
//abi:serving
type ExplainRequest struct {
	Pipeline Handle `json:"pipeline"`
	CallOptions
}

func (q *ExplainRequest) answer(c *call) (encoded[Plan], error) {
	return c.pipeline(q.Pipeline).graph.Explain(q.request(graph.Transform))
}

// TransformRequest opens a session that computes outputs. A batch replies with a [Report] if it broke any rule, and fails
// with one if a row is invalid and is not to be skipped. With skipInvalid, the marks are the int32 indexes of the rows kept.
//
//abi:serving
type TransformRequest struct {
	Pipeline Handle `json:"pipeline"`
	CallOptions
	// Tensors makes each output a feature of a tensor batch. Every slot of a dense float output becomes a dense float32
	// output of its own. All others are in the layout "coo", as float32 or int64.
	Tensors bool `json:"tensors,omitzero"`
}

func (q *TransformRequest) answer(c *call) (SessionReply, error) {
	p := c.pipeline(q.Pipeline)
	request := q.request(graph.Transform)
	switch {
	case !q.Tensors:
		return c.openRun(p, &request)
	case servingOnly:
		return SessionReply{}, noSuchMethod("tensors")
	}
	return c.openTensors(p, &request)
}

// ValidateRequest opens a session that checks every rule. A batch replies with a [Report] if it broke any.
// The marks are a byte for each row, which is 1 if the row is valid.
//
//abi:serving
type ValidateRequest struct {
	Pipeline Handle `json:"pipeline"`
	CallOptions
}

func (q *ValidateRequest) answer(c *call) (SessionReply, error) {
	request := q.request(graph.Validate)
	return c.openRun(c.pipeline(q.Pipeline), &request)
}

func (c *call) openRun(p *Pipeline, request *graph.Request) (SessionReply, error) {
	run, err := p.graph.NewRun(*request)
	if err != nil {
		return SessionReply{}, err
	}
	return c.openFor(p, runJob{run}), nil
}

// openFor makes a session of a job that reads a pipeline's inputs.
func (c *call) openFor(p *Pipeline, j job) SessionReply {
	return c.open(j, p.Columns(), p.graph.Limits)
}

// runJob validates or transforms.
type runJob struct{ *graph.Run }

func (j runJob) End() (batchReply, error) {
	report, err := j.Run.End()
	if report == nil {
		return batchReply{}, err
	}
	if err != nil {
		return batchReply{}, invalid(report)
	}
	return batchReply{report: report}, nil
}
