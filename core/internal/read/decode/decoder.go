// Package decode splits CSV, JSON Lines and tf.Example bytes into the cells of a
// [batch.Chunk]. Cells point into the input, and are converted by their consumer.
package decode

import (
	"slices"
	"unicode/utf8"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

const (
	chunkBytes = 1 << 20   // A chunk takes no further row once its text is this long.
	chunkCells = 1 << 18   // A chunk takes no more rows than make this many cells.
	mostBytes  = 1<<32 - 1 // This is as far as a span can reach.

	// escaped marks the tag of text that is still spelled as in the file.
	escaped batch.Tag = 0x80

	byteOrderMark = "\xef\xbb\xbf"
)

// Decoder reads one file after another, in pieces of any size.
type Decoder struct {
	options  Options
	consumer batch.Consumer

	line    int  // This is the line of the next byte.
	started bool // The consumer has selected this file's columns.
	chunk   batch.Chunk
	columns int  // This is the number of columns in a chunk.
	escapes bool // A cell of the chunk is marked as escaped.
	copied  []byte

	table  csvTable
	keys   keySet
	parser jsonParser
}

// New returns a decoder that hands what it reads to c.
func New(o Options, c batch.Consumer) *Decoder {
	d := &Decoder{options: o.withDefaults(), consumer: c}
	if len(o.Earlier.FirstKeys) > 0 {
		d.consumer = laterPart{c, d}
	}
	d.Reset()
	return d
}

// laterPart has a consumer select from a later part of a JSON file as it would if it had read the file from the start.
type laterPart struct {
	batch.Consumer
	decoder *Decoder
}

// Select first offers the keys of the file's first row alone. It then adds the others, and [batch.KeysColumn] as the sign that rows came before.
func (p laterPart) Select(names []string, keyed bool) ([]string, error) {
	all := slices.Clone(p.decoder.options.Earlier.FirstKeys)
	if !p.decoder.started {
		if _, err := p.Consumer.Select(all, keyed); err != nil {
			return nil, err
		}
	}
	var first hashtable.Strings
	for _, key := range all {
		first.Add([]byte(key))
	}
	for _, name := range names {
		if first.Find([]byte(name)) < 0 {
			all = append(all, name)
		}
	}
	return p.Consumer.Select(append(all, batch.KeysColumn), keyed)
}

// Reset makes the decoder ready for another file. If that is CSV and starts with
// the same header as the last, the consumer's selection stands.
func (d *Decoder) Reset() {
	d.line = d.options.FirstLine
	d.started = false
	d.table.reset(d.options.Earlier)
	d.parser.place = atStart
}

// Step hands at most one chunk to the consumer, and returns the bytes of data that it used.
// The next call's data starts with the rest. Final says that data reaches the end of
// the file. If nothing was used and the file is not done, Step needs more data.
// It never changes data.
func (d *Decoder) Step(data []byte, final bool) (used int, done bool, err error) {
	if len(data) > mostBytes {
		data = data[:mostBytes]
		final = false
	}
	switch d.options.Format {
	case CSV:
		used, err = d.stepCSV(data, final)
	default:
		used, err = d.stepKeyed(data, final)
	}
	if err == nil && d.chunk.Rows > 0 {
		err = d.flush(data, used)
	}
	return used, err == nil && final && used == len(data), err
}

// shape sizes the chunk for the consumer's selection, from rows of that width.
func (d *Decoder) shape(columns, width int) {
	c := &d.chunk
	d.columns = columns
	c.Stride = max(1, min(d.consumer.ChunkRows(), chunkCells/max(columns, width, 1)))
	raw.Resize(&c.Cells.Tags, columns*c.Stride)
	raw.Resize(&c.Cells.Bits, columns*c.Stride)
	raw.Resize(&c.Lines, c.Stride)
}

func (d *Decoder) begin() {
	c := &d.chunk
	c.Rows = 0
	d.escapes = false
	c.Malformed = c.Malformed[:0]
	c.Cells.ItemTags = c.Cells.ItemTags[:0]
	c.Cells.ItemBits = c.Cells.ItemBits[:0]
}

// flush hands over the chunk, whose rows lie in data[:used].
func (d *Decoder) flush(data []byte, used int) error {
	c := &d.chunk
	c.Cells.Text = data
	if d.escapes {
		const overRead = 24
		d.copied = append(d.copied[:0], data[:min(used+overRead, len(data))]...)
		c.Cells.Text = d.copied
		for j := range d.columns {
			d.unescape(data, c.Cells.Tags[j*c.Stride:][:c.Rows], c.Cells.Bits[j*c.Stride:])
		}
		d.unescape(data, c.Cells.ItemTags, c.Cells.ItemBits)
	}
	c.Lines = c.Lines[:c.Rows]
	if d.options.Format == Examples {
		c.Lines = c.Lines[:0]
	}
	err := d.consumer.Consume(c)
	c.Lines = c.Lines[:c.Stride]
	c.Cells.Text = nil
	return err
}

// unescape decodes escaped cells into their own place in the copy of data, where they only shrink.
func (d *Decoder) unescape(data []byte, tags []batch.Tag, spans []uint64) {
	for i, tag := range tags {
		if tag&escaped == 0 {
			continue
		}
		start, end := batch.Cell{Bits: spans[i]}.Range()
		tags[i] = tag &^ escaped
		if tags[i] == batch.Field {
			end = len(appendUnquoted(d.copied[:start], data[start:end]))
		} else {
			end = len(json.AppendUnescaped(d.copied[:start], raw.View(data[start:end])))
		}
		spans[i] = batch.Span(start, end)
	}
}

func (o *Options) tooLong(line int, what string) *fault.Error {
	return fault.Exceeded("recordBytes", o.Limits.RecordBytes, "%s runs on for too many bytes", what).AtLine(line)
}

func (o *Options) tooWide(line, columns int) error {
	return fault.Exceeded("columns", o.Limits.Columns, "the file has %d columns", columns).AtLine(line)
}

// CheckText refuses a file whose first bytes show that it is not text.
func CheckText(head []byte) error {
	if hasPrefix(head, "PK\x03\x04") {
		return fault.New(fault.Data, "this is a spreadsheet or another zip archive").WithHint("Save its table as CSV.")
	}
	if len(head) > 1 && min(head[0], head[1]) == 0 {
		return fault.New(fault.Data, "this is not UTF-8 text").
			WithHint("If it is UTF-16, say so with --encoding utf-16le or utf-16be (in code, decode it first).")
	}
	return nil
}

// checkUTF8 checks text that starts on the given line.
func checkUTF8(text []byte, line int) error {
	if at := soundUTF8(text); at < len(text) {
		return notUTF8(text[at], line+countLines(text[:at]))
	}
	return nil
}

// soundUTF8 returns the length of the start of text that is UTF-8.
func soundUTF8(text []byte) (at int) {
	if utf8.Valid(text) {
		return len(text)
	}
	for {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size == 1 {
			return at
		}
		at += size
	}
}

func notUTF8(c byte, line int) error {
	return fault.New(fault.Data, "the byte %q is not UTF-8 text", []byte{c}).AtLine(line).
		WithHint("Save the file as UTF-8, or name its encoding, as in --encoding windows-1252 (in code, decode it first).")
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// countLines counts line ends: LF, CRLF and bare CR.
func countLines(text []byte) int {
	lines := 0
	for i, c := range text {
		if c == '\r' || c == '\n' && (i == 0 || text[i-1] != '\r') {
			lines++
		}
	}
	return lines
}

func hasPrefix(data []byte, prefix string) bool {
	return len(data) >= len(prefix) && string(data[:len(prefix)]) == prefix
}
