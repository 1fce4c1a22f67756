package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

var linearDef = &Def{
	Name: "linear",
	Doc: "Scores a linear model, in float32: the sum of its inputs' terms in TensorFlow's order, then the bias. Ids look up their coefficients " +
		"and combine them; numbers and vectors multiply theirs.",
	Many: true,
	Params: []Param{
		{Name: "tables", Type: List, Required: true, Doc: "For each input, a table with a row for each id or slot and a column for each unit."},
		{Name: "bias", Type: PerSlot, Default: "0", Doc: "A number, or one for each unit."},
		combinerParam(`"sum"`),
		{Name: "weights", Type: Reference, Doc: "For each input, the numbers that weigh its ids, or null."},
	},
	Build: buildLinear,
}

type linearTerm struct {
	combiner
	weights int // The operand that has the weights, or -1.
}

func buildLinear(b *Builder) Op {
	tables := b.Get("tables").List()
	weights := b.References("weights")
	b.Get("tables").Expect(len(tables) == b.Inputs, "a table for each input")
	b.Get("weights").Expect(weights == nil || len(weights) == b.Inputs, "a name or null for each input")
	terms := make([]linearTerm, b.Inputs)
	for i, n := range tables {
		terms[i] = linearTerm{newCombiner(n.Table(column.Float32), combineSum), -1}
		t := &terms[i]
		in := b.KeepSparse(i)
		slots := in.Buckets
		if in.ID {
			t.method = b.Get("combiner").Choice(combiners...)
		} else {
			b.Require(i, b.As(i, column.Float32).Layout != column.List, "ids or a fixed width")
			slots = int64(in.Width)
		}
		requireRows(b, n, t.rows, slots)
		n.Expect(t.width == terms[0].width, "as many columns as the first table has")
		if weights != nil && weights[i] >= 0 {
			t.weights = weights[i]
			b.IDs(i)
			b.As(t.weights, column.Float32)
		}
	}
	units := terms[0].width
	bias := b.Get("bias").Constants(column.Float32).F32
	b.Get("bias").Expect(len(bias) == 1 || len(bias) == units, "a number, or one for each unit")
	for len(bias) < units {
		bias = append(bias, bias[0])
	}
	t := column.VectorOf(column.Float32, units)
	if units == 1 {
		t.Layout = column.Scalar
	}
	return Op{Type: t, Run: func(c *Call) { scoreLinear(c, terms, bias) }}
}

func scoreLinear(c *Call, terms []linearTerm, bias []float32) {
	s := Scratch[combineScratch](c)
	sums := raw.Resize(&c.Out.F32, c.Out.Rows*len(bias))
	part := raw.Resize(&s.part, len(sums))
	total := sums
	runEnd := firstRun(len(terms))
	clear(sums)
	for i := range terms {
		t := &terms[i]
		in := c.In[i]
		weights := in.F32
		if in.ID {
			weights = s.weightsOf(c, in, t.weights)
		}
		if len(bias) == 1 && t.method == combineSum && len(weights) == 0 {
			addScalars(total, t.table, in)
		} else {
			t.combine(part, in, in.I64, weights, s)
			addTo(total, part)
		}
		if i+1 == runEnd && len(terms) >= 2+runLength {
			if i >= 1+runLength {
				addTo(sums, total)
			}
			total = raw.Resize(&s.run, len(sums))
			runEnd = runEnd + runLength
			clear(total)
		}
	}
	for unit, x := range bias {
		for j := unit; j < len(sums); j += len(bias) {
			sums[j] += x
		}
	}
}

func addTo(sums, terms []float32) {
	for j, x := range terms[:len(sums)] {
		sums[j] += x
	}
}
