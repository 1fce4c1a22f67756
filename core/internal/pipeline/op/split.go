package op

import (
	"math"
	"unicode/utf8"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/base/text"
	"github.com/skewless/skewless/internal/raw"
)

var splitDef = &Def{
	Name: "split",
	Doc:  "Splits a row's text, or all its texts, into one list of tokens. Missing text has none.",
	Params: []Param{
		{Name: "by", Type: Choice, Choices: []string{"whitespace", "unicode_whitespace", "words", "characters"}, Default: `"whitespace"`,
			Doc: "At ASCII white space, as Keras does; at any white space; into runs of letters, digits and underscores; or into code points."},
		{Name: "separator", Type: Text, Doc: "Splits at this text instead."},
		{Name: "min_length", Type: Integer, Default: "1", Doc: `Tokens with fewer code points are dropped. With "words", 2 gives scikit-learn's tokens.`},
		{Name: "stop_words", Type: List, Doc: "These tokens are dropped."},
	},
	Build: buildSplit,
}

func buildSplit(b *Builder) Op {
	requireText(b)
	split := text.AtASCIISpace
	switch b.Get("by").Text() {
	case "unicode_whitespace":
		split = text.AtSpace()
	case "words":
		split = text.Words()
	case "characters":
		split = text.Characters
	}
	shortest := int(b.Get("min_length").Integer(0, math.MaxInt32))
	filters := shortest > 1
	if separator := b.Get("separator"); separator.Exists() {
		separator.Expect(separator.Text() != "" && !b.Fields.Get("by").Exists(), `some text, and no "by"`)
		split = text.At(separator.Text())
		filters = true
	}
	var stop *hashtable.Values
	if words := b.Get("stop_words"); words.Exists() {
		stop, _ = hashtable.NewValues(words.Constants(column.String))
	}
	return Op{Type: column.ListOf(column.String), Run: func(c *Call) {
		in := c.In[0]
		out := &c.Out
		tokens := out.Spans[:0]
		splits := raw.Resize(&out.Splits, out.Rows+1)
		for row := range out.Rows {
			before := len(tokens)
			for i, end := in.Row(row); i < end; i++ {
				if !in.IsMissing(i) {
					tokens = split(tokens, in.Text, in.Spans[i], before+c.Limits.IDsPerRow)
				}
			}
			c.Allow(row, len(tokens)-before, before)
			all := tokens[before:]
			if filters || stop != nil {
				tokens = tokens[:before]
				for _, at := range all {
					token := in.Text[at.Start:at.End]
					if hasLength(token, shortest) && (stop == nil || stop.Strings().Find(token) < 0) {
						tokens = append(tokens, at)
					}
				}
			}
			splits[row+1] = int32(len(tokens))
		}
		out.Spans = tokens
		out.Text = in.Text
	}}
}

// hasLength reports whether text has at least n code points.
func hasLength(text []byte, n int) bool {
	for i := 0; i < len(text) && n > 0; i++ {
		if utf8.RuneStart(text[i]) {
			n--
		}
	}
	return n == 0
}
