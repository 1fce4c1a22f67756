package preview

import (
	"testing"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/inside/base/limit"
	"github.com/skewless/skewless/core/inside/learn/profile/profiletest"
	"github.com/skewless/skewless/core/inside/pipeline/graph"
	"github.com/skewless/skewless/core/inside/read/decode"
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

func TestRehearsalFindsAMissingNumberInADenseOutput(t *testing.T) {
	run, err := load(t).NewRun(graph.Request{SkipInvalid: true})
	if err != nil {
		t.Fatal(err)
	}
	report := look(t, NewRehearsal(run), decode.CSV, rows)
	expect(t, report.Get("invalidRows"), "2")
	expect(t, report.Get("violations").Items()[1].Get("rule"), `"missing"`)
}

func TestSheetKeepsTheRowsAskedForAsText(t *testing.T) {
	sheet := look(t, NewSheet([]int{0, 2, 9}), decode.JSONLines, `{"a": 9007199254740993}
{"a": 2}
{"b": [1, "x", {"k": null}], "a": "<img>"}`)
	expect(t, sheet.Get("columns"), `["a","b"]`)
	expect(t, sheet.Get("rows"), `[{"row":0,"cells":["9007199254740993"],"line":1},{"row":2,"cells":["<img>","[1,\"x\",{\"k\":null}]"],"line":3}]`)
}
