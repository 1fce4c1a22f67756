package profile

import (
	"math"
	"math/bits"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/read/literal"
	"github.com/skewless/skewless/internal/raw"
)

// Sets of tags, with a bit for each.
const (
	gapTags   = 1<<batch.Absent | 1<<batch.Null
	textTags  = 1<<batch.String | 1<<batch.Field
	floatTags = 1<<batch.Float | 1<<batch.Single
	typedTags = floatTags | 1<<batch.Int | 1<<batch.Uint | 1<<batch.Bool | 1<<batch.Time
)

// consume counts some cells. Where all are plain text or all are typed values, it takes no branch that their contents decide.
func (c *Column) consume(from *piece, s *scratch) {
	cells := &from.cells
	tags := cells.Tags
	all := cells.Bits[:len(cells.Tags)]
	seen := uint64(0)
	n := uint64(0)
	spans := raw.Cast[uint64](raw.Resize(&s.spans, len(tags)))
	for i, tag := range tags {
		span := all[i]
		bit := uint64(1) << (tag & 63)
		spans[n] = span
		seen |= bit
		// The start less the end is negative unless the span is empty, so this adds 1 for text that is not empty.
		n += (-(bit & textTags) & (span&math.MaxUint32 - span>>32)) >> 63
	}
	s.spans = s.spans[:n]
	switch {
	case seen&^(gapTags|textTags) == 0 && c.separator == "":
		c.present += int64(n)
	case seen&^(gapTags|typedTags) == 0:
		c.present += c.addTyped(tags, all, s)
	default:
		s.spans = s.spans[:0]
		s.tags = s.tags[:0]
		s.bits = s.bits[:0]
		s.sizes = s.sizes[:0]
		for i := range tags {
			if c.addRow(cells, cells.At(i), s) {
				c.present++
			}
		}
		c.items.AddFloats(s.sizes)
		c.addTyped(s.tags, s.bits, s)
	}
	before := c.text.Novel
	c.text.AddStrings(s.spans, cells.Text, nil)
	if c.text.Novel > before && !c.declaration.Exists() {
		c.examples.look(cells, from.lines)
	}
}

// addRow gathers a row's values into s, and reports whether the row has any, or an empty list.
func (c *Column) addRow(cells *batch.Cells, cell batch.Cell, s *scratch) bool {
	start, end := cell.Range()
	size := end - start
	switch {
	case cell.Tag == batch.List:
		for i := start; i < end; i++ {
			c.addValue(cells, cells.Item(i), s)
		}
	case c.separator != "" && size > 0 && (cell.Tag == batch.String || cell.Tag == batch.Field):
		size = 0
		literal.EachItem(cells.Text[start:end], c.separator, func(from, to int) {
			c.addValue(cells, batch.Cell{Tag: batch.Field, Bits: batch.Span(start+from, start+to)}, s)
			size++
		})
	default:
		return c.addValue(cells, cell, s)
	}
	s.sizes = append(s.sizes, float64(size))
	return true
}

// addValue gathers one value into s, and reports whether it is one and not a gap.
func (c *Column) addValue(cells *batch.Cells, cell batch.Cell, s *scratch) bool {
	start, end := cell.Range()
	switch cell.Tag {
	case batch.Absent, batch.Null:
		return false
	case batch.List, batch.Object, batch.Other:
		c.traits |= Nested
		return true
	case batch.Numeral:
		c.traits |= Typed
		fallthrough
	case batch.String, batch.Field:
		if end > start {
			s.spans = append(s.spans, column.Span{Start: uint32(start), End: uint32(end)})
		}
		return end > start
	case batch.Float, batch.Single:
		if math.IsNaN(cell.Float()) {
			return false
		}
	default:
	}
	s.tags = append(s.tags, cell.Tag)
	s.bits = append(s.bits, cell.Bits)
	return true
}

// addTyped counts typed values, but not gaps or NaN, and returns how many. A value's key is its bits, arranged
// so that a small or round number has few, and then its tag. Short keys are counted fastest.
func (c *Column) addTyped(tags []batch.Tag, all []uint64, s *scratch) int64 {
	const (
		room     = 16 // Each key has this many bytes.
		infinity = 0x7ff << 52
	)
	// The room to spare lets the table read any key as whole words.
	keys := raw.Resize(&s.keys, len(tags)+2)
	words := raw.Cast[uint64](keys)
	spans := raw.Resize(&s.typed, len(tags))
	n := uint64(0)
	for i, tag := range tags {
		x := all[i]
		// The mask is all ones for a float. Zigzag coding for an integer, and reversed bytes for a float, make common values short.
		isFloat := -(floatTags >> (uint64(tag) & 63) & uint64(1))
		word := (x<<1^uint64(int64(x)>>63))&^isFloat | bits.ReverseBytes64(x)&isFloat
		key := &keys[n]
		size := uint32(bits.Len64(word)+7) / 8
		words[2*n] = word
		key[size%room] = byte(tag)
		spans[n] = column.Span{Start: room * uint32(n), End: room*uint32(n) + size + 1}
		// Without its sign, only a NaN has bits above those of infinity, so only then is the difference negative.
		isNaN := (infinity - x&^(1<<63)) & isFloat >> 63
		n += typedTags >> (uint64(tag) & 63) & uint64(1) &^ isNaN
	}
	c.typed.AddStrings(spans[:n], raw.Cast[byte](keys), nil)
	return int64(n)
}

// cellOf turns the key of a typed value back into its cell.
func cellOf(key []byte) (cell batch.Cell) {
	var word uint64
	for i, b := range key {
		cell.Tag = batch.Tag(b)
		if i+1 < len(key) {
			word |= uint64(b) << (8 * i)
		}
	}
	cell.Bits = word>>1 ^ -(word & 1)
	if cell.Tag == batch.Float || cell.Tag == batch.Single {
		cell.Bits = bits.ReverseBytes64(word)
	}
	return cell
}
