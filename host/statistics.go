package host

import (
	"context"
	"slices"
	"sync"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/internal/zones"
)

// Statistics gathers the statistics of batches: to describe them, to infer a spec,
// or to ask whether they have drifted. It is safe for concurrent use.
type Statistics struct {
	mu       sync.Mutex
	engine   *private // nil once it is closed
	handle   core.Handle
	session  *session
	pipeline []byte
}

// NewStatistics returns empty statistics. Given a pipeline file, they cover its inputs as
// it reads them. Given nil, they cover every column, with its type found from its values.
func NewStatistics(ctx context.Context, pipeline []byte, options ...Option) (*Statistics, error) {
	pipeline, err := zones.Embed(pipeline)
	if err != nil {
		return nil, err
	}
	engine, err := newPrivate(ctx, options)
	if err != nil {
		return nil, err
	}
	reply, _, err := core.Ask(engine, &core.StatisticsRequest{Limits: engine.limits}, pipeline)
	if err != nil {
		_ = engine.free(ctx) // the first error is the one to report
		return nil, publicError(err)
	}
	engine.own(reply.Statistics)
	return &Statistics{engine: engine, handle: reply.Statistics, pipeline: slices.Clone(pipeline)}, nil
}

func (s *Statistics) with(ctx context.Context, work func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.engine == nil {
		return ErrClosed
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return publicError(work())
}

// caller returns the statistics' engine, for one request at a time.
func (s *Statistics) caller(ctx context.Context) core.Caller {
	return callerFunc(func(request string, payload []byte) (reply core.RawJSON, attachments [][]byte, err error) {
		err = s.with(ctx, func() error {
			reply, attachments, err = s.engine.Call(request, payload)
			return err
		})
		return reply, attachments, err
	})
}

// Add counts a batch. If that fails, nothing of it has been counted.
func (s *Statistics) Add(ctx context.Context, b Batch) error {
	if err := b.check(); err != nil {
		return err
	}
	return s.with(ctx, func() (err error) {
		if s.session != nil && !s.session.suits(&b) {
			s.engine.release(s.session.handle)
			s.session = nil
		}
		if s.session == nil {
			s.session, err = s.engine.open(&core.GatherRequest{Statistics: s.handle}, &b)
			if err != nil {
				return err
			}
		}
		return s.engine.run(ctx, s.session, &b, nil)
	})
}

// Merge adds statistics that [Statistics.Save] wrote, in this process or any other runtime.
func (s *Statistics) Merge(ctx context.Context, saved []byte) error {
	_, _, err := core.Ask(s.caller(ctx), &core.MergeStatisticsRequest{Statistics: s.handle}, saved)
	return err
}

// Save returns a JSON file of the statistics. It holds values of the data: up to 32,768
// of each column or, if compact, the 1,024 or fewer that matter most.
func (s *Statistics) Save(ctx context.Context, compact bool) ([]byte, error) {
	reply, _, err := s.caller(ctx).Call(core.Encode(&core.SaveStatisticsRequest{Statistics: s.handle, Compact: compact}), nil)
	if err != nil {
		return nil, err
	}
	return []byte(reply), nil
}

// Summary describes each column.
func (s *Statistics) Summary(ctx context.Context) (*Summary, error) {
	saved, _, err := core.Ask(s.caller(ctx), &core.SaveStatisticsRequest{Statistics: s.handle, FiguresOnly: true}, nil)
	if err != nil {
		return nil, err
	}
	return &saved.Summary, nil
}

// DriftOptions say what to compare with, and how.
type DriftOptions struct {
	// Baseline is saved statistics, or a pipeline that carries them.
	// If nil, it is the pipeline that [NewStatistics] was given.
	Baseline []byte
	// Threshold is the least distance that counts as drift. Zero means 0.1.
	Threshold float64
}

// Drift compares the statistics with a baseline.
func (s *Statistics) Drift(ctx context.Context, o DriftOptions) (*Drift, error) {
	if o.Baseline == nil {
		o.Baseline = s.pipeline
	}
	request := &core.DriftRequest{Statistics: s.handle}
	if o.Threshold != 0 {
		request.Threshold = &o.Threshold
	}
	drift, _, err := core.Ask(s.caller(ctx), request, o.Baseline)
	return drift, err
}

// Infer drafts a spec for the data so far.
func (s *Statistics) Infer(ctx context.Context, o InferOptions) (*Draft, error) {
	draft, attachments, err := core.Ask(s.caller(ctx), &core.InferRequest{Statistics: s.handle, InferOptions: o}, nil)
	if err != nil {
		return nil, err
	}
	draft.Spec = attachments[0]
	return draft, nil
}

// Clear forgets all that has been gathered, as at the start of a new hour or day.
func (s *Statistics) Clear(ctx context.Context) error {
	_, _, err := core.Ask(s.caller(ctx), &core.ClearStatisticsRequest{Statistics: s.handle}, nil)
	return err
}

// Close frees the statistics. Closing them again does nothing.
func (s *Statistics) Close(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	engine := s.engine
	s.engine = nil
	if engine == nil {
		return nil
	}
	if s.session != nil {
		engine.own(s.session.handle)
	}
	return engine.free(ctx)
}
