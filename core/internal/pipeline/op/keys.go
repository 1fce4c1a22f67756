package op

import (
	"encoding/binary"
	"math"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

// This file has what the ops that find a row of a table by key share. A key is one value of each of their inputs.

// keyIndex numbers the keys of a table by their rows.
type keyIndex struct {
	single  *hashtable.Values // It is set if a key is one value.
	several hashtable.Strings // Otherwise this has the keys as appendKey writes them.
	rows    int
}

// requireKeys checks that the inputs can be keys.
func requireKeys(b *Builder) {
	for i := range b.Inputs {
		b.Require(i, b.In[i].Type.Layout == column.Scalar, "one value a row as its key")
	}
}

// newKeyIndex reads a list of values for each input.
func newKeyIndex(b *Builder, lists []spec.Node) *keyIndex {
	for _, list := range lists {
		list.Expect(list.Kind() == json.Array, "a list of keys")
	}
	if len(lists) == 1 {
		values := lists[0].Keys(b.In[0].Type.Kind)
		return &keyIndex{single: values, rows: values.Len()}
	}
	parts := make([]*column.Column, len(lists))
	for i, list := range lists {
		parts[i] = list.Constants(b.In[i].Type.Kind)
		if parts[i].Rows != parts[0].Rows {
			list.Fail("these are %d keys, but the first list has %d", parts[i].Rows, parts[0].Rows)
		}
	}
	index := &keyIndex{rows: parts[0].Rows}
	index.several.Reserve(index.rows, 0)
	var key []byte
	for row := range index.rows {
		key = appendKey(key[:0], parts, row)
		if first, added := index.several.Add(key); !added {
			lists[0].Fail("rows %d and %d have the same key", first, row)
		}
	}
	return index
}

// What stands for a key that has no row.
const (
	unknownKey = -1
	missingKey = -2 // The key lacks one of its values.
)

// keyScratch is a call's memory for finding keys.
type keyScratch struct {
	rows  []int64
	text  []byte
	spans []column.Span
}

// find returns the table's row for each row of the call, or else unknownKey or missingKey.
func (x *keyIndex) find(c *Call, keys []*column.Column, s *keyScratch) []int64 {
	rows := raw.Resize(&s.rows, c.Out.Rows)
	if x.single != nil {
		x.single.FindAll(rows, keys[0])
	} else {
		s.text = s.text[:0]
		for row := range raw.Resize(&s.spans, len(rows)) {
			start := len(s.text)
			s.text = appendKey(s.text, keys, row)
			s.spans[row] = column.Span{Start: uint32(start), End: uint32(len(s.text))}
		}
		x.several.FindAll(rows, s.spans, s.text)
	}
	for _, key := range keys {
		if len(key.Missing) == 0 && !key.Kind.IsFloat() {
			continue
		}
		for row := range rows {
			if key.IsMissing(row) {
				rows[row] = missingKey
			}
		}
	}
	return rows
}

// appendKey writes a row's values so that only equal keys give equal bytes.
func appendKey(dst []byte, parts []*column.Column, row int) []byte {
	for _, part := range parts {
		switch {
		case part.Kind == column.String:
			text := part.Bytes(row)
			dst = binary.AppendUvarint(dst, uint64(len(text)))
			dst = append(dst, text...)
		case part.Kind.IsFloat():
			dst = binary.BigEndian.AppendUint64(dst, math.Float64bits(part.Float(row)+0)) // Adding 0 makes -0 into 0.
		default:
			dst = binary.BigEndian.AppendUint64(dst, uint64(part.I64[row]))
		}
	}
	return dst
}

// splitKey undoes appendKey: it adds a row to each part. It reports whether the key was well formed.
func splitKey(key []byte, parts []*column.Column) bool {
	for _, part := range parts {
		part.Rows++
		if part.Kind == column.String {
			size, start := binary.Uvarint(key)
			if start <= 0 || size > uint64(len(key)-start) {
				return false
			}
			part.AppendString(key[start:][:size])
			key = key[start+int(size):]
			continue
		}
		if len(key) < 8 {
			return false
		}
		bits := binary.BigEndian.Uint64(key)
		key = key[8:]
		switch part.Kind {
		case column.Float32:
			part.F32 = append(part.F32, float32(math.Float64frombits(bits)))
		case column.Float64:
			part.F64 = append(part.F64, math.Float64frombits(bits))
		default:
			part.I64 = append(part.I64, int64(bits))
		}
	}
	return len(key) == 0
}
