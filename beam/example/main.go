// Example fits a spec on CSV files and transforms them, on any Beam runner.
package main

import (
	"context"
	"flag"
	"log"
	"os"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/local"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/textio"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/x/beamx"

	skewbeam "github.com/skewless/skewless/beam"
)

var (
	specFile = flag.String("spec", "spec.json", "the spec to fit")
	input    = flag.String("input", "train.csv", "a pattern of CSV files")
	header   = flag.String("header", "", "the first line of each file")
	output   = flag.String("output", ".", "the directory for pipeline.json and features.jsonl")
)

func main() {
	flag.Parse()
	beam.Init()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	spec, err := os.ReadFile(*specFile)
	if err != nil {
		return err
	}
	job, s := beam.NewPipelineWithRoot()
	rows := textio.Read(s, *input)
	format := skewbeam.Format{Header: *header}
	pipeline, err := skewbeam.Fit(s, string(spec), rows, format, skewbeam.FitOptions{})
	if err != nil {
		return err
	}
	features := skewbeam.Transform(s, pipeline, rows, format, skewbeam.TransformOptions{})
	textio.Write(s, *output+"/pipeline.json", pipeline)
	textio.Write(s, *output+"/features.jsonl", features)
	return beamx.Run(ctx, job)
}
