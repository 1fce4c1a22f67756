// Package train infers, fits and gathers statistics on files of any size, natively and on all
// cores. Its results are those of the functions in package host, which take batches in memory.
package train

import (
	"cmp"
	"context"
	stdjson "encoding/json"
	"errors"
	"runtime"
	"slices"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"golang.org/x/sync/errgroup"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/inside/learn/drift"
	"github.com/skewless/skewless/core/inside/learn/infer"
	"github.com/skewless/skewless/core/inside/learn/profile"
	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/host/dataset"
	"github.com/skewless/skewless/internal/json"
)

// Options say how to go through the files.
type Options struct {
	// Workers is how many blocks are worked on at once. Zero means one on each core, up to eight:
	// each worker has statistics of its own, so their memory grows with the number.
	Workers int
	// Progress, if set, is told of each block that is done, in order. Passes count from 1.
	Progress func(pass int, b *dataset.Block)
	// Limits apply to the pipeline.
	Limits host.Limits
}

func (o Options) workers() int {
	if o.Workers > 0 {
		return o.Workers
	}
	return min(runtime.GOMAXPROCS(0), 8)
}

func (o Options) report(pass int, b *dataset.Block) {
	if o.Progress != nil {
		o.Progress(pass, b)
	}
}

func feed(b *dataset.Block, c batch.Consumer) error {
	if b.Record != nil {
		return host.Record(b.Record).Feed(c)
	}
	return b.Feed(c)
}

func (o Options) together(steps []func() error) error {
	var group errgroup.Group
	group.SetLimit(o.workers())
	for _, step := range steps {
		group.Go(step)
	}
	return group.Wait()
}

// Statistics are those of some files.
type Statistics struct {
	profile   *profile.Profile
	summaries []*profile.Summary
	options   Options
}

// Gather reads the files once. If like is not nil, only its columns are read, in the way that it read them.
func Gather(ctx context.Context, r *dataset.Reader, like *Statistics, o Options) (*Statistics, error) {
	if like == nil {
		like = &Statistics{profile: &profile.Profile{}}
	}
	// The last part takes the records that have columns enough to keep all workers busy. It needs no merging,
	// and its tables stay in the cache for a whole column of a block.
	workers := o.workers()
	parts := make([]*profile.Profile, workers+1)
	for i := range parts {
		parts[i] = like.profile.Like()
	}
	isWide := func(b *dataset.Block) bool { return b.Record != nil && int(b.Record.NumCols()) >= 2*workers }
	files := map[string]int64{}
	for i, name := range r.Files() {
		files[name] = int64(i)
	}
	add := func(p *profile.Profile, b *dataset.Block, o Options) error {
		p.Place = files[b.File]<<28 + min(b.FirstRow+int64(b.Decode.FirstLine), 1<<28-1)
		if b.Record != nil {
			err := addRecord(p, b.Record, o)
			if failure, ok := errors.AsType[*host.Error](err); ok {
				failure.File = b.File
			}
			return err
		}
		return b.Feed(p)
	}
	err := dataset.Map(ctx, r, workers, func(worker int, b *dataset.Block) (none struct{}, err error) {
		if !isWide(b) {
			err = add(parts[worker], b, Options{Workers: 1})
		}
		return none, err
	}, func(b *dataset.Block, _ struct{}) (err error) {
		if isWide(b) {
			err = add(parts[workers], b, o)
		}
		o.report(1, b)
		return err
	})
	slices.SortStableFunc(parts, func(a, b *profile.Profile) int { return cmp.Compare(b.Rows, a.Rows) })
	for i := 1; i < len(parts) && err == nil; i++ {
		err = o.together(parts[0].Merge(parts[i]))
		parts[i] = nil
	}
	if err != nil {
		return nil, err
	}
	return summarize(parts[0], o), nil
}

