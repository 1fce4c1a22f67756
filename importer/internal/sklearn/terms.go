package sklearn

import (
	"regexp"
	"strconv"

	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// This file makes the terms that a vectorizer counts. A tokenizer or an analyzer that only calls Python's split is
// described as {"split": separator}, in which null stands for any white space.

var (
	wordPattern      = regexp.MustCompile(`^(?:\(\?u\))?(?:\\b)?((?:\\w)*)\\w(?:\+|\{([1-9]\d?),\})(?:\\b)?$`)
	spacePattern     = regexp.MustCompile(`^(?:\(\?u\))?(?:\\S|\[\^\\s\])\+$`)
	separatorPattern = regexp.MustCompile(`^(?:\(\?u\))?\[\^\\?([ ,;:|/])\]\+$`)
	// This is a run of one class of characters, such as [a-z0-9']{2,}, that has no space in it.
	classPattern = regexp.MustCompile(`^(?:\(\?u\))?\[((?:\\[wd]|[\pL\pN]-[\pL\pN]|[\pL\pN_'#@$%&+.])+)\](?:\+|\{([1-9]\d?),\})$`)
)

// terms returns the list that a vectorizer's analyzer makes of its text.
func (s *step) terms(in frame) block {
	s.choice("input", "content")
	b := s.only(in, draft.Type{Kind: "string"})
	if function := s.params.Get("analyzer"); isSplit(function) {
		return s.then(b, "words", "split", splitLike(function)...) // The source does nothing else to the text.
	}
	if s.params.Get("preprocessor").Exists() {
		s.refuseOption("preprocessor", "It is Python code: use lowercase and strip_accents, or clean the text in an earlier step.")
	}
	analyzer := s.choice("analyzer", "word", "char", "char_wb")
	accents := s.choice("strip_accents", "", "ascii", "unicode")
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
	b, splitting := s.tokenized(b)
	b = s.then(b, "words", "split", append(splitting, "stop_words", s.stopWords(longest))...)
	if longest > 1 {
		b = s.then(b, "ngrams", "ngrams", "sizes", sizes)
	}
	return b
}

func isSplit(function json.Value) bool { return function.Kind() == json.Object }

// splitLike returns the parameters of "split" that do what a function does with Python's split.
func splitLike(function json.Value) []any {
	if separator := function.Get("split"); separator.Exists() {
		return []any{"separator", separator, "min_length", 0}
	}
	return []any{"by", "unicode_whitespace"}
}

// tokenized returns a text, and the parameters of "split" that find the source's tokens in it.
func (s *step) tokenized(text block) (block, []any) {
	tokenizer := s.params.Get("tokenizer")
	if isSplit(tokenizer) {
		return text, splitLike(tokenizer)
	}
	if tokenizer.Exists() {
		s.refuseOption("tokenizer", "It is Python code that does more than one split: use token_pattern instead.")
		return text, nil
	}
	pattern := s.params.Get("token_pattern").Text()
	if m := wordPattern.FindStringSubmatch(pattern); m != nil {
		least, _ := strconv.Atoi(m[2])
		least = max(least, 1) + len(m[1])/2
		return text, []any{"by", "words", "min_length", json.If(least > 1, least)}
	}
	if m := separatorPattern.FindStringSubmatch(pattern); m != nil {
		return text, []any{"separator", m[1], "min_length", 1}
	}
	if m := classPattern.FindStringSubmatch(pattern); m != nil {
		least, _ := strconv.Atoi(m[2])
		spaced := s.computed(text, "spaced", "replace_chars(%s, "+text.literal(json.Of("^"+m[1]))+", ' ')")
		return spaced, []any{"separator", " ", "min_length", max(least, 1)}
	}
	if !spacePattern.MatchString(pattern) {
		s.refuseOption("token_pattern", `Use runs of word characters (the default, or \w+) or of one class, such as [a-z]+; \S+; `+
			`or what lies between one separator, as in [^,]+.`)
	}
	return text, []any{"by", "unicode_whitespace"}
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
