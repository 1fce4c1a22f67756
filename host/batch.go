package host

import (
	"encoding/binary"
	stdjson "encoding/json"
	"fmt"
	"time"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
)

// TextOptions say how to read text. With none set, it is CSV whose separator and header are found.
type TextOptions = core.TextOptions

// Batch is some rows, in any form that a pipeline reads. It is never changed, and is not kept after a call.
type Batch struct {
	record  arrow.Record
	text    []byte
	isText  bool
	options TextOptions
	err     error
}

// Record is an Arrow record.
func Record(record arrow.Record) Batch { return Batch{record: record} }

// CSV is the contents of a CSV file, with its header.
func CSV(text []byte) Batch { return Text(text, TextOptions{Format: core.CSV}) }

// JSON is an array of objects, one object, or JSON Lines.
func JSON(text []byte) Batch { return Text(text, TextOptions{Format: core.JSONLines}) }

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
	return Text(framed, TextOptions{Format: core.Examples})
}

// Text is bytes that are read with those options, such as a block of package dataset. They are UTF-8, or UTF-16 after a byte order mark.
func Text(text []byte, options TextOptions) Batch {
	if len(text) > 0 && text[0] >= 0xfe && options.Format != core.Examples && !options.Part { // UTF-8 has no such byte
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

// Feed gives the batch to a consumer of the core, in this process. It serves packages such as train, which share work among goroutines.
func (b Batch) Feed(c batch.Consumer) error {
	if err := b.check(); err != nil {
		return err
	}
	if b.isText {
		return core.ReadText(b.text, b.options, c)
	}
	offered := leavesOf(b.record.Schema())
	names, err := c.Select(offered.names(), false)
	if err != nil {
		return err
	}
	reads, err := offered.choose(names)
	if err != nil {
		return err
	}
	return feedRecord(b.record, &reads, c)
}

func feedRecord(record arrow.Record, reads *selection, c batch.Consumer) error {
	var chunker recordChunker
	if err := chunker.start(record, reads); err != nil {
		return err
	}
	for done := 0; done < chunker.rows; {
		chunk, err := chunker.chunk(done, min(done+c.ChunkRows(), chunker.rows))
		if err != nil {
			return err
		}
		if err := chunk.Check(len(reads.leaves)); err != nil {
			return err
		}
		if err := c.Consume(chunk); err != nil {
			return err
		}
		done += chunk.Rows
	}
	return nil
}

// TableColumns returns the columns of a record, and the members of its structs, so that statistics can gather each by itself.
func TableColumns(record arrow.Record) ([]core.TableColumn, error) {
	var columns []core.TableColumn
	for _, l := range leavesOf(record.Schema()) {
		values, err := l.of(record)
		if err != nil {
			return nil, err
		}
		column := core.TableColumn{Name: l.name, Zone: l.zone, Values: int64(values.Len() - values.NullN())}
		if isReadable(values) {
			column.Feed = Record(recordOf(l.name, values)).Feed
		}
		columns = append(columns, column)
	}
	return columns, nil
}

func recordOf(name string, values arrow.Array) arrow.Record {
	schema := arrow.NewSchema([]arrow.Field{{Name: name, Type: values.DataType(), Nullable: true}}, nil)
	return array.NewRecord(schema, []arrow.Array{values}, int64(values.Len()))
}

// isReadable reports whether a chunk can hold an array's type.
func isReadable(values arrow.Array) bool {
	if list, ok := values.(array.ListLike); ok {
		values = list.ListValues()
	}
	if _, nested := values.DataType().(arrow.NestedType); nested {
		return false
	}
	return values.Len() == 0 || new(columnCopy).values(&batch.Source{}, values, 0, 1) == ""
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
	r.chunk.Rows += chunk.Rows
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
		firstItem := len(to.ItemTags)
		cell := to.Import(&from, from.At(0))
		to.Tags = append(to.Tags, cell.Tag)
		to.Bits = append(to.Bits, cell.Bits)
		if len(chunk.Sources) > 0 && chunk.Sources[j].Local {
			r.spellLocalTimes(to.Tags[j:], to.Bits[j:])
			r.spellLocalTimes(to.ItemTags[firstItem:], to.ItemBits[firstItem:])
		}
	}
	return nil
}

// spellLocalTimes writes times of no stated zone as text, since a cell's time is in UTC.
func (r *oneRow) spellLocalTimes(tags []batch.Tag, bits []uint64) {
	text := &r.chunk.Cells.Text
	for i, tag := range tags {
		if tag == batch.Time {
			start := len(*text)
			*text = time.UnixMicro(int64(bits[i])).UTC().AppendFormat(*text, "2006-01-02T15:04:05.999999")
			tags[i] = batch.String
			bits[i] = batch.Span(start, len(*text))
		}
	}
}
