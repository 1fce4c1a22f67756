package spec

import (
	"encoding/base64"
	"math"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/read/literal"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

// Constants reads a value, or a list of values, as a column of that kind with one in each row.
func (n *Node) Constants(kind column.Kind) *column.Column {
	c := &column.Column{Type: column.ScalarOf(kind)}
	if n.Kind() != json.Array {
		n.Expect(n.appendConstant(c, n.Value), Expectation(kind))
		return c
	}
	if kind == column.String {
		c.Text = make([]byte, 0, len(n.String()))
	}
	for items := n.Walk(); items.Next(); {
		if !n.appendConstant(c, items.Value) {
			n.item(c.Rows, items.Value).Expect(false, Expectation(kind))
		}
	}
	return c
}

// Constant reads one value as a column of that kind with one row.
func (n *Node) Constant(kind column.Kind) *column.Column {
	n.Expect(n.Kind() != json.Array, Expectation(kind))
	return n.Constants(kind)
}

// Vocabulary reads a list of distinct values, and then another if that exists. Unless they are
// strings, which go straight into the table as there may be millions, it returns them as a column too.
func (n *Node) Vocabulary(kind column.Kind, another *Node) (*hashtable.Values, *column.Column) {
	return n.distinctValues(kind, another, "vocabulary")
}

// Keys reads the keys of a table, which must be distinct.
func (n *Node) Keys(kind column.Kind) *hashtable.Values {
	keys, _ := n.distinctValues(kind, Detached(json.Value{}), "table")
	return keys
}

func (n *Node) distinctValues(kind column.Kind, another *Node, what string) (*hashtable.Values, *column.Column) {
	twice := func(at *Node) { at.Fail("%s is in the %s twice", at.Describe(), what) }
	if kind != column.String {
		list := n.Constants(kind)
		if another.Exists() {
			list.Append(another.Constant(kind), 0)
		}
		values, repeated := hashtable.NewValues(list)
		if repeated >= 0 {
			twice(append(n.List(), another)[repeated])
		}
		return values, list
	}
	var strings hashtable.Strings
	count := n.Len()
	strings.Reserve(count+1, len(n.String())-2*count)
	for items := n.Walk(); items.Next(); {
		if _, added := strings.Add(raw.ViewBytes(items.Value.Text())); !added || items.Value.Kind() != json.String {
			at := n.item(strings.Len()-1, items.Value)
			if !added {
				at = n.item(strings.Len(), items.Value)
			}
			at.Constant(kind)
			twice(at)
		}
	}
	if another.Exists() {
		if _, added := strings.Add(another.Constant(kind).Text); !added {
			twice(another)
		}
	}
	return hashtable.StringValues(strings), nil
}

// Expectation words a kind to follow "expected".
func Expectation(kind column.Kind) string {
	return [...]string{
		"a number (float32)", "a number (float64)", "a whole number (int32)", "a whole number (int64)",
		"a whole number, not negative (uint64)", "true or false (bool)", "a date or time (timestamp)", "text (string)",
	}[kind]
}

// appendConstant adds a value that is inside the node to a column, and reports whether it is of the column's kind.
func (n *Node) appendConstant(c *column.Column, v json.Value) (ok bool) {
	var whole int64
	switch c.Kind {
	case column.Float32, column.Float64:
		var x float64
		x, ok = v.Float()
		if c.Kind == column.Float64 {
			c.F64 = append(c.F64, x)
		} else {
			c.F32 = append(c.F32, float32(x))
		}
	case column.String:
		ok = v.Kind() == json.String
		c.AppendString(raw.ViewBytes(v.Text()))
	case column.Bool:
		ok = v.Kind() == json.Bool
		if v.True() {
			whole = 1
		}
	case column.Timestamp:
		var problem string
		var style literal.Style
		if n.zone != nil {
			style.Zone = n.zone
		}
		whole, problem = literal.Time([]byte(v.Text()), style)
		ok = problem == ""
	case column.Uint64:
		var u uint64
		u, ok = v.Uint()
		whole = int64(u)
	default:
		whole, ok = v.Int()
		ok = ok && (c.Kind == column.Int64 || whole == int64(int32(whole)))
	}
	if c.Kind.IsInteger() {
		c.I64 = append(c.I64, whole)
	}
	if ok {
		c.Rows++
	}
	return ok
}

// ValueOf spells value i of a column as [Node.Constants] reads it, or as null if it is missing.
func ValueOf(c *column.Column, i int) json.Value {
	if c.IsMissing(i) {
		return json.Of(nil)
	}
	switch c.Kind {
	case column.Float32:
		return json.Of(float32(c.Float(i)))
	case column.Float64:
		return json.Of(c.Float(i))
	case column.String:
		return json.Of(raw.View(c.Bytes(i)))
	case column.Bool:
		return json.Of(c.I64[i] != 0)
	case column.Timestamp:
		return json.Of(string(literal.AppendTime(nil, c.I64[i])))
	case column.Uint64:
		return json.Of(uint64(c.I64[i]))
	}
	return json.Of(c.I64[i])
}

// Table reads a matrix of floats, one row of the result for each of its own. It is written as a
// list of rows, as a list of numbers (one column), or as {"dtype", "shape", "base64"}.
func (n *Node) Table(kind column.Kind) *column.Column {
	if n.Kind() == json.Object {
		return n.packedTable(kind)
	}
	n.Expect(n.Kind() == json.Array, `a list of rows, or {"dtype", "shape", "base64"}`)
	t := &column.Column{Type: column.VectorOf(kind, 1)}
	for rows := n.Walk(); rows.Next(); t.Rows++ {
		at := n.item(t.Rows, rows.Value)
		row := at.Constants(kind)
		if t.Rows == 0 {
			t.Width = row.Rows
		}
		if row.Rows != t.Width || t.Width == 0 {
			at.Fail("this row has %d numbers, expected %d", row.Rows, max(t.Width, 1))
		}
		t.F32 = append(t.F32, row.F32...)
		t.F64 = append(t.F64, row.F64...)
	}
	return t
}

func (n *Node) packedTable(kind column.Kind) *column.Column {
	f := n.Fields().Allow("dtype", "shape", "base64", "file")
	if file := f.Get("file"); file.Exists() {
		file.FailWithHint(`Run "skewless embed", or host.EmbedTables in Go.`, "the table's file has not been read")
	}
	stored := column.Kind(f.Get("dtype").Choice(column.KindNames[:2]...))
	f.Get("dtype").Expect(stored.IsFloat(), `"float32" or "float64"`)
	shape := f.Get("shape").List()
	f.Get("shape").Expect(len(shape) == 1 || len(shape) == 2, "[rows] or [rows, columns]")
	t := &column.Column{Type: column.VectorOf(kind, 1), Rows: int(shape[0].Integer(0, math.MaxInt32))}
	if len(shape) == 2 {
		t.Width = int(shape[1].Integer(1, 1<<24))
	}
	bytes, err := base64.StdEncoding.DecodeString(f.Get("base64").Word())
	f.Get("base64").Expect(err == nil, "base64 text")
	if want := t.Len() * 4 << stored; len(bytes) != want {
		f.Get("base64").Fail("this holds %d bytes, but the shape needs %d", len(bytes), want)
	}
	switch {
	case stored == column.Float32 && kind == stored:
		t.F32 = raw.Cast[float32](bytes)
	case kind == stored:
		t.F64 = raw.Cast[float64](bytes)
	case kind == column.Float32:
		for _, x := range raw.Cast[float64](bytes) {
			t.F32 = append(t.F32, float32(x))
		}
	default:
		for _, x := range raw.Cast[float32](bytes) {
			t.F64 = append(t.F64, float64(x))
		}
	}
	return t
}
