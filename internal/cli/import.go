package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/importer"
)

func init() { commands = append(commands, importCommand) }

func importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Make a pipeline of a trained model, or of fitted preprocessing",
		Long: `Import writes a pipeline that gives the same outputs as its source. The file is what the Python
exporter wrote, serialized feature columns, a .keras model, or a TFX, YDF or tensor_forest schema.

It may also be a model: XGBoost's JSON or UBJSON, LightGBM's text, or the folder of YDF's or TF-DF's
boosted trees. The outputs are then "prediction", "probabilities" and "score". Anyone who can read
that pipeline has the model.

Whatever cannot be reproduced is refused, in one list. If the file has a sample of the source's
outputs, the import fails unless the pipeline gives them too.`,
		Example: `  skewless import fitted.json -o pipeline.json
  skewless import model.ubj --features features.json -o pipeline.json
  skewless import columns.json --weights weights.json --type user_id=int64 -o pipeline.json`,
		Args: cobra.MatchAll(needs("a file to import"), cobra.MaximumNArgs(1)),
	}
	var options importer.Options
	flags := cmd.Flags()
	output := flags.StringP("output", "o", "", "write the pipeline to this `FILE`")
	weights := flags.String("weights", "", "take the embeddings and linear model of feature columns from this `FILE`")
	feed := addChoice(cmd, "feed", "how TensorFlow was given its rows (default example)", "", "example", "sparse", "dense")
	flags.StringArrayVar(&options.Types, "type", nil, "state an input's type as `KEY=TYPE`, such as n=int64, 'v=float32[3]' or 'tags=string[]'")
	flags.BoolVar(&options.KeepSample, "keep-sample", false, `keep the sample's rows in the pipeline, for "skewless verify"`)
	features := flags.String("features", "", `put the model after the output "x" of this `+"`PIPELINE`")
	flags.BoolVar(&options.Sparse, "sparse", false, "the XGBoost model was trained on a sparse matrix, so a zero is missing")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if err := refuseOverwrite(*output, args[0], *weights, *features); err != nil {
			return err
		}
		options.Feed = feed.value
		if *weights != "" {
			options.Weights, err = os.ReadFile(*weights)
			if err != nil {
				return fileError(*weights, err)
			}
		}
		if *features != "" {
			options.Features, err = readPipeline(*features, host.Limits{})
			if err != nil {
				return err
			}
		}
		result, err := importer.File(args[0], options)
		if err != nil {
			return fileError(args[0], err)
		}
		for _, note := range result.Notes {
			cmd.PrintErrf("note: %s\n", note)
		}
		return writeResult(*output, result.Pipeline)
	}
	return cmd
}
