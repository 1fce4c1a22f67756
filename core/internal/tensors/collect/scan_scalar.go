//go:build !(wasm && goexperiment.simd)

package collect

import "unsafe"

// rebaseBlocks does [rebase] for whole blocks, two offsets to a word. Its result is negative if there is a fault.
// Nothing is checked: to must have room for the blocks, and from must hold them and one offset more.
func rebaseBlocks(to, from unsafe.Pointer, blocks int, shift, least int32) (faults int32) {
	const both = 1<<32 | 1
	all := uint64(0)
	shifts := uint64(shift) * both
	leasts := uint64(least) * both
	for at := 0; at < 4*blockOffsets*blocks; at += 16 {
		starts := (*[2]uint64)(unsafe.Add(from, at))
		ends := (*[2]uint64)(unsafe.Add(from, at+4))
		out := (*[2]uint64)(unsafe.Add(to, at))
		a := ends[0]
		b := ends[1]
		all |= a | b | (a - starts[0] - leasts) | (b - starts[1] - leasts)
		out[0] = a + shifts
		out[1] = b + shifts
	}
	return int32(all | all>>32)
}

// bitsOfBlocks returns a word whose bytes have every bit that some byte has.
func bitsOfBlocks(blocks [][64]byte) (all uint64) {
	for i := range blocks {
		w := (*[8]uint64)(unsafe.Pointer(&blocks[i]))
		all |= w[0] | w[1] | w[2] | w[3] | w[4] | w[5] | w[6] | w[7]
	}
	return all
}
