// Package keras drafts a pipeline from the description of Keras preprocessing layers, or of a FeatureSpace.
package keras

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// layer is one use of a layer.
type layer struct {
	name, class    string
	feature        string // The name for its result.
	params, fitted json.Value
	inputs         []string
	encoding       string // The output mode of a FeatureSpace's feature.
}

func parseLayers(object json.Value) (layers []*layer) {
	for c := object.Walk(); c.Next(); {
		v := c.Value
		layers = append(layers, &layer{
			name: c.Key.Text(), feature: c.Key.Text(), class: v.Get("class").Text(), params: v.Get("params"), fitted: v.Get("fitted"),
			inputs: v.Get("inputs").Texts(), encoding: v.Get("output_mode").Text(),
		})
	}
	return layers
}

func (l *layer) mode() string { return cmp.Or(l.params.Get("output_mode").Text(), "int") }

// state returns what adapt learned, or else what the constructor was given.
func (l *layer) state(key string) json.Value {
	if v := l.fitted.Get(key); v.Exists() {
		return v
	}
	return l.params.Get(key)
}

// value is an input or the result of a layer.
type value struct {
	draft.Type
	name    string
	buckets int64 // The number of ids, or 0 if the values are not ids.
	finite  bool  // The values are floats, and never NaN or infinite.
}

// ids returns ids laid out as v is.
func (v value) ids(name string, buckets int64) value {
	v.name = name
	v.Kind = "int64"
	v.buckets = buckets
	return v
}

type importer struct {
	*draft.Draft
	inputs, results map[string]value
}

func (l *layer) place() string { return fmt.Sprintf("%s %q", cmp.Or(l.class, "layer"), l.name) }

func (m *importer) refuse(l *layer, instead, format string, args ...any) {
	m.Refuse(l.place(), fmt.Sprintf(format, args...), instead)
}

func (m *importer) count(l *layer, key string) int64 {
	return m.Count(l.place(), l.params, key)
}

// Import adds a Functional model's outputs under their names, or a FeatureSpace's, whose matrix is "all_features".
func Import(d *draft.Draft, model json.Value) {
	m := &importer{Draft: d, inputs: map[string]value{}, results: map[string]value{}}
	if model.Get("class").Text() == "FeatureSpace" {
		m.featureSpace(model)
	} else {
		m.functional(model)
	}
}

func (m *importer) functional(model json.Value) {
	layers := parseLayers(model.Get("layers"))
	byName := map[string]*layer{}
	if len(layers) == 0 {
		m.Refuse("the model", "it has no layers", "")
	}
	for _, l := range layers {
		byName[l.name] = l
	}
	// A name that is both a layer's and a key's means the key to that layer itself.
	isKey := func(l *layer, name string) bool { return byName[name] == nil || name == l.name }
	m.declareInputs(layers, isKey)
	var visit func(l *layer, path []*layer) value
	visit = func(l *layer, path []*layer) value {
		if len(path) > core.MaxDepth {
			m.refuse(path[0], "", "it ends a chain of more than %d layers", core.MaxDepth)
			return value{}
		}
		if slices.Contains(path, l) {
			m.refuse(l, "Give keys and layers different names.", "it depends on its own result")
			return value{}
		}
		if _, done := m.results[l.name]; !done {
			in := make([]value, len(l.inputs))
			for i, name := range l.inputs {
				in[i] = m.inputs[name]
				if !isKey(l, name) {
					in[i] = visit(byName[name], append(path, l))
				}
			}
			m.results[l.name] = m.apply(l, in)
		}
		return m.results[l.name]
	}
	// The outputs are all the layers, a list of some, or an object of them by the outputs' names.
	outputs := model.Get("outputs")
	for c := outputs.Walk(); c.Next(); {
		if l := byName[c.Value.Text()]; l != nil && c.Key.Exists() {
			l.feature = c.Key.Text()
		}
	}
	for _, l := range layers {
		result := visit(l, nil)
		if !outputs.Exists() {
			m.output(l.name, result)
		}
	}
	for c := outputs.Walk(); c.Next(); {
		name := c.Value.Text()
		if _, stated := m.Types[name]; byName[name] == nil && stated {
			m.declareInputs([]*layer{{inputs: []string{name}}}, isKey)
			m.results[name] = m.inputs[name]
		} else if byName[name] == nil {
			m.Refuse(fmt.Sprintf("the output %q", name), "no layer has this name", "")
		}
		m.output(cmp.Or(c.Key.Text(), name), m.results[name])
	}
}

