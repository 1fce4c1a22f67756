package sklearn

import (
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// constant returns a value of the source as the pipeline spells it for a block, and notes what it says of the block's input.
func (s *step) constant(b block, v json.Value) json.Value {
	if !v.Exists() {
		v = json.Of(s.none)
		if b.raw != nil {
			b.raw.tellsNone = true
		}
	}
	if v.Kind() == json.String {
		s.imply(b, draft.Type{Kind: "string"})
	} else if v.Kind() == json.Bool {
		s.imply(b, draft.Type{Kind: "bool"})
	}
	if (v.Kind() == json.String) != (b.kind == "string") {
		s.mismatch(fault.Sprintf("%q is %s, but has the value %s", b.name(0), b.kind, v.Describe()), "Give the column one type, and fit again.")
	}
	return v
}

// marked returns the columns of a frame, and for each the condition under which it counts as missing.
func (s *step) marked(in frame) (columns []block, conditions []string) {
	marker := s.params.Get("missing_values")
	for _, b := range s.scalars(in.blocks) {
		b := s.requireFinite(b)
		condition := "is_missing(%s)"
		switch {
		case marker.Text() == "NaN" && b.raw != nil:
			b.raw.tellsNone = true
			b.raw.keepsNone = s.class == "SimpleImputer"
		case !isNaN(marker) && (marker.Exists() || b.kind == "string"):
			b, condition = s.requirePresent(b), "%s == "+b.literal(s.constant(b, marker))
		}
		columns = append(columns, b)
		conditions = append(conditions, condition)
	}
	return columns, conditions
}

func simpleImputer(s *step, in frame) frame {
	if strategy := s.params.Get("strategy").Text(); strategy == "mean" || strategy == "median" {
		in.blocks = s.floatBlocks(in, true)
	}
	columns, conditions := s.marked(in)
	out := frame{sparse: in.sparse}
	for i, fill := range s.list("statistics_", len(columns)) {
		b := columns[i]
		if fill.Text() == "NaN" {
			continue // it was empty in training
		}
		fill = s.constant(b, fill)
		if fill.Kind() == json.Number && (b.kind == "bool" || b.kind == "int64" && kindOf(fill) == "float64") {
			b = s.cast(b, "float64")
		}
		raw := b.raw
		if strings.HasPrefix(conditions[i], "is_missing") {
			b = s.then(b, "filled", "impute", "value", fill)
			b.raw = raw
		} else {
			b = s.computed(b, "filled", "where("+conditions[i]+", "+b.literal(fill)+", %s)")
			b.raw = raw
			b.remapped = true
		}
		b.gaps = nil
		b.undefined = false
		out.blocks = append(out.blocks, b)
	}
	if s.params.Get("add_indicator").True() {
		indicator := s.child("indicator_", s.fitted.Get("indicator_"))
		out.blocks = append(out.blocks, indicator.indicators(columns, conditions)...)
	}
	return out
}

func missingIndicator(s *step, in frame) frame {
	return frame{blocks: s.indicators(s.marked(in))}
}

// indicators returns a column of 0 and 1 for each of those that the step watches.
func (s *step) indicators(columns []block, conditions []string) (blocks []block) {
	if s.fitted.Get("features_").Kind() != json.Array {
		s.malformed("features_")
	}
	watched := map[int]bool{}
	for _, item := range s.fitted.Get("features_").Items() {
		watched[s.count(item, "features_")] = true
	}
	for i, b := range columns {
		if !watched[i] {
			if s.params.Get("error_on_new").True() {
				s.require(b, "is_present", "not ("+conditions[i]+")")
			}
			continue
		}
		flag := s.computed(b, "missing", conditions[i])
		blocks = append(blocks, block{feature: flag.feature, stem: flag.feature, kind: "bool", held: "bool", width: 1, slots: []string{"missingindicator_" + b.name(0)}})
	}
	return blocks
}
