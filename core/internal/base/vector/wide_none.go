//go:build !(goexperiment.simd && (wasm || arm64 || amd64))

package vector

const vectorBytes = 0

// These are never called: they stand where other builds have their vector forms.
var (
	standardize32, rescale32, clip32 func(dst, src []float32, a, b float32)
	standardize64, rescale64, clip64 func(dst, src []float64, a, b float64)

	impute32    func(dst, src []float32, value float32)
	impute64    func(dst, src []float64, value float64)
	outside32   func(src []float32, low, high float32) bool
	outside64   func(src []float64, low, high float64) bool
	hasNaN32    func(src []float32) bool
	hasNaN64    func(src []float64) bool
	bucketize32 func(ids []int64, src, boundaries []float32)
	bucketize64 func(ids []int64, src, boundaries []float64)
	log1p32     func(dst, src []float32)
)
