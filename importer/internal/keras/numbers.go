package keras

import (
	"math"
	"slices"

	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// checkPrecision refuses a layer whose dtype may round its result, as float16 and the mixed policies do.
func (m *importer) checkPrecision(l *layer) {
	dtype := l.params.Get("dtype")
	exact := []string{"float32", "float64", "int32", "int64", "string"}
	if slices.Contains([]string{"Normalization", "Rescaling"}, l.class) {
		exact = exact[:2]
	}
	if dtype.Exists() && !slices.Contains(exact, dtype.Text()) {
		m.refuse(l, `Give it dtype="float32".`, "its dtype is %s", dtype.Describe())
	}
}

// floatKind returns the kind of float that a layer computes in.
func (l *layer) floatKind() string {
	if l.params.Get("dtype").Text() == "float64" {
		return "float64"
	}
	return "float32"
}

// floats returns a layer's input as that kind of float.
func (m *importer) floats(l *layer, in value, kind string) value {
	m.require(l, in, in.Kind != "string", "numbers")
	if in.Kind != kind {
		in.name = m.Feature(in.name+"_"+kind, "cast", "input", in.name, "type", kind)
	}
	in.Kind = kind
	in.buckets = 0
	in.finite = false
	return in
}

// identity gives floats the layer's own precision, as Keras does on entry to an ordinary layer.
func (m *importer) identity(l *layer, in value) value {
	if in.IsFloat() && in.Kind != l.floatKind() {
		return m.floats(l, in, l.floatKind())
	}
	return in
}

// perSlot reads a number, or one for each slot of the input.
func (m *importer) perSlot(l *layer, in value, key string) (numbers []float64) {
	for _, item := range draft.Flatten(l.state(key)) {
		x, ok := item.Float()
		if !ok {
			m.refuse(l, "Call adapt before exporting it.", "its %s is %s", key, item.Describe())
		}
		numbers = append(numbers, x)
	}
	m.require(l, in, len(numbers) == 1 || len(numbers) == in.Width, "a value for each number of its "+key)
	return numbers
}

// spelled writes a parameter that has one number or one for each slot, in the precision of its layer.
func (l *layer) spelled(numbers []float64) json.Value {
	values := make([]json.Value, len(numbers))
	for i, x := range numbers {
		values[i] = json.Of(x)
		if l.floatKind() == "float32" {
			values[i] = json.Of(float32(x))
		}
	}
	if len(values) == 1 {
		return values[0]
	}
	return json.Of(values)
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
		if l.floatKind() == "float32" {
			variance = float64(float32(variance))
		}
		std[i] = max(math.Sqrt(variance), epsilon)
	}
	out := m.floats(l, in, l.floatKind())
	if l.params.Get("invert").True() {
		out.name = m.Feature(l.feature, "rescale", "input", out.name, "scale", l.spelled(std), "offset", l.spelled(mean))
	} else {
		out.name = m.Feature(l.feature, "standardize", "input", out.name, "mean", l.spelled(mean), "std", l.spelled(std))
	}
	return out
}

func (m *importer) rescaling(l *layer, in value) value {
	scale := l.spelled(m.perSlot(l, in, "scale"))
	offset := l.spelled(m.perSlot(l, in, "offset"))
	out := m.floats(l, in, l.floatKind())
	out.name = m.Feature(l.feature, "rescale", "input", out.name, "scale", scale, "offset", offset)
	return out
}

func (m *importer) discretization(l *layer, in value) value {
	boundaries := l.state("bin_boundaries")
	if boundaries.Kind() != json.Array {
		m.refuse(l, "Call adapt before exporting it.", "it has no boundaries")
	}
	return m.encode(l, in.ids(m.Bucketize(idsName(l), m.floats(l, in, "float32").name, boundaries), int64(boundaries.Len()+1)))
}

func (m *importer) concatenate(l *layer, in []value) value {
	if axis, ok := l.params.Get("axis").Int(); ok && axis != -1 && axis != 1 {
		m.refuse(l, "Join along the last axis.", "it joins along the axis %d", axis)
	}
	out := value{Type: draft.Type{Kind: l.floatKind()}, finite: true}
	var names []string
	allIDs := true
	for _, part := range in {
		m.require(l, part, !part.List && part.Kind != "string", "numbers of a fixed width")
		if part.IsInteger() && part.buckets == 0 {
			m.refuse(l, "Make them separate outputs.", "it joins the integers %q, which a matrix of floats may round", part.name)
		}
		names = append(names, part.name)
		allIDs = allIDs && part.buckets > 0
		out.Width += max(part.Width, 1)
		out.buckets = max(out.buckets, part.buckets)
		out.finite = out.finite && (part.finite || !part.IsFloat())
	}
	out.name = m.Feature(l.feature, "concat", "inputs", names, "type", json.If(out.Kind == "float64" && !allIDs, out.Kind))
	if allIDs {
		return out.ids(out.name, out.buckets)
	}
	out.buckets = 0
	return out
}
