package host

import (
	"context"
	"errors"
	"slices"
)

// newInstance starts an instance outside the pool, but within the budget.
func (rt *Runtime) newInstance(ctx context.Context) (in *instance, err error) {
	in = &instance{backend: &nativeCore{}, pipelines: map[*version]*loaded{}}
	if rt.module != nil {
		in.backend, err = rt.module.instantiate(ctx, &rt.budget)
	}
	return in, err
}

// with lends work an instance of the pool. If that dies, work is tried once more on another,
// since earlier calls or concurrent ones may have been the cause.
func (rt *Runtime) with(ctx context.Context, work func(*instance) error) error {
	died, err := rt.lend(ctx, work)
	if died {
		_, err = rt.lend(ctx, work)
	}
	return err
}

func (rt *Runtime) lend(ctx context.Context, work func(*instance) error) (died bool, err error) {
	in, err := rt.acquire(ctx)
	if err != nil {
		return false, err
	}
	defer rt.release(ctx, in)
	err = work(in)
	if err == nil {
		return false, nil
	}
	return in.died(), publicError(err)
}

func (rt *Runtime) acquire(ctx context.Context) (*instance, error) {
	if !rt.takeFreePlace() {
		select {
		case rt.places <- struct{}{}:
		case <-rt.closing:
			return nil, ErrClosed
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return rt.occupy(ctx)
}

// acquireIfFree returns nil if every place is taken, or no instance can be had.
func (rt *Runtime) acquireIfFree(ctx context.Context) *instance {
	if !rt.takeFreePlace() {
		return nil
	}
	in, _ := rt.occupy(ctx)
	return in
}

func (rt *Runtime) freePlaces() int { return cap(rt.places) - len(rt.places) }

// occupy finds an instance for a place that has been taken.
func (rt *Runtime) occupy(ctx context.Context) (*instance, error) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	rt.running++
	in, err := rt.idleOrNew(ctx)
	if err != nil {
		rt.vacate()
	}
	return in, err
}

func (rt *Runtime) takeFreePlace() bool {
	select {
	case rt.places <- struct{}{}:
		return true
	default:
		return false
	}
}

// idleOrNew is called with the lock held. If the budget has no room for another instance, it waits for a busy one.
func (rt *Runtime) idleOrNew(ctx context.Context) (*instance, error) {
	for !rt.closed && ctx.Err() == nil {
		if last := len(rt.idle) - 1; last >= 0 {
			in := rt.idle[last]
			rt.idle = slices.Delete(rt.idle, last, last+1)
			return in, nil
		}
		in, others, err := rt.start(ctx)
		if refusal, ok := errors.AsType[*Error](err); !ok || refusal.Code != CodeLimit || others == 0 {
			return in, err
		}
		rt.await(ctx, func() bool { return len(rt.idle) > 0 || len(rt.all) < others || rt.closed })
	}
	if rt.closed {
		return nil, ErrClosed
	}
	return nil, ctx.Err()
}

// start adds an instance to the pool, and says how many it had to share the budget with. It lets go of the lock meanwhile.
func (rt *Runtime) start(ctx context.Context) (in *instance, others int, err error) {
	rt.mu.Unlock()
	rt.starting.Lock()
	defer rt.starting.Unlock()
	rt.mu.Lock()
	others = len(rt.all)
	rt.mu.Unlock()
	in, err = rt.newInstance(ctx)
	rt.mu.Lock()
	if err != nil {
		return nil, others, err
	}
	rt.all = append(rt.all, in)
	return in, others, nil
}

// await waits, with the lock held, until ready or the context ends.
func (rt *Runtime) await(ctx context.Context, ready func() bool) {
	defer context.AfterFunc(ctx, func() {
		rt.mu.Lock()
		defer rt.mu.Unlock()
		rt.changed.Broadcast()
	})()
	for !ready() && ctx.Err() == nil {
		rt.changed.Wait()
	}
}

func (rt *Runtime) vacate() {
	<-rt.places
	rt.running--
	rt.changed.Broadcast()
}

// release returns an instance to the pool or, if it is spent, replaces it unseen.
func (rt *Runtime) release(ctx context.Context, in *instance) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	for len(in.unloading) > 0 {
		versions := in.unloading
		in.unloading = nil
		rt.mu.Unlock()
		for _, v := range versions {
			in.unload(v)
		}
		rt.mu.Lock()
	}
	if in.spent() {
		rt.discard(ctx, in)
	} else {
		rt.idle = append(rt.idle, in)
	}
	rt.vacate()
}

func (rt *Runtime) discard(ctx context.Context, in *instance) {
	rt.all = slices.DeleteFunc(rt.all, func(other *instance) bool { return other == in })
	in.close(ctx)
}

// closeIdle closes the spare instance, or else the one that has been idle longest.
func (rt *Runtime) closeIdle() bool {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if rt.closeSpare(context.Background()) {
		return true
	}
	if len(rt.idle) == 0 {
		return false
	}
	rt.discard(context.Background(), rt.idle[0])
	rt.idle = slices.Delete(rt.idle, 0, 1)
	return true
}

// forget frees a pipeline in every instance: in the idle ones now, and in the others when they return.
func (rt *Runtime) forget(ctx context.Context, v *version) {
	rt.mu.Lock()
	for _, in := range rt.all {
		in.unloading = append(in.unloading, v)
	}
	var taken []*instance
	for len(rt.idle) > 0 && rt.takeFreePlace() { // if no place is free, calls are about to take the rest
		taken = append(taken, rt.idle[0])
		rt.idle = slices.Delete(rt.idle, 0, 1)
		rt.running++
	}
	rt.mu.Unlock()
	for _, in := range taken {
		rt.release(ctx, in)
	}
}
