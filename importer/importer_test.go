package importer_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/importer"
	"github.com/skewless/skewless/importer/internal/conformance"
	"github.com/skewless/skewless/internal/json"
)

const doubling = `{"class": "Functional", "layers": {"y": {"class": "Rescaling", "params": {"scale": 2, "offset": 0}, "inputs": ["x"]}}`

func TestWhatIsNotASourceIsNamed(t *testing.T) {
	for _, c := range []struct {
		source  string
		options importer.Options
		want    string
	}{
		{source: "\x80\x04\x95", want: "a pickle, which is never loaded"},
		{source: "age,plan\n", want: "not a form that can be imported"},
		{source: `{"skewless": 1}`, want: "already a pipeline"},
		{source: `{"class": `, want: "not valid JSON"},
		{source: "PK\x03\x04", want: "not a valid zip"},
		{source: `[]`, want: "no columns"},
		{`[]`, importer.Options{Feed: "ragged"}, `the feed is "ragged"`},
		{`[]`, importer.Options{Weights: []byte(`{}`)}, `neither "embeddings" nor "linear"`},
		{doubling + "}", importer.Options{Feed: "dense"}, "only to feature columns"},
		{doubling + "}", importer.Options{Types: []string{"x=float"}}, `"float" is not a type`},
		{doubling + "}", importer.Options{Types: []string{"x=string"}}, `it needs numbers, but "x" is string`},
		{doubling + "}", importer.Options{KeepSample: true}, "no sample"},
	} {
		if _, err := importer.Import([]byte(c.source), c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: the error is %v, expected %q", c.source, err, c.want)
		}
	}
}

func TestLayersAreRefusedInOneList(t *testing.T) {
	_, err := importer.Import([]byte(`{"class": "Functional", "layers": {
		"a": {"class": "Lambda", "inputs": ["x"]},
		"b": {"class": "StringLookup", "params": {"num_oov_indices": 1}, "inputs": ["a"]},
		"c": {"class": "TextVectorization", "params": {"standardize": "mine"}, "fitted": {"vocabulary": ["", "[UNK]", "w"]}, "inputs": ["s"]}}}`), importer.Options{})
	refusal, ok := errors.AsType[*importer.Refusal](err)
	if !ok || len(refusal.Problems) != 3 {
		t.Fatalf("the error is %v, expected one problem for each layer", err)
	}
}

func TestASampleIsCheckedAndKeptOnlyOnRequest(t *testing.T) {
	withSample := func(y int) []byte {
		return fmt.Appendf(nil, `%s, "sample": {"rows": [{"x": 4321}], "expected": [{"y": [%d]}]}}`, doubling, y)
	}
	for _, keep := range []bool{false, true} {
		result, err := importer.Import(withSample(8642), importer.Options{KeepSample: keep})
		if err != nil || strings.Contains(string(result.Pipeline), "4321") != keep {
			t.Errorf("with KeepSample %v: %+v, %v", keep, result, err)
		}
	}
	if _, err := importer.Import(withSample(8643), importer.Options{}); err == nil {
		t.Error("a sample that differs was accepted")
	}
}

func FuzzImport(f *testing.F) {
	for _, name := range []string{
		"feature_columns/linear_units1_mean/columns.json", "feature_columns/crossed_nested/columns.json", "keras/hashing/fitted.json",
		"keras/feature_space_concat/fitted.json", "keras/vocabulary_line_break/model.keras",
	} {
		f.Add(conformance.Read(f, conformance.Root(), name))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		if result, err := importer.Import(data, importer.Options{Dir: dir}); err == nil {
			if _, err := core.Load(result.Pipeline, core.Limits{}); err != nil {
				t.Errorf("the imported pipeline does not load: %v", err)
			}
		}
	})
}

// mutations calls try with each value of a document in turn replaced by one of the wrong kind or size.
func mutations(v json.Value, try func(json.Value)) {
	for _, other := range []any{nil, -1, int64(1) << 62, "x", json.List(), json.Members()} {
		try(json.Of(other))
	}
	for c, i := v.Walk(), 0; c.Next() && (i < 2 || v.Kind() == json.Object); i++ {
		mutations(c.Value, func(changed json.Value) {
			if v.Kind() == json.Object {
				try(v.With(c.Key.Text(), changed))
				return
			}
			items := v.Items()
			items[i] = changed
			try(json.Of(items))
		})
	}
}

func TestNoWrongValueCausesAPanic(t *testing.T) {
	for _, name := range []string{"feature_columns/crossed_empty", "feature_columns/shared_embeddings", "keras/feature_space_concat", "keras/category_encoding"} {
		dir := filepath.Join(conformance.Root(), name)
		var source json.Value
		if strings.HasPrefix(name, "keras") {
			source = conformance.ReadJSON(t, dir, "fitted.json")
		} else {
			source = json.Members("class", "FeatureColumns", "columns", conformance.ReadJSON(t, dir, "columns.json"), "weights", conformance.ReadJSON(t, dir, "weights.json"))
		}
		refused := 0
		mutations(source, func(changed json.Value) {
			if _, err := importer.Import([]byte(changed.String()), importer.Options{Dir: dir}); err != nil {
				refused++
			}
		})
		if refused == 0 {
			t.Errorf("no change of %s was refused", name)
		}
	}
}
