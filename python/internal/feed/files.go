package feed

import (
	"context"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/train"
	"github.com/skewless/skewless/importer"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/zones"
)

// The methods here are not the core's, since they read files.

// importDescription attaches the pipeline that the importer makes of a description.
func importDescription(args json.Value, description []byte) (Answer, error) {
	options := importer.Options{Dir: args.Get("dir").Text(), KeepSample: args.Get("keepSample").True()}
	result, err := importer.Import(description, options)
	if err != nil {
		return Answer{}, err
	}
	return Answer{Reply: json.Members("notes", result.Notes).String(), Attachments: [][]byte{result.Pipeline}}, nil
}

// embed attaches a pipeline with the rules of its time zones and, if it has a directory, the files that it names there.
func embed(args json.Value, pipeline []byte) (answer Answer, err error) {
	if dir := args.Get("dir"); dir.Exists() {
		specBytes, _ := args.Get("limits").Get("specBytes").Int()
		pipeline, err = train.Embed(context.Background(), pipeline, dir.Text(), host.Limits{SpecBytes: int(specBytes)})
	} else {
		pipeline, err = zones.Embed(pipeline)
	}
	return Answer{Attachments: [][]byte{pipeline}}, err
}
