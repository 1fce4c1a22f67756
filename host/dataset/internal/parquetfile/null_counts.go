package parquetfile

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"math/bits"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// pagesInList opens the pages of a leaf that is inside a list.
//
// In a page header of version 2, pyarrow leaves the empty lists of structs out of the count of nulls.
// parquet-go relies on that count, so such pages are read from a copy whose counts come from their levels.
func (f File) pagesInList(group int, c *Column) (parquet.Pages, error) {
	chunk := f.RowGroups()[group].ColumnChunks()[c.leaf.index].(*parquet.FileColumnChunk)
	metadata := &f.Metadata().RowGroups[group].Columns[c.leaf.index].MetaData
	start := cmp.Or(metadata.DictionaryPageOffset, metadata.DataPageOffset)
	in := bufio.NewReader(io.NewSectionReader(f.File, start, metadata.TotalCompressedSize))
	headers := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(in))

	var mended, body bytes.Buffer
	for hasMore(in) {
		var header format.PageHeader
		if err := headers.Decode(&header); err != nil {
			return nil, err
		}
		if header.Type == format.DataPage {
			return chunk.Pages(), nil
		}
		body.Reset()
		if _, err := io.CopyN(&body, in, int64(header.CompressedPageSize)); err != nil {
			return nil, err
		}
		if header.Type == format.DataPageV2 {
			if header.DataPageHeaderV2.V.NumValues == 0 {
				continue // pyarrow writes such pages too, and parquet-go cannot read them.
			}
			if err := countNulls(&header.DataPageHeaderV2.V, body.Bytes(), c.definedAt); err != nil {
				return nil, err
			}
		}
		encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
		if err != nil {
			return nil, err
		}
		mended.Write(encoded)
		mended.Write(body.Bytes())
	}

	original := *metadata
	defer func() { *metadata = original }()
	metadata.DictionaryPageOffset = 0
	metadata.DataPageOffset = 0
	metadata.TotalCompressedSize = int64(mended.Len())
	return chunk.PagesFrom(bytes.NewReader(mended.Bytes())), nil
}

func hasMore(in *bufio.Reader) bool {
	_, err := in.Peek(1)
	return err == nil
}

func countNulls(header *format.DataPageHeaderV2, body []byte, definedAt byte) error {
	encoded := body[header.RepetitionLevelsByteLength:][:header.DefinitionLevelsByteLength]
	definition, err := (&rle.Encoding{BitWidth: bits.Len8(definedAt)}).DecodeLevels(nil, encoded)
	if err != nil {
		return err
	}
	header.NumNulls = header.NumValues - int32(bytes.Count(definition[:header.NumValues], []byte{definedAt}))
	return nil
}
