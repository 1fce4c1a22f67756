//go:build goexperiment.simd && (wasm || arm64 || amd64)

package vector

import "github.com/skewless/skewless/internal/raw"

// copyRows takes its sizes in bytes, and rows of at least one vector. It reports whether a float is NaN or infinite.
func copyRows(dst []byte, stride int, src []byte, width int, isSingle bool) (special bool) {
	// Only in those floats is the exponent all ones, so that adding 1 to it carries into the sign.
	var exponent, unit, sign uint64 = 0x7ff << 52, 1 << 52, 1 << 63
	if isSingle {
		const twice = 1<<32 + 1
		exponent, unit, sign = 0xff<<23*twice, 1<<23*twice, 1<<31*twice
	}
	_ = dst[(len(src)/width-1)*stride+width-1] // The loop checks no bounds.
	exponents := allInt64(int64(exponent))
	units := allInt64(int64(unit))
	carries := allInt64(0)
	last := width - 8*lanes64
	for from, to := 0, 0; from+width <= len(src); from, to = from+width, to+stride {
		for at := 0; at < last; at += 8 * lanes64 {
			bits := loadInt64(raw.AtAs[[lanes64]int64](src, from+at))
			bits.StoreArray(raw.AtAs[[lanes64]int64](dst, to+at))
			carries = carries.Or(bits.And(exponents).Add(units))
		}
		// The row's last vector may overlap the one before it.
		bits := loadInt64(raw.AtAs[[lanes64]int64](src, from+last))
		bits.StoreArray(raw.AtAs[[lanes64]int64](dst, to+last))
		carries = carries.Or(bits.And(exponents).Add(units))
	}
	return anyLane64(carries.And(allInt64(int64(sign))))
}

// divideRows64 divides the whole vectors at the start of each row.
func divideRows64(dst, src []float64, width int, divisors []float64) {
	dst = dst[:len(divisors)*width] // The loop checks no bounds.
	src = src[:len(dst)]
	for row := range divisors {
		divisor := all64(divisors[row])
		for at := row * width; at+lanes64 <= (row+1)*width; at += lanes64 {
			load64(raw.AtAs[[lanes64]float64](src, at)).Div(divisor).StoreArray(raw.AtAs[[lanes64]float64](dst, at))
		}
	}
	leaveVectors()
}

// addProducts64 takes a multiple of rowsAtOnce rows.
func addProducts64(sums [][4]float64, values []float64, matrix [][4]float64) {
	width := len(matrix)
	for row := 0; row < len(sums); row += rowsAtOnce {
		out := (*[rowsAtOnce][4]float64)(sums[row:])
		first := values[row*width:][:width]
		second := values[(row+1)*width:][:width]
		third := values[(row+2)*width:][:width]
		fourth := values[(row+3)*width:][:width]
		for at := 0; at < 4; at += lanes64 {
			a := load64((*[lanes64]float64)(out[0][at:]))
			b := load64((*[lanes64]float64)(out[1][at:]))
			c := load64((*[lanes64]float64)(out[2][at:]))
			d := load64((*[lanes64]float64)(out[3][at:]))
			for i := range matrix {
				weights := load64(raw.AtAs[[lanes64]float64](matrix[i][:], at))
				a = a.Add(all64(first[i]).Mul(weights))
				b = b.Add(all64(second[i]).Mul(weights))
				c = c.Add(all64(third[i]).Mul(weights))
				d = d.Add(all64(fourth[i]).Mul(weights))
			}
			a.StoreArray((*[lanes64]float64)(out[0][at:]))
			b.StoreArray((*[lanes64]float64)(out[1][at:]))
			c.StoreArray((*[lanes64]float64)(out[2][at:]))
			d.StoreArray((*[lanes64]float64)(out[3][at:]))
		}
	}
	leaveVectors()
}
