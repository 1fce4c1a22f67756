package collect

// flatbuffer writes the little of FlatBuffers that Arrow's messages need. It writes forward,
// each object after the field that refers to it, and gives every field eight bytes so that
// all are aligned. A method that writes an object takes the position of that field, as "from".
type flatbuffer []byte

const (
	fieldSize     = 8 // This is the distance between a table's fields.
	referenceSize = 4
)

// These stand in for the value of a table's field.
const (
	absent = -1 // The field is left out.
	later  = 0  // The field refers to an object that is yet to be written.
)

// add appends a little-endian number of that many bytes.
func (b *flatbuffer) add(n, size int) {
	for i := range size {
		*b = append(*b, byte(uint64(n)>>(8*i)))
	}
}

// align pads until the position is that much past a multiple of 8.
func (b *flatbuffer) align(remainder int) {
	for len(*b)%8 != remainder {
		*b = append(*b, 0)
	}
}

// set overwrites four bytes.
func (b flatbuffer) set(at, n int) {
	place := b[:at]
	place.add(n, 4)
}

// table writes a table, and returns the position of its first field.
func (b *flatbuffer) table(from int, fields ...int) int {
	// The vtable comes first. It has its own size, the table's size, and each field's place in the table.
	b.align(0)
	vtable := len(*b)
	b.add(4+2*len(fields), 2)
	b.add(fieldSize*(1+len(fields)), 2)
	for i, field := range fields {
		if field == absent {
			b.add(0, 2)
		} else {
			b.add(fieldSize*(1+i), 2)
		}
	}
	b.align(0)
	b.set(from, len(*b)-from)
	b.add(len(*b)-vtable, fieldSize)
	first := len(*b)
	for _, field := range fields {
		b.add(field, fieldSize)
	}
	return first
}

// vector makes room for n items of that size, and returns the position of the first.
func (b *flatbuffer) vector(from, n, size int) int {
	b.align(4) // The items follow a count of four bytes, and so start at a multiple of 8.
	b.set(from, len(*b)-from)
	b.add(n, 4)
	first := len(*b)
	*b = append(*b, make([]byte, n*size)...)
	return first
}

// text writes a string, which is a vector of bytes and then a zero.
func (b *flatbuffer) text(from int, text string) {
	first := b.vector(from, len(text), 1)
	copy((*b)[first:], text)
	b.add(0, 1)
}
