package keras

import (
	"math"

	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// floats returns a layer's input as float32, in which Keras computes.
func (m *importer) floats(l *layer, in value) value {
	m.require(l, in, in.Kind != "string", "numbers")
	if dtype := l.params.Get("dtype").Text(); dtype != "" && dtype != "float32" && l.class != "Discretization" {
		m.refuse(l, "Give it the dtype float32.", "it computes in %s", dtype)
	}
	in.name = m.Float32(in.name, in.Kind)
	in.Kind = "float32"
	in.buckets = 0
	in.finite = false
	return in
}

// perSlot reads a number, or one for each slot of the input.
func (m *importer) perSlot(l *layer, in value, key string) (numbers []float32) {
	for _, item := range draft.Flatten(l.state(key)) {
		x, ok := item.Float()
		if !ok {
			m.refuse(l, "Call adapt before exporting it.", "its %s is %s", key, item.Describe())
		}
		numbers = append(numbers, float32(x))
	}
	m.require(l, in, len(numbers) == 1 || len(numbers) == in.Width, "a value for each number of its "+key)
	return numbers
}

func oneOrAll(numbers []float32) json.Value {
	if len(numbers) == 1 {
		return json.Of(numbers[0])
	}
	return json.Of(numbers)
}

func (m *importer) normalization(l *layer, in value) value {
	const epsilon = 1e-7
	for _, axis := range draft.Flatten(l.params.Get("axis")) {
		if n, ok := axis.Int(); ok && n != -1 && n != 1 {
			m.refuse(l, "Flatten the input, and normalize its last axis.", "it keeps the axis %d", n)
		}
	}
	mean := m.perSlot(l, in, "mean")
	std := m.perSlot(l, in, "variance")
	for i, variance := range std {
		std[i] = max(float32(math.Sqrt(float64(variance))), epsilon)
	}
	out := m.floats(l, in)
	if l.params.Get("invert").True() {
		out.name = m.Feature(l.feature, "rescale", "input", out.name, "scale", oneOrAll(std), "offset", oneOrAll(mean))
	} else {
		out.name = m.Feature(l.feature, "standardize", "input", out.name, "mean", oneOrAll(mean), "std", oneOrAll(std))
	}
	return out
}

func (m *importer) rescaling(l *layer, in value) value {
	out := m.floats(l, in)
	out.name = m.Feature(l.feature, "rescale", "input", out.name, "scale", oneOrAll(m.perSlot(l, in, "scale")), "offset", oneOrAll(m.perSlot(l, in, "offset")))
	return out
}

func (m *importer) discretization(l *layer, in value) value {
	boundaries := l.state("bin_boundaries")
	if boundaries.Kind() != json.Array {
		m.refuse(l, "Call adapt before exporting it.", "it has no boundaries")
	}
	return m.encode(l, in.ids(m.Bucketize(idsName(l), m.floats(l, in).name, boundaries), int64(boundaries.Len()+1)))
}

func (m *importer) concatenate(l *layer, in []value) value {
	if axis, ok := l.params.Get("axis").Int(); ok && axis != -1 && axis != 1 {
		m.refuse(l, "Join along the last axis.", "it joins along the axis %d", axis)
	}
	out := value{Type: draft.Type{Kind: "float32"}, finite: true}
	var names []string
	allIDs := true
	for _, part := range in {
		m.require(l, part, !part.List && part.Kind != "string", "numbers of a fixed width")
		if part.IsInteger() && part.buckets == 0 {
			m.refuse(l, "Make them separate outputs.", "it joins the integers %q, which a matrix of floats may round", part.name)
		}
		names = append(names, part.name)
		allIDs = allIDs && part.buckets > 0
		out.Width = out.Width + max(part.Width, 1)
		out.buckets = max(out.buckets, part.buckets)
		out.finite = out.finite && (part.finite || !part.IsFloat())
	}
	out.name = m.Feature(l.feature, "concat", "inputs", names)
	if allIDs {
		return out.ids(out.name, out.buckets)
	}
	out.buckets = 0
	return out
}
