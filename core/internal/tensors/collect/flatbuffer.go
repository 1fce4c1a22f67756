package collect

// flatbuffer writes the little of FlatBuffers that Arrow's messages need. It writes forward,
// each object after the field that refers to it, and gives every field eight bytes so that
// all are aligned. Each method takes the position of that field.
type flatbuffer []byte

// fieldSize is the distance between a table's fields.
const fieldSize = 8

// absent leaves a field out; later stands for an object that is yet to be written.
const absent = -1
const later = 0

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

// table returns the position of the first field.
func (b *flatbuffer) table(from int, fields ...int) int {
	b.align(0)
	layout := len(*b)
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
	b.add(len(*b)-layout, fieldSize)
	first := len(*b)
	for _, field := range fields {
		b.add(field, fieldSize)
	}
	return first
}

// vector makes room for n items of that size, and returns the position of the first.
func (b *flatbuffer) vector(from, n, size int) int {
	b.align(4)
	b.set(from, len(*b)-from)
	b.add(n, 4)
	first := len(*b)
	*b = append(*b, make([]byte, n*size)...)
	return first
}

func (b *flatbuffer) text(from int, text string) {
	first := b.vector(from, len(text), 1)
	copy((*b)[first:], text)
	b.add(0, 1)
}
