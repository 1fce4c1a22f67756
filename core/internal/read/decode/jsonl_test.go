package decode_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/read/decode"
	"github.com/skewless/skewless/internal/decodetest"
)

var jsonLines = decode.Options{Format: decode.JSONLines}

func TestJSONRows(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff{\"a\":1}\r\n\r\n{\"b\":2,\"a\":\"x\"}\r{}":  "1:a=1; 3:a=x b=2; 4:",
		"[\n {\"a\": 1},\n {\n\"a\": null},{\"a\":true}\n]": "2:a=1; 3:a=<nil>; 4:a=true",
		`{"a":9007199254740993,"b":1.50e0}`:                 "1:a=9007199254740993 b=1.50e0",
		`{"a":NaN,"b":-Infinity}`:                           "1:a=NaN b=-Inf",
		`{"\u0061":[["\n\ud83d\ude00"],{"k\"":[]}]}`:        "1:a=[[\n😀] map[k\":[]]]",
	} {
		wantRows(t, text, jsonLines, want)
	}
}

func TestBadJSONNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"[1]":                               "expected an object",
		`{"a":1,}`:                          "a key in double quotes",
		`{"a":01}`:                          "a comma or }",
		`{"a":tru}`:                         "a value",
		`{"a":"\x"}`:                        "an escape",
		"{\"a\":\"caf\xe9\"}":               "--encoding",
		`{"a":"cut`:                         "the end of the file",
		"{\"a\":1\n{\"a\":2}":               "not closed",
		`{"a":` + strings.Repeat("[", 9999): "no more than 100",
	} {
		wantError(t, "{}\n"+text, jsonLines, "line 2", want)
	}
	wantError(t, "[{},\n{}", jsonLines, "line 2", "a comma or ]")
}

func TestKeysThatNobodyWantsAreNotKept(t *testing.T) {
	var text strings.Builder
	for i := range 10000 {
		fmt.Fprintf(&text, "{\"key %d\":[1],\"a\":%d}\n", i, i)
	}
	text.WriteString(`{"b":1}`)
	o := jsonLines
	r := &decodetest.Recorder{Only: []string{"a", "b"}}
	o.Limits.Columns = 3
	if err := feed(decode.New(o, r), []byte(text.String()), text.Len()); err != nil || r.Selections != 2 || !strings.HasSuffix(show(r), "10000:a=9999; 10001:b=1") {
		t.Errorf("%d selections, %v", r.Selections, err)
	}
}

func checkAgainstPackageJSON(t rapid.TB, text string) {
	got, err := read(t, text, jsonLines)
	var want []map[string]any
	for d := json.NewDecoder(strings.NewReader(text)); strings.TrimSpace(text[d.InputOffset():]) != ""; {
		var row map[string]any
		d.UseNumber()
		if d.Decode(&row) != nil || row == nil {
			if err == nil && !strings.ContainsAny(text, "[NI\ufeff") { // our additions to JSON Lines
				t.Fatalf("%q is not JSON", text)
			}
			return
		}
		want = append(want, row)
	}
	if err != nil && (!utf8.ValidString(text) || len(text) > 100 && strings.Contains(err.Error(), "no more than 100") || strings.Trim(text, " \t\r\n") != strings.TrimSpace(text)) {
		return
	}
	if err != nil || len(got.Rows) != len(want) {
		t.Fatalf("%q: %d rows, %v", text, len(got.Rows), err)
	}
	for i, row := range got.Rows {
		if strings.Contains(row.Malformed, "twice") {
			continue // package json takes the last of a repeated key, and we refuse the row
		}
		if !reflect.DeepEqual(withJSONNumbers(row.Values), want[i]) {
			t.Fatalf("%q: got %#v, want %#v", text, row.Values, want[i])
		}
	}
}

func withJSONNumbers(value any) any {
	switch v := value.(type) {
	case decodetest.Number:
		return json.Number(v)
	case []any:
		for i := range v {
			v[i] = withJSONNumbers(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = withJSONNumbers(v[key])
		}
	}
	return value
}

func TestWhatPackageJSONWritesIsReadBack(t *testing.T) {
	key := rapid.OneOf(rapid.StringMatching(`(a long |)(feature_|)[ab]{0,2}( of a row|)`), rapid.StringN(0, 3, -1))
	scalar := rapid.OneOf(rapid.String().AsAny(), rapid.Float64().AsAny(), rapid.Int64().AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil))
	value := rapid.OneOf(scalar, rapid.SliceOf(rapid.OneOf(scalar, rapid.SliceOf(scalar).AsAny())).AsAny(), rapid.MapOf(key, scalar).AsAny())
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		w := json.NewEncoder(&text)
		w.SetIndent("", rapid.SampledFrom([]string{"", "\t"}).Draw(t, "indent"))
		for _, row := range rapid.SliceOf(rapid.MapOf(key, value)).Draw(t, "rows") {
			_ = w.Encode(row)
		}
		checkAgainstPackageJSON(t, text.String())
	})
}

func FuzzJSONLines(f *testing.F) {
	f.Add("{\"a\":-1.5e3,\"b\":[\"x\\u00e9\",null,{\"c\":true}]}\n{\"b\":\"é\"}")
	f.Add(`[{"a":NaN},{}]`)
	f.Add(strings.Repeat(`{"a":-12.5,"long_name": "é and more", "c":null}`+"\n", 3))
	f.Fuzz(func(t *testing.T, text string) { checkAgainstPackageJSON(t, text) })
}

