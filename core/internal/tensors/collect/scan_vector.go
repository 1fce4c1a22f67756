//go:build wasm && goexperiment.simd

package collect

import (
	simd "simd/archsimd"
	"unsafe"
)

// rebaseBlocks is the scalar form in four lanes.
func rebaseBlocks(to, from unsafe.Pointer, blocks int, shift, least int32) (faults int32) {
	all := simd.BroadcastInt32x4(0)
	shifts := simd.BroadcastInt32x4(shift)
	leasts := simd.BroadcastInt32x4(least)
	for at := 0; at < 4*blockOffsets*blocks; at += 4 * blockOffsets {
		a := load(from, at+4)
		b := load(from, at+20)
		all = all.Or(a).Or(b).Or(a.Sub(load(from, at)).Sub(leasts)).Or(b.Sub(load(from, at+16)).Sub(leasts))
		a.Add(shifts).StoreArray((*[4]int32)(unsafe.Add(to, at)))
		b.Add(shifts).StoreArray((*[4]int32)(unsafe.Add(to, at+16)))
	}
	return anyLane(all)
}

func bitsOfBlocks(blocks [][64]byte) uint64 {
	all := simd.BroadcastInt32x4(0)
	for i := range blocks {
		at := unsafe.Pointer(&blocks[i])
		all = all.Or(load(at, 0).Or(load(at, 16))).Or(load(at, 32).Or(load(at, 48)))
	}
	return uint64(uint32(anyLane(all)))
}

func load(from unsafe.Pointer, at int) simd.Int32x4 {
	return simd.LoadInt32x4Array((*[4]int32)(unsafe.Add(from, at)))
}

func anyLane(v simd.Int32x4) int32 { return v.GetElem(0) | v.GetElem(1) | v.GetElem(2) | v.GetElem(3) }
