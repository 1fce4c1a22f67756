package model

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/modelcorpus"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var savedModels = sync.OnceValue(func() []modelcorpus.Case {
	return slices.DeleteFunc(must(modelcorpus.Read("../../../testdata/models")), func(c modelcorpus.Case) bool { return c.File == nil })
})

// saved returns the model of the newest release whose name has that start and end.
func saved(library, ending string) (found modelcorpus.Case) {
	for _, c := range savedModels() {
		if strings.HasPrefix(c.Name, library) && strings.HasSuffix(c.Name, ending) {
			found = c
		}
	}
	return found
}

func verify(pipeline, sample json.Value) error {
	loaded, err := core.Load([]byte(pipeline.With("sample", sample).String()), core.Limits{})
	if err == nil {
		_, err = loaded.Verify()
	}
	return err
}

func TestSavedModelsGiveTheirLibrariesAnswers(t *testing.T) {
	for _, c := range savedModels() {
		t.Run(c.Name, func(t *testing.T) {
			forms := [][]byte{c.File}
			if !strings.HasSuffix(c.Name, ".ubj") { // An editor or Windows may have been at a file of text.
				forms = append(forms, []byte("\ufeff"+strings.ReplaceAll(string(c.File), "\n", "\r\n")))
			}
			for _, file := range forms {
				if !Recognize(file) {
					t.Fatal("it is not recognised")
				}
				result, err := Import(file, Options{})
				if err == nil {
					err = verify(result.Pipeline, must(json.Parse(string(c.Sample))))
				}
				if err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func TestDamagedAndUnknownModelsAreRefusedClearly(t *testing.T) {
	xgboost := string(saved("xgboost", "binary.json").File)
	lightGBM := string(saved("lightgbm", "binary.txt").File)
	for _, c := range []struct{ file, old, new, want string }{
		{xgboost, `"left_children":[1,3`, `"left_children":[1,0`, "in tree 0, node 0 is reached twice"},
		{xgboost, `"left_children":[1,`, `"left_children":[99,`, "it leads to node 99"},
		{xgboost, `"left_children":[1,`, `"left_children":[-7,`, "it leads to node -1"},
		{xgboost, `"left_children":[1,`, `"left_children":[`, "differ in length"},
		{xgboost, `"split_indices":[`, `"split_indices":[5`, "but the model has 2"},
		{xgboost, `"tree_info":[0`, `"tree_info":[1`, "tree 0 adds to output 1"},
		{xgboost, `"num_trees":"3"`, `"num_trees":"4"`, "its lists for 4 trees differ"},
		{xgboost, `"base_score":"[3E-1]"`, `"base_score":"[2]"`, "base score is not a finite number"},
		{xgboost, `binary:logistic`, `binary:new`, `objective "binary:new" is not known`},
		{xgboost, `"name":"gbtree"`, `"name":"gblinear"`, `"gblinear" is not one of trees`},
		{string(saved("xgboost", "categories.json").File), `"version":[3,4`, `"version":[3,1`, `garbled the categories of feature "city"`},
		{xgboost[:900], "", "", "not valid JSON"},
		{string(saved("xgboost", "binary.ubj").File[:900]), "", "", "it is cut short"},
		{lightGBM, "left_child=", "left_child=7", "it leads to node"},
		{lightGBM, "num_leaves=", "num_leaves=99999999", "does not match leaf_value"},
		{lightGBM, "cat_boundaries=0", "cat_boundaries=9", "cat_boundaries do not rise"},
		{lightGBM, "version=v4", "version=v5", `version of this LightGBM model is "v5"`},
		{lightGBM, "is_linear=0", "is_linear=1", "its leaves are linear models"},
		{lightGBM, "objective=binary", "objective=new", `objective "new" is not known`},
		{lightGBM, "pandas_categorical:[", "pandas_categorical:[[1], ", `trained on 2 "category" columns`},
		{lightGBM[:strings.Index(lightGBM, "Tree=2")], "", "", "it is cut short"},
		{"binf\x00", "", "", "XGBoost's old binary format"},
		{"CBM1\x00", "", "", "CatBoost"},
		{`[{"nodeid": 0}]`, "", "", "a dump of XGBoost's trees"},
		{`{"name": "tree"}`, "", "", "LightGBM's dump_model"},
	} {
		_, err := Import([]byte(strings.Replace(c.file, c.old, c.new, 1)), Options{})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s: got %v, want %q", c.new, err, c.want)
		}
	}
}

func TestModelFollowsFeaturesThatMatchIt(t *testing.T) {
	const features = `{"skewless": 1, "inputs": {"age": {"type": "float64"}, "net": {"type": "float64"}, "score": {"type": "float64"}},
		"features": {"x": {"op": "concat", "inputs": ["age", "net"], "type": "float64"}}, "outputs": ["x", "score"]}`
	for _, c := range []modelcorpus.Case{saved("xgboost", "binary.ubj"), saved("lightgbm", "tweedie.txt")} {
		result := must(Import(c.File, Options{Features: []byte(features)}))
		if err := verify(result.Pipeline, must(json.Parse(string(c.Sample)))); err != nil {
			t.Error(err)
		}
		for _, edit := range [][3]string{
			{`["age", "net"]`, `["net", "age"]`, `feature 0 is "age", but slot 0 of "x" is "net"`},
			{`["age", "net"]`, `["age", "net", "score"]`, `takes 2 features, but the output "x" has 3 slots`},
			{`["x", "score"]`, `["age", "score"]`, `no output "x"`},
			{`"features": {`, `"features": {"z": {"op": "standardize", "input": "age"}, `, `"z" has not been fitted`},
		} {
			_, err := Import(c.File, Options{Features: []byte(strings.Replace(features, edit[0], edit[1], 1))})
			if err == nil || !strings.Contains(err.Error(), edit[2]) {
				t.Errorf("got %v, want %q", err, edit[2])
			}
		}
	}
}

// load gives an imported pipeline to the core, which may refuse it but must not panic.
func load(result *Result, err error) {
	if err == nil {
		_ = verify(result.Pipeline, json.Members("rows", json.List(json.Members("age", 30)), "expected", json.List(json.Members("score", json.List(0)))))
	}
}

func TestDamagedBytesNeverPanic(_ *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, c := range savedModels() {
		for range 4 {
			file := slices.Clone(c.File)
			file[r.IntN(len(file))] = "0129-.e \x00\xff"[r.IntN(10)]
			load(Import(file, Options{}))
		}
	}
}

func fuzzFiles(f *testing.F, library string, endings ...string) {
	for _, ending := range endings {
		f.Add(saved(library, ending).File)
	}
	f.Fuzz(func(_ *testing.T, file []byte) { load(Import(file, Options{})) })
}

func FuzzXGBoostJSON(f *testing.F) {
	fuzzFiles(f, "xgboost", "categories.json", "dart.json", "vectors.json")
}

func FuzzXGBoostUBJSON(f *testing.F) { fuzzFiles(f, "xgboost", "categories.ubj", "vectors.ubj") }
func FuzzLightGBM(f *testing.F)      { fuzzFiles(f, "lightgbm", "binary.txt", "forest.txt") }
