package host

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// adding is a pipeline whose two outputs are both n plus the offset.
func adding(offset int) []byte {
	return fmt.Appendf(nil, `{"skewless": 1, "inputs": {"n": {"type": "float32"}}, "outputs": ["a", "b"], "features": {
		"a": {"op": "rescale", "input": "n", "scale": 1, "offset": %d},
		"b": {"op": "standardize", "input": "n", "mean": %d, "std": 1}}}`, offset, -offset)
}

func zeroRows(n int) Batch { return CSV([]byte("n\n" + strings.Repeat("0\n", n))) }

func startRuntime(t testing.TB, options ...Option) (*Runtime, *Pipeline) {
	t.Helper()
	rt, err := NewRuntime(t.Context(), options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := rt.Close(context.Background()); err != nil || rt.MemoryUsed() != 0 {
			t.Errorf("Close gave %v and left %d bytes", err, rt.MemoryUsed())
		}
	})
	p, err := rt.Load(t.Context(), adding(1))
	if err != nil {
		t.Fatal(err)
	}
	return rt, p
}

// offsetServed returns the one offset that a call added to every value.
func offsetServed(ctx context.Context, p *Pipeline, b Batch) (int, error) {
	features, err := p.TransformBatch(ctx, b)
	if err != nil {
		return 0, err
	}
	values := slices.Concat(features.Get("a").Float32s, features.Get("b").Float32s)
	if slices.Min(values) != slices.Max(values) {
		return 0, fmt.Errorf("one call mixed the offsets %v and %v", slices.Min(values), slices.Max(values))
	}
	return int(values[0]), nil
}

func requireServes(t testing.TB, p *Pipeline, want int) {
	t.Helper()
	if got, err := offsetServed(t.Context(), p, zeroRows(3)); got != want || err != nil {
		t.Errorf("got the offset %d (%v), want %d", got, err, want)
	}
}

// holdInstance starts a call that stays in flight until it is let go.
func holdInstance(p *Pipeline) (letGo func() error) {
	entered := make(chan struct{})
	release := make(chan struct{})
	done := make(chan error)
	go func() {
		done <- p.with(context.Background(), func(in *instance, v *version) error {
			close(entered)
			<-release
			_, _, err := in.Call(`{"method": "release"}`, nil)
			return err
		})
	}()
	<-entered
	return func() error { close(release); return <-done }
}

func inBothEngines(t *testing.T, test func(t *testing.T, options ...Option)) {
	t.Run("wazero", func(t *testing.T) { test(t) })
	t.Run("native", func(t *testing.T) { test(t, Native()) })
}

func TestReloadUnderLoadFailsAndMixesNoCall(t *testing.T) {
	inBothEngines(t, func(t *testing.T, options ...Option) {
		_, p := startRuntime(t, append(options, MaxInstances(3))...)
		var reloaded atomic.Int64
		var callers sync.WaitGroup
		const last = 40
		for range 5 {
			callers.Go(func() {
				for rows, got := zeroRows(1000), 0; got != last && !t.Failed(); {
					least := int(reloaded.Load())
					var err error
					got, err = offsetServed(t.Context(), p, rows)
					if err != nil || got < least {
						t.Errorf("got the offset %d (%v) after %d was loaded", got, err, least)
					}
				}
			})
		}
		for offset := 2; offset <= last && !t.Failed(); offset++ {
			if err := p.Reload(t.Context(), []byte("{")); err == nil {
				t.Error("a broken pipeline was loaded")
			}
			if err := p.Reload(t.Context(), adding(offset)); err != nil {
				t.Error(err)
			}
			reloaded.Store(int64(offset))
		}
		callers.Wait()
	})
}

func TestReloadFreesWhatItReplaces(t *testing.T) {
	rt, p := startRuntime(t, MaxInstances(1))
	for offset := range 50 {
		if err := p.Reload(t.Context(), adding(offset)); err != nil {
			t.Fatal(err)
		}
		requireServes(t, p, offset)
	}
	if n := len(rt.all[0].pipelines); n != 1 {
		t.Errorf("the instance holds %d pipelines, want 1", n)
	}
}

// expiring is a context that ends after it has been asked some number of times.
type expiring struct {
	context.Context
	left atomic.Int64
}

func (c *expiring) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancelledCallLeavesThePipelineWorking(t *testing.T) {
	inBothEngines(t, func(t *testing.T, options ...Option) {
		_, p := startRuntime(t, append(options, MaxInstances(1))...)
		for _, checks := range []int64{0, 2} { // before the batch, and in the middle of it
			ctx := &expiring{Context: t.Context()}
			ctx.left.Store(checks)
			if _, err := p.TransformBatch(ctx, zeroRows(500_000)); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v, want a cancellation", err)
			}
			requireServes(t, p, 1)
		}

		letGo := holdInstance(p)
		waiting, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		if _, err := p.TransformBatch(waiting, zeroRows(1)); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a call that waited for an instance gave %v", err)
		}
		if err := letGo(); err != nil {
			t.Error(err)
		}
		requireServes(t, p, 1)
	})
}

