package core

import (
	"math"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/inside/base/limit"
	"github.com/skewless/skewless/core/inside/learn/preview"
	"github.com/skewless/skewless/core/inside/pipeline/graph"
	"github.com/skewless/skewless/internal/json"
)

// surveyMethods serve the preview page. Each opens a session for one batch.
var surveyMethods = []method{
	{"survey", func(r *Request) (json.Value, error) {
		p := object[*graph.Pipeline](r, "pipeline")
		return openView(r, preview.New(p), p)
	}},
	{"trace", func(r *Request) (json.Value, error) {
		p := object[*graph.Pipeline](r, "pipeline")
		return openView(r, preview.NewTrace(p), p)
	}},
	{"rehearse", func(r *Request) (json.Value, error) {
		p := *object[*graph.Pipeline](r, "pipeline")
		p.Limits.OutputBytes = math.MaxInt // none are kept
		run, err := p.NewRun(graph.Request{Mode: graph.Transform, SkipInvalid: true})
		if err != nil {
			return json.Value{}, err
		}
		return openView(r, preview.NewRehearsal(run), &p)
	}},
	{"sheet", func(r *Request) (json.Value, error) {
		var rows []int
		for c := r.Args.Get("rows").Walk(); c.Next(); {
			row, _ := c.Value.Int()
			rows = append(rows, int(row))
		}
		limits, _ := limit.Parse(json.Value{})
		return r.open(viewJob{preview.NewSheet(rows)}, r.Args.Get("expected").Texts(), limits)
	}},
}

type view interface {
	batch.Consumer
	JSON() json.Value
}

func openView(r *Request, v view, p *graph.Pipeline) (json.Value, error) {
	var inputs []string
	for _, in := range p.File.Inputs {
		inputs = append(inputs, in.Column)
	}
	return r.open(viewJob{v}, inputs, p.Limits)
}

// viewJob replies with what its view has gathered.
type viewJob struct{ view }

func (viewJob) Begin(int) error       { return nil }
func (j viewJob) End() (Reply, error) { return j, nil }
