package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/host"
)

func init() { commands = append(commands, typesCommand) }

func typesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "types PIPELINE",
		Short: "Write TypeScript types for a pipeline's inputs and outputs",
		Long: `Types writes two TypeScript interfaces for a fitted pipeline: Row, which it reads, and Outputs,
which it gives. Pass them to load, as in: await load<Row, Outputs>(spec).`,
		Example: "  skewless types pipeline.json -o pipeline.types.ts",
		Args:    cobra.MatchAll(needs("a pipeline file"), cobra.MaximumNArgs(1)),
	}
	output := cmd.Flags().StringP("output", "o", "", "write to this `FILE`, and not to standard output")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := refuseOverwrite(*output, args[0]); err != nil {
			return err
		}
		text, err := readPipeline(args[0], batch.DefaultLimits)
		if err != nil {
			return err
		}
		p, err := host.Load(cmd.Context(), text, host.Native())
		if err != nil {
			return inPipeline(args[0], err)
		}
		description, err := p.Describe(cmd.Context())
		if err != nil {
			return err
		}
		if len(description.Unfitted) > 0 {
			return &host.Error{Code: host.CodeUsage, File: args[0], Hint: `Run "skewless fit" first.`,
				Message: "the outputs' types are not known until these are fitted: " + listed(description.Unfitted)}
		}
		loaded, err := core.Load(text, core.Limits{})
		if err != nil {
			return err
		}
		return writeResult(*output, fmt.Appendf(nil, typesFile, description.Fingerprint, rowMembers(loaded.Inputs()), outputMembers(description.Outputs)))
	}
	return cmd
}

const typesFile = `// Written by "skewless types" for the pipeline %s.

/** A row that the pipeline reads. */
export interface Row {
%s}

/** What transform gives for a batch. */
export interface Outputs {
%s}
`

// typeScript has, for each type of value, what a row may hold and the array that a result comes in.
var typeScript = map[string]struct{ value, array string }{
	"float32":   {"number", "Float32Array"},
	"float64":   {"number", "Float64Array"},
	"int32":     {"number", "Int32Array"},
	"int64":     {"number | bigint", "BigInt64Array"},
	"uint64":    {"number | bigint", "BigUint64Array"},
	"bool":      {"boolean", "Uint8Array"},
	"timestamp": {"Date | string | number", "BigInt64Array"},
	"string":    {"string", "(string | null)[]"},
}

func rowMembers(inputs []core.Input) string {
	// Several inputs may read one column, which is then required if any of them is.
	required := map[string]bool{}
	for _, in := range inputs {
		required[in.Column] = required[in.Column] || in.Required && !in.Training
	}
	var members strings.Builder
	for _, in := range inputs {
		if isRequired, unwritten := required[in.Column]; unwritten {
			members.WriteString(member(in.Column, !isRequired, inputType(in, isRequired)))
			delete(required, in.Column)
		}
	}
	return members.String()
}

func inputType(in core.Input, required bool) string {
	t := typeScript[in.Type.Name].value
	if in.Coerce {
		t += " | number | bigint | boolean"
	}
	switch {
	case in.Dictionary:
		t = "Readonly<Record<string, number | string | boolean | null>>"
	case !in.Type.Scalar:
		t = "readonly (" + t + " | null)[]"
		if in.Type.Name != "string" {
			t += " | " + typeScript[in.Type.Name].array
		}
		if in.Separator != "" {
			t += " | string"
		}
	}
	if !required {
		t += " | null | undefined"
	}
	return t
}

func outputMembers(outputs []host.NodeInfo) string {
	var members strings.Builder
	for _, out := range outputs {
		array := typeScript[out.Type].array
		width := "number"
		if !out.List {
			width = strconv.Itoa(out.Width)
		}
		shape := "shape: [rows: number, width: " + width + "]"
		fields := map[string]string{
			"ragged": "values: " + array + "; rowSplits: Int32Array",
			"padded": "data: " + array + "; " + shape + "; lengths: Int32Array",
			"coo":    "indices: BigInt64Array; values: " + array + "; shape: [rows: number, width: number]",
			"sparse": "indices: BigInt64Array; values: " + array + "; rowSplits: Int32Array; shape: [rows: number, width: number]",
		}[out.Layout]
		dense := "data: " + array + "; " + shape
		if out.Type != "string" && !strings.HasPrefix(out.Type, "float") {
			dense += "; missing?: Uint8Array"
		}
		// An output that needs a training input is absent from a batch that lacks it.
		members.WriteString(member(out.Name, out.Training, "{ "+cmp.Or(fields, dense)+" }"))
	}
	return members.String()
}

var identifier = regexp.MustCompile(`^[A-Za-z_$][\w$]*$`)

// member writes a property. Any name but a plain one is a string literal, so it stays text.
func member(name string, optional bool, t string) string {
	if !identifier.MatchString(name) {
		quoted, _ := json.Marshal(name) // a string cannot fail
		name = string(quoted)
	}
	if optional {
		name += "?"
	}
	return "  " + name + ": " + t + ";\n"
}
