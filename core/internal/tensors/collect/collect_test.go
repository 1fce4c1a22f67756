package collect

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow/ipc"
	"pgregory.net/rapid"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/learn/profile"
	"github.com/skewless/skewless/core/internal/read/decode"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const shortChunkRows = 13

type shortChunks struct{ *Append }

func (shortChunks) ChunkRows() int { return shortChunkRows }

// add appends JSON Lines, or CSV if the text does not start with a brace.
func add(c *Collector, key Key, features, text string) error {
	definitions, _ := json.Parse(features)
	a, err := c.Begin(key, definitions)
	if err != nil {
		return err
	}
	options := decode.Options{Limits: limit.Default}
	if text == "" || text[0] == '{' {
		options.Format = decode.JSONLines
	}
	for d, data, done := decode.New(options, shortChunks{a}), []byte(text), false; !done; {
		var used int
		used, done, err = d.Step(data, true)
		if err != nil {
			return err
		}
		data = data[used:]
	}
	c.Commit()
	return nil
}

// readBack gives each column as Arrow's own reader sees it, in JSON.
func readBack(c *Collector, key Key, names ...string) map[string]string {
	reader := must(ipc.NewReader(bytes.NewReader(must(c.Read(key, names...)).Stream)))
	defer reader.Release()
	record := must(reader.Read())
	columns := map[string]string{}
	for i, field := range record.Schema().Fields() {
		columns[field.Name] = string(must(stdjson.Marshal(record.Column(i))))
	}
	if reader.Next() || reader.Err() != nil {
		panic("the stream does not end after its batch")
	}
	return columns
}

const everySemantic = `{"n": "numerical", "v": {"semantic": "numerical", "shape": [2]}, "s": "categorical", "i": "categorical",
	"ss": "categorical_set", "is": "categorical_set", "h": "hash", "hi": "hash", "b": "boolean"}`

const sampleRows = `{"n": 1.5, "v": [1, 2], "s": "é", "i": 9007199254740993, "ss": ["a", "", null, "b"], "is": [3], "h": "a", "hi": 7, "b": true}
{}
{"n": "2", "v": [3, null], "s": "", "i": -1, "ss": "c", "is": [], "h": "7", "hi": null, "b": 0}
`

func TestEverySemanticReadsBackThroughArrow(t *testing.T) {
	c := must(New(0))
	must(0, add(c, Key{}, everySemantic, sampleRows))
	got := readBack(c, Key{})
	for name, want := range map[string]string{
		"n": "[1.5,null,2]", "v": "[[1,2],[null,null],[3,null]]", "s": `["é",null,null]`, "i": "[9007199254740993,null,-1]",
		"ss": `[["a","b"],[],["c"]]`, "is": "[[3],[],[]]", "b": "[true,null,false]",
		// tf.fingerprint of "a" and of "7".
		"h": "[12917804110809363939,null,9813730750082856088]", "hi": "[9813730750082856088,null,null]",
	} {
		if got[name] != want {
			t.Errorf("%s is %s, want %s", name, got[name], want)
		}
	}
	want := "dense_features_size: 8 dense: [{name: n original_type: 0 size: 1}{name: v original_type: 0 size: 2}" +
		"{name: s original_type: 1 size: 1}{name: i original_type: 1 size: 1}{name: h original_type: 1 size: 1}{name: hi original_type: 1 size: 1}" +
		"{name: b original_type: 1 size: 1}] sparse: [{name: ss original_type: 1 size: 2}{name: is original_type: 1 size: 1}]"
	if got := must(c.DataSpec("")).String(); got != want {
		t.Errorf("the data spec is %s", got)
	}
	if got := readBack(c, Key{Split: Validation}); len(got) != 9 || got["ss"] != "[]" {
		t.Errorf("the empty split is %v", got)
	}
}

