package dataset

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/skewless/skewless/core/fault"
)

// arrowReader reads both IPC formats.
type arrowReader struct {
	file      *input
	options   *Options
	nextBatch func() (arrow.Record, error) // It returns nil after the last.
	note      fieldNote

	needed  []neededColumn
	fields  []arrow.Field // The fields of those columns.
	pending arrow.Record  // The rest of the last batch.
	rows    int64
	started bool
	ended   bool
}

// neededColumn is a column of a batch, or one member of a sparse column.
type neededColumn struct{ index, member int }

const wholeColumn = -1

func openArrow(f *input, in *bufio.Reader, o *Options) (blockReader, error) {
	r := &arrowReader{file: f, options: o}
	open := r.openStream
	if head, _ := in.Peek(len(arrowMagic)); string(head) == arrowMagic {
		open = r.openFile
	}
	if err := guard(func() error { return open(in) }); err != nil {
		return nil, r.damaged(err)
	}
	return r, nil
}

// everyColumn stands in for [Options.Needed] where that takes no column of a file. A pipeline must then
// see the file's names, to refuse it as one of unknown columns and not fill every row with defaults.
func everyColumn(string) bool { return true }

func (r *arrowReader) chooseColumns(schema *arrow.Schema) {
	r.chooseNeeded(schema, r.options.Needed)
	if len(r.needed) == 0 {
		r.chooseNeeded(schema, everyColumn)
	}
}

func (r *arrowReader) chooseNeeded(schema *arrow.Schema, needed func(string) bool) {
	choose := func(field arrow.Field, column neededColumn) {
		if anyPathNeeded(field.Name, field.Type, needed) {
			r.needed = append(r.needed, column)
			r.fields = append(r.fields, field)
		}
	}
	for i, field := range schema.Fields() {
		if !isSparse(field.Type) {
			choose(field, neededColumn{i, wholeColumn})
			continue
		}
		for k, member := range field.Type.(*arrow.StructType).Fields() {
			member.Name = sparseMemberName(field.Name, member.Name)
			choose(member, neededColumn{i, k})
		}
	}
}

// anyPathNeeded reports whether a column is needed, or a part of it such as user.age or cart[].price.
func anyPathNeeded(path string, t arrow.DataType, needed func(string) bool) bool {
	if needed(path) {
		return true
	}
	switch t := t.(type) {
	case arrow.ListLikeType:
		return anyPathNeeded(path+"[]", t.Elem(), needed)
	case *arrow.StructType:
		return slices.ContainsFunc(t.Fields(), func(member arrow.Field) bool {
			return anyPathNeeded(path+"."+member.Name, member.Type, needed)
		})
	}
	return needed(path + ".") // A plain value in which a member is expected must be read, so that it can be refused.
}

func (r *arrowReader) openStream(in io.Reader) error {
	unread := new(bytes.Buffer) // The library reads this before the rest of the input.
	note, err := checkFirstMessage(endless{in}, unread)
	if err != nil {
		return err
	}
	stream, err := ipc.NewReader(rereader{unread, endless{in}}, ipc.WithAllocator(r.file.allocator()))
	if err != nil {
		return err
	}
	r.note = note
	schema := stream.Schema()
	r.chooseColumns(schema)
	readsInPlace := isSimple(schema.Fields()) && !note.isBigEndian
	r.nextBatch = func() (arrow.Record, error) {
		if readsInPlace {
			record, err := readPlainBatch(endless{in}, unread, schema, r.file.allocator())
			if record != nil || err != nil {
				return record, err
			}
		}
		if stream.Next() || stream.Err() != nil {
			return stream.Record(), stream.Err()
		}
		rest, err := io.ReadAll(io.LimitReader(in, 1))
		if len(rest) > 0 { // A run of zeros also reads as the end mark.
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
	checked, note, err := checkFooter(whole)
	if err != nil {
		return err
	}
	file, err := ipc.NewFileReader(checked, ipc.WithAllocator(r.file.allocator()))
	if err != nil {
		return err
	}
	r.note = note
	r.chooseColumns(file.Schema())
	readsInPlace := isSimple(file.Schema().Fields()) && !note.isBigEndian
	batches := 0
	r.nextBatch = func() (arrow.Record, error) {
		batches++
		if batches > file.NumRecords() {
			return nil, nil
		}
		r.file.read = whole.Size() * int64(batches) / int64(file.NumRecords())
		if readsInPlace {
			message := io.NewSectionReader(whole, checked.batchStart(batches-1), whole.Size())
			record, err := readPlainBatch(endless{message}, new(bytes.Buffer), file.Schema(), r.file.allocator())
			if record != nil || err != nil {
				return record, err
			}
		}
		return file.RecordAt(batches - 1)
	}
	return nil
}

func (r *arrowReader) next() (block *Block, err error) {
	err = guard(func() (err error) {
		block, err = r.readBlock()
		return err
	})
	if err != nil {
		return nil, r.damaged(err)
	}
	if block == nil {
		return nil, io.EOF
	}
	return block, nil
}

// readBlock returns nil after the last block.
func (r *arrowReader) readBlock() (*Block, error) {
	for !r.ended && (r.pending == nil || r.pending.NumRows() == 0) {
		if err := r.readBatch(); err != nil {
			return nil, err
		}
	}
	isFirst := !r.started
	r.started = true
	if r.ended && isFirst {
		return &Block{Record: emptyRecord(r.fields)}, nil
	}
	if r.ended {
		return nil, nil
	}
	rows := min(r.pending.NumRows(), int64(r.options.BlockRows))
	batch := r.pending
	block := &Block{Record: batch, FirstRow: r.rows}
	r.pending = nil
	if rows < batch.NumRows() {
		block.Record = batch.NewSlice(0, rows)
		r.pending = batch.NewSlice(rows, batch.NumRows())
	}
	r.rows += rows
	return block, nil
}

func (r *arrowReader) readBatch() error {
	record, err := r.nextBatch()
	r.ended = record == nil
	if r.ended || err != nil {
		return err
	}
	if rows := record.NumRows(); rows < 0 || rows > r.file.mostValues()-r.rows {
		return fmt.Errorf("a batch claims %d rows", rows)
	}
	columns := make([]arrow.Array, len(r.needed))
	for j, needed := range r.needed {
		values := record.Column(needed.index)
		note := r.note.child(needed.index)
		if needed.member != wholeColumn {
			values = values.(*array.Struct).Field(needed.member)
			note = note.child(needed.member)
		}
		if err := checkLayout(values.Data(), r.file.mostValues()); err != nil {
			return fmt.Errorf("column %s: %w", fault.Quote(r.fields[j].Name), err)
		}
		columns[j] = reshaped(values, note)
	}
	r.pending = recordWith(r.fields, columns, record.NumRows())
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

// rereader reads what has been put back, whenever there is any, and else the rest.
type rereader struct {
	unread *bytes.Buffer
	rest   io.Reader
}

func (r rereader) Read(p []byte) (int, error) {
	if r.unread.Len() > 0 {
		return r.unread.Read(p)
	}
	return r.rest.Read(p)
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

func (a boundedAllocator) check(size int) {
	if size < 0 || size > a.largest {
		panic(fmt.Sprintf("it claims a buffer of %d bytes", size))
	}
}

func (a boundedAllocator) Allocate(size int) []byte {
	a.check(size)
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
