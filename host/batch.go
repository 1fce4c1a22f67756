package host

import (
	"encoding/binary"
	stdjson "encoding/json"
	"fmt"

	"github.com/apache/arrow/go/v15/arrow"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/inside/base/limit"
	"github.com/skewless/skewless/core/inside/read/decode"
)

// Batch is some rows, in any form that a pipeline reads. It is never changed, and is not kept after a call.
type Batch struct {
	record  arrow.Record
	text    []byte
	isText  bool
	options decode.Options
	err     error
}

// Record is an Arrow record.
func Record(record arrow.Record) Batch { return Batch{record: record} }

// CSV is the contents of a CSV file, with its header.
func CSV(text []byte) Batch { return Text(text, decode.Options{Format: decode.CSV}) }

// JSON is an array of objects, one object, or JSON Lines.
func JSON(text []byte) Batch { return Text(text, decode.Options{Format: decode.JSONLines}) }

// Values is a slice of structs or maps, or one of them, as encoding/json would write it.
func Values(rows any) Batch {
	text, err := stdjson.Marshal(rows)
	if err != nil {
		return Batch{err: &Error{Code: CodeData, Message: err.Error()}}
	}
	return JSON(text)
}

// Examples is serialized tf.Example messages.
func Examples(messages ...[]byte) Batch {
	size := 0
	for _, message := range messages {
		size += 4 + len(message)
	}
	framed := make([]byte, 0, size)
	for _, message := range messages {
		framed = append(binary.LittleEndian.AppendUint32(framed, uint32(len(message))), message...)
	}
	return Text(framed, decode.Options{Format: decode.Examples})
}

// Text is bytes that are read with those options, such as a block of package dataset. They are UTF-8, or UTF-16 after a byte order mark.
func Text(text []byte, options decode.Options) Batch {
	if len(text) > 0 && text[0] >= 0xfe && options.Format != decode.Examples && !options.Part { // UTF-8 has no such byte
		text, _, _ = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), text) // it replaces what it cannot read
	}
	return Batch{text: text, isText: true, options: options}
}

func (b *Batch) check() error {
	if b.err == nil && b.record == nil && !b.isText {
		return &Error{Code: CodeUsage, Message: "the batch is nil"}
	}
	return b.err
}

// Feed gives the batch to a consumer of the core, in this process.
func (b Batch) Feed(c batch.Consumer) error {
	if err := b.check(); err != nil {
		return err
	}
	if b.isText {
		if b.options.Limits == (Limits{}) {
			b.options.Limits = limit.Default
		}
		for d, text := decode.New(b.options, c), b.text; ; {
			used, done, err := d.Step(text, true)
			text = text[used:]
			if done || err != nil {
				return err
			}
		}
	}
	names, err := c.Select(columnNames(b.record.Schema()), false)
	if err != nil {
		return err
	}
	reads, err := columnsNamed(b.record.Schema(), names)
	var chunker recordChunker
	for start, rows := 0, int(b.record.NumRows()); start < rows && err == nil; start += c.ChunkRows() {
		var chunk *batch.Chunk
		chunk, err = chunker.chunk(b.record, reads, start, min(start+c.ChunkRows(), rows))
		if err == nil {
			err = chunk.Check(len(reads))
		}
		if err == nil {
			err = c.Consume(chunk)
		}
	}
	return err
}

// oneRow copies a batch of one row into cells, as the engine takes a context.
type oneRow struct {
	names []string
	chunk batch.Chunk
}

func (r *oneRow) read(b Batch) error {
	if err := b.Feed(r); err != nil {
		return err
	}
	if r.chunk.Rows != 1 {
		return &Error{Code: CodeUsage, Message: fmt.Sprintf("the context has %d rows, expected 1", r.chunk.Rows)}
	}
	return nil
}

func (r *oneRow) Select(names []string, _ bool) ([]string, error) {
	r.names = append([]string{}, names...)
	return r.names, nil
}

func (r *oneRow) Wants(string) bool { return true }
func (r *oneRow) ChunkRows() int    { return batch.ChunkRows }

func (r *oneRow) Consume(chunk *batch.Chunk) error {
	r.chunk.Rows = r.chunk.Rows + chunk.Rows
	r.chunk.Stride = 1
	if r.chunk.Rows != 1 {
		return nil
	}
	if len(chunk.Malformed) > 0 {
		return &Error{Code: CodeData, Message: "the context has " + chunk.Malformed[0].Found + ", expected " + chunk.Malformed[0].Expected}
	}
	var scratch batch.Cells
	for j := range r.names {
		from := chunk.Column(j, &scratch)
		to := &r.chunk.Cells
		cell := to.Import(&from, from.At(0))
		to.Tags, to.Bits = append(to.Tags, cell.Tag), append(to.Bits, cell.Bits)
	}
	return nil
}
