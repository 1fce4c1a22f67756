package core

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/learn/preview"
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

// MarksRequest opens a session for the preview page, which replies with every rule that some consecutive rows break.
type MarksRequest struct {
	Pipeline Handle `json:"pipeline"`
	First    int    `json:"first"`
	Count    int    `json:"count"`
}

func (q *MarksRequest) answer(c *call) (SessionReply, error) {
	p := c.pipeline(q.Pipeline)
	marks, err := preview.NewMarks(p.graph, q.First, q.Count)
	if err != nil {
		return SessionReply{}, err
	}
	return c.openFor(p, viewJob{marks}), nil
}

// SheetRequest opens a session for the preview page, which replies with some consecutive rows as text.
type SheetRequest struct {
	First    int      `json:"first,omitzero"`
	Count    int      `json:"count,omitzero"`
	Expected []string `json:"expected,omitzero"` // The names by which the header is recognised.
}

func (q *SheetRequest) answer(c *call) (SessionReply, error) {
	return c.open(viewJob{preview.NewSheet(q.First, q.Count)}, q.Expected, batch.DefaultLimits), nil
}

type view interface {
	batch.Consumer
	JSON() json.Value
}

// viewJob replies with what its view has gathered.
type viewJob struct{ view }

func (viewJob) Begin(int) error            { return nil }
func (j viewJob) End() (batchReply, error) { return batchReply{other: j.JSON()}, nil }
