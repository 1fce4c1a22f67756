package op

import (
	"math"

	"github.com/skewless/skewless/core/fault"
)

var identityDef = &Def{
	Name: "identity",
	Doc:  "Takes integers from 0 to buckets - 1 as their own ids.",
	Params: []Param{
		bucketsParam,
		{Name: "unknown_id", Type: Integer, Doc: "The id of any other integer; -1 gives it none. Without it, such a row is invalid."},
		{Name: "reject", Type: Choice, Choices: []string{"negative", "too_large"}, Doc: "Those that make a row invalid even with an unknown_id."},
		missingIDParam,
	},
	Build: buildIdentity,
}

func buildIdentity(b *Builder) Op {
	b.Require(0, b.In[0].Type.Kind.IsInteger(), "integers")
	buckets := readBuckets(b)
	unknownID := int64(-1)
	rejects := !b.Get("unknown_id").Exists()
	if !rejects {
		unknownID = b.Get("unknown_id").Integer(-1, math.MaxInt64-1)
	}
	missingID, total := readMissingID(b, max(buckets, unknownID+1))
	expected := fault.Sprintf("an id from 0 to %d", buckets-1)
	side := b.Get("reject").Choice("negative", "too_large")
	return Op{Type: b.In[0].Want.IDs(total), Elementwise: !rejects && side < 0, Run: func(c *Call) {
		in := c.In[0]
		ids := c.IDs()
		size := uint64(buckets)
		other := unknownID
		largest := uint64(0)
		for i, n := range in.I64[:len(ids)] {
			largest = max(largest, uint64(n))
			if uint64(n) >= size {
				n = other
			}
			ids[i] = n
		}
		for i := 0; largest >= size && (rejects || side >= 0) && i < len(ids); i++ {
			if n := in.I64[i]; uint64(n) >= size && (rejects || (n < 0) == (side == 0)) && !in.IsMissing(i) {
				c.Reject("range", in, i, expected)
			}
		}
		c.SetMissingIDs(missingID)
	}}
}
