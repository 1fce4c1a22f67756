package dataset

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"golang.org/x/sync/errgroup"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/host/dataset/internal/parquetfile"
)

// parquetReader decodes the needed columns side by side, a block's rows at a time.
type parquetReader struct {
	file    *input
	options *Options
	parquet parquetfile.File
	columns []*parquetfile.Column
	readers []*parquetfile.Reader // They read the columns of the current row group.

	nextGroup    int
	leftInGroup  int64
	rowsPerBlock int64 // Wide rows come in smaller blocks.
	rows         int64
	started      bool
}

func openParquet(f *input, in io.Reader, o *Options) (blockReader, error) {
	whole, err := f.whole(in)
	if err != nil {
		return nil, err
	}
	end := make([]byte, len(parquetfile.Magic))
	if _, err := whole.ReadAt(end, f.size-int64(len(end))); err != nil || string(end) != parquetfile.Magic {
		return nil, fault.New(fault.Data, "the Parquet file has no footer: it is cut short at byte %d, or encrypted", f.size)
	}
	r := &parquetReader{file: f, options: o}
	if err := guard(func() error { return r.readFooter(whole) }); err != nil {
		return nil, fault.New(fault.Data, "the Parquet footer, which ends at byte %d, is damaged or of a kind that is not supported: %q", f.size, err)
	}
	return r, nil
}

func (r *parquetReader) readFooter(whole *io.SectionReader) (err error) {
	r.parquet, err = parquetfile.Open(whole, r.file.allocator().largest)
	if err != nil {
		return err
	}
	original, err := r.originalSchema()
	if err != nil {
		return err
	}
	var all []*parquetfile.Column
	for _, column := range r.parquet.Columns(original) {
		if !isSparse(column.Type()) {
			all = append(all, column)
			continue
		}
		for _, member := range column.Children {
			member.Name = sparseMemberName(column.Name, member.Name)
			all = append(all, member)
		}
	}
	for _, column := range all {
		if needed := column.Prune(column.Name, r.options.Needed); needed != nil {
			r.columns = append(r.columns, needed)
		}
	}
	if len(r.columns) == 0 {
		r.columns = all // See everyColumn.
	}
	return nil
}

// originalSchema returns the schema that Arrow libraries keep in a footer, or nil.
func (r *parquetReader) originalSchema() (*arrow.Schema, error) {
	text, ok := r.parquet.Lookup(parquetfile.ArrowSchemaKey)
	if !ok {
		return nil, nil
	}
	message, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
	if err != nil {
		return nil, err
	}
	checked := new(bytes.Buffer)
	if _, err := checkFirstMessage(bytes.NewReader(message), checked); err != nil {
		return nil, err
	}
	stream, err := ipc.NewReader(checked, ipc.WithAllocator(r.file.allocator()))
	if err != nil {
		return nil, err
	}
	return stream.Schema(), nil
}

func (r *parquetReader) next() (*Block, error) {
	if err := guard(r.reachRows); err != nil {
		return nil, fault.New(fault.Data, "the Parquet file is damaged: %v", err)
	}
	isFirst := !r.started
	r.started = true
	total := r.parquet.NumRows()
	switch {
	case r.leftInGroup > r.file.mostValues()-r.rows:
		return nil, fault.New(fault.Data, "the Parquet file is damaged: a row group claims %d rows", r.leftInGroup)
	case r.leftInGroup > 0:
		return r.readBlock()
	case r.rows != total:
		return nil, fault.New(fault.Data, "the Parquet file is damaged: it has %d rows, but its footer says %d", r.rows, total)
	case isFirst:
		return &Block{Record: emptyRecord(r.fields())}, nil
	}
	return nil, io.EOF
}

// reachRows moves on to the next row group that has rows, unless the current one still has some.
func (r *parquetReader) reachRows() error {
	groups := r.parquet.Metadata().RowGroups
	for r.leftInGroup <= 0 {
		for _, reader := range r.readers {
			reader.Close()
		}
		r.readers = nil
		if r.nextGroup == len(groups) {
			break
		}
		group := &groups[r.nextGroup]
		r.leftInGroup = group.NumRows
		rowBytes := 1 + 8*int64(len(r.columns)) + max(group.TotalByteSize, 0)/max(group.NumRows, 1)
		r.rowsPerBlock = min(int64(r.options.BlockRows), max(64, 4*int64(r.options.BlockBytes)/max(rowBytes, 1)))
		for _, column := range r.columns {
			reader, err := r.parquet.NewReader(r.nextGroup, column)
			if err != nil {
				return fmt.Errorf("column %q, after row %d: %w", column.Name, r.rows, err)
			}
			r.readers = append(r.readers, reader)
		}
		r.nextGroup++
	}
	return nil
}

func (r *parquetReader) fields() []arrow.Field {
	fields := make([]arrow.Field, len(r.columns))
	for j, column := range r.columns {
		fields[j] = arrow.Field{Name: column.Name, Type: column.Type(), Nullable: true}
	}
	return fields
}

func (r *parquetReader) readBlock() (*Block, error) {
	rows := min(r.leftInGroup, r.rowsPerBlock)
	arrays := make([]arrow.Array, len(r.readers))
	errs := make([]error, len(r.readers))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for j, reader := range r.readers {
		workers.Go(func() error {
			errs[j] = guard(func() error {
				values, err := reader.Read(int(rows))
				if err == nil {
					arrays[j] = reshaped(values, fieldNote{})
				}
				return err
			})
			return nil
		})
	}
	_ = workers.Wait() // The first column's error is the one to give, whichever came first.
	for j, err := range errs {
		if err != nil {
			return nil, fault.New(fault.Data, "column %q is damaged or in a form of Parquet that is not supported, in the %d rows after row %d: %q", r.columns[j].Name, rows, r.rows, err)
		}
	}
	block := &Block{Record: recordWith(r.fields(), arrays, rows), FirstRow: r.rows}
	r.rows += rows
	r.leftInGroup -= rows
	share := float64(r.rows) / float64(max(r.parquet.NumRows(), r.rows))
	r.file.read = int64(float64(r.file.size) * share)
	return block, nil
}
