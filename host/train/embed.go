package train

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/tablefile"
	"github.com/skewless/skewless/internal/zones"
)

// Embed returns a pipeline that stands alone. It holds the rules of its time zones, the tables that it names
// by a file, and the columns that its joins use of CSV or Parquet files. Those files must lie inside dir.
func Embed(ctx context.Context, pipeline []byte, dir string, limits host.Limits) ([]byte, error) {
	pipeline, err := zones.Embed(pipeline)
	if err != nil {
		return nil, err
	}
	pipeline, err = host.EmbedTables(pipeline, directory(dir), limits)
	if err != nil {
		return nil, err
	}
	text := string(pipeline)
	if !strings.Contains(text, `"file"`) {
		return pipeline, nil
	}
	root, err := json.Parse(text)
	if err != nil {
		return pipeline, nil //nolint:nilerr // Loading it says what is wrong.
	}

	var embedded []byte
	copied := 0
	for _, table := range joinedFiles(root) {
		contents, err := table.read(ctx, dir, limits)
		if located, ok := errors.AsType[*host.Error](err); ok && located.Code == host.CodeSpec {
			located.Path = ""
			located.Line, located.Column = json.Position(text, table.entry.Offset())
		}
		if err != nil {
			return nil, err
		}
		embedded = append(embedded, text[copied:table.entry.Offset()]...)
		embedded = append(embedded, contents.String()...)
		// Later errors keep their lines.
		embedded = append(embedded, strings.Repeat("\n", strings.Count(table.entry.String(), "\n"))...)
		copied = table.entry.Offset() + len(table.entry.String())
	}
	return append(embedded, text[copied:]...), nil
}

// directory gives the files inside it, and none that a link leads out to.
type directory string

func (d directory) Open(name string) (fs.File, error) { return os.OpenInRoot(string(d), name) }

func (d directory) Stat(name string) (fs.FileInfo, error) {
	root, err := os.OpenRoot(string(d))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.Stat(name)
}

// joinedFile is a table of a join that is still a file.
type joinedFile struct {
	entry   json.Value // Its object in the pipeline's text.
	zones   json.Value // The pipeline's, by which times are read.
	columns []joinedColumn
}

type joinedColumn struct {
	name  string
	isKey bool
	input json.Value // The input that is looked up in it, if it is a key and that is not a feature.
}

// joinedFiles lists the files that a pipeline joins, in the order of their places in its text.
func joinedFiles(root json.Value) (files []*joinedFile) {
	for c := root.Get("features").Walk(); c.Next(); {
		feature := c.Value
		entry := feature.Get("table")
		if entry.Kind() == json.String {
			entry = root.Get("tables").Get(entry.Text())
		}
		if feature.Get("op").Text() != "join" || entry.Get("file").Kind() != json.String {
			continue
		}
		at := slices.IndexFunc(files, func(f *joinedFile) bool { return f.entry.Offset() == entry.Offset() })
		if at < 0 {
			at = len(files)
			files = append(files, &joinedFile{entry: entry, zones: root.Get("zones")})
		}
		keys := slices.Concat(namesIn(feature.Get("input")), namesIn(feature.Get("inputs")))
		on := namesIn(feature.Get("on"))
		for i, key := range keys {
			column := joinedColumn{name: key, isKey: true, input: root.Get("inputs").Get(key)}
			if i < len(on) {
				column.name = on[i]
			}
			files[at].add(column)
		}
		for _, name := range namesIn(feature.Get("column")) {
			files[at].add(joinedColumn{name: name})
		}
	}
	slices.SortFunc(files, func(a, b *joinedFile) int { return cmp.Compare(a.entry.Offset(), b.entry.Offset()) })
	return files
}

// namesIn reads a name or a list of names.
func namesIn(v json.Value) []string {
	if v.Kind() == json.String {
		return []string{v.Text()}
	}
	return v.Texts()
}

func (f *joinedFile) add(column joinedColumn) {
	at := slices.IndexFunc(f.columns, func(c joinedColumn) bool { return c.name == column.name })
	if at < 0 {
		f.columns = append(f.columns, column)
	} else if column.isKey {
		f.columns[at] = column
	}
}

// path returns where the file is, after checking that it is a plain file inside dir.
func (f *joinedFile) path(dir string) (string, error) {
	name := f.entry.Get("file").Text()
	err := tablefile.CheckPlain(directory(dir), name)
	if err != nil {
		return "", tablefile.Unreadable(strconv.Quote(name), err)
	}
	return filepath.Join(dir, name), nil
}
