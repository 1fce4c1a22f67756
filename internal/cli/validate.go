package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/host/train"
	"github.com/skewless/skewless/internal/json"
)

func init() { commands = append(commands, validateCommand) }

func validateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate PIPELINE DATA...",
		Short: "Check data against a pipeline's rules",
		Long: `Validate counts the rows that break each rule, and shows the first few. It exits with
status 1 if a rule that is an error is broken; warnings alone leave the status 0.` + dataHelp,
		Example: `  skewless validate pipeline.json test.csv
  skewless validate pipeline.json 'logs/*.jsonl.gz' --json`,
		Args: needs("a pipeline file", "data"),
	}
	asJSON := cmd.Flags().Bool("json", false, "write the report as JSON")
	engine := addEngine(cmd)
	data := addDataFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		p, err := loadPipeline(ctx, args[0], data.limits.Limits, engineOptions(engine, data.workers())...)
		if err != nil {
			return err
		}
		description, err := p.Describe(ctx)
		if err != nil {
			return err
		}
		r, err := data.open(args[1:], readingFor(description, nil))
		if err != nil {
			return err
		}
		defer closeData(r)
		var all train.Tally
		err = eachBlock(ctx, "validating", r, data.workers(), func(_ int, b *dataset.Block) (*host.Report, error) {
			report, err := p.ValidateBatch(ctx, batchOf(b))
			return report, inPipeline(args[0], err)
		}, func(b *dataset.Block, report *host.Report) error {
			all.Add(b, &report.Report)
			return nil
		})
		if err != nil {
			return err
		}
		text := violationsText(&all.Report) + verdict(&all.Report) + "\n"
		if *asJSON {
			text = json.Indent(all.JSON())
		}
		_, err = io.WriteString(cmd.OutOrStdout(), text)
		if err == nil && !all.OK() {
			return errBadData
		}
		return err
	}
	return cmd
}

// readingFor reads the columns of a pipeline's inputs and of features that the data may supply, but for those that are skipped.
func readingFor(description *host.Description, skipped map[string]bool) dataset.Options {
	var o dataset.Options
	needed := map[string]bool{}
	for _, input := range description.Inputs {
		o.Decode.Expected = append(o.Decode.Expected, input.Column)
		needed[input.Column] = needed[input.Column] || !skipped[input.Name]
	}
	for _, feature := range description.Features {
		needed[feature.Name] = needed[feature.Name] || !skipped[feature.Name]
	}
	o.Needed = func(column string) bool { return needed[column] }
	return o
}
