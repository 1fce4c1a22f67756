package vector

import "math"

// log1pOfCounts has the results for the first whole numbers. Where there is a vector form, that is quicker.
var log1pOfCounts [1 << 12]float32

func init() {
	if vectorBytes == 0 {
		var counts [len(log1pOfCounts)]float32
		for n := range counts {
			counts[n] = float32(n)
		}
		log1pSeries(log1pOfCounts[:], counts[:])
	}
}

// isCount returns x's place in the table, and 1 if x is that number or else 0.
func isCount(x float32) (place uint32, is int) {
	place = math.Float32bits(x+(1<<23)) % uint32(len(log1pOfCounts))
	return place, bit(math.Float32bits(float32(int32(place))) == math.Float32bits(x))
}

// log1pMostlyCounts looks up the small counts, which are most of what the operator is given, and computes the others together.
func log1pMostlyCounts(dst, src []float32) {
	var others, results [256]float32
	var places [256]uint8
	for len(src) > 0 {
		part := src[:min(len(src), len(others))]
		out := dst[:len(part)]
		n := 0
		for i, x := range part {
			place, is := isCount(x)
			out[i] = log1pOfCounts[place]
			others[uint8(n)] = x
			places[uint8(n)] = uint8(i)
			n += 1 - is
		}
		log1pSeries(results[:n], others[:n])
		for i, y := range results[:n] {
			out[places[i]] = y
		}
		dst = dst[len(part):]
		src = src[len(part):]
	}
}

func hasFraction(x float32) bool { return float64(x) > math.Floor(float64(x)) }
