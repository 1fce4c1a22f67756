// Package parquetfile turns Parquet's columns into Arrow v15 arrays, and back.
//
// parquet-go reads the footer, and unpacks and decodes the pages. Arrow's own Parquet reader is five times
// slower and links gRPC. A damaged file may make any function here panic, so callers recover.
package parquetfile

import (
	"io"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/parquet-go/parquet-go"
)

// Magic starts and ends a file.
const Magic = "PAR1"

// ArrowSchemaKey names the footer's entry in which Arrow libraries keep the schema that they wrote from.
const ArrowSchemaKey = "ARROW:schema"

// File is an open Parquet file.
type File struct {
	*parquet.File
	largestPage int
}

// Open reads a file's footer. A page that claims more bytes or values than largestPage counts as damaged.
func Open(file *io.SectionReader, largestPage int) (File, error) {
	opened, err := parquet.OpenFile(file, file.Size(),
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(16<<10))
	return File{opened, largestPage}, err
}

// Columns returns the file's top-level columns. The original schema, which may be nil, restores what
// Parquet cannot say: that an integer is a duration, and the zone of a time.
func (f File) Columns(original *arrow.Schema) []*Column {
	var originals []arrow.Field
	if original != nil {
		originals = original.Fields()
	}
	return members(f.Root(), place{}, originals)
}
