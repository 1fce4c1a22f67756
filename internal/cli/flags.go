package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/host"
)

// choice is a flag that takes one of a few words, the first by default.
type choice struct {
	value string
	words []string
}

func addChoice(cmd *cobra.Command, name, usage string, words ...string) *choice {
	c := &choice{value: words[0], words: slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "" })}
	cmd.Flags().Var(c, name, usage)
	return c
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.words, "|") }

func (c *choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("expected %s", strings.Join(c.words, " or "))
	}
	c.value = word
	return nil
}

// limitsFlag is --limit NAME=N, which may be repeated.
type limitsFlag struct{ host.Limits }

func (l *limitsFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().Var(l, "limit", "change a limit: specBytes, recordBytes, columns, idsPerRow or outputBytes")
}

func (l *limitsFlag) String() string { return "" }
func (l *limitsFlag) Type() string   { return "NAME=N" }

func (l *limitsFlag) Set(setting string) error {
	name, number, _ := strings.Cut(setting, "=")
	n, err := strconv.Atoi(number)
	if err != nil {
		return fmt.Errorf("expected a name and a whole number, such as recordBytes=%d", 4*batch.DefaultLimits.RecordBytes)
	}
	return l.Limits.Set(name, n)
}

// callFlags are the flags that say what to compute. Validate takes them too, so that it passes only what transform will.
type callFlags struct {
	outputs, supplied           []string
	allowMissing, allowInfinite bool
}

func addCallFlags(cmd *cobra.Command) *callFlags {
	f := &callFlags{}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.outputs, "outputs", nil, "compute only the outputs, features or inputs of these `NAMES`")
	flags.StringSliceVar(&f.supplied, "supplied", nil, "take the features of these `NAMES` from the data, and do not compute them")
	flags.BoolVar(&f.allowMissing, "allow-missing", false, "let missing numbers reach the outputs, as NaN or null")
	flags.BoolVar(&f.allowInfinite, "allow-infinite", false, "let infinities reach the outputs")
	return f
}

func (f *callFlags) options() ([]host.CallOption, error) {
	if f.outputs != nil && len(f.outputs) == 0 {
		return nil, errors.New("--outputs needs at least one name")
	}
	var options []host.CallOption
	if f.outputs != nil {
		options = append(options, host.Outputs(f.outputs...))
	}
	if f.supplied != nil {
		options = append(options, host.Supplied(f.supplied...))
	}
	if f.allowMissing {
		options = append(options, host.AllowMissing())
	}
	if f.allowInfinite {
		options = append(options, host.AllowInfinite())
	}
	return options, nil
}

// loadPipeline reads a pipeline file, to be run natively unless the options say otherwise.
func loadPipeline(ctx context.Context, path string, limits host.Limits, options ...host.Option) (*host.Pipeline, error) {
	text, err := readPipeline(path, limits)
	if err != nil {
		return nil, err
	}
	return loadText(ctx, path, text, limits, options...)
}

// loadText is loadPipeline for a file that has been read.
func loadText(ctx context.Context, path string, text []byte, limits host.Limits, options ...host.Option) (*host.Pipeline, error) {
	if options == nil {
		options = []host.Option{host.Native()}
	}
	p, err := host.Load(ctx, text, append(options, host.WithLimits(limits))...)
	return p, inPipeline(path, err)
}

func addEngine(cmd *cobra.Command) *choice {
	return addChoice(cmd, "engine", "run the core in this process or as the module; the results are the same bytes", "native", "wasm")
}

// engineOptions returns the options of the engine that --engine names, for that many threads.
func engineOptions(engine *choice, threads int) []host.Option {
	options := []host.Option{host.MaxInstances(threads)}
	if engine.value == "native" {
		return append(options, host.Native())
	}
	// The cache saves compiling the module on each run. Without a place for it, that is all that is lost.
	cache, err := os.UserCacheDir()
	dir := filepath.Join(cache, "skewless", "compiled")
	if err != nil || os.MkdirAll(dir, 0o700) != nil {
		return options
	}
	return append(options, host.CacheDir(dir))
}
