//go:build goexperiment.simd

package vector

import "simd/archsimd"

// These are the names of wide_128.go, for AVX2.
type (
	float32s = archsimd.Float32x8
	float64s = archsimd.Float64x4
	int32s   = archsimd.Int32x8
	int64s   = archsimd.Int64x4
)

const (
	lanes32 = 8
	lanes64 = 4
)

// vectorBytes is 0 on a processor that is too old.
var vectorBytes = 32 * bit(archsimd.X86.AVX2())

// leaveVectors ends a kernel. Without it, Intel's processors run the scalar code after it more slowly.
func leaveVectors() { archsimd.ClearAVXUpperBits() }

func all32(x float32) float32s { return archsimd.BroadcastFloat32x8(x) }
func all64(x float64) float64s { return archsimd.BroadcastFloat64x4(x) }
func allInt32(x int32) int32s  { return archsimd.BroadcastInt32x8(x) }
func allInt64(x int64) int64s  { return archsimd.BroadcastInt64x4(x) }

func load32(values *[lanes32]float32) float32s { return archsimd.LoadFloat32x8Array(values) }
func load64(values *[lanes64]float64) float64s { return archsimd.LoadFloat64x4Array(values) }
func loadInt32(values *[lanes32]int32) int32s  { return archsimd.LoadInt32x8Array(values) }
func loadInt64(values *[lanes64]int64) int64s  { return archsimd.LoadInt64x4Array(values) }

// ones32 and ones64 give -1 in each lane that is true, and else 0.
func ones32(m archsimd.Mask32x8) int32s { return m.ToInt32x8() }
func ones64(m archsimd.Mask64x4) int64s { return m.ToInt64x4() }

func storeWidened(x int32s, to *[lanes32]int64) {
	x.GetLo().ExtendToInt64().StoreArray((*[lanes64]int64)(to[:lanes64]))
	x.GetHi().ExtendToInt64().StoreArray((*[lanes64]int64)(to[lanes64:]))
}

func storeInterleaved(even, odd int64s, to *[2 * lanes64]int64) {
	low := even.InterleaveLoGrouped(odd)
	high := even.InterleaveHiGrouped(odd)
	low.SetHi(high.GetLo()).StoreArray((*[lanes64]int64)(to[:lanes64]))
	high.SetLo(low.GetHi()).StoreArray((*[lanes64]int64)(to[lanes64:]))
}

func narrowVector(to *[lanes64]float32, from *[lanes64]float64) {
	load64(from).ConvertToFloat32().StoreArray(to)
}

func widenVector(to *[lanes32]float64, from *[lanes32]float32) {
	x := load32(from)
	x.GetLo().ConvertToFloat64().StoreArray((*[lanes64]float64)(to[:lanes64]))
	x.GetHi().ConvertToFloat64().StoreArray((*[lanes64]float64)(to[lanes64:]))
}
