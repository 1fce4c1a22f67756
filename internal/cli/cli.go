// Package cli is the command line. The program in cmd/skewless and the Python package both run it.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/skewless/skewless/host"
)

// The exit statuses.
const (
	exitOK      = 0
	exitBadData = 1
	exitFailed  = 2
)

// errBadData ends a command that has already said which rule the data breaks.
var errBadData = errors.New("the data breaks a rule")

// commands holds a constructor for each command. A command's file adds its own in an init function.
var commands []func() *cobra.Command

// Run runs the command that the arguments name, and returns its exit status.
func Run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills at once
	// A closed pipe is then an error like any other, after which temporary files are removed.
	signal.Ignore(syscall.SIGPIPE)

	// The heap may grow by only a quarter between collections, which keeps a large one from doubling. A small one would then be
	// collected every few blocks, so it is padded with pages that are never touched, and that take no memory.
	defer debug.SetGCPercent(debug.SetGCPercent(25))
	defer runtime.KeepAlive(make([]byte, 160<<20))

	root := rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	located, _ := errors.AsType[*host.Error](err)
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errBadData):
		return exitBadData
	case errors.Is(err, syscall.EPIPE): // whoever was reading has had enough
		return exitFailed
	case errors.Is(err, context.Canceled):
		cmd.PrintErrln("skewless: interrupted")
		return exitFailed
	case located != nil && located.Code == host.CodeInvalid:
		cmd.PrintErrln("skewless:", err)
		return exitBadData
	}
	cmd.PrintErrln("skewless:", err)
	return exitFailed
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use: "skewless",
		Long: `skewless validates data and computes features from one pipeline file, with the same
bits here, in Go, in browsers and in edge workers.

The exit status is 0 if all is well, 1 if the data breaks a rule, and 2 for anything else.`,
		Example: `  skewless infer train.csv --label churned -o spec.json
  skewless fit spec.json train.csv -o pipeline.json
  skewless validate pipeline.json test.csv
  skewless transform pipeline.json test.csv -o features.parquet`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		root.Version = build.Main.Version
	}
	root.SetOut(&textWriter{out: os.Stdout})
	root.SetErr(&textWriter{out: os.Stderr})
	root.SetFlagErrorFunc(usageError)
	for _, command := range commands {
		cmd := command()
		if check := cmd.Args; check != nil {
			cmd.Args = func(cmd *cobra.Command, args []string) error { return usageError(cmd, check(cmd, args)) }
		}
		root.AddCommand(cmd)
	}
	return root
}

// usageError adds how a command is called to an error in its arguments.
func usageError(cmd *cobra.Command, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w\nUsage: %s\nSee \"%s --help\"", err, strings.TrimSuffix(cmd.UseLine(), " [flags]"), cmd.CommandPath())
}

// needs checks that a command has an argument for each of those things. It may have more.
func needs(things ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < len(things) {
			return fmt.Errorf("%s needs %s", cmd.Name(), strings.Join(things, " and "))
		}
		if first := slices.Index(args, "-"); first >= 0 && slices.Contains(args[first+1:], "-") {
			return errors.New("standard input can be read only once")
		}
		return nil
	}
}
