package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/vector"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

var imputeDef = &Def{
	Name: "impute",
	Doc:  "Replaces missing values. Integers stay integers if the value is one, and else become float64.",
	Params: []Param{
		{Name: "value", Learned: true, Doc: "What a missing value becomes; for a vector of numbers, it may be a list."},
	},
	Build: buildImpute,
	Fit:   imputeFit{},
	FitParams: []Param{
		{Name: "method", Type: Choice, Choices: []string{"mean", "median", "most_frequent"},
			Doc: "By default the mean of numbers, and the most frequent of anything else. A tie goes to the smallest value."},
	},
}

func buildImpute(b *Builder) Op {
	t := b.In[0].Want
	value := b.Get("value")
	_, whole := value.Int()
	if t.Kind == column.Uint64 {
		_, whole = value.Uint()
	}
	if numeric := value.Kind() == json.Number || value.Kind() == json.Array; t.Kind.IsFloat() || isQuantity(t) && !whole || t.Kind == column.Bool && numeric {
		return b.PerSlot(func(v []float64) Op {
			value.Expect(v[0] == v[0], "a number")
			fill := v[0]
			return Op{
				Map32: func(dst, src []float32) { vector.Impute(dst, src, float32(fill)) },
				Map64: func(dst, src []float64) { vector.Impute(dst, src, fill) },
			}
		}, "value")
	}
	if t.ID {
		value.Integer(-1, t.Buckets-1)
	}
	fill := value.Constant(t.Kind)
	if t.Kind == column.String {
		return Op{Type: t, Elementwise: true, Run: func(c *Call) { imputeStrings(c, fill.Text) }}
	}
	return Op{Type: t, Elementwise: true, Label: b.In[0].Label, Run: func(c *Call) {
		values := c.IDs()
		copy(values, c.In[0].I64)
		for i, missing := range c.Out.Missing {
			if missing {
				values[i] = fill.I64[0]
			}
		}
		c.Out.Missing = c.Out.Missing[:0]
	}}
}

// isQuantity reports whether values of a type have a mean.
func isQuantity(t column.Type) bool { return t.Kind <= column.Uint64 && !t.ID }

func imputeStrings(c *Call, fill []byte) {
	in := c.In[0]
	out := &c.Out
	out.Splits = in.Splits
	if len(in.Missing) == 0 {
		out.Spans = in.Spans
		out.Text = in.Text
		return
	}
	own := Scratch[column.Column](c)
	own.Reset()
	for i, missing := range in.Missing {
		if missing {
			own.AppendString(fill)
		} else {
			own.AppendString(in.Bytes(i))
		}
	}
	out.Spans = own.Spans
	out.Text = own.Text
}

type imputeFit struct{}

func (imputeFit) NewLearner(b *Builder) Learner {
	method := b.Option("method").Text()
	if method == "most_frequent" || method == "" && !isQuantity(b.In[0].Type) {
		return &modeLearner{input: b.In[0].Name}
	}
	b.Require(0, isQuantity(b.In[0].Type) || b.In[0].Type.Kind == column.Bool, "numbers to take their "+method)
	return newNumbersLearner(b, method == "median", func(n *accumulators.Numbers) ([]float64, string) {
		if method == "median" {
			return []float64{n.Quantile(0.5)}, ""
		}
		return []float64{n.Mean()}, ""
	}, "value")
}

type modeLearner struct {
	countsLearner
	input string
}

func (l *modeLearner) Learn() (json.Value, string, error) {
	top, err := l.top(l.input, 1, 1)
	if err != nil {
		return json.Value{}, "", err
	}
	return json.Members("value", spec.ValueOf(top, 0)), "", nil
}
