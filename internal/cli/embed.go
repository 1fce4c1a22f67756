package cli

import "github.com/spf13/cobra"

func init() { commands = append(commands, embedCommand) }

func embedCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "embed PIPELINE",
		Short: "Write a pipeline with the tables and time zones that it uses",
		Long: `Embed reads each table that is named by its "file", and the rules of each named time zone. It writes
one pipeline file that stands alone, as JavaScript needs it.`,
		Example: "  skewless embed pipeline.json -o public/pipeline.json",
		Args:    cobra.MatchAll(needs("a pipeline file"), cobra.MaximumNArgs(1)),
	}
	output := cmd.Flags().StringP("output", "o", "", "write to this `FILE`, and not to standard output")
	var limits limitsFlag
	limits.addTo(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		text, err := readPipeline(args[0], limits.Limits)
		if err == nil {
			_, err = describeText(cmd.Context(), args[0], text, limits.Limits)
		}
		if err != nil {
			return err
		}
		return writeResult(*output, text)
	}
	return cmd
}
