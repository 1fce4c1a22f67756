package spec

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/hashtable"
)

// Spellings is a few texts that are looked for among many cells, nearly all of which are something else.
type Spellings struct {
	texts hashtable.Strings
	// lengths has, for each last byte, a bit for the length modulo 32 of each text that ends in it.
	// Most cells are ruled out by this, with no hash.
	lengths [256]uint32
}

func (s *Spellings) add(text string) {
	s.texts.Add([]byte(text))
	if text != "" {
		s.lengths[text[len(text)-1]] |= 1 << (len(text) % 32)
	}
}

// NextIn returns the index of the first CSV cell from start on that is one of the texts, or -1.
func (s *Spellings) NextIn(cells *batch.Cells, start int) int {
	tags := cells.Tags
	spans := cells.Bits[:len(tags)]
	text := cells.Text
	for i := start; i < len(tags); i++ {
		if tags[i] != batch.Field {
			continue
		}
		from := uint32(spans[i])
		to := uint32(spans[i] >> 32)
		mayBeOne := from == to || s.lengths[text[to-1]]>>((to-from)%32)&1 != 0
		if mayBeOne && s.texts.Find(text[from:to]) >= 0 {
			return i
		}
	}
	return -1
}
