package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/text"
	"github.com/skewless/skewless/internal/raw"
)

var textModes = []string{"ascii", "unicode"}

var cleanTextDef = &Def{
	Name: "clean_text",
	Doc:  "Cleans text, by the steps asked for and in this order. No step depends on a locale.",
	Params: []Param{
		{Name: "lower", Type: Choice, Choices: textModes, Doc: "Lowers the case of A to Z alone, as Keras does, or of all letters, as Python does."},
		{Name: "strip_accents", Type: Choice, Choices: textModes,
			Doc: `Decomposes characters (NFKD), then drops all that is not ASCII or, for "unicode", only combining marks, as scikit-learn does.`},
		{Name: "strip_punctuation", Type: Flag, Default: "false", Doc: "Deletes ASCII punctuation, leaving no space."},
		{Name: "trim", Type: Flag, Default: "false", Doc: "Removes white space at both ends. Text with nothing left is missing."},
	},
	Build: func(b *Builder) Op {
		mode := func(name string) text.Mode { return text.Mode(b.Get(name).Choice(textModes...) + 1) }
		cleaner := text.NewCleaner(mode("lower"), mode("strip_accents"), b.Get("strip_punctuation").Flag())
		trim := b.Get("trim").Flag()
		return Op{Type: requireText(b), Run: func(c *Call) {
			in := c.In[0]
			out := &c.Out
			all := out.Text[:0]
			out.Splits = in.Splits
			out.Missing = append(out.Missing[:0], in.Missing...)
			for i := range raw.Resize(&out.Spans, in.Len()) {
				start := len(all)
				all = cleaner.Append(all, in.Bytes(i))
				c.Allow(0, 0, len(all)/8)
				from := 0
				to := len(all) - start
				if trim {
					from, to = text.Trim(all[start:])
					if from == to {
						out.MarkMissing(i, len(out.Spans))
					}
				}
				out.Spans[i] = column.Span{Start: uint32(start + from), End: uint32(start + to)}
			}
			out.Text = all
		}}
	},
}

func requireText(b *Builder) column.Type {
	b.Require(0, b.In[0].Type.Kind == column.String, "text")
	return b.In[0].Want
}
