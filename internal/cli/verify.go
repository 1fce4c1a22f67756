package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

func init() { commands = append(commands, verifyCommand) }

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify PIPELINE",
		Short: "Check that an imported pipeline gives its source's results",
		Long: `Verify transforms the sample that a pipeline carries, and compares each cell with what the source
library gave. It exits with 1 if any differs. A pipeline has a sample if it was imported with --keep-sample.`,
		Example: "  skewless verify pipeline.json --engine wasm",
		Args:    cobra.MatchAll(needs("a pipeline file"), cobra.MaximumNArgs(1)),
	}
	engine := addEngine(cmd)
	var limits limitsFlag
	limits.addTo(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := loadPipeline(cmd.Context(), args[0], limits.Limits, engineOptions(engine, 1)...)
		if err != nil {
			return err
		}
		v, err := p.Verify(cmd.Context())
		if err != nil {
			return inPipeline(args[0], err)
		}
		verdict := "equal the source's"
		if v.LargestDifference > 0 {
			verdict = fmt.Sprintf("agree with the source's, to within %.1e", v.LargestDifference)
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s of %s %s.\n", counted(v.Cells, "cell"), counted(v.Rows, "row"), verdict)
		return err
	}
	return cmd
}
