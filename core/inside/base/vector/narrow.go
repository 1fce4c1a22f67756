//go:build !(wasm && goexperiment.simd)

package vector

const enabled = false

// These are never called: they stand where the module has its vector forms.
var (
	standardize4, rescale4, clip4 func(dst, src [][4]float32, a, b float32) int
	impute4                       func(dst, src [][4]float32, value float32) int
	log1p4                        func(dst, src [][4]float32) int
	outside4                      func(src [][4]float32, low, high float32) bool
	hasNaN4                       func(src [][4]float32) bool
	bucketize4                    func(ids []int64, src [][4]float32, boundaries []float32) (int, bool)
)
