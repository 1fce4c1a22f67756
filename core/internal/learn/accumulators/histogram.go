package accumulators

import (
	"math"
	"math/bits"

	"github.com/skewless/skewless/core/internal/base/hashtable"
)

// Bin counts a value or, past the limit of exactness, the values that share their leading bits.
type Bin struct {
	Value float64 // Of the values that are counted, it is the nearest to zero.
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

	shift uint           // This many of the lowest bits are left out.
	keys  hashtable.Ints // It is empty in a small histogram, and after [Numbers.Rest] until another value comes.
	bins  []Bin          // They are in the order of their keys' numbers.

	sorted []Bin   // It is empty if values have come since it was made.
	below  []int64 // It counts the values before each sorted bin, and is empty until a rank is asked for.
}

func (h *histogram) key(x float64) int64 { return int64(math.Float64bits(x) >> (h.shift & 63)) }

func (h *histogram) add(x float64, count int64) {
	x = withoutMinusZero(x)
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
	end := len(h.bins)
	for at < end {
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

// addAll finds up to a block of finite values before it counts them, so that their cache misses overlap.
func (h *histogram) addAll(values []float64) {
	if h.isSmall {
		for _, x := range values {
			h.insert(withoutMinusZero(x), 1)
		}
		return
	}
	if len(h.keys.Keys()) < len(h.bins) {
		h.rebuild(h.shift)
	}
	var keys, numbers [blockValues]int64
	for i, x := range values {
		keys[i] = h.key(withoutMinusZero(x))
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
		h.bins = own[:0] // Sharing is safe, as the bins are written behind where they are read.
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
const widestShift = fractionBits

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
	// Two neighbours fall into one bin at the shift that drops the highest bit in which they differ.
	var joined [65]int // It counts the pairs that each shift joins.
	sorted := h.sort()
	for i, bin := range sorted[1:] {
		joined[bits.Len64(math.Float64bits(bin.Value)^math.Float64bits(sorted[i].Value))]++
	}
	shift := h.shift
	remaining := len(sorted)
	for remaining > limit && shift < widestShift {
		shift++
		remaining -= joined[shift]
	}
	h.merge(shift, nil)
}

// sort returns the bins in rising order, and keeps them so until another value comes.
func (h *histogram) sort() []Bin {
	n := len(h.bins)
	if len(h.sorted) >= n {
		return h.sorted
	}
	items := make([]ranked, 2*n) // The second half is the sort's scratch memory.
	for i, bin := range h.bins {
		items[i] = ranked{orderedBits(bin.Value), i}
	}
	sortRanked(items[:n], items[n:])
	h.sorted = make([]Bin, n)
	h.below = nil
	for i, item := range items[:n] {
		h.sorted[i] = h.bins[item.entry]
	}
	return h.sorted
}
