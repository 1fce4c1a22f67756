package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/host/train"
)

func init() { commands = append(commands, transformCommand) }

type transformFlags struct {
	output, format, kept string
	call                 *callFlags
	keepFormulas         bool
	onInvalid, engine    *choice
	data                 *dataFlags
}

func transformCommand() *cobra.Command {
	f := &transformFlags{}
	cmd := &cobra.Command{
		Use:   "transform PIPELINE DATA...",
		Short: "Compute a pipeline's outputs for each row",
		Long: `Transform writes the outputs of each row, in order: as JSON Lines on standard output, or in the
format that the file's name says: .parquet, .arrow, .arrows, .csv, .tsv, .jsonl, .json, .npy or
.tfrecord. The file appears only when it is whole. A row that breaks a rule fails the run, with
a report on all the data and status 1. Rules that are warnings are reported on standard error.` + dataHelp,
		Example: `  skewless transform pipeline.json train.csv -o features.parquet
  skewless transform pipeline.json test.csv --outputs x --on-invalid skip --kept rows.npy -o x.npy`,
		Args: needs("a pipeline file", "data"),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "write to this `FILE`")
	flags.StringVar(&f.format, "format", "", "write this `FORMAT`, whatever the file's name")
	flags.BoolVar(&f.keepFormulas, "keep-formulas", false, "in CSV, put no apostrophe before text that a spreadsheet would run, such as =1+1")
	flags.StringVar(&f.kept, "kept", "", "write to this `FILE` the index, from 0, of each row that was not skipped")
	f.call = addCallFlags(cmd)
	f.onInvalid = addOnInvalid(cmd)
	f.engine = addEngine(cmd)
	f.data = addDataFlags(cmd)
	return cmd
}

func addOnInvalid(cmd *cobra.Command) *choice {
	return addChoice(cmd, "on-invalid", "what to do about rows that break a rule", "fail", "skip")
}

func (f *transformFlags) run(cmd *cobra.Command, args []string) error {
	if f.kept != "" && samePath(f.kept, f.output) {
		return errors.New("--kept and --output name the same file")
	}
	ctx := cmd.Context()
	text, err := readPipeline(args[0], f.data.limits.Limits)
	if err != nil {
		return err
	}
	p, err := loadText(ctx, args[0], text, f.data.limits.Limits, engineOptions(f.engine, f.data.workers())...)
	if err != nil {
		return err
	}
	t := &transformation{pipeline: p, path: args[0], skip: f.onInvalid.value == "skip"}
	reading, slots, err := t.plan(ctx, f, text)
	if err != nil {
		return inPipeline(args[0], err)
	}
	r, err := f.data.open(args[1:], reading)
	if err != nil {
		return err
	}
	defer closeData(r)
	inputs := append(r.Files(), args[0])
	if err := errors.Join(refuseOverwrite(f.output, inputs...), refuseOverwrite(f.kept, inputs...)); err != nil {
		return err
	}
	t.out, err = createOutput(f.output, dataset.WriteOptions{Format: dataset.Format(f.format), Slots: slots, Verbatim: f.keepFormulas})
	if err != nil {
		return err
	}
	defer t.out.Abort()
	if f.kept != "" {
		t.kept, err = dataset.Create(f.kept, dataset.WriteOptions{})
		if err != nil {
			return err
		}
		defer t.kept.Abort()
	}
	label := "transforming"
	if isStandardOutput(f.output) && isTerminal(os.Stdout) {
		label = "" // a bar would be drawn among the rows
	}
	err = eachBlock(ctx, label, r, f.data.workers(), func(_ int, b *dataset.Block) (transformed, error) { return t.work(ctx, b) }, t.collect)
	if err != nil {
		return err
	}
	return t.finish(cmd)
}

// transformation is one run of transform.
type transformation struct {
	pipeline *host.Pipeline
	path     string
	options  []host.CallOption
	skip     bool

	out, kept *dataset.Writer
	tally     train.Tally
	refused   bool // a block was refused, so the rest are read only to complete the report
}

// transformed is the result of a block.
type transformed struct {
	part   *dataset.Part // nil if the block was refused
	kept   []int32       // nil unless invalid rows are skipped
	report *core.Report

	features *host.Features // which the part may point into
}

func (t *transformation) work(ctx context.Context, b *dataset.Block) (result transformed, err error) {
	options := t.options
	if t.skip {
		options = append([]host.CallOption{host.SkipInvalid(&result.kept)}, options...)
	}
	features, err := t.pipeline.TransformBatch(ctx, batchOf(b), options...)
	if invalid, ok := errors.AsType[*host.InvalidError](err); ok {
		return transformed{report: invalid.Report}, nil
	}
	if err != nil {
		return result, inPipeline(t.path, err)
	}
	result.report = &core.Report{Rows: features.Rows}
	if features.Report != nil {
		result.report = features.Report
	}
	record, err := features.Record()
	if err != nil {
		return result, err
	}
	defer record.Release()
	result.features = features
	result.part, err = t.out.Encode(record)
	return result, err
}

func (t *transformation) collect(b *dataset.Block, result transformed) error {
	first := t.tally.Rows
	t.tally.Add(b, result.report)
	t.refused = t.refused || result.part == nil
	if t.refused {
		return nil
	}
	defer result.features.Release()
	if err := t.out.Append(result.part); err != nil || t.kept == nil {
		return err
	}
	return t.kept.Write(keptRecord(first, result))
}

func (t *transformation) finish(cmd *cobra.Command) error {
	cmd.PrintErr(violationsText(&t.tally.Report))
	if t.refused {
		cmd.PrintErrln(refusal(&t.tally.Report, t.skip))
		return errBadData
	}
	if err := t.out.Close(); err != nil {
		return err
	}
	if t.tally.InvalidRows > 0 {
		cmd.PrintErrf("Skipped %d of %s.\n", t.tally.InvalidRows, counted(t.tally.Rows, "row"))
	}
	if t.kept != nil {
		return t.kept.Close()
	}
	return nil
}
