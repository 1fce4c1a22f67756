package batch

import (
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/raw"
)

// mostNulls bounds the items of lists of nulls in a chunk, which take memory to read and none to state.
const mostNulls = 1 << 24

// Misplaced is the error for a chunk that points outside one of its buffers.
//
//go:noinline
func Misplaced(buffer string) *fault.Error {
	return fault.New(fault.Data, "the batch is malformed: a column's offsets or sizes do not fit its %s", buffer)
}

// CheckLists checks the sizes of lists. The other checks of [Chunk.Check] can wait for a read to fail, but memory is allocated by these sizes.
func (c *Chunk) CheckLists() error {
	for j := range c.Sources {
		s := &c.Sources[j]
		if !s.IsList() {
			continue
		}
		if _, problem := s.count(c.Rows); problem != "" {
			return Misplaced(problem)
		}
	}
	return nil
}

// Check returns an error unless the chunk has that many columns, and all that they point to is within their buffers.
func (c *Chunk) Check(columns int) error {
	if len(c.Sources) > 0 && len(c.Sources) < columns {
		return Misplaced("list of columns")
	}
	cells := &c.Cells
	if len(cells.ItemTags) > len(cells.ItemBits) || !cells.fit(cells.ItemTags, cells.ItemBits) {
		return Misplaced("lists")
	}
	if c.Rows <= 0 {
		return nil
	}
	for j := range columns {
		if c.isTyped(j) {
			if problem := c.Sources[j].check(c.Rows); problem != "" {
				return Misplaced(problem)
			}
			continue
		}
		start := j * c.Stride
		end := start + c.Rows
		if end > min(len(cells.Tags), len(cells.Bits)) || !cells.fit(cells.Tags[start:end], cells.Bits[start:end]) {
			return Misplaced("cells")
		}
	}
	return nil
}

// fit reports whether some cells have known tags, and spans that are within the text or the items.
func (c *Cells) fit(tags []Tag, bits []uint64) bool {
	for i, tag := range tags {
		size := len(c.Text)
		switch tag {
		case List, Object:
			size = len(c.ItemTags)
		case Absent, Null, Float, Single, Int, Uint, Bool, Time:
			continue
		}
		start, end := Cell{tag, bits[i]}.Range()
		if tag > Other || start > end || end > size {
			return false
		}
	}
	return true
}

// formatBits gives the bits that a value of each format takes in a source's data.
var formatBits = [...]uint8{
	Int8: 8, Int16: 16, Int32: 32, Int64: 64, Uint8: 8, Uint16: 16, Uint32: 32, Uint64: 64, Float32: 32, Float64: 64,
	Bits: 1, Text: 32, Days: 32, Seconds: 64, Millis: 64, Micros: 64, Nanos: 64,
}

// count returns the number of values in that many rows, or else the buffer that cannot hold them.
func (s *Source) count(rows int) (n int, problem string) {
	n = rows * max(s.Width, 1)
	if len(s.Splits) > 0 {
		if len(s.Splits) <= rows || !rises(s.Splits[:rows+1]) {
			return 0, "lists"
		}
		n = int(s.Splits[rows]) - int(s.Splits[0])
	}
	if len(s.Index) > 0 && n > len(s.Index) || len(s.Index) == 0 && n > s.room() {
		return 0, "values"
	}
	return n, ""
}

// room returns the number of values that the data holds. It is negative for an unknown format, or for text with no offsets at all.
func (s *Source) room() int {
	switch {
	case s.Format > Nanos:
		return -1
	case s.Format <= Nulls:
		return mostNulls
	case s.Format == Bits:
		return 8*len(s.Data) - s.Offset
	case s.Format == Text:
		return len(s.Data)/4 - 1
	}
	return 8 * len(s.Data) / int(formatBits[s.Format])
}

// check names the buffer that is too short or out of order for that many rows, if there is one.
func (s *Source) check(rows int) (problem string) {
	n, problem := s.count(rows)
	if problem != "" {
		return problem
	}
	if len(s.Index) > 0 {
		last := int32(-1)
		for _, at := range s.Index[:n] {
			last = max(last, at)
		}
		n = int(last) + 1
		if n > s.room() {
			return "dictionary"
		}
	}
	if !s.Valid.holds(n) || !s.RowValid.holds(rows) {
		return "validity bitmap"
	}
	if s.Format == Text {
		offsets := raw.Cast[int32](s.Data)[:n+1]
		if !rises(offsets) || int(offsets[n]-offsets[0]) > len(s.Text) {
			return "text"
		}
	}
	return ""
}

func (b Bitmap) holds(n int) bool { return len(b.Bytes) == 0 || b.Offset+n <= 8*len(b.Bytes) }

// rises reports whether no offset is negative, or below the one before.
func rises(offsets []int32) bool {
	var last, falls int64
	for _, offset := range offsets {
		falls |= int64(offset) - last // A fall leaves its sign bit here, with no branch.
		last = int64(offset)
	}
	return falls >= 0
}
