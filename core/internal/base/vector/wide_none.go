//go:build !(goexperiment.simd && (wasm || arm64 || amd64))

package vector

import "github.com/skewless/skewless/core/internal/base/column"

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

	arithmetic32        func(dst, a []float32, operator byte, b []float32)
	arithmetic64        func(dst, a []float64, operator byte, b []float64)
	fromSmallIntegers64 func(dst []float64, src []int64) bool

	log1p32 func(dst, src []float32)

	exp64, sqrt64 func(dst, src []float64)

	extremes64 func(dst, a, b []float64, greatest bool)
	compare64  func(dst, a, b []float64, outcomes *Outcomes)
	choose64   func(dst, conditions, yes, no []float64)

	intersect64 func(dst, a, b, c, d, e []int64)

	spans32 func(dst []column.Span, offsets []uint32) (empty, isPlain bool)

	copyRows      func(dst []byte, stride int, src []byte, width int, isSingle bool) bool
	divideRows64  func(dst, src []float64, width int, divisors []float64)
	addProducts64 func(sums [][4]float64, values []float64, matrix [][4]float64)
)

// Nor are these. They are functions since they are given scratch on the stack, which a call of a variable would move to the heap.

func narrow64([]float32, []float64)            {}
func widen32([]float64, []float32)             {}
func log64(_, _ []float64, _ float64)          {}
func magnitudes64(_, _ []float64)              {}
func powersOfLogs64(_, _ []float64, _ float64) {}
