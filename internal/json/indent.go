package json

import "github.com/skewless/skewless/internal/raw"

// lineWidth is where Indent breaks lines, in bytes.
const lineWidth = 120

// longestInline is the size past which a value is not tried on one line, however much of it is space. Trying reads all of it.
const longestInline = 1 << 16

// Indent lays a value out for people, with a final newline: what fits on a line
// stays on one, and long lists of plain values fill their lines.
func Indent(v Value) string {
	p := printer{text: make([]byte, 0, len(v.raw)+len(v.raw)/4)}
	p.value(v, 0)
	return raw.View(append(p.text, '\n'))
}

type printer struct {
	text      []byte
	lineStart int
}

func (p *printer) newline(depth int) {
	p.text = append(p.text, '\n')
	p.lineStart = len(p.text)
	for range depth {
		p.text = append(p.text, ' ', ' ')
	}
}

func (p *printer) value(v Value, depth int) {
	start := len(p.text)
	if v.Kind() < Array {
		p.text = append(p.text, v.raw...)
		return
	}
	// The top two levels of objects are tables of named things: one to a line.
	isEmpty := skipSpace(v.raw, 1) == len(v.raw)-1
	if (depth > 1 || v.Kind() == Array || isEmpty) && len(v.raw) <= longestInline && p.inline(v) {
		return
	}
	p.text = append(p.text[:start], v.raw[0])
	filling := false // It says that the last item was a plain value, which another may follow on its line.
	first := true
	for c := v.Walk(); c.Next(); {
		if !first {
			p.text = append(p.text, ',')
		}
		first = false
		plain := v.Kind() == Array && c.Value.Kind() < Array
		if filling && plain && len(p.text)-p.lineStart+len(c.Value.raw)+2 <= lineWidth {
			p.text = append(p.text, ' ')
		} else {
			p.newline(depth + 1)
		}
		filling = plain
		p.key(c.Key)
		p.value(c.Value, depth+1)
	}
	p.newline(depth)
	p.text = append(p.text, v.raw[len(v.raw)-1])
}

// inline writes v on the current line, and gives up as soon as that is too long.
func (p *printer) inline(v Value) bool {
	if v.Kind() < Array {
		p.text = append(p.text, v.raw...)
		return len(p.text)-p.lineStart < lineWidth
	}
	p.text = append(p.text, v.raw[0])
	first := true
	for c := v.Walk(); c.Next(); {
		if !first {
			p.text = append(p.text, ',', ' ')
		}
		first = false
		p.key(c.Key)
		if !p.inline(c.Value) {
			return false
		}
	}
	p.text = append(p.text, v.raw[len(v.raw)-1])
	return true
}

func (p *printer) key(key Value) {
	if key.raw != "" {
		p.text = append(p.text, key.raw...)
		p.text = append(p.text, ':', ' ')
	}
}
