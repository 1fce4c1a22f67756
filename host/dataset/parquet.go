package dataset

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/apache/arrow/go/v15/parquet/metadata"
	"github.com/apache/arrow/go/v15/parquet/pqarrow"
	"golang.org/x/sync/errgroup"

	"github.com/skewless/skewless/core/fault"
)

// parquetReader decodes the needed columns side by side, a block's rows at a time.
type parquetReader struct {
	file    *input
	options *Options
	parquet *pqarrow.FileReader
	leaves  map[int]bool

	needed  []int
	units   []time.Duration // of the columns that are durations
	schema  *arrow.Schema
	columns []columnReader // of the row group being read

	group      int   // the next row group
	left       int64 // the rows still to read before it
	step       int64 // the rows in a block, fewer if they are wide
	rows, most int64
	started    bool
}

// columnReader returns the next rows of a column.
type columnReader func(rows int) (arrow.Array, error)

func openParquet(f *input, in io.Reader, o *Options) (blockReader, error) {
	whole, err := f.whole(in)
	if err != nil {
		return nil, err
	}
	end := make([]byte, len(parquetMagic))
	if _, err := whole.ReadAt(end, f.size-int64(len(end))); err != nil || string(end) != parquetMagic {
		return nil, fault.New(fault.Data, "the Parquet file has no footer: it is cut short at byte %d, or encrypted", f.size)
	}
	r := &parquetReader{file: f, options: o, leaves: map[int]bool{}}
	if err := guard(func() error { return r.readFooter(whole) }); err != nil {
		return nil, fault.New(fault.Data, "the Parquet footer, which ends at byte %d, is damaged or of a kind that is not supported: %q", f.size, err)
	}
	return r, nil
}

func (r *parquetReader) readFooter(whole *io.SectionReader) error {
	properties := parquet.NewReaderProperties(r.file.allocator())
	properties.BufferedStreamEnabled = true
	properties.BufferSize = 64 << 10 // else a column's whole row group is read at once
	raw, err := file.NewParquetReader(whole, file.WithReadProps(properties))
	if err != nil {
		return err
	}
	if err := checkArrowSchema(raw.MetaData()); err != nil {
		return err
	}
	r.parquet, err = pqarrow.NewFileReader(raw, pqarrow.ArrowReadProperties{}, r.file.allocator())
	if err != nil {
		return err
	}
	var fields []arrow.Field
	units := splitSparse(r.parquet.Manifest)
	for i, field := range r.parquet.Manifest.Fields {
		if r.options.Needed(field.Field.Name) {
			r.needed, r.units, fields = append(r.needed, i), append(r.units, units[i]), append(fields, *field.Field)
		}
	}
	for leaf := range raw.MetaData().Schema.NumColumns() {
		r.leaves[leaf] = true
	}
	r.schema, r.most, r.columns = arrow.NewSchema(fields, nil), raw.NumRows(), make([]columnReader, len(fields))
	return nil
}

// splitSparse puts the members of each sparse output in its place, and returns each column's unit of
// duration. Parquet has no such type: only the schema that Arrow libraries keep in the footer tells it.
func splitSparse(m *pqarrow.SchemaManifest) (units []time.Duration) {
	var columns []pqarrow.SchemaField
	for i, field := range m.Fields {
		if isSparse(field.Field.Type) {
			for _, member := range field.Children {
				renamed := memberField(field.Field.Name, *member.Field)
				member.Field = &renamed
				columns = append(columns, member)
				units = append(units, 0)
			}
			continue
		}
		columns = append(columns, field)
		units = append(units, 0)
		if m.OriginSchema != nil && m.OriginSchema.NumFields() == len(m.Fields) {
			units[len(units)-1] = unitOf(m.OriginSchema.Field(i).Type)
		}
	}
	m.Fields = columns
	return units
}

