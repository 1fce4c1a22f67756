package hashtable

// Strings up to this long are hashed and compared as three masked words, with no branch on their length.
const short = 24

// multiplier is 2^64 over the golden ratio. Multiplying by it spreads a word's bits over the top ones.
const multiplier = 0x9e3779b97f4a7c15

// masks[n] keeps the first n bytes of three words. Both of its lengths are powers of two, so that it is quick to index.
var masks = makeMasks()

func makeMasks() (masks [32][4]uint64) {
	for n := range short + 1 {
		for i := range n {
			masks[n][i/8] |= 0xff << (i % 8 * 8)
		}
	}
	return masks
}

// mix hashes three words of a string of that size.
func mix(w0, w1, w2, size uint64) uint64 {
	h := (w0 + size) * multiplier
	h = (h>>32 ^ h ^ w1) * multiplier
	return (h>>32 ^ h ^ w2) * multiplier
}
