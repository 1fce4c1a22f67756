package preview

import (
	"strings"
	"testing"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/learn/profile/profiletest"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/read/decode"
	"github.com/skewless/skewless/internal/json"
)

const pipeline = `{"skewless": 1,
 "inputs": {"n": {"type": "float32", "min": 0}, "c": {"type": "string"}, "label": {"type": "int64", "training": true, "required": true}},
 "features": {
  "bucketed": {"op": "lookup", "input": "c", "vocabulary": ["a", "b"], "oov_buckets": 1},
  "dropped": {"op": "lookup", "input": "c", "vocabulary": ["a"]},
  "hot": {"op": "one_hot", "input": "bucketed"},
  "unfitted": {"op": "standardize", "input": "n"},
  "x": {"op": "concat", "inputs": ["n", "hot"]}},
 "outputs": ["x"]}`

const rows = "n,c\n1,a\n2,b\n,z\n3,\n-1,a\n2,b\n"

func load(t *testing.T) *graph.Pipeline {
	p, err := graph.Load(pipeline, limit.Default)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func look(t *testing.T, view interface {
	batch.Consumer
	JSON() json.Value
}, format decode.Format, text string) json.Value {
	if err := profiletest.Feed(view, format, text); err != nil {
		t.Fatal(err)
	}
	return view.JSON()
}

func node(reply json.Value, name string) json.Value {
	for _, n := range reply.Get("nodes").Items() {
		if n.Get("name").Text() == name {
			return n
		}
	}
	return json.Value{}
}

func expect(t *testing.T, got json.Value, want string) {
	t.Helper()
	if got.String() != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSurveyTellsMissingFromUnknownOverTheValidRows(t *testing.T) {
	s := look(t, New(load(t)), decode.CSV, rows)
	expect(t, json.List(s.Get("rows"), s.Get("skipped")), "[5,1]")
	for name, want := range map[string]string{"n": "[5,1]", "c": "[5,1]", "bucketed": "[5,1,1]", "dropped": "[5,1,3]"} {
		n := node(s, name)
		figures := []json.Value{n.Get("count"), n.Get("missing")}
		if n.Get("unknown").Exists() {
			figures = append(figures, n.Get("unknown"))
		}
		expect(t, json.Of(figures), want)
	}
	expect(t, node(s, "n").Get("numbers").Get("mean"), "2")
	const bars = `[{"value":0,"label":"a","count":1},{"value":1,"label":"b","count":2},{"value":2,"label":"(unknown)","count":1}]`
	expect(t, node(s, "bucketed").Get("frequent"), bars)
	expect(t, node(s, "hot").Get("frequent"), bars)
	for _, name := range []string{"label", "unfitted", "x"} {
		expect(t, node(s, name), "")
	}
}

func TestTraceNamesTheSlotsOfOneRow(t *testing.T) {
	trace := look(t, NewTrace(load(t)), decode.CSV, "n,c\n2,b\n")
	expect(t, node(trace, "bucketed").Get("values"), `[{"text":"1","label":"b"}]`)
	expect(t, node(trace, "dropped").Get("values"), `[{}]`)
	expect(t, node(trace, "x").Get("values"), `[{"text":"2","slot":0,"name":"n"},{"text":"1","slot":2,"name":"hot=b"}]`)
}

func TestTraceSpellsEachInputAsARequestWould(t *testing.T) {
	p, err := graph.Load(`{"skewless": 1, "inputs": {"n": {"type": "float64", "decimal": ","}, "ids": {"type": "int64", "list": true, "separator": "|"}}}`, limit.Default)
	if err != nil {
		t.Fatal(err)
	}
	trace := look(t, NewTrace(p), decode.CSV, "n;ids\n1.250;10|9007199254740993\n")
	expect(t, json.List(node(trace, "n").Get("json"), node(trace, "ids").Get("json")), `["1250","[10,\"9007199254740993\"]"]`)
}

func TestMarksHaveEveryBadCellOfTheirRowsAlone(t *testing.T) {
	marks, err := NewMarks(load(t), 2990, 20)
	if err != nil {
		t.Fatal(err)
	}
	found := look(t, marks, decode.CSV, "n,c\n"+strings.Repeat("1,a\n-1,a\n", 3000)).Items()
	if len(found) != 10 {
		t.Fatalf("there are %d marks, expected 10", len(found))
	}
	expect(t, json.List(found[0].Get("row"), found[9].Get("row"), found[9].Get("rule")), `[2991,3009,"min"]`)
}

func TestSheetKeepsTheRowsAskedForAsText(t *testing.T) {
	sheet := look(t, NewSheet(1, 9), decode.JSONLines, `{"a": 2}
{"a": 9007199254740993}
{"b": [1, "x", {"k": null}], "a": "<img>"}`)
	expect(t, sheet.Get("columns"), `["a","b"]`)
	kept := sheet.Get("rows").Items()
	expect(t, kept[0], `{"row":1,"cells":["9007199254740993"],"json":["9007199254740993"],"line":2}`)
	expect(t, kept[1].Get("cells"), `["<img>","[1,\"x\",{\"k\":null}]"]`)

	malformed := look(t, NewSheet(1, 1), decode.CSV, "a,b\n1,2\n3,4,5\n6,7\n").Get("rows").Items()[0].Get("malformed")
	expect(t, json.List(malformed.Get("text"), malformed.Get("found")), `["3,4,5","3 cells"]`)
}
