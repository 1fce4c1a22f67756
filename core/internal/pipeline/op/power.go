package op

import (
	"math"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/portable"
	"github.com/skewless/skewless/core/internal/base/vector"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
)

var powerDef = &Def{
	Name: "power",
	Doc:  `Makes a skewed number more nearly normal, by the Yeo-Johnson or the Box-Cox transform. A "standardize" usually follows it.`,
	Params: []Param{
		{Name: "lambda", Type: PerSlot, Learned: true, Doc: "The exponent. Fitted by maximum likelihood, or 1 for a constant column."},
		{Name: "method", Type: Choice, Choices: []string{"yeo_johnson", "box_cox"}, Default: `"yeo_johnson"`,
			Doc: "Under box_cox a number that is not above 0 is missing."},
	},
	Build: func(b *Builder) Op {
		boxCox := b.Get("method").Text() == "box_cox"
		return b.PerSlot(func(v []float64) Op {
			lambda := v[0]
			b.Get("lambda").Expect(lambda*0 == 0, "a finite number")
			p := power{lambda: lambda, boxCox: boxCox}
			return Op{Map32: p.map32, Map64: p.map64}
		}, "lambda")
	},
	Fit: powerFit{},
}

type power struct {
	lambda float64
	boxCox bool
}

func (p power) map64(dst, src []float64) {
	if p.boxCox {
		vector.BoxCox(dst, src, p.lambda)
	} else {
		vector.YeoJohnson(dst, src, p.lambda)
	}
}

// map32 computes in float64, a block at a time.
func (p power) map32(dst, src []float32) {
	var numbers, results [64]float64
	for start := 0; start < len(src); start += len(numbers) {
		n := min(len(numbers), len(src)-start)
		vector.Widen(numbers[:n], src[start:start+n])
		p.map64(results[:n], numbers[:n])
		vector.Narrow(dst[start:], results[:n])
	}
}

type powerFit struct{}

func (powerFit) NewLearner(b *Builder) Learner {
	// The logarithm of any power must be below reach, and that of a typical one above -depth.
	boxCox := b.Get("method").Text() == "box_cox"
	reach := 300.0
	depth := 27.0
	if b.Floats(0).Kind == column.Float32 {
		reach = 40
		depth = 9
	}
	return newNumbersLearner(b, true, func(n *accumulators.Numbers) ([]float64, string) {
		bins := n.Bins()
		note := ""
		for boxCox && len(bins) > 0 && bins[0].Value <= 0 {
			bins = bins[1:]
			note = `its input has values that are not above 0, which box_cox makes missing; "yeo_johnson" takes them`
		}
		if len(bins) < 2 {
			return []float64{1}, "its input is constant, or box_cox finds nothing else above 0, so lambda is 1"
		}
		l := newLikelihood(bins, boxCox)
		lambda := l.best(reach)
		flat := 0.0 // At this lambda the transform is a logarithm.
		if bins[0].Value < 0 {
			flat = 2
		}
		if l.centre*(lambda-flat) < -depth {
			lambda = flat - depth/l.centre
			note = "the likeliest lambda would round all results to one number, so a milder one is used"
		}
		return []float64{lambda}, note
	}, "lambda")
}

// likelihood scores exponents on the distinct training values.
type likelihood struct {
	bins                    []accumulators.Bin
	logs, transformed       []float64
	count, meanLog, largest float64
	centre                  float64 // This was subtracted from the logarithms.
}

func newLikelihood(bins []accumulators.Bin, boxCox bool) *likelihood {
	l := &likelihood{bins: bins, logs: make([]float64, len(bins)), transformed: make([]float64, len(bins))}
	for i, bin := range bins {
		l.logs[i] = math.Copysign(portable.Log1p(math.Abs(bin.Value)), bin.Value)
		if boxCox {
			l.logs[i] = portable.Log(bin.Value)
		}
		l.count += float64(bin.Count)
		l.largest = max(l.largest, math.Abs(l.logs[i]))
	}
	// Values of one sign may be scaled without moving the best exponent. Centring their
	// logarithms keeps the variance from rounding to 0 under a negative one.
	l.meanLog = l.mean(l.logs)
	if bins[0].Value >= 0 || bins[len(bins)-1].Value < 0 {
		for i := range l.logs {
			l.logs[i] -= l.meanLog
		}
		l.centre = l.meanLog
		l.meanLog = 0
	}
	return l
}

func (l *likelihood) mean(values []float64) (sum float64) {
	for i, x := range values {
		sum += float64(x * float64(l.bins[i].Count))
	}
	return sum / l.count
}

// cost falls as the likelihood rises.
func (l *likelihood) cost(lambda float64) float64 {
	for i, log := range l.logs {
		if l.bins[i].Value >= 0 {
			l.transformed[i] = vector.PowerOfLog(log, lambda)
		} else {
			l.transformed[i] = -vector.PowerOfLog(-log, 2-lambda)
		}
	}
	mean := l.mean(l.transformed)
	for i, y := range l.transformed {
		l.transformed[i] = (y - mean) * (y - mean)
	}
	return portable.Log(l.mean(l.transformed)) - float64(2*(lambda-1)*l.meanLog)
}

// best searches by golden sections, as the cost is convex, among the exponents
// that keep the logarithm of every result within reach.
func (l *likelihood) best(reach float64) float64 {
	const golden = 0.3819660112501051
	bound := min(reach/l.largest, 1e9)
	near := 1 - bound
	far := 1 + bound
	best := near + float64(golden*(far-near))
	cost := l.cost(best)
	for math.Abs(far-near) > 1e-10*(1+math.Abs(best)) {
		next := best + float64(golden*(far-best))
		nextCost := l.cost(next)
		if nextCost < cost || math.IsNaN(cost) {
			near = best
			best = next
			cost = nextCost
		} else {
			far = near
			near = next
		}
	}
	return best
}
