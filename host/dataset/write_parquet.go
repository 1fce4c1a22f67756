package dataset

import (
	"io"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/skewless/skewless/host/dataset/internal/parquetfile"
)

// parquetEncoder makes each record a row group.
type parquetEncoder struct{ file parquetfile.Writer }

func encodeRowGroup(record arrow.Record) (*parquetfile.RowGroup, error) {
	for _, field := range record.Schema().Fields() {
		if !parquetfile.Writable(field.Type) {
			return nil, unwritable("Parquet", field)
		}
	}
	return parquetfile.Encode(record)
}

func (e *parquetEncoder) begin(out io.Writer, schema *arrow.Schema) error {
	return e.file.Begin(out, schema)
}

func (e *parquetEncoder) write(out io.Writer, part *Part) error {
	group := part.rowGroup
	part.rowGroup = nil
	return e.file.Append(out, group)
}

func (e *parquetEncoder) end(out io.Writer, _ int64) error { return e.file.End(out) }
