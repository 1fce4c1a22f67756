package op

import (
	"math"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/vector"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/internal/json"
)

var bucketizeDef = &Def{
	Name: "bucketize",
	Doc:  "Gives a number the id of its range. A boundary belongs to the bucket above it.",
	Params: []Param{
		{Name: "boundaries", Type: List, Learned: true, Doc: "In rising order. They are rounded to the input's type."},
		missingIDParam,
		{Name: "flush_subnormal", Type: Flag, Default: "false", Doc: "A subnormal float32 counts as zero, as in TensorFlow."},
	},
	Build: buildBucketize,
	Fit:   bucketizeFit{},
	FitParams: []Param{
		{Name: "method", Type: Choice, Choices: []string{"quantile", "uniform"}, Default: `"quantile"`, Doc: "Buckets of equal counts, or of equal widths."},
		{Name: "buckets", Type: Integer, Default: "10", Doc: "How many to make. Repeated boundaries merge, which leaves fewer."},
	},
}

func buildBucketize(b *Builder) Op {
	t := b.In[0].Want
	node := b.Get("boundaries")
	if !t.Kind.IsInteger() || t.Kind == column.Uint64 {
		t = b.Floats(0)
	}
	edges := readBoundaries(b, t.Kind)
	for i := 1; i < edges.Rows; i++ {
		if edges.Kind.IsFloat() && edges.Float(i) < edges.Float(i-1) || edges.Kind.IsInteger() && edges.I64[i] < edges.I64[i-1] {
			node.List()[i].Fail("%s is below the boundary before it, expected them in rising order", node.Items()[i].Describe())
		}
	}
	const smallestNormal, largestSubnormal = 0x1p-126, 0x1p-126 - 0x1p-149
	for i, edge := range edges.F32 {
		if edge > -smallestNormal && edge < smallestNormal && b.Get("flush_subnormal").Flag() {
			edges.F32[i] = -largestSubnormal // This is the least number that counts as zero.
		}
	}
	missingID, buckets := readMissingID(b, int64(edges.Rows+1))
	return Op{Type: t.IDs(buckets), Elementwise: true, Label: rangeLabels(node.Value, missingID), Run: func(c *Call) {
		in := c.In[0]
		ids := c.IDs()
		sawNaN := false
		switch in.Kind {
		case column.Float32:
			sawNaN = vector.Bucketize(ids, in.F32, edges.F32)
		case column.Float64:
			sawNaN = vector.Bucketize(ids, in.F64, edges.F64)
		default:
			vector.Bucketize(ids, in.I64, edges.I64)
		}
		if sawNaN {
			markNaNs(c)
		}
		c.SetMissingIDs(missingID)
	}}
}

// readBoundaries reads the boundaries as that kind. For integers it rounds them up, because an integer is at or
// above 2.5 exactly when it is at or above 3.
func readBoundaries(b *Builder, kind column.Kind) *column.Column {
	node := b.Get("boundaries")
	edges := &column.Column{Type: column.ScalarOf(kind)}
	for _, item := range node.List() {
		if kind.IsFloat() || kind == column.Timestamp && item.Kind() == json.String {
			edges.Append(item.Constant(kind), 0)
			item.Expect(!edges.IsMissing(edges.Rows-1), "a number")
			continue
		}
		n, whole := item.Int()
		if !whole {
			n = int64(max(min(math.Ceil(item.Number()), 0x1p63-1024), -0x1p63))
		}
		edges.I64 = append(edges.I64, n)
		edges.Rows = edges.Rows + 1
	}
	return edges
}

func rangeLabels(boundaries json.Value, missingID int64) func(int64) string {
	edges := boundaries.Items()
	return func(id int64) string {
		last := int64(len(edges))
		switch {
		case id > last:
			return extraLabel(id, missingID)
		case last == 0:
			return "any"
		case id == 0:
			return "<" + edges[0].Describe()
		case id == last:
			return ">=" + edges[id-1].Describe()
		}
		return edges[id-1].Describe() + ".." + edges[id].Describe()
	}
}

type bucketizeFit struct{}

type bucketizeLearner struct {
	accumulators.Numbers
	input   string
	buckets int
	narrow  bool // The boundaries will be rounded to float32.
}

func (bucketizeFit) NewLearner(b *Builder) Learner {
	l := &bucketizeLearner{input: b.In[0].Name, buckets: int(b.Option("buckets").Integer(2, 1<<16)), narrow: b.Floats(0).Kind == column.Float32}
	l.KeepQuantiles = b.Option("method").Text() == "quantile"
	return l
}

func (l *bucketizeLearner) Add(in []*column.Column) { l.Numbers.Add(in[0]) }

func (l *bucketizeLearner) Learn() (params json.Value, note string, err error) {
	if err := checkNumbers(&l.Numbers, l.input); err != nil {
		return json.Value{}, "", err
	}
	var edges []json.Value
	previous := l.Min() // A boundary at the minimum would only make an empty bucket.
	for i := 1; i < l.buckets; i++ {
		edge := l.Min() + float64(float64(i)*((l.Max()-l.Min())/float64(l.buckets)))
		if l.KeepQuantiles {
			edge = l.Quantile(float64(i) / float64(l.buckets))
		}
		value := json.Of(edge)
		if l.narrow {
			value = json.Of(float32(edge))
			edge = float64(float32(edge))
		}
		if edge > previous {
			edges = append(edges, value)
			previous = edge
		}
	}
	if len(edges)+1 < l.buckets {
		note = fault.Sprintf("repeated boundaries were merged, leaving %d of %d buckets", len(edges)+1, l.buckets)
	}
	return json.Members("boundaries", edges), note, nil
}
