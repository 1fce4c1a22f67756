package model

import (
	"encoding/binary"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// message is a protocol buffer, whose fields are found by number. Reading one that is damaged sets *damaged and gives zeros.
type message struct {
	data    []byte
	damaged *bool
}

// values returns the bytes of each occurrence of a field. They are alike for a number and for a packed list of numbers.
func (m message) values(field protowire.Number) [][]byte {
	var values [][]byte
	for rest := m.data; len(rest) > 0; {
		number, kind, size := protowire.ConsumeField(rest)
		if size < 0 {
			*m.damaged = true
			return nil
		}
		if number == field {
			_, _, tagSize := protowire.ConsumeTag(rest)
			value := rest[tagSize:size]
			if kind == protowire.BytesType {
				value, _ = protowire.ConsumeBytes(value)
			}
			values = append(values, value)
		}
		rest = rest[size:]
	}
	return values
}

func (m message) has(field protowire.Number) bool { return len(m.values(field)) > 0 }

func last[T any](values []T) (value T) {
	if len(values) > 0 {
		return values[len(values)-1]
	}
	return value
}

func (m message) text(field protowire.Number) string { return string(last(m.values(field))) }

func (m message) child(field protowire.Number) message {
	return message{last(m.values(field)), m.damaged}
}

func (m message) children(field protowire.Number) []message {
	var children []message
	for _, value := range m.values(field) {
		children = append(children, message{value, m.damaged})
	}
	return children
}

func (m message) integers(field protowire.Number) []int {
	var integers []int
	for _, rest := range m.values(field) {
		for len(rest) > 0 {
			n, size := protowire.ConsumeVarint(rest)
			if size < 0 {
				*m.damaged = true
				return nil
			}
			integers = append(integers, int(n))
			rest = rest[size:]
		}
	}
	return integers
}

func (m message) integer(field protowire.Number) int { return last(m.integers(field)) }

func (m message) floats(field protowire.Number) []float64 {
	var floats []float64
	for _, rest := range m.values(field) {
		for ; len(rest) >= 4; rest = rest[4:] {
			floats = append(floats, float64(math.Float32frombits(binary.LittleEndian.Uint32(rest))))
		}
		*m.damaged = *m.damaged || len(rest) > 0
	}
	return floats
}

func (m message) float(field protowire.Number) float64 { return last(m.floats(field)) }

func (m message) double(field protowire.Number) float64 {
	value := last(m.values(field))
	if len(value) != 8 {
		return 0
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(value))
}
