package host

import (
	"bytes"
	"cmp"
	"context"
	stdjson "encoding/json"
	"maps"
	"sync"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/internal/json"
)

// Semantic says what a collected feature means to a model, and so how it is stored.
type Semantic string

// The semantics.
const (
	Numerical      Semantic = "numerical"       // float32
	Categorical    Semantic = "categorical"     // a string or an int64
	CategoricalSet Semantic = "categorical_set" // a list of either
	Hash           Semantic = "hash"            // the 64-bit fingerprint of a string or an integer
	Boolean        Semantic = "boolean"
)

// Split is the use of a dataset.
type Split string

// The splits of a model.
const (
	Training   Split = "training"
	Validation Split = "validation"
)

// Dataset names one split of one model in a collector. The zero value is the training split of the model "".
type Dataset struct {
	Model string
	Split Split
}

// CollectedFeature says how a column of a batch is collected.
type CollectedFeature struct {
	Name     string
	Semantic Semantic
	// Settings are any keys of a pipeline's input, such as "type", "missing" or "separator".
	Settings map[string]any
}

// Collector gathers training examples into columns, by model, feature and split. It is safe for concurrent use.
type Collector struct {
	runtime *Runtime
	handle  core.Handle

	mu       sync.Mutex
	instance *instance // nil once it is closed
	last     *session  // of the last append, which the next may use again
}

// NewCollector returns a collector that holds at most that many bytes, or 256 MiB if that is 0.
func NewCollector(ctx context.Context, memoryBytes int, options ...Option) (*Collector, error) {
	// A budget shared with pipelines could run out for reasons of theirs, and all that was collected would be lost.
	s := settingsOf(options)
	s.memoryBudget = cmp.Or(s.memoryBudget, 4<<30)
	rt, err := newRuntime(ctx, s)
	if err != nil {
		return nil, err
	}
	c := &Collector{runtime: rt}
	c.instance, err = rt.acquire(ctx)
	if err != nil {
		_ = rt.Close(ctx) // the first error is the one to report
		return nil, err
	}
	reply, _, err := core.Ask(c.instance, &core.CollectorRequest{MemoryBytes: memoryBytes}, nil)
	if err != nil {
		_ = c.Close(ctx)
		return nil, publicError(err)
	}
	c.handle = reply.Collector
	return c, nil
}

// Close frees the collector. Records that it gave stay valid.
func (c *Collector) Close(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.instance == nil {
		return nil
	}
	c.runtime.release(ctx, c.instance)
	c.instance = nil
	return c.runtime.Close(ctx)
}

