package decode

import (
	"unicode/utf8"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
)

// This file finds the rows of a JSON file. Reading one is the job of jsonl_value.go.

// The places between the rows of a JSON file.
const (
	atStart = iota
	betweenLines
	afterBracket
	afterComma
	beforeOnlyRow // This is in an envelope whose key holds one object.
	afterItem
	afterArray // This is also the place after an envelope's only row.
)

// placeExpects says what may come next at each place.
var placeExpects = [...]string{"an object", "an object", "an object or ]", "an object", "an object", "a comma or ]", "the end of the file"}

const (
	deepest = 100 // This is the most lists and objects that may lie inside one another.

	// longestToken is the most bytes that may be the sound start of an escape or a word.
	longestToken = len("-Infinity")
)

// jsonParser is the state of reading JSON. Its functions return where they stopped,
// and a failure sets expected.
type jsonParser struct {
	place    int
	expected string
	open     []batch.Cell // These are the items of the lists and objects that are not yet closed.
	key      []byte       // This is the last key that had escapes, with them decoded.
	repeated []byte       // This is a selected key that the row has twice, or nil.
}

// object reads what comes before the next row, and then the row if all of it is there.
func (d *Decoder) object(data []byte, at int, final bool) (next int, found bool, err error) {
	p := &d.parser
	if p.place == atStart && hasPrefix(data[at:], byteOrderMark) {
		at += len(byteOrderMark)
	}
	enveloped := d.options.Envelope != ""
	for at < len(data) {
		c := data[at]
		switch {
		case c == '{' && p.place <= beforeOnlyRow && (!enveloped || p.place > betweenLines):
			return d.row(data, at, final)
		case c == '\r' && at+1 == len(data) && !final:
			return at, false, nil
		case c <= ' ' && (isLineEnd(c) || isPadding(c, 0)):
			d.line += flag(endsLine(data, at))
		case enveloped && (p.place == afterArray || c == '{' && p.place <= betweenLines):
			next, err = d.envelope(data, at, final)
			if next == at {
				return at, false, err
			}
			at = next
			continue
		case c == '[' && p.place == atStart && !enveloped:
			p.place = afterBracket
		case c == ',' && p.place == afterItem:
			p.place = afterComma
		case c == ']' && (p.place == afterBracket || p.place == afterItem):
			p.place = afterArray
		case len(data)-at < utf8.UTFMax && !final:
			return at, false, nil
		default:
			return at, false, d.badJSON(data, at, d.expects())
		}
		at++
	}
	isClosed := p.place <= betweenLines || p.place == afterArray && !enveloped
	if final && !isClosed {
		return at, false, d.badJSON(data, at, d.expects())
	}
	return at, false, nil
}

func (d *Decoder) expects() string {
	place := d.parser.place
	switch {
	case d.options.Envelope == "":
	case place <= betweenLines:
		return fault.Sprintf("an object with the key %q", d.options.Envelope)
	case place == afterArray:
		return "a comma or }"
	}
	return placeExpects[d.parser.place]
}

func endsLine(data []byte, at int) bool {
	return data[at] == '\n' || data[at] == '\r' && !hasPrefix(data[at:], "\r\n")
}

// window returns as much of data as a record that starts at a byte may take, and enough more to tell that it is too long.
func (d *Decoder) window(data []byte, at int) []byte {
	return data[:min(len(data), at+d.options.Limits.RecordBytes+longestToken+1)]
}

func (d *Decoder) row(data []byte, at int, final bool) (next int, found bool, err error) {
	p := &d.parser
	line := d.line
	p.expected = ""
	p.repeated = nil
	p.open = p.open[:0]
	next = d.container(d.window(data, at), at, 0, false)
	switch {
	case next-at > d.options.Limits.RecordBytes:
		return at, false, d.options.tooLong(line, "this row")
	case p.expected == "":
		if d.started {
			d.chunk.Lines[d.chunk.Rows] = line
		}
		switch p.place {
		case afterBracket, afterComma:
			p.place = afterItem
		case beforeOnlyRow:
			p.place = afterArray
		default:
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
	r, size := utf8.DecodeRune(data[at:])
	if r == utf8.RuneError && size == 1 {
		return notUTF8(data[at], d.line)
	}
	if size > 0 {
		found = fault.Quote(string(r))
	}
	return fault.New(fault.Data, "this is not a row of JSON: found %s, expected %s", found, expected).AtLine(d.line)
}
