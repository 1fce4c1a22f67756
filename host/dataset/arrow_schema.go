package dataset

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/apache/arrow/go/v15/arrow"
	flatbuffers "github.com/google/flatbuffers/go"
)

// This file makes an IPC file's metadata safe for Arrow v15. The library allocates whatever that asks for, and a
// process cannot recover from running out of memory, so the sizes are checked first. A check may panic.

// The places of members in the tables of Arrow's File.fbs, Message.fbs and Schema.fbs.
const (
	footerSchema, footerDictionaries, footerBatches = 6, 8, 10
	messageHeader                                   = 8
	schemaFields, schemaMetadata                    = 6, 8
	fieldTypeTag, fieldType                         = 8, 10
	fieldChildren, fieldMetadata                    = 14, 16
	decimalPrecision, decimalScale, decimalBits     = 4, 6, 8
)

// The tags of two types in Schema.fbs.
const intTag, decimalTag = 2, 7

var errSizes = errors.New("its metadata lists more than the file can hold")

// fieldNote has what was taken out of a field, or out of a schema's fields, for the library to read it.
type fieldNote struct {
	// decimal is set for a decimal of 32 or 64 bits, which the library does not know and is shown as an integer.
	decimal  *arrow.Decimal128Type
	children []fieldNote
}

func (n fieldNote) child(i int) fieldNote {
	if i < len(n.children) {
		return n.children[i]
	}
	return fieldNote{}
}

// withFooter is a file whose footer is read from a copy in memory.
type withFooter struct {
	*io.SectionReader
	footer []byte
	start  int64
}

// ReadAt relies on the library reading the footer in one piece.
func (f withFooter) ReadAt(p []byte, at int64) (int, error) {
	if at == f.start && len(p) == len(f.footer) {
		return copy(p, f.footer), nil
	}
	return f.SectionReader.ReadAt(p, at)
}

// checkFooter checks an IPC file, and returns it as the library should see it.
func checkFooter(file *io.SectionReader) (checked withFooter, note fieldNote, err error) {
	const blockBytes = 24
	var end [10]byte // The footer's length, and the opening mark again.
	_, err = file.ReadAt(end[:], file.Size()-int64(len(end)))
	size := int64(binary.LittleEndian.Uint32(end[:]))
	if err != nil || string(end[4:]) != arrowMagic[:6] || size > file.Size() {
		return checked, note, io.ErrUnexpectedEOF
	}
	checked = withFooter{file, make([]byte, size), file.Size() - int64(len(end)) - size}
	if _, err := file.ReadAt(checked.footer, checked.start); err != nil {
		return checked, note, err
	}
	footer := tableAt(checked.footer, 0)
	for _, member := range []flatbuffers.VOffsetT{footerDictionaries, footerBatches} {
		block, count := vector(footer, member)
		for range count {
			metadataBytes := uint64(footer.GetUint32(block + 8))
			bodyBytes := footer.GetUint64(block + 16)
			if max(metadataBytes, bodyBytes) > uint64(file.Size()) {
				return checked, note, errSizes
			}
			block += blockBytes
		}
	}
	note, err = checkSchema(memberTable(footer, footerSchema))
	return checked, note, err
}

// checkFirstMessage checks an IPC stream, and returns all of it as the library should see it.
func checkFirstMessage(in io.Reader) (checked io.Reader, note fieldNote, err error) {
	var start bytes.Buffer
	size := int32(-1)
	for size == -1 && start.Len() < 8 { // Old streams lack the mark before the length.
		if err := binary.Read(io.TeeReader(in, &start), binary.LittleEndian, &size); err != nil {
			return nil, note, err
		}
	}
	prefix := start.Len()
	if _, err := io.CopyN(&start, in, int64(size)); err != nil {
		return nil, note, err
	}
	message := tableAt(start.Bytes()[prefix:], 0)
	note, err = checkSchema(memberTable(message, messageHeader))
	return io.MultiReader(&start, in), note, err
}

func checkSchema(schema *flatbuffers.Table) (fieldNote, error) {
	room := len(schema.Bytes) / 4 // No list can have more entries. This also ends a cycle.
	var visit func(t *flatbuffers.Table, children, metadata flatbuffers.VOffsetT) []fieldNote
	visit = func(t *flatbuffers.Table, children, metadata flatbuffers.VOffsetT) (notes []fieldNote) {
		_, pairs := vector(t, metadata)
		reference, count := vector(t, children)
		room -= pairs + count
		for len(notes) < count && room >= 0 {
			field := tableAt(t.Bytes, reference)
			notes = append(notes, fieldNote{hideNarrowDecimal(field), visit(field, fieldChildren, fieldMetadata)})
			reference += flatbuffers.SizeUOffsetT
		}
		return notes
	}
	note := fieldNote{children: visit(schema, schemaFields, schemaMetadata)}
	if room < 0 {
		return note, errSizes
	}
	return note, nil
}

// hideNarrowDecimal makes a decimal of 32 or 64 bits an integer of that width, in place. An integer's table
// has its width where a decimal's has its precision. The result is nil for any other field.
func hideNarrowDecimal(field *flatbuffers.Table) *arrow.Decimal128Type {
	if field.GetByteSlot(fieldTypeTag, 0) != decimalTag {
		return nil
	}
	decimal := memberTable(field, fieldType)
	bits := decimal.GetInt32Slot(decimalBits, 128)
	if bits != 32 && bits != 64 {
		return nil
	}
	widened := &arrow.Decimal128Type{Precision: decimal.GetInt32Slot(decimalPrecision, 0), Scale: decimal.GetInt32Slot(decimalScale, 0)}
	field.MutateByteSlot(fieldTypeTag, intTag)
	decimal.MutateInt32Slot(decimalPrecision, bits)
	return widened
}

// tableAt follows the reference at a position.
func tableAt(data []byte, at flatbuffers.UOffsetT) *flatbuffers.Table {
	return &flatbuffers.Table{Bytes: data, Pos: at + flatbuffers.GetUOffsetT(data[at:])}
}

func memberTable(parent *flatbuffers.Table, member flatbuffers.VOffsetT) *flatbuffers.Table {
	return tableAt(parent.Bytes, parent.Pos+flatbuffers.UOffsetT(parent.Offset(member)))
}

func vector(t *flatbuffers.Table, member flatbuffers.VOffsetT) (first flatbuffers.UOffsetT, n int) {
	if at := flatbuffers.UOffsetT(t.Offset(member)); at != 0 {
		return t.Vector(at), t.VectorLen(at)
	}
	return 0, 0
}
