package sklearn_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/importer"
	"github.com/skewless/skewless/importer/internal/conformance"
	"github.com/skewless/skewless/internal/json"
)

func importText(t *testing.T, text string, types ...string) string {
	result, err := importer.Import([]byte(text), importer.Options{Types: types})
	if err != nil {
		t.Fatal(err)
	}
	return string(result.Pipeline)
}

func TestEveryRefusalIsListedAtOnce(t *testing.T) {
	_, err := importer.Import([]byte(`{"class": "Pipeline", "fitted": {"steps": [
		["columns", {"class": "ColumnTransformer", "fitted": {"feature_names_in_": ["a", "b", "text"], "n_features_in_": 3, "transformers_": [
			["own", {"class": "FunctionTransformer", "params": {"func": "__main__.<lambda>"}}, ["a"]],
			["fine", {"class": "StandardScaler", "params": {"with_mean": true}, "fitted": {"mean_": [1], "n_features_in_": 1}}, ["a"]],
			["knn", {"class": "KNNImputer"}, ["b"]],
			["words", {"class": "HashingVectorizer", "params": {"input": "content", "analyzer": "word", "tokenizer": "__main__.stem",
				"preprocessor": "__main__.clean", "ngram_range": [1, 1], "n_features": 8}}, "text"]]}}],
		["scale", {"class": "MinMaxScaler", "fitted": {"scale_": [1, 1], "min_": [0, 0], "n_features_in_": 2}}],
		["last", {"class": "mine.StandardScaler"}]]}}`), importer.Options{})
	refusal, ok := errors.AsType[*importer.Refusal](err)
	if !ok {
		t.Fatal(err)
	}
	var places []string
	for _, p := range refusal.Problems {
		places = append(places, p.Place)
		if p.Instead == "" {
			t.Errorf("%s has no advice", p.Place)
		}
	}
	want := []string{
		"columns__own (FunctionTransformer)", "columns__knn (KNNImputer)", "columns__words (HashingVectorizer)",
		"columns__words (HashingVectorizer)", "last (mine.StandardScaler)",
	}
	if !slices.Equal(places, want) {
		t.Error(err)
	}
}

func TestWhatCannotBeReproducedIsRefused(t *testing.T) {
	const one = `"fitted": {"feature_names_in_": ["a"], "n_features_in_": 1`
	for source, message := range map[string]string{
		`{"class": "StandardScaler", "params": {"with_mean": true}, "fitted": {}}`:                                     "mean_ is absent",
		`{"class": "FunctionTransformer", "params": {"func": "log", "kw_args": {"where": true}}, ` + one + `}}`:        "kw_args",
		`{"class": "FeatureHasher", "params": {"input_type": "pair", "n_features": 4}}`:                                `input_type="pair"`,
		`{"class": "SelectKBest", ` + one + `}}`:                                                                       "Python exporter",
		`{"class": "OneHotEncoder", "params": {"handle_unknown": "error"}, ` + one + `, "categories_": [["x", 1.5]]}}`: "one type",
	} {
		if _, err := importer.Import([]byte(source), importer.Options{}); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: got %v, expected %q", source, err, message)
		}
	}
}

// The source raises an error for each of these rows.
func TestRowsThatTheSourceRejectsAreInvalid(t *testing.T) {
	const one = `"fitted": {"feature_names_in_": ["a"], "n_features_in_": 1`
	afterLog := func(step string) string {
		return `{"class": "Pipeline", "fitted": {"steps": [["log", {"class": "FunctionTransformer", "params": {"func": "log"}, ` + one + `}}], ["next", ` + step + `]]}}`
	}
	for source, rows := range map[string]string{
		`{"class": "PowerTransformer", "params": {"method": "box-cox"}, ` + one + `, "lambdas_": [0.5]}}`:         `[{"a": null}, {"a": 0}]`,
		`{"class": "OneHotEncoder", "params": {"handle_unknown": "error"}, ` + one + `, "categories_": [["x"]]}}`: `[{"a": "x"}, {"a": "y"}]`,
		`{"class": "Normalizer", "params": {"norm": "l2"}, ` + one + `}}`:                                         `[{"a": 1}, {}]`,
		afterLog(`{"class": "MaxAbsScaler", "fitted": {"scale_": [2]}}`):                                          `[{"a": -1}, {"a": 0}]`,
		afterLog(`{"class": "Binarizer", "params": {"threshold": 0}}`):                                            `[{"a": 1}, {"a": -1}]`,
	} {
		p, err := host.Load(t.Context(), []byte(importText(t, source)), host.Native())
		if err != nil {
			t.Fatal(err)
		}
		if report, err := p.ValidateBatch(t.Context(), host.JSON([]byte(rows))); err != nil || !slices.Equal(report.Valid, []bool{true, false}) {
			t.Errorf("%s: got %+v and %v", source, report, err)
		}
		if _, err := p.TransformBatch(t.Context(), host.JSON([]byte(rows))); err == nil {
			t.Errorf("%s: transformed %s", source, rows)
		}
	}
}

func TestTextInAnExpressionStaysText(t *testing.T) {
	const odd = "it's 100%s \"`\\"
	source := json.Members("class", "SimpleImputer", "params", json.Members("missing_values", odd),
		"fitted", json.Members("feature_names_in_", []string{odd}, "statistics_", []string{odd + "!"}))
	encoder := json.Members("class", "OrdinalEncoder", "params", json.Members("handle_unknown", "error"),
		"fitted", json.Members("categories_", json.List([]string{odd, odd + "!"})))
	sample := json.Members("rows", json.List(json.Members(odd, odd)), "expected", json.List(json.Members("all_features", []int{1})))
	importText(t, json.Members("class", "Pipeline", "fitted", json.Members("steps", json.List(json.List("a", source), json.List("b", encoder))), "sample", sample).String())
}

func FuzzImport(f *testing.F) {
	for _, dir := range conformance.Dirs(f, "sklearn") {
		f.Add(conformance.Read(f, dir, "fitted.json"))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if result, err := importer.Import(data, importer.Options{Dir: t.TempDir()}); err == nil && len(result.Pipeline) == 0 {
			t.Error("neither a pipeline nor an error")
		}
	})
}
