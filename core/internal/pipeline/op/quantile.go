package op

import (
	"math"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/portable"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/internal/json"
)

var quantileDef = &Def{
	Name: "quantile",
	Doc:  "Gives a number its rank in the training data, from 0 to 1, by interpolating between quantiles. A repeated quantile takes the middle of its ranks, except at the ends.",
	Params: []Param{
		{Name: "quantiles", Type: List, Learned: true, Doc: "The values at evenly spaced ranks, from the least to the greatest."},
		{Name: "distribution", Type: Choice, Choices: []string{"uniform", "normal"}, Default: `"uniform"`,
			Doc: "With normal, the result is the standard normal value of that rank, within ±5.1993."},
	},
	Build: buildQuantile,
	Fit:   quantileFit{},
	FitParams: []Param{
		{Name: "count", Type: Integer, Default: "1000", Doc: "How many quantiles to keep, or one for each value if there are fewer."},
	},
}

// knot is a quantile, with the line from it to the next.
type knot struct {
	rank, slope float64
	tied        float64 // The result for a value that equals the quantile.
}

// evenRank returns the i-th of n ranks, with the roundings of NumPy's linspace.
func evenRank(i, n int) float64 {
	if i == 0 || i == n-1 {
		return float64(min(i, 1))
	}
	return float64(float64(i) * (1 / float64(n-1)))
}

func buildQuantile(b *Builder) Op {
	t := b.Floats(0)
	node := b.Get("quantiles")
	q := node.Constants(column.Float64).F64
	node.Expect(len(q) > 0, "at least one number")
	knots := make([]knot, len(q))
	first := 0
	for i, x := range q {
		node.Expect(x*0 == 0 && x >= q[first], "finite numbers in rising order")
		k := &knots[i]
		k.rank = evenRank(i, len(q))
		if x > q[first] {
			knots[i-1].slope = (k.rank - knots[i-1].rank) / (x - q[i-1])
			first = i
		}
		k.tied = 0.5 * (k.rank + knots[first].rank)
	}
	normal := b.Get("distribution").Text() == "normal"
	margin := 0.0
	if normal {
		margin = 1e-7 // scikit-learn uses this both around the extremes and on the rank.
	}
	low := q[0]
	high := q[len(q)-1]
	lowest := portable.NormalQuantile(1e-7 - 0x1p-52)
	highest := portable.NormalQuantile(1 - (1e-7 - 0x1p-52))
	rankOf := func(x float64) float64 {
		var rank float64
		switch {
		case x != x:
			return x
		case x <= low && !normal || roundTo(t.Kind, x-margin) < low:
		case x == high && !normal || normal && roundTo(t.Kind, x+margin) > high:
			rank = 1
		default:
			at := 0
			for n := len(q); n > 1; n -= n >> 1 {
				step := 0
				if q[at+n>>1] <= x {
					step = 1
				}
				at += n >> 1 & -step
			}
			k := &knots[at]
			if x == q[at] {
				rank = k.tied
			} else {
				rank = k.rank
				if at+1 < len(q) {
					// The mean of the lines from both sides, as scikit-learn rounds it.
					rank = 0.5 * ((float64(k.slope*(x-q[at])) + k.rank) - (float64(k.slope*(q[at+1]-x)) - knots[at+1].rank))
				}
			}
		}
		rank = roundTo(t.Kind, rank)
		switch {
		case !normal:
			return rank
		case rank < 1e-7:
			return lowest
		case rank > 1-1e-7:
			return highest
		}
		return portable.NormalQuantile(rank)
	}
	return floatMap(t, func(dst, src []float32) {
		for i, x := range src {
			dst[i] = float32(rankOf(float64(x)))
		}
	}, func(dst, src []float64) {
		for i, x := range src {
			dst[i] = rankOf(x)
		}
	})
}

type quantileFit struct{}

type quantileLearner struct {
	accumulators.Numbers
	input string
	count int64
}

func (quantileFit) NewLearner(b *Builder) Learner {
	t := b.Floats(0)
	b.Require(0, t.Width <= 1, "one number or a list to be fitted, as all slots would share their quantiles")
	return &quantileLearner{accumulators.Numbers{KeepQuantiles: true}, b.In[0].Name, b.Option("count").Integer(2, 1<<20)}
}

func (l *quantileLearner) Add(in []*column.Column) { l.Numbers.Add(in[0]) }

func (l *quantileLearner) Learn() (json.Value, string, error) {
	if err := checkNumbers(&l.Numbers, l.input); err != nil {
		return json.Value{}, "", err
	}
	quantiles := make([]float64, max(2, min(l.count, l.Count())))
	previous := math.Inf(-1)
	for i := range quantiles {
		percent := float64(evenRank(i, len(quantiles)) * 100) // NumPy's percentile rounds by way of this.
		previous = max(previous, l.Quantile(percent/100))
		quantiles[i] = previous
	}
	return json.Members("quantiles", quantiles), "", nil
}
