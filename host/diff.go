package host

import (
	"cmp"
	"context"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/internal/zones"
)

// What changed between two pipelines. Package core documents the fields.
type (
	// Difference says what changed from an old pipeline to a new one.
	Difference = core.Difference
	// Change is one difference.
	Change = core.Change
	// Movement says how far an output moved.
	Movement = core.Movement
)

// Diff says what changed from one pipeline file to another: for callers, for the model, and
// in the outputs of some batches, of which there may be none. For files, see package train.
func Diff(ctx context.Context, before, after []byte, data []Batch, options ...Option) (difference *Difference, err error) {
	engine, err := newPrivate(ctx, options)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, engine.free(ctx)) }()
	difference, err = engine.diff(ctx, before, after, data)
	return difference, publicError(err)
}

func (p *private) diff(ctx context.Context, before, after []byte, data []Batch) (*Difference, error) {
	var handles [2]core.Handle
	for i, text := range [][]byte{before, after} {
		if err := p.limits.CheckSpec(len(text)); err != nil {
			return nil, err
		}
		text, err := zones.Embed(text)
		if err != nil {
			return nil, err
		}
		handles[i], err = p.load(&version{text: text, limits: p.limits})
		if err != nil {
			return nil, err
		}
		p.own(handles[i])
	}
	started, _, err := core.Ask(p, &core.DiffRequest{Old: handles[0], New: handles[1]}, nil)
	if err != nil {
		return nil, err
	}
	p.own(started.Comparison)
	for i := range data {
		for _, isNew := range []bool{false, true} {
			if err := p.feedOnce(ctx, &core.CompareRequest{Comparison: started.Comparison, New: isNew}, &data[i]); err != nil {
				return nil, err
			}
		}
	}
	difference, _, err := core.Ask(p, &core.DifferenceRequest{Comparison: started.Comparison}, nil)
	return difference, err
}
