package op

import (
	"math"
	"strconv"
)

// This file has what the ops that make ids share.

var missingIDParam = Param{
	Name: "missing_id", Type: Integer, Default: "-1",
	Doc: "The id of a missing value; -1 gives it none. An id past the others adds buckets up to it.",
}

var bucketsParam = Param{Name: "buckets", Type: Integer, Required: true, Doc: "The number of ids."}

func readBuckets(b *Builder) int64 { return b.Get("buckets").Integer(1, math.MaxInt64) }

// readMissingID returns the id of a missing value, and the number of buckets with room for it.
func readMissingID(b *Builder, buckets int64) (id, total int64) {
	id = b.Get("missing_id").Integer(-1, math.MaxInt64-1)
	return id, max(buckets, id+1)
}

// extraLabel names an id that stands for no value of the input.
func extraLabel(id, missingID int64) string {
	if id == missingID {
		return "(missing)"
	}
	return "(" + strconv.FormatInt(id, 10) + ")"
}

// markNaNs marks the result as missing wherever the first input, of floats, is.
func markNaNs(c *Call) {
	for i, n := 0, c.Out.Len(); i < n; i++ {
		if c.In[0].IsMissing(i) {
			c.Out.MarkMissing(i, n)
		}
	}
}
