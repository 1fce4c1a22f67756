package accumulators

import (
	"math"
	"math/bits"
)

// AppendState adds to dst all that has been gathered. Equal data gives equal bytes.
func (n *Numbers) AppendState(dst []byte) []byte {
	dst = AppendUint(dst, uint64(n.count))
	dst = AppendUint(dst, uint64(n.infinite))
	dst = appendFloat(dst, n.low)
	dst = appendFloat(dst, n.high)
	dst = n.sum.appendState(dst)
	dst = n.squares.appendState(dst)
	return n.histogram.appendState(dst)
}

// MergeState adds what another accumulator has gathered. After an error nothing has changed.
func (n *Numbers) MergeState(state []byte) error {
	r := &Reader{Rest: state}
	count := r.Count(maxCount - n.count)
	infinite := r.Count(maxCount - n.infinite)
	low := readFloat(r)
	high := readFloat(r)
	total := readSum(r)
	squares := readSum(r)
	shift, bins, binned := readBins(r, low, high)
	r.Require(low <= high && (binned == count || !n.KeepQuantiles))
	if err := r.Close(); err != nil {
		return err
	}
	n.extend(count, low, high)
	n.infinite += infinite
	n.sum.addProduct(1, total, whole(1))
	n.squares.addProduct(1, squares, whole(1))
	if n.KeepQuantiles {
		n.histogram.merge(shift, bins)
		n.histogram.trim(n.Limit)
	}
	return nil
}

// appendFloat reverses the bytes, so that a round number is a short varint.
func appendFloat(dst []byte, x float64) []byte {
	return AppendUint(dst, bits.ReverseBytes64(math.Float64bits(x)))
}

func readFloat(r *Reader) float64 {
	x := math.Float64frombits(bits.ReverseBytes64(r.Uint()))
	r.Require(math.Abs(x) <= math.MaxFloat64)
	return withoutMinusZero(x)
}

func (h *histogram) appendState(dst []byte) []byte {
	dst = AppendUint(dst, uint64(h.shift))
	dst = AppendUint(dst, uint64(len(h.bins)))
	for _, bin := range h.sort() {
		dst = appendFloat(dst, bin.Value)
		dst = AppendUint(dst, uint64(bin.Count))
	}
	return dst
}

func readBins(r *Reader, low, high float64) (shift uint, bins []Bin, total int64) {
	shift = uint(r.Count(widestShift))
	bins = make([]Bin, r.Len())
	for i := range bins {
		bin := Bin{readFloat(r), r.Count(maxCount - total)}
		r.Require(bin.Count > 0 && low <= bin.Value && bin.Value <= high)
		bins[i] = bin
		total += bin.Count
	}
	return shift, bins, total
}
