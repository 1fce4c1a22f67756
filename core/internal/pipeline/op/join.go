package op

import (
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/gather"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

var joinDef = &Def{
	Name: "join",
	Doc: `Looks a key up in a table, and gives that row's value of one column, as a left join does. With "inputs", the key is one value of each. ` +
		"No key may be in the table twice.",
	OneOrMany: true,
	Params: []Param{
		{Name: "table", Type: Table, Required: true,
			Doc: `{"columns": {name: values}}, or {"file": name} for a CSV or Parquet file to embed. Either may give columns their "types".`},
		{Name: "on", Doc: "The table's column for the key, or a list with one for each input. By default they have the inputs' names."},
		{Name: "column", Type: Text, Required: true, Doc: "The column to give."},
		{Name: "default", Doc: "What a key that is not in the table gives. Without it, that is missing."},
	},
	Build: buildJoin,
}

// keyedTables shares a table's index of keys among the features that join it.
type keyedTables struct {
	names   hashtable.Strings // They are numbered as the indexes.
	indexes []*keyIndex
}

func (t *keyedTables) index(b *Builder, lists []*spec.Node) *keyIndex {
	var name []byte
	for i, list := range lists {
		name = json.AppendString(name, list.Path())
		name = append(name, byte(b.In[i].Type.Kind))
	}
	at, added := t.names.Add(name)
	if added {
		t.indexes = append(t.indexes, newKeyIndex(b, lists))
	}
	return t.indexes[at]
}

type joinScratch struct {
	keyScratch
	index []int32
}

func buildJoin(b *Builder) Op {
	requireKeys(b)
	table := b.Get("table").Fields().Allow("columns", "types", "file")
	if file := table.Get("file"); file.Exists() {
		file.FailWithHint(`Run "skewless embed", or train.Embed in Go.`, "the table's file has not been read")
	}
	columns := table.Get("columns").Fields()
	columns.Expect(len(columns.Keys) > 0, "an object with a list of values for each column")
	find := func(name string, place *spec.Node) *spec.Node {
		values := columns.Get(name)
		if !values.Exists() {
			place.FailWithHint(fault.Choose(name, columns.Keys), "the table has no column %q", name)
		}
		values.Expect(values.Kind() == json.Array, "a list of values")
		return values
	}

	on := []*spec.Node{b.Get("on")}
	if on[0].Kind() == json.Array {
		on = on[0].List()
	}
	b.Get("on").Expect(!b.Get("on").Exists() || len(on) == b.Inputs, "the name of a column for each input")
	lists := make([]*spec.Node, b.Inputs)
	for i, key := range b.In {
		if b.Get("on").Exists() {
			lists[i] = find(on[i].Name(), on[i])
		} else {
			lists[i] = find(key.Name, key.Place)
		}
	}
	keys := b.tables.keyed.index(b, lists)

	name := b.Get("column").Name()
	list := find(name, b.Get("column"))
	kind := kindOfColumn(list, table.Get("types").Fields().Allow(columns.Keys...).Get(name))
	values := list.ConstantsWithGaps(kind)
	if values.Rows != keys.rows {
		list.Fail("these are %d values, but the table has %d keys", values.Rows, keys.rows)
	}
	unknown := int32(-1)
	if b.Get("default").Exists() {
		unknown = int32(values.Rows)
		values.Append(b.Get("default").Constant(kind), 0)
	}
	return Op{Type: column.ScalarOf(kind), Run: func(c *Call) {
		s := Scratch[joinScratch](c)
		rows := keys.find(c, c.In, &s.keyScratch)
		index := raw.Resize(&s.index, len(rows))
		for i, row := range rows {
			index[i] = int32(row)
			if row == unknownKey {
				index[i] = unknown
			}
		}
		gather.Take(&c.Out, values, index)
	}}
}

// kindOfColumn returns a column's declared type, or else that of its first value.
func kindOfColumn(list, declared *spec.Node) column.Kind {
	if declared.Exists() {
		return column.Kind(declared.Choice(column.KindNames...))
	}
	for items := list.Walk(); items.Next(); {
		switch items.Value.Kind() {
		case json.String:
			return column.String
		case json.Bool:
			return column.Bool
		case json.Number:
			return column.Float64
		}
	}
	return column.Float64
}
