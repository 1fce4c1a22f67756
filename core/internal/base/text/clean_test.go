package text_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/skewless/skewless/core/internal/base/text"
)

// A single character is never cleaned as part of a word of eight bytes.
func TestLongTextIsLoweredAsEachCharacterIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		modes := rapid.SampledFrom([]text.Mode{text.Off, text.ASCII, text.Unicode})
		cleaner := text.NewCleaner(modes.Draw(t, "lower"), modes.Draw(t, "accents"), false)
		s := rapid.StringMatching(`([@AZ\[az\x60{\x7f ]{0,20}[Éﬁİ]?){0,3}`).Draw(t, "text")
		want := []byte("before")
		for _, r := range s {
			want = cleaner.Append(want, []byte(string(r)))
		}
		if got := cleaner.Append([]byte("before"), []byte(s)); string(got) != string(want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
