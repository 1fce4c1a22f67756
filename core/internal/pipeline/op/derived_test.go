package op_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/learn/fit"
	"github.com/skewless/skewless/core/internal/learn/fit/fittest"
	"github.com/skewless/skewless/core/internal/learn/profile/profiletest"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/pipeline/op/optest"
	"github.com/skewless/skewless/core/internal/read/decode"
	"github.com/skewless/skewless/internal/json"
)

const derivedInputs = `{"s": {"type": "string"}, "to": {"type": "string"}, "tags": {"type": "string", "list": true}, "ns": {"type": "int64", "list": true}}`

func TestTextAndLists(t *testing.T) {
	const lists = `{"ns": [1, 2, 3]}|{"ns": [4]}|{}`
	for _, c := range [][3]string{
		{`"op": "clean_text", "input": "s", "lower": "ascii"`, `{"s": "ÉCOLE Я"}|{}`, `"École Я"|null`},
		{`"op": "clean_text", "input": "s", "lower": "unicode"`, `{"s": "ÉCOLE Я"}`, `"école я"`},
		{`"op": "split", "input": "s", "by": "words", "min_length": 2`, `{"s": "café नमस्ते"}|{}`, `["café","नमस"]|[]`},
		{`"op": "split", "input": "tags", "separator": "--", "min_length": 0`, `{"tags": ["a----b", null, "c--"]}`, `["a","","b","c",""]`},
		{`"op": "ngrams", "input": "tags", "sizes": [3, 1]`, `{"tags": ["a", "b", null, "c"]}|{"tags": ["d"]}`, `["a b c","a","b","c"]|["d"]`},
		{`"op": "pad", "input": "ns", "length": 2, "value": 0`, lists, `[1,2]|[4,0]|[0,0]`},
		{`"op": "pad", "input": "ns", "length": 2, "at": "start", "keep": "last"`, lists, `[2,3]|[null,4]|[null,null]`},
		{`"op": "cut", "input": "ns", "length": 2`, lists, `[1,2]|[4]|[]`},
		{`"op": "chain", "inputs": ["tags", "s"]`, `{"s": "c", "tags": ["a", "b"]}|{}`, `["a","b","c"]|[null]`},
	} {
		_, got, err := optest.Values(derivedInputs, `{"y": {`+c[0]+`}}`, strings.Split(c[1], "|")...)
		if err != nil || strings.Join(got, "|") != c[2] {
			t.Errorf("%s: got %v, %v, want %s", c[0], got, err, c[2])
		}
	}
}

func TestDerivedOpsRefuseClearly(t *testing.T) {
	long := json.Members("s", strings.Repeat("a ", limit.Default.IDsPerRow+1)).String()
	for feature, want := range map[string]string{
		`"op": "split", "input": "s"`:                                    `row 0 would give "y" at least 100001 values`,
		`"op": "char_ngrams", "input": "s", "sizes": [3]`:                `raise the limit "idsPerRow"`,
		`"op": "split", "input": "ns"`:                                   `"ns" is int64[], but split needs text`,
		`"op": "split", "input": "s", "separator": ""`:                   `expected some text`,
		`"op": "ngrams", "input": "s", "sizes": [2]`:                     `put a "split" before it`,
		`"op": "ngrams", "input": "tags", "sizes": []`:                   `a list of 1 to 64 sizes`,
		`"op": "pad", "input": "ns", "length": 2, "value": "x"`:          `expected a whole number`,
		`"op": "chain", "inputs": ["s", "ns"]`:                           `values of the type of its first input`,
		`"op": "like", "input": "s", "feature": "to"`:                    `a feature that has one "input"`,
		`"op": "like", "input": "s", "feature": "y"`:                     `cycle`,
		`"op": "like", "input": "s", "feature": []`:                      `expected a name`,
		`"op": "like", "input": "s", "feature": "z"}, "z": {` + padsInts: `features.y.value: expected text`,
	} {
		if _, _, err := optest.Values(derivedInputs, `{"y": {`+feature+`}}`, long); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", feature, err, want)
		}
	}
}

const padsInts = `"op": "pad", "input": "ns", "length": 1, "value": 0`

func TestSharedVocabularyIsFittedOverAllAndWrittenOnce(t *testing.T) {
	f, err := fittest.Fit(optest.Pipeline(`{"s": {"type": "string"}, "to": {"type": "string", "required": true}}`, `{
		"both": {"op": "chain", "inputs": ["s", "to"]}, "ids": {"op": "lookup", "input": "both"},
		"y": {"op": "like", "input": "s", "feature": "ids"}}`), fit.Options{}, decode.CSV, "s,to\nOslo,Rome\nRome,Lima\n")
	if err != nil {
		t.Fatal(err)
	}
	// The other column is required, but is not needed to serve this one.
	got := fittest.Matrix(t, f.Text(), decode.CSV, "s\nRome\nLima\nOslo\n")
	if !slices.Equal(got, []float64{0, 1, 2}) || strings.Count(f.Text(), "Lima") != 1 {
		t.Errorf("got %v from %s", got, f.Text())
	}
}

func TestRulesAcrossColumns(t *testing.T) {
	pipeline := func(rules string) string {
		return `{"skewless": 1, "inputs": {"low": {"type": "int64"}, "high": {"type": "int64"}}, "rules": ` + rules + `}`
	}
	p, err := graph.Load(pipeline(`{"ordered": {"expr": "low <= high"}, "narrow": {"expr": "high - low < 9", "severity": "warning"}}`), limit.Default)
	if err != nil {
		t.Fatal(err)
	}
	run, err := p.NewRun(graph.Request{Mode: graph.Validate})
	if err == nil {
		err = profiletest.Feed(run, decode.CSV, "low,high\n1,2\n3,2\n,2\n0,50\n")
	}
	if err != nil {
		t.Fatal(err)
	}
	if got := run.Invalid(); !slices.Equal(got, []bool{false, true, false, false}) {
		t.Errorf("the invalid rows are %v", got)
	}
	report, err := run.End()
	if err != nil || len(report.Violations) != 2 || !strings.Contains(report.Err().Error(), `false for {"low":3,"high":2}`) {
		t.Errorf("got %+v, %v", report, err)
	}
	if _, err := graph.Load(pipeline(`{"sum": {"expr": "low + high"}}`), limit.Default); err == nil || !strings.Contains(err.Error(), "expected a condition") {
		t.Errorf("a rule that is no condition gave %v", err)
	}
}
