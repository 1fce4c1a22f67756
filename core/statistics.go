package core

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/learn/drift"
	"github.com/skewless/skewless/core/internal/learn/fit"
	"github.com/skewless/skewless/core/internal/learn/infer"
	"github.com/skewless/skewless/core/internal/learn/profile"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

// Statistics are what has been gathered of a dataset's columns. They serve one goroutine at a time:
// to share work, give each goroutine its own from [Statistics.Like], and merge them.
type Statistics struct {
	// Parallel, if set, runs the work on different columns at once.
	Parallel Parallel

	profile   *profile.Profile
	summaries []*profile.Summary // nil whenever the profile has changed
	limits    Limits
	selector  *gatherJob // the job whose selection the profile has
}

// Parallel runs tasks, which may all run at once, and returns the first error.
type Parallel func(tasks []func() error) error

// run runs the tasks, one after another if p is nil.
func (p Parallel) run(tasks []func() error) error {
	if p != nil {
		return p(tasks)
	}
	for _, task := range tasks {
		if err := task(); err != nil {
			return err
		}
	}
	return nil
}

// NewStatistics returns empty statistics. Given a pipeline file, they cover its inputs as it reads them.
// Given none, they cover every column, with its type found from its values.
func NewStatistics(pipeline []byte, limits Limits) (*Statistics, error) {
	limits, err := limits.WithDefaults()
	if err != nil {
		return nil, err
	}
	if len(pipeline) == 0 {
		return &Statistics{profile: &profile.Profile{}, limits: limits}, nil
	}
	file, err := spec.Parse(string(pipeline), limits)
	if err != nil {
		return nil, err
	}
	return &Statistics{profile: fit.ProfileOf(file), limits: limits}, nil
}

// ParseStatistics reads saved statistics, or those that a fitted pipeline carries.
func ParseStatistics(text []byte) (*Statistics, error) {
	parsed, err := profile.Parse(string(text))
	if err != nil {
		return nil, err
	}
	return &Statistics{profile: parsed, limits: batch.DefaultLimits}, nil
}

// Like returns empty statistics that read the same columns in the same way.
func (s *Statistics) Like() *Statistics {
	return &Statistics{Parallel: s.Parallel, profile: s.profile.Like(), limits: s.limits}
}

// Deferring is like [Statistics.Like], but what it returns only sorts the rows of a text into columns. They
// are counted when it is given to [Statistics.Merge], until when the text must stay as it is.
func (s *Statistics) Deferring(text []byte) *Statistics {
	return &Statistics{profile: s.profile.Deferring(text), limits: s.limits}
}

// Rows counts the rows that have been gathered.
func (s *Statistics) Rows() int64 { return s.profile.Rows }

// Columns returns the names of the columns, in the dataset's order.
func (s *Statistics) Columns() []string {
	var names []string
	for _, c := range s.profile.Ordered() {
		names = append(names, c.Name)
	}
	return names
}

// Consumer returns what gathers one batch. Give them batches in the dataset's order, which their columns then keep.
func (s *Statistics) Consumer() batch.Consumer {
	s.summaries = nil
	s.profile.Place = s.profile.Rows
	return s.profile
}

// TableColumn is one column of a table, for [Statistics.AddTable].
type TableColumn struct {
	Name string
	Zone string // The time zone that its type states, if any.
	// Feed gives a consumer this column alone. If it is nil, no chunk can hold the column's type, and Values are counted as of another type.
	Feed   func(batch.Consumer) error
	Values int64
}

// AddTable gathers a batch one column at a time, so that wide ones share no memory among goroutines.
func (s *Statistics) AddTable(rows int64, columns []TableColumn) error {
	names := make([]string, len(columns))
	for i := range columns {
		names[i] = columns[i].Name
	}
	if _, err := s.Consumer().Select(names, false); err != nil {
		return err
	}
	s.profile.Rows += rows
	var tasks []func() error
	for _, c := range columns {
		column := s.profile.ColumnFor(c.Name)
		if column == nil {
			continue
		}
		if c.Feed == nil {
			s.profile.AddUnreadable(c.Name, c.Values)
			continue
		}
		s.profile.NoteZone(c.Name, c.Zone)
		tasks = append(tasks, func() error { return c.Feed(column.Consumer()) })
	}
	return s.Parallel.run(tasks)
}

// Merge adds what others have gathered. They cannot be used afterwards.
func (s *Statistics) Merge(other *Statistics) error {
	defer other.profile.Release()
	return s.merge(other.profile)
}

func (s *Statistics) merge(other *profile.Profile) error {
	s.summaries = nil
	return s.Parallel.run(s.profile.Merge(other))
}

// State returns all that has been gathered, in a form that is quicker to write and to merge than a saved file.
func (s *Statistics) State() []byte { return s.profile.AppendState(nil, false) }

// MergeState adds what [Statistics.State] returned in another process.
func (s *Statistics) MergeState(state []byte) error {
	s.summaries = nil
	return s.profile.MergeState(state)
}

func (s *Statistics) eachColumn(do func(place int, c *profile.Column)) {
	var tasks []func() error
	for place, c := range s.profile.Ordered() {
		tasks = append(tasks, func() error {
			do(place, c)
			return nil
		})
	}
	_ = s.Parallel.run(tasks) // No task fails.
}

func (s *Statistics) summarize() []*profile.Summary {
	if s.summaries == nil {
		s.summaries = make([]*profile.Summary, len(s.profile.Columns))
		s.eachColumn(func(place int, c *profile.Column) { s.summaries[place] = c.Summarize(s.profile.Rows) })
	}
	return s.summaries
}

func (s *Statistics) save(compact bool) json.Value {
	summaries := s.summarize()
	states := make([][]byte, len(summaries))
	s.eachColumn(func(place int, c *profile.Column) { states[place] = c.State(place, compact) })
	return s.profile.JSONOf(summaries, states)
}

// Save returns a JSON file of the statistics. It holds values of the data: up to 32,768
// of each column or, if compact, the 1,024 or fewer that matter most.
func (s *Statistics) Save(compact bool) []byte { return []byte(json.Indent(s.save(compact))) }

func (s *Statistics) drift(baseline *Statistics, threshold *float64) (encoded[Drift], error) {
	if threshold == nil {
		return drift.Compare(baseline.summarize(), s.summarize(), drift.DefaultThreshold)
	}
	return drift.Compare(baseline.summarize(), s.summarize(), *threshold)
}

// Check refuses options that are not known.
func (o InferOptions) Check() error { return infer.Options(o).Check() }

func (s *Statistics) infer(options InferOptions) (reasons encoded[Draft], spec string, err error) {
	draft, err := infer.Draft(s.profile, s.summarize(), infer.Options(options))
	if err != nil {
		return json.Value{}, "", err
	}
	return draft.With("spec", json.Value{}), json.Indent(draft.Get("spec")), nil
}
