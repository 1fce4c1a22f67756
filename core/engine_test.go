//go:build !wasm

package core_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/core"
)

const spec = `{"skewless": 1,
	"inputs": {"n": {"type": "float64", "default": 0}, "s": {"type": "string"}, "tags": {"type": "string", "list": true, "separator": "|"}},
	"features": {"id": {"op": "lookup", "input": "s", "vocabulary": ["a", "b"], "oov_buckets": 1}, "hot": {"op": "one_hot", "input": "id"},
		"z": {"op": "standardize", "input": "n", "mean": 1, "std": 2}, "again": {"op": "standardize", "input": "n", "mean": 1, "std": 2}},
	"outputs": ["z", "again", "hot", "id", "tags"],
	"sample": {"rows": [{"n": 3, "s": "a"}], "expected": [{"z": [1]}]}}`

const rows = "n,s,tags,when\n1,a,x|y,2024-01-02\n2.5,b,x,2024-01-03\nNA,c,,2024-02-01\n"

// ask fails unless the reply's declared type has a field for each of its members.
func ask[Reply any](t *testing.T, e *core.Engine, request core.Request[Reply], payload string) *Reply {
	t.Helper()
	text, _, err := e.Call(core.Encode(request), []byte(payload))
	if err != nil {
		t.Fatalf("%s: %v", core.Encode(request), err)
	}
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.DisallowUnknownFields()
	reply := new(Reply)
	if err := decoder.Decode(reply); err != nil {
		t.Errorf("%s: the reply is no %T: %v", core.Encode(request), *reply, err)
	}
	return reply
}

// readText is a host's whole loop for a text. It returns the joined buffers, and how often it was told to start again.
func readText(t *testing.T, e *core.Engine, handle core.Handle, step core.Step, text string) (buffers [][]byte, restarts int, err error) {
	ask(t, e, &core.DecodeRequest{Session: handle}, "")
	s := e.Session(handle)
	step |= core.Begin
	for rest := text; ; {
		used, state, err := s.FeedText(step|core.End, []byte(rest), len(text))
		rest = rest[used:]
		step = 0
		if err != nil || state == core.TextDone {
			for _, buffer := range s.Buffers() {
				buffers = append(buffers, *buffer)
				*buffer = nil
			}
			return buffers, restarts, err
		}
		if state == core.TextRestart {
			for _, buffer := range s.Buffers() {
				*buffer = nil
			}
			rest = text
			step = core.Begin | core.Again
			restarts++
		}
	}
}

func TestRepliesThatTheInsidesWriteHaveTheirDeclaredForms(t *testing.T) {
	e := &core.Engine{}
	pipeline := ask(t, e, &core.LoadRequest{}, spec).Pipeline
	ask(t, e, &core.DescribeRequest{Pipeline: pipeline}, "")
	ask(t, e, &core.ExplainRequest{Pipeline: pipeline}, "")
	ask(t, e, &core.VerifyRequest{Pipeline: pipeline}, "")

	statistics := ask(t, e, &core.StatisticsRequest{}, "").Statistics
	if _, _, err := readText(t, e, ask(t, e, &core.GatherRequest{Statistics: statistics}, "").Session, 0, rows); err != nil {
		t.Fatal(err)
	}
	baseline, err := json.Marshal(ask(t, e, &core.SaveStatisticsRequest{Statistics: statistics}, ""))
	if err != nil {
		t.Fatal(err)
	}
	ask(t, e, &core.DriftRequest{Statistics: statistics}, string(baseline))
	ask(t, e, &core.InferRequest{Statistics: statistics}, "")
}

func TestWrongArgumentsAreRefusedByName(t *testing.T) {
	for request, want := range map[string]string{
		`{"method": "transform", "pipeline": 1, "suplied": ["id"]}`:  `no option is named "suplied". Did you mean "supplied"?`,
		`{"method": "transform", "pipeline": 1, "outputs": "z"}`:     `the option outputs is "z", expected a list of names`,
		`{"method": "transform", "pipeline": 1, "outputs": [1]}`:     `the option outputs is a list, expected a list of names`,
		`{"method": "transform", "pipeline": 1, "skipInvalid": 1}`:   `the option skipInvalid is 1, expected true or false`,
		`{"method": "transform", "pipeline": 7}`:                     `the pipeline has been closed`,
		`{"method": "load", "limits": 5}`:                            `the option limits is 5, expected an object`,
		`{"method": "load", "limits": {"column": 5}}`:                `no limit is named "column". Did you mean "columns"?`,
		`{"method": "drift", "statistics": 1, "threshold": "small"}`: `the option threshold is "small", expected a number`,
		`{"method": "train"}`:                                        `this module has no method "train"`,
	} {
		e := &core.Engine{}
		ask(t, e, &core.LoadRequest{}, spec)
		if _, _, err := e.Call(request, nil); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, expected %s", request, err, want)
		}
	}
}

