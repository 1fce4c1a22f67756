package accumulators

import "math"

// Bins returns the distinct values in rising order, in the accumulator's memory.
func (n *Numbers) Bins() []Bin { return n.histogram.sort() }

// RelativeError bounds how far a value of some rank may be from the true one, as a share
// of its size. It is 0 while there are no more distinct values than the limit.
func (n *Numbers) RelativeError() float64 {
	if n.histogram.shift == 0 {
		return 0
	}
	return math.Ldexp(1, int(n.histogram.shift)-fractionBits)
}

// Round cuts x to the bits that bins tell apart, toward zero.
func (n *Numbers) Round(x float64) float64 {
	return math.Float64frombits(math.Float64bits(x) >> n.histogram.shift << n.histogram.shift)
}

// AtRank returns the value that would be at that index if all were sorted.
// A rank out of range gives the least or the greatest.
func (n *Numbers) AtRank(rank int64) float64 {
	if rank <= 0 {
		return n.low
	}
	if rank >= n.count-1 {
		return n.high
	}
	h := &n.histogram
	sorted := h.sort()
	if h.below == nil {
		h.below = make([]int64, len(sorted)+1)
		for i, bin := range sorted {
			h.below[i+1] = h.below[i] + bin.Count
		}
	}
	low := 0
	high := len(sorted) - 1
	for low < high {
		middle := (low + high) / 2
		if h.below[middle+1] > rank {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return sorted[low].Value
}

// Quantile interpolates between ranks as NumPy's default method does, for q from 0 to 1.
func (n *Numbers) Quantile(q float64) float64 {
	position := float64(float64(n.count-1) * q)
	rank := math.Floor(position)
	a := n.AtRank(int64(rank))
	b := n.AtRank(int64(rank) + 1)
	t := position - rank
	gap := b - a
	// The conversions keep a compiler from fusing operations, which would round differently on some processors.
	switch {
	case gap > math.MaxFloat64:
		return float64(a*(1-t)) + float64(b*t)
	case t >= 0.5:
		return b - float64(gap*(1-t))
	default:
		return a + float64(gap*t)
	}
}
