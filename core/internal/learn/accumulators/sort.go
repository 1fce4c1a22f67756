package accumulators

import "github.com/skewless/skewless/core/internal/base/hashtable"

// ranked is an entry of a table, and the key to sort it by.
type ranked struct {
	key   uint64
	entry int
}

// sortRanked is a stable radix sort. It is smaller in the module than a generic
// sort, and is linear whatever the keys. The spare slice is as long as items, or longer.
func sortRanked(items, spare []ranked) {
	const fewItems = 48 // Fewer than this are quicker to sort by insertion.
	if len(items) < fewItems {
		for i := range items {
			for j := i; j > 0 && items[j].key < items[j-1].key; j-- {
				items[j], items[j-1] = items[j-1], items[j]
			}
		}
		return
	}
	// A byte in which all keys agree needs no pass.
	differ := uint64(0)
	for _, item := range items {
		differ |= item.key ^ items[0].key
	}
	from := items
	to := spare[:len(items)]
	for shift := 0; shift < 64; shift += 8 {
		if byte(differ>>shift) == 0 {
			continue
		}
		var starts [256]int
		for _, item := range from {
			starts[byte(item.key>>shift)]++
		}
		at := 0
		for digit, n := range starts {
			starts[digit] = at
			at += n
		}
		for _, item := range from {
			digit := byte(item.key >> shift)
			to[starts[digit]] = item
			starts[digit]++
		}
		from, to = to, from
	}
	copy(items, from)
}

// sortStrings orders entries that agree in their first depth bytes, seven bytes at a time.
func sortStrings(strings *hashtable.Strings, items, spare []ranked, depth int) {
	for ; len(items) > 1; depth += 7 {
		for i, item := range items {
			rest := strings.Bytes(item.entry)[depth:]
			// The key is seven bytes and then a length, which puts a string before the longer ones that start with it.
			items[i].key = uint64(min(len(rest), 8))
			for j, b := range rest[:min(len(rest), 7)] {
				items[i].key |= uint64(b) << (56 - 8*j)
			}
		}
		sortRanked(items, spare)
		// The longest run of equal keys is left to the loop. Any other is at most half as long as these items, which bounds the stack.
		var longest []ranked
		for start := 0; start < len(items); {
			end := start + 1
			for end < len(items) && items[end].key == items[start].key {
				end++
			}
			run := items[start:end]
			if len(run) > len(longest) {
				run, longest = longest, run
			}
			if len(run) > 1 {
				sortStrings(strings, run, spare, depth+7)
			}
			start = end
		}
		items = longest
	}
}
