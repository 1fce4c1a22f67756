package host

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"github.com/skewless/skewless/core"
)

// Limits are the sizes past which work is refused. A zero field keeps its default.
type Limits = core.Limits

// Option sets up a [Runtime], or the one that [Load] uses.
type Option func(*settings)

type settings struct {
	native       bool
	module       []byte
	cacheDir     string
	maxInstances int
	memoryBudget int64
	limits       Limits
}

// Native runs the core in this process, and not in the module. The results are the same bits.
func Native() Option { return func(s *settings) { s.native = true } }

// Module runs another build of skewless.wasm than the embedded one, if its interface version is this host's.
func Module(wasm []byte) Option { return func(s *settings) { s.module = append([]byte{}, wasm...) } }

// CacheDir keeps the compiled module in a directory, which makes the next process start sooner.
func CacheDir(dir string) Option { return func(s *settings) { s.cacheDir = dir } }

// MaxInstances bounds the calls that run at once; others wait. A call on a large record also uses the instances that are free.
// The default is GOMAXPROCS.
func MaxInstances(n int) Option { return func(s *settings) { s.maxInstances = n } }

// MemoryBudget bounds the memory of all the module's instances together. The default is 2 GiB.
func MemoryBudget(bytes int64) Option { return func(s *settings) { s.memoryBudget = bytes } }

// WithLimits changes the limits.
func WithLimits(limits Limits) Option { return func(s *settings) { s.limits = limits } }

func settingsOf(options []Option) *settings {
	s := &settings{}
	for _, option := range options {
		option(s)
	}
	return s
}

// Runtime is one compiled module and a bounded pool of its instances, which any number of
// pipelines share. It is safe for concurrent use.
type Runtime struct {
	module *compiledModule // nil if the runtime is native
	budget budget
	limits Limits

	// A call holds a place in this channel, which serves those who wait in order: none starves under load.
	places   chan struct{}
	closing  chan struct{}
	starting sync.Mutex // instances start one at a time, so that two cannot each take half of what is left

	mu      sync.Mutex
	changed sync.Cond // an instance was returned, or a waiter's context ended
	all     []*instance
	idle    []*instance // most recently used last
	spare   *instance   // an empty one outside the pool, for the next fit or statistics
	running int
	closed  bool
}

// NewRuntime compiles the module, unless this process already has.
func NewRuntime(ctx context.Context, options ...Option) (*Runtime, error) {
	return newRuntime(ctx, settingsOf(options))
}

func newRuntime(ctx context.Context, s *settings) (_ *Runtime, err error) {
	if s.maxInstances < 0 || s.memoryBudget < 0 {
		return nil, &Error{Code: CodeUsage, Message: "MaxInstances and MemoryBudget cannot be negative"}
	}
	if s.native && s.module != nil {
		return nil, &Error{Code: CodeUsage, Message: "Native runs no module, so it cannot go with Module"}
	}
	places := cmp.Or(s.maxInstances, runtime.GOMAXPROCS(0))
	rt := &Runtime{places: make(chan struct{}, places), closing: make(chan struct{}), limits: s.limits}
	rt.changed.L = &rt.mu
	rt.budget.limit = s.memoryBudget
	rt.budget.reclaim = rt.closeIdle
	if rt.budget.limit == 0 {
		rt.budget.limit = 2 << 30
	}
	if s.native {
		return rt, nil
	}
	rt.module, err = compile(ctx, s)
	if err != nil {
		return nil, err
	}
	// Starting an instance checks the module's version.
	if err := rt.with(ctx, func(*instance) error { return nil }); err != nil {
		rt.module.close(ctx)
		return nil, err
	}
	return rt, nil
}

// shared holds the native and the wazero runtime of callers who did not make their own.
var shared struct {
	sync.Mutex
	runtimes [2]*Runtime
}

// runtimeFor returns the process's shared runtime if the options allow, and else a new one that the caller owns.
func runtimeFor(ctx context.Context, s *settings) (rt *Runtime, owned bool, err error) {
	if s.module != nil || s.cacheDir != "" || s.maxInstances != 0 || s.memoryBudget != 0 {
		rt, err = newRuntime(ctx, s)
		return rt, true, err
	}
	shared.Lock()
	defer shared.Unlock()
	slot := &shared.runtimes[0]
	if s.native {
		slot = &shared.runtimes[1]
	}
	if *slot == nil {
		*slot, err = newRuntime(ctx, &settings{native: s.native})
	}
	return *slot, false, err
}

// MemoryUsed returns the bytes that the module's instances hold.
func (rt *Runtime) MemoryUsed() int64 { return rt.budget.used.Load() }

// Close waits for calls in flight, unless the context ends first, then frees the instances.
// The runtime's pipelines can no longer be used.
func (rt *Runtime) Close(ctx context.Context) error {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if !rt.closed {
		rt.closed = true
		close(rt.closing)
	}
	rt.changed.Broadcast()
	rt.await(ctx, func() bool { return rt.running == 0 })
	if rt.running > 0 {
		return ctx.Err()
	}
	for _, in := range rt.idle {
		in.close(ctx)
	}
	rt.closeSpare(ctx)
	rt.all = nil
	rt.idle = nil
	if rt.module != nil {
		rt.module.close(ctx)
	}
	return nil
}