// Rows that repeat the keys of the one before take a path of their own.
func TestRowsThatRepeatTheirKeys(t *testing.T) {
	sound := []string{`0`, `-0`, `12345678`, `-123456789012345678.5`, `0.000000001`, `1e5`, `null`, `true`, `false`, `""`, `"1234567"`, `"12345678"`, `"é東京"`, `"a\"b"`, `{"a":1}`}
	broken := []string{`01`, `-`, `1.`, `.5`, `-.5`, `1.5.5`, `1 2`, `nul`, `nulls`, `tru`, `fals`, `falsy`, `trues`, `"a`, "\"a\tb\"", "\"\xff\"", "\"\xe6\x9d\"", `1,`, ``}
	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.SliceOfN(rapid.SampledFrom([]string{``, `a`, `abcde`, `abcdef`, `é`, `a\"`, `the_same_start_and_a`, `the_same_start_and_b`}), 1, 5).Draw(t, "keys")
		space := rapid.SampledFrom([]string{"", "", " ", "  ", "\n"})
		var rows []string
		for row := range 4 {
			var members []string
			for _, key := range keys {
				values := sound
				if row == 2 && rapid.IntRange(0, 4).Draw(t, "break") == 0 {
					values = broken
				}
				members = append(members, `"`+key+`":`+space.Draw(t, "space")+rapid.SampledFrom(values).Draw(t, "value"))
			}
			rows = append(rows, "{"+strings.Join(members, ","+space.Draw(t, "space"))+"}\n")
		}
		text := strings.Join(rows, "")
		if _, err := read(t, text, jsonLines); err == nil && !utf8.ValidString(text) {
			t.Fatalf("%q is not UTF-8", text)
		}
		checkAgainstPackageJSON(t, text)
	})
}

func TestAnArrayCutShortAfterAnyRowIsRefused(t *testing.T) {
	for _, rows := range []int{1, 2, 3, 6, batch.ChunkRows, batch.ChunkRows + 1} {
		if _, err := read(t, `[{"a":1}`+strings.Repeat(`,{"a":1}`, rows-1), jsonLines); err == nil || !strings.Contains(err.Error(), "expected a comma or ]") {
			t.Errorf("%d rows: %v", rows, err)
		}
	}
}

func TestANewKeyInEveryRowIsRefusedEarly(t *testing.T) {
	var text strings.Builder
	for i := range 200 {
		fmt.Fprintf(&text, "{\"key %d\":1}\n", i)
	}
	o := jsonLines
	o.Limits.Columns = 5000
	wantError(t, text.String(), o, "101 rows", `"key 100"`)
}

func TestEnvelopes(t *testing.T) {
	o := jsonLines
	o.Envelope = "rows"
	for text, want := range map[string]string{
		`{"rows":[{"a":1},{"a":2}]}`: "1:a=1; 1:a=2",
		"\ufeff{\"id\":{\"rows\":[7]},\n\"r\\u006fws\" : [\n{\"a\":1}\n] ,\"z\":\"]}\"}\n": "3:a=1",
		"{\"rows\":{\"a\":1}}\n{\"rows\":[]}\n{\"n\":1,\"rows\":[{\"rows\":2}]}":           "1:a=1; 3:rows=2",
	} {
		wantRows(t, text, o, want)
	}
	for text, want := range map[string]string{
		`{"row":[{"a":1}],"n":1}`: `Its keys are "row", "n"`,
		`{}`:                      `no key "rows"`,
		`[{"a":1}]`:               `expected an object with the key "rows"`,
		`{"rows":7}`:              "a list of objects or one object",
		`{"rows":[[1]]}`:          "expected an object or ]",
		`{"rows":[{"a":1}]`:       "a comma or }",
		`{"rows":[{"a":1}],}`:     "a key in double quotes",
		`{"rows":[{"a":1}]} 7`:    "expected an object",
	} {
		wantError(t, "\n"+text, o, "line 2", want)
	}
}

// FuzzEnvelope holds the rows in an envelope to the same rows without one.
func FuzzEnvelope(f *testing.F) {
	f.Add(`{"id":[1,{"rows":2}],"rows":[{"a":1},{"b":[true]}],"z":null}`)
	f.Fuzz(func(t *testing.T, text string) {
		o := jsonLines
		o.Envelope = "rows"
		got, err := read(t, text, o)
		var envelope map[string]json.RawMessage
		if err != nil || json.Unmarshal([]byte(text), &envelope) != nil || strings.Count(text, `"rows"`) != 1 || strings.Contains(text, `\u`) {
			return
		}
		want, err := read(t, string(envelope["rows"]), jsonLines)
		if err != nil || len(got.Rows) != len(want.Rows) {
			t.Fatalf("%q: %d rows, %v", text, len(got.Rows), err)
		}
	})
}

func TestALongListIsReadWhole(t *testing.T) {
	list := strings.Repeat("7,", 40_000)
	for text, length := range map[string]int{`{"a":[` + list + `"]"]}`: 40_001, `{"a":[` + list + `[1,2],3]}`: 40_002} {
		r := &decodetest.Recorder{}
		if err := feed(decode.New(jsonLines, r), []byte(text), 70_000); err != nil || len(r.Rows[0].Values["a"].([]any)) != length {
			t.Errorf("a list of %d: %v", length, err)
		}
	}
}