func TestRefusalsNameTheFeatureTypeAndSemantic(t *testing.T) {
	c := must(New(0))
	must(0, add(c, Key{}, everySemantic, sampleRows))
	before := readBack(c, Key{})
	bytes := c.Bytes()
	for _, bad := range [][3]string{
		{"", `{"n": "tall"}`, `line 601: "n" is the string "tall", expected a number (float32) for the semantic numerical`},
		{"", `{"n": [1, 2]}`, `"n" is a list of 2, expected`},
		{"", `{"i": 1.5}`, `"i" is the float 1.5, expected`},
		{"", `{"s": 3}`, `"s" is the integer 3, expected`},
		{"", `{"ss": [true]}`, `"ss" is the boolean true, expected`},
		{"", `{"b": 2}`, "for the semantic boolean"},
		{"", `{"v": [1]}`, "expected a list of 2"},
		{"", `{"n": `, ""},
		{`{"new": "hash", "n": "numerical"}`, `{"new": 0.5}`, "for the semantic hash"},
		{`{"n": {"semantic": "numerical", "max": 2}}`, `{"n": 3}`, "at most 2"},
		{`{"n": "categorical"}`, "", "features.n: the feature was collected as numerical, and cannot become categorical"},
		{`{"s": {"semantic": "categorical", "type": "int64"}}`, "", "collected as string, and cannot become int64"},
		{`{"x": {"semantic": "numerical", "type": "string"}}`, "", `the type "string" does not fit the semantic numerical`},
		{`{"x": "numeric"}`, "", `"numerical"`},
		{`{"x": {"semantic": "hash", "mising": []}}`, "", `features.x.mising`},
		{`{"n": "numerical", "n": "numerical"}`, "", "named twice"},
		{`{}`, "", "no features are given"},
	} {
		err := add(c, Key{}, bad[0], strings.Repeat(sampleRows, 200)+bad[1])
		if err == nil || !strings.Contains(err.Error(), bad[2]) {
			t.Errorf("%s %s: got %v, want %q", bad[0], bad[1], err, bad[2])
		}
		if after := readBack(c, Key{}); fmt.Sprint(after) != fmt.Sprint(before) || c.Bytes() != bytes {
			t.Fatalf("%s %s changed the collector", bad[0], bad[1])
		}
	}
	must(0, add(c, Key{}, "", `{"n": 3}`)) // the refused batch's rule did not stay either
}

func TestBytesThatAreNotTextAreOnlyHashed(t *testing.T) {
	// Each half of this character is a value of its own.
	halves := batch.Chunk{Rows: 2, Sources: []batch.Source{{Format: batch.Text, Data: raw.Cast[byte]([]int32{0, 1, 2}), Text: []byte("é")}}}
	for _, semantic := range []string{"categorical", "hash"} {
		a := must(must(New(0)).Begin(Key{}, json.Members("x", semantic)))
		must(a.Select([]string{"x"}, false))
		if err := a.Consume(&halves); (err == nil) != (semantic == "hash") {
			t.Errorf("%s: %v", semantic, err)
		}
	}
}

func TestMemoryLimit(t *testing.T) {
	c := must(New(4100))
	rows := "n\n" + strings.Repeat("1\n", 600)
	must(0, add(c, Key{}, `{"n": "numerical"}`, rows))
	err := add(c, Key{Model: "other"}, `{"n": "numerical"}`, rows)
	if e, _ := errors.AsType[*fault.Error](err); e == nil || e.Code != fault.Limit || !strings.Contains(e.Error(), "limit of 4100") {
		t.Fatalf("got %v", err)
	}
	if must(c.Count(Key{})) != 600 || must(c.Count(Key{Model: "other"})) != 0 {
		t.Error("the refused batch was counted")
	}
	c.Clear(Key{})
	must(0, add(c, Key{Model: "other"}, `{"n": "numerical"}`, rows))
	c.Forget("other")
	c.Forget("")
	if c.Bytes() != 0 {
		t.Errorf("%d bytes are left", c.Bytes())
	}
}

func TestFeaturesOfUnequalLengthAreReadApart(t *testing.T) {
	c := must(New(0))
	must(0, add(c, Key{}, `{"a": "numerical"}`, "a\n1\n2\n"))
	must(0, add(c, Key{}, `{"b": "numerical"}`, "b\n3\n"))
	if _, err := c.Read(Key{}); err == nil || !strings.Contains(err.Error(), `"a" has 2 training rows, but "b" has 1`) {
		t.Errorf("got %v", err)
	}
	if got := readBack(c, Key{}, "b")["b"]; got != "[3]" {
		t.Errorf("b is %s", got)
	}
	if err := add(c, Key{}, "", "a\n1\n"); err == nil || !strings.Contains(err.Error(), `no column "b"`) {
		t.Errorf("got %v", err)
	}
}

