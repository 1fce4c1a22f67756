package dataset

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/skewless/skewless/core/fault"
)

// arrowReader reads both IPC formats.
type arrowReader struct {
	file    *input
	options *Options
	batch   func() (arrow.Record, error) // returns nil after the last

	needed  [][2]int // a column, and its member or -1
	schema  *arrow.Schema
	pending arrow.Record // the rest of the last batch
	rows    int64
	started bool
	ended   bool
}

func openArrow(f *input, in *bufio.Reader, o *Options) (_ blockReader, err error) {
	r := &arrowReader{file: f, options: o}
	open := r.openStream
	if head, _ := in.Peek(len(arrowMagic)); string(head) == arrowMagic {
		open = r.openFile
	}
	if err := guard(func() error { return open(in) }); err != nil {
		return nil, r.damaged(err)
	}
	var fields []arrow.Field
	for i, field := range r.schema.Fields() {
		need := func(field arrow.Field, member int) {
			if o.Needed(field.Name) {
				r.needed, fields = append(r.needed, [2]int{i, member}), append(fields, field)
			}
		}
		if !isSparse(field.Type) {
			need(field, -1)
			continue
		}
		for k, member := range field.Type.(*arrow.StructType).Fields() {
			need(memberField(field.Name, member), k)
		}
	}
	r.schema = arrow.NewSchema(fields, nil)
	return r, nil
}

func (r *arrowReader) openStream(in io.Reader) error {
	checked, err := checkFirstMessage(endless{in})
	if err != nil {
		return err
	}
	stream, err := ipc.NewReader(checked, ipc.WithAllocator(r.file.allocator()))
	if err != nil {
		return err
	}
	r.schema, r.batch = stream.Schema(), func() (arrow.Record, error) {
		if stream.Next() || stream.Err() != nil {
			return stream.Record(), stream.Err()
		}
		rest, err := io.ReadAll(io.LimitReader(in, 1))
		if len(rest) > 0 { // a run of zeros also reads as the end mark
			err = errors.New("more follows the end of the stream")
		}
		return nil, err
	}
	return nil
}

func (r *arrowReader) openFile(in io.Reader) error {
	whole, err := r.file.whole(in)
	if err != nil {
		return err
	}
	r.file.read = whole.Size()
	if err := checkFooter(whole); err != nil {
		return err
	}
	file, err := ipc.NewFileReader(whole, ipc.WithAllocator(r.file.allocator()))
	if err != nil {
		return err
	}
	batches := 0
	r.schema, r.batch = file.Schema(), func() (arrow.Record, error) {
		batches++
		if batches > file.NumRecords() {
			return nil, nil
		}
		r.file.read = whole.Size() * int64(batches) / int64(file.NumRecords())
		return file.RecordAt(batches - 1)
	}
	return nil
}

func (r *arrowReader) next() (block *Block, err error) {
	if err := guard(func() error {
		for !r.ended && (r.pending == nil || r.pending.NumRows() == 0) {
			if err := r.readBatch(); err != nil {
				return err
			}
		}
		if r.ended {
			if !r.started {
				block = &Block{Record: emptyRecord(r.schema)}
			}
			return nil
		}
		rows := min(r.pending.NumRows(), int64(r.options.BlockRows))
		block = &Block{Record: r.pending.NewSlice(0, rows), FirstRow: r.rows}
		r.pending = r.pending.NewSlice(rows, r.pending.NumRows())
		r.rows = r.rows + rows
		return nil
	}); err != nil {
		return nil, r.damaged(err)
	}
	if r.ended && r.started {
		return nil, io.EOF
	}
	r.started = true
	return block, nil
}

func (r *arrowReader) readBatch() error {
	record, err := r.batch()
	r.ended = record == nil
	if r.ended || err != nil {
		return err
	}
	if rows := record.NumRows(); rows < 0 || rows > r.file.mostValues()-r.rows {
		return fmt.Errorf("a batch claims %d rows", rows)
	}
	columns := make([]arrow.Array, len(r.needed))
	for j, at := range r.needed {
		columns[j] = record.Column(at[0])
		if at[1] >= 0 {
			columns[j] = columns[j].(*array.Struct).Field(at[1])
		}
		if err := checkLayout(columns[j].Data(), r.file.mostValues()); err != nil {
			return fmt.Errorf("column %s: %w", fault.Quote(r.schema.Field(j).Name), err)
		}
		columns[j] = inSeconds(columns[j], unitOf(columns[j].DataType()))
	}
	r.pending = recordWith(r.schema.Fields(), columns, record.NumRows())
	return nil
}

func (r *arrowReader) damaged(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fault.New(fault.Data, "the Arrow data is cut short at byte %d, after %d rows", r.file.read, r.rows)
	}
	return fault.New(fault.Data, "the Arrow data is damaged or of a kind that is not supported, after %d rows: %q", r.rows, err)
}

// endless makes the end of its input an error, since a whole stream marks its own end.
type endless struct{ io.Reader }

func (e endless) Read(p []byte) (int, error) {
	n, err := e.Reader.Read(p)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// guard turns a panic of the Arrow library, its answer to many damaged files, into an error.
func guard(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return f()
}

// boundedAllocator refuses the sizes that damaged files claim: running out of memory cannot be recovered from.
type boundedAllocator struct {
	memory.GoAllocator
	largest int
}

// allocator allows for compression by a factor of a thousand, and more in a small file.
func (f *input) allocator() boundedAllocator {
	if f.size < 0 {
		return boundedAllocator{largest: 2 << 30}
	}
	return boundedAllocator{largest: int(min(max(f.size*1000, 64<<20), f.size+2<<30))}
}

func (a boundedAllocator) Allocate(size int) []byte {
	if size < 0 || size > a.largest {
		panic(fmt.Sprintf("it claims a buffer of %d bytes", size))
	}
	return a.GoAllocator.Allocate(size)
}

func (a boundedAllocator) Reallocate(size int, b []byte) []byte {
	if size <= cap(b) {
		return b[:size]
	}
	grown := a.Allocate(size)
	copy(grown, b)
	return grown
}

func (boundedAllocator) Free([]byte) {}

func emptyRecord(schema *arrow.Schema) arrow.Record {
	fields := schema.Fields()
	columns := make([]arrow.Array, schema.NumFields())
	for i := range fields {
		t := decoded(fields[i].Type) // not every dictionary can be built
		columns[i] = inSeconds(array.NewBuilder(memory.DefaultAllocator, t).NewArray(), unitOf(t))
	}
	return recordWith(fields, columns, 0)
}

// decoded returns the type of a dictionary's values, and any other type as it is.
func decoded(t arrow.DataType) arrow.DataType {
	if dictionary, ok := t.(*arrow.DictionaryType); ok {
		return dictionary.ValueType
	}
	return t
}
