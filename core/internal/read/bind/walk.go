package bind

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

// walk is the state of binding the rows of a chunk.
type walk struct {
	bound      batch.Chunk
	own, typed batch.Cells
	sources    []batch.Source
	otherCells []batch.Cell // For each of the other names, it has a cell for each row.
	problems   []Problem
	itemsLeft  int // Each place meets each item once at most, so this runs out only if a list holds itself.

	row    int
	scope  int // This numbers the current row, or the current element of a list.
	scopes int // This counts the scopes so far.
	slips  []slip
	opened []*slot // These slots have a list in the current row.
	path   []byte
}

// slip is an unknown key, and a place that it may have been meant for.
type slip struct {
	key   []byte
	place *place
}

// bindRow takes the values of the current row from its other names. A flat key comes before a nested one, and so wins.
func (b *Binder) bindRow() {
	b.newScope()
	b.slips = b.slips[:0]
	if b.keyed {
		b.slips = append(b.slips, b.shared...)
	}
	for i := range b.others {
		if cell := b.otherCell(i); cell.Tag != batch.Absent {
			b.takeFlat(&b.others[i], cell)
		}
	}
	for i := range b.others {
		o := &b.others[i]
		cell := b.otherCell(i)
		if cell.Tag != batch.Absent && o.memberList != nil {
			b.descend(o.memberList, cell)
		}
		if cell.Tag == batch.Absent || o.place == nil {
			continue
		}
		if s := b.slotAt(o.place); s != nil {
			s.flatKey = ""
			if o.isFeature && b.lacks(o.place.column) {
				b.put(o.place.column, cell)
			}
		}
		if o.place.leadsOn() && o.place.list == nil && b.arrive(o.place, raw.ViewBytes(o.name)) {
			b.descend(o.place, cell)
		}
	}
	b.checkSlips(0, nil)
	b.closeLists()
}

func (b *Binder) newScope() {
	b.scopes++
	b.scope = b.scopes
}

func (b *Binder) otherCell(i int) batch.Cell { return b.otherCells[i*b.bound.Rows+b.row] }

// takeFlat handles a key of the row itself that is another spelling of a column, or is misspelt.
func (b *Binder) takeFlat(o *other, cell batch.Cell) {
	for _, p := range o.near {
		b.slips = append(b.slips, slip{raw.ViewBytes(o.name), p})
	}
	s := b.slotAt(o.place)
	switch {
	case s == nil || s.source == o.source || o.isFeature:
	case b.lacks(o.place.column):
		s.flatKey = o.name
		b.put(o.place.column, cell)
	case s.flatKey == "":
		b.noteTwice(o.place, o.place.name, o.name)
	default:
		b.noteTwice(o.place, s.flatKey, o.name)
	}
}

// lacks reports whether a column is needed, and has no value yet in the current row.
func (b *Binder) lacks(i int) bool {
	j := b.slotOf[i]
	return j >= 0 && !isTyped(&b.bound, j) && b.bound.Cells.Tags[j*b.bound.Rows+b.row] == batch.Absent
}

func (b *Binder) put(i int, cell batch.Cell) {
	at := b.slotOf[i]*b.bound.Rows + b.row
	b.bound.Cells.Tags[at] = cell.Tag
	b.bound.Cells.Bits[at] = cell.Bits
}

// arrive reports whether a key is the first to lead to a place in the current row or element.
func (b *Binder) arrive(p *place, key []byte) bool {
	if p.scope == b.scope {
		b.noteTwice(p, string(p.key), string(key))
		return false
	}
	p.scope = b.scope
	p.key = key
	return true
}

// visit takes the nested value at a place.
func (b *Binder) visit(p *place, cell batch.Cell) {
	s := b.slotAt(p)
	switch {
	case s == nil:
	case p.list != nil:
		s.items[len(s.items)-1] = cell
	case b.lacks(p.column):
		b.put(p.column, cell)
	}
	if p.leadsOn() {
		b.descend(p, cell)
	}
}

