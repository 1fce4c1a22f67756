package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/host/train"
)

func init() { commands = append(commands, inferCommand) }

func inferCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "infer DATA...",
		Short: "Draft a spec from data",
		Long: `Infer reads all the data and drafts a spec: each column's type and rules, and features that end
in one matrix, "x". It says on standard error what it chose and why. Edit the draft, then fit it.` + dataHelp,
		Example: `  skewless infer train.csv --label churned -o spec.json`,
		Args:    needs("data"),
	}
	var choices host.InferOptions
	flags := cmd.Flags()
	output := flags.StringP("output", "o", "", "write the spec to this `FILE`")
	flags.StringVar(&choices.Label, "label", "", "the `COLUMN` to predict: it stays out of \"x\", and is not needed when serving")
	dateOrder := addChoice(cmd, "date-order", "whether 01/02/2024 has the day or the month first", "", "dmy", "mdy")
	decimal := addChoice(cmd, "decimal", "the decimal mark of numbers that can be read both ways, such as 1,234", "", ".", ",")
	data := addDataFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r, err := data.open(args, dataset.Options{})
		if err != nil {
			return err
		}
		defer closeData(r)
		if err := refuseOverwrite(*output, r.Files()...); err != nil {
			return err
		}
		choices.DateOrder = dateOrder.value
		choices.Decimal = decimal.value
		options, done := data.training("reading", r)
		draft, err := train.Infer(cmd.Context(), r, choices, options)
		done()
		if err != nil {
			return err
		}
		if err := writeResult(*output, draft.Spec); err != nil {
			return err
		}
		rows := [][]string{{"COLUMN", "TYPE", "TAKEN AS", "BECAUSE", "USE"}}
		for _, c := range draft.Columns {
			rows = append(rows, []string{c.Name, c.Type, c.Role, c.Why, c.Use})
		}
		var text strings.Builder
		writeTable(&text, rows)
		cmd.PrintErr(text.String())
		printNotes(cmd, draft.Notes)
		return nil
	}
	return cmd
}

func printNotes(cmd *cobra.Command, notes []host.Note) {
	for _, note := range notes {
		cmd.PrintErrln("note:", oneLine.Replace(note.Message))
	}
}
