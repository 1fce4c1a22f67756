package core

import (
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/learn/profile"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/core/internal/tensors/collect"
	"github.com/skewless/skewless/internal/json"
)

// CollectorRequest makes a collector, which gathers training examples into columns.
type CollectorRequest struct {
	MemoryBytes int `json:"memoryBytes,omitzero"` // The most that it may hold: 256 MiB by default.
}

// CollectorReply names a collector.
type CollectorReply struct {
	Collector Handle `json:"collector"`
}

func (q *CollectorRequest) answer(c *call) (CollectorReply, error) {
	collector, err := collect.New(q.MemoryBytes)
	if err != nil {
		return CollectorReply{}, err
	}
	return CollectorReply{Collector: c.engine.keep(collector)}, nil
}

func (c *call) collector(handle Handle) *collect.Collector {
	return objectOf[*collect.Collector](c, handle, "collector")
}

// CollectedSplit names one split of one model in a collector.
type CollectedSplit struct {
	Collector Handle `json:"collector"`
	Model     string `json:"model,omitzero"`
	Split     string `json:"split,omitzero" values:"training validation"` // It is "training" by default.
}

func (s *CollectedSplit) open(c *call) (*collect.Collector, collect.Key) {
	split := slices.Index(collect.SplitNames, s.Split)
	if split < 0 && s.Split != "" {
		panic(fault.New(fault.Usage, `the split is %q, expected "training" or "validation"`, s.Split))
	}
	return c.collector(s.Collector), collect.Key{Model: s.Model, Split: collect.Split(max(split, 0))}
}

// CollectedFeatures names some features of a split.
type CollectedFeatures struct {
	CollectedSplit
	Features []string `json:"features,omitzero"` // Without it, all the model's features are meant.
}

// CollectRequest opens a session that appends batches to a split. It holds only until the collector is next asked for anything.
type CollectRequest struct {
	CollectedSplit
	// Features gives each name its semantic, or an object of "semantic" and an input's settings. Without it, the model's own are read.
	Features RawJSON `json:"features,omitzero"`
}

func (q *CollectRequest) answer(c *call) (SessionReply, error) {
	j := &collectJob{features: encodeRawJSON(q.Features)}
	j.collector, j.key = q.open(c)
	if err := j.Begin(0); err != nil {
		return SessionReply{}, err
	}
	return c.open(j, j.Columns(), batch.DefaultLimits), nil
}

type collectJob struct {
	*collect.Append
	collector *collect.Collector
	key       collect.Key
	features  json.Value
}

func (j *collectJob) Begin(int) (err error) {
	j.Append, err = j.collector.Begin(j.key, j.features)
	return err
}

func (j *collectJob) End() (batchReply, error) {
	j.collector.Commit()
	return batchReply{}, nil
}

// CollectedCountRequest counts the rows of some features, which must have equally many.
type CollectedCountRequest struct{ CollectedFeatures }

// CollectedCountReply is a number of rows.
type CollectedCountReply struct {
	Rows int `json:"rows"`
}

func (q *CollectedCountRequest) answer(c *call) (CollectedCountReply, error) {
	collector, key := q.open(c)
	rows, err := collector.Count(key, q.Features...)
	return CollectedCountReply{Rows: rows}, err
}

// CollectedBytesRequest asks for the size of all that has been collected.
type CollectedBytesRequest struct {
	Collector Handle `json:"collector"`
}

// CollectedBytesReply is a size.
type CollectedBytesReply struct {
	Bytes int `json:"bytes"`
}

func (q *CollectedBytesRequest) answer(c *call) (CollectedBytesReply, error) {
	return CollectedBytesReply{Bytes: c.collector(q.Collector).Bytes()}, nil
}

// CollectedTableRequest attaches some features as an Arrow IPC stream.
type CollectedTableRequest struct{ CollectedFeatures }

// CollectedTableReply lets a host read the attached stream without an Arrow library.
type CollectedTableReply struct {
	Rows    int               `json:"rows"`
	Columns []CollectedColumn `json:"columns"`
}

