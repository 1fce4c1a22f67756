//go:build !(wasm && goexperiment.simd)

package collect

import "github.com/skewless/skewless/internal/raw"

// rebaseBlocks does [rebase] for whole blocks, two offsets to a word. Its result is negative if there is a fault.
// Nothing is checked: to must have room for the blocks, and from must hold them and one offset more.
func rebaseBlocks(to, from []int32, blocks int, shift, shortest int32) (faults int32) {
	const bothHalves = 1<<32 | 1
	all := uint64(0)
	shifts := uint64(shift) * bothHalves
	shortests := uint64(shortest) * bothHalves
	// The loop counts bytes, which saves an instruction for each address.
	fromBytes := raw.Cast[byte](from)
	toBytes := raw.Cast[byte](to)
	size := 4 * blockOffsets * blocks
	for at := 0; at < size; at += 16 {
		starts := raw.AtAs[[2]uint64](fromBytes, at)
		ends := raw.AtAs[[2]uint64](fromBytes, at+4)
		out := raw.AtAs[[2]uint64](toBytes, at)
		a := ends[0]
		b := ends[1]
		all |= a | b | (a - starts[0] - shortests) | (b - starts[1] - shortests)
		out[0] = a + shifts
		out[1] = b + shifts
	}
	return int32(all | all>>32)
}

// bitsOfBlocks returns a word whose bytes have every bit that some byte has.
func bitsOfBlocks(blocks [][64]byte) (all uint64) {
	for i := range blocks {
		w := raw.As[[8]uint64](&blocks[i])
		all |= w[0] | w[1] | w[2] | w[3] | w[4] | w[5] | w[6] | w[7]
	}
	return all
}
