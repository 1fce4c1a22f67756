package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/host/train"
)

func init() { commands = append(commands, fitCommand) }

func fitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fit SPEC DATA...",
		Short: "Learn a spec's missing parameters from data",
		Long: `Fit learns what a spec leaves open, such as means, boundaries and vocabularies, and writes the
pipeline. Parameters that the spec already has are kept. The result does not depend on the number
of threads, or on how the rows are split into files.` + dataHelp,
		Example: `  skewless fit spec.json train.csv -o pipeline.json
  skewless fit spec.json 'train/*.parquet' --statistics -o pipeline.json
  skewless fit spec.json newer.csv --like pipeline.json -o refitted.json`,
		Args: needs("a spec", "data"),
	}
	output := cmd.Flags().StringP("output", "o", "", "write the pipeline to this `FILE`")
	statistics := cmd.Flags().Bool("statistics", false, "have the pipeline carry the statistics of its inputs, to measure drift against")
	like := cmd.Flags().String("like", "", "keep the slots of this older `PIPELINE`: its vocabularies and boundaries")
	onInvalid := addOnInvalid(cmd)
	data := addDataFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		spec, err := readPipeline(args[0], data.limits.Limits)
		if err != nil {
			return err
		}
		description, err := describeText(cmd.Context(), args[0], spec, data.limits.Limits)
		if err != nil {
			return err
		}
		reading := dataset.Options{Reread: true} // a fit may take several passes
		for _, input := range description.Inputs {
			reading.Decode.Expected = append(reading.Decode.Expected, input.Column)
		}
		r, err := data.open(args[1:], reading)
		if err != nil {
			return err
		}
		defer closeData(r)
		if err := refuseOverwrite(*output, r.Files()...); err != nil {
			return err
		}
		how := host.FitOptions{SkipInvalid: onInvalid.value == "skip", Statistics: *statistics}
		if *like != "" {
			old, err := readPipeline(*like, data.limits.Limits)
			if err != nil {
				return err
			}
			how.Like = string(old)
		}
		options, done := data.training("fitting", r)
		fitted, err := train.Fit(cmd.Context(), spec, r, how, options)
		done()
		if invalid, ok := errors.AsType[*host.InvalidError](err); ok {
			cmd.PrintErrln(violationsText(invalid.Report) + refusal(invalid.Report, how.SkipInvalid))
			return errBadData
		}
		if err != nil {
			return inPipeline(args[0], err)
		}
		if err := writeResult(*output, fitted.Pipeline); err != nil {
			return err
		}
		printFitted(cmd, fitted)
		if len(description.Unfitted) == 0 {
			cmd.PrintErrf("Read %s, but %s already has all its parameters, so they are unchanged.\n", counted(fitted.Rows, "row"), args[0])
		} else {
			cmd.PrintErrf("Fitted on %s.\n", counted(fitted.Rows, "row"))
		}
		return nil
	}
	return cmd
}

func describeText(ctx context.Context, path string, text []byte, limits host.Limits) (*host.Description, error) {
	p, err := loadText(ctx, path, text, limits)
	if err != nil {
		return nil, err
	}
	defer p.Close(ctx)
	return p.Describe(ctx)
}

func printFitted(cmd *cobra.Command, fitted *host.Fitted) {
	printNotes(cmd, fitted.Notes)
	if skipped := fitted.Skipped; skipped != nil {
		cmd.PrintErrf("%sSkipped %d of %s.\n", violationsText(skipped), skipped.InvalidRows, counted(skipped.Rows, "row"))
	}
}
