package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/text"
	"github.com/skewless/skewless/internal/raw"
)

var sizesParam = Param{Name: "sizes", Type: List, Required: true, Doc: "The values of n, each from 1 to 64. N-grams come grouped by size, in this order."}

var ngramsDef = &Def{
	Name:   "ngrams",
	Doc:    "Joins each run of n tokens of a list into one.",
	Params: []Param{sizesParam, {Name: "separator", Type: Text, Default: `" "`, Doc: "What stands between the tokens."}},
	Build: func(b *Builder) Op {
		b.Require(0, requireText(b).Layout != column.Scalar, `a list of tokens; put a "split" before it`)
		separator := b.Get("separator").Text()
		return buildNgrams(b, func(g *ngrams, in *column.Column, start, end int) {
			all := g.Out.Text
			units := g.units[:0]
			g.Allow(g.row, 0, (len(all)+(end-start)*len(separator))/8)
			for i := start; i < end; i++ {
				if !in.IsMissing(i) {
					from := len(all)
					all = append(all, in.Bytes(i)...)
					units = append(units, column.Span{Start: uint32(from), End: uint32(len(all))})
					if len(separator) == 1 {
						all = append(all, separator[0]) // One byte is appended without a call.
					} else {
						all = append(all, separator...)
					}
				}
			}
			g.Out.Text = all
			g.units = units
			g.add(false)
		})
	},
}

var charNgramsDef = &Def{
	Name: "char_ngrams",
	Doc:  "Lists each run of n code points of a text, as scikit-learn does: two or more white space characters count as one space.",
	Params: []Param{sizesParam, {Name: "within_words", Type: Flag, Default: "false",
		Doc: "Takes each word by itself, with a space on each side. A size that covers it gives it whole, and is the last."}},
	Build: func(b *Builder) Op {
		requireText(b)
		within := b.Get("within_words").Flag()
		words := text.AtSpace()
		return buildNgrams(b, func(g *ngrams, in *column.Column, start, end int) {
			for i, most := start, g.Limits.IDsPerRow; i < end; i++ {
				g.words = append(g.words[:0], in.Spans[i])
				if within {
					g.words = words(g.words[:0], in.Text, in.Spans[i], most)
				}
				for _, at := range g.words {
					from := len(g.Out.Text)
					all := g.Out.Text
					word := in.Text[at.Start:at.End]
					if within {
						all = append(append(append(all, ' '), word...), ' ')
					} else {
						all = text.AppendCollapsed(all, word)
					}
					g.Out.Text, g.units = all, text.Characters(g.units[:0], all, column.Span{Start: uint32(from), End: uint32(len(all))}, most+maxNgram)
					g.add(within)
				}
			}
		})
	},
}

const maxNgram = 64

// ngrams is a kernel's state. A row's units are written to the result's text once, and its n-grams are overlapping spans of that.
type ngrams struct {
	*Call
	sizes        []int
	units, words []column.Span
	row, bytes   int
}

func buildNgrams(b *Builder, addRow func(g *ngrams, in *column.Column, start, end int)) Op {
	var sizes []int
	for _, size := range b.Get("sizes").List() {
		sizes = append(sizes, int(size.Integer(1, maxNgram)))
	}
	b.Get("sizes").Expect(len(sizes) > 0 && len(sizes) <= maxNgram, "a list of 1 to 64 sizes")
	return Op{Type: column.ListOf(column.String), Run: func(c *Call) {
		g := Scratch[ngrams](c)
		out := &c.Out
		g.Call = c
		g.sizes = sizes
		g.bytes = 0
		out.Spans = out.Spans[:0]
		out.Text = out.Text[:0]
		splits := raw.Resize(&out.Splits, out.Rows+1)
		for g.row = 0; g.row < out.Rows; g.row++ {
			start, end := c.In[0].Row(g.row)
			addRow(g, c.In[0], start, end)
			splits[g.row+1] = int32(len(out.Spans))
		}
	}}
}

// add appends the n-grams of the units. If whole, the first size that covers them all gives them once, and is the last.
func (g *ngrams) add(whole bool) {
	spans := g.Out.Spans
	units := g.units
	before := int(g.Out.Splits[g.row])
	for _, n := range g.sizes {
		if whole {
			n = min(n, len(units))
		}
		if n > len(units) {
			continue
		}
		g.bytes += n * int(units[len(units)-1].End-units[0].Start)
		g.Allow(g.row, len(spans)-before+len(units)-n+1, before+g.bytes/8)
		for i, last := range units[n-1:] {
			spans = append(spans, column.Span{Start: units[i].Start, End: last.End})
		}
		if whole && n == len(units) {
			break
		}
	}
	g.Out.Spans = spans
}
