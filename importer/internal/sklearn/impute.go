package sklearn

import (
	"github.com/skewless/skewless/internal/json"
)

// isMissing is the condition under which a column lacks a value, unless the step has a marker of its own.
const isMissing = "is_missing(%s)"

// marked returns the columns of a frame, and for each the condition under which it counts as missing.
func (s *step) marked(in frame) (columns []block, conditions []string) {
	marker := s.params.Get("missing_values")
	strategy := s.params.Get("strategy").Text()
	takesFloats := strategy == "mean" || strategy == "median"
	if takesFloats {
		in.blocks = s.floatBlocks(in, true) // This turns None into NaN.
	}
	for _, b := range s.scalars(in.blocks) {
		b = s.requireFinite(b)
		condition := isMissing
		switch {
		case marker.Text() == "NaN" && !takesFloats:
			condition = s.isNaNAndNotNone(b)
		case marker.Text() == "<NA>":
			b = s.withoutNone(b)
		case !isNaN(marker) && (marker.Exists() || b.kind == "string"):
			condition = "%s == " + b.literal(s.constant(b, marker))
			b = s.requirePresent(b)
		}
		columns = append(columns, b)
		conditions = append(conditions, condition)
	}
	return columns, conditions
}

// isNaNAndNotNone returns that condition. Among texts, None is a text of its own.
func (s *step) isNaNAndNotNone(b block) string {
	s.tellsNoneFromNaN(b)
	if b.raw == nil || !b.raw.hasNone || len(b.gaps) == 0 {
		return isMissing
	}
	b.raw.leavesNone = s.class == "SimpleImputer"
	if b.kind == "string" {
		return isMissing
	}
	return s.isAbsent(b.raw)
}

func simpleImputer(s *step, in frame) frame {
	columns, conditions := s.marked(in)
	keepsEmpty := s.params.Get("keep_empty_features").True() || s.params.Get("strategy").Text() == "constant" && s.isBefore(1, 8)
	out := frame{sparse: in.sparse}
	for i, fill := range s.list("statistics_", len(columns)) {
		if fill.Text() != "NaN" || keepsEmpty { // Otherwise the column was empty in training, and is dropped.
			b := s.filled(columns[i], conditions[i], fill)
			if x, ok := fill.Float(); ok && x == 0 && in.sparse && columns[i].mayBeMissing() {
				b.stored = s.storedWithGaps(columns[i])
			}
			out.blocks = append(out.blocks, b)
		}
	}
	if s.params.Get("add_indicator").True() {
		indicator := s.child("indicator_", s.fitted.Get("indicator_"))
		out.blocks = append(out.blocks, indicator.indicators(columns, conditions)...)
	}
	return out
}

// storedWithGaps returns the "stored" of a sparse column whose gaps are filled with zeros, which stay stored.
func (s *step) storedWithGaps(b block) func() block {
	if b.stored != nil {
		return b.stored
	}
	return func() block { return s.computed(b, "is_stored", "coalesce(float64(%s), 1)") }
}

// filled returns a column with a value where the condition holds.
func (s *step) filled(b block, condition string, fill json.Value) block {
	if isNaN(fill) {
		b = s.computed(b, "filled", "where("+condition+", null, %s)")
		b.undefined = true
		return b
	}
	if kindOf(fill) == "string" && condition == isMissing && s.isStatedNumber(b) {
		return s.requirePresent(b) // One imputer may serve texts and codes alike, but no number can hold a text.
	}
	fill = s.constant(b, fill)
	if fill.Kind() == json.Number && (b.kind == "bool" || b.kind == "int64" && kindOf(fill) == "float64") {
		s.floatKind(frame{blocks: []block{b}})
		b = s.cast(b, "float64")
	}
	raw := b.raw
	if condition == isMissing {
		b = s.then(b, "filled", "impute", "value", fill)
	} else {
		b = s.computed(b, "filled", "where("+condition+", "+b.literal(fill)+", %s)")
		b.remapped = true
	}
	b.raw = raw
	b.gaps = nil
	b.undefined = raw != nil && raw.leavesNone && b.kind != "string"
	return b
}

func missingIndicator(s *step, in frame) frame {
	sparse := s.params.Get("sparse")
	return frame{blocks: s.indicators(s.marked(in)), sparse: sparse.True() || sparse.Text() == "auto" && in.sparse}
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
		flag := s.computed(b, "missing", conditions[i]).feature
		blocks = append(blocks, block{feature: flag, stem: flag, kind: "bool", held: "bool", width: 1, slots: []string{"missingindicator_" + b.name(0)}})
	}
	return blocks
}
