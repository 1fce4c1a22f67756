package cli

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/host/train"
)

func init() { commands = append(commands, validateCommand) }

type validateFlags struct {
	asJSON, strict bool
	call           *callFlags
	engine         *choice
	data           *dataFlags
}

func validateCommand() *cobra.Command {
	f := &validateFlags{}
	cmd := &cobra.Command{
		Use:   "validate PIPELINE DATA...",
		Short: "Check data against a pipeline's rules",
		Long: `Validate counts the rows that break each rule, and shows the first few. It exits with
status 1 if a rule that is an error is broken; warnings alone leave the status 0, unless --strict
is given. What it passes, transform with the same flags does not refuse.` + dataHelp,
		Example: `  skewless validate pipeline.json test.csv
  skewless validate pipeline.json 'logs/*.jsonl.gz' --json`,
		Args: needs("a pipeline file", "data"),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.asJSON, "json", false, "write the report as JSON")
	flags.BoolVar(&f.strict, "strict", false, "exit with status 1 if a rule that is only a warning is broken")
	f.call = addCallFlags(cmd)
	f.engine = addEngine(cmd)
	f.data = addDataFlags(cmd)
	return cmd
}

func (f *validateFlags) run(cmd *cobra.Command, args []string) error {
	report, err := f.validate(cmd.Context(), args[0], args[1:])
	if err != nil {
		return inPipeline(args[0], err)
	}
	if f.asJSON {
		err = writeJSON(cmd.OutOrStdout(), report)
	} else {
		_, err = io.WriteString(cmd.OutOrStdout(), violationsText(report)+verdict(report)+"\n")
	}
	switch {
	case err != nil:
		return err
	case !report.OK():
		return errBadData
	case f.strict && len(report.Violations) > 0:
		cmd.PrintErrln("skewless: with --strict, a warning fails the check.")
		return errBadData
	}
	return nil
}

func (f *validateFlags) validate(ctx context.Context, pipelineFile string, dataFiles []string) (*core.Report, error) {
	options, err := f.call.options()
	if err != nil {
		return nil, err
	}
	limits := f.data.limits.Limits
	text, err := readPipeline(pipelineFile, limits)
	if err != nil {
		return nil, err
	}
	p, err := loadText(ctx, pipelineFile, text, limits, engineOptions(f.engine, f.data.workers())...)
	if err != nil {
		return nil, err
	}
	loaded, err := core.Load(text, limits)
	if err != nil {
		return nil, err
	}
	columns := slices.Concat(loaded.Columns(), f.call.supplied)
	reading := dataset.Options{Decode: core.TextOptions{Expected: columns}, Needed: loaded.Needs(columns)}
	r, err := f.data.open(dataFiles, reading)
	if err != nil {
		return nil, err
	}
	defer closeData(r)
	var all train.Tally
	err = eachBlock(ctx, "validating", r, f.data.workers(), func(_ int, b *dataset.Block) (*host.Report, error) {
		report, err := p.ValidateBatch(ctx, batchOf(b), options...)
		return report, inPipeline(pipelineFile, err)
	}, func(b *dataset.Block, report *host.Report) error {
		all.Add(b, report)
		return nil
	})
	return &all.Report, err
}
