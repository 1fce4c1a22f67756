package op

import (
	"math"

	"github.com/dchest/siphash"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/internal/raw"
)

var hashDef = &Def{
	Name: "hash",
	Doc:  "Gives a string or an integer the id Fingerprint64(text) mod buckets, as TensorFlow does. An integer's text is its decimal digits.",
	Params: []Param{
		bucketsParam, missingIDParam, saltParam,
		{Name: "mask", Doc: "A value that has the id 0 to itself, as in Keras."},
		{Name: "truncate", Type: Flag, Default: "false", Doc: "Takes floats, and hashes their whole part, as Keras does. Without a missing_id, NaN counts as the lowest integer."},
	},
	Build: buildHash,
}

var saltParam = Param{Name: "salt", Type: List, Doc: "Two whole numbers. With them the hash is SipHash-2-4 under that key."}

func buildHash(b *Builder) Op {
	kind := b.In[0].Type.Kind
	truncates := kind.IsFloat() && b.Get("truncate").Flag()
	if !truncates {
		requireHashable(b, 0)
	}
	buckets := readBuckets(b)
	salt := readSalt(b)
	missingID, total := readMissingID(b, buckets)
	op := Op{Type: b.In[0].Want.IDs(total), Elementwise: true, Run: func(c *Call) {
		in := c.In[0]
		if kind != column.String {
			in = spell(Scratch[column.Column](c), in)
		}
		fingerprints(c.IDs(), in, uint64(buckets))
		c.SetMissingIDs(missingID)
	}}
	var mask *hashtable.Values
	first := int64(0)
	if n := b.Get("mask"); n.Exists() {
		mask, _ = hashtable.NewValues(n.Constant(kind))
		first = min(buckets-1, 1)
	}
	if mask == nil && salt == nil && !truncates {
		return op
	}
	op.Elementwise = false
	op.Run = func(c *Call) {
		in := c.In[0]
		ids := c.IDs()
		s := Scratch[[2]column.Column](c)
		if truncates {
			if missingID >= 0 {
				markNaNs(c)
			}
			in = truncate(&s[0], in, len(ids))
		}
		if salt == nil {
			fingerprints(ids, in, uint64(buckets-first))
		} else {
			for i := range ids {
				ids[i] = int64(salted(salt, in, i) % uint64(buckets-first))
			}
		}
		if mask != nil {
			found := raw.Resize(&s[1].I64, len(ids))
			mask.FindAll(found, c.In[0])
			for i, at := range found {
				ids[i] = (ids[i] + first) & at // at is 0 for the mask, and has all bits set for any other value.
			}
		}
		c.SetMissingIDs(missingID)
	}
	return op
}

// spell writes integers as decimal text in one loop, so that they take the quick path of short strings.
func spell(text, in *column.Column) *column.Column {
	const longest = 20
	text.Kind = column.String
	spans := raw.Resize(&text.Spans, len(in.I64))
	digits := raw.Resize(&text.Text, longest*len(in.I64))
	for i, value := range in.I64 {
		at := longest * (i + 1)
		rest := uint64(value)
		negative := value < 0 && in.Kind != column.Uint64
		if negative {
			rest = -rest
		}
		for more := true; more; more = rest > 0 {
			at--
			digits[at] = '0' + byte(rest%10)
			rest /= 10
		}
		if negative {
			at--
			digits[at] = '-'
		}
		spans[i] = column.Span{Start: uint32(at), End: uint32(longest * (i + 1))}
	}
	return text
}

// truncate gives a float past int64's range the lowest integer, as TensorFlow does on x86.
func truncate(whole, in *column.Column, n int) *column.Column {
	whole.Kind = column.Int64
	for i := range raw.Resize(&whole.I64, n) {
		whole.I64[i] = math.MinInt64
		if math.Abs(in.Float(i)) < 0x1p63 {
			whole.I64[i] = int64(in.Float(i))
		}
	}
	return whole
}

func readSalt(b *Builder) []int64 {
	n := b.Get("salt")
	if !n.Exists() {
		return nil
	}
	n.Expect(n.Len() == 2, "two whole numbers")
	return n.Constants(column.Uint64).I64
}

// salted returns the SipHash of value i, or with no salt its fingerprint.
func salted(salt []int64, c *column.Column, i int) uint64 {
	if salt == nil {
		return fingerprint(c, i)
	}
	var digits [20]byte
	return siphash.Hash(uint64(salt[0]), uint64(salt[1]), textOf(c, i, digits[:0]))
}
