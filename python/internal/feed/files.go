package feed

import (
	"io/fs"
	"os"

	"github.com/skewless/skewless/host"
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

// embed attaches a pipeline with the rules of its time zones, and the tables that lie in its directory if it has one.
func embed(args json.Value, pipeline []byte) (Answer, error) {
	pipeline, err := zones.Embed(pipeline)
	if dir := args.Get("dir"); err == nil && dir.Exists() {
		specBytes, _ := args.Get("limits").Get("specBytes").Int()
		pipeline, err = host.EmbedTables(pipeline, directory(dir.Text()), host.Limits{SpecBytes: int(specBytes)})
	}
	return Answer{Attachments: [][]byte{pipeline}}, err
}

// directory gives the files inside it, and none that a link leads out to.
type directory string

func (d directory) Open(name string) (fs.File, error) { return os.OpenInRoot(string(d), name) }
