package core

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/limit"
	"github.com/skewless/skewless/core/inside/learn/drift"
	"github.com/skewless/skewless/core/inside/learn/fit"
	"github.com/skewless/skewless/core/inside/learn/infer"
	"github.com/skewless/skewless/core/inside/learn/profile"
	"github.com/skewless/skewless/core/inside/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

// statistics is a profile that any number of sessions add to.
type statistics struct {
	*profile.Profile
	limits   limit.Limits
	selector *gatherJob // the job whose selection the profile has
}

// newStatistics makes empty statistics: of the inputs of the pipeline in the payload, or else of every column.
func newStatistics(r *Request) (json.Value, error) {
	limits, err := limit.Parse(r.Args.Get("limits"))
	if err != nil {
		return json.Value{}, err
	}
	s := &statistics{Profile: &profile.Profile{}, limits: limits}
	if len(r.Payload) > 0 {
		file, err := spec.Parse(string(r.Payload), limits)
		if err != nil {
			return json.Value{}, err
		}
		s.Profile = fit.ProfileOf(file)
	}
	return json.Members("statistics", r.Engine.Keep(s)), nil
}

func statisticsOf(r *Request) *statistics { return object[*statistics](r, "statistics") }

func clearStatistics(r *Request) (json.Value, error) {
	s := statisticsOf(r)
	s.Profile = s.Like()
	s.selector = nil
	return json.Members(), nil
}

func gather(r *Request) (json.Value, error) {
	s := statisticsOf(r)
	return r.open(&gatherJob{total: s}, s.Declared(), s.limits)
}

// gatherJob adds whole batches to statistics. One of several chunks may yet
// fail, so it is gathered apart and merged at its end.
type gatherJob struct {
	total    *statistics
	selected []string
	rows     int
	apart    *profile.Profile
}

func (j *gatherJob) Select(names []string, keyed bool) (selected []string, err error) {
	if most := j.total.limits.Columns; len(names) > most {
		return nil, limit.Exceeded("columns", most, "the data has %d columns", len(names))
	}
	if j.total.selector == j {
		j.total.selector = nil
	}
	p := j.apart
	if p == nil {
		p = j.total.Like()
	}
	j.selected, err = p.Select(names, keyed)
	return j.selected, err
}

func (j *gatherJob) Wants(name string) bool { return j.total.Wants(name) }
func (j *gatherJob) ChunkRows() int         { return batch.ChunkRows }

func (j *gatherJob) Begin(rows int) error {
	j.rows = rows
	j.apart = nil
	return nil
}

func (j *gatherJob) Consume(chunk *batch.Chunk) (err error) {
	switch {
	case chunk.Rows == j.rows:
		if j.total.selector != j {
			j.total.selector = j
			j.total.Place = j.total.Rows
			_, err = j.total.Select(j.selected, false)
		}
		if err == nil {
			err = j.total.Consume(chunk)
		}
		return err
	case j.apart == nil:
		j.apart = j.total.Like()
		j.apart.Place = j.total.Rows
		if _, err := j.apart.Select(j.selected, false); err != nil {
			return err
		}
	}
	return j.apart.Consume(chunk)
}

func (j *gatherJob) End() (_ Reply, err error) {
	if apart := j.apart; apart != nil {
		j.apart, err = nil, j.total.merge(apart)
	}
	return nil, err
}

func (s *statistics) merge(other *profile.Profile) error {
	for _, step := range s.Merge(other) {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// saved reads the statistics in the payload: a file of them, or a pipeline that carries them.
func saved(r *Request) (*profile.Profile, error) { return profile.Parse(string(r.Payload)) }

func mergeStatistics(r *Request) (json.Value, error) {
	other, err := saved(r)
	if err == nil {
		err = statisticsOf(r).merge(other)
	}
	return json.Members(), err
}

func saveStatistics(r *Request) (json.Value, error) {
	s := statisticsOf(r)
	if r.Args.Get("figuresOnly").True() {
		return s.Figures(s.Summaries()), nil
	}
	return s.JSON(s.Summaries(), r.Args.Get("compact").True()), nil
}

func compareStatistics(r *Request) (json.Value, error) {
	baseline, err := saved(r)
	if err != nil {
		return json.Value{}, err
	}
	threshold, isNumber := r.Args.Get("threshold").Float()
	if given := r.Args.Get("threshold"); !given.Exists() {
		threshold = drift.DefaultThreshold
	} else if !isNumber {
		return json.Value{}, fault.New(fault.Usage, "the threshold is %s, expected a number", given.Describe())
	}
	return drift.Compare(baseline.Summaries(), statisticsOf(r).Summaries(), threshold)
}

// inferSpec attaches the spec's text.
func inferSpec(r *Request) (json.Value, error) {
	s := statisticsOf(r)
	args := r.Args
	draft, err := infer.Draft(s.Profile, s.Summaries(), infer.Options{
		Label: args.Get("label").Text(), DateOrder: args.Get("dateOrder").Text(), Decimal: args.Get("decimal").Text(),
	})
	r.Attachments = [][]byte{[]byte(json.Indent(draft.Get("spec")))}
	return draft.With("spec", json.Value{}), err
}
