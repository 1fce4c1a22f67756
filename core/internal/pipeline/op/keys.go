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
	// values numbers the distinct values of each input. A key of one value has the number of its row.
	values []*hashtable.Values
	// pairs takes a longer key one value at a time. It numbers the pairs of a number for the key so far and one for the next value.
	pairs []*hashtable.Values
	rows  int
}

// requireKeys checks that the inputs can be keys.
func requireKeys(b *Builder) {
	for i := range b.Inputs {
		b.Require(i, b.In[i].Type.Layout == column.Scalar, "one value a row as its key")
	}
}

// newKeyIndex reads a list of values for each input.
func newKeyIndex(b *Builder, lists []*spec.Node) *keyIndex {
	for _, list := range lists {
		list.Expect(list.Kind() == json.Array, "a list of keys")
	}
	if len(lists) == 1 {
		values := lists[0].Keys(b.In[0].Type.Kind)
		return &keyIndex{values: []*hashtable.Values{values}, rows: values.Len()}
	}
	parts := make([]*column.Column, len(lists))
	for i, list := range lists {
		parts[i] = list.Constants(b.In[i].Type.Kind)
		if parts[i].Rows != parts[0].Rows {
			list.Fail("these are %d keys, but the first list has %d", parts[i].Rows, parts[0].Rows)
		}
	}
	index := &keyIndex{rows: parts[0].Rows}
	numbers := make([]int64, index.rows)
	pairs := &column.Column{Type: column.ScalarOf(column.Int64), Rows: index.rows, I64: make([]int64, index.rows)}
	for i, part := range parts {
		values, _ := hashtable.NewValues(part)
		index.values = append(index.values, values)
		if i == 0 {
			values.FindAll(numbers, part)
			continue
		}
		pairUp(pairs, numbers, values, part)
		distinct, repeated := hashtable.NewValues(pairs)
		index.pairs = append(index.pairs, distinct)
		distinct.FindAll(numbers, pairs)
		if i == len(parts)-1 && repeated >= 0 {
			lists[0].Fail("rows %d and %d have the same key", numbers[repeated], repeated)
		}
	}
	return index
}

// pairUp joins each row's number with that of its next value. If either is -1 the pair is negative, and so is in no table.
func pairUp(pairs *column.Column, numbers []int64, values *hashtable.Values, next *column.Column) {
	dst := raw.Resize(&pairs.I64, len(numbers))
	values.FindAll(dst, next)
	for row, number := range numbers {
		dst[row] |= number << 32
	}
}

// What stands for a key that has no row.
const (
	unknownKey = -1
	missingKey = -2 // The key lacks one of its values.
)

// keyScratch is a call's memory for finding keys.
type keyScratch struct {
	rows  []int64
	pairs column.Column
}

// find returns the table's row for each row of the call, or else unknownKey or missingKey.
func (x *keyIndex) find(c *Call, keys []*column.Column, s *keyScratch) []int64 {
	rows := raw.Resize(&s.rows, c.Out.Rows)
	x.values[0].FindAll(rows, keys[0])
	s.pairs.Kind = column.Int64
	for i, distinct := range x.pairs {
		pairUp(&s.pairs, rows, x.values[i+1], keys[i+1])
		distinct.FindAll(rows, &s.pairs)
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
