package host

import (
	"cmp"
	"encoding/base64"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/tablefile"
)

// EmbedTables returns a pipeline with each table that is written {"dtype", "shape", "file"} read from files, so that it
// stands alone and loads anywhere. Only the limit SpecBytes applies. The files of an [os.Root] keep a pipeline to one directory.
func EmbedTables(pipeline []byte, files fs.FS, limits Limits) ([]byte, error) {
	text := string(pipeline)
	if !strings.Contains(text, `"file"`) {
		return pipeline, nil
	}
	root, err := json.Parse(text)
	if err != nil {
		return pipeline, nil //nolint:nilerr // loading it says what is wrong
	}
	var embedded []byte
	copied := 0
	most := cmp.Or(limits.SpecBytes, batch.DefaultLimits.SpecBytes)
	for _, c := range tableFiles(root) {
		room := (most - len(embedded) - len(text) + copied) / 4 * 3
		data, err := readAtMost(files, path.Clean(c.Value.Text()), max(room, 0)+1)
		var failure *Error
		if err != nil {
			failure = tablefile.Unreadable(c.Value.Describe(), err)
		} else if len(data) > room {
			failure = fault.Exceeded("specBytes", most, "the pipeline has too many bytes with the table in %s", c.Value.Describe())
		}
		if failure != nil {
			failure.Line, failure.Column = json.Position(text, c.Value.Offset())
			return nil, failure
		}
		embedded = append(append(embedded, text[copied:c.Key.Offset()]...), `"base64": "`...)
		embedded = append(base64.StdEncoding.AppendEncode(embedded, data), '"')
		copied = c.Value.Offset() + len(c.Value.String())
	}
	return append(embedded, text[copied:]...), nil
}

// tableFiles finds the member "file" of each table, in order. A sample holds users' rows, which may look like anything.
func tableFiles(root json.Value) (found []json.Cursor) {
	for c := root.Walk(); c.Next(); {
		if key := c.Key.Text(); key == "features" || key == "tables" {
			found = appendTableFiles(found, c.Value)
		}
	}
	return found
}

func appendTableFiles(found []json.Cursor, v json.Value) []json.Cursor {
	for c := v.Walk(); c.Next(); {
		if c.Key.Text() == "file" && c.Value.Kind() == json.String && v.Get("dtype").Exists() {
			found = append(found, c)
		}
		found = appendTableFiles(found, c.Value)
	}
	return found
}

func readAtMost(files fs.FS, name string, bytes int) ([]byte, error) {
	err := tablefile.CheckPlain(files, name)
	if err != nil {
		return nil, err
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	return io.ReadAll(io.LimitReader(file, int64(bytes)))
}
