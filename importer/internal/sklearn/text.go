package sklearn

import (
	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// only returns the one column that a vectorizer or a hasher reads, which must have that type and no gaps.
func (s *step) only(in frame, t draft.Type) block {
	isComputedText := len(in.blocks) == 1 && in.blocks[0].raw == nil && in.blocks[0].kind == "string"
	if isComputedText && t == (draft.Type{Kind: "string"}) {
		return s.requirePresent(in.blocks[0])
	}
	if len(in.blocks) != 1 || in.blocks[0].raw == nil {
		s.mismatch("it is not given one column of the data", "Name the column as a string, not as a list.")
		return block{raw: &input{lessons: &lessons{}}}
	}
	b := in.blocks[0]
	s.imply(b, t)
	if t.Kind == dictionary || t.List && b.kind == "string" {
		b.raw.Type = t
		b.kind = t.Kind // The stated type may have been spelled in another way.
	}
	if b.kind != t.Kind || b.raw.List != t.List {
		s.mismatch(fault.Sprintf("%q is %s, but it needs text", b.raw.key, b.kind), "Correct the input's type.")
	}
	b.raw.isDocument = b.raw.isDocument || !b.remapped
	return s.requirePresent(b)
}

// lookupTerms returns the ids of a list's terms in the fitted vocabulary, and that vocabulary.
func (s *step) lookupTerms(b block) (block, []string) {
	places := s.fitted.Get("vocabulary_")
	vocabulary := make([]string, places.Len())
	for c := places.Walk(); c.Next(); {
		vocabulary[s.count(c.Value, "vocabulary_")%len(vocabulary)] = c.Key.Text()
	}
	if len(vocabulary) == 0 {
		s.malformed("vocabulary_")
	}
	return s.then(b, "id", "lookup", "vocabulary", vocabulary), vocabulary
}

func sparseFrame(b block) frame { return frame{blocks: []block{b}, sparse: true} }

func countVectorizer(s *step, in frame) frame {
	ids, vocabulary := s.lookupTerms(s.terms(in))
	kind, integer := s.dtype()
	isBinary := s.params.Get("binary").True() || integer == "bool"
	b := s.oneHot(ids, kind, vocabulary, "counts", json.If(!isBinary, true))
	if !isBinary {
		return sparseFrame(s.counted(b, integer))
	}
	b.dtype = integer
	return sparseFrame(b)
}

func tfidfVectorizer(s *step, in frame) frame {
	b, vocabulary := s.lookupTerms(s.terms(in))
	b.kind = s.floatDtype()
	b.width = len(vocabulary)
	b.slots = vocabulary
	return s.tfidf(b)
}

func tfidfTransformer(s *step, in frame) frame {
	return s.tfidf(s.oneBlock(in))
}

func (s *step) tfidf(b block) frame {
	weights := []float64{1}
	counts := ""
	if s.params.Get("use_idf").True() {
		weights = s.floats("idf_", b.width)
	}
	if s.params.Get("binary").True() {
		counts = "binary"
	} else if s.params.Get("sublinear_tf").True() {
		counts = "log"
	}
	b.kind = floatFor(b.kind)
	b.held = b.kind
	b.vector = true
	b = s.then(b, "tf_idf", "tf_idf", "counts", json.If(counts != "", counts), "type", b.kind, "weights", perSlot(weights))
	return s.normalized(sparseFrame(b), s.choice("norm", "l2", "l1", ""))
}

// hashed returns the vector of a list of strings. The name of their weights may be empty.
func (s *step) hashed(terms block, signed bool, weights string) block {
	width, _ := s.params.Get("n_features").Int()
	if width < 1 || width > core.MaxWidth {
		s.refuseOption("n_features", "Use from 1 to 2**30.")
		width = 1
	}
	kind, integer := s.dtype()
	mayBeRounded := weights != "" || integer == "bool"
	if integer != "" && (mayBeRounded || signed && integer[0] == 'u') {
		s.refuseOption("dtype", "Use float32 or float64.")
	}
	kind = floatFor(kind)
	b := s.then(terms, "hashed", "hash_counts", "buckets", width, "signed", json.If(signed, true), "type", kind, "weights", json.If(weights != "", weights))
	b.kind = kind
	b.held = kind
	b.width = int(width)
	b.vector = true
	b.slots = nil
	if signed || weights != "" { // Where terms cancel, the source stores a zero.
		b.stored = func() block {
			magnitudes := ""
			if weights != "" {
				magnitudes = s.computed(block{feature: weights, stem: weights}, "magnitudes", "abs(%s)").feature
			}
			return s.hashed(terms, false, magnitudes)
		}
	}
	return s.counted(b, integer)
}

func hashingVectorizer(s *step, in frame) frame {
	// A binary slot is 1 even if its terms' signs cancel.
	binary := s.params.Get("binary").True()
	b := s.hashed(s.terms(in), s.params.Get("alternate_sign").True() && !binary, "")
	if binary {
		b = s.then(b, "binary", "tf_idf", "counts", "binary", "type", b.kind, "weights", 1)
	}
	return s.normalized(sparseFrame(b), s.choice("norm", "l2", "l1", ""))
}

// entriesOf returns a dictionary's keys, and the name of the input that reads its values.
func (s *step) entriesOf(in frame) (keys block, values string) {
	keys = s.only(in, draft.Type{Kind: dictionary})
	if keys.raw.numbers == "" {
		keys.raw.numbers = s.AnotherInput(keys.feature+"_values", keys.raw.key, draft.Type{Kind: "float64", List: true}, "part", "values")
	}
	return keys, keys.raw.numbers
}

func featureHasher(s *step, in frame) frame {
	signed := s.params.Get("alternate_sign").True()
	if s.choice("input_type", "dict", "string") == "string" {
		return sparseFrame(s.hashed(s.only(in, draft.Type{Kind: "string", List: true}), signed, ""))
	}
	keys, values := s.entriesOf(in)
	return sparseFrame(s.hashed(keys, signed, values))
}

func dictVectorizer(s *step, in frame) frame {
	s.choice("separator", "=")
	keys, values := s.entriesOf(in)
	ids, vocabulary := s.lookupTerms(keys)
	kind, integer := s.dtype()
	if integer == "bool" {
		s.refuseOption("dtype", "Use a type of float or of integer.")
	} else if integer != "" {
		whole := s.computed(block{feature: values, stem: values, vector: true}, "whole", "trunc(%s)")
		s.requireInRange(whole, integer)
		values = whole.feature
	}
	b := s.oneHot(ids, floatFor(kind), vocabulary, "weights", values)
	b.held = "float64"
	b = s.cast(b, b.kind)
	b.dtype = integer
	b.stored = func() block { return s.oneHot(ids, "float32", vocabulary) }
	return frame{blocks: []block{b}, sparse: s.params.Get("sparse").True()}
}
