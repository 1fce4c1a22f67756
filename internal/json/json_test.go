package json_test

import (
	stdjson "encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/skewless/skewless/internal/json"
)

// tree decodes a value as encoding/json does with UseNumber.
func tree(v json.Value) any {
	switch v.Kind() {
	case json.Bool:
		return v.True()
	case json.Number:
		return stdjson.Number(v.String())
	case json.String:
		return v.Text()
	case json.Array:
		items := []any{}
		for _, item := range v.Items() {
			items = append(items, tree(item))
		}
		return items
	case json.Object:
		members := map[string]any{}
		for c := v.Walk(); c.Next(); {
			members[c.Key.Text()] = tree(c.Value)
		}
		return members
	}
	return nil
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`{"a": [1, -0.5e+3, "x\u00e9\ud83d\ude00\ud83d", true, null], "": {}}`, `[`, `01`, `1.`, `1e`, `-`, `"\x"`, `{"a" 1}`, `[1,]`,
		`"\ud83d\u0041"`, ` [ ] `, `{"a":"]}\""}`, "\"\t\"", `nul`, `1 2`, `[1e5 ,2]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		v, err := json.Parse(text)
		if strings.Count(text, "[")+strings.Count(text, "{") > json.MaxDepth {
			return
		}
		text = strings.TrimPrefix(text, "\ufeff")
		if valid := stdjson.Valid([]byte(text)) && utf8.ValidString(text); valid != (err == nil) {
			t.Fatalf("Parse(%q) gives %v, but encoding/json says valid is %v", text, err, valid)
		} else if !valid {
			return
		}
		var want any
		decoder := stdjson.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&want); err != nil {
			t.Fatal(err)
		}
		indented, err := json.Parse(json.Indent(v))
		if err != nil || !reflect.DeepEqual(tree(v), want) || !reflect.DeepEqual(tree(indented), want) {
			t.Fatalf("%q reads as %#v and, indented, as %#v (%v); want %#v", text, tree(v), tree(indented), err, want)
		}
	})
}

func TestErrorsSayWhere(t *testing.T) {
	for text, want := range map[string]string{
		"{\n  \"é\": 1,\n}":       `line 3, column 1: not valid JSON: expected a key in double quotes, but found "}"`,
		"{\r\n\"é\": tru}":        `line 2, column 6: not valid JSON: expected a value, but found "t"`,
		`["a`:                     `line 1, column 4: not valid JSON: expected a closing quote, but the text ends`,
		"\"\xff\"":                `line 1, column 2: not valid JSON: expected UTF-8 text, but found "\xff"`,
		strings.Repeat("[", 1000): `line 1, column 65: the JSON is nested more than 64 deep`,
	} {
		if _, err := json.Parse(text); err == nil || err.Error() != want {
			t.Errorf("Parse(%q): %v\nwant %s", text, err, want)
		}
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		n := rapid.Int64().Draw(t, "n")
		u := rapid.Uint64().Draw(t, "u")
		x := math.Float64frombits(rapid.Uint64().Draw(t, "x"))
		v, err := json.Parse(json.Members("text", text, "n", n, "u", u, "gone", 1).With("x", x).With("gone", json.Value{}).String())
		if err != nil {
			t.Fatal(err)
		}
		gotN, _ := v.Get("n").Int()
		gotU, _ := v.Get("u").Uint()
		gotX, _ := v.Get("x").Float()
		sameX := math.Float64bits(gotX) == math.Float64bits(x) || math.IsNaN(x) && math.IsNaN(gotX)
		if v.Get("text").Text() != text || gotN != n || gotU != u || !sameX || v.Len() != 4 {
			t.Fatalf("read back %s", v)
		}
	})
}
