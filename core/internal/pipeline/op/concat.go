package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/matrix"
)

var concatDef = &Def{
	Name: "concat",
	Doc:  "Joins numbers and vectors side by side into a row-major matrix.",
	Many: true,
	Params: []Param{
		{Name: "type", Type: Choice, Choices: []string{"float32", "float64"}, Doc: "By default float32, or integers if every input is an id."},
	},
	Build: buildConcat,
}

func buildConcat(b *Builder) Op {
	width := 0
	buckets := int64(0)
	allIDs := true
	for i := range b.In {
		t := b.KeepSparse(i)
		b.Require(i, t.Kind != column.String, `numbers; put a "lookup" or a "hash" before it`)
		b.Require(i, t.Layout != column.List, `a fixed width; put a "one_hot" or an "embed" before it`)
		width = width + t.Width
		buckets = max(buckets, t.Buckets)
		allIDs = allIDs && t.ID
	}
	if width > MaxWidth {
		b.Get("inputs").Fail("these have %d slots, expected at most %d", width, MaxWidth)
	}
	t := column.VectorOf(column.Kind(max(0, b.Get("type").Choice(column.KindNames...))), width)
	if allIDs && !b.Get("type").Exists() {
		t = t.IDs(buckets)
		for _, in := range b.In {
			t.Kind = max(t.Kind, in.Type.Kind)
		}
	}
	return Op{Type: t, Joins: true, Run: func(c *Call) { matrix.Join(&c.Out, c.In) }}
}
