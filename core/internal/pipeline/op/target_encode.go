package op

import (
	"math"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

var targetEncodeDef = &Def{
	Name: "target_encode",
	Doc: `Gives an id the mean of the label among its training rows, drawn toward the mean of all. In a batch that has the label and "fold_by", ` +
		"each row takes what the other folds say, so that its own label does not leak into it.",
	Params: []Param{
		{Name: "values", Type: Table, Learned: true, Doc: "A number for each id, or a row with one for each class."},
		{Name: "default", Type: PerSlot, Learned: true, Doc: "What a value with no id becomes. Fitted as the mean of all."},
		{Name: "label", Type: Reference, Doc: "Needed to fit: a number, a bool, or the id of a class, which gives a slot for each class."},
		{Name: "fold_by", Type: Reference, Doc: "Needed to fit: one or more columns that tell rows apart, such as a row's or a customer's key. Their hash chooses the row's fold."},
		{Name: "out_of_fold", Type: Table, Learned: true, Default: "[]", Doc: "For each fold in turn, the default and then the values, as fitted without it."},
		floatTypeParam,
	},
	TrainingReferences: true,
	Build:              buildTargetEncode,
	Fit:                targetEncodeFit{},
	FitParams: []Param{
		{Name: "folds", Type: Integer, Default: "5", Doc: "How many."},
		{Name: "smooth", Type: Number, Doc: "How many rows the mean of all counts as. By default it follows from the variances, as in scikit-learn."},
	},
}

func buildTargetEncode(b *Builder) Op {
	ids := b.IDs(0)
	values := b.Get("values").Table(column.Float64)
	others := b.Get("out_of_fold").Table(column.Float64)
	b.Require(0, ids.Layout == column.Scalar, "one id a row")
	if int64(values.Rows) != ids.Buckets {
		b.Get("values").Fail("these are %d values, but %q is %s", values.Rows, b.In[0].Name, ids)
	}
	width := values.Width
	entries := values.Rows + 1
	table := b.Get("default").Constants(column.Float64).F64
	b.Get("default").Expect(len(table) == width, "a number for each slot")
	folds := others.Rows / entries
	b.Get("out_of_fold").Expect(len(others.F64) == folds*entries*width, `whole tables like "default" followed by "values"`)
	table = append(append(table, values.F64...), others.F64...)
	op := Op{Type: column.ScalarOf(readFloatType(b))}
	if folds > 0 {
		requireFolds(b)
		if b.In[1].Type.ID {
			op.Label = b.In[1].Label
		}
	}
	if width > 1 {
		op.Type = column.VectorOf(op.Type.Kind, width)
	}
	op.Run = func(c *Call) {
		dst := raw.Resize(&c.Out.F64, c.Out.Rows*width)
		training := folds > 0 && len(c.In) > 1
		for row, id := range c.In[0].I64 {
			at := entryOf(id, entries)
			if training && hasLabel(c.In[1], row) {
				at += (1 + foldOf(c.In[2:], row, folds)) * entries
			}
			for slot := range width {
				dst[row*width+slot] = table[at*width+slot]
			}
		}
		narrow(&c.Out)
	}
	return op
}

// requireFolds checks the operands: the ids, the label, then the keys of the folds.
func requireFolds(b *Builder) {
	b.Get("label").Name()
	b.Get("fold_by").Expect(len(b.In) > 2, "the name of a column that tells rows apart, or a list of such names")
	b.Require(1, b.In[1].Type.Kind != column.String, `a number as its label; put a "lookup" before it`)
	for i := range b.In {
		b.Require(i, b.In[i].Type.Layout == column.Scalar, "one value a row")
		b.Require(i, i < 2 || b.In[i].Name != b.In[1].Name, "folds that do not depend on the label")
	}
}

func hasLabel(label *column.Column, row int) bool {
	return !label.IsMissing(row) && (!label.ID || uint64(label.I64[row]) < uint64(label.Buckets))
}

// foldOf depends on the row's keys alone, and so not on its batch or its place in a file.
func foldOf(keys []*column.Column, row, folds int) int {
	var h uint64
	for _, key := range keys {
		switch {
		case key.IsMissing(row):
		case key.Kind.IsFloat():
			h ^= math.Float64bits(key.Float(row))
		default:
			h ^= fingerprint(key, row)
		}
		h = (h ^ h>>32 + 1) * 0x9e3779b97f4a7c15
		h = (h ^ h>>32) * 0x9e3779b97f4a7c15
	}
	return int(h >> 32 * uint64(folds) >> 32)
}
