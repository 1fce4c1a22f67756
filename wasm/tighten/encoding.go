package main

import "encoding/binary"

// reader reads the binary format. Its numbers are in LEB128: seven bits a byte, with the top bit set if more follow.
type reader struct{ rest []byte }

func (r *reader) take(n int) []byte {
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) unsigned() uint64 {
	n, size := binary.Uvarint(r.rest)
	r.take(size)
	return n
}

func (r *reader) signed() (n int64) {
	for shift := 0; ; shift += 7 {
		b := r.take(1)[0]
		n |= int64(b&0x7f) << shift
		if b < 0x80 {
			if shift < 57 && b&0x40 != 0 {
				n |= -1 << (shift + 7) // The last byte's highest bit of data is the sign, and fills the rest.
			}
			return n
		}
	}
}

// sized reads bytes that their length precedes.
func (r *reader) sized() []byte { return r.take(int(r.unsigned())) }

func appendSigned(dst []byte, n int64) []byte {
	for n < -64 || n >= 64 {
		dst = append(dst, byte(n)|0x80)
		n >>= 7
	}
	return append(dst, byte(n)&0x7f)
}

func appendSized(dst, contents []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(contents)))
	return append(dst, contents...)
}
