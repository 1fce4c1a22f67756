package wire_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/raw"
	"github.com/skewless/skewless/internal/wire"
)

// The features take each input through the kernels that read memory unchecked.
const pipeline = `{"skewless": 1,
	"inputs": {"n": {"type": "float32", "default": 1}, "s": {"type": "string"}, "tags": {"type": "string", "list": true, "separator": "|"},
		"v": {"type": "int64", "shape": [2], "default": 0}},
	"features": {"id": {"op": "lookup", "input": "s", "vocabulary": ["ab", "c"], "oov_buckets": 1}, "hot": {"op": "one_hot", "input": "id"},
		"h": {"op": "hash", "input": "tags", "buckets": 7}, "both": {"op": "cross", "inputs": ["s", "tags"], "buckets": 7},
		"x": {"op": "concat", "inputs": ["n", "hot", "v"]}},
	"outputs": ["x", "h", "both", "s"]}`

// sessionRequests open a session on each of the objects that newEngine makes.
var sessionRequests = []core.Request[core.SessionReply]{
	&core.TransformRequest{Pipeline: 1},
	&core.ValidateRequest{Pipeline: 1},
	&core.GatherRequest{Statistics: 3},
	&core.CollectRequest{CollectedSplit: core.CollectedSplit{Collector: 2}, Features: `{"n": "numerical", "s": "categorical", "tags": "categorical_set"}`},
	&core.ExportRequest{Pipeline: 1},
	&core.TransformRequest{Pipeline: 1, Tensors: true, CallOptions: core.CallOptions{Outputs: []string{"x", "h"}}},
}

var transform = sessionRequests[0]

func ask[Reply any](t testing.TB, e *core.Engine, request core.Request[Reply], payload string) *Reply {
	t.Helper()
	reply, _, err := core.Ask(e, request, []byte(payload))
	if err != nil {
		t.Fatalf("%s: %v", core.Encode(request), err)
	}
	return reply
}

func newEngine(t testing.TB) *core.Engine {
	e := &core.Engine{}
	ask(t, e, &core.LoadRequest{Limits: core.Limits{OutputBytes: 1_000_000, IDsPerRow: 1000}}, pipeline)
	ask(t, e, &core.CollectorRequest{}, "")
	ask(t, e, &core.StatisticsRequest{}, "")
	ask(t, e, &core.FitRequest{}, pipeline)
	return e
}

func openSession(t testing.TB, e *core.Engine, request core.Request[core.SessionReply]) *core.Session {
	handle := ask(t, e, request, "").Session
	ask(t, e, &core.SelectRequest{Session: handle, Names: []string{"n", "s", "tags", "v"}}, "")
	return e.Session(handle)
}

func bytesOf[T any](values ...T) []byte { return raw.Cast[byte](values) }

// The chunks have the columns in the order that a transform reads them: n, s, v, tags.
func typedChunk() *batch.Chunk {
	return &batch.Chunk{Rows: 2, Sources: []batch.Source{
		{Format: batch.Float32, Data: bytesOf[float32](1, 2), Valid: batch.Bitmap{Bytes: []byte{1}}},
		{Format: batch.Text, Data: bytesOf[int32](0, 2, 3), Text: []byte("abc")},
		{Format: batch.Int64, Data: bytesOf[int64](1, 2, 3, 4), Width: 2},
		{Format: batch.Text, Data: bytesOf[int32](0, 1, 2), Text: []byte("xy"), Index: []int32{1, 0, -1}, Splits: []int32{0, 1, 3}},
	}}
}

func looseChunk() *batch.Chunk {
	return &batch.Chunk{Rows: 1, Stride: 1, Cells: batch.Cells{
		Tags: []batch.Tag{batch.Field, batch.String, batch.List, batch.List}, Text: []byte("12ab"),
		Bits:     []uint64{batch.Span(0, 2), batch.Span(2, 4), batch.Span(0, 2), batch.Span(2, 3)},
		ItemTags: []batch.Tag{batch.Int, batch.Int, batch.String}, ItemBits: []uint64{5, 6, batch.Span(2, 3)},
	}}
}

func encode(chunk *batch.Chunk) []byte {
	inbox := make([]byte, 1<<10)
	return inbox[:wire.WriteChunk(inbox, chunk)]
}

// feed gives a session a whole batch, as the module does, and returns its results.
func feed(s *core.Session, step core.Step, inbox []byte) (results []byte, err error) {
	var chunk batch.Chunk
	err = wire.ReadChunk(slices.Clone(inbox), &chunk)
	if err == nil {
		err = s.Feed(step, chunk.Rows, &chunk)
	}
	for _, buffer := range s.Buffers() {
		results = append(results, *buffer...)
		*buffer = nil
	}
	return results, err
}

func requireNoBug(t *testing.T, err error) {
	t.Helper()
	if err != nil && core.AsFailure(err).Fault.Code == fault.Internal {
		t.Fatal(err)
	}
}

const whole = core.Begin | core.End

