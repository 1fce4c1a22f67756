// Package sklearn drafts a pipeline from the description of a fitted scikit-learn transformer.
package sklearn

import (
	"maps"
	"slices"
	"strings"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// mapper follows the columns of a frame through the steps that transform it.
type mapper struct {
	*draft.Draft
	source  json.Value // the whole description
	inputs  []*input
	stated  map[string]draft.Type
	implied map[string]draft.Type // by the steps that read them
	none    string                // the text that stands for Python's None
	refused bool
}

// translations maps each class that can be imported. It is filled in by init, as they call back into it.
var translations map[string]func(*step, frame) frame

func init() {
	translations = map[string]func(*step, frame) frame{
		"Pipeline": pipeline, "ColumnTransformer": columnTransformer, "FeatureUnion": featureUnion,
		"FunctionTransformer": functionTransformer, "SimpleImputer": simpleImputer, "MissingIndicator": missingIndicator,
		"StandardScaler": standardScaler, "MinMaxScaler": minMaxScaler, "RobustScaler": robustScaler, "MaxAbsScaler": maxAbsScaler,
		"QuantileTransformer": quantileTransformer, "PowerTransformer": powerTransformer, "KBinsDiscretizer": kBinsDiscretizer,
		"Normalizer": normalizer, "Binarizer": binarizer, "PolynomialFeatures": polynomialFeatures,
		"OneHotEncoder": oneHotEncoder, "OrdinalEncoder": ordinalEncoder, "TargetEncoder": targetEncoder,
		"CountVectorizer": countVectorizer, "TfidfVectorizer": tfidfVectorizer, "TfidfTransformer": tfidfTransformer,
		"HashingVectorizer": hashingVectorizer, "FeatureHasher": featureHasher, "DictVectorizer": dictVectorizer,
		"PCA": projection, "IncrementalPCA": projection, "TruncatedSVD": projection,
		"Features": readyMade,
	}
	for class := range selectorTakesNaN {
		translations[class] = selector
	}
}

// Import adds a fitted transformer to the draft, with its matrix as the output "all_features". If the description
// has a "predictor", predict is given that matrix instead.
func Import(d *draft.Draft, fitted json.Value, predict Predict) {
	none := "(None)"
	for strings.Contains(fitted.String(), none) {
		none += "~" + none
	}
	// A column's type may show only in a late step, such as the categories of an encoder: a first pass finds them all.
	implied := map[string]draft.Type{}
	for _, target := range []*draft.Draft{draft.New(), d} {
		m := &mapper{Draft: target, source: fitted, stated: d.Types, implied: implied, none: none}
		root := m.newStep(fitted, "")
		out := root.apply(m.readInputs(root, d.Keys))
		if predictor := fitted.Get("predictor"); predictor.Exists() {
			predict(Matrix{Draft: target, step: root, frame: out}, predictor)
		} else {
			m.finish(root, out)
		}
		m.declareInputs(fitted.Get("none_is_missing").Texts())
	}
}

// apply transforms a frame. After a refusal it carries on with placeholders, to find every other one.
func (s *step) apply(in frame) frame {
	translate, known := translations[s.class]
	switch {
	case s.class == "passthrough" || !s.Exists():
		return in
	case !known:
		s.refuse("this class is not known", instead(s.class))
		return frame{unknown: true}
	}
	if count := s.fitted.Get("n_features_in_"); count.Exists() {
		if n := s.count(count, "n_features_in_"); in.unknown || n != in.width() {
			s.mismatch(fault.Sprintf("it was fitted on %d columns, but is given %d", n, in.width()), "Check the types of its inputs.")
			in = placeholders(n)
		}
		if names := s.fitted.Get("feature_names_in_").Texts(); len(names) == in.width() {
			in = in.renamed(names)
		}
	}
	return translate(s, in)
}

// nearest says how to get the effect of some classes that cannot be imported.
var nearest = map[string]string{
	"KNNImputer": "Use SimpleImputer.", "IterativeImputer": "Use SimpleImputer.",
	"LabelEncoder": "Use OrdinalEncoder.", "LabelBinarizer": "Use OneHotEncoder.",
	"MultiLabelBinarizer": `Use FeatureHasher(input_type="string"), or write a "lookup" and a "one_hot" of the list.`,
	"SplineTransformer":   "Use KBinsDiscretizer or PolynomialFeatures.",
}

func instead(class string) string {
	if advice, ok := nearest[class]; ok {
		return advice
	}
	if suggestion := fault.Suggest(class, slices.Sorted(maps.Keys(translations))); suggestion != "" {
		return suggestion
	}
	return `Move it into the model, or leave it out and write it as a feature, with "expr" for example.`
}

// finish joins the last frame into the output.
func (m *mapper) finish(root *step, out frame) {
	if out.width() == 0 {
		root.mismatch("it gives no columns", "Give it a step that does.")
	}
	kind := root.floatKind(out)
	missing := false
	infinite := false
	for _, b := range out.blocks {
		missing = missing || b.mayBeMissing()
		infinite = infinite || b.mayBeInfinite()
	}
	matrix := m.Feature("all_features", "concat", "inputs", out.features(), "type", kind)
	m.Output("all_features", matrix, "allow_missing", json.If(missing, true), "allow_infinite", json.If(infinite, true),
		"slots", json.If(out.width() <= core.MaxNamedSlots, out.names()))
}
