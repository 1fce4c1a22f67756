package dataset

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/raw"
)

// textReader cuts CSV and JSON text into blocks at the ends of rows.
type textReader struct {
	file    *input
	in      io.Reader
	options *Options

	decode  core.TextOptions // of the next block
	pending []byte           // read, but not yet in a block
	ended   bool             // pending reaches the end of the file
	started bool             // a block has been taken
	inArray bool             // pending starts inside a JSON array
	ending  core.TextEnding
}

func newTextReader(f *input, in io.Reader, format Format, o *Options) *textReader {
	t := &textReader{file: f, in: in, options: o, decode: o.Decode}
	t.decode.Format = core.CSV
	t.decode.FirstLine = 1
	switch {
	case format == JSONLines || format == JSON:
		t.decode = core.TextOptions{Format: core.JSONLines, FirstLine: 1, Envelope: o.Decode.Envelope, Limits: o.Decode.Limits}
	case format == TSV && t.decode.Separator == 0:
		t.decode.Separator = '\t'
	}
	return t
}

func (t *textReader) next() (*Block, error) {
	if !t.started && t.decode.Format == core.CSV {
		if err := t.readHeader(); err != nil {
			return nil, err
		}
	}
	for size := t.options.BlockBytes; ; size *= 2 {
		if err := t.fill(size); err != nil {
			return nil, err
		}
		if len(t.pending) == 0 && t.started {
			return nil, cmp.Or(t.ending.Check(t.decode.FirstLine), io.EOF)
		}
		window := t.pending[:min(size, len(t.pending))]
		if end, comma := t.cut(window); end > 0 {
			return t.take(end, comma), nil
		}
		switch {
		case t.ended && len(window) == len(t.pending):
			return t.take(len(window), false), nil
		case t.decode.Envelope != "": // one object may hold all the rows, so it has no limit
		case size > t.decode.Limits.RecordBytes+len("\r\n"):
			return nil, t.endless(window)
		default:
			size = min(size, t.decode.Limits.RecordBytes/2+t.options.BlockBytes+2) // so that doubling stops just past the limit
		}
	}
}

func (t *textReader) readHeader() error {
	for size := t.options.BlockBytes; ; size *= 4 {
		if err := t.fill(size); err != nil {
			return err
		}
		rest, used, ok, err := core.ReadHeader(t.pending, t.ended, t.decode)
		if ok {
			rest.Expected = nil // the names are respelled
			t.decode = rest
			t.pending = t.pending[used:]
		}
		if ok || err != nil {
			return err
		}
		size = min(size, (len(t.pending)+t.decode.Limits.RecordBytes)/4+t.options.BlockBytes)
	}
}

// fill reads until size bytes are pending. Earlier blocks keep their memory.
func (t *textReader) fill(size int) error {
	if t.ended || len(t.pending) >= size {
		return nil
	}
	size = max(size, len(t.pending)+t.options.BlockBytes*7/8)
	buffer := append(raw.Uncleared(max(t.file.bufferSize(size), len(t.pending))), t.pending...)
	for len(buffer) < size && !t.ended {
		if len(buffer) == cap(buffer) { // The text is longer than its file, as it is after gzip.
			buffer = append(raw.Uncleared(size), buffer...)
		}
		more, err := t.in.Read(buffer[len(buffer):cap(buffer)])
		buffer = buffer[:len(buffer)+more]
		t.ended = errors.Is(err, io.EOF)
		if err != nil && !t.ended {
			return t.file.unreadable(err)
		}
	}
	t.pending = buffer
	return nil
}

// cut returns the end of the window's last whole row, or 0. Comma says that it is the comma after an array's item.
func (t *textReader) cut(window []byte) (end int, comma bool) {
	rows := t.options.BlockRows
	isCSV := t.decode.Format == core.CSV
	if !isCSV && (t.inArray || !t.started && bytes.HasPrefix(bytes.TrimSpace(window), []byte("["))) {
		return cutJSON(window, rows, t.inArray)
	}
	few := firstLines(window, rows)
	if t.ended && len(few) == len(t.pending) {
		return len(few), false
	}
	for _, text := range [][]byte{few, window} {
		if isCSV {
			end = cutCSV(text, t.decode)
		} else {
			end = cutJSONLines(text)
		}
		if end > 0 || len(few) == len(window) {
			break
		}
	}
	if end == 0 && !isCSV {
		return cutJSON(window, rows, false)
	}
	return end, false
}

// take makes a block of the pending text up to end. Comma says that it ends with the comma after an array's item.
func (t *textReader) take(end int, comma bool) *Block {
	block := &Block{Data: t.pending[:end:end], Decode: t.decode}
	core.PassRows(&t.decode, block.Data, countLines(block.Data))
	if t.decode.Format == core.CSV && !t.decode.Verbatim {
		t.ending.Add(block.Data, t.decode.Separator)
	}
	if t.inArray || comma { // each piece of an array becomes an array
		opener := ""
		closer := ""
		if t.inArray {
			opener = "["
		}
		if comma {
			closer = "]"
		}
		block.Data = slices.Concat([]byte(opener), block.Data[:end-len(closer)], []byte(closer))
	}
	if !t.started && t.decode.Format == core.JSONLines {
		t.decode.Earlier.FirstKeys = firstKeys(block)
	}
	t.pending = t.pending[end:]
	t.inArray = comma
	t.started = true
	return block
}

// firstKeys returns the keys of a block's first row. If that is damaged, reading the block will say so.
func firstKeys(block *Block) []string {
	var lister keyLister
	_ = block.Feed(&lister)
	return lister.keys
}

// keyLister is a consumer that stops at the first selection.
type keyLister struct {
	batch.Consumer
	keys []string
}

func (l *keyLister) Select(names []string, _ bool) ([]string, error) {
	l.keys = slices.Clone(names)
	return nil, io.EOF
}

// endless is the error for text in which no row ends. The decoder knows best why.
func (t *textReader) endless(text []byte) error {
	line := t.decode.FirstLine
	block := t.take(len(bytes.TrimRight(text, blanks)), false)
	if err := core.CheckUnfinishedText(block.Data, block.Decode); err != nil {
		return err
	}
	return fault.Exceeded("recordBytes", t.decode.Limits.RecordBytes, "no row ends in the %d bytes from here", len(text)).AtLine(line)
}
