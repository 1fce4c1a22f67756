package core

import (
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/limit"
	"github.com/skewless/skewless/core/inside/learn/profile"
	"github.com/skewless/skewless/core/inside/pipeline/spec"
	"github.com/skewless/skewless/core/inside/tensors/collect"
	"github.com/skewless/skewless/internal/json"
)

var collectMethods = []method{
	{"collector", func(r *Request) (json.Value, error) {
		c, err := collect.New(r.Int("memoryBytes"))
		if err != nil {
			return json.Value{}, err
		}
		return json.Members("collector", r.Engine.Keep(c)), nil
	}},
	{"collect", func(r *Request) (json.Value, error) {
		job := &collectJob{features: r.Args.Get("features")}
		job.collector, job.key = collectorOf(r)
		if err := job.Begin(0); err != nil {
			return json.Value{}, err
		}
		return r.open(job, job.Columns(), limit.Default)
	}},
	{"collectedCount", func(r *Request) (json.Value, error) {
		c, key := collectorOf(r)
		rows, err := c.Count(key, r.Args.Get("features").Texts()...)
		return json.Members("rows", rows), err
	}},
	{"collectedBytes", func(r *Request) (json.Value, error) {
		c, _ := collectorOf(r)
		return json.Members("bytes", c.Bytes()), nil
	}},
	{"collectedTable", readCollected},
	{"collectedStatistics", func(r *Request) (json.Value, error) {
		c, key := collectorOf(r)
		table, err := c.Read(key, r.Args.Get("features").Texts()...)
		if err != nil {
			return json.Value{}, err
		}
		var p profile.Profile
		err = table.AddTo(&p)
		return p.JSON(p.Summaries(), false), err
	}},
	{"collectedDictionary", readDictionary},
	{"collectedDataSpec", func(r *Request) (json.Value, error) {
		c, key := collectorOf(r)
		layout, err := c.DataSpec(key.Model)
		if err != nil {
			return json.Value{}, err
		}
		return json.Of(layout.String()), nil
	}},
	{"resetCollector", func(r *Request) (json.Value, error) {
		c, key := collectorOf(r)
		switch {
		case r.Args.Get("split").Exists():
			c.Clear(key)
		case r.Args.Get("model").Exists():
			c.Forget(key.Model)
		default:
			c.Reset()
		}
		return json.Members(), nil
	}},
}

func collectorOf(r *Request) (*collect.Collector, collect.Key) {
	key := collect.Key{Model: r.Args.Get("model").Text()}
	if split := r.Args.Get("split"); split.Text() == collect.SplitNames[collect.Validation] {
		key.Split = collect.Validation
	} else if split.Exists() && split.Text() != collect.SplitNames[collect.Training] {
		panic(fault.New(fault.Usage, `the split is %s, expected "training" or "validation"`, split.Describe()))
	}
	return object[*collect.Collector](r, "collector"), key
}

// collectJob appends batches to one split of a model. Its selection of columns holds
// only until the collector is given another job, or is reset.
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

func (j *collectJob) End() (Reply, error) {
	j.collector.Commit()
	return nil, nil
}

// readCollected attaches an Arrow IPC stream, and says where in it each column's buffers lie.
func readCollected(r *Request) (json.Value, error) {
	c, key := collectorOf(r)
	table, err := c.Read(key, r.Args.Get("features").Texts()...)
	if err != nil {
		return json.Value{}, err
	}
	place := func(e collect.Extent) []int { return []int{e.Start, e.Start + e.Size} }
	columns := make([]json.Value, len(table.Columns))
	for i, c := range table.Columns {
		columns[i] = json.Members("name", c.Name, "semantic", c.Semantic.String(), "type", c.Type.Kind.String(), "width", c.Type.Width, "count", c.Len,
			"nulls", c.Nulls, "splits", place(c.Splits), "valid", place(c.Valid), "offsets", place(c.Offsets), "values", place(c.Values))
	}
	r.Attachments = append(r.Attachments, table.Stream)
	return json.Members("rows", table.Rows, "columns", columns), nil
}

func readDictionary(r *Request) (json.Value, error) {
	c, key := collectorOf(r)
	top, err := c.Dictionary(key, r.Args.Get("feature").Text(), int64(r.Int("minCount")), r.Int("size"))
	if err != nil {
		return json.Value{}, err
	}
	values := make([]json.Value, len(top.Counts))
	for i := range values {
		values[i] = spec.ValueOf(top.Values, i)
	}
	return json.Members("type", top.Values.Kind.String(), "values", values, "counts", top.Counts), nil
}
