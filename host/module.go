package host

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/wasm"
)

// processCache makes the runtimes of a process compile the embedded module once between them.
var processCache = sync.OnceValue(wazero.NewCompilationCache)

// compiling makes runtimes that start together wait for one compilation, which uses every core.
var compiling sync.Mutex

// compiledModule makes instances of the module.
type compiledModule struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	cache    wazero.CompilationCache // if it is this module's own
}

var exports = []string{"_initialize", "skewless_version", "skewless_inbox", "skewless_call", "skewless_feed", "skewless_feed_text"}

func compile(ctx context.Context, s *settings) (_ *compiledModule, err error) {
	m := &compiledModule{}
	config := wazero.NewRuntimeConfig()
	code := s.module
	if code == nil {
		// A supplied module stays out of this cache, so that its code is freed when it is replaced.
		code = wasm.Module
		config = config.WithCompilationCache(processCache())
	}
	if s.cacheDir != "" {
		m.cache, err = wazero.NewCompilationCacheWithDir(s.cacheDir)
		if err != nil {
			return nil, fmt.Errorf("skewless: opening the compilation cache: %w", err)
		}
		config = config.WithCompilationCache(m.cache)
	}
	m.runtime = wazero.NewRuntimeWithConfig(ctx, config)
	defer func() {
		if err != nil {
			m.close(ctx)
		}
	}()
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, m.runtime); err != nil {
		return nil, fmt.Errorf("skewless: %w", err)
	}
	compiling.Lock()
	defer compiling.Unlock()
	m.compiled, err = m.runtime.CompileModule(experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)), code)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, &Error{Code: CodeUsage, Message: "the module is not valid WebAssembly: " + err.Error()}
	}
	for _, name := range exports {
		if m.compiled.ExportedFunctions()[name] == nil {
			return nil, &Error{Code: CodeUsage, Message: "the module is not a skewless module: it does not export " + name}
		}
	}
	return m, nil
}

// instantiate starts an instance with no files, network, environment or arguments. Its clock stands
// still: with one that moves, the guest's collector falls behind and its memory grows without end.
func (m *compiledModule) instantiate(ctx context.Context, b *budget) (_ backend, err error) {
	memory := &linearMemory{budget: b}
	ctx = experimental.WithMemoryAllocator(context.WithoutCancel(ctx),
		experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return memory }))
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize").
		WithNanotime(func() int64 { return 1 }, 1).WithWalltime(func() (int64, int32) { return 1, 0 }, 1)
	defer func() {
		// wazero panics if a memory cannot have its first pages.
		if r := recover(); r != nil && !memory.refused {
			panic(r)
		}
		if memory.refused {
			err = errBudget(b)
		}
		if err != nil {
			memory.Free()
		}
	}()
	module, err := m.runtime.InstantiateModule(ctx, m.compiled, config)
	if err != nil {
		return nil, fmt.Errorf("skewless: starting the module: %w", err)
	}
	g := newGuest(module, memory)
	version, err := g.invoke(module.ExportedFunction("skewless_version"))
	if err == nil && version != core.Version {
		err = &Error{Code: CodeUsage, Message: fmt.Sprintf("the module has interface version %d, but this host runs version %d", version, core.Version)}
	}
	if err != nil {
		g.close(ctx)
		return nil, err
	}
	return g, nil
}

func (m *compiledModule) close(ctx context.Context) {
	_ = m.runtime.Close(ctx) // these hold nothing but memory
	if m.cache != nil {
		_ = m.cache.Close(ctx)
	}
}