// addRecord describes a column of a type that is not read as "other", since nothing needs its values.
func addRecord(p *profile.Profile, record arrow.Record, o Options) error {
	names := make([]string, record.NumCols())
	for j := range names {
		names[j] = record.ColumnName(j)
	}
	if _, err := p.Select(names, false); err != nil {
		return err
	}
	p.Rows += record.NumRows()
	var steps []func() error
	for j, values := range record.Columns() {
		switch name := names[j]; {
		case !p.Wants(name):
		case isReadable(values):
			steps = append(steps, func() error { return recordOf(name, values).Feed(p.Find(name).Consumer()) })
		default:
			p.AddUnreadable(name, int64(values.Len()-values.NullN()))
		}
	}
	return o.together(steps)
}

func recordOf(name string, values arrow.Array) host.Batch {
	schema := arrow.NewSchema([]arrow.Field{{Name: name, Type: values.DataType()}}, nil)
	return host.Record(array.NewRecord(schema, []arrow.Array{values}, int64(values.Len())))
}

func isReadable(values arrow.Array) bool {
	if list, ok := values.(array.ListLike); ok {
		values = list.ListValues()
	}
	_, nested := values.DataType().(arrow.NestedType)
	return !nested && (values.Len() == 0 || recordOf("", array.NewSlice(values, 0, 1)).Feed(&profile.Profile{}) == nil)
}

func summarize(p *profile.Profile, o Options) *Statistics {
	s := &Statistics{p, make([]*profile.Summary, len(p.Columns)), o}
	o.eachColumn(p, func(i int, c *profile.Column) { s.summaries[i] = c.Summarize(p.Rows) })
	return s
}

func (o Options) eachColumn(p *profile.Profile, do func(i int, c *profile.Column)) {
	var steps []func() error
	for i, c := range p.Ordered() {
		steps = append(steps, func() error {
			do(i, c)
			return nil
		})
	}
	_ = o.together(steps) // none fails
}

// SavedFile is a file of statistics, or a fitted pipeline that carries some.
type SavedFile struct {
	Name string // for messages
	Text []byte
}

// ReadStatistics merges saved statistics.
func ReadStatistics(files ...SavedFile) (*Statistics, error) {
	var all profile.Profile
	for _, file := range files {
		p, err := profile.Parse(string(file.Text))
		if err == nil {
			err = Options{}.together(all.Merge(p))
		}
		if failure, ok := errors.AsType[*host.Error](err); ok {
			failure.File = file.Name
		}
		if err != nil {
			return nil, err
		}
	}
	return summarize(&all, Options{}), nil
}

// Columns returns the names of the columns.
func (s *Statistics) Columns() (names []string) {
	for _, c := range s.summaries {
		names = append(names, c.Name)
	}
	return names
}

// Save returns a JSON file of the statistics, as [host.Statistics.Save] does.
func (s *Statistics) Save(compact bool) []byte {
	states := make([][]byte, len(s.summaries))
	s.options.eachColumn(s.profile, func(i int, c *profile.Column) { states[i] = c.State(i, compact) })
	return []byte(json.Indent(s.profile.JSONOf(s.summaries, states)))
}

// Summary describes each column.
func (s *Statistics) Summary() (*host.Summary, error) {
	return decode[host.Summary](s.profile.Figures(s.summaries), nil)
}

// Drift compares the statistics with a baseline. A threshold of zero means 0.1.
func (s *Statistics) Drift(baseline *Statistics, threshold float64) (*host.Drift, error) {
	if threshold == 0 {
		threshold = drift.DefaultThreshold
	}
	return decode[host.Drift](drift.Compare(baseline.summaries, s.summaries, threshold))
}

// Infer reads the files once, and drafts a spec for them.
func Infer(ctx context.Context, r *dataset.Reader, choices host.InferOptions, o Options) (*host.Draft, error) {
	if err := choices.Check(); err != nil {
		return nil, err
	}
	s, err := Gather(ctx, r, nil, o)
	if err != nil {
		return nil, err
	}
	result, err := infer.Draft(s.profile, s.summaries, choices)
	draft, err := decode[host.Draft](result, err)
	if err == nil {
		draft.Spec = []byte(json.Indent(result.Get("spec")))
	}
	return draft, err
}

func decode[T any](v json.Value, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	var result T
	return &result, stdjson.Unmarshal([]byte(v.String()), &result)
}
