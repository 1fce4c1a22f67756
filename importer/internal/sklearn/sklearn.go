// Package sklearn drafts a pipeline from the description of a fitted scikit-learn transformer.
package sklearn

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// mapper follows the columns of a frame through the steps that transform it.
type mapper struct {
	*draft.Draft
	source      json.Value   // The whole description.
	stated      *draft.Draft // The draft that has the stated types, in both passes.
	learned     map[string]*lessons
	inputs      []*input
	none        string   // The text that stands for Python's None.
	holdingNone []string // The columns in which the sample has None.
	refused     bool
}

// Import adds a fitted transformer to the draft, with its matrix as the output "all_features". If the description
// has a "predictor", predict is given that matrix instead.
func Import(d *draft.Draft, source json.Value, predict Predict) {
	none := "(None)"
	for strings.Contains(source.String(), none) {
		none += "~" + none
	}
	// What a column holds may show only in a late step, as in an encoder's categories, so a first pass only learns.
	learned := map[string]*lessons{}
	for _, target := range []*draft.Draft{draft.New(), d} {
		m := &mapper{Draft: target, source: source, stated: d, learned: learned, none: none, holdingNone: columnsWithNone(source)}
		root := m.newStep(source, "")
		out := root.apply(m.readInputs(root, d.Keys))
		if predictor := source.Get("predictor"); predictor.Exists() {
			predict(Matrix{Draft: target, step: root, frame: out}, predictor)
		} else {
			root.finish(out)
		}
		m.declareInputs()
	}
}

// release returns the release of scikit-learn that wrote the description, if that is recorded.
func (m *mapper) release() (major, minor int, ok bool) {
	_, err := fmt.Sscanf(m.source.Get("versions").Get("scikit-learn").Text(), "%d.%d", &major, &minor)
	return major, minor, err == nil
}

// isBefore reports whether the description is known to come from an earlier release of scikit-learn than that one.
func (m *mapper) isBefore(major, minor int) bool {
	ownMajor, ownMinor, ok := m.release()
	return ok && (ownMajor < major || ownMajor == major && ownMinor < minor)
}

// apply transforms a frame. After a refusal it carries on with placeholders, to find every other one.
func (s *step) apply(in frame) frame {
	if s.class == "passthrough" || !s.Exists() {
		return in
	}
	class, isKnown := classes[s.class]
	if !isKnown {
		s.refuse("this class is not known", instead(s.class))
		return frame{unknown: true}
	}
	s.RefuseUnknown(s.place(), s.params, class.Parameters)
	if s.sharesInput && s.params.Get("copy").String() == "false" && slices.Contains(strings.Fields(class.Read), "copy") {
		s.refuse("with copy=False it may overwrite the columns that the rest of its FeatureUnion reads", "Use copy=True.")
	}
	if count := s.fitted.Get("n_features_in_"); count.Exists() {
		n := s.count(count, "n_features_in_")
		if in.unknown || n != in.width() {
			s.mismatch(fault.Sprintf("it was fitted on %d columns, but is given %d", n, in.width()), "Check the types of its inputs.")
			in = placeholders(n)
		}
		if names := s.fitted.Get("feature_names_in_").Texts(); len(names) == in.width() {
			in = in.renamed(names)
		}
	}
	out := s.withRounding(in, class.translate(s, in))
	if !out.sparse {
		out = out.dense()
	}
	return out
}

// nearest says how to get the effect of some classes that cannot be imported.
var nearest = map[string]string{
	"KNNImputer": "Use SimpleImputer.", "IterativeImputer": "Use SimpleImputer.",
	"LabelEncoder": "Use OrdinalEncoder.", "LabelBinarizer": "Use OneHotEncoder.",
	"MultiLabelBinarizer": `Use FeatureHasher(input_type="string"), or write a "lookup" and a "one_hot" of the list.`,
}

func instead(class string) string {
	if advice, ok := nearest[class]; ok {
		return advice
	}
	if suggestion := fault.Suggest(class, slices.Sorted(maps.Keys(classes))); suggestion != "" {
		return suggestion
	}
	return `Use skewless.convert, which traces a class of your own, or write it as a feature, with "expr" for example.`
}