func TestChunkThatPointsOutsideItsBuffersIsRefused(t *testing.T) {
	s := openSession(t, newEngine(t), transform)
	for name, spoil := range map[string]func(typed, loose *batch.Chunk){
		"short values":      func(c, _ *batch.Chunk) { c.Sources[0].Data = bytesOf[float32](1) },
		"short bitmap":      func(c, _ *batch.Chunk) { c.Sources[0].Valid.Offset = 7 },
		"unknown format":    func(c, _ *batch.Chunk) { c.Sources[0].Format = 99 },
		"offset past text":  func(c, _ *batch.Chunk) { c.Sources[1].Data = bytesOf[int32](0, 2, 1<<30) },
		"falling offsets":   func(c, _ *batch.Chunk) { c.Sources[1].Data = bytesOf[int32](0, 1<<30, 3) },
		"huge width":        func(c, _ *batch.Chunk) { c.Sources[2].Width = 1 << 30 },
		"falling splits":    func(c, _ *batch.Chunk) { c.Sources[3].Splits = []int32{0, 3, 2} },
		"splits past items": func(c, _ *batch.Chunk) { c.Sources[3].Splits = []int32{0, 1, 1 << 30} },
		"index past end":    func(c, _ *batch.Chunk) { c.Sources[3].Index[0] = 2 },
		"entry past text":   func(c, _ *batch.Chunk) { c.Sources[3].Data = bytesOf[int32](0, 1, 1<<30) },
		"too few sources":   func(c, _ *batch.Chunk) { c.Sources = c.Sources[:3] },
		"number past text":  func(_, c *batch.Chunk) { c.Cells.Bits[0] = batch.Span(1<<30, 1<<30+2) },
		"string past text":  func(_, c *batch.Chunk) { c.Cells.Bits[1] = batch.Span(1<<30, 1<<30+9) },
		"item past text":    func(_, c *batch.Chunk) { c.Cells.ItemBits[2] = batch.Span(0, 1<<30) },
		"list past items":   func(_, c *batch.Chunk) { c.Cells.Bits[3] = batch.Span(2, 9) },
		"list in itself":    func(_, c *batch.Chunk) { c.Cells.ItemTags[0], c.Cells.ItemBits[0] = batch.List, batch.Span(0, 2) },
		"stride past cells": func(_, c *batch.Chunk) { c.Stride = 2 },
	} {
		typed := typedChunk()
		loose := looseChunk()
		spoil(typed, loose)
		_, typedErr := feed(s, whole, encode(typed))
		_, looseErr := feed(s, whole, encode(loose))
		if typedErr == nil {
			typedErr = looseErr
			looseErr = nil
		}
		if typedErr == nil || looseErr != nil || !strings.Contains(typedErr.Error(), "the batch is malformed") {
			t.Errorf("%s: got %v and %v, expected the one chunk to be refused as malformed", name, typedErr, looseErr)
		}
	}
}

// FuzzFeed gives a session any bytes as a chunk. It may refuse them, but not as a bug, and a transform must then work as before.
func FuzzFeed(f *testing.F) {
	for method := range sessionRequests {
		f.Add(uint8(method), uint8(whole), encode(typedChunk()))
		f.Add(uint8(method), uint8(whole), encode(looseChunk()))
		f.Add(uint8(method), uint8(core.Context), encode(looseChunk()))
	}
	good := encode(typedChunk())
	want, err := feed(openSession(f, newEngine(f), transform), whole, good)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, method, step uint8, inbox []byte) {
		request := sessionRequests[int(method)%len(sessionRequests)]
		s := openSession(t, newEngine(t), request)
		_, err := feed(s, core.Step(step), inbox)
		requireNoBug(t, err)
		if request != transform {
			return
		}
		if got, err := feed(s, whole, good); err != nil || !slices.Equal(got, want) {
			t.Fatalf("the next batch gives %v, %v, expected %v", got, err, want)
		}
	})
}

// FuzzCall sends any request with any payload, and feeds the payload to a session that it opens.
func FuzzCall(f *testing.F) {
	seeds := map[string]string{
		`"limits": {"columns": 9}`: "load statistics fit checkSpec",
		`"pipeline": 1`:            "describe survey trace marks verify export",
		`"pipeline": 1, "outputs": ["x"], "context": [], "supplied": ["id"], "layouts": {"x": "coo"}`: "explain transform validate",
		`"session": 5, "names": ["n"]`:               "select wants",
		`"session": 5, "options": {"format": "csv"}`: "decode",
		`"session": 5`:   "resume",
		`"handles": [1]`: "release",
		`"report": {"violations": [{"examples": []}]}`: "renumber",
		`"statistics": 3`:                    "gather clearStatistics mergeStatistics saveStatistics drift infer",
		`"fit": 4`:                           "learn advance",
		`"count": 1`:                         "sheet",
		`"batchSize": -1`:                    "checkTensors",
		`"index": 0, "name": "a", "size": 2`: "dataSpec",
		`"spec": 1`:                          "slot",
		`"rules": {}`:                        "storeZones",
		`"collector": 2, "features": {"n": "hash"}`: "collect",
		`"collector": 2, "model": "m"`:              "collectedCount collectedTable collectedStatistics collectedDictionary collectedDataSpec resetCollector",
	}
	for arguments, methods := range seeds {
		for _, method := range strings.Fields(methods) {
			request := `{"method": "` + method + `", ` + arguments + `}`
			f.Add(request, pipeline)
			f.Add(request, "n,s,tags,v\n1,ab,x|y,\n")
		}
	}
	f.Fuzz(func(t *testing.T, request, payload string) {
		e := newEngine(t)
		openSession(t, e, transform)
		reply, _, err := e.Call(request, []byte(payload))
		requireNoBug(t, err)
		opened, err := core.Decode[core.SessionReply](reply)
		if err == nil && opened.Session != 0 {
			ask(t, e, &core.DecodeRequest{Session: opened.Session}, "")
			_, _, err = e.Session(opened.Session).FeedText(whole, []byte(payload), len(payload))
			requireNoBug(t, err)
		}
	})
}
