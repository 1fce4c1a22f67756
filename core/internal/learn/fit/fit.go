// Package fit learns a pipeline's parameters from data, in as many passes as it has
// learned features that feed one another.
package fit

import (
	"sync"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/core/internal/learn/profile"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/pipeline/op"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

// Options say how to fit.
type Options struct {
	Warnings    bool // Warnings has the first pass report the rules that are warnings too, for the inputs that it reads.
	SkipInvalid bool // SkipInvalid leaves out invalid rows. Without it they fail the fit.
	Statistics  bool // Statistics has the pipeline carry the statistics of its inputs.
	Limits      limit.Limits
}

// Fit is a [batch.Consumer] that takes all the data once for each pass, and is then told to [Fit.Advance].
//
// To share a pass among goroutines, see [Fit.NewWorker]. Among machines, give each a Fit of [Fit.Text] into which the first one's
// state is merged before any data, and merge their states back afterwards.
type Fit struct {
	Notes []json.Value // Notes are for the user. Each has the "name" of a feature and a "message".
	Rows  int64        // Rows counts the valid rows of this pass, or of the last once the fit is done.
	Pass  int64        // Pass counts from 0.

	options  Options
	text     string
	pipeline *graph.Pipeline
	learners []learner
	profile  *profile.Profile // It is nil unless this pass gathers statistics.
	done     bool
	reading
}

type learner struct {
	op.Learner
	node *graph.Node
	lock *sync.Mutex
}

// counter is a learner that embeds [accumulators.Counts].
type counter interface {
	Require(minCount int64)
	Recount() bool
}

// New returns the first pass over a pipeline file.
func New(text string, o Options) (*Fit, error) {
	f := &Fit{options: o}
	if err := f.load(text, nil); err != nil {
		return nil, err
	}
	if o.Statistics {
		f.profile = ProfileOf(f.pipeline.File)
	}
	return f, nil
}

// ProfileOf returns an empty profile of the inputs that a pipeline has when it serves.
func ProfileOf(file *spec.File) *profile.Profile {
	inputs := &profile.Profile{}
	for _, in := range file.Inputs {
		if !in.Training && inputs.Find(in.Column) == nil {
			inputs.Declare(in.Column, in.Fields.Value)
		}
	}
	return inputs
}

// load makes a learner for each feature that can be fitted next, unless it keeps the one it has.
func (f *Fit) load(text string, kept []learner) (err error) {
	f.pipeline, err = graph.Load(text, f.options.Limits)
	if err != nil {
		return err
	}
	defer spec.Catch(&err)
	f.text = text
	f.learners = nil
	f.reading = reading{}
	for _, n := range f.pipeline.Nodes {
		switch {
		case n.Unfitted != n:
		case len(kept) > 0 && kept[0].node.Name == n.Name:
			f.learners = append(f.learners, learner{kept[0].Learner, n, kept[0].lock})
			kept = kept[1:]
		default:
			l := n.Builder.Def.Fit.NewLearner(n.Builder)
			if counts, ok := l.(counter); ok {
				minCount, _ := n.Builder.Option("min_count").Int()
				counts.Require(minCount)
			}
			f.learners = append(f.learners, learner{l, n, &sync.Mutex{}})
		}
	}
	return nil
}

// Text returns the pipeline file, with all that earlier passes have learned.
func (f *Fit) Text() string { return f.text }

// Pipeline returns the pipeline as this pass has it.
func (f *Fit) Pipeline() *graph.Pipeline { return f.pipeline }

// Columns returns the columns that the pipeline's inputs read.
func (f *Fit) Columns() (names []string) {
	for _, in := range f.pipeline.File.Inputs {
		names = append(names, in.Column)
	}
	return names
}

// Done reports whether the pipeline is fitted, and needs no more passes.
func (f *Fit) Done() bool { return f.done }

// WorkerOptions returns the options of a Fit that is to share this pass.
func (f *Fit) WorkerOptions() Options {
	o := f.options
	o.Statistics = f.profile != nil
	return o
}

// Advance ends a pass: it writes what was learned into the pipeline, and readies the next.
func (f *Fit) Advance() error {
	if f.Rows == 0 {
		return fault.New(fault.Data, "the data has no valid rows to fit on")
	}
	var kept []learner
	var names hashtable.Strings
	var fitted []json.Value
	for i, l := range f.learners {
		f.learners[i].Learner = nil // Its memory is then free before the next one learns.
		// Counts that passed their limit know which values matter, but must count them again.
		if counts, ok := l.Learner.(counter); ok && counts.Recount() {
			kept = append(kept, l)
			continue
		}
		feature, err := f.learn(l)
		if err != nil {
			return err
		}
		names.Add([]byte(l.node.Name))
		fitted = append(fitted, feature)
	}
	file := f.pipeline.File
	var features json.Builder
	for i, name := range file.Features.Keys {
		if at := names.Find([]byte(name)); at >= 0 {
			features.Add(name, fitted[at])
		} else {
			features.Add(name, file.Features.Values[i].Value)
		}
	}
	root := file.Root.Value
	if len(fitted) > 0 {
		root = root.With("features", features.Object())
	}
	if f.profile != nil && !f.profile.Recount() {
		root = root.With("statistics", f.profile.JSON(nil, true).With("columns", json.Value{}))
		f.profile = nil
	}
	f.learners = nil
	f.pipeline = nil
	if err := f.load(json.Indent(root), kept); err != nil {
		return err
	}
	f.Pass++
	f.done = len(f.learners) == 0 && f.profile == nil
	if !f.done {
		f.Rows = 0
	}
	return nil
}

// learn returns a feature with the parameters that it lacked.
func (f *Fit) learn(l learner) (json.Value, error) {
	name := l.node.Name
	feature := l.node.Builder.Value
	params, note, err := l.Learn()
	if err != nil {
		failure, ok := err.(*fault.Error)
		if !ok {
			failure = fault.New(fault.Data, "%s", err)
		}
		failure.Message = fault.Sprintf("%q %s", name, failure.Message)
		return feature, failure
	}
	for _, message := range [...]string{note, noteSeparateAccents(params.Get("vocabulary"))} {
		if message != "" {
			f.Notes = append(f.Notes, json.Members("name", name, "message", fault.Sprintf("%q: %s", name, message)))
		}
	}
	for c := params.Walk(); c.Next(); {
		if key := c.Key.Text(); !feature.Get(key).Exists() {
			feature = feature.With(key, c.Value)
		}
	}
	return feature, nil
}

// noteSeparateAccents points out a value in which an accent follows a Latin letter. It looks like the usual spelling, but does not equal it.
func noteSeparateAccents(vocabulary json.Value) string {
	for c := vocabulary.Walk(); c.Next(); {
		previous := rune(0)
		for _, r := range c.Value.Text() {
			if 0x300 <= r && r < 0x370 && 'A' <= previous && previous <= 'z' {
				return fault.Sprintf("the value %q has an accent as a separate character, so typed text does not match it; the op clean_text can strip accents", c.Value.Text())
			}
			previous = r
		}
	}
	return ""
}

// AppendState adds to dst what this pass has gathered.
func (f *Fit) AppendState(dst []byte) []byte {
	dst = accumulators.AppendUint(accumulators.AppendUint(dst, uint64(f.Pass)), uint64(f.Rows))
	for _, l := range f.learners {
		dst = accumulators.AppendBytes(dst, l.AppendState(nil))
	}
	if f.profile != nil {
		dst = accumulators.AppendBytes(dst, f.profile.AppendState(nil, false))
	}
	return dst
}

// MergeState adds what a worker on the same pass has gathered. After an error the fit cannot go on.
func (f *Fit) MergeState(state []byte) error {
	r := &accumulators.Reader{Rest: state}
	f.Pass = max(f.Pass, r.Count(1<<30))
	f.Rows += r.Count(1 << 52)
	for _, l := range f.learners {
		r.Require(l.MergeState(r.Bytes()) == nil)
	}
	if f.profile != nil {
		r.Require(f.profile.MergeState(r.Bytes()) == nil)
	}
	return r.Close()
}

// NewWorker returns a Fit that shares this pass from another goroutine, until it is given to [Fit.Merge].
// All workers add to the same learners, so memory does not grow with their number.
func (f *Fit) NewWorker() *Fit {
	w := &Fit{Pass: f.Pass, options: f.options, pipeline: f.pipeline, learners: f.learners}
	if f.profile != nil {
		w.profile = f.profile.Like()
	}
	return w
}

// Merge adds the rest of what a worker has gathered. It returns the work in parts, which may all be done at once.
func (f *Fit) Merge(worker *Fit) []func() error {
	f.Rows += worker.Rows
	if f.profile == nil {
		return nil
	}
	return f.profile.Merge(worker.profile)
}
