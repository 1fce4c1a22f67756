// Package bind finds a pipeline's columns among the names of a batch. It has the one rule for names, which every
// form of batch goes through: it matches other spellings, follows paths into nested values, and finds the keys
// that cannot be what the sender meant.
package bind

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/internal/raw"
)

// Column is a name that a pipeline may read from a batch.
type Column struct {
	Name string
	// A path may lead through another column only if that takes the object or the list that the path expects.
	TakesObject, TakesList bool
	// IsFlat says that the name is no path, although it may look like one.
	IsFlat bool
}

func (c Column) takes(step string) bool {
	if step == "." {
		return c.TakesObject
	}
	return c.TakesList
}

// place is a column, or an object or a list on the way to some. The path "cart[].price"
// has the places "cart", "cart[]" and "cart[].price".
type place struct {
	name    string
	column  int    // It is -1 if the place is only on the way to others.
	columns []int  // These are its own column, and those that it leads to.
	list    *place // This is the innermost place ending in "[]" that it is or lies in, or nil if there is none.

	hasMembers bool      // A path goes on from here with ".key".
	each       *place    // A path that goes on with "[]" leads there.
	elements   []element // Paths that go on with "[0]" and the like lead to these.

	folded []rune // It is nil if the name is too short to be misspelt.

	// A walk notes the row or list element in which it last came here, and by which key.
	scope int
	key   []byte
	// Objects mostly have the same keys in the same order, so it keeps the last one's.
	lastMembers []member
}

type member struct {
	key []byte
	meaning
}

type element struct {
	at    int // It counts from the end if it is negative.
	place *place
}

// meaning is what a name in a batch stands for.
type meaning struct {
	place *place   // It is nil if the name is unknown.
	near  []*place // These are the places that an unknown name may have been meant for.
	// isFeature marks the name of a feature that is also another spelling of a column. It yields to every other key.
	isFeature bool
}

// index knows the places of some columns.
type index struct {
	names   hashtable.Strings // A name's number is its index in places, of which the columns come first.
	places  []*place
	folded  hashtable.Strings // A folded name's number is its index in spelled.
	spelled [][]*place
	isTaken func(name string) bool

	// A table has an array of objects as one list for each member, so "cart[0].price" is an element of its column "cart[].price".
	memberListNames hashtable.Strings // They are folded, and numbered as memberLists.
	memberLists     []*place

	seen     hashtable.Strings // These are other names that have been looked up. A name's number is its index in meanings.
	meanings []meaning
	buffer   []byte
}

const (
	// mostSeenBytes bounds the memory of names that have been looked up. Rows may each bring new ones.
	mostSeenBytes = 256 << 10
	// deepestPath bounds the steps of a path that are followed, as the readers of rows bound their nesting.
	deepestPath = 100
)

func (x *index) build(columns []Column) {
	for i, c := range columns {
		p := x.placeNamed(c.Name)
		p.column = i
		p.columns = []int{i}
	}
	for i, c := range columns {
		if !c.IsFlat && strings.ContainsAny(c.Name, ".[") {
			x.addPath(i, columns)
			x.addMemberList(i, c)
		}
	}
	for _, p := range x.places {
		isElement := p.list == p || p.column < 0 && strings.HasSuffix(p.name, "]")
		if !isElement {
			x.addSpelling(p)
		}
	}
}

func (x *index) placeNamed(name string) *place {
	at, added := x.names.Add(raw.ViewBytes(name))
	if added {
		x.places = append(x.places, &place{name: name, column: -1})
	}
	return x.places[at]
}

// addPath adds the places on the way to column i.
func (x *index) addPath(i int, columns []Column) {
	name := columns[i].Name
	var list *place
	steps := 0
	for at := 1; at < len(name) && steps < deepestPath; at++ {
		step := stepAt(name, at)
		endsPlainList := step == "[]" && list == nil && at+len(step) == len(name)
		if step == "" || endsPlainList {
			continue
		}
		steps++
		from := x.placeNamed(name[:at])
		from.list = list
		if from.column >= 0 && !columns[from.column].takes(step) {
			continue // If "price" is a value, "price.log" is only a name.
		}
		from.columns = append(from.columns, i)
		switch step {
		case ".":
			from.hasMembers = true
		case "[]":
			list = x.placeNamed(name[:at+len(step)])
			from.each = list
		default:
			from.addElement(step, x.placeNamed(name[:at+len(step)]))
		}
	}
	x.places[i].list = list
}

// stepAt returns the step of a path that starts at a byte: ".", "[]", an index such as "[0]" or "[-1]", or else "".
func stepAt(path string, at int) string {
	if path[at] == '.' {
		return "."
	}
	if path[at] != '[' {
		return ""
	}
	end := at + 1
	if strings.HasPrefix(path[end:], "-") && !strings.HasPrefix(path[end:], "-]") {
		end++
	}
	for end < len(path) && '0' <= path[end] && path[end] <= '9' {
		end++
	}
	if end == len(path) || path[end] != ']' {
		return ""
	}
	return path[at : end+1]
}

func (p *place) addElement(step string, to *place) {
	for _, e := range p.elements {
		if e.place == to {
			return
		}
	}
	at, _ := strconv.Atoi(step[1 : len(step)-1]) // An index that is too large to read is past the end of every list.
	p.elements = append(p.elements, element{at, to})
}

func (x *index) addSpelling(p *place) {
	folded := string(Fold(x.buffer[:0], p.name))
	if folded == "" {
		return
	}
	at, added := x.folded.Add(raw.ViewBytes(folded))
	if added {
		x.spelled = append(x.spelled, nil)
	}
	x.spelled[at] = append(x.spelled[at], p)
	lastKey := folded[strings.LastIndexByte(folded, '.')+1:]
	if utf8.RuneCountInString(lastKey) >= shortestMisspelt {
		p.folded = []rune(folded)
	}
}

// resolve returns what a key, or the path of a nested key, stands for.
func (x *index) resolve(name []byte) meaning {
	if at := x.names.Find(name); at >= 0 {
		return meaning{place: x.places[at]}
	}
	if at := x.seen.Find(name); at >= 0 {
		return x.meanings[at]
	}
	m := x.search(raw.View(name))
	if x.seen.Size()+len(name) > mostSeenBytes {
		x.seen = hashtable.Strings{}
		x.meanings = nil
	}
	x.seen.Add(name)
	x.meanings = append(x.meanings, m)
	return m
}

// search looks for the places that a name is another spelling of or, failing that, one slip from.
func (x *index) search(name string) meaning {
	x.buffer = Fold(x.buffer[:0], name)
	isTaken := x.isTaken(name)
	at := x.folded.Find(x.buffer)
	switch {
	case at >= 0 && len(x.spelled[at]) == 1:
		return meaning{place: x.spelled[at][0], isFeature: isTaken}
	case isTaken:
		return meaning{}
	case at >= 0:
		return meaning{near: x.spelled[at]}
	}
	var m meaning
	folded := []rune(raw.View(x.buffer))
	for _, p := range x.places {
		if p.folded != nil && isSlip(folded, p.folded) {
			m.near = append(m.near, p)
		}
	}
	return m
}
