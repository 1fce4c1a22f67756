package dataset

import (
	"errors"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
)

var errLayout = errors.New("its lengths, offsets or indices point outside its buffers")

// mostValues bounds the rows or values that a file can claim. Nulls, and rows of no columns, take no bytes,
// so a damaged count of them would be read for ever. Real files stay below a tenth of this.
func (f *input) mostValues() int64 { return max(f.size, f.read) << 16 }

// checkLayout checks what the Arrow library trusts in a file: that each value lies within its buffers, and that they are not too many.
// It may also panic, as the library does, on a buffer that is absent.
func checkLayout(data arrow.ArrayData, most int64) error {
	rows := data.Len()
	buffers := data.Buffers()
	children := data.Children()
	if rows < 0 || int64(rows) > most {
		return errLayout
	}
	if rows == 0 || data.DataType().ID() == arrow.NULL {
		return nil
	}
	if len(buffers) > 0 && buffers[0] != nil && (data.NullN() != 0 || buffers[0].Len() > 0) && buffers[0].Len()*8 < rows {
		return errLayout
	}
	sound := true
	switch t := data.DataType().(type) {
	case *arrow.StringType, *arrow.BinaryType:
		sound = rising(arrow.GetData[int32](buffers[1].Bytes()), rows, valueBytes(data))
	case *arrow.LargeStringType, *arrow.LargeBinaryType:
		sound = rising(arrow.GetData[int64](buffers[1].Bytes()), rows, valueBytes(data))
	case *arrow.ListType:
		sound = rising(arrow.GetData[int32](buffers[1].Bytes()), rows, children[0].Len())
	case *arrow.LargeListType:
		sound = rising(arrow.GetData[int64](buffers[1].Bytes()), rows, children[0].Len())
	case *arrow.FixedSizeListType:
		sound = t.Len() == 0 || children[0].Len()/int(t.Len()) >= rows
	case *arrow.StructType:
		for _, member := range children {
			sound = sound && member.Len() >= rows
		}
	case *arrow.DictionaryType:
		indices := array.NewDictionaryData(data)
		values := data.Dictionary()
		for i := 0; i < rows && sound; i++ {
			sound = indices.IsNull(i) || uint(indices.GetValueIndex(i)) < uint(values.Len())
		}
		children = []arrow.ArrayData{values}
	case *arrow.StringViewType, *arrow.BinaryViewType:
		views := array.MakeFromData(data).(array.ViewLike)
		for i := 0; i < rows && sound; i++ {
			if h := views.ValueHeader(i); views.IsValid(i) && !h.IsInline() {
				sound = h.BufferOffset() >= 0 && int(h.BufferOffset())+h.Len() <= buffers[2:][h.BufferIndex()].Len()
			} else {
				sound = h.Len() >= 0
			}
		}
	case arrow.FixedWidthDataType:
		sound = t.BitWidth() == 0 || buffers[1].Len()*8/t.BitWidth() >= rows
	}
	if !sound {
		return errLayout
	}
	for _, child := range children {
		if err := checkLayout(child, most); err != nil {
			return err
		}
	}
	return nil
}

func valueBytes(data arrow.ArrayData) int {
	if values := data.Buffers()[2]; values != nil {
		return values.Len()
	}
	return 0
}

func rising[T int32 | int64](offsets []T, rows, end int) bool {
	if len(offsets) <= rows {
		return false
	}
	var last T
	for _, offset := range offsets[:rows+1] {
		if offset < last {
			return false
		}
		last = offset
	}
	return int(last) <= end
}
