package draft

import (
	"slices"

	"github.com/skewless/skewless/internal/json"
)

// Flatten returns the plain values of nested lists, in order.
func Flatten(v json.Value) []json.Value {
	if v.Kind() != json.Array {
		return []json.Value{v}
	}
	var values []json.Value
	for c := v.Walk(); c.Next(); {
		values = append(values, Flatten(c.Value)...)
	}
	return values
}

// Portable respells an integer that JavaScript would round, so that a pipeline file survives JSON.parse.
func Portable(v json.Value) json.Value {
	if v.Kind() == json.Array {
		items := v.Items()
		for i, item := range items {
			items[i] = Portable(item)
		}
		return json.Of(items)
	}
	if n, ok := v.Int(); ok && n != 0 && v.Kind() == json.Number {
		return json.Of(n)
	} else if n, ok := v.Uint(); ok && n != 0 && v.Kind() == json.Number {
		return json.Of(n)
	}
	return Optional(v)
}

// Optional makes null absent, so that a parameter with that value is left out.
func Optional(v json.Value) json.Value { return json.If(v.Exists(), v) }

// Bucketize adds TensorFlow's bucketizing of float32, in which NaN goes to the last bucket and subnormals are zero.
func (d *Draft) Bucketize(name, input string, boundaries json.Value) string {
	nearZero := slices.ContainsFunc(boundaries.Items(), func(v json.Value) bool {
		x, _ := v.Float()
		return max(x, -x) < 0x1p-126
	})
	return d.Feature(name, "bucketize", "input", input, "boundaries", boundaries, "missing_id", boundaries.Len(), "flush_subnormal", json.If(nearZero, true))
}

// Float32 returns the name of those numbers as float32.
func (d *Draft) Float32(input, kind string) string {
	if kind == "float32" {
		return input
	}
	return d.Feature(input+"_float32", "cast", "input", input, "type", "float32")
}

// NotMissing narrows what is missing to TensorFlow's sense, in which NaN and "" are values.
func NotMissing(t Type) json.Value {
	switch {
	case t.IsFloat():
		return json.List("nan")
	case t.Kind == "string":
		return json.List("empty")
	}
	return json.Value{}
}
