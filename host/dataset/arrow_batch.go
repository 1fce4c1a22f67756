package dataset

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/skewless/skewless/internal/raw"
)

// The Arrow library reads a batch's body, and then copies each buffer out of it. This file reads the usual
// batches, which are of simple types and not compressed, with arrays that point into the body.

// The places of members in the tables of Arrow's Message.fbs, and the tag of a batch.
const (
	messageHeaderTag, messageBodyBytes                    = 6, 10
	batchRows, batchNodes, batchBuffers, batchCompression = 4, 6, 8, 10
	batchTag                                              = 3
)

// isSimple reports whether each of some fields has a fixed number of buffers, all in the batch's own body.
func isSimple(fields []arrow.Field) bool {
	return !slices.ContainsFunc(fields, func(field arrow.Field) bool {
		switch t := field.Type.(type) {
		case *arrow.ListType, *arrow.LargeListType, *arrow.FixedSizeListType, *arrow.StructType:
			return !isSimple(t.(arrow.NestedType).Fields())
		default:
			return !arrow.IsPrimitive(t.ID()) && !arrow.IsBaseBinary(t.ID())
		}
	})
}

// readMetadata reads the first part of a message, and keeps a copy of all that it has read. It returns nil at the end of a stream.
func readMetadata(in io.Reader, read *bytes.Buffer) (*flatbuffers.Table, error) {
	read.Reset()
	size := int32(-1)
	for size == -1 && read.Len() < 8 { // Old streams lack the mark before the length.
		if err := binary.Read(io.TeeReader(in, read), binary.LittleEndian, &size); err != nil {
			return nil, err
		}
	}
	prefix := read.Len()
	if _, err := io.CopyN(read, in, int64(size)); err != nil || size == 0 {
		return nil, err
	}
	return tableAt(read.Bytes()[prefix:], 0), nil
}

// readPlainBatch reads the next message if it is a batch that is not compressed. Otherwise it
// returns nil, and leaves what it has read in the buffer. The schema's fields must be simple.
func readPlainBatch(in io.Reader, read *bytes.Buffer, schema *arrow.Schema, allocator boundedAllocator) (arrow.Record, error) {
	message, err := readMetadata(in, read)
	if message == nil || message.GetByteSlot(messageHeaderTag, 0) != batchTag {
		return nil, err
	}
	header := memberTable(message, messageHeader)
	if header.Offset(batchCompression) != 0 {
		return nil, nil
	}
	size := int(message.GetInt64Slot(messageBodyBytes, 0))
	allocator.check(size)
	b := batchBody{bytes: raw.Uncleared(max(size, 16))[:size:size], nodes: pairsOf(header, batchNodes), buffers: pairsOf(header, batchBuffers)}
	if _, err := io.ReadFull(in, b.bytes); err != nil {
		return nil, err
	}
	columns := make([]arrow.Array, schema.NumFields())
	for i := range columns {
		columns[i] = array.MakeFromData(b.nextArray(schema.Field(i).Type))
	}
	rows := header.GetInt64Slot(batchRows, 0)
	read.Reset()
	return array.NewRecord(schema, columns, rows), nil
}

// pairs is a vector of structs that each have two int64 members.
type pairs []byte

const pairBytes = 16

func pairsOf(t *flatbuffers.Table, member flatbuffers.VOffsetT) pairs {
	first, count := vector(t, member)
	return t.Bytes[first:][:count*pairBytes]
}

func (p *pairs) next() (first, second int) {
	pair := *p
	*p = pair[pairBytes:]
	return int(binary.LittleEndian.Uint64(pair)), int(binary.LittleEndian.Uint64(pair[8:]))
}

// batchBody gives out a batch's arrays in order. Like the library, it panics at a damaged one.
type batchBody struct {
	bytes   []byte
	nodes   pairs // each array's length and number of nulls
	buffers pairs // each buffer's start and size
}

func (b *batchBody) nextArray(t arrow.DataType) arrow.ArrayData {
	length, nulls := b.nodes.next()
	buffers := make([]*memory.Buffer, len(t.Layout().Buffers))
	for i := range buffers {
		start, size := b.buffers.next()
		if start%8 != 0 {
			panic("a buffer is not aligned")
		}
		buffers[i] = memory.NewBufferBytes(b.bytes[start:][:size:size])
	}
	if nulls == 0 {
		buffers[0] = nil
	}
	var children []arrow.ArrayData
	if nested, ok := t.(arrow.NestedType); ok {
		for _, field := range nested.Fields() {
			children = append(children, b.nextArray(field.Type))
		}
	}
	return array.NewData(t, length, buffers, children, nulls, 0)
}
