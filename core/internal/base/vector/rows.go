package vector

import "github.com/skewless/skewless/internal/raw"

// The kernels of this file take row-major matrices. The rows of a source have width values and no space between them.

// CopyRows copies rows to places that are stride apart. It reports whether a value may be NaN or infinite.
func CopyRows[F Float](dst []F, stride int, src []F, width int) (special bool) {
	if wideCount(src[:width]) > 0 {
		size := raw.SizeOf[F]()
		return copyRows(raw.Cast[byte](dst), stride*size, raw.Cast[byte](src), width*size, isSingle[F]())
	}
	for from, to := 0, 0; from < len(src); from, to = from+width, to+stride {
		copy(dst[to:][:width], src[from:])
	}
	return mayBeSpecial(src)
}

// mayBeSpecial reports whether any value may be NaN or infinite. A sum is finite only if all its terms are.
func mayBeSpecial[F Float](values []F) bool {
	var sum F
	for ; len(values) >= 8; values = values[8:] {
		v := (*[8]F)(values)
		sum += ((v[0] + v[1]) + (v[2] + v[3])) + ((v[4] + v[5]) + (v[6] + v[7]))
	}
	for _, x := range values {
		sum += x
	}
	return sum*0 != 0
}

// DivideRows divides each row by its own divisor. The result may replace the source.
func DivideRows(dst, src []float64, width int, divisors []float64) {
	done := wideCount(src[:width])
	if done > 0 {
		divideRows64(dst, src, width, divisors)
	}
	if done == width {
		return
	}
	for row, divisor := range divisors {
		for i := row*width + done; i < (row+1)*width; i++ {
			dst[i] = src[i] / divisor
		}
	}
}

// AddProducts multiplies each row of values by a matrix of four columns, and adds that to the row's sums.
// It adds the products one at a time, in the order of the matrix's rows.
func AddProducts(sums [][4]float64, values []float64, matrix [][4]float64) {
	width := len(matrix)
	done := 0
	if vectorBytes > 0 && len(sums) >= rowsAtOnce {
		done = len(sums) - len(sums)%rowsAtOnce
		addProducts64(sums[:done], values, matrix)
	}
	for row := done; row < len(sums); row++ {
		a, b, c, d := sums[row][0], sums[row][1], sums[row][2], sums[row][3]
		for i, x := range values[row*width:][:width] {
			weights := &matrix[i]
			a += float64(x * weights[0])
			b += float64(x * weights[1])
			c += float64(x * weights[2])
			d += float64(x * weights[3])
		}
		sums[row] = [4]float64{a, b, c, d}
	}
}

// rowsAtOnce is how many rows the vector form of AddProducts sums together, so that no addition waits for the one before.
const rowsAtOnce = 4
