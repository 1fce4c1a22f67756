package parquetfile

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"io"
	"sync"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// RowGroup is a record's pages. It does not depend on its place in a file, so any core can make it.
type RowGroup struct {
	pages    []byte
	metadata format.RowGroup // Its offsets count from the start of the pages.
}

// spareRowGroups has those that were written, whose memory is used again.
var spareRowGroups = sync.Pool{New: func() any { return new(RowGroup) }}

// Encode makes the row group of a record, whose types are all [Writable].
func Encode(record arrow.Record) (*RowGroup, error) {
	group := spareRowGroups.Get().(*RowGroup)
	group.pages = group.pages[:0]
	group.metadata = format.RowGroup{NumRows: record.NumRows()}
	p := sparePages.Get().(*page)
	defer sparePages.Put(p)
	for j, field := range record.Schema().Fields() {
		for _, leaf := range pathsOf(record.Column(j), field) {
			chunk, err := p.appendColumn(&group.pages, leaf)
			if err != nil {
				return nil, err
			}
			group.metadata.Columns = append(group.metadata.Columns, format.ColumnChunk{MetaData: chunk})
			group.metadata.TotalByteSize += chunk.TotalUncompressedSize
		}
	}
	return group, nil
}

// Writer joins row groups under one footer.
type Writer struct {
	footer  format.FileMetaData
	written int64
}

// Begin starts a file whose types are all [Writable].
func (w *Writer) Begin(out io.Writer, schema *arrow.Schema) error {
	const endOfStreamBytes = 8
	var stream bytes.Buffer
	if err := ipc.NewWriter(&stream, ipc.WithSchema(schema)).Close(); err != nil {
		return err
	}
	original := base64.StdEncoding.EncodeToString(stream.Bytes()[:stream.Len()-endOfStreamBytes])
	w.footer = format.FileMetaData{
		Version:          2,
		Schema:           schemaElements(schema),
		KeyValueMetadata: []format.KeyValue{{Key: ArrowSchemaKey, Value: original}},
		CreatedBy:        "skewless",
	}
	return w.write(out, []byte(Magic))
}

// Append writes a row group, which must not be used again.
func (w *Writer) Append(out io.Writer, group *RowGroup) error {
	defer spareRowGroups.Put(group)
	group.metadata.Ordinal = int16(len(w.footer.RowGroups))
	group.metadata.FileOffset = w.written
	group.metadata.TotalCompressedSize = int64(len(group.pages))
	for i := range group.metadata.Columns {
		group.metadata.Columns[i].MetaData.DataPageOffset += w.written
	}
	w.footer.RowGroups = append(w.footer.RowGroups, group.metadata)
	w.footer.NumRows += group.metadata.NumRows
	return w.write(out, group.pages)
}

// End writes the footer.
func (w *Writer) End(out io.Writer) error {
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &w.footer)
	if err != nil {
		return err
	}
	footer = binary.LittleEndian.AppendUint32(footer, uint32(len(footer)))
	return w.write(out, append(footer, Magic...))
}

func (w *Writer) write(out io.Writer, data []byte) error {
	n, err := out.Write(data)
	w.written += int64(n)
	return err
}
