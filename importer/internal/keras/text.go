package keras

import (
	"strings"

	"github.com/skewless/skewless/internal/json"
)

func (m *importer) textVectorization(l *layer, in value) value {
	m.require(l, in, in.Kind == "string", "strings")
	tokens := m.tokens(l, m.standardize(l, in))
	length, fixed := l.params.Get("output_sequence_length").Int()
	if !fixed || l.mode() != "int" {
		return m.encode(l, m.index(idsName(l), l, tokens, 1, json.Of("")))
	}
	ids := m.index(l.feature+"_ids", l, tokens, 1, json.Of(""))
	if ids.IsScalar() {
		ids.name = m.Feature(l.feature+"_list", "drop", "input", ids.name)
	}
	ids.name = m.Feature(l.feature, "pad", "input", ids.name, "length", length, "value", 0)
	ids.List = false
	ids.Width = int(length)
	return ids
}

func (m *importer) standardize(l *layer, text value) value {
	how := l.params.Get("standardize")
	switch how.Text() {
	case "lower", "strip_punctuation", "lower_and_strip_punctuation":
		text.name = m.Feature(text.name+"_clean", "clean_text", "input", text.name, "lower", json.If(strings.HasPrefix(how.Text(), "lower"), "ascii"),
			"strip_punctuation", json.If(strings.HasSuffix(how.Text(), "punctuation"), true))
	default:
		if how.Exists() {
			m.refuse(l, `Import it with none, then add a "clean_text" feature.`, "its standardize is Python code")
		}
	}
	return text
}

var splitters = map[string]string{"whitespace": "whitespace", "character": "characters"}

func (m *importer) tokens(l *layer, text value) value {
	if how := l.params.Get("split"); how.Exists() {
		if splitters[how.Text()] == "" {
			m.refuse(l, `Import it with "whitespace", then edit its "split" feature.`, "its split is Python code")
		}
		m.require(l, text, text.IsScalar(), "one string a row")
		text.name = m.Feature(text.name+"_tokens", "split", "input", text.name, "by", splitters[how.Text()])
		text.List = true
		text.Width = 0
	}
	sizes := l.params.Get("ngrams")
	if longest, ok := sizes.Int(); ok {
		var all []int64
		for size := range min(longest, 1000) { // The op refuses far fewer, and says so.
			all = append(all, size+1)
		}
		sizes = json.Of(all)
	}
	if sizes.Exists() && sizes.String() != "[1]" {
		if !text.List {
			text.name = m.Feature(text.name+"_list", "drop", "input", text.name)
		}
		text.name = m.Feature(text.name+"_ngrams", "ngrams", "input", text.name, "sizes", sizes)
		text.List = true
		text.Width = 0
	}
	return text
}
