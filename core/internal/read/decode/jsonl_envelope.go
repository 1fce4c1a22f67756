package decode

import (
	"github.com/skewless/skewless/core/fault"
)

// envelope reads the part of an envelope that starts at data[at]: from its opening brace up to its rows, or from
// its rows to its end. It reads all of that part or none, and returns at itself if it needs more data or fails.
func (d *Decoder) envelope(data []byte, at int, final bool) (next int, err error) {
	p := &d.parser
	line := d.line
	p.expected = ""
	p.open = p.open[:0]
	next, place := d.envelopeMembers(d.window(data, at), at)
	switch {
	case next-at > d.options.Limits.RecordBytes:
		return at, d.options.tooLong(line, "what surrounds the rows")
	case p.expected != "" && !final && len(data)-next <= longestToken:
		d.line = line
		return at, nil
	case p.expected != "":
		return at, d.badJSON(data, next, p.expected)
	case place == betweenLines && p.place <= betweenLines:
		return at, d.noEnvelope(data).AtLine(line)
	}
	p.place = place
	return next, nil
}

// envelopeMembers passes over members until it comes to the rows or to the closing brace, and returns the place that it is then in.
func (d *Decoder) envelopeMembers(data []byte, at int) (next, place int) {
	p := &d.parser
	isFirst := p.place <= betweenLines
	for ; ; isFirst = false {
		switch {
		case isFirst || at < len(data) && data[at] == ',':
			at = d.skipSpace(data, at+1)
		case at == len(data) || data[at] != '}':
			return p.fail(at, "a comma or }"), place
		default:
			return at + 1, betweenLines
		}
		if isFirst && at < len(data) && data[at] == '}' {
			return at + 1, betweenLines
		}
		key, valueAt := d.key(data, at)
		if p.expected != "" {
			return valueAt, place
		}
		if string(d.keyText(data, key)) == d.options.Envelope {
			return d.envelopeRows(data, valueAt)
		}
		p.open = append(p.open, key)
		_, at = d.value(data, valueAt, 0, false)
		if p.expected != "" {
			return at, place
		}
		at = d.skipSpace(data, at)
	}
}

func (d *Decoder) envelopeRows(data []byte, at int) (next, place int) {
	switch {
	case at < len(data) && data[at] == '[':
		return at + 1, afterBracket
	case at < len(data) && data[at] == '{':
		return at, beforeOnlyRow
	}
	return d.parser.fail(at, fault.Sprintf("the rows of %q, which are a list of objects or one object", d.options.Envelope)), place
}

// noEnvelope is the error for an object that lacks the key. Its other keys have been left open.
func (d *Decoder) noEnvelope(data []byte) *fault.Error {
	var keys []string
	for _, key := range d.parser.open {
		keys = append(keys, string(d.keyText(data, key)))
	}
	e := fault.New(fault.Data, "the object has no key %q, which was named as the envelope of the rows", d.options.Envelope)
	if len(keys) > 0 {
		e.Hint = fault.Sprintf("Its keys are %q.", keys)
	}
	return e
}
