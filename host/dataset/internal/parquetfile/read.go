package parquetfile

import (
	"bytes"
	"errors"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

// Reader reads one column of one row group. Readers of different columns may work at once.
type Reader struct {
	*Column
	children []*Reader
	leaf     *leafReader
}

// NewReader starts at the first row of a row group.
func (f File) NewReader(group int, c *Column) (*Reader, error) {
	r := &Reader{Column: c}
	for _, child := range c.Children {
		reader, err := f.NewReader(group, child)
		if err != nil {
			return nil, err
		}
		r.children = append(r.children, reader)
	}
	if c.leaf == nil {
		return r, nil
	}
	pages, err := f.pages(group, c)
	r.leaf = &leafReader{leaf: c.leaf, definedAt: c.definedAt, inList: c.lists > 0, pages: pages}
	return r, err
}

// Close gives the reader's buffers back, for other readers to use.
func (r *Reader) Close() {
	for _, child := range r.children {
		child.Close()
	}
	if r.leaf != nil {
		r.leaf.close()
	}
}

// Read returns the next rows, in memory of their own.
func (r *Reader) Read(rows int) (arrow.Array, error) {
	data, _, err := r.read(rows)
	if err != nil {
		return nil, err
	}
	if data == nil {
		data = array.NewData(arrow.StructOf(), rows, []*memory.Buffer{nil}, nil, 0, 0)
	}
	if data.Len() != rows {
		return nil, errLevels
	}
	return array.MakeFromData(data), nil
}

var errLevels = errors.New("its levels do not agree with its values")

// read also returns the levels of a leaf inside the column, from which the columns around it find their
// own nulls and lengths. It returns nil for a column that holds no leaf.
func (r *Reader) read(rows int) (arrow.ArrayData, *levels, error) {
	if r.leaf != nil {
		stored, err := r.leaf.read(rows)
		if err != nil {
			return nil, nil, err
		}
		data, err := r.leafData(stored)
		return data, &r.leaf.levels, err
	}

	var children []arrow.ArrayData
	var fields []arrow.Field
	var inner *levels
	for _, child := range r.children {
		data, levels, err := child.read(rows)
		if err != nil {
			return nil, nil, err
		}
		if data != nil {
			children = append(children, data)
			fields = append(fields, arrow.Field{Name: child.Name, Type: data.DataType(), Nullable: true})
			inner = levels
		}
	}
	if inner == nil {
		return nil, nil, nil
	}

	present := r.presence(inner)
	validity, nulls := validityOf(present)
	buffers := []*memory.Buffer{validity}
	childLength := len(present)
	var dataType arrow.DataType = arrow.StructOf(fields...)
	if r.isList {
		offsets := r.listOffsets(inner, len(present))
		buffers = append(buffers, memory.NewBufferBytes(arrow.GetBytes(offsets)))
		childLength = int(offsets[len(present)])
		dataType = arrow.ListOf(fields[0].Type)
	}
	for _, child := range children {
		if child.Len() != childLength {
			return nil, nil, errLevels
		}
	}
	return array.NewData(dataType, len(present), buffers, children, nulls, 0), inner, nil
}

func (r *Reader) leafData(v values) (arrow.ArrayData, error) {
	present := r.presence(&r.leaf.levels)
	if r.leaf.dataType.ID() == arrow.NULL {
		return array.NewNull(len(present)).Data(), nil
	}
	validity, nulls := validityOf(present)
	if len(present)-nulls != v.count {
		return nil, errLevels
	}
	if r.leaf.convert != nil {
		v = r.leaf.convert(v)
	}
	if nulls > 0 {
		v.spread(present)
	}
	if r.leaf.isBool {
		v.data = packBits(v.data)
	}
	buffers := []*memory.Buffer{validity}
	if v.size == 0 {
		buffers = append(buffers, memory.NewBufferBytes(arrow.GetBytes(v.offsets)))
	}
	buffers = append(buffers, memory.NewBufferBytes(v.data))
	return array.NewData(r.leaf.dataType, len(present), buffers, nil, nulls, 0), nil
}

// presence returns a byte for each of the column's values: 0 if it is null, and else 1.
func (c *Column) presence(l *levels) []byte {
	if len(l.definition) == 0 {
		return bytes.Repeat([]byte{1}, l.count)
	}
	if c.leaf != nil && c.definedAt == 1 && c.lists == 0 {
		return l.definition // This is the usual column, whose levels are already those bytes.
	}
	present := make([]byte, 0, l.count)
	for i, definition := range l.definition {
		switch {
		case !c.startsValue(l, i):
		case definition >= c.definedAt:
			present = append(present, 1)
		default:
			present = append(present, 0)
		}
	}
	return present
}

// startsValue reports whether an entry stands for a new value of a column in that place.
func (p place) startsValue(l *levels, i int) bool {
	return l.definition[i] >= p.existsAt && (len(l.repetition) == 0 || l.repetition[i] <= p.lists)
}

func (c *Column) listOffsets(l *levels, lists int) []int32 {
	offsets := make([]int32, 0, lists+1)
	element := c.Children[0].place
	elements := int32(0)
	for i := range l.definition {
		if c.startsValue(l, i) {
			offsets = append(offsets, elements)
		}
		if element.startsValue(l, i) {
			elements++
		}
	}
	return append(offsets, elements)
}

// validityOf returns Arrow's bitmap, which is nil where there are no nulls.
func validityOf(present []byte) (bitmap *memory.Buffer, nulls int) {
	nulls = len(present) - bytes.Count(present, []byte{1})
	if nulls == 0 {
		return nil, 0
	}
	return memory.NewBufferBytes(packBits(present)), nulls
}
