package host

import (
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/bitutil"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/raw"
)

// leaf is a column as the core is offered it: a record's own, or a member of a struct in one, named by its path.
type leaf struct {
	name    string // such as age, user.home.rooms or cart[].price
	zone    string // the time zone that its type states
	column  int    // in the record
	members []int  // the member to take of each struct on the way
}

type leaves []leaf

// leavesOf lists the columns of a schema. A column whose own name is spelt as a path wins over that path.
func leavesOf(schema *arrow.Schema) leaves {
	var all leaves
	for i, field := range schema.Fields() {
		all = all.add(leaf{name: field.Name, column: i}, field.Type)
	}
	return slices.DeleteFunc(all, func(l leaf) bool {
		if len(l.members) == 0 {
			return false
		}
		return slices.ContainsFunc(schema.FieldIndices(l.name), func(i int) bool { return !holdsStructs(schema.Field(i).Type) })
	})
}

func (all leaves) add(at leaf, t arrow.DataType) leaves {
	if !holdsStructs(t) {
		at.zone = zoneOf(t)
		return append(all, at)
	}
	if item := itemType(t); item != nil {
		at.name += "[]"
		return all.add(at, item)
	}
	for i, member := range t.(*arrow.StructType).Fields() {
		inner := leaf{name: at.name + "." + member.Name, column: at.column, members: append(slices.Clip(at.members), i)}
		all = all.add(inner, member.Type)
	}
	return all
}

// itemType returns the type of a list's items, or nil if t is no list.
func itemType(t arrow.DataType) arrow.DataType {
	switch t.ID() {
	case arrow.LIST, arrow.LARGE_LIST, arrow.FIXED_SIZE_LIST:
		return t.(arrow.ListLikeType).Elem()
	}
	return nil
}

// valueType returns a type without its lists and its dictionary.
func valueType(t arrow.DataType) arrow.DataType {
	for itemType(t) != nil {
		t = itemType(t)
	}
	if dictionary, ok := t.(*arrow.DictionaryType); ok && dictionary.ValueType.ID() != arrow.STRUCT {
		return dictionary.ValueType
	}
	return t
}

func holdsStructs(t arrow.DataType) bool { return valueType(t).ID() == arrow.STRUCT }

func zoneOf(t arrow.DataType) string {
	if timestamp, ok := valueType(t).(*arrow.TimestampType); ok {
		return timestamp.TimeZone
	}
	return ""
}

// haveSameLeaves reports whether two schemas offer the core the same names and zones.
func haveSameLeaves(a, b *arrow.Schema) bool {
	if a.NumFields() != b.NumFields() {
		return false
	}
	for i := range a.NumFields() {
		x := a.Field(i)
		y := b.Field(i)
		switch {
		case x.Name != y.Name:
			return false
		case x.Type == y.Type:
		case holdsStructs(x.Type) || holdsStructs(y.Type):
			if !arrow.TypeEqual(x.Type, y.Type) {
				return false
			}
		case zoneOf(x.Type) != zoneOf(y.Type):
			return false
		}
	}
	return true
}

func (all leaves) names() []string {
	names := make([]string, len(all))
	for i := range all {
		names[i] = all[i].name
	}
	return names
}

// zones returns the zone of each leaf, or nil if none has one.
func (all leaves) zones() []string {
	var zones []string
	for i := range all {
		if all[i].zone == "" {
			continue
		}
		if zones == nil {
			zones = make([]string, len(all))
		}
		zones[i] = all[i].zone
	}
	return zones
}

// selection is the leaves that a job reads, in the order of its chunks.
type selection struct {
	leaves    leaves
	columns   []int // the record's column of each
	hasNested bool
}

func (all leaves) choose(names []string) (selection, error) {
	places := make(map[string]int, len(all))
	counts := make(map[string]int, len(all))
	for i := range all {
		places[all[i].name] = i
		counts[all[i].name]++
	}
	var s selection
	for _, name := range names {
		if counts[name] != 1 {
			return s, fault.New(CodeData, "the record has %d columns named %q", counts[name], name)
		}
		chosen := all[places[name]]
		s.leaves = append(s.leaves, chosen)
		s.columns = append(s.columns, chosen.column)
		s.hasNested = s.hasNested || len(chosen.members) > 0
	}
	return s, nil
}

// of returns the leaf's values in a record, as an array with a row for each of the record's. It shares the record's values.
func (l *leaf) of(record arrow.Record) (values arrow.Array, err error) {
	defer func() {
		if recover() != nil {
			err = malformed(l.name)
		}
	}()
	values, _ = descend(record.Column(l.column), l.members)
	return values, nil
}

