package accumulators

import (
	"math"
	"math/bits"

	"github.com/skewless/skewless/core/internal/base/hashtable"
)

// Bin counts a value or, past the limit of exactness, the values that share their leading bits.
type Bin struct {
	Value float64 // of those counted, the nearest to zero
	Count int64
}

// histogram counts values by their bits, less the lowest few: the fewest that keep
// the bins within a limit. That number depends on the set of values alone, so unlike
// the usual quantile sketches it ignores their order. Only bins in use count, so
// values that crowd far from zero, as timestamps do, still get fine bins.
type histogram struct {
	// isSmall says that the limit is low, as it is for each column of a wide dataset. The bins are
	// then kept in order and searched, since a table of keys would take twice the memory that they do.
	isSmall bool

	shift uint
	keys  hashtable.Ints // empty in a small histogram, and after [Numbers.Rest] until another value comes
	bins  []Bin          // by the number of their key

	sorted []Bin   // empty if values came since it was made
	below  []int64 // for each sorted bin, how many values are in those before it; empty until a rank is asked for
}

func (h *histogram) key(x float64) int64 { return int64(math.Float64bits(x) >> (h.shift & 63)) }

func (h *histogram) add(x float64, count int64) {
	x = unsigned(x)
	if h.isSmall {
		h.insert(x, count)
		return
	}
	if len(h.keys.Keys()) < len(h.bins) {
		h.rebuild(h.shift)
	}
	i, added := h.keys.Add(h.key(x))
	if added {
		h.bins = append(h.bins, Bin{Value: x})
	}
	h.bins[i].add(x, count)
	h.sorted = nil
}

// insert is add for a small histogram.
func (h *histogram) insert(x float64, count int64) {
	keyOf := func(x float64) uint64 { return orderedBits(x) >> (h.shift & 63) }
	key := keyOf(x)
	at := 0
	for end := len(h.bins); at < end; {
		middle := (at + end) / 2
		if keyOf(h.bins[middle].Value) < key {
			at = middle + 1
		} else {
			end = middle
		}
	}
	if at == len(h.bins) || keyOf(h.bins[at].Value) != key {
		h.bins = append(h.bins, Bin{})
		copy(h.bins[at+1:], h.bins[at:])
		h.bins[at] = Bin{Value: x}
	}
	h.bins[at].add(x, count)
	h.sorted = h.bins
	h.below = nil
}

func (b *Bin) add(x float64, count int64) {
	b.Count += count
	if math.Abs(x) < math.Abs(b.Value) {
		b.Value = x
	}
}

// addAll finds up to 256 finite values before it counts them, so that their cache misses overlap.
func (h *histogram) addAll(values []float64) {
	if h.isSmall {
		for _, x := range values {
			h.insert(unsigned(x), 1)
		}
		return
	}
	if len(h.keys.Keys()) < len(h.bins) {
		h.rebuild(h.shift)
	}
	var keys, numbers [256]int64
	for i, x := range values {
		keys[i] = h.key(unsigned(x))
	}
	h.keys.FindAll(numbers[:], keys[:len(values)])
	for i, x := range values {
		if numbers[i] >= 0 {
			h.bins[numbers[i]].add(x, 1)
		} else {
			h.add(x, 1)
		}
	}
	h.sorted = nil
}

// rebuild counts the bins again, leaving out that many of their lowest bits.
func (h *histogram) rebuild(shift uint) {
	own := h.bins
	*h = histogram{isSmall: h.isSmall, shift: shift}
	if h.isSmall {
		h.bins = own[:0] // the bins are written behind where they are read
	}
	h.merge(0, own)
}

// Rest frees the memory that only adding values needs, which is most of it. More values may still be added.
func (n *Numbers) Rest() { n.histogram.rest() }

func (h *histogram) rest() {
	sorted := h.sort()
	*h = histogram{isSmall: h.isSmall, shift: h.shift, bins: sorted, sorted: sorted}
}

func (h *histogram) merge(shift uint, bins []Bin) {
	if shift > h.shift {
		h.rebuild(shift)
	}
	for _, bin := range bins {
		h.add(bin.Value, bin.Count)
	}
}

// widestShift leaves the sign and exponent, and so at most 4,094 bins.
const widestShift = 52

// trim joins neighbouring bins until there are no more than the limit.
func (h *histogram) trim(limit int) {
	if limit == 0 {
		limit = ExactNumbers
	}
	const smallLimit = 1 << 10
	if limit <= smallLimit && !h.isSmall {
		h.rest()
	}
	h.isSmall = limit <= smallLimit
	if len(h.bins) <= limit || h.shift == widestShift {
		return
	}
	var joined [65]int // how many pairs of neighbours each further shift would join
	sorted := h.sort()
	for i, bin := range sorted[1:] {
		joined[bits.Len64(math.Float64bits(bin.Value)^math.Float64bits(sorted[i].Value))]++
	}
	shift := h.shift
	for n := len(sorted); n > limit && shift < widestShift; n -= joined[shift] {
		shift++
	}
	h.merge(shift, nil)
}

// orderedBits maps floats to unsigned numbers in the same order.
func orderedBits(x float64) uint64 {
	b := math.Float64bits(x)
	return b ^ (uint64(int64(b)>>63) | 1<<63)
}

func (h *histogram) sort() []Bin {
	if n := len(h.bins); len(h.sorted) < n {
		items := make([]ranked, 2*n)
		for i, bin := range h.bins {
			items[i] = ranked{orderedBits(bin.Value), i}
		}
		sortRanked(items[:n], items[n:])
		h.sorted = make([]Bin, n)
		h.below = nil
		for i, item := range items[:n] {
			h.sorted[i] = h.bins[item.entry]
		}
	}
	return h.sorted
}

func (h *histogram) appendState(dst []byte) []byte {
	dst = AppendUint(AppendUint(dst, uint64(h.shift)), uint64(len(h.bins)))
	for _, bin := range h.sort() {
		dst = AppendUint(appendFloat(dst, bin.Value), uint64(bin.Count))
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

// Bins returns the distinct values in rising order, in the accumulator's memory.
func (n *Numbers) Bins() []Bin { return n.histogram.sort() }

// RelativeError bounds how far a value of some rank may be from the true one, as a share
// of its size. It is 0 while there are no more distinct values than the limit.
func (n *Numbers) RelativeError() float64 {
	if n.histogram.shift == 0 {
		return 0
	}
	return math.Ldexp(1, int(n.histogram.shift)-52)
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
	switch gap := b - a; {
	case gap > math.MaxFloat64:
		return float64(a*(1-t)) + float64(b*t)
	case t >= 0.5:
		return b - float64(gap*(1-t))
	default:
		return a + float64(gap*t)
	}
}