func TestCloseWaitsForCallsInFlight(t *testing.T) {
	for _, closeRuntime := range []bool{false, true} {
		rt, p := startRuntime(t)
		closing := p.Close
		if closeRuntime {
			closing = rt.Close
		}
		letGo := holdInstance(p)
		closed := make(chan error, 1)
		go func() { closed <- closing(context.Background()) }()
		for err := error(nil); !errors.Is(err, ErrClosed); {
			_, err = p.TransformBatch(t.Context(), zeroRows(1))
			if err != nil && !errors.Is(err, ErrClosed) {
				t.Fatal(err)
			}
		}
		time.Sleep(10 * time.Millisecond)
		if len(closed) > 0 {
			t.Error("Close returned during a call")
		}
		if err := errors.Join(letGo(), <-closed); err != nil {
			t.Error(err)
		}
	}
}

func TestKilledInstanceIsReplacedUnseen(t *testing.T) {
	rt, p := startRuntime(t, MaxInstances(2))
	var callers sync.WaitGroup
	for range 3 {
		killed := rt.idle[len(rt.idle)-1]
		if err := killed.backend.(*guest).module.CloseWithExitCode(t.Context(), 2); err != nil {
			t.Fatal(err)
		}
		for range 3 {
			callers.Go(func() { requireServes(t, p, 1) })
		}
		callers.Wait()
		if slices.Contains(rt.all, killed) {
			t.Error("the killed instance is still in the pool")
		}
	}
}

func TestMemoryBudget(t *testing.T) {
	isLimit := func(err error) bool {
		refusal, ok := errors.AsType[*Error](err)
		return ok && refusal.Code == CodeLimit
	}
	if _, err := NewRuntime(t.Context(), MemoryBudget(1<<20)); !isLimit(err) {
		t.Errorf("a budget too small for one instance gave %v", err)
	}

	const budget = 24 << 20
	rt, p := startRuntime(t, MemoryBudget(budget))
	huge := fmt.Appendf(nil, `{"skewless": 1, "inputs": {"s": {"type": "string", "default": "%s"}}}`, strings.Repeat("x", budget/2))
	if _, err := rt.Load(t.Context(), huge); !isLimit(err) {
		t.Errorf("a pipeline past the budget gave %v", err)
	}
	requireServes(t, p, 1)
	if rt.MemoryUsed() > budget {
		t.Errorf("%d bytes are used", rt.MemoryUsed())
	}
}

func TestCallersShareTheInstancesThatTheBudgetAllows(t *testing.T) {
	one, p := startRuntime(t)
	requireServes(t, p, 1)
	rt, p := startRuntime(t, MaxInstances(4), MemoryBudget(one.MemoryUsed()*5/4))
	letGo := holdInstance(p)
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() { requireServes(t, p, 1) })
	}
	time.Sleep(50 * time.Millisecond)
	if err := letGo(); err != nil {
		t.Error(err)
	}
	callers.Wait()
	if len(rt.all) != 1 {
		t.Errorf("there are %d instances, want 1", len(rt.all))
	}
}

func TestThousandPipelinesTakeUnder256MB(t *testing.T) {
	held := func() uint64 {
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		return memory.HeapAlloc // the instances' memory is part of it
	}
	before := held()
	rt, _ := startRuntime(t, MaxInstances(2))
	pipelines := make([]*Pipeline, 1000)
	for i := range pipelines {
		var err error
		pipelines[i], err = rt.Load(t.Context(), adding(i))
		if err != nil {
			t.Fatal(err)
		}
	}
	for range 2 { // holding each instance in turn makes the other serve every pipeline
		letGo := holdInstance(pipelines[0])
		for i, p := range pipelines {
			requireServes(t, p, i)
		}
		if err := letGo(); err != nil {
			t.Fatal(err)
		}
		slices.Reverse(rt.idle)
	}
	used := int64(held() - before)
	t.Logf("%d MB, of which %d in the instances", used/1e6, rt.MemoryUsed()/1e6)
	if used > 256e6 {
		t.Error("that is over 256 MB")
	}
	runtime.KeepAlive(pipelines)
}

// With -cpu 1,2 this compares two callers with one.
func BenchmarkCallers(b *testing.B) {
	_, p := startRuntime(b, MaxInstances(runtime.GOMAXPROCS(0)))
	rows := zeroRows(1024)
	b.ResetTimer()
	b.RunParallel(func(next *testing.PB) {
		for next.Next() {
			if _, err := p.TransformBatch(b.Context(), rows); err != nil {
				b.Error(err)
			}
		}
	})
}