func (m *importer) output(name string, v value) {
	m.FloatOutput(name, v.name, v.IsFloat() && !v.finite)
}

func (m *importer) featureSpace(space json.Value) {
	features := parseLayers(space.Get("features"))
	crosses := parseLayers(space.Get("crosses"))
	for _, l := range features {
		l.inputs = []string{l.name}
	}
	m.declareInputs(features, func(*layer, string) bool { return true })
	var names []string
	var encoded []value
	for _, group := range [][]*layer{features, crosses} {
		sources := maps.Clone(m.results) // A cross takes its features' ids.
		if len(sources) == 0 {
			sources = m.inputs
		}
		slices.SortFunc(group, func(a, b *layer) int { return cmp.Compare(a.name, b.name) })
		for _, l := range group {
			var in []value
			for _, name := range l.inputs {
				in = append(in, sources[name])
			}
			result := m.apply(l, in)
			m.results[l.name] = result
			if l.encoding == "one_hot" {
				result = m.oneHotFeature(l, result)
			}
			names = append(names, l.name)
			encoded = append(encoded, result)
		}
	}
	if space.Get("output_mode").Text() == "concat" {
		m.output("all_features", m.concatenate(&layer{name: "all_features", feature: "all_features", class: "FeatureSpace"}, encoded))
		return
	}
	for i, name := range names {
		m.output(name, encoded[i])
	}
}

// oneHotFeature encodes the ids of a FeatureSpace's feature. A Discretization has as many slots as it was asked for bins,
// even if adapt found fewer, and is not encoded at all if it was given its boundaries.
func (m *importer) oneHotFeature(l *layer, ids value) value {
	width := ids.buckets
	if l.class == "Discretization" {
		if !l.params.Get("num_bins").Exists() {
			return ids
		}
		width = m.count(l, "num_bins")
	}
	if width < ids.buckets {
		ids = ids.ids(m.Feature(l.feature+"_kept", "identity", "input", ids.name, "buckets", width, "unknown_id", -1), width)
	}
	return m.oneHot(l.feature+"_one_hot", ids, "multi_hot", width)
}

// apply returns a layer's result. A refused layer gives a value with no name, and later layers do not check its type.
func (m *importer) apply(l *layer, in []value) value {
	if accounted, ok := parameters[l.class]; ok {
		m.RefuseUnknown(l.place(), l.params, accounted)
		m.checkPrecision(l)
	}
	one, known := layersOfOne[l.class]
	switch {
	case l.class == "HashedCrossing":
		return m.crossing(l, in)
	case l.class == "Concatenate":
		return m.concatenate(l, in)
	case !known:
		m.refuse(l, `Leave it in the model, or write it as a feature such as "expr".`, "this is not a preprocessing layer that can be imported")
	case len(in) != 1:
		m.refuse(l, "", "it has %d inputs, expected 1", len(in))
	default:
		return one(m, l, in[0])
	}
	return value{}
}

var layersOfOne = map[string]func(*importer, *layer, value) value{
	"Normalization":     (*importer).normalization,
	"Rescaling":         (*importer).rescaling,
	"Discretization":    (*importer).discretization,
	"Hashing":           (*importer).hashing,
	"StringLookup":      (*importer).lookup,
	"IntegerLookup":     (*importer).lookup,
	"CategoryEncoding":  (*importer).categoryEncoding,
	"TextVectorization": (*importer).textVectorization,
	"Identity":          (*importer).identity,
	"TFDIdentity":       func(_ *importer, _ *layer, in value) value { return in },
}

// require refuses an input of the wrong type.
func (m *importer) require(l *layer, in value, ok bool, needs string) {
	if !ok && in.name != "" {
		m.refuse(l, "State the key's type, as in --type 'KEY=float32[3]'.", "it needs %s, but %q is %s", needs, in.name, in.Type)
	}
}