func TestTextIsCountedFirstOnlyWhenThatPays(t *testing.T) {
	const wide = `{"skewless": 1, "inputs": {"s": {"type": "string"}},
		"features": {"id": {"op": "hash", "input": "s", "buckets": 100}, "hot": {"op": "one_hot", "input": "id"}}, "outputs": ["hot"]}`
	const rowBytes, count = 400, 5000
	text := "s\n" + strings.Repeat("abc\n", count)
	for _, c := range []struct {
		name        string
		step        core.Step
		outputBytes int
		restarts    int
		refused     bool
	}{
		{name: "a guess will do"},
		{name: "the host would copy", step: core.Exact, restarts: 2},
		{name: "past the limit", outputBytes: rowBytes * count / 2, restarts: 1, refused: true},
	} {
		e := &core.Engine{}
		pipeline := ask(t, e, &core.LoadRequest{Limits: core.Limits{OutputBytes: c.outputBytes}}, wide).Pipeline
		session := ask(t, e, &core.TransformRequest{Pipeline: pipeline}, "").Session
		for range 2 { // One batch leaves no trace in the next.
			buffers, restarts, err := readText(t, e, session, c.step, text)
			if restarts != c.restarts || (err != nil) != c.refused || err == nil && len(buffers[0]) != rowBytes*count {
				t.Errorf("%s: %d restarts, %d bytes, %v", c.name, restarts, len(buffers[0]), err)
			}
			expected := e.Session(session).ExpectedRows
			if err == nil && (expected < count || expected > count+count/10) {
				t.Errorf("%s: %d rows were expected, of %d", c.name, expected, count)
			}
		}
	}
}

func TestExportWritesCSVThatASpreadsheetLeavesAsText(t *testing.T) {
	const spec = `{"skewless": 1,
		"inputs": {"n": {"type": "float32", "min": 0}, "s": {"type": "string"}, "tags": {"type": "string", "list": true, "separator": "|"}},
		"features": {"id": {"op": "lookup", "input": "s", "vocabulary": ["a"], "oov_buckets": 1}, "hot": {"op": "one_hot", "input": "id"}},
		"outputs": ["n", "s", "tags", "hot"]}`
	e := &core.Engine{}
	session := ask(t, e, &core.ExportRequest{Pipeline: ask(t, e, &core.LoadRequest{}, spec).Pipeline}, "").Session
	text := "n,s,tags\n0.1,=1+1,x|y\n-1,a,\n"
	want := []string{`0.1,'=1+1,"[""x"",""y""]",0,1`}
	for i := range 600 { // several chunks
		text += fmt.Sprintf("%d,a,t%d\n", i, i)
		want = append(want, fmt.Sprintf(`%d,a,"[""t%d""]",1,0`, i, i))
	}
	for batch := range 2 {
		buffers, _, err := readText(t, e, session, 0, text)
		if err != nil {
			t.Fatal(err)
		}
		if batch == 0 {
			header, rest, _ := bytes.Cut(buffers[0], []byte("\n"))
			if !bytes.HasPrefix(header, []byte("n,s,tags,hot=a,hot=")) {
				t.Errorf("the header is %s", header)
			}
			buffers[0] = rest
		}
		got := strings.Split(strings.TrimSuffix(string(buffers[0]), "\n"), "\n")
		if !slices.Equal(got, want) || e.Session(session).Report().InvalidRows != 1 {
			t.Errorf("batch %d has %d rows, which start with %q", batch, len(got), got[:2])
		}
	}
}

func TestStatisticsThatAreStreamedAreThoseThatAreSaved(t *testing.T) {
	var header, row []string
	for i := range 300 { // more than are written at once
		header = append(header, fmt.Sprint("c", i))
		row = append(row, fmt.Sprint(i%7))
	}
	s, err := core.NewStatistics(nil, core.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	if err := core.ReadText([]byte(strings.Join(header, ",")+"\n"+strings.Join(row, ",")), core.TextOptions{}, s.Consumer()); err != nil {
		t.Fatal(err)
	}
	for _, compact := range []bool{false, true} {
		var streamed bytes.Buffer
		if err := s.SaveTo(&streamed, compact); err != nil || !bytes.Equal(streamed.Bytes(), s.Save(compact)) {
			t.Errorf("compact %v: they differ: %v", compact, err)
		}
	}
}
