package columns

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/internal/json"
)

// readInside reads a file in a directory. The name comes from a file that someone else may have written, and its
// contents go into the pipeline, so one that points elsewhere stands for the file of its last element.
func readInside(dir, name string) ([]byte, error) {
	if !filepath.IsLocal(name) || strings.Contains(name, "://") {
		name = path.Base(name)
	}
	root, err := os.OpenRoot(cmp.Or(dir, "."))
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }() // It was only read.
	if info, err := root.Stat(name); err == nil && (!info.Mode().IsRegular() || info.Size() > int64(batch.DefaultLimits.SpecBytes)) {
		return nil, errors.New("it is not a plain file of at most 64 MiB")
	}
	data, err := root.ReadFile(name)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return data, err
}

func (m *importer) readVocabulary(c *column) []json.Value {
	name := c.text("vocabulary_file")
	if format := c.text("file_format"); format != "" && format != "text" {
		m.refuse(c, "Write one token a line.", "its file_format is %q", format)
		return nil
	}
	data, err := readInside(m.Dir, name)
	if err != nil {
		m.refuse(c, "Put it beside the columns' file.", "its vocabulary file %q cannot be read: %v", name, err)
		return nil
	}
	lines := strings.Split(strings.TrimSuffix(strings.ReplaceAll(string(data), "\r", ""), "\n"), "\n")
	if size, given := c.config.Get("vocabulary_size").Int(); given && (size < 1 || size > int64(len(lines))) {
		m.refuse(c, "", "its vocabulary_size is %d, but %q has %d lines", size, name, len(lines))
	} else if given {
		lines = lines[:size]
	}
	tokens := make([]json.Value, len(lines))
	isText := c.text("dtype") == "string"
	for i, line := range lines {
		n, err := strconv.ParseInt(strings.TrimSpace(line), 10, 64)
		switch {
		case isText && line != "" && utf8.ValidString(line):
			tokens[i] = json.Of(line)
		case !isText && err == nil:
			tokens[i] = json.Of(n)
		default:
			m.refuse(c, "Each line must hold a token, in UTF-8.", "line %d of %q is not a value of type %s", i+1, name, c.text("dtype"))
			return nil
		}
	}
	return tokens
}
