package decode

import (
	"math/bits"

	"github.com/skewless/skewless/core/batch"
)

// plainMembers reads a row's members from data[at:] for as long as each has the key that came there last time, and
// a value that only needs its end found. Its loop makes no calls. It stops at a key, or past the brace if the row is closed.
func (d *Decoder) plainMembers(data []byte, at int) (next int, closed bool) {
	// These are the words of JSON as they lie in memory, with the first letter lowest.
	const null = 'n' | 'u'<<8 | 'l'<<16 | 'l'<<24
	const yes = 't' | 'r'<<8 | 'u'<<16 | 'e'<<24
	const no = 'f' | 'a'<<8 | 'l'<<16 | 's'<<24 | 'e'<<32
	const room = 17 // Whole words are read, up to this far past the end of a key or a value.
	k := &d.keys
	c := &d.chunk
	from := at
	seen := uint64(0) // It gathers the bits of all the text, which show whether any of it is not ASCII.
	last := len(data) - room
	for !closed {
		entry := k.keys[k.last].next
		e := &k.keys[entry]
		start := at + e.size + len(`"":`)
		// A key that is new to this file is offered here only in its first row, and while there is room.
		isNew := e.column < 0 && !e.offered && !e.declined
		if start > last || len(e.lead) == 0 || isNew && (d.started || len(k.offered) == cap(k.offered)) {
			break
		}
		// The key, with its quotes and colon, is compared a word at a time. The shift drops the bytes after its end.
		// From here on, differs is not 0 if the member has to be left to the general parser.
		differs := wordAt(data, at+8*(len(e.lead)-1))<<(e.leadShift&63) ^ e.lead[len(e.lead)-1]
		for i, word := range e.lead[:len(e.lead)-1] {
			differs |= wordAt(data, at+8*i) ^ word
		}
		if differs != 0 {
			break
		}
		start += flag(data[start] == ' ')
		word := wordAt(data, start)
		end := start + 1
		cell := batch.Cell{Tag: batch.Null}
		switch {
		case byte(word) == '"':
			for marks := uint64(0); marks == 0 && end < last; end += bits.TrailingZeros64(marks) >> 3 {
				word = wordAt(data, end)
				marks = quotesOrEscapes(word)
				seen |= word
			}
			cell = batch.Cell{Tag: batch.String, Bits: batch.Span(start+1, end)}
			differs = uint64(data[end] ^ '"')
			end++
		case uint32(word) == null:
			end = start + len("null")
		case uint32(word) == yes:
			cell = batch.Cell{Tag: batch.Bool, Bits: 1}
			end = start + len("true")
		case word&(1<<40-1) == no:
			cell = batch.Cell{Tag: batch.Bool}
			end = start + len("false")
		default:
			first := start + flag(byte(word) == '-')
			end = digitsEnd(data, first, last)
			// A number needs a digit, and no digit may follow a leading zero.
			differs = uint64(flag(end == first) | flag(end > first+1 && data[first] == '0'))
			if point := end; data[point] == '.' {
				end = digitsEnd(data, point+1, last)
				differs |= uint64(flag(end == point+1))
			}
			cell = batch.Cell{Tag: batch.Numeral, Bits: batch.Span(start, end)}
		}
		if differs != 0 || data[end] != ',' && data[end] != '}' {
			break
		}
		if e.column >= 0 {
			slot := e.column*c.Stride + c.Rows
			if c.Cells.Tags[slot] != batch.Absent {
				break // The row has this key twice.
			}
			c.Cells.Tags[slot] = cell.Tag
			c.Cells.Bits[slot] = cell.Bits
		}
		if isNew {
			k.offered = k.offered[:len(k.offered)+1]
			k.offered[len(k.offered)-1] = e.name
			e.offered = true
		}
		k.last = entry
		closed = data[end] == '}'
		const commaAndSpace = ',' | ' '<<8
		at = end + 1 + flag(uint16(wordAt(data, end)) == commaAndSpace)
	}
	if seen&tops != 0 {
		if sound := soundUTF8(data[from:at]); from+sound < at {
			return d.parser.fail(from+sound, "UTF-8 text"), true
		}
	}
	return at, closed
}

// quotesOrEscapes marks the ASCII that ends a JSON string, or needs a closer look.
func quotesOrEscapes(word uint64) uint64 { return quotesAndControls(word) | below(word^'\\'*ones, 1) }

// digitsEnd skips digits, eight at a time while it is before last.
func digitsEnd(data []byte, at, last int) int {
	for n := 8; n == 8 && at < last; at += n {
		// The exclusive or turns digits into 0 to 9. The first byte that is not below 10 ends them.
		n = bits.TrailingZeros64(below(wordAt(data, at)^'0'*ones, 10)^tops) >> 3
	}
	return at
}

// spell sets the words of the key as JSON has it before a value, unless the name needs an escape.
func (e *key) spell() {
	spelled := []byte(`"` + e.name + `":`)
	for _, c := range spelled[1 : 1+e.size] {
		if c < ' ' || c == '"' || c == '\\' {
			return
		}
	}
	e.lead = make([]uint64, (len(spelled)+7)/8)
	e.leadShift = uint(-8*len(spelled)) & 63 // The last word has this many bits to spare.
	for i, c := range spelled {
		e.lead[i/8] |= uint64(c) << (i % 8 * 8)
	}
	e.lead[len(e.lead)-1] <<= e.leadShift
}
