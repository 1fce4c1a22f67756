package vector

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

// Spans turns Arrow's offsets, of which there is one more, into spans that are counted from the first.
// It reports whether any is empty, and whether any ends before it starts.
func Spans(dst []column.Span, offsets []uint32) (empty, backward bool) {
	offsets = offsets[:len(dst)+1]
	first := uint64(offsets[0])
	i := wideCount(raw.Cast[float32](offsets[1:]))
	if i > 0 {
		var isPlain bool
		empty, isPlain = spans32(dst[:i], offsets)
		if !isPlain {
			empty = false
			i = 0
		}
	}
	// The sizes are gathered with no branch. One that is negative has its top bit set.
	var sizes, sizesLessOne uint64
	spans := raw.Cast[uint64](dst)[i:]
	start := uint64(offsets[i]) - first
	for j, offset := range offsets[i+1:][:len(spans)] {
		end := uint64(offset) - first
		spans[j] = start | end<<32
		sizes |= end - start
		sizesLessOne |= end - start - 1
		start = end
	}
	return empty || int64(sizesLessOne) < 0, int64(sizes) < 0
}
