package sklearn_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/importer/internal/conformance"
	"github.com/skewless/skewless/internal/json"
)

// refit is how "fit" learns what a step of a case did.
type refit struct {
	corpusCase, step, op string
	options              string // merged into the feature
}

// refits leaves out what has no exact counterpart: k-means and averaged quantile bins, infrequent
// categories, and scalers with other centres or spreads than ours.
var refits = []refit{
	{"standard_scaler", "all", "standardize", `{}`},
	{"range_scalers", "minmax", "rescale", `{}`},
	{"range_scalers", "clipped", "rescale", `{"fit": {"range": [-1, 2]}}`},
	{"imputer_numeric", "mean", "impute", `{}`},
	{"imputer_numeric", "median", "impute", `{"fit": {"method": "median"}}`},
	{"imputer_numeric", "mode", "impute", `{"fit": {"method": "most_frequent"}}`},
	{"imputer_strings", "mode", "impute", `{}`},
	{"one_hot_missing", "clean", "lookup", `{"fit": {"order": "value"}}`},
	{"one_hot_missing", "n", "lookup", `{"fit": {"order": "value"}}`},
	{"one_hot_missing", "x", "lookup", `{"fit": {"order": "value"}}`},
	{"one_hot_missing", "flag", "lookup", `{"fit": {"order": "value"}}`},
	{"kbins", "uniform", "bucketize", `{"fit": {"method": "uniform", "buckets": 4}}`},
	{"quantile_transformer", "uniform", "quantile", `{"fit": {"count": 11}}`},
	{"quantile_transformer", "normal", "quantile", `{}`},
	{"power_transformer", "yeo", "power", `{}`},
	{"power_transformer", "box_raw", "power", `{}`},
	{"target_encoder_continuous", "auto", "target_encode", `{"label": "label", "fold_by": "n"}`},
	{"target_encoder_continuous", "fixed", "target_encode", `{"label": "label", "fold_by": "n", "fit": {"smooth": 5}}`},
	{"target_encoder_multiclass", "auto", "target_encode", `{"label": "class", "fold_by": ["n", "s"]}`},
	{"target_encoder_multiclass", "fixed", "target_encode", `{"label": "class", "fold_by": ["n", "s"], "fit": {"smooth": 5}}`},
	{"tfidf", "tfidf", "lookup", `{"fit": {"order": "value"}}`},
	{"tfidf", "tfidf", "tf_idf", `{}`},
	{"text_options", "bigrams", "tf_idf", `{}`},
	{"text_options", "accents", "tf_idf", `{"fit": {"method": "unsmoothed"}}`},
}

var learned = map[string][]string{
	"standardize": {"mean", "std"}, "rescale": {"scale", "offset"}, "impute": {"value"}, "lookup": {"vocabulary"}, "bucketize": {"boundaries"},
	"quantile": {"quantiles"}, "power": {"lambda"}, "target_encode": {"values", "default"}, "tf_idf": {"weights"},
}

