package vector

import (
	"math"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/portable"
)

// Exp computes e^x. The result may replace the source.
func Exp(dst, src []float64) {
	dst = dst[:len(src)]
	i := wideCount(src)
	if i > 0 {
		exp64(dst, src[:i])
	}
	for ; i < len(src); i++ {
		dst[i] = portable.Exp(src[i])
	}
}

// The other kernels of this file take slices that do not overlap.

// Log computes the natural logarithm. At or below 0 it gives NaN.
func Log(dst, src []float64) {
	dst = dst[:len(src)]
	i := wideCount(src)
	if i > 0 {
		log64(dst, src[:i], 0)
	}
	for ; i < len(src); i++ {
		dst[i] = column.NaN64()
		if src[i] > 0 {
			dst[i] = portable.Log(src[i])
		}
	}
}

// Log1p64 computes log(1+x). At or below -1 it gives NaN.
func Log1p64(dst, src []float64) {
	dst = dst[:len(src)]
	i := wideCount(src)
	if i > 0 {
		log64(dst, src[:i], 1)
	}
	for ; i < len(src); i++ {
		dst[i] = column.NaN64()
		if src[i] > -1 {
			dst[i] = portable.Log1p(src[i])
		}
	}
}

// BoxCox computes (x^lambda - 1) / lambda. At or below 0 it gives NaN.
func BoxCox(dst, src []float64, lambda float64) {
	Log(dst, src)
	powersOfLogs(dst, src, lambda)
}

// YeoJohnson computes ((1+x)^lambda - 1) / lambda, and below 0 the mirror image of that for 2 - lambda.
func YeoJohnson(dst, src []float64, lambda float64) {
	dst = dst[:len(src)]
	i := wideCount(src)
	if i > 0 {
		magnitudes64(dst, src[:i])
		log64(dst, dst[:i], 1)
	}
	for ; i < len(src); i++ {
		dst[i] = portable.Log1p(math.Abs(src[i]))
	}
	powersOfLogs(dst, src, lambda)
}

// powersOfLogs is the second half of both transforms, and replaces each logarithm with the result. It is a pass
// by itself because the processor overlaps the work on neighbouring values only if each step is short.
func powersOfLogs(logs, src []float64, lambda float64) {
	logs = logs[:len(src)]
	i := wideCount(src)
	if i > 0 {
		powersOfLogs64(logs, src[:i], lambda)
	}
	for ; i < len(src); i++ {
		if src[i] < 0 {
			logs[i] = -PowerOfLog(logs[i], 2-lambda)
		} else {
			logs[i] = PowerOfLog(logs[i], lambda)
		}
	}
}

// leastLambda is the size below which an exponent counts as 0.
const leastLambda = 0x1p-52

// PowerOfLog returns (y^lambda - 1) / lambda, given the logarithm of y.
func PowerOfLog(log, lambda float64) float64 {
	if math.Abs(lambda) < leastLambda {
		return log
	}
	return portable.Expm1(float64(lambda*log)) / lambda
}
