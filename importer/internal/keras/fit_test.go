package keras_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/importer/internal/conformance"
	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// adapted returns the parameters of a feature that adapt learned by a method that fit has too. Keras's quantiles are
// approximate, its constant column divides by 1e-7, and fit does not pool the slots of a vector.
func adapted(name string, feature json.Value) []string {
	op := feature.Get("op").Text()
	switch {
	case op == "lookup" && feature.Get("fit").Exists():
		return []string{"vocabulary"}
	case op == "tf_idf" && feature.Get("fit").Exists():
		return []string{"weights"}
	case op == "standardize" && !slices.Contains([]string{"given", "constant_z", "overall"}, name):
		return []string{"mean", "std"}
	}
	return nil
}

// closeEnough allows for the sums in float32 that Keras learns from.
func closeEnough(a, b json.Value) bool {
	x, _ := a.Float()
	y, _ := b.Float()
	return math.Abs(x-y) <= 1e-6*max(math.Abs(y), 1)
}

func sameToken(a, b json.Value) bool {
	return a.String() == b.String() || a.Kind() == json.String && a.Text() == b.Text()
}

func TestFitLearnsWhatAdaptDid(t *testing.T) {
	compared := map[string]int{}
	for _, dir := range conformance.Dirs(t, "keras") {
		if conformance.Existing(dir, "train.jsonl") == "" {
			continue
		}
		pipeline, _ := json.Parse(string(importCase(t, dir, "fitted.json")))
		var unfitted json.Builder
		for c := pipeline.Get("features").Walk(); c.Next(); {
			feature := c.Value
			for _, param := range adapted(c.Key.Text(), c.Value) {
				feature = feature.With(param, json.Value{})
			}
			unfitted.Add(c.Key.Text(), feature)
		}
		train := []host.Batch{host.JSON(conformance.Read(t, dir, "train.jsonl"))}
		result, err := host.Fit(t.Context(), []byte(pipeline.With("features", unfitted.Object()).String()), train, host.FitOptions{}, host.Native())
		if err != nil {
			t.Fatalf("%s: %v", dir, err)
		}
		fitted, _ := json.Parse(string(result.Pipeline))
		for c := pipeline.Get("features").Walk(); c.Next(); {
			for _, param := range adapted(c.Key.Text(), c.Value) {
				got := fitted.Get("features").Get(c.Key.Text()).Get(param)
				want := c.Value.Get(param)
				same := slices.EqualFunc(draft.Flatten(got), draft.Flatten(want), closeEnough)
				compared[param]++
				if param == "vocabulary" {
					same = slices.EqualFunc(got.Items(), want.Items(), sameToken)
				}
				if !same {
					t.Errorf("%s: the %s of %s:\n got %s\nwant %s", filepath.Base(dir), param, c.Key, got, want)
				}
			}
		}
	}
	if len(compared) != 4 {
		t.Errorf("only these parameters were compared: %v", compared)
	}
}
