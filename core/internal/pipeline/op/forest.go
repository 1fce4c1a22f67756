package op

import (
	"math"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/forest"
	"github.com/skewless/skewless/internal/raw"
)

var forestDef = &Def{
	Name: "forest",
	Doc:  "Scores a vector with decision trees: each adds the values of the leaf that the row reaches. The sums start from the base, and follow the trees' order.",
	Params: []Param{
		{Name: "trees", Type: Table, Required: true, Doc: `The [trees](models.md#how-trees-are-stored), or their name under the pipeline's "tables".`},
		{Name: "width", Type: Integer, Doc: "The number of slots that the trees were trained on. An input of another width is then refused."},
		{Name: "comparison", Type: Choice, Choices: []string{"<=", "<"}, Default: `"<="`, Doc: "How a number must compare with a threshold to go left."},
		{Name: "precision", Type: Choice, Choices: column.KindNames[:2], Default: `"float64"`, Doc: "What a number is rounded to before it is tested."},
		{Name: "sparse", Type: Flag, Default: "false", Doc: "0 is missing, as a cell that a sparse matrix leaves out is to XGBoost."},
		{Name: "missing", Type: List, Doc: "Numbers that count as missing once they have been rounded."},
		{Name: "zero_band", Type: Number, Default: "0", Doc: "A number that is no further from 0 counts as 0, as in LightGBM."},
		{Name: "zero_is_missing", Type: Flag, Default: "false", Doc: "0 is missing at a threshold, but is still a category."},
		{Name: "category_rounding", Type: Choice, Choices: []string{"down", "toward_zero"}, Default: `"down"`, Doc: "How a number with a fraction becomes a category."},
		{Name: "reject_missing", Type: Flag, Default: "false", Doc: "A missing number makes its row invalid."},
		{Name: "reject_infinite", Type: Flag, Default: "false", Doc: "A number that is infinite at that precision makes its row invalid."},
		{Name: "base", Type: PerSlot, Default: "0", Doc: "What each output's sum starts from."},
		{Name: "mean", Type: Flag, Default: "false", Doc: "Divides each output by the number of its trees."},
		{Name: "type", Type: Choice, Choices: column.KindNames[:2], Default: `"float64"`, Doc: "The type of the sums, and so of the result."},
		reasonsParam,
	},
	Build: buildForest,
}

func buildForest(b *Builder) Op {
	in := readMatrix(b)
	trees := b.tables.trees(b.Get("trees"))
	if width := b.Get("width"); width.Exists() && width.Integer(1, MaxWidth) != int64(in.Width) {
		b.In[0].Place.Fail("%q is %s, but the trees were trained on %s slots", b.In[0].Name, in, width.String())
	}
	if trees.HighestSlot() >= in.Width {
		b.In[0].Place.Fail("%q is %s, but the trees read slot %d", b.In[0].Name, in, trees.HighestSlot())
	}
	model := forest.New(trees, readForestOptions(b, trees.Outputs))

	check := &numberCheck{input: b.In[0].Name, missing: b.Get("reject_missing").Flag(), tooLarge: column.NaN64()}
	if b.Get("reject_infinite").Flag() {
		check.tooLarge = math.Inf(1)
		if model.Narrow {
			check.tooLarge = float32Overflow
		}
	}
	start := modelStart(in.Kind, check)

	if b.Get("reasons").Flag() {
		b.Get("reasons").Expect(trees.HasShares(), `trees that have "left_shares"`)
		return reasonsOp(b, trees.Outputs, start, func(s *modelScratch, row int) {
			model.Explain(&s.forest, s.parts, row, &s.explainer)
		})
	}
	return Op{Type: scoreType(readFloatType(b), trees.Outputs), ReadsParts: true, Run: func(c *Call) {
		s := start(c)
		if c.Out.Kind == column.Float32 {
			forest.Score(model, &s.forest, raw.Resize(&c.Out.F32, c.Out.Len()), s.parts)
		} else {
			forest.Score(model, &s.forest, raw.Resize(&c.Out.F64, c.Out.Len()), s.parts)
		}
	}}
}

func readForestOptions(b *Builder, outputs int) forest.Options {
	options := forest.Options{
		Strict:        b.Get("comparison").Text() == "<",
		Sparse:        b.Get("sparse").Flag(),
		Narrow:        b.Get("precision").Text() == "float32",
		ZeroBand:      b.Get("zero_band").Number(),
		ZeroIsMissing: b.Get("zero_is_missing").Flag(),
		Truncate:      b.Get("category_rounding").Text() == "toward_zero",
		Base:          perOutput(b, "base", outputs),
		Mean:          b.Get("mean").Flag(),
	}
	for _, n := range b.Get("missing").List() {
		x := n.Number()
		if options.Narrow {
			x = float64(float32(x))
		}
		options.Missing = append(options.Missing, x)
	}
	return options
}
