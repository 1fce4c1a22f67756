package batch

import (
	"math"

	"github.com/skewless/skewless/core/fault"
)

// Tag says what a cell holds, and so what its 64 bits mean.
type Tag uint8

// The tags of cells. A span is two 32-bit offsets, the start in the low half: see [Span].
const (
	Absent  Tag = iota // There is no such key, or the CSV cell is empty and has no quotes.
	Null               // The value is null.
	Float              // The bits are a float64.
	Single             // The bits are a float32 that was widened to a float64.
	String             // The bits are a span of the text.
	Int                // The bits are an int64.
	Uint               // The bits are a uint64.
	Bool               // The bits are 0 or 1.
	Time               // The bits are an int64 of microseconds since 1970-01-01 UTC.
	Field              // The bits are a span of the text, from a file that has no types, such as CSV.
	Numeral            // The bits are a span of the text that is a JSON number, kept as text so that no digit is lost.
	List               // The bits are a span of the items.
	Object             // The bits are a span of the items, which are keys and values in turn.
	Other              // The value has no type that skewless takes. The bits are a span of the text that describes it.
)

// Cells is a sequence of loosely typed values.
type Cells struct {
	Tags []Tag
	Bits []uint64
	Text []byte

	// These are the items of lists and objects. An item may be a list of earlier or later items.
	ItemTags []Tag
	ItemBits []uint64
}

// Cell is one loosely typed value.
type Cell struct {
	Tag  Tag
	Bits uint64
}

// Span packs a range of text or of items into a cell's bits.
func Span(start, end int) uint64 { return uint64(uint32(start)) | uint64(end)<<32 }

// Range unpacks a cell's span.
func (c Cell) Range() (start, end int) { return int(uint32(c.Bits)), int(c.Bits >> 32) }

// Float returns the value of a Float or Single cell.
func (c Cell) Float() float64 { return math.Float64frombits(c.Bits) }

// At returns cell i.
func (c *Cells) At(i int) Cell { return Cell{c.Tags[i], c.Bits[i]} }

// Item returns item i.
func (c *Cells) Item(i int) Cell { return Cell{c.ItemTags[i], c.ItemBits[i]} }

// Bytes returns the text of a String, Field, Numeral or Other cell.
func (c *Cells) Bytes(cell Cell) []byte {
	return c.Text[uint32(cell.Bits) : cell.Bits>>32 : len(c.Text)]
}

// Describe renders a cell for a message.
func (c *Cells) Describe(cell Cell) string {
	switch cell.Tag {
	case Absent:
		return "missing"
	case Null:
		return "null"
	case Float:
		return fault.Sprintf("%v", cell.Float())
	case Single:
		return fault.Sprintf("%v", float32(cell.Float()))
	case Int:
		return fault.Sprintf("%d", int64(cell.Bits))
	case Uint:
		return fault.Sprintf("%d", cell.Bits)
	case Bool:
		return fault.Sprintf("%v", cell.Bits != 0)
	case Time:
		return "a timestamp"
	case List:
		start, end := cell.Range()
		return fault.Sprintf("a list of %d", end-start)
	case Object:
		return "an object"
	case Numeral, Other:
		const mostShown = 80
		text := c.Bytes(cell)
		return string(text[:min(len(text), mostShown)])
	}
	return fault.Quote(string(c.Bytes(cell)))
}

// Import copies the text or the items of another's cell into c, and returns the cell as it is there.
func (c *Cells) Import(from *Cells, cell Cell) Cell {
	start, end := cell.Range()
	switch cell.Tag {
	case String, Field, Numeral, Other:
		cell.Bits = Span(len(c.Text), len(c.Text)+end-start)
		c.Text = append(c.Text, from.Text[start:end]...)
	case List, Object:
		first := len(c.ItemTags)
		cell.Bits = Span(first, first+end-start)
		c.ItemTags = append(c.ItemTags, from.ItemTags[start:end]...)
		c.ItemBits = append(c.ItemBits, from.ItemBits[start:end]...)
		for i := range end - start {
			item := c.Import(from, from.Item(start+i))
			c.ItemBits[first+i] = item.Bits
		}
	}
	return cell
}
