package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/gather"
	"github.com/skewless/skewless/internal/raw"
)

var keepParam = Param{Name: "keep", Type: Choice, Choices: []string{"first", "last"}, Default: `"first"`, Doc: "Which values of a longer list are kept."}

var padDef = &Def{
	Name: "pad",
	Doc:  "Makes a list a vector, by padding or cutting it.",
	Params: []Param{
		{Name: "length", Type: Integer, Required: true, Doc: "The vector's width."},
		{Name: "value", Doc: "What fills a shorter list; by default a missing value. An id past the others adds buckets up to it."},
		{Name: "at", Type: Choice, Choices: []string{"end", "start"}, Default: `"end"`, Doc: "Where the padding goes."},
		keepParam,
	},
	Build: func(b *Builder) Op { return buildResize(b, true) },
}

var cutDef = &Def{
	Name:   "cut",
	Doc:    "Shortens a list that is too long.",
	Params: []Param{{Name: "length", Type: Integer, Required: true, Doc: "The most values of a row."}, keepParam},
	Build:  func(b *Builder) Op { return buildResize(b, false) },
}

var chainDef = &Def{
	Name:  "chain",
	Doc:   "Makes one list of all the values of its inputs, which are of one type.",
	Many:  true,
	Build: buildChain,
}

// picks is the state of a kernel whose result is runs of its inputs' values. A loop over each run would end on a branch
// that cannot be predicted. So a run records only how the distance from a result's place to its source's changes where
// it starts, and one final loop sums those changes into indexes.
type picks struct {
	joined column.Column
	index  []int32 // The changes of distance, which end turns into indexes.
}

// cursor holds how many values have been picked, and the distance from the last one to its source.
type cursor struct{ size, distance int }

func (p *picks) begin(most int) { clear(raw.Resize(&p.index, most+1)) }

// run picks n values from start on.
func (p *picks) run(at cursor, start, n int) cursor {
	p.index[at.size] += int32(start - at.size - at.distance)
	return cursor{at.size + n, start - at.size}
}

// end copies the picked values to out. A pick whose source is negative takes the value at filler.
func (p *picks) end(out, from *column.Column, at cursor, filler int32) {
	index := p.index[:at.size]
	distance := int32(0)
	for i, change := range index {
		distance += change
		place := int32(i) + distance
		if place < 0 {
			place = filler
		}
		index[i] = place
	}
	gather.Take(out, from, index)
}

// lesser is min with no branch. Go compiles min to one where the result leads to an address, as a run's length does.
func lesser(a, b int) int {
	difference := int64(a - b)
	return b + int(difference&(difference>>63))
}

func buildResize(b *Builder, pads bool) Op {
	t := b.In[0].Want
	length := int(b.Get("length").Integer(1, 1<<20))
	keepsLast := b.Get("keep").Text() == "last"
	padsStart := b.Get("at").Text() == "start"
	labelled := t.Buckets
	var value *column.Column
	if given := b.Get("value"); given.Exists() {
		value = given.Constant(t.Kind)
		if t.ID {
			t = t.IDs(max(t.Buckets, given.Integer(-1, 1<<62)+1))
		}
	}
	t.Layout = column.List
	t.Width = 0
	if pads {
		t.Layout = column.Vector
		t.Width = length
	}
	op := Op{Type: t, Run: func(c *Call) {
		s := Scratch[picks](c)
		in := c.In[0]
		filler := int32(-1)
		c.Allow(0, 0, in.Rows*t.Width)
		s.begin(max(in.Len(), in.Rows*t.Width))
		from := in
		if value != nil {
			gather.Join(&s.joined, in, value)
			from = &s.joined
			filler = int32(in.Len())
		}
		var splits []int32
		if !pads {
			splits = raw.Resize(&c.Out.Splits, in.Rows+1)
		}
		var at cursor
		for row := range in.Rows {
			start, end := in.Row(row)
			kept := lesser(end-start, length)
			if keepsLast {
				start = end - kept
			}
			if padsStart {
				at = s.run(at, -length, length-kept)
			}
			at = s.run(at, start, kept)
			if !pads {
				splits[row+1] = int32(at.size)
			} else if !padsStart {
				at = s.run(at, -length, length-kept)
			}
		}
		s.end(&c.Out, from, at, filler)
	}}
	if label := b.In[0].Label; t.ID && label != nil {
		op.Label = func(id int64) string {
			if id >= labelled {
				return extraLabel(id, -1)
			}
			return label(id)
		}
	}
	return op
}

func buildChain(b *Builder) Op {
	t := b.In[0].Want
	for i, in := range b.In {
		b.Require(i, in.Type.Kind == t.Kind && in.Type.ID == t.ID, "values of the type of its first input")
		t.Buckets = max(t.Buckets, in.Type.Buckets)
	}
	t.Layout = column.List
	t.Width = 0
	return Op{Type: t, Run: func(c *Call) {
		s := Scratch[picks](c)
		splits := raw.Resize(&c.Out.Splits, c.Out.Rows+1)
		size := 0
		for _, in := range c.In {
			size += in.Len()
		}
		c.Allow(0, 0, size)
		s.begin(size)
		var at cursor
		for row := range c.Out.Rows {
			offset := 0
			for _, in := range c.In {
				start, end := in.Row(row)
				at = s.run(at, offset+start, end-start)
				offset += in.Len()
			}
			splits[row+1] = int32(at.size)
		}
		gather.Join(&s.joined, c.In...)
		s.end(&c.Out, &s.joined, at, -1)
	}}
}
