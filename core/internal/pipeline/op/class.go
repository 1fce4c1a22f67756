package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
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
		chosen := raw.Resize(Scratch[[]int](c), c.Out.Rows)
		for row := range chosen {
			scores := c.In[0].F64[row*in.Width:][:in.Width]
			best := 0
			for i, x := range scores {
				if x > scores[best] {
					best = i
				} else if x != x {
					c.Reject(validate.RuleMissing, c.In[0], row*in.Width+i, "a score for each class")
				}
			}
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
