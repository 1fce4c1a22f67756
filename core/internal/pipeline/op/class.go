package op

import (
	"math"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/vector"
	"github.com/skewless/skewless/core/internal/read/validate"
	"github.com/skewless/skewless/internal/raw"
)

var classDef = &Def{
	Name: "class",
	Doc: "Gives the class of a vector's largest slot, or of the first if several are equal. One number chooses between two classes: " +
		"the second if it is above 0. A missing number makes its row invalid.",
	Params: []Param{
		{Name: "classes", Type: List, Required: true, Doc: "One for each slot."},
		{Name: "type", Type: Choice, Choices: column.KindNames, Default: `"string"`, Doc: "The type of the classes."},
	},
	Build: buildClass,
}

func buildClass(b *Builder) Op {
	in := b.As(0, column.Float64)
	b.Require(0, in.Layout != column.List, "a fixed width")
	kind := column.Kind(b.Get("type").Choice(column.KindNames...))
	classes := b.Get("classes").Constants(kind)
	if classes.Rows != in.Width && (in.Width != 1 || classes.Rows != 2) {
		b.Get("classes").Fail("these are %d classes, but %q is %s", classes.Rows, b.In[0].Name, b.In[0].Type)
	}
	return Op{Type: column.ScalarOf(kind), Run: func(c *Call) {
		if vector.HasNaN(c.In[0].F64) {
			rejectMissingScores(c)
		}
		chosen := raw.Resize(Scratch[[]int](c), c.Out.Rows)
		for row := range chosen {
			scores := c.In[0].F64[row*in.Width:][:in.Width]
			best := firstLargest(scores)
			if in.Width < classes.Rows && scores[0] > 0 {
				best = 1
			}
			chosen[row] = best
		}
		c.Out.Text = classes.Text
		pick(&c.Out.F32, classes.F32, chosen)
		pick(&c.Out.F64, classes.F64, chosen)
		pick(&c.Out.I64, classes.I64, chosen)
		pick(&c.Out.Spans, classes.Spans, chosen)
	}}
}

func rejectMissingScores(c *Call) {
	for i, x := range c.In[0].F64 {
		if x != x {
			c.Reject(validate.RuleMissing, c.In[0], i, "a score for each class")
		}
	}
}

// firstLargest compares integers, since the compiler then needs no branch, and which score wins cannot be foreseen.
func firstLargest(scores []float64) (best int) {
	largest := int64(math.MinInt64)
	for i, x := range scores {
		key := orderKey(x)
		if key > largest {
			best = i
			largest = key
		}
	}
	return best
}

// orderKey returns an integer that compares as x does, unless x is NaN. Both zeros give 0.
func orderKey(x float64) int64 {
	bits := int64(math.Float64bits(x))
	sign := bits >> 63
	return (bits&math.MaxInt64 ^ sign) - sign
}

// pick fills dst with the chosen values, unless there are none of that type.
func pick[T any](dst *[]T, values []T, chosen []int) {
	if len(values) == 0 {
		return
	}
	picked := raw.Resize(dst, len(chosen))
	for row, i := range chosen {
		picked[row] = values[i]
	}
}