func (r *parquetReader) next() (*Block, error) {
	groups := r.parquet.ParquetReader().MetaData().RowGroups
	for ; r.left <= 0 && r.group < len(groups); r.group++ {
		r.left = groups[r.group].NumRows
		rowBytes := 1 + 8*int64(len(r.columns)) + max(groups[r.group].TotalByteSize, 0)/max(r.left, 1)
		r.step = min(int64(r.options.BlockRows), max(64, 4*int64(r.options.BlockBytes)/max(rowBytes, 1)))
		clear(r.columns)
	}
	started := r.started
	r.started = true
	switch {
	case r.left > r.file.mostValues()-r.rows:
		return nil, fault.New(fault.Data, "the Parquet file is damaged: a row group claims %d rows", r.left)
	case r.left <= 0 && r.rows != r.most:
		return nil, fault.New(fault.Data, "the Parquet file is damaged: it has %d rows, but its footer says %d", r.rows, r.most)
	case r.left <= 0 && started:
		return nil, io.EOF
	}
	rows := max(0, min(r.left, r.step))
	arrays := make([]arrow.Array, len(r.columns))
	errs := make([]error, len(r.columns))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for j := range arrays {
		readers.Go(func() error {
			errs[j] = guard(func() (err error) {
				arrays[j], err = r.readColumn(j, rows)
				if err == nil {
					arrays[j] = inSeconds(arrays[j], r.units[j])
				}
				return err
			})
			return nil
		})
	}
	_ = readers.Wait()
	fields := r.schema.Fields()
	for j, err := range errs {
		if err != nil {
			return nil, fault.New(fault.Data, "column %q is damaged or in a form of Parquet that is not supported, in the %d rows after row %d: %q", fields[j].Name, rows, r.rows, err)
		}
	}
	block := &Block{Record: recordWith(fields, arrays, rows), FirstRow: r.rows}
	r.rows, r.left = r.rows+rows, r.left-rows
	r.file.read = int64(float64(r.file.size) * min(1, float64(r.rows+1)/float64(max(r.most, 0)+1)))
	return block, nil
}

func (r *parquetReader) readColumn(j int, rows int64) (_ arrow.Array, err error) {
	if rows == 0 {
		return array.NewBuilder(r.file.allocator(), decoded(r.schema.Field(j).Type)).NewArray(), nil
	}
	if hasStruct(r.schema.Field(j).Type) {
		// No input is a struct, and the library reads them on goroutines whose panics cannot
		// be recovered. One with no members stands in, to be refused or passed over by name.
		return array.MakeFromData(array.NewData(arrow.StructOf(), int(rows), []*memory.Buffer{nil}, nil, 0, 0)), nil
	}
	if r.columns[j] == nil {
		r.columns[j], err = r.openColumn(r.needed[j], r.group-1)
		if err != nil {
			return nil, err
		}
	}
	return r.columns[j](int(rows))
}

func (r *parquetReader) openColumn(index, group int) (columnReader, error) {
	if field := r.parquet.Manifest.Fields[index]; len(field.Children) == 0 {
		if flat, err := openFlat(r.parquet.ParquetReader().RowGroup(group), field.ColIndex, decoded(field.Field.Type)); flat != nil || err != nil {
			return flat.read, err
		}
	}
	general, err := r.parquet.GetFieldReader(context.Background(), index, r.leaves, []int{group})
	return func(rows int) (arrow.Array, error) {
		chunked, err := general.NextBatch(int64(rows))
		switch {
		case err != nil:
			return nil, err
		case chunked.Len() != rows:
			return nil, fmt.Errorf("it has %d values", chunked.Len())
		case len(chunked.Chunks()) == 1:
			return chunked.Chunk(0), checkLayout(chunked.Chunk(0).Data(), r.file.mostValues())
		}
		return array.Concatenate(chunked.Chunks(), r.file.allocator())
	}, err
}

// checkArrowSchema checks the copy of the schema that Arrow libraries keep in a footer.
func checkArrowSchema(footer *metadata.FileMetaData) error {
	text := footer.KeyValueMetadata().FindValue("ARROW:schema")
	if text == nil {
		return nil
	}
	message, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(*text, "="))
	if err == nil {
		_, err = checkFirstMessage(bytes.NewReader(message))
	}
	return err
}

func hasStruct(t arrow.DataType) bool {
	if list, ok := t.(arrow.ListLikeType); ok {
		return hasStruct(list.Elem())
	}
	return t.ID() == arrow.STRUCT
}
