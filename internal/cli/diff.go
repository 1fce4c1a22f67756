package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/host/train"
)

func init() { commands = append(commands, diffCommand) }

func diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD NEW [DATA...]",
		Short: "Say what changed between two pipelines",
		Long: `Diff says what changed for callers (inputs, rules, outputs) and for the model (slots, parameters).
With data, it also says how far each output moves. It exits with 1 if an output's slots changed, since
a model that was trained on the old ones would misread them.` + dataHelp,
		Example: `  skewless diff pipeline.json refitted.json
  skewless diff pipeline.json refitted.json test.csv --json`,
		Args: needs("the old pipeline", "the new one"),
	}
	asJSON := cmd.Flags().Bool("json", false, "write the result as JSON")
	data := addDataFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		difference, err := diffFiles(cmd, args, data)
		if err != nil {
			return err
		}
		text := []byte(differenceText(difference, len(args) > 2))
		if *asJSON {
			text, err = json.MarshalIndent(difference, "", "  ")
		}
		if err != nil {
			return err
		}
		if err := writeResult("", append(text, '\n')); err != nil {
			return err
		}
		if difference.SlotsChanged {
			return errBadData
		}
		return nil
	}
	return cmd
}

func diffFiles(cmd *cobra.Command, args []string, data *dataFlags) (*host.Difference, error) {
	var texts [2][]byte
	var reading dataset.Options
	for i, path := range args[:2] {
		text, err := readPipeline(path, data.limits.Limits)
		if err != nil {
			return nil, err
		}
		description, err := describeText(cmd.Context(), path, text, data.limits.Limits)
		if err != nil {
			return nil, err
		}
		texts[i] = text
		for _, input := range description.Inputs {
			reading.Decode.Expected = append(reading.Decode.Expected, input.Column)
		}
	}
	r, err := data.open(args[2:], reading)
	if err != nil {
		return nil, err
	}
	defer closeData(r)
	options, done := data.training("comparing", r)
	defer done()
	return train.Diff(cmd.Context(), texts[0], texts[1], r, options)
}

func differenceText(d *host.Difference, hasData bool) string {
	var text strings.Builder
	for _, section := range []struct{ concerns, title string }{{"callers", "For callers"}, {"model", "For the model"}} {
		heading := section.title + ":\n"
		for _, change := range d.Changes {
			if change.Concerns == section.concerns {
				fmt.Fprintf(&text, "%s  %s\n", heading, change.Message)
				heading = ""
			}
		}
	}
	if hasData {
		writeMovements(&text, d)
	}
	switch {
	case d.SlotsChanged:
		text.WriteString("The slots changed: a model that was trained on the old ones would misread them.")
	case len(d.Changes) > 0:
		text.WriteString("Every output keeps its slots.")
	default:
		text.WriteString("The pipelines mean the same.")
	}
	return text.String()
}

func writeMovements(text *strings.Builder, d *host.Difference) {
	fmt.Fprintf(text, "In %s:\n", counted(d.Rows, "row"))
	for _, refused := range []struct {
		rows int64
		who  string
	}{{d.NewlyInvalid, "only the new pipeline refuses"}, {d.NewlyValid, "only the old pipeline refuses"}, {d.BothInvalid, "both refuse"}} {
		if refused.rows > 0 {
			fmt.Fprintf(text, "  %s %s\n", refused.who, counted(refused.rows, "row"))
		}
	}
	for _, m := range d.Outputs {
		fmt.Fprintf(text, "  %q changes in %d of %s", m.Name, m.ChangedRows, counted(m.Rows, "row"))
		if m.Largest > 0 {
			fmt.Fprintf(text, ", by %.3g on average and %.3g at most", m.Mean, m.Largest)
		}
		if m.LargestSlot != "" && m.LargestSlot != m.Name {
			fmt.Fprintf(text, " (%q)", m.LargestSlot)
		}
		text.WriteByte('\n')
	}
}
