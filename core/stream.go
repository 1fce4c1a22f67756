package core

import (
	"github.com/skewless/skewless/core/inside/read/validate"
	"github.com/skewless/skewless/internal/json"
)

// streamMethods let a host take one long input through a job as many batches.
var streamMethods = []method{
	// resume starts a session's next batch where the text of the last one stopped.
	{"resume", func(r *Request) (json.Value, error) {
		s := object[*Session](r, "session")
		s.Rows = 0
		return json.Members(), s.job.Begin(0)
	}},
	// renumber fails as a batch with that report did, but counts its rows from "firstRow".
	{"renumber", func(r *Request) (json.Value, error) {
		report := &validate.Report{Rows: r.Int("firstRow")}
		report.Append(validate.ReportFrom(r.Args.Get("report")))
		if report.OK() {
			return report.JSON(), nil
		}
		return json.Value{}, &Failure{Fault: report.Err(), Report: report}
	}},
}
