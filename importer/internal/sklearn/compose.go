package sklearn

import (
	"slices"
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/json"
)

// This file has the classes that arrange other steps, or choose columns.

// entries returns the lists that each hold a step's name, the step and perhaps its columns.
func (s *step) entries() (entries [][]json.Value) {
	list := map[string]json.Value{
		"Pipeline": s.fitted.Get("steps"), "ColumnTransformer": s.fitted.Get("transformers_"), "FeatureUnion": s.params.Get("transformer_list"),
	}[s.class]
	for _, entry := range list.Items() {
		entries = append(entries, append(entry.Items(), make([]json.Value, 3)...))
	}
	return entries
}

func (s *step) members() (members []*step) {
	for _, entry := range s.entries() {
		members = append(members, s.child(entry[0].Text(), entry[1]))
	}
	return members
}

func pipeline(s *step, in frame) frame {
	given := in.features()
	members := s.members()
	if len(members) == 0 {
		s.malformed("steps")
	}
	for _, member := range members {
		member.sharesInput = s.sharesInput && slices.Equal(in.features(), given)
		in = member.apply(in)
	}
	return in
}

func featureUnion(s *step, in frame) frame {
	return s.sideBySide(func(json.Value) frame { return in })
}

func columnTransformer(s *step, in frame) frame {
	out := s.sideBySide(func(columns json.Value) frame { return s.take(in, s.places(in, columns)) })
	out.sparse = s.fitted.Get("sparse_output_").True()
	return out
}

// sideBySide applies each member to the frame that its columns choose.
func (s *step) sideBySide(choose func(columns json.Value) frame) (out frame) {
	entries := s.entries()
	if len(entries) == 0 {
		s.malformed("the list of transformers")
	}
	for at, entry := range entries {
		name := entry[0].Text()
		if entry[1].Text() == "drop" {
			continue
		}
		in := choose(entry[2])
		if in.width() == 0 && !in.unknown {
			continue // The source neither fits nor runs it.
		}
		member := s.child(name, entry[1])
		member.sharesInput = s.class == "FeatureUnion" && (s.sharesInput || at < len(entries)-1)
		part := member.apply(in)
		if weight := s.params.Get("transformer_weights").Get(name); weight.Exists() {
			part = s.weighted(part, weight)
		}
		names := part.names()
		for i, own := range names {
			names[i] = s.qualified(name, own)
		}
		out.blocks = append(out.blocks, part.renamed(names).blocks...)
		out.sparse = out.sparse || part.sparse
		out.unknown = out.unknown || part.unknown
	}
	return out
}

func (s *step) weighted(f frame, weight json.Value) frame {
	kind := s.floatKind(f)
	f.blocks = slices.Clone(f.blocks)
	for i, b := range f.blocks {
		b.infinite = b.infinite || b.raw != nil
		f.blocks[i] = s.then(s.cast(b, kind), "weighted", "rescale", "scale", weight)
	}
	return f
}

func (s *step) qualified(transformer, column string) string {
	style := s.params.Get("verbose_feature_names_out")
	switch {
	case style.String() == "false":
		return column
	case strings.Contains(style.Text(), "{feature_name}"):
		return strings.NewReplacer("{transformer_name}", transformer, "{feature_name}", column).Replace(style.Text())
	}
	return transformer + "__" + column
}

// places finds the columns that a name, a position, a list of either, a mask or a slice chooses.
func (s *step) places(in frame, columns json.Value) (places []int) {
	byName := map[string]int{}
	width := in.width()
	for i, name := range in.names() {
		byName[name] = i
	}
	place := func(v json.Value) (int, bool) {
		if v.Kind() == json.String {
			at, ok := byName[v.Text()]
			return at, ok
		}
		at, ok := v.Int()
		if at < 0 {
			at += int64(width)
		}
		return int(min(max(at, 0), int64(width))), ok && at >= 0 && at < int64(width)
	}
	items := []json.Value{columns}
	switch columns.Kind() {
	case json.Array:
		items = columns.Items()
	case json.Object:
		start, _ := place(columns.Get("start"))
		stop, found := place(columns.Get("stop"))
		if !columns.Get("stop").Exists() {
			stop = width
		} else if found && columns.Get("stop").Kind() == json.String {
			stop++ // A slice of names includes its end.
		}
		for at := start; at < min(stop, start+mostColumns); at++ {
			places = append(places, at)
		}
		return places
	}
	for i, item := range items {
		if at, ok := place(item); ok {
			places = append(places, at)
		} else if item.Kind() != json.Bool || i >= width {
			s.mismatch(fault.Sprintf("it has no column %s", item.Describe()), "Export it again.")
		} else if item.True() {
			places = append(places, i)
		}
	}
	return places
}

// selectorWithoutGaps is a selector that refuses NaN.
func selectorWithoutGaps(s *step, in frame) frame {
	in.blocks = s.floatBlocks(in, false)
	return selectorOfAnyNumbers(s, in)
}

// selectorOfAnyNumbers keeps some columns, and lets NaN through.
func selectorOfAnyNumbers(s *step, in frame) frame {
	var places []int
	threshold, _ := s.params.Get("threshold").Float()
	switch {
	case s.fitted.Get("support_").Exists():
		for i, kept := range s.list("support_", in.width()) {
			if kept.True() {
				places = append(places, i)
			}
		}
	case s.class == "VarianceThreshold":
		for i, variance := range s.floats("variances_", in.width()) {
			if variance > threshold {
				places = append(places, i)
			}
		}
	default:
		s.refuse("the description does not say which columns it keeps", "Write it with the Python exporter.")
		return frame{unknown: true}
	}
	return s.take(in, places)
}
