package bind

import (
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/raw"
)

// Binder turns the chunks of a batch into chunks of the columns that are needed, in their order.
// It serves one goroutine at a time: Need, then Select, then Bind for each chunk.
type Binder struct {
	index
	columns int   // This is the number of columns.
	slotOf  []int // It gives each column's place among the slots, or -1 if it is not needed.
	slots   []slot
	keyed   bool

	reads     []string // These are the batch's names that a chunk holds. It is nil until they are selected.
	others    []other  // These are the names that are not simply a slot's column.
	isDirect  bool     // Every slot's column is at its own place in a chunk.
	hasLists  bool     // Some slot is gathered from the elements of a list.
	extraKeys []string // These keys were selected because rows brought them.
	scratch   []string
	shared    []slip // These are misspelt keys that every row has, by way of its context.

	walk
}

// slot is a column that is needed.
type slot struct {
	place  *place
	source int // This is its place in a chunk, or -1.

	flatKey string       // This is the other spelling that gave its value in the current row.
	items   []batch.Cell // These were gathered from a list in the current row.
	isOpen  bool         // The current row has that list.
}

// other is a name that has to be looked at in each row.
type other struct {
	meaning
	name       string
	source     int
	memberList *place // It is set if some columns are elements of this list.
}

// New returns a binder of distinct columns, which are numbered in that order. isTaken
// reports whether a name has a meaning of its own in the pipeline, and so is no misspelling.
func New(columns []Column, isTaken func(name string) bool) *Binder {
	b := &Binder{columns: len(columns), slotOf: make([]int, len(columns))}
	b.isTaken = isTaken
	b.build(columns)
	b.Need(nil)
	return b
}

// Holds returns the columns that a name may hold, and whether it holds them inside a nested value.
// The caller must not change the list.
func (b *Binder) Holds(name string) (columns []int, nested bool) {
	columns, nested = b.holdsByPath(name)
	if list := b.memberList(name); list != nil {
		return slices.Concat(columns, list.columns), false
	}
	return columns, nested
}

func (b *Binder) holdsByPath(name string) (columns []int, nested bool) {
	p := b.resolve(raw.ViewBytes(name)).place
	switch {
	case p == nil || p.column < 0 && p.list != nil:
		return nil, false
	case p.list != nil:
		return p.columns[:1], false // The lists have been taken apart, so the name holds nothing else.
	}
	return p.columns, p.column < 0
}

// MeantFor returns the columns that an unknown name may be a misspelling of.
func (b *Binder) MeantFor(name string) (columns []int) {
	for _, p := range b.resolve(raw.ViewBytes(name)).near {
		columns = append(columns, p.columns...)
	}
	return columns
}

// Need says which columns the bound chunks are to have.
func (b *Binder) Need(columns []int) {
	for i := range b.slotOf {
		b.slotOf[i] = -1
	}
	b.slots = make([]slot, len(columns))
	b.hasLists = false
	for j, i := range columns {
		b.slotOf[i] = j
		b.slots[j].place = b.places[i]
		b.hasLists = b.hasLists || b.places[i].list != nil
	}
	b.reads = nil
}

// Share names the keys of a context. One that is misspelt counts against each row that lacks what was meant.
func (b *Binder) Share(keys []string) {
	for _, key := range keys {
		for _, p := range b.resolve(raw.ViewBytes(key)).near {
			b.shared = append(b.shared, slip{[]byte(key), p})
		}
	}
}

func (b *Binder) isNeeded(p *place) bool {
	for _, i := range p.columns {
		if b.slotOf[i] >= 0 {
			return true
		}
	}
	return false
}

// Wants reports whether rows must be read for a key that no column or path has as its exact name.
func (b *Binder) Wants(name string) bool {
	if list := b.memberList(name); list != nil && b.isNeeded(list) {
		return true
	}
	m := b.resolve(raw.ViewBytes(name))
	if m.place != nil {
		return m.place.name != name && b.isNeeded(m.place)
	}
	return slices.ContainsFunc(m.near, b.isNeeded)
}

