package host

import (
	"context"
	stdjson "encoding/json"
	"slices"
	"sync"

	"github.com/skewless/skewless/internal/json"
)

// private is an engine of one object's own, since what it has gathered cannot move to another.
type private struct {
	*instance
	runtime *Runtime // nil if it is shared
	limits  Limits
}

func newPrivate(ctx context.Context, options []Option) (*private, error) {
	s := settingsOf(options)
	rt, owned, err := runtimeFor(ctx, s)
	if err != nil {
		return nil, err
	}
	p := &private{limits: s.limits}
	if owned {
		p.runtime = rt
	}
	p.instance, err = rt.newInstance(ctx)
	if err != nil {
		p.instance = nil
		_ = p.free(ctx) // the first error is the one to report
		return nil, publicError(err)
	}
	return p, nil
}

func (p *private) free(ctx context.Context) error {
	if p.instance != nil {
		p.close(ctx)
	}
	if p.runtime == nil {
		return nil
	}
	return p.runtime.Close(ctx)
}

// Statistics gathers the statistics of batches: to describe them, to infer a spec,
// or to ask whether they have drifted. It is safe for concurrent use.
type Statistics struct {
	mu       sync.Mutex
	engine   *private // nil once it is closed
	handle   int
	session  *session
	pipeline []byte
}

// NewStatistics returns empty statistics. Given a pipeline file, they cover its inputs as
// it reads them. Given nil, they cover every column, with its type found from its values.
func NewStatistics(ctx context.Context, pipeline []byte, options ...Option) (*Statistics, error) {
	engine, err := newPrivate(ctx, options)
	if err != nil {
		return nil, err
	}
	reply, _, err := engine.call("statistics", json.Members("limits", engine.limits.JSON()), pipeline)
	if err != nil {
		_ = engine.free(ctx) // the first error is the one to report
		return nil, publicError(err)
	}
	return &Statistics{engine: engine, handle: handleOf(reply, "statistics"), pipeline: slices.Clone(pipeline)}, nil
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

func (s *Statistics) call(ctx context.Context, method string, args json.Value, payload []byte) (reply json.Value, attachments [][]byte, err error) {
	err = s.with(ctx, func() error {
		reply, attachments, err = s.engine.call(method, args.With("statistics", s.handle), payload)
		return err
	})
	return reply, attachments, err
}

func decodeReply[T any](reply json.Value, _ [][]byte, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	var result T
	return &result, stdjson.Unmarshal([]byte(reply.String()), &result)
}

// Add counts a batch. If that fails, nothing of it has been counted.
func (s *Statistics) Add(ctx context.Context, b Batch) error {
	if err := b.check(); err != nil {
		return err
	}
	return s.with(ctx, func() (err error) {
		if s.session != nil && !s.session.suits(b) {
			s.engine.release(s.session.handle)
			s.session = nil
		}
		if s.session == nil {
			s.session, err = s.engine.open("gather", json.Members("statistics", s.handle), b)
			if err != nil {
				return err
			}
		}
		_, err = s.engine.run(ctx, s.session, b, nil)
		return err
	})
}

// Merge adds statistics that [Statistics.Save] wrote, in this process or any other runtime.
func (s *Statistics) Merge(ctx context.Context, saved []byte) error {
	_, _, err := s.call(ctx, "mergeStatistics", noOptions, saved)
	return err
}

// Save returns a JSON file of the statistics. It holds values of the data: up to 32,768
// of each column or, if compact, the 1,024 or fewer that matter most.
func (s *Statistics) Save(ctx context.Context, compact bool) ([]byte, error) {
	reply, _, err := s.call(ctx, "saveStatistics", json.Members("compact", compact), nil)
	if err != nil {
		return nil, err
	}
	return []byte(reply.String()), nil
}

// Summary describes each column.
func (s *Statistics) Summary(ctx context.Context) (*Summary, error) {
	return decodeReply[Summary](s.call(ctx, "saveStatistics", json.Members("figuresOnly", true), nil))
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
	return decodeReply[Drift](s.call(ctx, "drift", json.Members("threshold", json.If(o.Threshold != 0, o.Threshold)), o.Baseline))
}

// Infer drafts a spec for the data so far.
func (s *Statistics) Infer(ctx context.Context, o InferOptions) (*Draft, error) {
	reply, attachments, err := s.call(ctx, "infer", json.Members("label", o.Label, "dateOrder", o.DateOrder, "decimal", o.Decimal), nil)
	draft, err := decodeReply[Draft](reply, nil, err)
	if err == nil {
		draft.Spec = attachments[0]
	}
	return draft, err
}

// Clear forgets all that has been gathered, as at the start of a new hour or day.
func (s *Statistics) Clear(ctx context.Context) error {
	_, _, err := s.call(ctx, "clearStatistics", noOptions, nil)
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
	return engine.free(ctx)
}
