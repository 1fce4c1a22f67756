package parquetfile

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// storedPage is a page's header, and the place of the bytes that follow it.
type storedPage struct {
	header format.PageHeader
	body   *io.SectionReader
}

// pages opens the pages of a leaf in a row group.
func (f File) pages(group int, c *Column) (parquet.Pages, error) {
	chunk := f.RowGroups()[group].ColumnChunks()[c.leaf.index].(*parquet.FileColumnChunk)
	metadata := &f.Metadata().RowGroups[group].Columns[c.leaf.index].MetaData
	stored, err := f.listPages(metadata)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(stored, c.needsMending) {
		return chunk.Pages(), nil
	}
	mended, err := c.mend(stored)
	if err != nil {
		return nil, err
	}
	original := *metadata
	defer func() { *metadata = original }()
	metadata.DictionaryPageOffset = 0
	metadata.DataPageOffset = 0
	metadata.TotalCompressedSize = int64(len(mended))
	return chunk.PagesFrom(bytes.NewReader(mended)), nil
}

// listPages reads a chunk's headers, and checks the sizes in them. The library allocates what
// they claim, and a process cannot recover from running out of memory.
func (f File) listPages(metadata *format.ColumnMetaData) (pages []storedPage, err error) {
	start := cmp.Or(metadata.DictionaryPageOffset, metadata.DataPageOffset)
	end := min(start+metadata.TotalCompressedSize, f.Size())
	in := bufio.NewReaderSize(nil, 256)
	headers := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(in))
	for start < end {
		rest := io.NewSectionReader(f.File, start, end-start)
		in.Reset(rest)
		var header format.PageHeader
		if err := headers.Decode(&header); err != nil {
			return nil, err
		}
		read, _ := rest.Seek(0, io.SeekCurrent)
		start += read - int64(in.Buffered())
		size := int64(header.CompressedPageSize)
		claimed := max(header.UncompressedPageSize, header.DataPageHeader.V.NumValues,
			header.DataPageHeaderV2.V.NumValues, header.DictionaryPageHeader.V.NumValues)
		if size < 0 || size > end-start || int(claimed) > f.largestPage {
			return nil, fmt.Errorf("the page at byte %d claims more than the file can hold", start)
		}
		pages = append(pages, storedPage{header, io.NewSectionReader(f.File, start, size)})
		start += size
	}
	return pages, nil
}

// needsMending finds the pages of version 2 that pyarrow writes and parquet-go cannot read: empty ones,
// and those inside lists, where pyarrow leaves empty lists of structs out of the count of nulls.
func (c *Column) needsMending(page storedPage) bool {
	return page.header.Type == format.DataPageV2 && (c.lists > 0 || page.header.DataPageHeaderV2.V.NumValues == 0)
}

// mend returns a copy of a chunk without the empty pages, and with counts that come from the levels.
func (c *Column) mend(pages []storedPage) (mended []byte, err error) {
	for _, page := range pages {
		body := make([]byte, page.body.Size())
		if _, err := io.ReadFull(page.body, body); err != nil {
			return nil, err
		}
		if c.needsMending(page) {
			header := &page.header.DataPageHeaderV2.V
			if header.NumValues == 0 {
				continue
			}
			if err := countNulls(header, body, c.definedAt); err != nil {
				return nil, err
			}
		}
		header, err := thrift.Marshal(new(thrift.CompactProtocol), &page.header)
		if err != nil {
			return nil, err
		}
		mended = append(mended, header...)
		mended = append(mended, body...)
	}
	return mended, nil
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
