package dataset

import (
	"bytes"
	"cmp"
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
	schemaEndianness, schemaFields, schemaMetadata  = 4, 6, 8
	intBits, intIsSigned                            = 4, 6
	fieldTypeTag, fieldType                         = 8, 10
	fieldChildren, fieldMetadata                    = 14, 16
	decimalPrecision, decimalScale, decimalBits     = 4, 6, 8
)

// The tags of three types in Schema.fbs.
const intTag, decimalTag, fixedSizeBinaryTag = 2, 7, 15

// blockBytes is the size of a footer's entry for a batch or a dictionary.
const blockBytes = 24

var errSizes = errors.New("its metadata lists more than the file can hold")

// fieldNote has what was taken out of a field, or out of a schema's fields, for the library to read it.
type fieldNote struct {
	// decimal is the type to read as, if the field's own is one that the library does not know and is shown as another.
	decimal     *arrow.Decimal128Type
	children    []fieldNote
	isBigEndian bool // It is set only for a schema.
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

// batchStart returns where the message of a batch starts.
func (f withFooter) batchStart(index int) int64 {
	footer := tableAt(f.footer, 0)
	first, _ := vector(footer, footerBatches)
	return footer.GetInt64(first + flatbuffers.UOffsetT(index*blockBytes))
}

// checkFirstMessage checks the schema of an IPC stream, and leaves its message in the buffer as the library should see it.
func checkFirstMessage(in io.Reader, checked *bytes.Buffer) (fieldNote, error) {
	message, err := readMetadata(in, checked)
	if message == nil {
		return fieldNote{}, cmp.Or(err, errors.New("it has no schema"))
	}
	return checkSchema(memberTable(message, messageHeader))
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
			notes = append(notes, fieldNote{decimal: cmp.Or(hideNarrowDecimal(field), hideWideInteger(field)), children: visit(field, fieldChildren, fieldMetadata)})
			reference += flatbuffers.SizeUOffsetT
		}
		return notes
	}
	note := fieldNote{children: visit(schema, schemaFields, schemaMetadata), isBigEndian: schema.GetInt16Slot(schemaEndianness, 0) != 0}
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

// hideWideInteger makes an integer of 128 bits, which polars has, 16 plain bytes, in place. Their table has its
// size where an integer's has its width. The result is the decimal that a signed one can be read as, or nil.
func hideWideInteger(field *flatbuffers.Table) *arrow.Decimal128Type {
	if field.GetByteSlot(fieldTypeTag, 0) != intTag {
		return nil
	}
	integer := memberTable(field, fieldType)
	if integer.GetInt32Slot(intBits, 0) != 128 {
		return nil
	}
	field.MutateByteSlot(fieldTypeTag, fixedSizeBinaryTag)
	integer.MutateInt32Slot(intBits, 16)
	if !integer.GetBoolSlot(intIsSigned, false) {
		return nil
	}
	return &arrow.Decimal128Type{Precision: 38}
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
