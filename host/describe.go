package host

import (
	"context"

	"github.com/skewless/skewless/core"
)

// Describe returns the pipeline's inputs, features, outputs and fingerprint.
// Given names, it describes those as its outputs, as [Outputs] would give them.
func (p *Pipeline) Describe(ctx context.Context, outputs ...string) (*Description, error) {
	return ask(ctx, p, func(pipeline core.Handle) core.Request[Description] {
		return &core.DescribeRequest{Pipeline: pipeline, Outputs: outputs}
	})
}

// Explain returns the plan for those outputs (nil for the pipeline's own), if batches
// supply those features and have those columns in their context.
func (p *Pipeline) Explain(ctx context.Context, outputs, supplied, inContext []string) (*Plan, error) {
	options := core.CallOptions{Outputs: outputs, Supplied: supplied, Context: inContext}
	return ask(ctx, p, func(pipeline core.Handle) core.Request[Plan] {
		return &core.ExplainRequest{Pipeline: pipeline, CallOptions: options}
	})
}

// Verify transforms the sample that the pipeline carries, and compares each cell with what its source gave.
// If any differs, the error is an [*Error] with the code [CodeInvalid] that lists the first few.
func (p *Pipeline) Verify(ctx context.Context) (*Verification, error) {
	return ask(ctx, p, func(pipeline core.Handle) core.Request[Verification] {
		return &core.VerifyRequest{Pipeline: pipeline}
	})
}
