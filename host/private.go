package host

import (
	"context"

	"github.com/skewless/skewless/core"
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

// callerFunc makes a function a [core.Caller].
type callerFunc func(request string, payload []byte) (core.RawJSON, [][]byte, error)

func (f callerFunc) Call(request string, payload []byte) (core.RawJSON, [][]byte, error) {
	return f(request, payload)
}
