package json

import "github.com/skewless/skewless/internal/raw"

// Of makes a value from nil, a bool, string, int, int32, int64, uint64, float32,
// float64 or Value, or a slice of Value, string, int, int64, float32 or float64.
// NaN and the infinities become the strings that [Value.Float] reads, and integers
// that JavaScript would round become the strings that [Value.Int] reads.
func Of(x any) Value { return Raw(appendAny(nil, x)) }

// Raw takes text that the caller has written as JSON, and will not change.
func Raw(text []byte) Value { return Value{raw: raw.View(text)} }

// List makes an array of anything that [Of] takes.
func List(items ...any) Value { return Raw(appendList(nil, items)) }

// Members makes an object from keys and values in turn, leaving out absent values.
func Members(keysAndValues ...any) Value {
	b := Builder{text: make([]byte, 0, 16*len(keysAndValues)+2)}
	b.text = append(b.text, '{')
	for i := 0; i < len(keysAndValues); i += 2 {
		b.Add(keysAndValues[i].(string), keysAndValues[i+1])
	}
	return Raw(append(b.text, '}'))
}

// If returns x as a value if the condition holds, and else an absent value.
func If(condition bool, x any) Value {
	if !condition {
		return Value{}
	}
	return Of(x)
}

// With returns the object with key set to x, in its old place if it had one.
// An absent x removes the key.
func (v Value) With(key string, x any) Value {
	var b Builder
	found := false
	for c := v.Walk(); c.Next(); {
		if name := c.Key.Text(); name != key {
			b.Add(name, c.Value)
		} else {
			b.Add(key, x)
			found = true
		}
	}
	if !found {
		b.Add(key, x)
	}
	return b.Object()
}

// Builder makes an object one member at a time. The zero Builder is ready.
type Builder struct{ text []byte }

// Add appends a member, unless x is an absent value.
func (b *Builder) Add(key string, x any) {
	if v, ok := x.(Value); ok && v.raw == "" {
		return
	}
	if len(b.text) == 0 {
		b.text = append(b.text, '{')
	} else if len(b.text) > 1 {
		b.text = append(b.text, ',')
	}
	text := AppendString(b.text, key)
	text = append(text, ':')
	b.text = appendAny(text, x)
}

// Object returns the members added so far.
func (b *Builder) Object() Value {
	if len(b.text) == 0 {
		return Value{raw: "{}"}
	}
	return Value{raw: string(b.text) + "}"}
}
