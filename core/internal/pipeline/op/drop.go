package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/gather"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/internal/raw"
)

var dropDef = &Def{
	Name:   "drop",
	Doc:    "Makes a list of a row's values, without those that are missing or are listed, such as padding.",
	Params: []Param{{Name: "values", Type: List, Default: "[]", Doc: "The values to leave out."}},
	Build: func(b *Builder) Op {
		t := b.In[0].Want
		dropped, _ := hashtable.NewValues(b.Get("values").Constants(t.Kind))
		t.Layout = column.List
		t.Width = 0
		return Op{Type: t, Label: b.In[0].Label, Run: func(c *Call) {
			s := Scratch[picks](c)
			in := c.In[0]
			found := raw.Resize(&s.joined.I64, in.Len())
			dropped.FindAll(found, in)
			for i := 0; i < len(found) && (len(in.Missing) > 0 || t.Kind.IsFloat()); i++ {
				if in.IsMissing(i) {
					found[i] = 0
				}
			}
			// A value is kept if it was not found, which is marked by -1. The loop has no branch: it always writes the
			// index, and advances only for a kept value. found[i] then becomes the count of values kept up to i.
			index := raw.Resize(&s.index, len(found))
			kept := int64(0)
			for i, at := range found {
				index[kept] = int32(i)
				kept -= at >> 63
				found[i] = kept
			}
			splits := raw.Resize(&c.Out.Splits, in.Rows+1)
			for row := range in.Rows {
				splits[row+1] = 0
				if _, end := in.Row(row); end > 0 {
					splits[row+1] = int32(found[end-1])
				}
			}
			gather.Take(&c.Out, in, index[:kept])
		}}
	},
}
