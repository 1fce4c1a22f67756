package diff

import (
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/internal/json"
)

// KeepSlots returns a spec's text with what gave an older pipeline its slots: the vocabularies and the
// boundaries of the features that have the same name and op in both.
func KeepSlots(spec, old *graph.Pipeline) string {
	var features json.Builder
	for i, name := range spec.File.Features.Keys {
		feature := spec.File.Features.Values[i].Value
		b := spec.Node(name).Builder
		model := old.Node(name)
		makesIDs := model != nil && model.Input == nil && model.Unfitted == nil && model.Type.ID
		if makesIDs && model.Builder.Def == b.Def && feature.Get("op").Text() == b.Def.Name && b.Unfitted() {
			for _, param := range b.Def.Params {
				if param.Learned && !feature.Get(param.Name).Exists() {
					feature = feature.With(param.Name, model.Builder.Fields.Get(param.Name).Value)
				}
			}
		}
		features.Add(name, feature)
	}
	return json.Indent(spec.File.Root.With("features", features.Object()))
}