// descend takes those members of the structs in an array. Every list that it passes on the way ends up as one list for each row.
func descend(values arrow.Array, members []int) (found arrow.Array, passedList bool) {
	if len(members) == 0 {
		return values, false
	}
	if structs, ok := values.(*array.Struct); ok {
		return descend(withNullsOf(structs.Field(members[0]), structs), members[1:])
	}
	lists := values.(array.ListLike)
	items, itemsAreLists := descend(lists.ListValues(), members)
	if itemsAreLists {
		return joinLists(lists, items.(array.ListLike)), true
	}
	return withItems(lists, items), true
}

// withNullsOf makes a member null wherever its struct is. Arrow lets it hold anything there.
func withNullsOf(member, structs arrow.Array) arrow.Array {
	if structs.NullN() == 0 || member.DataType().ID() == arrow.NULL {
		return member
	}
	data := member.Data()
	valid := make([]byte, (data.Offset()+data.Len()+7)/8)
	for i := range data.Len() {
		bitutil.SetBitTo(valid, data.Offset()+i, structs.IsValid(i) && member.IsValid(i))
	}
	buffers := slices.Clone(data.Buffers())
	buffers[0] = memory.NewBufferBytes(valid)
	masked := array.NewData(data.DataType(), data.Len(), buffers, data.Children(), array.UnknownNullCount, data.Offset())
	if dictionary, ok := member.(*array.Dictionary); ok {
		masked.SetDictionary(dictionary.Dictionary().Data())
	}
	return array.MakeFromData(masked)
}

// withItems returns the same lists over other items.
func withItems(lists array.ListLike, items arrow.Array) arrow.Array {
	var t arrow.DataType
	switch own := lists.DataType().(type) {
	case *arrow.FixedSizeListType:
		t = arrow.FixedSizeListOf(own.Len(), items.DataType())
	case *arrow.LargeListType:
		t = arrow.LargeListOf(items.DataType())
	default:
		t = arrow.ListOf(items.DataType())
	}
	data := lists.Data()
	return array.MakeFromData(array.NewData(t, data.Len(), data.Buffers(), []arrow.ArrayData{items.Data()}, lists.NullN(), data.Offset()))
}

// boundsOf returns which items list i has. A null list has none, whatever its offsets say.
func boundsOf(lists array.ListLike, i int) (start, end int64) {
	if lists.IsNull(i) {
		return 0, 0
	}
	at := lists.Data().Offset() + i
	switch l := lists.(type) {
	case *array.List:
		return int64(l.Offsets()[at]), int64(l.Offsets()[at+1])
	case *array.LargeList:
		return l.Offsets()[at], l.Offsets()[at+1]
	}
	width := int64(lists.DataType().(*arrow.FixedSizeListType).Len())
	return int64(at) * width, int64(at+1) * width
}

// joinLists makes one list of each outer row's inner lists.
func joinLists(outer, inner array.ListLike) arrow.Array {
	type run struct{ start, end int64 }
	runs := []run{{}} // of consecutive items
	offsets := make([]int64, outer.Len()+1)
	valid := make([]byte, (outer.Len()+7)/8)
	for row := range outer.Len() {
		bitutil.SetBitTo(valid, row, outer.IsValid(row))
		offsets[row+1] = offsets[row]
		first, last := boundsOf(outer, row)
		for i := first; i < last; i++ {
			start, end := boundsOf(inner, int(i))
			offsets[row+1] += end - start
			if current := &runs[len(runs)-1]; current.end == start {
				current.end = end
			} else if end > start {
				runs = append(runs, run{start, end})
			}
		}
	}
	items := array.NewSlice(inner.ListValues(), runs[len(runs)-1].start, runs[len(runs)-1].end)
	runs = slices.DeleteFunc(runs, func(r run) bool { return r.start == r.end })
	if len(runs) > 1 {
		parts := make([]arrow.Array, len(runs))
		for i, r := range runs {
			parts[i] = array.NewSlice(inner.ListValues(), r.start, r.end)
		}
		var err error
		items, err = array.Concatenate(parts, memory.DefaultAllocator)
		if err != nil {
			panic(err)
		}
	}
	buffers := []*memory.Buffer{memory.NewBufferBytes(valid), memory.NewBufferBytes(raw.Cast[byte](offsets))}
	return array.MakeFromData(array.NewData(arrow.LargeListOf(items.DataType()), outer.Len(), buffers, []arrow.ArrayData{items.Data()}, outer.NullN(), 0))
}
