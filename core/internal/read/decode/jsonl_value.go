package decode

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

// container reads the list or object at data[at]. At depth 0 it is a row, whose members
// go to their columns. Deeper, its items are left open if they are to be kept.
func (d *Decoder) container(data []byte, at, depth int, keep bool) int {
	p := &d.parser
	cells := &d.chunk.Cells
	closer := data[at] + 2 // In ASCII, each closing bracket is two after its opening one.
	at = d.skipSpace(data, at+1)
	if at < len(data) && data[at] == closer {
		return at + 1
	}
	for {
		if depth == 0 && !d.keys.isListing {
			var closed bool
			at, closed = d.plainMembers(data, at)
			if closed {
				return at
			}
			at = d.skipSpace(data, at)
		}
		var cell batch.Cell
		slot := -1
		if closer == '}' {
			cell, at = d.key(data, at)
			switch {
			case p.expected != "":
				return at
			case keep:
				p.open = append(p.open, cell)
			case depth == 0:
				slot = d.memberSlot(data, cell)
			}
		}
		cell, at = d.value(data, at, depth, keep || slot >= 0)
		switch {
		case p.expected != "":
			return at
		case slot >= 0:
			cells.Tags[slot] = cell.Tag
			cells.Bits[slot] = cell.Bits
		case keep:
			p.open = append(p.open, cell)
		}
		at = d.skipSpace(data, at)
		switch {
		case at < len(data) && data[at] == ',':
			at = d.skipSpace(data, at+1)
		case at < len(data) && data[at] == closer:
			return at + 1
		default:
			return p.fail(at, "a comma or "+string(rune(closer)))
		}
	}
}

// key reads a key and its colon, and returns where the value starts.
func (d *Decoder) key(data []byte, at int) (cell batch.Cell, next int) {
	if at == len(data) || data[at] != '"' {
		return cell, d.parser.fail(at, "a key in double quotes")
	}
	cell, at = d.text(data, at)
	if d.parser.expected != "" {
		return cell, at
	}
	at = d.skipSpace(data, at)
	if at == len(data) || data[at] != ':' {
		return cell, d.parser.fail(at, "a colon")
	}
	return cell, d.skipSpace(data, at+1)
}

// keyText returns a key without its escapes. It lasts until the next call.
func (d *Decoder) keyText(data []byte, key batch.Cell) []byte {
	start, end := key.Range()
	if key.Tag == batch.String {
		return data[start:end]
	}
	d.parser.key = json.AppendUnescaped(d.parser.key[:0], raw.View(data[start:end]))
	return d.parser.key
}

// memberSlot returns the cell of the chunk for a key of the row, or -1.
func (d *Decoder) memberSlot(data []byte, key batch.Cell) (slot int) {
	start, end := key.Range()
	switch {
	case d.keys.isListing:
		d.addItem(key)
		return -1
	case key.Tag == batch.String:
		slot = d.slot(data, start, end)
	default:
		name := d.keyText(data, key)
		slot = d.slot(name, 0, len(name))
	}
	if slot >= 0 && d.chunk.Cells.Tags[slot] != batch.Absent {
		d.parser.repeated = data[start:end]
	}
	return slot
}

func (d *Decoder) addItem(cell batch.Cell) {
	cells := &d.chunk.Cells
	cells.ItemTags = append(cells.ItemTags, cell.Tag)
	cells.ItemBits = append(cells.ItemBits, cell.Bits)
}

// words are the bare values, with those that Python writes for floats that JSON lacks.
var words = [...]struct {
	text string
	cell batch.Cell
}{
	{"null", batch.Cell{Tag: batch.Null}},
	{"true", batch.Cell{Tag: batch.Bool, Bits: 1}},
	{"false", batch.Cell{Tag: batch.Bool}},
	{"NaN", batch.Cell{Tag: batch.Float, Bits: math.Float64bits(column.NaN64())}},
	{"Infinity", batch.Cell{Tag: batch.Float, Bits: math.Float64bits(math.Inf(1))}},
	{"-Infinity", batch.Cell{Tag: batch.Float, Bits: math.Float64bits(math.Inf(-1))}},
}

// value reads the value at data[at], which is inside that many lists and objects apart from its row.
func (d *Decoder) value(data []byte, at, depth int, keep bool) (cell batch.Cell, next int) {
	if at < len(data) && data[at] == '"' {
		return d.text(data, at)
	}
	if at < len(data) && (data[at] == '[' || data[at] == '{') {
		return d.nested(data, at, depth, keep)
	}
	if size := json.NumberLength(raw.View(data[at:])); size > 0 {
		return batch.Cell{Tag: batch.Numeral, Bits: batch.Span(at, at+size)}, at + size
	}
	for i := range words {
		if hasPrefix(data[at:], words[i].text) {
			return words[i].cell, at + len(words[i].text)
		}
	}
	return cell, d.parser.fail(at, "a value")
}

