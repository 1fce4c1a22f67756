package dataset

import (
	"bytes"
	"encoding/binary"
	"io"
	"sync"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/memory"
	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/compress"
	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/apache/arrow/go/v15/parquet/metadata"
	"github.com/apache/arrow/go/v15/parquet/pqarrow"
)

// parquetEncoder makes each record a small file, on any core, and joins their row groups under one footer.
type parquetEncoder struct {
	footer  *metadata.FileMetaData
	written int64
}

// spares has the memory of parts that were written.
var spares sync.Pool

func spareBuffer() []byte {
	if spare, ok := spares.Get().(*[]byte); ok {
		return (*spare)[:0]
	}
	return nil
}

var parquetProperties = parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy), parquet.WithDictionaryDefault(false))

func (*parquetEncoder) encode(record arrow.Record) ([]byte, error) {
	var leaves []*path
	for j, field := range record.Schema().Fields() {
		paths := pathsOf(record.Column(j), field.Nullable)
		if paths == nil {
			return nil, unwritable("Parquet", field)
		}
		leaves = append(leaves, paths...)
	}
	schema, err := pqarrow.ToParquet(record.Schema(), parquetProperties, pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, err
	}
	p := pages.Get().(*page)
	defer pages.Put(p)
	out := bytes.NewBuffer(spareBuffer())
	small := &counter{out: out}
	builder := metadata.NewFileMetadataBuilder(schema, parquetProperties, nil)
	_ = writeAll(small, []byte(parquetMagic)) // a buffer cannot fail
	group := builder.AppendRowGroup()
	group.SetNumRows(int(record.NumRows()))
	var uncompressed int64
	for j, leaf := range leaves {
		w, err := file.NewPageWriter(small, compress.Codecs.Snappy, compress.DefaultCompressionLevel, group.NextColumnChunk(), 0, 0, memory.DefaultAllocator, false, nil, nil)
		if err != nil {
			return nil, err
		}
		size, err := p.writeColumn(w, leaf, schema.Column(j))
		uncompressed += size
		if err != nil {
			return nil, err
		}
	}
	if err := group.Finish(uncompressed, 0); err != nil {
		return nil, err
	}
	footer, err := builder.Finish()
	if err == nil {
		err = writeFooter(small, footer)
	}
	return out.Bytes(), err
}

// splitParquet returns a file's pages, which follow its opening mark, and its footer.
func splitParquet(small []byte) (body []byte, footer *metadata.FileMetaData, err error) {
	end := len(small) - 4 - len(parquetMagic)
	start := end - int(binary.LittleEndian.Uint32(small[end:]))
	footer, err = metadata.NewFileMetaData(small[start:end], nil)
	return small[len(parquetMagic):start], footer, err
}

func (e *parquetEncoder) begin(out io.Writer, schema *arrow.Schema) error {
	var empty bytes.Buffer
	w, err := pqarrow.NewFileWriter(schema, &empty, parquetProperties, pqarrow.NewArrowWriterProperties(pqarrow.WithStoreSchema()))
	if err == nil {
		err = w.Close()
	}
	if err == nil {
		_, e.footer, err = splitParquet(empty.Bytes())
	}
	if err != nil {
		return err
	}
	return writeAll(out, []byte(parquetMagic))
}

func (e *parquetEncoder) write(out io.Writer, part *Part) error {
	body, footer, err := splitParquet(part.data)
	if err != nil {
		return err
	}
	for _, group := range footer.RowGroups {
		group.Ordinal = nil
		*group.FileOffset += e.written
		for _, chunk := range group.Columns {
			chunk.FileOffset += e.written
			chunk.MetaData.DataPageOffset += e.written
		}
	}
	if err := e.footer.AppendRowGroups(footer); err != nil {
		return err
	}
	e.written += int64(len(body))
	spare := part.data
	part.data = nil
	defer spares.Put(&spare)
	return writeAll(out, body)
}

func (e *parquetEncoder) end(out io.Writer, _ int64) error { return writeFooter(out, e.footer) }

func writeFooter(out io.Writer, footer *metadata.FileMetaData) error {
	size, err := footer.WriteTo(out, nil)
	if err != nil {
		return err
	}
	return writeAll(out, append(binary.LittleEndian.AppendUint32(nil, uint32(size)), parquetMagic...))
}
