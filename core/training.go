package core

import (
	"github.com/skewless/skewless/core/inside/base/limit"
	"github.com/skewless/skewless/core/inside/learn/fit"
	"github.com/skewless/skewless/internal/json"
)

var trainingMethods = []method{
	{"statistics", newStatistics},
	{"gather", gather},
	{"clearStatistics", clearStatistics},
	{"mergeStatistics", mergeStatistics},
	{"saveStatistics", saveStatistics},
	{"drift", compareStatistics},
	{"infer", inferSpec},
	{"fit", newFit},
	{"learn", func(r *Request) (json.Value, error) {
		f := object[*fit.Fit](r, "fit")
		return r.open(fitJob{f}, f.Columns(), f.WorkerOptions().Limits)
	}},
	{"advance", advance},
}

// newFit starts to fit the pipeline in the payload. Each batch of a pass goes through a session of "learn".
func newFit(r *Request) (json.Value, error) {
	limits, err := limit.Parse(r.Args.Get("limits"))
	if err != nil {
		return json.Value{}, err
	}
	f, err := fit.New(string(r.Payload), fit.Options{
		SkipInvalid: r.Args.Get("skipInvalid").True(), Statistics: r.Args.Get("statistics").True(), Limits: limits,
	})
	if err != nil {
		return json.Value{}, err
	}
	return json.Members("fit", r.Engine.Keep(f)), nil
}

// advance ends a pass. After the last, the pipeline's text is attached.
func advance(r *Request) (json.Value, error) {
	f := object[*fit.Fit](r, "fit")
	if err := f.Advance(); err != nil {
		return json.Value{}, err
	}
	if f.Done() {
		r.Attachments = [][]byte{[]byte(f.Text())}
	}
	return json.Members("done", f.Done(), "rows", f.Rows, "passes", f.Pass, "notes", f.Notes), nil
}

// fitJob replies with the report, if rows were skipped. A batch that fails ends the fit.
type fitJob struct{ *fit.Fit }

func (j fitJob) Begin(int) error { return j.Fit.Begin() }

func (j fitJob) End() (Reply, error) { return reportReply(j.Fit.End()) }
