package spec

import (
	"math"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/read/literal"
)

// Spellings is a few texts that are looked for among many cells, nearly all of which are something else.
type Spellings struct {
	texts hashtable.Strings
	// lengths has, for each last byte, a bit for the length modulo 32 of each text that ends in it.
	// Most cells are ruled out by this, with no hash.
	lengths [256]uint32

	HasNumber bool // Some text may be read as a number, as -999 may.
}

func (s *Spellings) add(text string) {
	s.texts.Add([]byte(text))
	for _, mark := range [...]byte{'.', ','} {
		x, expected := literal.Float([]byte(text), literal.Style{Decimal: mark})
		s.HasNumber = s.HasNumber || expected == "" && !math.IsNaN(x)
	}
	if text != "" {
		s.lengths[text[len(text)-1]] |= 1 << (len(text) % 32)
	}
}

// Has reports whether a cell's text is one of the texts.
func (s *Spellings) Has(text []byte) bool { return s.texts.Find(text) >= 0 }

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
