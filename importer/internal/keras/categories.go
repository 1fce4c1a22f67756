package keras

import (
	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// idsName names a layer's ids. The layer's own name is kept for its last feature.
func idsName(l *layer) string {
	if l.mode() == "int" {
		return l.feature
	}
	return l.feature + "_ids"
}

// encode applies a layer's output mode to its ids.
func (m *importer) encode(l *layer, ids value) value {
	width := ids.buckets
	if l.params.Get("pad_to_max_tokens").True() && l.mode() != "int" {
		width = m.count(l, "max_tokens")
	}
	switch l.mode() {
	case "int":
		return ids
	case "one_hot":
		m.require(l, ids, !ids.List, "a fixed width")
		if ids.Width > 1 {
			if width > ids.buckets {
				ids.name = m.Feature(l.feature+"_padded", "identity", "input", ids.name, "buckets", width, "unknown_id", -1)
			}
			width *= int64(ids.Width)
			ids = ids.ids(m.Feature(l.feature+"_slots", "slot_ids", "input", ids.name), width)
		}
		return m.oneHot(l.feature, ids, l.mode(), width)
	case "multi_hot", "count":
		return m.oneHot(l.feature, ids, l.mode(), width)
	case "tf_idf":
		return m.tfIDF(l, ids, width)
	}
	m.refuse(l, "Use int, one_hot, multi_hot, count or tf_idf.", "its output_mode is %q", l.mode())
	return value{}
}

func (m *importer) oneHot(name string, ids value, mode string, width int64) value {
	name = m.Feature(name, "one_hot", "input", ids.name, "counts", json.If(mode == "count", true), "width", json.If(width != ids.buckets, width))
	return value{Type: draft.Type{Kind: "float32", Width: int(width)}, name: name, finite: true}
}

func (m *importer) tfIDF(l *layer, ids value, width int64) value {
	weights := l.fitted.Get("idf_weights")
	if int64(weights.Len()) != width {
		m.refuse(l, "Call adapt before exporting it.", "it has %d idf_weights for %d slots", weights.Len(), width)
	}
	out := value{Type: draft.Type{Kind: "float32", Width: int(width)}, name: ids.name, finite: true}
	if width != ids.buckets {
		out = m.oneHot(l.feature+"_counts", ids, "count", width)
	}
	adapted := !l.params.Get("idf_weights").Exists()
	out.name = m.Feature(l.feature, "tf_idf", "input", out.name, "fit", json.If(adapted, json.Members("method", "keras")), "weights", weights)
	return out
}

// salt spells a layer's salt as two numbers.
func salt(l *layer) json.Value {
	v := l.params.Get("salt")
	if v.Kind() == json.Number {
		v = json.List(v, v)
	}
	return draft.Portable(v)
}

func (m *importer) hashing(l *layer, in value) value {
	buckets := m.count(l, "num_bins")
	if in.Kind == "bool" { // Keras hashes their text.
		in.name = m.Feature(in.name+"_text", "expr", "expr", "where("+core.NameInExpression(in.name)+", 'true', 'false')")
	}
	name := m.Feature(idsName(l), "hash", "input", in.name, "buckets", buckets, "salt", salt(l),
		"mask", draft.Portable(l.params.Get("mask_value")), "truncate", json.If(in.IsFloat(), true))
	return m.encode(l, in.ids(name, buckets))
}

func (m *importer) crossing(l *layer, in []value) value {
	var names []string
	for _, part := range in {
		m.require(l, part, part.IsScalar() && !part.IsFloat(), "one string or integer a row")
		names = append(names, part.name)
	}
	if len(in) < 2 {
		m.refuse(l, "", "it has fewer than two inputs")
	}
	buckets := m.count(l, "num_bins")
	return m.encode(l, value{}.ids(m.Feature(idsName(l), "cross", "inputs", names, "buckets", buckets), buckets))
}

func (m *importer) categoryEncoding(l *layer, in value) value {
	m.require(l, in, in.IsInteger(), "integers")
	buckets := m.count(l, "num_tokens")
	if in.buckets != buckets {
		in = in.ids(m.Feature(idsName(l), "identity", "input", in.name, "buckets", buckets, "unknown_id", -1, "reject", json.If(l.mode() != "one_hot", "negative")), buckets)
	}
	return m.encode(l, in)
}

func (m *importer) lookup(l *layer, in value) value {
	if !l.params.Get("invert").True() {
		if l.class == "StringLookup" {
			m.require(l, in, in.Kind == "string", "strings")
		} else {
			m.require(l, in, in.IsInteger(), "integers")
		}
		oov, _ := l.params.Get("num_oov_indices").Int()
		return m.encode(l, m.index(idsName(l), l, in, oov, l.params.Get("mask_token")))
	}
	m.require(l, in, in.IsInteger(), "integers")
	in.Kind = "int64"
	in.buckets = 0
	if l.class == "StringLookup" {
		in.Kind = "string"
	}
	in.name = m.Feature(l.feature, "token", "input", in.name, "type", in.Kind, "unknown", draft.Portable(l.params.Get("oov_token")), "vocabulary", m.vocabulary(l))
	return in
}

// vocabulary returns a layer's vocabulary, which starts with its mask and unknown slots.
func (m *importer) vocabulary(l *layer) []json.Value {
	if encoding := l.params.Get("encoding"); encoding.Exists() && encoding.Text() != "utf-8" {
		m.refuse(l, "Use UTF-8.", "its encoding is %s", encoding.Describe())
	}
	return draft.Portable(l.fitted.Get("vocabulary")).Items()
}

// index looks values up as Keras does: the mask first, which has an id only in int mode, then unknown slots, then tokens.
func (m *importer) index(name string, l *layer, in value, oov int64, mask json.Value) value {
	vocabulary := m.vocabulary(l)
	reserved := oov
	hasMaskID := mask.Exists() && l.mode() == "int"
	if hasMaskID {
		reserved++
	}
	if oov < 0 || int64(len(vocabulary)) <= reserved {
		m.refuse(l, "Call adapt before exporting it.", "it has no vocabulary")
		return value{}
	}
	var fit json.Value
	if !l.params.Get("vocabulary").Exists() {
		most, capped := l.params.Get("max_tokens").Int()
		fit = json.Members("order", "keras", "max_size", json.If(capped, most-reserved))
	}
	modulo := oov > 1 && in.IsInteger() && l.params.Get("oov_method").Text() != "farmhash"
	name = m.Feature(name, "lookup", "input", in.name, "mask", draft.Portable(mask), "mask_id", json.If(mask.Exists() && !hasMaskID, -1),
		"oov_buckets", json.If(oov > 0, oov), "oov_first", json.If(oov > 0, true), "reject_unknown", json.If(oov == 0, true),
		"oov_modulo", json.If(modulo, true), "salt", json.If(oov > 1 && !modulo && salt(l).Exists(), salt(l)), "fit", fit, "vocabulary", vocabulary[reserved:])
	return in.ids(name, int64(len(vocabulary)))
}