func (c *Collector) with(ctx context.Context, work func(*instance) error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.instance == nil {
		return ErrClosed
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return publicError(work(c.instance))
}

func (c *Collector) split(d Dataset) core.CollectedSplit {
	return core.CollectedSplit{Collector: c.handle, Model: d.Model, Split: string(d.Split)}
}

func (c *Collector) features(d Dataset, names []string) core.CollectedFeatures {
	return core.CollectedFeatures{CollectedSplit: c.split(d), Features: names}
}

// Append adds those features of a batch or, if none is given, all that the model has.
// It returns the number of rows. After an error, nothing of the batch has been added.
func (c *Collector) Append(ctx context.Context, to Dataset, b Batch, features ...CollectedFeature) (rows int, err error) {
	definitions, err := definitionsOf(features)
	err = cmp.Or(err, b.check())
	if err != nil {
		return 0, err
	}
	request := &core.CollectRequest{CollectedSplit: c.split(to)}
	if len(features) > 0 {
		request.Features = core.RawJSON(definitions.String())
	}
	key := core.Encode(request)
	err = c.with(ctx, func(in *instance) error {
		if c.last == nil || c.last.key != key || !c.last.suits(&b) {
			c.forgetSession()
			c.last, err = in.open(request, &b)
			if err != nil {
				return err
			}
			c.last.key = key
		}
		err := in.run(ctx, c.last, &b, nil)
		if err == nil {
			rows = c.last.out.rows
		}
		return err
	})
	return rows, err
}

func (c *Collector) forgetSession() {
	if c.last != nil {
		c.instance.release(c.last.handle)
		c.last = nil
	}
}

func definitionsOf(features []CollectedFeature) (json.Value, error) {
	var b json.Builder
	for _, f := range features {
		if f.Settings == nil {
			b.Add(f.Name, string(f.Semantic))
			continue
		}
		settings := maps.Clone(f.Settings)
		settings["semantic"] = f.Semantic
		text, err := stdjson.Marshal(settings)
		if err != nil {
			return json.Value{}, &Error{Code: CodeUsage, Message: err.Error()}
		}
		definition, err := json.Parse(string(text))
		if err != nil {
			return json.Value{}, err
		}
		b.Add(f.Name, definition)
	}
	return b.Object(), nil
}

// AppendFeature adds the values of one feature.
func (c *Collector) AppendFeature(ctx context.Context, to Dataset, feature CollectedFeature, values arrow.Array) error {
	record := recordOf(feature.Name, values)
	defer record.Release()
	_, err := c.Append(ctx, to, Record(record), feature)
	return err
}

// caller returns the collector's engine, for one request at a time.
func (c *Collector) caller(ctx context.Context) core.Caller {
	return callerFunc(func(request string, payload []byte) (reply core.RawJSON, attachments [][]byte, err error) {
		err = c.with(ctx, func(in *instance) (err error) {
			c.forgetSession()
			reply, attachments, err = in.Call(request, payload)
			return err
		})
		return reply, attachments, err
	})
}

// Count returns the rows of the named features, or of all, which must have equally many.
func (c *Collector) Count(ctx context.Context, of Dataset, features ...string) (int, error) {
	reply, _, err := core.Ask(c.caller(ctx), &core.CollectedCountRequest{CollectedFeatures: c.features(of, features)}, nil)
	if err != nil {
		return 0, err
	}
	return reply.Rows, nil
}

// Bytes returns the size of all that has been collected, which is what the limit bounds.
func (c *Collector) Bytes(ctx context.Context) (int, error) {
	reply, _, err := core.Ask(c.caller(ctx), &core.CollectedBytesRequest{Collector: c.handle}, nil)
	if err != nil {
		return 0, err
	}
	return reply.Bytes, nil
}

// Record returns a copy of the named features, or of all. It is the caller's to release.
func (c *Collector) Record(ctx context.Context, of Dataset, features ...string) (arrow.Record, error) {
	_, attachments, err := core.Ask(c.caller(ctx), &core.CollectedTableRequest{CollectedFeatures: c.features(of, features)}, nil)
	if err != nil {
		return nil, err
	}
	reader, err := ipc.NewReader(bytes.NewReader(attachments[0]))
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	record, err := reader.Read()
	if err != nil {
		return nil, err
	}
	record.Retain()
	return record, nil
}

// Statistics returns those of the named features, or of all, as the JSON that "skewless stats" writes and reads.
func (c *Collector) Statistics(ctx context.Context, of Dataset, features ...string) ([]byte, error) {
	reply, _, err := c.caller(ctx).Call(core.Encode(&core.CollectedStatisticsRequest{CollectedFeatures: c.features(of, features)}), nil)
	return []byte(reply), err
}

// Dictionary is the distinct values of a feature, the commonest first and those equally common in rising order.
type Dictionary struct {
	Strings []string
	Ints    []int64 // in place of Strings, if the feature has integers
	Counts  []int64
}

// Dictionary counts the values of a categorical feature or set, exactly. It returns those
// that occur minCount times or more: the first size of them, or all if that is 0.
func (c *Collector) Dictionary(ctx context.Context, of Dataset, feature string, minCount, size int) (*Dictionary, error) {
	request := &core.CollectedDictionaryRequest{CollectedSplit: c.split(of), Feature: feature, MinCount: minCount, Size: size}
	reply, _, err := core.Ask(c.caller(ctx), request, nil)
	if err != nil {
		return nil, err
	}
	values := json.Raw([]byte(reply.Values))
	d := &Dictionary{Counts: reply.Counts}
	if reply.Type == "string" {
		d.Strings = values.Texts()
		return d, nil
	}
	for _, item := range values.Items() {
		n, _ := item.Int()
		d.Ints = append(d.Ints, n)
	}
	return d, nil
}

// DataSpec returns the layout of a model's features. A set is a sparse column, as wide as its longest row.
func (c *Collector) DataSpec(ctx context.Context, model string) (*DataSpec, error) {
	text, _, err := core.Ask(c.caller(ctx), &core.CollectedDataSpecRequest{CollectedSplit: c.split(Dataset{Model: model})}, nil)
	if err != nil {
		return nil, err
	}
	return ParseDataSpec(*text)
}

// Clear drops the rows of one split. The model keeps its features and their types.
func (c *Collector) Clear(ctx context.Context, of Dataset) error {
	request := &core.ResetCollectorRequest{Collector: c.handle, Model: &of.Model, Split: string(cmp.Or(of.Split, Training))}
	_, _, err := core.Ask(c.caller(ctx), request, nil)
	return err
}

// Reset drops the named models with their features, or every model if none is named.
func (c *Collector) Reset(ctx context.Context, models ...string) (err error) {
	if len(models) == 0 {
		_, _, err = core.Ask(c.caller(ctx), &core.ResetCollectorRequest{Collector: c.handle}, nil)
	}
	for i := 0; i < len(models) && err == nil; i++ {
		_, _, err = core.Ask(c.caller(ctx), &core.ResetCollectorRequest{Collector: c.handle, Model: &models[i]}, nil)
	}
	return err
}
