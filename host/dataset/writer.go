package dataset

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"os"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/klauspost/compress/gzip"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/host/dataset/internal/parquetfile"
	"github.com/skewless/skewless/internal/atomicfile"
)

// WriteOptions say how to write a file.
type WriteOptions struct {
	// Format is "" for the one that the file's extension names, and JSON Lines on a stream.
	Format Format
	// Slots names the values of each fixed-size list column, for a CSV header.
	Slots map[string][]string
	// Verbatim leaves out the apostrophe that stops a spreadsheet from running CSV text such as =1+1.
	Verbatim bool
}

// Writer writes records of one schema. A file appears only once [Writer.Close] succeeds.
type Writer struct {
	name    string
	format  encoder
	gzipped bool
	out     *bufio.Writer
	pending *atomicfile.File
	device  *os.File

	schema *arrow.Schema
	rows   int64
	err    error
}

// encoder is one format.
type encoder interface {
	begin(out io.Writer, schema *arrow.Schema) error
	write(out io.Writer, part *Part) error
	end(out io.Writer, rows int64) error
}

// byteEncoder is a format whose parts are plain bytes. Its encode may be called concurrently.
type byteEncoder interface {
	encode(record arrow.Record) ([]byte, error)
}

// Part is a record that is ready to be appended to the writer that encoded it.
type Part struct {
	schema *arrow.Schema
	rows   int64

	// A format sets those that it needs.
	data     []byte
	record   arrow.Record
	rowGroup *parquetfile.RowGroup
}

// NewWriter writes to a stream, which it does not close.
func NewWriter(out io.Writer, o WriteOptions) (*Writer, error) {
	w := &Writer{out: bufio.NewWriter(out)}
	switch format := cmp.Or(o.Format, JSONLines); format {
	case CSV:
		w.format = &csvEncoder{separator: ',', options: o}
	case TSV:
		w.format = &csvEncoder{separator: '\t', options: o}
	case JSONLines, JSON:
		w.format = &jsonEncoder{array: format == JSON}
	case Parquet:
		w.format = new(parquetEncoder)
	case Arrow, ArrowStream:
		w.format = &arrowEncoder{isFile: format == Arrow}
	case TFRecord:
		w.format = exampleEncoder{}
	case NPY:
		w.format = new(npyEncoder)
	default:
		return nil, format.check(writeFormats)
	}
	return w, nil
}

// Create starts a file that will replace the one at path. A name that ends in .gz asks for gzip.
func Create(path string, o WriteOptions) (*Writer, error) {
	named, gzipped := formatOfName(path)
	info, err := os.Stat(path)
	isDevice := err == nil && !info.Mode().IsRegular()
	o.Format = cmp.Or(o.Format, named)
	if o.Format == "" && !isDevice {
		return nil, fileError(path, fault.New(fault.Usage, "the name does not say which format to write").
			WithHint("End it in .csv, .tsv, .jsonl, .json, .parquet, .arrow, .arrows, .tfrecord or .npy."))
	}
	if gzipped && (o.Format == Parquet || o.Format == Arrow || o.Format == ArrowStream || o.Format == NPY) {
		return nil, fileError(path, fault.New(fault.Usage, "only CSV, JSON and TFRecord files are written in gzip"))
	}
	w, err := NewWriter(nil, o)
	if err != nil {
		return nil, err
	}
	w.name = path
	w.gzipped = gzipped
	if isDevice { // such as /dev/null or a pipe, which a rename would destroy
		w.device, err = os.OpenFile(path, os.O_WRONLY, 0)
		w.out.Reset(w.device)
	} else {
		w.pending, err = atomicfile.Create(path)
		w.out.Reset(w.pending)
	}
	if err != nil {
		return nil, w.fail(err)
	}
	if npy, ok := w.format.(*npyEncoder); ok && !isDevice {
		npy.file = w.pending.File
	}
	return w, nil
}

// Write is [Writer.Encode] and then [Writer.Append].
func (w *Writer) Write(record arrow.Record) error {
	part, err := w.Encode(record)
	if err != nil {
		return err
	}
	return w.Append(part)
}

