//go:build goexperiment.simd && (wasm || arm64)

package vector

import "simd/archsimd"

// The kernels are written once, on these names. Go's portable simd package would do the same, but it
// imports fmt, which adds 100 kB to the module.
type (
	float32s = archsimd.Float32x4
	float64s = archsimd.Float64x2
	int32s   = archsimd.Int32x4
	int64s   = archsimd.Int64x2
)

const (
	lanes32 = 4
	lanes64 = 2
)

const vectorBytes = 16

func leaveVectors() {}

func all32(x float32) float32s { return archsimd.BroadcastFloat32x4(x) }
func all64(x float64) float64s { return archsimd.BroadcastFloat64x2(x) }
func allInt32(x int32) int32s  { return archsimd.BroadcastInt32x4(x) }
func allInt64(x int64) int64s  { return archsimd.BroadcastInt64x2(x) }

func load32(values *[lanes32]float32) float32s { return archsimd.LoadFloat32x4Array(values) }
func load64(values *[lanes64]float64) float64s { return archsimd.LoadFloat64x2Array(values) }
func loadInt32(values *[lanes32]int32) int32s  { return archsimd.LoadInt32x4Array(values) }
func loadInt64(values *[lanes64]int64) int64s  { return archsimd.LoadInt64x2Array(values) }

// ones32 and ones64 give -1 in each lane that is true, and else 0.
func ones32(m archsimd.Mask32x4) int32s { return m.ToInt32x4() }
func ones64(m archsimd.Mask64x2) int64s { return m.ToInt64x2() }

func storeWidened(x int32s, to *[lanes32]int64) {
	var narrow [lanes32]int32
	x.StoreArray(&narrow)
	*to = [lanes32]int64{int64(narrow[0]), int64(narrow[1]), int64(narrow[2]), int64(narrow[3])}
}

// storeInterleaved takes a lane from each vector in turn.
func storeInterleaved(even, odd int64s, to *[2 * lanes64]int64) {
	even.SetElem(1, odd.GetElem(0)).StoreArray((*[lanes64]int64)(to[:lanes64]))
	odd.SetElem(0, even.GetElem(1)).StoreArray((*[lanes64]int64)(to[lanes64:]))
}

// Go has no vector conversion between the kinds of float in WebAssembly, so these two take each lane by itself.

func narrowVector(to *[lanes64]float32, from *[lanes64]float64) {
	to[0] = float32(from[0])
	to[1] = float32(from[1])
}

func widenVector(to *[lanes32]float64, from *[lanes32]float32) {
	to[0] = float64(from[0])
	to[1] = float64(from[1])
	to[2] = float64(from[2])
	to[3] = float64(from[3])
}
