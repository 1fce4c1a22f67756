package core

import (
	"github.com/skewless/skewless/core/inside/base/limit"
	"github.com/skewless/skewless/core/inside/pipeline/graph"
	"github.com/skewless/skewless/core/inside/pipeline/output"
	"github.com/skewless/skewless/core/inside/pipeline/spec"
	"github.com/skewless/skewless/core/inside/read/validate"
	"github.com/skewless/skewless/internal/json"
)

var pipelineMethods = []method{
	{"load", load},
	{"checkSpec", func(r *Request) (json.Value, error) {
		limits, err := limit.Parse(r.Args.Get("limits"))
		if err == nil {
			err = limits.CheckSpec(r.Int("bytes"))
		}
		return json.Value{}, err
	}},
	{"describe", func(r *Request) (json.Value, error) {
		return object[*graph.Pipeline](r, "pipeline").Describe(requestOf(r.Args, graph.Validate).Outputs)
	}},
	{"explain", func(r *Request) (json.Value, error) {
		return object[*graph.Pipeline](r, "pipeline").Explain(requestOf(r.Args, graph.Transform), nil)
	}},
	{"transform", func(r *Request) (json.Value, error) { return openRun(r, graph.Transform) }},
	{"validate", func(r *Request) (json.Value, error) { return openRun(r, graph.Validate) }},
}

func load(r *Request) (json.Value, error) {
	limits, err := limit.Parse(r.Args.Get("limits"))
	if err != nil {
		return json.Value{}, err
	}
	p, err := graph.Load(string(r.Payload), limits)
	if err != nil {
		return json.Value{}, err
	}
	return json.Members("pipeline", r.Engine.Keep(p)), nil
}

func requestOf(args json.Value, mode graph.Mode) graph.Request {
	req := graph.Request{
		Supplied: args.Get("supplied").Texts(), AllowInfinite: args.Get("allowInfinite").True(),
		Mode: mode, Context: args.Get("context").Texts(), Warnings: args.Get("warnings").True(),
		SkipInvalid: args.Get("skipInvalid").True(), AllowMissing: args.Get("allowMissing").True(), WideIDs: args.Get("wideIds").True(),
	}
	if outputs := args.Get("outputs"); outputs.Exists() {
		req.Outputs = append([]string{}, outputs.Texts()...)
	}
	for c := args.Get("layouts").Walk(); c.Next(); {
		req.Layouts = append(req.Layouts, graph.NamedLayout{Output: c.Key.Text(), Layout: c.Value.Text()})
	}
	return req
}

func openRun(r *Request, mode graph.Mode) (json.Value, error) {
	p := object[*graph.Pipeline](r, "pipeline")
	run, err := p.NewRun(requestOf(r.Args, mode))
	if err != nil {
		return json.Value{}, err
	}
	var inputs []string
	for _, in := range p.File.Inputs {
		inputs = append(inputs, in.Column)
	}
	return r.open(runJob{run}, inputs, p.Limits)
}

// runJob validates or transforms. Its reply is the report, if any rule was broken.
type runJob struct{ *graph.Run }

func (j runJob) End() (Reply, error) { return reportReply(j.Run.End()) }

// reportReply makes a batch's report the reply or, if the batch failed, a part of the failure.
func reportReply(report *validate.Report, err error) (Reply, error) {
	switch {
	case report == nil:
		return nil, err
	case err != nil:
		return nil, &Failure{Fault: report.Err(), Report: report}
	}
	return report, nil
}

// Layout lists the outputs, each with the indexes of its buffers. The last buffer is the rows' marks.
func (j runJob) Layout() json.Value {
	var outputs []json.Value
	next := 0
	for _, f := range j.Formats() {
		outputs = append(outputs, f.JSON(next, spec.Layouts))
		for part := range output.Parts {
			if f.Has(part) {
				next++
			}
		}
	}
	return json.Members("outputs", outputs, "marks", next, "mostRows", j.MostRows())
}
