package collect

import (
	"unicode/utf8"

	"github.com/skewless/skewless/internal/raw"
)

// nullsAreEmpty reports whether no null has any text. That is nearly always so, but Arrow does not require it.
func nullsAreEmpty(offsets, nulls []int32) bool {
	for _, i := range nulls {
		if offsets[i] != offsets[i+1] {
			return false
		}
	}
	return true
}

// eachIsUTF8 reports whether the text is UTF-8, and no string starts inside a character.
func eachIsUTF8(text []byte, offsets []int32) bool {
	for _, offset := range offsets {
		at := int(offset - offsets[0])
		if uint(at) < uint(len(text)) && !utf8.RuneStart(text[at]) {
			return false
		}
	}
	return utf8.Valid(text)
}

// blockOffsets is how many offsets [rebaseBlocks] takes at a time.
const blockOffsets = 8

// rebase fills out with the offsets after the first, moved so that the first would be base. It reports
// whether each is at least shortest past the one before.
func rebase(out []byte, offsets []int32, base int, shortest int32) bool {
	ends := raw.Cast[int32](out)
	offsets = offsets[:len(ends)+1]
	shift := int32(base) - offsets[0]
	blocks := len(ends) / blockOffsets
	// A number that is negative where it should not be leaves its sign bit here.
	faults := offsets[0] | rebaseBlocks(ends, offsets, blocks, shift, shortest)
	for i := blocks * blockOffsets; i < len(ends); i++ {
		end := offsets[i+1]
		ends[i] = end + shift
		faults |= end | (end - offsets[i] - shortest)
	}
	return faults >= 0
}

func longestRow(splits []int32) int {
	longest := int32(0)
	for i := 1; i < len(splits); i++ {
		longest = max(longest, splits[i]-splits[i-1])
	}
	return int(longest)
}

func isASCII(text []byte) bool {
	blocks := raw.Cast[[64]byte](text)
	all := bitsOfBlocks(blocks)
	for _, c := range text[64*len(blocks):] {
		all |= uint64(c)
	}
	const topBits = 0x8080808080808080
	return all&topBits == 0
}
