package host

import (
	"context"

	"github.com/skewless/skewless/core"
)

// private is an engine of one object's own, since what it has gathered cannot move to another.
// It takes no place in the pool, so a long fit holds up no call.
type private struct {
	*instance
	runtime     *Runtime
	ownsRuntime bool
	limits      Limits
	handles     []core.Handle // of the objects to release when it is freed
}

func newPrivate(ctx context.Context, options []Option) (*private, error) {
	s := settingsOf(options)
	rt, owned, err := runtimeFor(ctx, s)
	if err != nil {
		return nil, err
	}
	in, err := rt.spareOrNew(ctx)
	if err != nil {
		if owned {
			_ = rt.Close(ctx) // the first error is the one to report
		}
		return nil, publicError(err)
	}
	return &private{instance: in, runtime: rt, ownsRuntime: owned, limits: s.limits}, nil
}

// own has an object released when the engine is freed.
func (p *private) own(handle core.Handle) { p.handles = append(p.handles, handle) }

func (p *private) free(ctx context.Context) error {
	p.release(p.handles...)
	p.runtime.keepSpare(ctx, p.instance)
	if p.ownsRuntime {
		return p.runtime.Close(ctx)
	}
	return nil
}

// spareOrNew returns an instance outside the pool. Starting one takes longer than a small fit does, so the last is reused.
func (rt *Runtime) spareOrNew(ctx context.Context) (*instance, error) {
	rt.mu.Lock()
	in := rt.spare
	rt.spare = nil
	rt.mu.Unlock()
	if in != nil {
		return in, nil
	}
	return rt.newInstance(ctx)
}

// keepSpare takes back an instance whose objects have been released.
func (rt *Runtime) keepSpare(ctx context.Context, in *instance) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if rt.spare != nil || rt.closed || in.spent() {
		in.close(ctx)
		return
	}
	rt.spare = in
}

// closeSpare is called with the lock held. It reports whether there was a spare instance.
func (rt *Runtime) closeSpare(ctx context.Context) bool {
	if rt.spare == nil {
		return false
	}
	rt.spare.close(ctx)
	rt.spare = nil
	return true
}

// callerFunc makes a function a [core.Caller].
type callerFunc func(request string, payload []byte) (core.RawJSON, [][]byte, error)

func (f callerFunc) Call(request string, payload []byte) (core.RawJSON, [][]byte, error) {
	return f(request, payload)
}
