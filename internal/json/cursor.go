package json

// Cursor steps through an array or object without allocating:
//
//	for c := v.Walk(); c.Next(); { use(c.Key.Text(), c.Value) }
type Cursor struct {
	Key    Value // Key is absent in an array.
	Value  Value
	parent Value
	at     int
}

// Walk returns a cursor before the first item or member.
//
//go:noinline
func (v Value) Walk() Cursor {
	if v.Kind() < Array {
		return Cursor{}
	}
	return Cursor{parent: v, at: 1}
}

// Next moves to the next item or member, and reports whether there is one.
func (c *Cursor) Next() bool {
	text := c.parent.raw
	c.at = skipSpace(text, c.at)
	if c.at >= len(text)-1 {
		return false
	}
	if text[0] == '{' {
		c.Key = c.take()
	}
	c.Value = c.take()
	return true
}

// take returns the next value and moves past the punctuation after it.
func (c *Cursor) take() Value {
	text := c.parent.raw
	start := skipSpace(text, c.at)
	v := Value{text[start:], c.parent.source}
	if large := v.extent(); large != nil {
		v.raw = v.raw[:large.bytes]
	} else {
		v.raw = text[start:valueEnd(text, start)]
	}
	c.at = skipSpace(text, start+len(v.raw)) + 1
	return v
}

// valueEnd finds the end of a value in text that is known to be well formed.
func valueEnd(text string, at int) int {
	depth := 0
	for ; at < len(text); at++ {
		switch text[at] {
		case '"':
			at = skipPlain(text, at+1)
			for text[at] != '"' {
				if text[at] == '\\' {
					at++
				}
				at++
			}
			if depth == 0 {
				return at + 1
			}
		case '[', '{':
			depth++
		case ']', '}':
			if depth == 0 {
				return at
			}
			depth--
			if depth == 0 {
				return at + 1
			}
		case ',', ' ', '\n', '\r', '\t':
			if depth == 0 {
				return at
			}
		}
	}
	return at
}
