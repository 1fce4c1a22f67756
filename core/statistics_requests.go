package core

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/learn/profile"
)

// StatisticsRequest makes empty statistics: of the inputs of the pipeline file in the payload or, if there is none, of every column.
type StatisticsRequest struct {
	Limits Limits `json:"limits,omitzero"`
}

// StatisticsReply names new statistics.
type StatisticsReply struct {
	Statistics Handle `json:"statistics"`
}

func (q *StatisticsRequest) answer(c *call) (StatisticsReply, error) {
	s, err := NewStatistics(c.payload, q.Limits)
	if err != nil {
		return StatisticsReply{}, err
	}
	return StatisticsReply{Statistics: c.engine.keep(s)}, nil
}

func (c *call) statistics(handle Handle) *Statistics {
	return objectOf[*Statistics](c, handle, "statistics")
}

// GatherRequest opens a session that adds batches to statistics. A batch that fails adds nothing.
type GatherRequest struct {
	Statistics Handle `json:"statistics"`
	// Expected has names by which a text's header is recognised and spelt, in place of the inputs of the statistics' pipeline.
	Expected []string `json:"expected,omitzero"`
}

func (q *GatherRequest) answer(c *call) (SessionReply, error) {
	s := c.statistics(q.Statistics)
	if q.Expected == nil {
		q.Expected = s.profile.Declared()
	}
	return c.open(&gatherJob{total: s}, q.Expected, s.limits), nil
}

// ClearStatisticsRequest forgets all that has been gathered.
type ClearStatisticsRequest struct {
	Statistics Handle `json:"statistics"`
}

func (q *ClearStatisticsRequest) answer(c *call) error {
	s := c.statistics(q.Statistics)
	*s = *s.Like()
	return nil
}

// MergeStatisticsRequest adds the statistics in the payload: saved ones, or a pipeline file that carries some.
type MergeStatisticsRequest struct {
	Statistics Handle `json:"statistics"`
}

func (q *MergeStatisticsRequest) answer(c *call) error {
	other, err := ParseStatistics(c.payload)
	if err != nil {
		return err
	}
	return c.statistics(q.Statistics).Merge(other)
}

// SaveStatisticsRequest asks for statistics as a file has them.
type SaveStatisticsRequest struct {
	Statistics  Handle `json:"statistics"`
	Compact     bool   `json:"compact,omitzero"`     // The state holds at most 1,024 values of a column, and not 32,768.
	FiguresOnly bool   `json:"figuresOnly,omitzero"` // The state is left out.
}

func (q *SaveStatisticsRequest) answer(c *call) (encoded[SavedStatistics], error) {
	s := c.statistics(q.Statistics)
	if q.FiguresOnly {
		return s.profile.Figures(s.summarize()), nil
	}
	return s.save(q.Compact), nil
}

// DriftRequest compares statistics with the baseline in the payload: saved statistics, or a pipeline file that carries some.
type DriftRequest struct {
	Statistics Handle   `json:"statistics"`
	Threshold  *float64 `json:"threshold,omitzero"` // The least distance that counts as drift, in place of the default.
}

func (q *DriftRequest) answer(c *call) (encoded[Drift], error) {
	baseline, err := ParseStatistics(c.payload)
	if err != nil {
		return encoded[Drift]{}, err
	}
	return c.statistics(q.Statistics).drift(baseline, q.Threshold)
}

// InferRequest drafts a spec from statistics, and attaches its text.
type InferRequest struct {
	Statistics Handle `json:"statistics"`
	InferOptions
}

func (q *InferRequest) answer(c *call) (encoded[Draft], error) {
	reasons, spec, err := c.statistics(q.Statistics).infer(q.InferOptions)
	c.attach(spec)
	return reasons, err
}

// gatherJob adds whole batches to statistics. A batch of several chunks may yet
// fail, so it is gathered apart and merged at its end.
type gatherJob struct {
	total        *Statistics
	selected     []string
	names, zones []string // of the batch's columns, if their types state zones
	batchRows    int
	apart        *profile.Profile
}

func (j *gatherJob) Select(names []string, keyed bool) (selected []string, err error) {
	if len(names) > j.total.limits.Columns {
		return nil, fault.Exceeded("columns", j.total.limits.Columns, "the data has %d columns", len(names))
	}
	if j.total.selector == j {
		j.total.selector = nil
	}
	chooser := j.apart
	if chooser == nil {
		chooser = j.total.profile.Like()
	}
	j.selected, err = chooser.Select(names, keyed)
	return j.selected, err
}

func (j *gatherJob) Wants(name string) bool { return j.total.profile.Wants(name) }
func (j *gatherJob) ChunkRows() int         { return batch.ChunkRows }

func (j *gatherJob) Begin(rows int) error {
	j.batchRows = rows
	j.apart = nil
	return nil
}

func (j *gatherJob) Consume(chunk *batch.Chunk) error {
	if chunk.Rows == j.batchRows {
		return j.consumeWholeBatch(chunk)
	}
	if j.apart == nil {
		j.apart = j.total.profile.Like()
		j.apart.Place = j.total.Rows()
		if _, err := j.apart.Select(j.selected, false); err != nil {
			return err
		}
	}
	return j.apart.Consume(chunk)
}

func (j *gatherJob) consumeWholeBatch(chunk *batch.Chunk) error {
	total := j.total.Consumer()
	if j.total.selector != j {
		j.total.selector = j
		if _, err := total.Select(j.selected, false); err != nil {
			return err
		}
	}
	return total.Consume(chunk)
}

func (j *gatherJob) End() (_ batchReply, err error) {
	if j.apart != nil {
		err = j.total.merge(j.apart)
		j.apart = nil
	}
	for i, zone := range j.zones {
		j.total.profile.NoteZone(j.names[i], zone)
	}
	return batchReply{}, err
}