// Encode does the costly half of writing, and is safe for concurrent use.
// The record may be released as soon as it returns.
func (w *Writer) Encode(record arrow.Record) (*Part, error) {
	part := &Part{schema: record.Schema(), rows: record.NumRows()}
	var err error
	switch format := w.format.(type) {
	case *npyEncoder:
		part.data, err = format.encode(record)
		part.keep(record)
	case byteEncoder:
		part.data, err = format.encode(record)
		part.data = w.packed(part.data)
	case *parquetEncoder:
		part.rowGroup, err = encodeRowGroup(record)
	case *arrowEncoder:
		part.keep(record)
	}
	return part, err
}

// keep retains a record until the part has been appended.
func (p *Part) keep(record arrow.Record) {
	record.Retain()
	p.record = record
}

// Append writes a part after those before it. The first gives the file its schema.
func (w *Writer) Append(part *Part) error {
	if part.record != nil {
		defer part.record.Release()
	}
	if w.err == nil && w.schema == nil {
		w.schema = part.schema
		w.unpacked(func(out io.Writer) error { return w.format.begin(out, part.schema) })
	}
	switch {
	case w.err != nil:
		return w.err
	case !w.schema.Equal(part.schema):
		return w.fail(fault.New(fault.Data, "the rows from %d on have other columns or types than those before", w.rows))
	}
	if e, ok := w.format.(*jsonEncoder); ok && e.array && w.rows > 0 && part.rows > 0 {
		w.unpacked(func(out io.Writer) error { return writeAll(out, []byte(",")) })
	}
	if w.err == nil && part.rows > 0 {
		w.rows += part.rows
		_ = w.fail(w.format.write(w.out, part))
	}
	return w.fail(w.out.Flush())
}

// Close finishes the file and puts it in place. If anything has failed, the old file stays.
func (w *Writer) Close() error {
	defer w.Abort()
	if w.schema == nil {
		_ = w.Append(&Part{schema: arrow.NewSchema(nil, nil)})
	}
	w.unpacked(func(out io.Writer) error { return w.format.end(out, w.rows) })
	if w.err != nil || w.fail(w.out.Flush()) != nil || w.pending == nil {
		return w.err
	}
	return w.fail(w.pending.Commit())
}

// Abort removes what was written, unless Close has succeeded. It suits a defer.
func (w *Writer) Abort() {
	if w.pending != nil {
		w.pending.Discard()
	}
	if w.device != nil {
		_ = w.device.Close()
	}
	if npy, ok := w.format.(*npyEncoder); ok {
		_ = discard(npy.scratch)
		npy.scratch = nil
	}
	w.pending = nil
	w.device = nil
	w.err = cmp.Or[error](w.err, fault.New(fault.Usage, "the writer is closed"))
}

// fail keeps and returns the first error.
func (w *Writer) fail(err error) error {
	if w.err == nil && err != nil {
		w.err = err
		if w.name != "" {
			w.err = fileError(w.name, err)
		}
	}
	return w.err
}

// unpacked writes what lies around the parts.
func (w *Writer) unpacked(write func(out io.Writer) error) {
	switch {
	case w.err != nil:
	case w.gzipped:
		var text bytes.Buffer
		if w.fail(write(&text)) == nil {
			_ = w.fail(writeAll(w.out, w.packed(text.Bytes())))
		}
	default:
		_ = w.fail(write(w.out))
	}
}

// packed compresses data as a gzip member of its own, so that parts are compressed on all cores.
// An empty file is one too.
func (w *Writer) packed(data []byte) []byte {
	if !w.gzipped {
		return data
	}
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	_, _ = z.Write(data) // a buffer cannot fail
	_ = z.Close()
	return packed.Bytes()
}

func writeAll(out io.Writer, data []byte) error {
	_, err := out.Write(data)
	return err
}

// plain is embedded by formats that are just their parts, one after another.
type plain struct{}

func (plain) begin(io.Writer, *arrow.Schema) error  { return nil }
func (plain) write(out io.Writer, part *Part) error { return writeAll(out, part.data) }
func (plain) end(io.Writer, int64) error            { return nil }

func unwritable(format string, field arrow.Field) error {
	return fault.New(fault.Usage, "%q is of type %s, which is not written to %s", field.Name, field.Type, format)
}