func parse(t *testing.T, text string) json.Value {
	v, err := json.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// oneStep imports a case's ColumnTransformer with only one of its steps.
func oneStep(t *testing.T, dir, step string) json.Value {
	source := conformance.ReadJSON(t, dir, "fitted.json")
	steps := slices.DeleteFunc(source.Get("fitted").Get("transformers_").Items(), func(v json.Value) bool { return v.Items()[0].Text() != step })
	return parse(t, importText(t, source.With("fitted", source.Get("fitted").With("transformers_", steps)).String(), typesOf(t, dir)...))
}

func TestFitGivesTheSourcesParameters(t *testing.T) {
	for _, r := range refits {
		t.Run(r.corpusCase+"/"+r.step+"/"+r.op, func(t *testing.T) {
			dir := filepath.Join(conformance.Root(), "sklearn", r.corpusCase)
			source := oneStep(t, dir, r.step)
			spec := source
			features := source.Get("features")
			names := []string{}
			for c := source.Get("features").Walk(); c.Next(); {
				// The source keeps a column that is empty in training, which is an error here.
				if feature := c.Value; feature.Get("op").Text() == r.op && feature.Get("input").Text() != "empty" {
					for _, param := range learned[r.op] {
						feature = feature.With(param, json.Value{})
					}
					for option := parse(t, r.options).Walk(); option.Next(); {
						feature = feature.With(option.Key.Text(), option.Value)
					}
					features = features.With(c.Key.Text(), feature)
					names = append(names, c.Key.Text())
				}
			}
			if r.op == "target_encode" {
				inputs := spec.Get("inputs").With("n", json.Members("type", "int64")).With("label", json.Members("type", "float64", "training", true))
				if strings.Contains(r.options, "class") {
					inputs = inputs.With("label", json.Members("type", "string", "training", true))
					features = features.With("class", parse(t, `{"op": "lookup", "input": "label", "fit": {"order": "value"}}`))
				}
				spec = spec.With("inputs", inputs)
			}
			if len(names) == 0 {
				t.Fatal("no feature has this op")
			}
			fitted := fitOn(t, dir, spec.With("features", features))
			within := 1e-14
			if r.op == "power" {
				within = 1e-6 // both searches stop where the likelihood is flat to rounding
			}
			for _, name := range names {
				for _, param := range learned[r.op] {
					got := fitted.Get("features").Get(name).Get(param)
					want := source.Get("features").Get(name).Get(param)
					if !agree(got, want, within) {
						t.Errorf("%s.%s is %s, expected %s", name, param, got, want)
					}
				}
			}
		})
	}
}

// fitOn fits a pipeline on a case's training rows.
func fitOn(t *testing.T, dir string, pipeline json.Value) json.Value {
	train := []host.Batch{host.JSON(conformance.Read(t, dir, "train.jsonl"))}
	result, err := host.Fit(t.Context(), []byte(pipeline.String()), train, host.FitOptions{}, host.Native())
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, string(result.Pipeline))
}

// matrixOf returns what a pipeline makes of a case's test rows.
func matrixOf(t *testing.T, dir string, pipeline json.Value) []float64 {
	p, err := host.Load(t.Context(), []byte(pipeline.String()), host.Native())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = p.Close(t.Context()) }()
	features, err := p.TransformBatch(t.Context(), host.JSON(conformance.Read(t, dir, "rows.jsonl")))
	if err != nil {
		t.Fatal(err)
	}
	return slices.Clone(features.Get("all_features").Float64s)
}

func agree(got, want json.Value, within float64) bool {
	if want.Kind() == json.Array {
		return slices.EqualFunc(got.Items(), want.Items(), func(a, b json.Value) bool { return agree(a, b, within) })
	}
	x, isNumber := got.Float()
	y, _ := want.Float()
	return got.String() == want.String() || isNumber && math.Abs(x-y) <= within*max(1, math.Abs(y))
}

// The scalers that subtract and divide are fitted as a product and a sum, so their results are compared.
func TestFittedScalersGiveTheSourcesResults(t *testing.T) {
	dir := filepath.Join(conformance.Root(), "sklearn", "range_scalers")
	for step, method := range map[string]string{"robust": "robust", "maxabs": "max_abs"} {
		source := oneStep(t, dir, step)
		features := source.Get("features")
		for c := source.Get("features").Walk(); c.Next(); {
			if c.Value.Get("op").Text() == "standardize" {
				features = features.With(c.Key.Text(), json.Members("op", "rescale", "input", c.Value.Get("input"), "fit", json.Members("method", method)))
			}
		}
		got := matrixOf(t, dir, fitOn(t, dir, source.With("features", features)))
		want := matrixOf(t, dir, source)
		if !agree(json.Of(got), json.Of(want), 1e-14) {
			t.Errorf("%s: got %v, expected %v", step, got, want)
		}
	}
}