// Select returns the names to read of a batch, in the order that chunks must hold them. See [batch.Consumer].
func (b *Binder) Select(names []string, keyed bool) ([]string, error) {
	if !keyed {
		b.keyed = false
		return b.selectColumns(names)
	}
	b.scratch = b.scratch[:0]
	for _, name := range names {
		if b.Wants(name) {
			b.scratch = append(b.scratch, name)
		}
	}
	if b.reads == nil || !b.keyed || !slices.Equal(b.scratch, b.extraKeys) {
		b.keyed = true
		b.extraKeys = slices.Clone(b.scratch)
		b.selectKeys()
	}
	return b.reads, nil
}

// selectKeys reads each column under its own name, and after those every key that may hold or be meant for one.
func (b *Binder) selectKeys() {
	b.reads = make([]string, len(b.slots))
	b.others = nil
	b.isDirect = len(b.shared) == 0
	for j := range b.slots {
		b.slots[j].source = j
		b.reads[j] = b.slots[j].place.name
	}
	for _, p := range b.places {
		if p.leadsOn() && p.list == nil && b.isNeeded(p) {
			b.addOther(p.name)
		}
	}
	for _, name := range b.extraKeys {
		b.addOther(name)
	}
	if len(b.slots) > 0 {
		b.reads = append(b.reads, batch.KeysColumn)
	}
}

func (p *place) leadsOn() bool { return p.hasMembers || p.each != nil || len(p.elements) > 0 }

// addOther has a name looked at in each row, and reads it unless a slot already does.
func (b *Binder) addOther(name string) {
	o := other{meaning: b.resolve(raw.ViewBytes(name)), name: name, source: len(b.reads), memberList: b.memberList(name)}
	if s := b.slotAt(o.place); s != nil && s.source >= 0 && b.reads[s.source] == name {
		o.source = s.source
		b.isDirect = false
	} else {
		b.reads = append(b.reads, name)
	}
	b.others = append(b.others, o)
}

// slotAt returns the slot of a place, or nil if it is no column that is needed.
func (b *Binder) slotAt(p *place) *slot {
	if p == nil || p.column < 0 || b.slotOf[p.column] < 0 {
		return nil
	}
	return &b.slots[b.slotOf[p.column]]
}

// selectColumns gives each slot the one column of a table that has its name. The rest are sought in nested columns.
func (b *Binder) selectColumns(names []string) ([]string, error) {
	b.reads = nil
	found := make([]other, len(b.slots))
	var nested []other // Their places have the columns that they may hold.
	for _, name := range names {
		o := other{meaning: b.resolve(raw.ViewBytes(name)), name: name}
		if o.place != nil && o.place.leadsOn() && o.place.list == nil {
			nested = append(nested, o)
		}
		if list := b.memberList(name); list != nil {
			nested = append(nested, other{meaning: meaning{place: list}, name: name})
		}
		if b.slotAt(o.place) == nil {
			continue
		}
		first := &found[b.slotOf[o.place.column]]
		switch {
		case first.place == nil || first.isFeature:
			*first = o
		case first.name != name && !o.isFeature:
			return nil, fault.New(fault.Data, "the columns %q and %q both stand for %q", first.name, name, o.place.name).
				WithHint("Drop or rename one of them, or make each an input of the pipeline.")
		}
	}
	b.reads = []string{}
	b.others = nil
	for j, o := range found {
		b.slots[j].source = -1
		if o.place != nil {
			b.slots[j].source = len(b.reads)
			b.reads = append(b.reads, o.name)
		}
	}
	b.isDirect = len(b.reads) == len(b.slots)
	hasNoSource := func(i int) bool { return b.slotOf[i] >= 0 && b.slots[b.slotOf[i]].source < 0 }
	for _, o := range nested {
		if slices.ContainsFunc(o.place.columns, hasNoSource) {
			b.addOther(o.name)
		}
	}
	return b.reads, nil
}