// CollectedColumn describes a column. Each of its buffers is given as its start and its end in the stream.
type CollectedColumn struct {
	Name     string `json:"name"`
	Semantic string `json:"semantic"`
	Type     string `json:"type"`
	Width    int    `json:"width"`
	Count    int    `json:"count"` // How many values it has.
	Nulls    int    `json:"nulls"`
	Splits   []int  `json:"splits"`
	Valid    []int  `json:"valid"`
	Offsets  []int  `json:"offsets"`
	Values   []int  `json:"values"`
}

func (q *CollectedTableRequest) answer(c *call) (CollectedTableReply, error) {
	collector, key := q.open(c)
	table, err := collector.Read(key, q.Features...)
	if err != nil {
		return CollectedTableReply{}, err
	}
	columns := make([]CollectedColumn, len(table.Columns))
	for i := range columns {
		from := &table.Columns[i]
		columns[i] = CollectedColumn{
			Name: from.Name, Semantic: from.Semantic.String(), Type: from.Type.Kind.String(), Width: from.Type.Width, Count: from.Len, Nulls: from.Nulls,
			Splits: bounds(from.Splits), Valid: bounds(from.Valid), Offsets: bounds(from.Offsets), Values: bounds(from.Values),
		}
	}
	c.attachments = append(c.attachments, table.Stream)
	return CollectedTableReply{Rows: table.Rows, Columns: columns}, nil
}

func bounds(e collect.Extent) []int { return []int{e.Start, e.Start + e.Size} }

// CollectedStatisticsRequest asks for the statistics of some features.
type CollectedStatisticsRequest struct{ CollectedFeatures }

func (q *CollectedStatisticsRequest) answer(c *call) (encoded[SavedStatistics], error) {
	collector, key := q.open(c)
	table, err := collector.Read(key, q.Features...)
	if err != nil {
		return json.Value{}, err
	}
	s := Statistics{profile: &profile.Profile{}}
	block := CollectedBlock{table}
	if err := block.AddTo(&s); err != nil {
		return json.Value{}, err
	}
	return s.save(false), nil
}

// CollectedDictionaryRequest counts the values of a categorical feature or set, exactly.
type CollectedDictionaryRequest struct {
	CollectedSplit
	Feature  string `json:"feature"`
	MinCount int    `json:"minCount,omitzero"` // Rarer values are left out.
	Size     int    `json:"size,omitzero"`     // The most values to give.
}

// CollectedDictionaryReply lists values, the commonest first and those equally common in rising order.
type CollectedDictionaryReply struct {
	Type   string  `json:"type"`
	Values RawJSON `json:"values"` // A list of strings or of integers. An integer past 2^53 is written as a string.
	Counts []int64 `json:"counts"`
}

func (q *CollectedDictionaryRequest) answer(c *call) (CollectedDictionaryReply, error) {
	collector, key := q.open(c)
	top, err := collector.Dictionary(key, q.Feature, int64(q.MinCount), q.Size)
	if err != nil {
		return CollectedDictionaryReply{}, err
	}
	values := make([]json.Value, len(top.Counts))
	for i := range values {
		values[i] = spec.ValueOf(top.Values, i)
	}
	return CollectedDictionaryReply{Type: top.Values.Kind.String(), Values: RawJSON(json.Of(values).String()), Counts: top.Counts}, nil
}

// CollectedDataSpecRequest asks for the layout of a model's features, in tensor_forest's text form.
type CollectedDataSpecRequest struct{ CollectedSplit }

func (q *CollectedDataSpecRequest) answer(c *call) (string, error) {
	collector, key := q.open(c)
	layout, err := collector.DataSpec(key.Model)
	if err != nil {
		return "", err
	}
	return layout.String(), nil
}

// ResetCollectorRequest drops the rows of a split if one is named, or else a model if one is named, or else every model.
type ResetCollectorRequest struct {
	Collector Handle  `json:"collector"`
	Model     *string `json:"model,omitzero"`
	Split     string  `json:"split,omitzero" values:"training validation"`
}

func (q *ResetCollectorRequest) answer(c *call) error {
	named := CollectedSplit{Collector: q.Collector, Split: q.Split}
	if q.Model != nil {
		named.Model = *q.Model
	}
	collector, key := named.open(c)
	switch {
	case q.Split != "":
		collector.Clear(key)
	case q.Model != nil:
		collector.Forget(key.Model)
	default:
		collector.Reset()
	}
	return nil
}
