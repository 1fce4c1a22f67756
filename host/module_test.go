package host

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/wasm"
)

// probeModule assembles a module whose version is the given one plus what it can see: its environment variables,
// its arguments, and one if it has a descriptor past the standard three, as a directory or a socket would be.
func probeModule(version byte) []byte {
	sized := func(parts ...[]byte) []byte {
		body := slices.Concat(parts...)
		return append([]byte{byte(len(body)) | 0x80, byte(len(body) >> 7)}, body...)
	}
	section := func(id byte, items ...[]byte) []byte {
		return append([]byte{id}, sized([]byte{byte(len(items))}, slices.Concat(items...))...)
	}
	const i32, constant, call, drop, load, isZero, add, end = 0x7f, 0x41, 0x10, 0x1a, 0x28, 0x45, 0x6a, 0x0b
	var imported, exported [][]byte
	for _, name := range []string{"environ_sizes_get", "args_sizes_get", "fd_fdstat_get"} {
		imported = append(imported, slices.Concat(sized([]byte("wasi_snapshot_preview1")), sized([]byte(name)), []byte{0, 0}))
	}
	for _, name := range exports {
		exported = append(exported, append(sized([]byte(name)), 0, 3))
	}
	count := func(function byte) []byte {
		return []byte{constant, 0, constant, 4, call, function, drop, constant, 0, load, 2, 0, add}
	}
	return slices.Concat([]byte("\x00asm\x01\x00\x00\x00"),
		section(1, []byte{0x60, 2, i32, i32, 1, i32}, []byte{0x60, 0, 1, i32}),
		section(2, imported...), section(3, []byte{1}), section(5, []byte{0, 1}), section(7, exported...),
		section(10, sized([]byte{0, constant, version}, count(0), count(1), []byte{constant, 3, constant, 8, call, 2, isZero, add, end})))
}

func TestModuleSeesNoFilesSocketsOrEnvironment(t *testing.T) {
	t.Setenv("SETTING", "1")
	startsWith := func(module []byte) error {
		rt, err := NewRuntime(t.Context(), Module(module))
		if err != nil {
			return err
		}
		return rt.Close(t.Context())
	}
	if err := startsWith(probeModule(core.Version)); err != nil {
		t.Errorf("the probe saw something: %v", err)
	}

	// The probe does see all three where they are given.
	open := wazero.NewRuntime(t.Context())
	defer open.Close(t.Context())
	wasi_snapshot_preview1.MustInstantiate(t.Context(), open)
	module, err := open.InstantiateWithConfig(t.Context(), probeModule(0), wazero.NewModuleConfig().WithEnv("A", "1").WithArgs("a").WithFS(fstest.MapFS{}))
	if err != nil {
		t.Fatal(err)
	}
	if seen, err := module.ExportedFunction("skewless_version").Call(t.Context()); err != nil || seen[0] != 3 {
		t.Errorf("the probe saw %v (%v), want 3", seen, err)
	}
}

func TestUnsuitableModuleIsRefused(t *testing.T) {
	for want, module := range map[string][]byte{
		"interface version 42":   probeModule(42),
		"not valid WebAssembly":  nil,
		"not a skewless module:": []byte("\x00asm\x01\x00\x00\x00"),
	} {
		if _, err := NewRuntime(t.Context(), Module(module)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSuppliedModuleRunsAndIsCached(t *testing.T) {
	withCustomSection := slices.Concat(wasm.Module, []byte("\x00\x06\x04next!"))
	dir := t.TempDir()
	for range 2 {
		_, p := startRuntime(t, Module(withCustomSection), CacheDir(dir))
		requireServes(t, p, 1)
	}
	if entries, err := os.ReadDir(dir); len(entries) == 0 {
		t.Errorf("nothing was cached (%v)", err)
	}
}