// descend follows the paths that go on from a place.
func (b *Binder) descend(p *place, cell batch.Cell) {
	start, end := cell.Range()
	isList := cell.Tag == batch.List && (p.each != nil || len(p.elements) > 0)
	isObject := cell.Tag == batch.Object && p.hasMembers
	if !isList && !isObject {
		b.checkDeadEnd(p, cell)
		return
	}
	b.itemsLeft -= end - start
	if b.itemsLeft < 0 || start > end {
		panic(batch.Misplaced("lists"))
	}
	if isObject {
		b.visitMembers(p, start, end)
		return
	}
	if p.each != nil {
		b.visitEach(p.each, start, end)
	}
	for _, e := range p.elements {
		at := e.at
		if at < 0 {
			at += end - start
		}
		if 0 <= at && at < end-start {
			b.visit(e.place, b.bound.Cells.Item(start+at))
		}
	}
}

func (b *Binder) visitMembers(object *place, start, end int) {
	cells := &b.bound.Cells
	for i := start; i+1 < end; i += 2 {
		value := cells.Item(i + 1)
		if cells.ItemTags[i] != batch.String || value.Tag == batch.Absent {
			continue
		}
		key := cells.Bytes(cells.Item(i))
		m := b.memberOf(object, (i-start)/2, key)
		for _, p := range m.near {
			b.slips = append(b.slips, slip{key, p})
		}
		if m.place != nil && m.place.list == object.list && b.arrive(m.place, key) {
			b.visit(m.place, value)
		}
	}
}

// mostKeptMembers bounds the keys that are kept of an object.
const mostKeptMembers = 64

// memberOf looks an object's n-th key up by its whole path, so nested keys follow the same rule as flat ones.
func (b *Binder) memberOf(object *place, n int, key []byte) *member {
	n = min(n, len(object.lastMembers), mostKeptMembers)
	if n == len(object.lastMembers) {
		object.lastMembers = append(object.lastMembers, member{})
	} else if m := &object.lastMembers[n]; column.Equal(m.key, key) {
		return m
	}
	b.path = append(b.path[:0], object.name...)
	b.path = append(b.path, '.')
	b.path = append(b.path, key...)
	m := &object.lastMembers[n]
	m.key = append(m.key[:0], key...)
	m.meaning = b.resolve(b.path)
	return m
}

// visitEach gives every column that is gathered from a list one value for each element, so that they stay aligned.
func (b *Binder) visitEach(each *place, start, end int) {
	for _, i := range each.columns {
		if s := b.slotAt(b.places[i]); s != nil && !s.isOpen {
			s.isOpen = true
			s.items = s.items[:0]
			b.opened = append(b.opened, s)
		}
	}
	outerScope := b.scope
	outerSlips := len(b.slips)
	for item := start; item < end; item++ {
		for _, i := range each.columns {
			if s := b.slotAt(b.places[i]); s != nil && s.place.list == each {
				s.items = append(s.items, batch.Cell{})
			}
		}
		b.newScope()
		b.visit(each, b.bound.Cells.Item(item))
		b.checkSlips(outerSlips, each)
	}
	b.scope = outerScope
}

// closeLists makes what was gathered in the current row the values of its columns.
func (b *Binder) closeLists() {
	cells := &b.bound.Cells
	for _, s := range b.opened {
		s.isOpen = false
		if !b.lacks(s.place.column) {
			continue
		}
		first := len(cells.ItemTags)
		for _, item := range s.items {
			cells.ItemTags = append(cells.ItemTags, item.Tag)
			cells.ItemBits = append(cells.ItemBits, item.Bits)
		}
		b.put(s.place.column, batch.Cell{Tag: batch.List, Bits: batch.Span(first, len(cells.ItemTags))})
	}
	b.opened = b.opened[:0]
}
