package sklearn_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/skewless/skewless/importer"
	"github.com/skewless/skewless/importer/internal/conformance"
	"github.com/skewless/skewless/internal/json"
)

var oddValues = []json.Value{
	{}, json.Of(nil), json.Of(true), json.Of(0), json.Of(-1), json.Of(3), json.Of(1 << 30), json.Of(0.5), json.Of("NaN"), json.Of("Infinity"),
	json.Of(""), json.Of("passthrough"), json.List(), json.List(json.List()), json.List(0, 0), json.Members(), json.Members("start", 1),
	json.Members("class", "PCA"), json.Members("class", "Pipeline"), json.Members("class", "TargetEncoder"), json.Members("class", "TfidfTransformer"),
}

// damaged returns a value with one of its parts replaced or removed. Random bytes would seldom get past the JSON parser.
func damaged(t *rapid.T, v json.Value, depth int) json.Value {
	if depth == 0 || v.Len() == 0 {
		return rapid.SampledFrom(oddValues).Draw(t, "value")
	}
	var keys []string
	var parts []json.Value
	var bySize []int
	for c := v.Walk(); c.Next(); {
		for range 1 + len(c.Value.String())/64 {
			bySize = append(bySize, len(parts))
		}
		keys = append(keys, c.Key.Text())
		parts = append(parts, c.Value)
	}
	at := rapid.SampledFrom(bySize).Draw(t, "part")
	parts[at] = damaged(t, parts[at], depth-1)
	if v.Kind() == json.Object {
		return v.With(keys[at], parts[at])
	}
	return json.Of(parts)
}

func TestADamagedDescriptionNeverPanics(t *testing.T) {
	var sources []json.Value
	for _, dir := range conformance.Dirs(t, "sklearn") {
		sources = append(sources, conformance.ReadJSON(t, dir, "fitted.json"))
	}
	rapid.Check(t, func(t *rapid.T) {
		source := sources[rapid.IntRange(0, len(sources)-1).Draw(t, "case")]
		for range 3 {
			source = damaged(t, source, 12-rapid.IntRange(0, 10).Draw(t, "height"))
		}
		if result, err := importer.Import([]byte(source.String()), importer.Options{}); err == nil && len(result.Pipeline) == 0 {
			t.Error("neither a pipeline nor an error")
		}
	})
}
