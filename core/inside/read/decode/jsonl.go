package decode

import (
	"math"
	"math/bits"
	"unicode/utf8"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/internal/json"
)

// The places between the rows of a JSON file.
const (
	atStart = iota
	betweenLines
	afterBracket
	afterComma
	afterItem
	afterArray
)

var placeExpects = [...]string{"an object", "an object", "an object or ]", "an object", "a comma or ]", "the end of the file"}

const (
	deepest = 100 // lists and objects inside one another

	// longestToken is the most bytes that may be the sound start of an escape or a word.
	longestToken = len("-Infinity")
)

// jsonParser is the state of reading JSON. Its functions return where they stopped,
// and a failure sets expected.
type jsonParser struct {
	place    int
	expected string
	open     []batch.Cell // the items of the lists and objects that are not yet closed
	key      []byte
}

// object reads what comes before the next row, and then the row if all of it is there.
func (d *Decoder) object(data []byte, at int, final bool) (next int, found bool, err error) {
	p := &d.parser
	if p.place == atStart && hasPrefix(data[at:], byteOrderMark) {
		at += len(byteOrderMark)
	}
	for ; at < len(data); at++ {
		switch c := data[at]; {
		case c == '{' && p.place <= afterComma:
			return d.row(data, at, final)
		case c == '\r' && at+1 == len(data) && !final:
			return at, false, nil
		case c <= ' ' && (isLineEnd(c) || isPadding(c, 0)):
			d.line += flag(endsLine(data, at))
		case c == '[' && p.place == atStart:
			p.place = afterBracket
		case c == ',' && p.place == afterItem:
			p.place = afterComma
		case c == ']' && (p.place == afterBracket || p.place == afterItem):
			p.place = afterArray
		case len(data)-at < utf8.UTFMax && !final:
			return at, false, nil
		default:
			return at, false, d.badJSON(data, at, placeExpects[p.place])
		}
	}
	if final && afterBracket <= p.place && p.place <= afterItem {
		return at, false, d.badJSON(data, at, placeExpects[p.place])
	}
	return at, false, nil
}

func endsLine(data []byte, at int) bool {
	return data[at] == '\n' || data[at] == '\r' && !hasPrefix(data[at:], "\r\n")
}

func (d *Decoder) row(data []byte, at int, final bool) (next int, found bool, err error) {
	p := &d.parser
	line := d.line
	longest := d.options.Limits.RecordBytes
	p.expected = ""
	p.open = p.open[:0]
	window := data[:min(len(data), at+longest+longestToken+1)]
	next = d.container(window, at, 0, false)
	switch {
	case next-at > longest:
		return at, false, d.options.tooLong(line, "this row")
	case p.expected == "":
		if d.started {
			d.chunk.Lines[d.chunk.Rows] = line
		}
		if p.place >= afterBracket {
			p.place = afterItem
		} else {
			p.place = betweenLines
		}
		return next, true, nil
	case !final && len(data)-next <= longestToken:
		d.line = line
		return at, false, nil
	}
	if d.line > line && p.place <= betweenLines && (next == len(data) || data[next] == '{') {
		return at, false, fault.New(fault.Data, "the object that opens on this line is not closed").AtLine(line)
	}
	return at, false, d.badJSON(data, next, p.expected)
}

func (d *Decoder) badJSON(data []byte, at int, expected string) error {
	found := "the end of the file"
	if r, size := utf8.DecodeRune(data[at:]); r == utf8.RuneError && size == 1 {
		return notUTF8(data[at], d.line)
	} else if size > 0 {
		found = fault.Quote(string(r))
	}
	return fault.New(fault.Data, "this is not a row of JSON: found %s, expected %s", found, expected).AtLine(d.line)
}

// container reads the list or object at data[at]. At depth 0 it is a row, whose members
// go to their columns; deeper, its items are left open if they are to be kept.
func (d *Decoder) container(data []byte, at, depth int, keep bool) int {
	p := &d.parser
	cells := &d.chunk.Cells
	closer := data[at] + 2
	at = d.skipSpace(data, at+1)
	if at < len(data) && data[at] == closer {
		return at + 1
	}
	for {
		if depth == 0 {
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
			if at == len(data) || data[at] != '"' {
				return p.fail(at, "a key in double quotes")
			}
			cell, at = d.text(data, at)
			if p.expected != "" {
				return at
			}
			start, end := cell.Range()
			switch {
			case keep:
				p.open = append(p.open, cell)
			case depth > 0:
			case cell.Tag == batch.String:
				slot = d.slot(data, start, end)
			default:
				p.key = json.AppendUnescaped(p.key[:0], column.View(data[start:end]))
				slot = d.slot(p.key, 0, len(p.key))
			}
			at = d.skipSpace(data, at)
			if at == len(data) || data[at] != ':' {
				return p.fail(at, "a colon")
			}
			at = d.skipSpace(data, at+1)
		}
		if at < len(data) && data[at] == '"' {
			cell, at = d.text(data, at)
		} else if size := json.NumberLength(column.View(data[at:])); size > 0 {
			cell = batch.Cell{Tag: batch.Numeral, Bits: batch.Span(at, at+size)}
			at = at + size
		} else {
			cell, at = d.otherValue(data, at, depth, keep || slot >= 0)
		}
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

// otherValue reads a value that is no string or number.
func (d *Decoder) otherValue(data []byte, at, depth int, keep bool) (cell batch.Cell, next int) {
	p := &d.parser
	cells := &d.chunk.Cells
	if at == len(data) || data[at]|0x20 != '{' {
		for i := range words {
			if hasPrefix(data[at:], words[i].text) {
				return words[i].cell, at + len(words[i].text)
			}
		}
		return cell, p.fail(at, "a value")
	}
	if depth == deepest {
		return cell, p.fail(at, "no more than 100 lists and objects inside one another")
	}
	cell.Tag = batch.List
	if data[at] == '{' {
		cell.Tag = batch.Object
	}
	outer := len(p.open)
	next = d.container(data, at, depth+1, keep)
	first := len(cells.ItemTags)
	for _, item := range p.open[outer:] {
		cells.ItemTags, cells.ItemBits = append(cells.ItemTags, item.Tag), append(cells.ItemBits, item.Bits)
	}
	p.open, cell.Bits = p.open[:outer], batch.Span(first, len(cells.ItemTags))
	return cell, next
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
	size, expected := json.StringLength(column.View(data[next-1:]))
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
