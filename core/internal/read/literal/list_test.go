package literal_test

import (
	"slices"
	"testing"

	"github.com/skewless/skewless/core/internal/read/literal"
)

func TestListsInText(t *testing.T) {
	for text, want := range map[string][]string{
		`a|b||c`:            {"a", "b", "", "c"},
		`["a|b","c, d"]`:    {"a|b", "c, d"},
		`['a', "it's"]`:     {"a", "it's"},
		`['a' 'b']`:         {"a", "b"},
		`[ 1.  -2.5e3 nan]`: {"1.", "-2.5e3", "nan"},
		`[1,234,null,True]`: {"1", "234", "", "True"},
		`[]`:                nil,
		`[UNK]`:             {"[UNK]"},
		`[1]|[2]`:           {"[1]", "[2]"},
		`["a]`:              {`["a]`},
	} {
		var got []string
		ok := literal.EachItem([]byte(text), "|", func(start, end int) { got = append(got, text[start:end]) })
		if !ok || !slices.Equal(got, want) {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
	if literal.EachItem([]byte(`["Z\u00fcrich"]`), "", func(int, int) { t.Error("visited") }) {
		t.Error("an escape was taken as it is")
	}
}

func FuzzEachItem(f *testing.F) {
	f.Add(`['a', 1, None]`, "|")
	f.Fuzz(func(t *testing.T, text, separator string) {
		last := 0
		literal.EachItem([]byte(text), separator, func(start, end int) {
			if start < last || end < start || end > len(text) {
				t.Fatalf("%d to %d, after %d", start, end, last)
			}
			last = end
		})
	})
}
