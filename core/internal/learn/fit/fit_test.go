package fit_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/core/internal/learn/fit"
	"github.com/skewless/skewless/core/internal/learn/fit/fittest"
	"github.com/skewless/skewless/core/internal/learn/profile"
	"github.com/skewless/skewless/core/internal/read/decode"
	"github.com/skewless/skewless/internal/json"
)

func pipeline(input, features string) string {
	return fmt.Sprintf(`{"skewless": 1, "inputs": {"v": %s}, "features": {%s, "x": {"op": "concat", "inputs": ["y"], "type": "float64"}}, "outputs": ["x"]}`, input, features)
}

func rows(values string) string {
	return `{"v":` + strings.ReplaceAll(values, " ", "}\n"+`{"v":`) + "}\n"
}

const number = `{"type": "float64"}`

func TestFitsThatOtherToolsGetWrong(t *testing.T) {
	const standardize = `"y": {"op": "standardize", "input": "v"}`
	z := math.Sqrt(1.5)
	for name, c := range map[string]struct {
		features, train, serve, note string
		want                         []float64
	}{
		"large mean":      {standardize, "1700000001 1700000031 1700000061", "1700000001 1700000031", "", []float64{-z, 0}},
		"constant column": {standardize, "5 5 5", "6", "constant", []float64{1}},
		"tiny data":       {standardize, "1e-200 2e-200 3e-200", "3e-200", "", []float64{z}},
		"gaps": {`"z": {"op": "standardize", "input": "v"}, "y": {"op": "impute", "input": "z", "value": 0}`,
			"null 1 2 3", "null 1 2 3", "", []float64{0, -z, 0, z}},
		"one fit feeds another": {`"z": {"op": "impute", "input": "v"}, "y": {"op": "standardize", "input": "z"}`,
			"null 1 2 3", "null 3", "", []float64{0, math.Sqrt2}},
		"target range":     {`"y": {"op": "rescale", "input": "v", "fit": {"range": [-1, 1]}}`, "0 10", "20", "", []float64{3}},
		"given parameters": {`"y": {"op": "standardize", "input": "v", "mean": 0}`, "1 3", "4", "", []float64{4}},
	} {
		f, err := fittest.Fit(pipeline(number, c.features), fit.Options{}, decode.JSONLines, rows(c.train))
		if err != nil {
			t.Fatal(name, err)
		}
		got := fittest.Matrix(t, f.Text(), decode.JSONLines, rows(c.serve))
		if !slices.EqualFunc(got, c.want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
		if notes := json.Of(f.Notes).String(); (c.note == "") != (len(f.Notes) == 0) || !strings.Contains(notes, c.note) {
			t.Errorf("%s: the notes are %s", name, notes)
		}
	}
}

func TestRepeatedQuantilesMerge(t *testing.T) {
	spec := pipeline(number, `"b": {"op": "bucketize", "input": "v", "fit": {"buckets": 4}}, "y": {"op": "one_hot", "input": "b"}`)
	f, err := fittest.Fit(spec, fit.Options{}, decode.JSONLines, rows("0 0 0 0 0 0 0 1"))
	if err != nil {
		t.Fatal(err)
	}
	file, _ := json.Parse(f.Text())
	boundaries := file.Get("features").Get("b").Get("boundaries")
	if width := len(fittest.Matrix(t, f.Text(), decode.JSONLines, rows("0"))); width >= 4 || width != boundaries.Len()+1 || len(f.Notes) != 1 {
		t.Errorf("%d slots for %s, with the notes %s", width, boundaries, json.Of(f.Notes))
	}
}

func TestFailures(t *testing.T) {
	spec := pipeline(`{"type": "float64", "min": 0}`, `"y": {"op": "standardize", "input": "v"}`)
	for data, want := range map[string]string{
		rows("null null"): `"y" cannot be fitted, as "v" is missing in every row`,
		rows("1 -1 3"):    `line 2: "v" is -1, expected at least 0`,
		"":                "no valid rows",
	} {
		if _, err := fittest.Fit(spec, fit.Options{}, decode.JSONLines, data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEveryPassSkipsTheRowsThatATransformWould(t *testing.T) {
	const spec = `{"skewless": 1, "inputs": {"v": {"type": "float64"}, "k": {"type": "string", "values": ["ok"]}},
		"features": {"a": {"op": "impute", "input": "v"}, "b": {"op": "standardize", "input": "a"}}, "outputs": ["b", "k"]}`
	f, err := fittest.Fit(spec, fit.Options{SkipInvalid: true}, decode.CSV, "v,k\n1,ok\n100,bad\n3,ok\n")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(f.Text(), `"value": 2`) || !strings.Contains(f.Text(), `"mean": 2, "std": 1`) || f.Rows != 2 || f.Pass != 2 {
		t.Errorf("%d rows in %d passes gave %s", f.Rows, f.Pass, f.Text())
	}
}

const mixed = `{"skewless": 1, "inputs": {"v": {"type": "float64"}, "k": {"type": "string"}, "label": {"type": "int64", "training": true}}, "features": {
	"a": {"op": "impute", "input": "v", "fit": {"method": "median"}}, "b": {"op": "standardize", "input": "a"},
	"c": {"op": "bucketize", "input": "b"}, "d": {"op": "lookup", "input": "k"}}}`

func TestAFitIgnoresOrderAndSplits(t *testing.T) {
	row := rapid.Custom(func(t *rapid.T) string {
		return fmt.Sprintf(`{"v":%v,"k":"k%d"}`+"\n", rapid.Float64Range(-1e9, 1e9).Draw(t, "v"), rapid.IntRange(0, 5).Draw(t, "k"))
	})
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOfN(row, 1, 30).Draw(t, "rows")
		var parts []string
		for part := range slices.Chunk(rapid.Permutation(all).Draw(t, "order"), rapid.IntRange(1, 9).Draw(t, "size")) {
			parts = append(parts, strings.Join(part, ""))
		}
		whole, err := fittest.Fit(mixed, fit.Options{Statistics: true}, decode.JSONLines, strings.Join(all, ""))
		if err != nil {
			t.Fatal(err)
		}
		if split, err := fittest.Fit(mixed, fit.Options{Statistics: true}, decode.JSONLines, parts...); err != nil || split.Text() != whole.Text() {
			t.Fatalf("%v\n%s\n%s", err, whole.Text(), split.Text())
		}
	})
}

func TestStatisticsAreCarriedOnlyOnRequestAndOnlyOfServingInputs(t *testing.T) {
	const data = "v,k,label,other\n1,a,0,secret\n2,b,1,secret\n"
	for _, asked := range []bool{false, true} {
		f, err := fittest.Fit(mixed, fit.Options{Statistics: asked}, decode.CSV, data)
		if err != nil {
			t.Fatal(err)
		}
		file, _ := json.Parse(f.Text())
		p, err := profile.Read(file)
		if asked != (err == nil) || asked && (len(p.Columns) != 2 || p.Summaries()[0].Numbers.Mean() != 1.5) {
			t.Errorf("asked %v: %v in %s", asked, err, f.Text())
		}
	}
}

func TestAVocabularyOfMoreValuesThanFitInMemoryIsExact(t *testing.T) {
	// Long values take much room, so few pass the limit.
	const distinct = accumulators.ExactValues/64 + 100
	padding := strings.Repeat("x", 64*64)
	var data strings.Builder
	data.WriteString("v\n")
	for i := range distinct {
		fmt.Fprintf(&data, "%s%d\n", padding, i)
		if i%100 == 0 {
			data.WriteString("a\nb\nb\n")
		}
	}
	spec := func(options string) string {
		return pipeline(`{"type": "string"}`, `"y": {"op": "lookup", "input": "v", "fit": {`+options+`}}`)
	}
	f, err := fittest.Fit(spec(`"min_count": 5`), fit.Options{}, decode.CSV, data.String())
	if err != nil || !strings.Contains(f.Text(), `"vocabulary": ["b", "a"]`) || f.Pass != 2 {
		t.Fatal(err)
	}
	if _, err := fittest.Fit(spec(""), fit.Options{}, decode.CSV, data.String()); err == nil || !strings.Contains(err.Error(), "min_count") {
		t.Errorf("got %v", err)
	}
}

func FuzzMergeState(f *testing.F) {
	o := fit.Options{Statistics: true, Limits: limit.Default}
	seed, _ := fit.New(mixed, o)
	if err := fittest.Take(seed, decode.CSV, "v,k\n1,a\n2.5,b\n"); err != nil {
		f.Fatal(err)
	}
	f.Add(seed.AppendState(nil))
	f.Fuzz(func(_ *testing.T, state []byte) {
		if pass, _ := fit.New(mixed, o); pass.MergeState(state) == nil {
			_ = pass.Advance()
		}
	})
}

func TestASeparateAccentIsNoted(t *testing.T) {
	spec := pipeline(`{"type": "string"}`, `"y": {"op": "lookup", "input": "v"}`)
	for value, notes := range map[string]int{"caf\u00e9": 0, "cafe\u0301": 1} {
		f, err := fittest.Fit(spec, fit.Options{}, decode.JSONLines, rows(`"`+value+`"`))
		if err != nil || len(f.Notes) != notes {
			t.Errorf("%+q: got %v, %v", value, f, err)
		}
	}
}
