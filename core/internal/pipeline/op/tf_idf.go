package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/matrix"
	"github.com/skewless/skewless/core/internal/base/portable"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/internal/json"
)

var tfIdfDef = &Def{
	Name: "tf_idf",
	Doc:  `Counts a row's ids, or takes a vector of counts, and multiplies each slot by its weight. A "normalize" often follows it.`,
	Params: []Param{
		{Name: "weights", Type: PerSlot, Learned: true, Doc: "Fitted as each slot's inverse document frequency."},
		{Name: "counts", Type: Choice, Choices: []string{"plain", "binary", "log"}, Default: `"plain"`,
			Doc: "What stands for a count that is not 0: itself, 1, or 1 + ln(count)."},
		floatTypeParam,
	},
	Build: func(b *Builder) Op {
		return weighSlots(b, "weights", readFloatType(b), counting(b.Get("counts").Choice("plain", "binary", "log")))
	},
	Fit: tfIdfFit{},
	FitParams: []Param{
		{Name: "method", Type: Choice, Choices: []string{"smooth", "unsmoothed", "keras"}, Default: `"smooth"`,
			Doc: "For a slot that is used in d of n rows: 1 + ln((1+n) / (1+d)), 1 + ln(n / d), or ln(1 + n / (1+d)). With keras, slot 0 is for unknown values, and takes the mean of the others."},
	},
}

type counting int

const (
	plainCounts counting = iota
	binaryCounts
	logCounts
)

// countedWidth returns the slots of the first input, which is ids or a vector.
func countedWidth(b *Builder) int {
	t := b.KeepSparse(0)
	if t.ID {
		b.Require(0, t.Buckets <= 1<<24, "at most 16777216 ids")
		return int(t.Buckets)
	}
	b.Require(0, t.Layout != column.List && t.Kind != column.String, "ids, or a vector of counts")
	return t.Width
}

// slotCounts finds the slots that each row uses, and their counts.
type slotCounts struct {
	ids   column.Column
	parts [1]*column.Column
	order []uint64
}

// gather fills out, which is Sparse and has its rows set.
func (s *slotCounts) gather(out, in *column.Column) {
	s.parts[0] = in
	if in.ID {
		s.ids.Type = out.Type
		s.ids.Rows = in.Rows
		s.ids.I64 = in.I64
		s.ids.Splits = in.Splits
		s.parts[0] = &s.ids
	}
	matrix.Compress(out, s.parts[:], &s.order)
}

// weighSlots returns the op that multiplies slots by a PerSlot parameter, and touches only those that are not 0.
func weighSlots(b *Builder, param string, kind column.Kind, counts counting) Op {
	width := countedWidth(b)
	node := b.Get(param)
	weights := node.Constants(column.Float64).F64
	mask := int64(-1)
	if len(weights) == 1 {
		mask = 0
	} else if len(weights) != width {
		node.Fail("this has %d numbers, but %q is %s", len(weights), b.In[0].Name, b.In[0].Type)
	}
	for i, w := range weights {
		weights[i] = roundTo(kind, w)
		node.Expect(weights[i]*0 == 0, "finite numbers")
	}
	return Op{Type: column.Type{Kind: kind, Layout: column.Sparse, Width: width}, Label: b.In[0].Label, Run: func(c *Call) {
		out := &c.Out
		out.Kind = column.Float64
		Scratch[slotCounts](c).gather(out, c.In[0])
		for i, x := range out.F64 {
			if counts == binaryCounts && x == x {
				x = 1
			} else if counts == logCounts && x != 1 {
				x = roundTo(kind, roundTo(kind, portable.Log(x))+1)
			}
			out.F64[i] = x * weights[out.I64[i]&mask]
		}
		out.Kind = kind
		narrow(out)
	}}
}

type tfIdfFit struct{}

type tfIdfLearner struct {
	rows   int64
	using  []int64 // How many rows use each slot.
	method string

	scratch slotCounts
	counted column.Column
}

func (tfIdfFit) NewLearner(b *Builder) Learner {
	l := &tfIdfLearner{using: make([]int64, countedWidth(b)), method: b.Option("method").Text()}
	l.counted.Type = column.Type{Kind: column.Float64, Layout: column.Sparse, Width: len(l.using)}
	return l
}

func (l *tfIdfLearner) Add(in []*column.Column) {
	l.counted.Rows = in[0].Rows
	l.rows += int64(in[0].Rows)
	l.scratch.gather(&l.counted, in[0])
	for i, slot := range l.counted.I64 {
		if !l.counted.IsMissing(i) {
			l.using[slot]++
		}
	}
}

func (l *tfIdfLearner) AppendState(dst []byte) []byte {
	dst = accumulators.AppendUint(dst, uint64(l.rows))
	for _, n := range l.using {
		dst = accumulators.AppendUint(dst, uint64(n))
	}
	return dst
}

func (l *tfIdfLearner) MergeState(state []byte) error {
	r := accumulators.Reader{Rest: state}
	l.rows += r.Count(1 << 52)
	for i := range l.using {
		l.using[i] += r.Count(1 << 52)
	}
	return r.Close()
}

func (l *tfIdfLearner) Learn() (json.Value, string, error) {
	weights := make([]float64, len(l.using))
	n := float64(l.rows)
	for i, using := range l.using {
		d := float64(using)
		switch l.method {
		case "smooth":
			weights[i] = portable.Log((n+1)/(d+1)) + 1
		case "unsmoothed":
			weights[i] = portable.Log(n/max(d, 1)) + 1 // A slot that no row uses would otherwise weigh infinitely.
		default:
			weights[i] = portable.Log(1 + n/(1+d))
		}
	}
	if l.method == "keras" && len(weights) > 1 {
		sum := 0.0
		for _, w := range weights[1:] {
			sum += w
		}
		weights[0] = sum / float64(len(weights)-1)
	}
	return json.Members("weights", weights), "", nil
}
