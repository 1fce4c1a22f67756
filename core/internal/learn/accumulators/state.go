package accumulators

import "github.com/skewless/skewless/core/fault"

// A state is a sequence of unsigned varints and of byte strings that their length precedes.

// maxCount bounds every count in a state, so that no sum of counts overflows.
const maxCount = 1 << 53

// AppendUint adds a number to a state.
func AppendUint(dst []byte, n uint64) []byte {
	// Each byte holds seven bits, from the lowest. Its top bit says that more follow.
	for n >= 0x80 {
		dst = append(dst, byte(n)|0x80)
		n >>= 7
	}
	return append(dst, byte(n))
}

// AppendBytes adds a byte string, such as another state, to a state.
func AppendBytes(dst, bytes []byte) []byte {
	dst = AppendUint(dst, uint64(len(bytes)))
	return append(dst, bytes...)
}

// Reader takes a state apart. After a fault it returns zeros, and [Reader.Close] returns the error.
type Reader struct {
	Rest    []byte
	damaged bool
}

// Require marks the state as damaged unless ok, and reports whether it is still sound.
func (r *Reader) Require(ok bool) bool {
	if !ok {
		r.Rest = nil
		r.damaged = true
	}
	return !r.damaged
}

// Uint reads a number.
func (r *Reader) Uint() (n uint64) {
	for shift := 0; ; shift += 7 {
		if !r.Require(len(r.Rest) > 0 && shift < 64) {
			return 0
		}
		b := r.Rest[0]
		r.Rest = r.Rest[1:]
		n |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return n
		}
	}
}

// Count reads a number that is at most limit.
func (r *Reader) Count(limit int64) int64 {
	n := r.Uint()
	if !r.Require(limit >= 0 && n <= uint64(limit)) {
		return 0
	}
	return int64(n)
}

// Len reads the number of the items that follow, each of a byte or more.
func (r *Reader) Len() int {
	n := r.Uint()
	if !r.Require(n <= uint64(len(r.Rest))) {
		return 0
	}
	return int(n)
}

// Bytes reads a byte string, in the state's memory.
func (r *Reader) Bytes() []byte {
	n := r.Len()
	bytes := r.Rest[:n]
	r.Rest = r.Rest[n:]
	return bytes
}

// Close returns an error unless the state was sound and has been read to its end.
func (r *Reader) Close() error {
	if !r.Require(len(r.Rest) == 0) {
		return fault.New(fault.Data, "the saved state is damaged, or belongs to something else")
	}
	return nil
}
