package text_test

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/text"
	"github.com/skewless/skewless/core/internal/pipeline/op/optest"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

// Both come from generate.py.
var (
	//go:embed testdata/digests.json
	digests string
	//go:embed testdata/cases.jsonl
	cases string
)

func parse(t *testing.T, text string) json.Value {
	v, err := json.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestEveryCharacterAsInPython(t *testing.T) {
	lower := text.NewCleaner(text.Unicode, text.Off, false)
	accents := text.NewCleaner(text.Off, text.Unicode, false)
	digits := text.ParseSet(`\d`)
	var scratch []byte
	var tokens []column.Span
	count := func(split text.Splitter) func(dst, c []byte) []byte {
		return func(dst, c []byte) []byte {
			tokens = split(tokens[:0], c, column.Span{End: uint32(len(c))}, 9)
			return strconv.AppendInt(dst, int64(len(tokens)), 10)
		}
	}
	for name, change := range map[string]func(dst, c []byte) []byte{
		"accents": accents.Append, "words": count(text.Words()), "spaces": count(text.AtSpace()),
		"upper":  text.Upper.Append,
		"digits": func(dst, c []byte) []byte { return strconv.AppendInt(dst, int64(min(digits.Prefix(c, true), 1)), 10) },
		"title": func(dst, c []byte) []byte {
			scratch = scratch[:0]
			for _, after := range [...]string{"a A", "a AΣ", " ", "Σ"} {
				scratch = append(append(scratch, c...), after...)
			}
			return text.Title.Append(dst, scratch)
		},
		"lower": func(dst, c []byte) []byte {
			scratch = scratch[:0]
			for _, after := range [...]string{"Σ A", "Σ AΣ", " AΣ", "A"} {
				scratch = append(append(scratch, c...), after...)
			}
			return lower.Append(dst, scratch)
		},
	} {
		hash := sha256.New()
		var c, line []byte
		for r := range utf8.MaxRune + 1 {
			if utf8.ValidRune(r) {
				c = utf8.AppendRune(c[:0], r)
				line = append(change(line[:0], c), '\n')
				hash.Write(line)
			}
		}
		if got := fmt.Sprintf("%x", hash.Sum(nil)); got != parse(t, digests).Get(name).Text() {
			t.Errorf("%s differs for some character", name)
		}
	}
}

func TestOperatorsAgreeWithScikitLearn(t *testing.T) {
	lines := slices.Collect(strings.Lines(cases))
	var rows []string
	for _, s := range parse(t, lines[0]).Get("texts").Items() {
		rows = append(rows, json.Members("x", s).String())
	}
	for _, line := range lines[1:] {
		c := parse(t, line)
		ops := c.Get("ops").Items()
		features := json.Members("y", ops[0].With("input", "x"))
		if len(ops) == 2 {
			features = json.Members("first", features.Get("y"), "y", ops[1].With("input", "first"))
		}
		_, got, err := optest.Values(`{"x": {"type": "string", "not_missing": ["empty"]}}`, features.String(), rows...)
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range c.Get("expected").Items() {
			if string(spec.AppendCanonical(nil, parse(t, got[i]))) != string(spec.AppendCanonical(nil, want)) {
				t.Errorf("%s of %s is %s, want %s", features, rows[i], got[i], want)
			}
		}
	}
}

// Any bytes are cleaned and split within their bounds, and characters make up the whole.
func FuzzText(f *testing.F) {
	f.Add([]byte("AΣ\xff\xe2\x82 한İ\u3000"))
	f.Fuzz(func(t *testing.T, s []byte) {
		for _, mode := range []text.Mode{text.ASCII, text.Unicode} {
			if cleaned := text.NewCleaner(mode, mode, true).Append(nil, s); utf8.Valid(s) && !utf8.Valid(cleaned) {
				t.Errorf("cleaning gave %q", cleaned)
			}
		}
		if start, end := text.Trim(s); start > end || len(text.AppendCollapsed(nil, s)) > len(s) {
			t.Errorf("trimmed to %d:%d", start, end)
		}
		for i, split := range []text.Splitter{text.Characters, text.AtASCIISpace, text.AtSpace(), text.Words(), text.At("Σ")} {
			var joined []byte
			for _, at := range split(nil, s, column.Span{End: uint32(len(s))}, len(s)) {
				joined = append(joined, s[at.Start:at.End]...)
			}
			if len(joined) > len(s) || i == 0 && string(joined) != string(s) {
				t.Errorf("splitter %d gave %q", i, joined)
			}
		}
	})
}

func TestLowerRuneIsUnicodesSimpleMapping(t *testing.T) {
	// Later letters may be newer than one of the two tables.
	for r := range rune(0x1c80) {
		got := text.LowerRune(r)
		want := unicode.ToLower(r)
		if got != want && want < 0x1c80 {
			t.Errorf("%U gives %U, expected %U", r, got, want)
		}
	}
}