func TestDictionaryAndStatistics(t *testing.T) {
	c := must(New(0))
	must(0, add(c, Key{}, everySemantic, strings.Repeat(sampleRows, 300)+`{"ss": ["c"], "i": -1, "s": "NA"}`))
	top := must(c.Dictionary(Key{}, "ss", 0, 2))
	if string(top.Values.Bytes(0))+string(top.Values.Bytes(1)) != "ca" || !slices.Equal(top.Counts, []int64{301, 300}) {
		t.Errorf("got %v", top)
	}
	top = must(c.Dictionary(Key{}, "i", 301, 0))
	if !slices.Equal(top.Values.I64, []int64{-1}) {
		t.Errorf("got %v", top)
	}
	var p profile.Profile
	table := must(c.Read(Key{}, "n", "ss", "b", "s"))
	p.Rows = int64(table.Rows)
	for i, column := range table.Columns {
		p.Declare(column.Name, json.Members("type", column.Type.Kind.String()))
		must(p.Select([]string{column.Name}, false))
		must(0, table.Feed(i, p.Find(column.Name).Consumer()))
	}
	summaries := p.Summaries()
	n := summaries[0]
	set := summaries[1]
	b := summaries[2]
	s := summaries[3]
	if n.Missing != 301 || n.Numbers.Mean() != 1.75 || set.Count != 901 || set.Distinct != 3 || b.Count != 600 || s.Count != 301 {
		t.Errorf("got %s\n%s\n%s\n%s", n.JSON(), set.JSON(), b.JSON(), s.JSON())
	}
}

// Batches of any size, some refused, some with no value to show a type, go to several accumulators.
func TestAccumulatorsHoldTheBatchesThatWereAccepted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := map[string]*rapid.Generator[string]{
			"n": rapid.SampledFrom([]string{"null", "0.5", "-3"}), "s": rapid.StringMatching(`null|"[a-cé]{1,9}"`),
			"i": rapid.StringMatching(`null|[1-9][0-9]{0,17}`), "b": rapid.SampledFrom([]string{"null", "true", "false"}),
			"ss": rapid.StringMatching(`\[("[a-c]{1,3}"(,"[xy]"){0,3})?\]`), "is": rapid.StringMatching(`\[([0-9](,[0-9]){0,3})?\]`),
		}
		names := []string{"b", "i", "is", "n", "s", "ss"}
		const features = `{"n": "numerical", "s": "categorical", "i": "categorical", "b": "boolean", "ss": "categorical_set", "is": "categorical_set"}`
		c := must(New(0))
		want := map[Key]map[string][]string{}
		for range rapid.IntRange(1, 6).Draw(t, "batches") {
			key := Key{rapid.SampledFrom([]string{"a", "b"}).Draw(t, "model"), Split(rapid.IntRange(0, 1).Draw(t, "split"))}
			text := ""
			columns := map[string][]string{}
			for range rapid.IntRange(0, 4).Draw(t, "runs") {
				var cells []string
				repeats := rapid.SampledFrom([]int{1, 2, shortChunkRows + 1}).Draw(t, "repeats")
				for _, name := range names {
					value := values[name].Draw(t, name)
					cells, columns[name] = append(cells, `"`+name+`":`+value), append(columns[name], slices.Repeat([]string{value}, repeats)...)
				}
				text += strings.Repeat("{"+strings.Join(cells, ",")+"}\n", repeats)
			}
			refused := rapid.Bool().Draw(t, "refused")
			if refused {
				text += `{"s": 1, "i": "x", "b": "maybe"}`
			}
			if err := add(c, key, features, text); (err != nil) != refused {
				t.Fatalf("got %v", err)
			}
			if want[key] == nil && !refused {
				want[key] = map[string][]string{}
			}
			for i := 0; i < len(names) && !refused; i++ {
				want[key][names[i]] = append(want[key][names[i]], columns[names[i]]...)
			}
		}
		for key, columns := range want {
			for name, got := range readBack(c, key) {
				if want := "[" + strings.Join(columns[name], ",") + "]"; got != want {
					t.Fatalf("%v %s is %s, want %s", key, name, got, want)
				}
			}
		}
	})
}
