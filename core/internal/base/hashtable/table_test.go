package hashtable

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/skewless/skewless/core/internal/base/column"
)

func stringColumn(values []string, padding int) *column.Column {
	c := &column.Column{Type: column.ScalarOf(column.String), Rows: len(values)}
	for _, value := range values {
		c.AppendString([]byte(value))
	}
	c.Text = append(c.Text, make([]byte, padding)...)
	return c
}

func TestValuesAgreeWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Few letters, so that strings differ only in their length, a NUL or a late byte.
		word := rapid.StringOfN(rapid.RuneFrom([]rune("ab\x00")), 0, rapid.SampledFrom([]int{3, 24, 60}).Draw(t, "longest"), -1)
		vocabulary := rapid.SliceOfNDistinct(word, 0, 300, rapid.ID).Draw(t, "vocabulary")
		queries := append(rapid.SliceOf(word).Draw(t, "queries"), vocabulary...)
		want := map[string]int64{}
		for i, s := range vocabulary {
			want[s] = int64(i) + 1
			queries = append(queries, s+"\x00", s+"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa")
		}
		values, repeated := NewValues(stringColumn(vocabulary, 0))
		numbers := make([]int64, len(queries))
		unknown := values.FindAll(numbers, stringColumn(queries, rapid.IntRange(0, 30).Draw(t, "padding")))
		for i, s := range queries {
			if numbers[i] != want[s]-1 {
				t.Fatalf("%q is %d, want %d", s, numbers[i], want[s]-1)
			}
			if want[s] == 0 {
				unknown--
			}
		}
		if unknown != 0 || repeated != -1 {
			t.Fatalf("the count of unknown values is off by %d; repeated is %d", unknown, repeated)
		}
	})
}

// unmultiply inverts the multiplication that ends each hash.
func unmultiply(h uint64) uint64 {
	inverse := uint64(multiplier)
	for range 5 {
		inverse *= 2 - multiplier*inverse
	}
	return h * inverse
}

func TestKeysChosenToCollideStayQuick(t *testing.T) {
	const n = 20_000
	var strings Strings
	var ints Ints
	var keys [][]byte
	for i := range uint64(n) {
		// Each hash is a small number, so all start at slot 0.
		w2 := unmultiply(mix(i, 0, 0, short)) ^ unmultiply(i)
		keys = append(keys, binary.LittleEndian.AppendUint64(append(binary.LittleEndian.AppendUint64(nil, i), make([]byte, 8)...), w2))
		h := unmultiply(i)
		key := int64(unmultiply(h>>32 ^ h))
		if (&Strings{}).hash(keys[i]) != i || (&Ints{}).hash(key) != i {
			t.Fatal("the keys do not collide")
		}
		strings.Add(keys[i])
		ints.Add(key)
	}
	steps := 0
	for i, key := range keys {
		_, _, a := strings.probe(key, strings.hash(key))
		_, b := ints.probe(ints.keys[i])
		steps += a + b
		if strings.Find(key) != i || ints.Find(ints.keys[i]) != i {
			t.Fatalf("key %d is lost", i)
		}
	}
	if steps > 4*n {
		t.Errorf("%d lookups took %d extra steps", 2*n, steps)
	}
}

func TestKeysChosenToLeaveNoGapAreScattered(t *testing.T) {
	const n, power = 20_000, 16
	ints := &column.Column{Type: column.ScalarOf(column.Int64), Rows: n}
	strings := &column.Column{Type: column.ScalarOf(column.String), Rows: n}
	for i := range uint64(n) {
		// With its bits reversed, i has a slot of its own at each size of the table, and ends in the first half.
		hash := bits.Reverse64(i) >> 1
		h := unmultiply(hash)
		ints.I64 = append(ints.I64, int64(unmultiply(h>>32^h)))
		w2 := unmultiply(mix(i, 0, 0, short)) ^ unmultiply(i<<(64-power))
		strings.AppendString(binary.LittleEndian.AppendUint64(append(binary.LittleEndian.AppendUint64(nil, i), make([]byte, 8)...), w2))
	}
	for _, c := range []*column.Column{ints, strings} {
		values, repeated := NewValues(c)
		numbers := make([]int64, n)
		if unknown := values.FindAll(numbers, c); repeated >= 0 || unknown > 0 || numbers[n-1] != n-1 {
			t.Errorf("%s: %d keys are lost", c.Type, unknown)
		}
		for _, slots := range [][]uint32{values.ints.slots, values.strings.slots} {
			for start := 0; start+300 <= len(slots); start++ {
				if !slices.Contains(slots[start:start+300], 0) {
					t.Fatalf("%s: no slot is free among the 300 from %d", c.Type, start)
				}
			}
		}
	}
}
