package vector

import "math"

// Arithmetic sets dst[i] to a[i] + b[i], or to the result of the operator '-', '*' or '/'. The result may replace an operand.
func Arithmetic[F Float](dst, a []F, operator byte, b []F) {
	dst = dst[:len(a)]
	b = b[:len(a)]
	i := wideCount(a)
	switch {
	case i == 0:
	case isSingle[F]():
		arithmetic32(singles(dst), singles(a[:i]), operator, singles(b))
	default:
		arithmetic64(doubles(dst), doubles(a[:i]), operator, doubles(b))
	}
	switch operator {
	case '+':
		for ; i < len(a); i++ {
			dst[i] = a[i] + b[i]
		}
	case '-':
		for ; i < len(a); i++ {
			dst[i] = a[i] - b[i]
		}
	case '*':
		for ; i < len(a); i++ {
			dst[i] = a[i] * b[i]
		}
	case '/':
		for ; i < len(a); i++ {
			dst[i] = a[i] / b[i]
		}
	}
}

// Narrow rounds each value to a float32.
func Narrow(dst []float32, src []float64) {
	dst = dst[:len(src)]
	i := wideCount(src)
	if i > 0 {
		narrow64(dst, src[:i])
	}
	for ; i < len(src); i++ {
		dst[i] = float32(src[i])
	}
}

// Widen converts each value to a float64.
func Widen(dst []float64, src []float32) {
	dst = dst[:len(src)]
	i := wideCount(src)
	if i > 0 {
		widen32(dst, src[:i])
	}
	for ; i < len(src); i++ {
		dst[i] = float64(src[i])
	}
}

// FromIntegers rounds each integer to a float64.
func FromIntegers(dst []float64, src []int64) {
	dst = dst[:len(src)]
	i := wideCount(src)
	if i > 0 && !fromSmallIntegers64(dst, src[:i]) {
		i = 0
	}
	for ; i < len(src); i++ {
		dst[i] = float64(src[i])
	}
}

// Sqrt computes the square root.
func Sqrt(dst, src []float64) {
	dst = dst[:len(src)]
	i := wideCount(src)
	if i > 0 {
		sqrt64(dst, src[:i])
	}
	for ; i < len(src); i++ {
		dst[i] = math.Sqrt(src[i])
	}
}