// nested reads a list or an object. Its items must lie side by side, so they stay open until those inside them are in place.
func (d *Decoder) nested(data []byte, at, depth int, keep bool) (cell batch.Cell, next int) {
	p := &d.parser
	cells := &d.chunk.Cells
	if depth == deepest {
		return cell, p.fail(at, "no more than 100 lists and objects inside one another")
	}
	cell.Tag = batch.Object
	if data[at] == '[' {
		cell.Tag = batch.List
	}
	first := len(cells.ItemTags)
	if keep && cell.Tag == batch.List {
		next = d.flatList(data, at)
		if next > at {
			cell.Bits = batch.Span(first, len(cells.ItemTags))
			return cell, next
		}
	}
	outer := len(p.open)
	next = d.container(data, at, depth+1, keep)
	first = len(cells.ItemTags)
	for _, item := range p.open[outer:] {
		d.addItem(item)
	}
	p.open = p.open[:outer]
	cell.Bits = batch.Span(first, len(cells.ItemTags))
	return cell, next
}

// longList is the length at which the rest of a list is measured, so that room is made for it only once.
const longList = 1 << 15

// flatList reads a list with no list or object in it straight into the items, which spares a long one a second copy.
// It returns where it stopped. If the list is of any other kind, it undoes its work and returns start.
func (d *Decoder) flatList(data []byte, start int) int {
	cells := &d.chunk.Cells
	first := len(cells.ItemTags)
	line := d.line
	at := d.skipSpace(data, start+1)
	for at < len(data) && data[at] != '[' && data[at] != '{' && data[at] != ']' {
		if len(cells.ItemTags)-first == longList && !d.makeRoom(data[at:]) {
			return d.parser.fail(len(data), "the ] of a list that starts on or before this line")
		}
		var cell batch.Cell
		cell, at = d.value(data, at, 0, false)
		if d.parser.expected != "" {
			return at
		}
		d.addItem(cell)
		at = d.skipSpace(data, at)
		switch {
		case at < len(data) && data[at] == ']':
			return at + 1
		case at == len(data) || data[at] != ',':
			return d.parser.fail(at, "a comma or ]")
		}
		at = d.skipSpace(data, at+1)
	}
	if at == len(data) {
		return d.parser.fail(at, "a value")
	}
	cells.ItemTags = cells.ItemTags[:first]
	cells.ItemBits = cells.ItemBits[:first]
	d.line = line
	return start
}

// makeRoom grows the items by about as many as the rest of a list has. It returns false if the list does not end in the data.
func (d *Decoder) makeRoom(rest []byte) bool {
	end := bytes.IndexByte(rest, ']')
	if end < 0 {
		return false
	}
	count := bytes.Count(rest[:end], []byte{','}) + 1
	cells := &d.chunk.Cells
	cells.ItemTags = slices.Grow(cells.ItemTags, count)
	cells.ItemBits = slices.Grow(cells.ItemBits, count)
	return true
}

// text reads the string at data[at].
func (d *Decoder) text(data []byte, at int) (cell batch.Cell, next int) {
	for next = at + 1; next+8 <= len(data); next += 8 {
		word := wordAt(data, next)
		if marks := quotesOrEscapes(word) | word&tops; marks != 0 {
			next += bits.TrailingZeros64(marks) >> 3
			if data[next] == '"' {
				return batch.Cell{Tag: batch.String, Bits: batch.Span(at+1, next)}, next + 1
			}
			break
		}
	}
	// The byte before next stands in for the opening quote, so the plain start is not read twice.
	size, expected := json.StringLength(raw.View(data[next-1:]))
	end := next - 1 + size
	cell = batch.Cell{Tag: batch.String, Bits: batch.Span(at+1, end-1)}
	for _, c := range data[next:end] {
		if c == '\\' {
			cell.Tag = batch.String | escaped
			d.escapes = true
			break
		}
	}
	return cell, d.parser.fail(end, expected)
}

func (d *Decoder) skipSpace(data []byte, at int) int {
	if at < len(data) && data[at] > ' ' {
		return at
	}
	return d.passSpace(data, at)
}

func (d *Decoder) passSpace(data []byte, at int) int {
	for ; at < len(data) && (data[at] == ' ' || data[at] == '\t' || isLineEnd(data[at])); at++ {
		d.line += flag(data[at] < ' ' && endsLine(data, at))
	}
	return at
}

func (p *jsonParser) fail(at int, expected string) int {
	p.expected = expected
	return at
}
