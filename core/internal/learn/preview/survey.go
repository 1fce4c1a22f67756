package preview

import (
	"slices"
	"strings"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/core/internal/learn/profile"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

const (
	widest   = 256 // Wider vectors are not surveyed.
	mostBars = 24
	// distinct is how many values of a node are told apart, which is plenty for a picture.
	distinct = 1 << 14
)

// Survey gathers the distribution of each input and feature over the valid rows of one batch.
// It leaves out wide vectors and those that only join others, whose parts it covers.
type Survey struct {
	observer
	tallies       []tally
	rows, skipped int
	score         *score // nil without a model and a label
}

type tally struct {
	values, missing, unknown int64
	isCategory               bool

	numbers accumulators.Numbers
	counts  accumulators.Counts
	slots   []int64 // For each slot of a sparse vector, it counts the rows in which that is not zero.
	source  int     // the index of the node whose values this one gives ids to, or -1

	valid, slot column.Column // scratch
}

// New returns a survey of a pipeline.
func New(p *graph.Pipeline) *Survey {
	probabilities := p.Node("probabilities")
	chooses := func(n *graph.Node) bool {
		// A model's reasons cost far more than its predictions, and are shown for one row alone.
		return n == probabilities || !n.Op.Joins && n.Type.Width <= widest && n.Name != "reasons"
	}
	return &Survey{observer: observer{pipeline: p, chooses: chooses}}
}

func (s *Survey) start() {
	s.tallies = make([]tally, len(s.nodes))
	s.score = newScore(s.pipeline, s.nodes)
	for i, n := range s.nodes {
		t := &s.tallies[i]
		t.numbers.KeepQuantiles = true
		t.numbers.Limit = distinct
		t.counts.Limit = distinct
		t.source = -1
		t.isCategory = isCategory(n)
		if n.Type.Layout == column.Sparse {
			t.slots = make([]int64, n.Type.Width)
		}
		if n.Type.ID && n.Op.Elementwise {
			t.source = slices.Index(s.nodes, n.Parents[0])
		}
	}
}

// Consume implements [batch.Consumer].
func (s *Survey) Consume(chunk *batch.Chunk) error {
	if err := s.run.Consume(chunk); err != nil || chunk.Rows == 0 {
		return err
	}
	if s.tallies == nil {
		s.start()
	}
	invalid := s.run.Invalid()
	s.rows += chunk.Rows
	for _, bad := range invalid {
		if bad {
			s.rows--
			s.skipped++
		}
	}
	columns := make([]*column.Column, len(s.nodes))
	for i := range columns {
		columns[i] = s.tallies[i].validRows(s.run.Column(i), invalid)
	}
	for i, c := range columns {
		t := &s.tallies[i]
		if c.Width == 2 && s.nodes[i].Name == "probabilities" {
			c = t.secondSlot(c)
		}
		t.add(c)
		if t.source >= 0 {
			t.countDropped(c, columns[t.source])
		}
	}
	if s.score != nil {
		s.score.add(columns)
	}
	return nil
}

func (t *tally) validRows(c *column.Column, invalid []bool) *column.Column {
	if len(invalid) == 0 {
		return c
	}
	t.valid.Type = c.Type
	t.valid.Reset()
	for row, bad := range invalid {
		if !bad {
			t.valid.Append(c, row)
		}
	}
	return &t.valid
}

// secondSlot returns the probabilities of a binary model's second class. Those of both would make a histogram that mirrors itself.
func (t *tally) secondSlot(c *column.Column) *column.Column {
	t.slot.Type = column.ScalarOf(column.Float64)
	t.slot.Rows = c.Rows
	for row := range raw.Resize(&t.slot.F64, c.Rows) {
		t.slot.F64[row] = numberAt(c, 2*row+1)
	}
	return &t.slot
}

// isCategory reports whether a node's values are counted one by one. A prediction that is an integer is a class.
func isCategory(n *graph.Node) bool {
	t := n.Type
	return t.ID || t.Kind == column.String || t.Kind == column.Bool || n.Name == "prediction" && t.Kind.IsInteger()
}

func (t *tally) add(c *column.Column) {
	if t.slots != nil {
		for row := range c.Rows {
			for slot := range t.slots {
				if c.Float(row*c.Width+slot) != 0 {
					t.slots[slot]++
				}
			}
		}
		t.values += int64(c.Rows)
		return
	}
	t.values += int64(c.Len())
	for i := range c.Len() {
		if isMissing(c, i) {
			t.missing++
		}
	}
	if t.isCategory {
		t.counts.Add(c)
	} else {
		t.numbers.Add(c)
	}
}

// countDropped counts as unknown, and not as missing, the values that were there and got no id.
func (t *tally) countDropped(ids, source *column.Column) {
	for i, id := range ids.I64 {
		if id < 0 && !isMissing(source, i) {
			t.missing--
			t.unknown++
		}
	}
}

// JSON returns the figures: of numbers a histogram, and of categories or slots the bars of the most common.
func (s *Survey) JSON() json.Value {
	var nodes []json.Value
	for i := range s.tallies {
		n := s.nodes[i]
		t := &s.tallies[i]
		var figures json.Value
		switch {
		case t.slots != nil:
			figures = t.slotBars(n)
		case t.isCategory:
			figures = t.categoryBars(n)
		default:
			figures = t.histogram(n)
		}
		nodes = append(nodes, figures.With("name", n.Name).With("count", t.values).With("missing", t.missing))
	}
	reply := json.Members("rows", s.rows, "skipped", s.skipped, "nodes", nodes)
	if s.score != nil {
		reply = reply.With("score", s.score.json(s.nodes))
	}
	return reply
}

func (t *tally) histogram(n *graph.Node) json.Value {
	x := &t.numbers
	if x.Count() == 0 {
		return json.Members()
	}
	edges := profile.Edges(x.Min(), x.Max(), n.Type.Kind.IsInteger())
	return json.Members("numbers", json.Members("min", x.Min(), "max", x.Max(), "mean", x.Mean(), "std", x.Std(),
		"histogram", json.Members("edges", edges, "counts", profile.Tally(x.Bins(), edges))))
}

func (t *tally) categoryBars(n *graph.Node) json.Value {
	top := t.counts.Top(1, 0)
	top.Values.Kind = n.Type.Kind
	top.Values.ID = n.Type.ID
	unknown := t.unknown
	bars := []json.Value{}
	// A few ids are shown in their own order, which for buckets is that of their ranges.
	byID := n.Type.ID && n.Type.Buckets <= mostBars
	if byID {
		bars = make([]json.Value, n.Type.Buckets)
	}
	for i, count := range top.Counts {
		name := label(n, top.Values, i)
		if strings.HasPrefix(name, "(unknown") {
			unknown += count
		}
		if isMissing(top.Values, i) || !byID && len(bars) == mostBars {
			continue
		}
		bar := json.Members("value", spec.ValueOf(top.Values, i), "label", json.If(name != "", name), "count", count)
		if byID {
			bars[top.Values.I64[i]] = bar
		} else {
			bars = append(bars, bar)
		}
	}
	bars = slices.DeleteFunc(bars, func(bar json.Value) bool { return !bar.Exists() })
	return json.Members("frequent", bars, "distinct", t.counts.Distinct(), "unknown", json.If(n.Type.ID, unknown))
}

func (t *tally) slotBars(n *graph.Node) json.Value {
	bars := []json.Value{}
	for slot, count := range t.slots {
		if count > 0 && len(bars) < mostBars {
			bar := json.Members("value", slot)
			if n.Op.Label != nil {
				bar = bar.With("label", n.Op.Label(int64(slot)))
			}
			bars = append(bars, bar.With("count", count))
		}
	}
	return json.Members("frequent", bars)
}
