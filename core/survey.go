package core

import (
	"math"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/inside/learn/preview"
	"github.com/skewless/skewless/core/inside/pipeline/graph"
	"github.com/skewless/skewless/internal/json"
)

// These methods serve the preview page. Each opens a session for one batch.

// SurveyRequest opens a session for the preview page, which replies with the figures of every input and feature.
type SurveyRequest struct {
	Pipeline Handle `json:"pipeline"`
}

func (q *SurveyRequest) answer(c *call) (SessionReply, error) {
	p := c.pipeline(q.Pipeline)
	return c.openFor(p, viewJob{preview.New(p.graph)}), nil
}

// TraceRequest opens a session for the preview page, which replies with one row's value at every input and feature.
type TraceRequest struct {
	Pipeline Handle `json:"pipeline"`
}

func (q *TraceRequest) answer(c *call) (SessionReply, error) {
	p := c.pipeline(q.Pipeline)
	return c.openFor(p, viewJob{preview.NewTrace(p.graph)}), nil
}

// RehearseRequest opens a session for the preview page, which replies with the report of a transform and keeps no outputs.
type RehearseRequest struct {
	Pipeline Handle `json:"pipeline"`
}

func (q *RehearseRequest) answer(c *call) (SessionReply, error) {
	p := c.pipeline(q.Pipeline)
	unbounded := *p.graph
	unbounded.Limits.OutputBytes = math.MaxInt
	run, err := unbounded.NewRun(graph.Request{Mode: graph.Transform, SkipInvalid: true})
	if err != nil {
		return SessionReply{}, err
	}
	return c.openFor(p, viewJob{preview.NewRehearsal(run)}), nil
}

// SheetRequest opens a session for the preview page, which replies with some rows as text.
type SheetRequest struct {
	Rows     []int    `json:"rows,omitzero"`
	Expected []string `json:"expected,omitzero"` // The names by which the header is recognised.
}

func (q *SheetRequest) answer(c *call) (SessionReply, error) {
	return c.open(viewJob{preview.NewSheet(q.Rows)}, q.Expected, batch.DefaultLimits), nil
}

type view interface {
	batch.Consumer
	JSON() json.Value
}

// viewJob replies with what its view has gathered.
type viewJob struct{ view }

func (viewJob) Begin(int) error            { return nil }
func (j viewJob) End() (batchReply, error) { return batchReply{other: j.JSON()}, nil }
