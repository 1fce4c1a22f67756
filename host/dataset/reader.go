// Package dataset reads data files as ordered, independent blocks, and writes Arrow records to files.
//
// It reads CSV, JSON Lines, a JSON array, Parquet, Arrow IPC and TFRecord, plain or in gzip,
// and tells them apart by their contents.
package dataset

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/apache/arrow/go/v15/arrow"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
)

// Options say how to read files. The zero value suits most.
type Options struct {
	Format   Format // "" to recognise each file
	Encoding string // of text without a byte order mark, such as "windows-1252"; "" is UTF-8

	// Decode holds the options of CSV files, the names of the pipeline's inputs and the limits.
	// Its Format and FirstLine are set for each block.
	Decode core.TextOptions
	// Needed says which columns of Parquet and Arrow files to read. It is also asked about the
	// parts of a nested column, such as user.age or cart[].price. A path with a final dot asks whether
	// anything is expected inside a plain value, which must then be read so that it can be refused. Nil reads all.
	Needed func(column string) bool

	// A block ends at about BlockBytes of text (1 MiB by default) or BlockRows rows
	// (32,768). Lower BlockRows when a row's results are large.
	BlockBytes, BlockRows int

	Stdin  io.Reader // what the path "-" reads; nil is os.Stdin
	Reread bool      // keep a temporary copy of pipes, so that [Reader.Rewind] works on them
}

// Block is some consecutive rows of one file: a record, or else bytes that a decoder can read alone.
// Every file has at least one block, which may have no rows.
type Block struct {
	File string

	Record arrow.Record // in garbage-collected memory, so it need not be released

	Data   []byte
	Decode core.TextOptions

	// FirstRow counts the file's rows before this block. It is 0 in CSV and JSON files,
	// whose rows are known by their lines.
	FirstRow int64
	// BytesRead is how much of [Reader.Size] has been read, this block included.
	BytesRead int64
}

// Feed decodes a block's Data into c.
func (b *Block) Feed(c batch.Consumer) error {
	return inFile(core.ReadText(b.Data, b.Decode, c), b.File)
}

// Reader yields the blocks of some files, in order. It is for one goroutine: see [Map].
type Reader struct {
	options  Options
	encoding encoding.Encoding
	files    []*input
	current  int
	blocks   blockReader // of the current file, if it is open
	finished int64       // the bytes of the files before it

	busy sync.Mutex // held by a read, which may outlast a Map that has failed
}

// blockReader reads one file. It returns io.EOF after the last block.
type blockReader interface {
	next() (*Block, error)
}

// Open checks that the paths name files. A path may also be "-" for standard input, a
// directory, a pattern such as part-*.csv, or name@N for the shards name-00000-of-0000N and on.
func Open(paths []string, o Options) (*Reader, error) {
	o.BlockBytes = cmp.Or(max(o.BlockBytes, 0), 1<<20)
	o.BlockRows = cmp.Or(max(o.BlockRows, 0), 1<<15)
	o.Decode.Limits.RecordBytes = cmp.Or(o.Decode.Limits.RecordBytes, batch.DefaultLimits.RecordBytes)
	o.Decode.Limits.Columns = cmp.Or(o.Decode.Limits.Columns, batch.DefaultLimits.Columns)
	if o.Stdin == nil {
		o.Stdin = os.Stdin
	}
	if o.Needed == nil {
		o.Needed = func(string) bool { return true }
	}
	r := &Reader{options: o, encoding: encoding.Nop}
	if err := o.Format.check(readFormats); err != nil {
		return nil, err
	}
	if o.Encoding != "" {
		named, err := htmlindex.Get(o.Encoding)
		if err != nil {
			return nil, fault.New(fault.Usage, "no encoding is named %q", o.Encoding).
				WithHint("Use a name such as windows-1252, utf-16le, shift_jis or gbk.")
		}
		if name, _ := htmlindex.Name(named); name != "utf-8" { // its decoder would hide bad bytes
			r.encoding = named
		}
	}
	files, err := findFiles(paths)
	if err != nil {
		return nil, err
	}
	r.files = files
	return r, nil
}

// Files returns the names of the files, in the order that they are read.
func (r *Reader) Files() []string {
	names := make([]string, len(r.files))
	for i, f := range r.files {
		names[i] = f.name
	}
	return names
}

// Size returns the bytes of all the files, or -1 if one is a pipe.
func (r *Reader) Size() int64 {
	var total int64
	for _, f := range r.files {
		if f.size < 0 {
			return -1
		}
		total += f.size
	}
	return total
}

// Next returns the next block, which is the caller's to keep, or io.EOF after the last.
func (r *Reader) Next() (*Block, error) { return r.nextUnless(context.Background()) }

func (r *Reader) nextUnless(ctx context.Context) (*Block, error) {
	r.busy.Lock()
	defer r.busy.Unlock()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for r.current < len(r.files) {
		f := r.files[r.current]
		block, err := r.nextOf(f)
		if err == nil {
			block.File = f.name
			block.BytesRead = r.finished + f.read
			return block, nil
		}
		if err != io.EOF { //nolint:errorlint // a wrapped EOF is a truncated file
			return nil, inFile(err, f.name)
		}
		f.close()
		r.current++
		r.blocks = nil
		r.finished += max(f.size, f.read)
	}
	return nil, io.EOF
}

func (r *Reader) nextOf(f *input) (*Block, error) {
	if r.blocks == nil {
		blocks, err := r.recognise(f)
		if err != nil {
			return nil, err
		}
		r.blocks = blocks
	}
	return r.blocks.next()
}

// Rewind starts again from the first file, for another pass. From then on, only
// the needed columns of Parquet and Arrow files are read, unless needed is nil.
func (r *Reader) Rewind(needed func(column string) bool) {
	r.busy.Lock()
	defer r.busy.Unlock()
	for _, f := range r.files {
		f.close()
	}
	if needed != nil {
		r.options.Needed = needed
	}
	r.current = 0
	r.blocks = nil
	r.finished = 0
}

// Close closes the open file and removes temporary copies.
func (r *Reader) Close() error {
	if !r.busy.TryLock() { // a pipe may never answer
		go func() {
			r.busy.Lock()
			_ = r.closeAndUnlock()
		}()
		return nil
	}
	return r.closeAndUnlock()
}

func (r *Reader) closeAndUnlock() error {
	defer r.busy.Unlock()
	var err error
	for _, f := range r.files {
		f.close()
		err = errors.Join(err, f.discardCopy())
	}
	r.current = len(r.files)
	return err
}

// inFile names the file in an error that lacks one.
func inFile(err error, name string) error {
	located, ok := errors.AsType[*fault.Error](err)
	if ok && located.File == "" && (located.Code == fault.Data || located.Code == fault.Limit || located.Line > 0) {
		located.File = name
	}
	return err
}
