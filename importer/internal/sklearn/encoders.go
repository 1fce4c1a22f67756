package sklearn

import (
	"math"
	"slices"
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// categories are the values of one column that an encoder was fitted on.
type categories struct {
	block
	values    []json.Value
	hasNaN    bool  // NaN is the last of the values.
	isFloat32 bool  // The source keeps the values as float32.
	codes     []int // The code of each value. Infrequent values share the greatest.
	rare      int   // The code of the infrequent values, or -1 if there are none.
}

// categories returns the categories of each column. Like every encoder, it refuses rows with an infinity.
func (s *step) categories(in frame) []categories {
	columns := s.scalars(in.blocks)
	all := make([]categories, len(columns))
	groupings := s.fitted.Get("_default_to_infrequent_mappings").Items()
	dtypes := s.fitted.Get("category_dtypes").Texts()
	for i, list := range s.list("categories_", len(columns)) {
		c := categories{block: s.requireFinite(columns[i]), values: list.Items(), codes: upTo(list.Len()), rare: -1}
		c.block = s.withExactCategories(c.block, c.values)
		c.hasNaN = len(c.values) > 0 && isNaN(c.values[len(c.values)-1])
		c.isFloat32 = i < len(dtypes) && dtypes[i] == "float32"
		if c.hasNaN {
			s.tellsNoneFromNaN(c.block)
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

// vocabularyWithNone is like vocabulary, for numbers that have None as their last category. None becomes an infinity,
// which an encoder never takes as a value.
func (s *step) vocabularyWithNone(c categories, numbers []json.Value) (block, []json.Value) {
	s.imply(c.block, draft.Type{Kind: kindOf(numbers[0])})
	isNone := isMissing
	if c.raw != nil && len(c.gaps) > 0 && !s.isPolars() {
		isNone += " and not " + s.isAbsent(c.raw)
	}
	c.block = s.computed(c.block, "or_infinity", "where("+isNone+", inf(), float64(%s))")
	c.kind = "float64"
	c.held = "float64"
	c.gaps = nil
	c.undefined = true
	b, vocabulary := s.vocabulary(c, numbers)
	return b, append(vocabulary, json.Of("Infinity"))
}

// vocabulary spells categories for a pipeline, and returns their column in a kind that can hold them.
func (s *step) vocabulary(c categories, values []json.Value) (block, []json.Value) {
	b := c.block
	if b.kind == "timestamp" {
		s.refuse(fault.Sprintf("the categories of %q are dates", b.name(0)), "Encode them as text.")
	}
	if c.isFloat32 {
		s.imply(b, draft.Type{Kind: "float32"})
	}
	values = slices.Clone(values)
	for i, v := range values {
		kind := kindOf(v)
		if kind != "" {
			s.imply(b, draft.Type{Kind: kind})
		}
		n, _ := v.Int()
		if kind == "int64" && b.raw != nil && max(n, -n) >= 1<<53 {
			b.raw.asInteger = true
		}
		switch {
		case kind == "bool" && b.held != "bool" && b.held != "string":
			values[i] = json.Of(0)
			if v.True() {
				values[i] = json.Of(1)
			}
		case kind == "float64" && b.held != "float32" && b.held != "string" || kind == "int64" && b.held == "bool":
			b = s.cast(b, "float64")
		case kind == "int64" && b.held != "string":
			values[i] = json.Of(n) // This is text if JavaScript would round it.
		default:
			values[i] = s.constant(b, v)
		}
	}
	return b, values
}

// lookup returns a feature of ids. Each category has its own, and any other value has unknown, unless it is rejected.
func (s *step) lookup(c categories, ids []int, unknown int, rejects bool) block {
	values := c.values
	if c.hasNaN {
		values = values[:len(values)-1]
	}
	spell := s.vocabulary
	last := len(values) - 1
	if last > 0 && !values[last].Exists() && kindOf(values[0]) != "string" {
		spell = s.vocabularyWithNone
		values = values[:last]
	}
	b, vocabulary := spell(c, values)
	missing := unknown
	if c.hasNaN {
		missing = ids[len(vocabulary)]
	} else if rejects {
		b = s.requirePresent(b)
	}
	ids = ids[:len(vocabulary)]
	if rejects && b.raw != nil && !b.remapped && !b.raw.allowedValues.Exists() {
		b.raw.allowedValues = json.Of(vocabulary) // A form can then list them, and an error can name them.
	}
	b = s.then(b, "id", "lookup", "vocabulary", vocabulary,
		"ids", json.If(!slices.Equal(ids, upTo(len(ids))), ids),
		"reject_unknown", json.If(rejects, true),
		"unknown_id", json.If(unknown >= 0, unknown),
		"missing_id", json.If(missing >= 0, missing))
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
	kind, integer := s.dtype()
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
		if c.rare >= 0 && s.takesUnknownAsInfrequent(policy) {
			unknown = slotOf(c.rare)
		}
		if len(names) > 0 {
			b := s.oneHot(s.lookup(c, slots, unknown, policy == "error"), kind, names)
			b.dtype = integer
			out.blocks = append(out.blocks, b)
		}
	}
	return out
}

// takesUnknownAsInfrequent reports that of a value of handle_unknown. Before scikit-learn 1.8, "warn" acted as "ignore".
func (s *step) takesUnknownAsInfrequent(policy string) bool {
	if policy != "warn" {
		return policy == "infrequent_if_exist"
	}
	if _, _, isRecorded := s.release(); !isRecorded {
		s.refuse(`what handle_unknown="warn" does depends on the release of scikit-learn, which is not recorded`, "Export it again.")
	}
	return !s.isBefore(1, 8)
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
	kind, integer := s.dtype()
	unknown := json.If(!rejects, asInteger(s.params.Get("unknown_value"), integer))
	missing := s.params.Get("encoded_missing_value")
	if !missing.Exists() {
		missing = json.Of("NaN")
	}
	for _, c := range s.categories(in) {
		values := make([]json.Value, len(c.codes))
		for j, code := range c.codes {
			values[j] = asInteger(json.Of(code), integer)
		}
		if c.hasNaN {
			values[len(values)-1] = asInteger(missing, integer)
		}
		b := s.recoded(s.lookup(c, upTo(len(values)), -1, rejects), kind, values, unknown)
		b.dtype = integer
		out.blocks = append(out.blocks, b)
	}
	return out
}

// recoded gives each id its value. A row with no id takes unknown, if there is one.
func (s *step) recoded(ids block, kind string, values []json.Value, unknown json.Value) block {
	b := s.then(ids, "code", "recode", "values", values, "default", json.If(!isNaN(unknown), unknown), "type", floatFor(kind))
	b.kind = kind
	b.held = floatFor(kind)
	b.undefined = isNaN(unknown) || slices.ContainsFunc(values, isNaN)
	return b
}

// asInteger returns a whole number as NumPy stores it in that type of integer, where it may wrap around.
func asInteger(v json.Value, integer string) json.Value {
	n, isWhole := v.Int()
	bits := integerBits[integer]
	switch {
	case !isWhole || bits == 0 || integer == "int64":
		return v
	case integer == "bool":
		return json.Of(min(max(n, -n), 1))
	case strings.HasPrefix(integer, "u"):
		return json.Of(float64(uint64(n) << (64 - bits) >> (64 - bits)))
	}
	return json.Of(n << (64 - bits) >> (64 - bits))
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
		kind = s.floatDtype()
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
		b := s.then(s.cast(s.cast(columns[i], kind), "float64"), "bin", "bucketize", "boundaries", innerEdges(columns[i], edges))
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
