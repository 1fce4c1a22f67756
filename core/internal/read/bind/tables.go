package bind

import (
	"strings"

	"github.com/skewless/skewless/internal/raw"
)

// This file has what is particular to tables, whose hosts offer each member of a struct as a column that is named by its path.

// addMemberList lets column i be read from the list of its member, if it is one value of one element, as "cart[0].price" is.
func (x *index) addMemberList(i int, c Column) {
	at := strings.IndexByte(c.Name, '[')
	if at < 1 || c.TakesList || c.TakesObject {
		return
	}
	step := stepAt(c.Name, at)
	rest := c.Name[at+len(step):]
	if len(step) <= len("[]") || !strings.HasPrefix(rest, ".") || strings.Contains(rest, "[") {
		return
	}
	name := c.Name[:at] + "[]" + rest
	n, added := x.memberListNames.Add(Fold(nil, name))
	if added {
		x.memberLists = append(x.memberLists, &place{name: name, column: -1})
	}
	list := x.memberLists[n]
	list.columns = append(list.columns, i)
	list.addElement(step, x.places[i])
}

// memberList returns the list of that name if some column is one of its elements, and else nil.
func (x *index) memberList(name string) *place {
	if len(x.memberLists) == 0 {
		return nil
	}
	x.buffer = Fold(x.buffer[:0], name)
	if n := x.memberListNames.Find(x.buffer); n >= 0 {
		return x.memberLists[n]
	}
	return nil
}

// Misfits returns the columns whose paths a table's column contradicts, as "user[].age" does "user.age" and
// "cart.price" does "cart[].price". A name with a final dot stands for a plain value, which contradicts every path into it.
func (b *Binder) Misfits(name string) (columns []int) {
	for at := 1; at < len(name); at++ {
		step := stepAt(name, at)
		if step == "" {
			continue
		}
		p := b.resolve(raw.ViewBytes(name[:at])).place
		isPlain := name[at:] == "."
		// The name "cart[]" is another spelling of "cart", but what follows it is inside an element.
		if p == nil || !isPlain && strings.HasSuffix(name[:at], "[]") != strings.HasSuffix(p.name, "[]") {
			continue
		}
		for _, i := range p.columns {
			if i == p.column {
				continue
			}
			expectsObject := b.places[i].name[len(p.name)] == '.'
			if isPlain || expectsObject != (step == ".") {
				columns = append(columns, i)
			}
		}
	}
	return columns
}
