package profile

import (
	"slices"

	"github.com/skewless/skewless/core/batch"
)

// Objects, and lists of them, are followed. Each value inside is counted in a column that is named by
// its path, as an input would name it: user.home.rooms, or cart[].price for a member of each element.

const (
	// MostPaths bounds the columns that nested values make. An object that is used as a map may have any number of keys.
	MostPaths = 1 << 12
	// deepestPath bounds the steps of a path.
	deepestPath = 32
)

// follower finds the paths in one column of a chunk.
type follower struct {
	profile *Profile
	root    *Column
	from    *batch.Cells
	row     int
	path    []byte

	leaves  []*leaf
	leafFor []*leaf // It is indexed by the number of a column's name.
}

// leaf holds the values of one path, with a cell for each row that has any.
type leaf struct {
	column  *Column
	cells   batch.Cells
	lastRow int
}

// follow counts the values inside a column's objects.
func (p *Profile) follow(c *Column, cells *batch.Cells) {
	if len(cells.ItemTags) == 0 {
		return
	}
	f := follower{profile: p, root: c, from: cells, path: []byte(c.Name)}
	for row := range cells.Tags {
		cell := cells.At(row)
		switch {
		case f.leadsOn(cell):
			c.traits |= Followed
			f.row = row
			f.walk(cell, 0, false)
		case f.isListWith(cell, batch.List):
			c.traits |= Unfollowed
		}
	}
	if len(f.leaves) > 0 {
		p.shareRoom()
	}
	for _, l := range f.leaves {
		p.take(l.column, piece{cells: l.cells})
	}
}

// leadsOn reports whether a cell is an object, or a list that has one.
func (f *follower) leadsOn(cell batch.Cell) bool {
	return cell.Tag == batch.Object || f.isListWith(cell, batch.Object)
}

func (f *follower) isListWith(cell batch.Cell, item batch.Tag) bool {
	start, end := cell.Range()
	return cell.Tag == batch.List && slices.Contains(f.from.ItemTags[start:end], item)
}

// walk visits the value at the current path. inList says that the path goes through the elements of a list.
func (f *follower) walk(cell batch.Cell, depth int, inList bool) {
	start, end := cell.Range()
	length := len(f.path)
	switch {
	case depth == deepestPath:
		f.root.traits |= Unfollowed
	case cell.Tag == batch.Object:
		for i := start; i < end; i += 2 {
			f.path = append(f.path[:length], '.')
			f.path = append(f.path, f.from.Bytes(f.from.Item(i))...)
			f.walk(f.from.Item(i+1), depth+1, inList)
		}
	case cell.Tag == batch.List && (inList || f.leadsOn(cell)):
		for i := start; i < end; i++ {
			f.path = append(f.path[:length], "[]"...)
			f.walk(f.from.Item(i), depth+1, true)
		}
	case cell.Tag != batch.Null && cell.Tag != batch.Absent:
		f.add(cell, inList)
	}
	f.path = f.path[:length]
}

// add gives a value to the column of the current path.
func (f *follower) add(cell batch.Cell, inList bool) {
	l := f.leaf()
	if l == nil {
		f.root.traits |= Unfollowed
		return
	}
	cells := &l.cells
	first := len(cells.ItemTags)
	switch {
	case inList:
		cells.ItemTags = append(cells.ItemTags, cell.Tag)
		cells.ItemBits = append(cells.ItemBits, cell.Bits)
		cell = batch.Cell{Tag: batch.List, Bits: batch.Span(first, first+1)}
	case cell.Tag == batch.List:
		start, end := cell.Range()
		cells.ItemTags = append(cells.ItemTags, f.from.ItemTags[start:end]...)
		cells.ItemBits = append(cells.ItemBits, f.from.ItemBits[start:end]...)
		cell.Bits = batch.Span(first, len(cells.ItemTags))
	}
	last := len(cells.Tags) - 1
	switch {
	case last < 0 || l.lastRow != f.row:
		cells.Tags = append(cells.Tags, cell.Tag)
		cells.Bits = append(cells.Bits, cell.Bits)
	case inList && cells.Tags[last] == batch.List:
		start, _ := cells.At(last).Range()
		cells.Bits[last] = batch.Span(start, len(cells.ItemTags))
	}
	l.lastRow = f.row
}

// leaf returns the leaf of the current path, or nil if there is no room for another column.
func (f *follower) leaf() *leaf {
	p := f.profile
	number := p.names.Find(f.path)
	if number < 0 {
		if p.paths >= MostPaths {
			return nil
		}
		p.column(string(f.path)).traits |= Inside
		p.paths++
		number = len(p.Columns) - 1
	}
	for len(f.leafFor) <= number {
		f.leafFor = append(f.leafFor, nil)
	}
	if f.leafFor[number] == nil {
		f.leafFor[number] = &leaf{column: p.Columns[number], cells: batch.Cells{Text: f.from.Text}}
		f.leaves = append(f.leaves, f.leafFor[number])
	}
	return f.leafFor[number]
}
