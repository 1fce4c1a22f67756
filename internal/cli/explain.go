package cli

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/skewless/skewless/host"
)

func init() { commands = append(commands, explainCommand) }

func explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain PIPELINE",
		Short: "Show what a pipeline reads, computes, shares and skips",
		Long: `Explain shows what a call would do with each input and feature. A feature is computed only if
an output needs it, and once however many use it. Two with the same definition share one result.`,
		Example: `  skewless explain pipeline.json
  skewless explain pipeline.json --outputs x --context age,plan --slots`,
		Args: cobra.MatchAll(needs("a pipeline file"), cobra.MaximumNArgs(1)),
	}
	flags := cmd.Flags()
	outputs := flags.StringSlice("outputs", nil, "plan for the outputs, features or inputs of these `NAMES`")
	supplied := flags.StringSlice("supplied", nil, "plan for batches that already hold the features of these `NAMES`")
	inContext := flags.StringSlice("context", nil, "plan for a context that gives the columns of these `NAMES` once a batch")
	slots := flags.Bool("slots", false, "list the name of each slot of each output")
	var limits limitsFlag
	limits.addTo(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := loadPipeline(cmd.Context(), args[0], limits.Limits)
		if err != nil {
			return err
		}
		plan, err := p.Explain(cmd.Context(), *outputs, *supplied, *inContext)
		if err != nil {
			return inPipeline(args[0], err)
		}
		description, err := p.Describe(cmd.Context())
		if err != nil {
			return err
		}
		var text strings.Builder
		writePlan(&text, plan)
		if *slots {
			writeSlots(&text, description.Outputs)
		}
		if len(description.Unfitted) > 0 {
			text.WriteString("\nNot yet fitted: " + listed(description.Unfitted) + ". Run \"skewless fit\".\n")
		}
		_, err = io.WriteString(cmd.OutOrStdout(), text.String()+"\nFingerprint: "+plan.Fingerprint+"\n")
		return err
	}
	return cmd
}

func writePlan(text *strings.Builder, plan *host.Plan) {
	rows := [][]string{{"NAME", "TYPE", "FROM", "PLAN"}}
	for _, node := range plan.Nodes {
		from := "input"
		if node.Op != "" {
			from = node.Op + "(" + listed(node.Inputs) + ")"
		}
		rows = append(rows, []string{node.Name, node.Type, from, planOf(node)})
	}
	writeTable(text, rows)
}

func planOf(node host.PlanNode) string {
	plan := node.Status
	if node.Status == "twin" {
		plan = "same as " + node.TwinOf
	}
	if node.Context {
		plan += " once a batch, from the context"
	}
	if len(node.UsedBy) > 1 {
		plan += "; shared by " + listed(node.UsedBy)
	}
	if len(node.Outputs) > 0 {
		plan += "; output " + listed(node.Outputs)
	}
	return plan
}

func writeSlots(text *strings.Builder, outputs []host.NodeInfo) {
	rows := [][]string{{"OUTPUT", "SLOT", "NAME"}}
	for _, out := range outputs {
		for i, slot := range out.Slots {
			rows = append(rows, []string{out.Name, fmt.Sprint(i), slot})
		}
	}
	text.WriteByte('\n')
	writeTable(text, rows)
}

// listed joins names, and counts those past the first few.
func listed(names []string) string {
	const most = 3
	if len(names) > most+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// oneLine keeps a cell's own tabs and line ends from passing for the table's.
var oneLine = strings.NewReplacer("\t", `\t`, "\n", `\n`, "\v", `\v`, "\f", `\f`)

// writeTable lines up rows of cells.
func writeTable(text *strings.Builder, rows [][]string) {
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = oneLine.Replace(cell)
		}
		_, _ = fmt.Fprintln(table, strings.Join(row, "\t")) // a builder cannot fail
	}
	_ = table.Flush()
}
