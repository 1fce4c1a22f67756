package sklearn

import (
	"regexp"
	"strconv"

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

var (
	wordPattern      = regexp.MustCompile(`^(?:\(\?u\))?(?:\\b)?((?:\\w)*)\\w(?:\+|\{([1-9]\d?),\})(?:\\b)?$`)
	spacePattern     = regexp.MustCompile(`^(?:\(\?u\))?(?:\\S|\[\^\\s\])\+$`)
	separatorPattern = regexp.MustCompile(`^(?:\(\?u\))?\[\^\\?([ ,;:|/])\]\+$`)
)

// splitting returns the parameters of "split" that find what token_pattern does.
func (s *step) splitting() []any {
	pattern := s.params.Get("token_pattern").Text()
	if m := wordPattern.FindStringSubmatch(pattern); m != nil {
		least, _ := strconv.Atoi(m[2])
		least = max(least, 1) + len(m[1])/2
		return []any{"by", "words", "min_length", json.If(least > 1, least)}
	}
	if m := separatorPattern.FindStringSubmatch(pattern); m != nil {
		return []any{"separator", m[1], "min_length", 1}
	}
	if !spacePattern.MatchString(pattern) {
		s.refuseOption("token_pattern", `Use runs of word characters (the default, or \w+), \S+, or what lies between one separator, as in [^,]+.`)
	}
	return []any{"by", "unicode_whitespace"}
}

// stopWords returns the words to leave out, if that makes a difference.
func (s *step) stopWords(longest int) json.Value {
	given := s.params.Get("stop_words")
	isLearned := s.fitted.Get("vocabulary_").Exists() && !s.fitted.Get("fixed_vocabulary_").True()
	switch {
	case isLearned && longest == 1:
		return json.Value{} // The vocabulary already lacks them.
	case given.Kind() == json.String:
		s.refuseOption("stop_words", "Write the file with the Python exporter, which lists the words.")
	}
	return json.If(given.Len() > 0, given)
}

// terms returns the list that a vectorizer's analyzer makes of its text.
func (s *step) terms(in frame) block {
	for _, name := range []string{"preprocessor", "tokenizer"} {
		if s.params.Get(name).Exists() {
			s.refuseOption(name, "It is Python code: use lowercase, strip_accents and token_pattern instead.")
		}
	}
	s.choice("input", "content")
	analyzer := s.choice("analyzer", "word", "char", "char_wb")
	accents := s.choice("strip_accents", "", "ascii", "unicode")
	b := s.only(in, draft.Type{Kind: "string"})
	lower := s.params.Get("lowercase").True()
	if lower || accents != "" {
		b = s.then(b, "clean", "clean_text", "lower", json.If(lower, "unicode"), "strip_accents", json.If(accents != "", accents))
	}
	bounds := append(s.params.Get("ngram_range").Items(), json.Value{}, json.Value{})
	shortest := s.count(bounds[0], "ngram_range")
	longest := s.count(bounds[1], "ngram_range")
	if shortest < 1 || shortest > longest || longest > 32 {
		s.refuseOption("ngram_range", "Use sizes from 1 to 32.")
		return b
	}
	sizes := upTo(longest + 1)[shortest:]
	if analyzer != "word" {
		return s.then(b, "ngrams", "char_ngrams", "sizes", sizes, "within_words", json.If(analyzer == "char_wb", true))
	}
	b = s.then(b, "words", "split", append(s.splitting(), "stop_words", s.stopWords(longest))...)
	if longest > 1 {
		b = s.then(b, "ngrams", "ngrams", "sizes", sizes)
	}
	return b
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
	if isSmall(integer) && !isBinary {
		s.refuse(fault.Sprintf("its counts may overflow the dtype %s", integer), "Use int32, or binary=True.")
	}
	b := s.oneHot(ids, kind, vocabulary, "counts", json.If(!isBinary, true))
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
	kind := s.floatDtype()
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
	return b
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
	if integer == "int64" {
		values = s.computed(block{feature: values, stem: values}, "whole", "trunc(%s)").feature
	} else if integer != "" {
		s.refuseOption("dtype", "Use float32, float64 or int64.")
	}
	b := s.oneHot(ids, floatFor(kind), vocabulary, "weights", values)
	b.held = "float64"
	b = s.cast(b, b.kind)
	b.dtype = integer
	b.stored = func() block { return s.oneHot(ids, "float32", vocabulary) }
	return frame{blocks: []block{b}, sparse: s.params.Get("sparse").True()}
}
