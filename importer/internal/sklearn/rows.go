package sklearn

import (
	"strconv"
	"strings"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/internal/json"
)

// This file has the steps that learn nothing but their width.

// joined returns the one block that an op makes of several.
func (s *step) joined(blocks []block, width int, suffix, op string, params ...any) block {
	if len(blocks) == 0 {
		return placeholders(width).blocks[0]
	}
	stem := blocks[0].stem
	if len(blocks) > 1 {
		stem = strings.ToLower(s.class)
		if s.path != "" {
			stem = strings.Split(s.path, "__")[0]
		}
	}
	feature := s.Feature(stem+"_"+suffix, op, append([]any{"inputs", frame{blocks: blocks}.features()}, params...)...)
	return block{feature: feature, stem: stem, kind: blocks[0].kind, held: blocks[0].kind, width: width, vector: true, stored: s.storedAfterMixing(blocks)}
}

// oneBlock returns a frame that has no gaps as one block of floats.
func (s *step) oneBlock(in frame) block {
	blocks := s.floatBlocks(in, false)
	if len(blocks) == 1 {
		return blocks[0]
	}
	b := s.joined(blocks, in.width(), "joined", "concat", "type", s.floatKind(in))
	b.slots = in.names()
	return b
}

func normalizer(s *step, in frame) frame {
	return s.normalized(in, s.choice("norm", "l2", "l1", "max"))
}

func (s *step) normalized(in frame, norm string) frame {
	if norm == "" {
		return in
	}
	blocks := s.floatBlocks(in, false)
	tiny := 10 * 0x1p-52 // A dense row with a smaller norm is left alone.
	if s.floatKind(in) == "float32" {
		tiny = 10 * 0x1p-23
	}
	out := s.joined(blocks, in.width(), norm, "normalize", "norm", norm, "min_norm", json.If(!in.sparse, tiny))
	out.slots = in.names()
	if len(blocks) == 1 {
		out.stored = blocks[0].stored
	}
	return frame{blocks: []block{out}, sparse: in.sparse}
}

func binarizer(s *step, in frame) frame {
	threshold := s.numbers("threshold", []json.Value{s.params.Get("threshold")})[0]
	in.blocks = s.floatBlocks(in, false)
	for i, b := range in.blocks {
		in.blocks[i] = s.computed(b, "above", b.kind+"(%s > "+literal(json.Of(threshold))+")")
		in.blocks[i].stored = nil // The source drops the zeros that it makes.
	}
	return in
}

func polynomialFeatures(s *step, in frame) frame {
	least := 1
	degree := s.params.Get("degree")
	if bounds := degree.Items(); len(bounds) == 2 {
		least = max(1, s.count(bounds[0], "degree"))
		degree = bounds[1]
	}
	most := s.count(degree, "degree")
	distinct := s.params.Get("interaction_only").True()
	bias := s.params.Get("include_bias").True()
	if most == 0 || most > 64 {
		s.refuseOption("degree", "Use a degree from 1 to 64.")
		return frame{unknown: true}
	}
	out := s.joined(s.floatBlocks(in, false), s.count(s.fitted.Get("n_output_features_"), "n_output_features_"), "products", "polynomial",
		"degree", most, "min_degree", json.If(least > 1, least), "interactions_only", json.If(distinct, true), "bias", json.If(bias, true))
	var names []string
	if bias {
		names = append(names, "1")
	}
	for d, factors := least, in.names(); d <= most; d++ {
		names = appendProducts(names, "", factors, d, distinct)
	}
	if len(names) == out.width {
		out.slots = names
	}
	return frame{blocks: []block{out}, sparse: in.sparse}
}

// appendProducts names the products of a degree, such as "a^2 b", until they are too many to name.
func appendProducts(names []string, prefix string, factors []string, degree int, distinct bool) []string {
	if degree == 0 {
		return append(names, prefix[1:])
	}
	for i, factor := range factors {
		if len(names) > core.MaxNamedSlots || distinct && len(factors)-i < degree {
			break
		}
		for power := degree; power > 1 && !distinct; power-- {
			names = appendProducts(names, prefix+" "+factor+"^"+strconv.Itoa(power), factors[i+1:], degree-power, distinct)
		}
		names = appendProducts(names, prefix+" "+factor, factors[i+1:], degree-1, distinct)
	}
	return names
}
