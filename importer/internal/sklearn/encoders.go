package sklearn

import (
	"math"
	"slices"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// categories are those of one column, as an encoder was fitted.
type categories struct {
	block
	values []json.Value
	hasNaN bool  // as the last value
	codes  []int // by value; infrequent ones share the greatest
	rare   int   // that code, or -1
}

// categories returns those of each column, and refuses the rows that every encoder does.
func (s *step) categories(in frame) []categories {
	columns := s.scalars(in.blocks)
	all := make([]categories, len(columns))
	groupings := s.fitted.Get("_default_to_infrequent_mappings").Items()
	for i, list := range s.list("categories_", len(columns)) {
		c := categories{block: s.requireFinite(columns[i]), values: list.Items(), rare: -1}
		c.hasNaN = len(c.values) > 0 && isNaN(c.values[len(c.values)-1])
		for code := range c.values {
			c.codes = append(c.codes, code)
		}
		if i < len(groupings) {
			for j, code := range groupings[i].Items()[:min(groupings[i].Len(), len(c.codes))] {
				c.codes[j] = min(s.count(code, "_default_to_infrequent_mappings"), j+len(c.codes))
				c.rare = max(c.rare, c.codes[j])
			}
		}
		all[i] = c
	}
	return all
}

// vocabulary returns the categories other than NaN, and their column in a kind that can hold them.
func (s *step) vocabulary(c categories) (block, []json.Value) {
	b := c.block
	values := slices.Clone(c.values)
	if b.kind == "timestamp" {
		s.refuse(fault.Sprintf("the categories of %q are dates", b.name(0)), "Encode them as text.")
	}
	if c.hasNaN {
		values = values[:len(values)-1]
		if b.raw != nil {
			b.raw.tellsNone = true
		}
	}
	for i, v := range values {
		kind := kindOf(v)
		if kind != "" {
			s.imply(b, draft.Type{Kind: kind})
		}
		n, _ := v.Int()
		switch {
		case kind == "bool" && b.held != "bool" && b.held != "string":
			values[i] = json.Of(map[bool]int{true: 1}[v.True()])
		case kind == "float64" && b.held != "float32" && b.held != "string" || kind == "int64" && b.held == "bool":
			b = s.cast(b, "float64")
		case kind == "int64" && b.held != "string":
			values[i] = json.Of(n) // as text, if JavaScript would round it
		default:
			values[i] = s.constant(b, v)
		}
	}
	return b, values
}

// lookup returns a feature of ids: each category's own, and one for any other value unless that is an error.
func (s *step) lookup(c categories, ids []int, unknown int, rejects bool) block {
	b, vocabulary := s.vocabulary(c)
	missing := unknown
	if c.hasNaN {
		missing = ids[len(vocabulary)]
		ids = ids[:len(vocabulary)]
	} else if rejects {
		b = s.requirePresent(b)
	}
	if rejects && b.raw != nil && !b.remapped && !b.raw.values.Exists() {
		b.raw.values = json.Of(vocabulary) // so that validation finds them too
	}
	inOrder := true
	for i, id := range ids {
		inOrder = inOrder && id == i
	}
	b = s.then(b, "id", "lookup", "vocabulary", vocabulary, "ids", json.If(!inOrder, ids), "reject_unknown", json.If(rejects, true),
		"unknown_id", json.If(unknown >= 0, unknown), "missing_id", json.If(missing >= 0, missing))
	return block{feature: b.feature, stem: b.stem, width: 1, slots: b.slots}
}

func (s *step) oneHot(ids block, kind string, names []string, params ...any) block {
	b := s.then(ids, "hot", "one_hot", params...)
	b.kind = kind
	b.held = "float32"
	b.width = len(names)
	b.vector = true
	b.slots = names
	return b
}

func oneHotEncoder(s *step, in frame) frame {
	policy := s.choice("handle_unknown", "error", "ignore", "infrequent_if_exist", "warn")
	kind := s.dtype()
	out := frame{sparse: s.params.Get("sparse_output").True() || s.params.Get("sparse").True()}
	drops := s.fitted.Get("drop_idx_").Items()
	for i, c := range s.categories(in) {
		dropped := math.MaxInt
		if i < len(drops) && drops[i].Exists() && s.count(drops[i], "drop_idx_") < len(c.codes) {
			dropped = c.codes[s.count(drops[i], "drop_idx_")]
		}
		slotOf := func(code int) int {
			if code == dropped {
				return -1
			} else if code > dropped {
				return code - 1
			}
			return code
		}
		slots := make([]int, len(c.codes))
		names := []string{}
		unknown := -1
		for j, code := range c.codes {
			slots[j] = slotOf(code)
			if slots[j] < 0 {
				continue
			}
			names = append(names, make([]string, max(0, slots[j]+1-len(names)))...)
			names[slots[j]] = c.name(0) + "_" + pythonText(c.values[j])
			if code == c.rare {
				names[slots[j]] = c.name(0) + "_infrequent_sklearn"
			}
		}
		if policy == "infrequent_if_exist" || policy == "warn" {
			unknown = slotOf(c.rare)
		}
		if len(names) > 0 {
			out.blocks = append(out.blocks, s.oneHot(s.lookup(c, slots, unknown, policy == "error"), kind, names))
		}
	}
	return out
}

// upTo returns 0 to n - 1.
func upTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func ordinalEncoder(s *step, in frame) (out frame) {
	rejects := s.choice("handle_unknown", "error", "use_encoded_value") == "error"
	kind := s.dtype()
	unknown := s.params.Get("unknown_value")
	missing := s.params.Get("encoded_missing_value")
	for _, c := range s.categories(in) {
		values := make([]json.Value, len(c.codes))
		for j, code := range c.codes {
			values[j] = json.Of(code)
		}
		if c.hasNaN {
			values[len(values)-1] = missing
			if !missing.Exists() {
				values[len(values)-1] = json.Of("NaN")
			}
		}
		b := s.lookup(c, upTo(len(values)), -1, rejects)
		held := floatFor(kind)
		b = s.then(b, "code", "recode", "values", values, "default", json.If(!rejects && !isNaN(unknown), unknown), "type", held)
		b.kind, b.held, b.undefined = kind, held, !rejects && isNaN(unknown) || slices.ContainsFunc(values, isNaN)
		out.blocks = append(out.blocks, b)
	}
	return out
}

// floatFor returns the kind of float that holds numbers of a kind.
func floatFor(kind string) string {
	if kind == "float32" {
		return kind
	}
	return "float64"
}

func targetEncoder(s *step, in frame) (out frame) {
	all := s.categories(in)
	classes := []json.Value{{}}
	multiclass := s.fitted.Get("target_type_").Text() == "multiclass"
	if multiclass {
		classes = s.fitted.Get("classes_").Items()
	}
	encodings := s.fitted.Get("encodings_").Items()
	if len(encodings) != len(all)*len(classes) {
		s.malformed("encodings_")
		return frame{unknown: true}
	}
	for i, c := range all {
		rows := make([][]float64, len(c.values))
		names := []string{c.name(0)}
		for k, class := range classes {
			own := s.numbers("encodings_", encodings[i*len(classes)+k].Items())
			if len(own) != len(rows) {
				s.malformed("encodings_")
				return frame{unknown: true}
			}
			for j, x := range own {
				rows[j] = append(rows[j], x)
			}
			if multiclass {
				names = append(names[:k], c.name(0)+"_"+pythonText(class))
			}
		}
		b := s.then(s.lookup(c, upTo(len(rows)), -1, false), "target", "target_encode", "values", table(rows), "default", s.fitted.Get("target_mean_"), "type", "float64")
		b.kind = "float64"
		b.held = "float64"
		b.width = len(names)
		b.vector = len(names) > 1
		b.slots = names
		out.blocks = append(out.blocks, b)
	}
	return out
}

func kBinsDiscretizer(s *step, in frame) frame {
	encode := s.choice("encode", "onehot", "onehot-dense", "ordinal")
	kind := s.floatKind(in)
	if s.params.Get("dtype").Exists() {
		kind = floatFor(s.dtype())
	}
	columns := s.scalars(s.floatBlocks(in, false))
	out := frame{sparse: encode == "onehot"}
	for i, list := range s.list("bin_edges_", len(columns)) {
		edges := s.numbers("bin_edges_", list.Items())
		if len(edges) < 2 {
			s.malformed("bin_edges_")
			break
		}
		// The edges are compared in float64, whatever the values were rounded to.
		b := s.then(s.cast(s.cast(columns[i], kind), "float64"), "bin", "bucketize", "boundaries", edges[1:len(edges)-1])
		b.held = "id"
		if encode == "ordinal" {
			out.blocks = append(out.blocks, s.cast(b, kind))
			continue
		}
		names := make([]string, len(edges)-1)
		for bin := range names {
			names[bin] = fault.Sprintf("%s_%d.0", b.name(0), bin)
		}
		out.blocks = append(out.blocks, s.oneHot(b, kind, names))
	}
	return out
}
