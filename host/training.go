package host

import (
	"cmp"
	"context"
	"errors"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/internal/zones"
)

// Infer drafts a spec for some batches. For files, see package train.
func Infer(ctx context.Context, data []Batch, o InferOptions, options ...Option) (_ *Draft, err error) {
	s, err := NewStatistics(ctx, nil, options...)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.Close(ctx)) }()
	for _, b := range data {
		if err := s.Add(ctx, b); err != nil {
			return nil, err
		}
	}
	return s.Infer(ctx, o)
}

// Fit learns a spec's missing parameters from some batches. For files, see package train.
func Fit(ctx context.Context, spec []byte, data []Batch, o FitOptions, options ...Option) (fitted *Fitted, err error) {
	engine, err := newPrivate(ctx, options)
	if err != nil {
		return nil, err
	}
	defer func() {
		failed := engine.free(ctx)
		if err == nil {
			err = failed
		}
	}()
	fitted, err = engine.fit(ctx, spec, data, o)
	return fitted, publicError(err)
}

func (p *private) fit(ctx context.Context, spec []byte, data []Batch, o FitOptions) (*Fitted, error) {
	if err := p.limits.CheckSpec(len(spec)); err != nil {
		return nil, err
	}
	spec, err := zones.Embed(spec)
	if err != nil {
		return nil, err
	}
	started, _, err := core.Ask(p, &core.FitRequest{FitOptions: o, Limits: p.limits}, spec)
	if err != nil {
		return nil, err
	}
	p.own(started.Fit)
	for {
		for i := range data {
			if err := p.feedOnce(ctx, &core.LearnRequest{Fit: started.Fit}, &data[i]); err != nil {
				return nil, err
			}
		}
		reply, attachments, err := core.Ask(p, &core.AdvanceRequest{Fit: started.Fit}, nil)
		if err != nil {
			return nil, err
		}
		if reply.Done {
			reply.Pipeline = attachments[0]
			return &reply.Fitted, nil
		}
	}
}

// feedOnce gives one batch to a session of its own.
func (p *private) feedOnce(ctx context.Context, request core.Request[core.SessionReply], b *Batch) error {
	if err := cmp.Or(ctx.Err(), b.check()); err != nil {
		return err
	}
	s, err := p.open(request, b)
	if err != nil {
		return err
	}
	defer p.release(s.handle)
	return p.run(ctx, s, b, nil)
}
