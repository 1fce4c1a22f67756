//go:build wasm && goexperiment.simd

package collect

import (
	simd "simd/archsimd"

	"github.com/skewless/skewless/internal/raw"
)

// rebaseBlocks does what its namesake in scan_scalar.go does, in four lanes.
func rebaseBlocks(to, from []int32, blocks int, shift, shortest int32) (faults int32) {
	all := simd.BroadcastInt32x4(0)
	shifts := simd.BroadcastInt32x4(shift)
	shortests := simd.BroadcastInt32x4(shortest)
	for at := 0; at < blockOffsets*blocks; at += blockOffsets {
		a := load(from, at+1)
		b := load(from, at+5)
		aSpare := a.Sub(load(from, at)).Sub(shortests)
		bSpare := b.Sub(load(from, at+4)).Sub(shortests)
		all = all.Or(a).Or(b).Or(aSpare).Or(bSpare)
		a.Add(shifts).StoreArray(raw.AtAs[[4]int32](to, at))
		b.Add(shifts).StoreArray(raw.AtAs[[4]int32](to, at+4))
	}
	return anyLane(all)
}

func bitsOfBlocks(blocks [][64]byte) uint64 {
	all := simd.BroadcastInt32x4(0)
	for i := range blocks {
		block := raw.As[[16]int32](&blocks[i])[:]
		firstHalf := load(block, 0).Or(load(block, 4))
		secondHalf := load(block, 8).Or(load(block, 12))
		all = all.Or(firstHalf).Or(secondHalf)
	}
	return uint64(uint32(anyLane(all)))
}

// load reads the four numbers from a place on. The slice must have them: nothing is checked.
func load(from []int32, at int) simd.Int32x4 {
	return simd.LoadInt32x4Array(raw.AtAs[[4]int32](from, at))
}

// anyLane returns every bit that some lane has.
func anyLane(v simd.Int32x4) int32 { return v.GetElem(0) | v.GetElem(1) | v.GetElem(2) | v.GetElem(3) }
