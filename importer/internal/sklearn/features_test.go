package sklearn_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/importer"
)

// Both steps have a feature named "y", and the second calls its column what the data calls another.
const twoReadySteps = `{"class": "Pipeline", "types": {"a": "float64", "b": "float64", "unread": "float64"}, "fitted": {"steps": [
	["first", {"class": "Features", "fitted": {"feature_names_in_": ["a", "b", "unread"], "n_features_in_": 3}, "inputs": ["a", "b", "unread"],
		"features": {"y": {"op": "expr", "expr": "a - b"}},
		"rules": {"rising": {"expr": "y >= 0"}},
		"outputs": [{"name": "y", "from": "y", "type": "float64"}]}],
	["second", {"class": "Features", "inputs": ["b"],
		"features": {
			"inner": {"estimator": {"class": "MaxAbsScaler", "fitted": {"scale_": [4], "n_features_in_": 1}},
				"inputs": ["b"], "types": ["float64"], "outputs": ["scaled"]},
			"y": {"op": "expr", "expr": "scaled + b"}},
		"outputs": [{"name": "y", "from": "y", "type": "float64"}, {"name": "b", "from": "b", "type": "float64"}]}]]}}`

func TestReadyMadeStepsHaveNamesOfTheirOwn(t *testing.T) {
	text := importText(t, twoReadySteps)
	if strings.Contains(text, "unread") {
		t.Errorf("a column that nothing reads is an input:\n%s", text)
	}
	p, err := host.Load(t.Context(), []byte(text), host.Native())
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close(t.Context())
	features, err := p.TransformBatch(t.Context(), host.JSON([]byte(`{"a": 11, "b": 3}`)))
	if err != nil || !slices.Equal(features.Get("all_features").Float64s, []float64{10, 8}) {
		t.Errorf("got %v, %v, want [10 8]", features, err)
	}
	if _, err := p.TransformBatch(t.Context(), host.JSON([]byte(`{"a": 1, "b": 3}`))); err == nil {
		t.Error("the first step's rule is not checked")
	}
}

func TestReadyMadeStepThatReadsAnUnknownNameIsRefused(t *testing.T) {
	_, err := importer.Import([]byte(strings.Replace(twoReadySteps, "scaled + b", "scaled + a", 1)), importer.Options{})
	if err == nil || !strings.Contains(err.Error(), `second (Features): nothing before this is named "a"`) {
		t.Errorf("got %v", err)
	}
}
