package host

import (
	"sync"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
)

// CallOption changes one call of Validate or Transform.
type CallOption func(*callSettings)

// callSettings are the options of a call: those that the engine takes as they are, and those that the host serves.
type callSettings struct {
	core.CallOptions
	kept     *[]int32
	context  *Batch
	envelope string
	into     []destination

	contextRow *batch.Chunk
	key        string // equal for calls that can share a session
}

// Outputs asks for some outputs, features or inputs by name. Only what they need is read and computed.
func Outputs(names ...string) CallOption {
	return func(s *callSettings) { s.Outputs = append([]string{}, names...) }
}

// Supplied names features that the batch holds already computed. Without it, a column that has a feature's name is not read.
func Supplied(names ...string) CallOption {
	return func(s *callSettings) { s.Supplied = append(s.Supplied, names...) }
}

// Envelope names the key of the JSON object that holds the rows, such as "instances".
func Envelope(key string) CallOption { return func(s *callSettings) { s.envelope = key } }

// SkipInvalid leaves out the rows that break a rule, and sets *kept, if kept is not nil, to the indexes of the others.
func SkipInvalid(kept *[]int32) CallOption {
	return func(s *callSettings) {
		s.SkipInvalid = true
		s.kept = kept
	}
}

// AllowMissing lets missing numbers reach the outputs, as NaN or null.
func AllowMissing() CallOption { return func(s *callSettings) { s.AllowMissing = true } }

// AllowInfinite lets infinities reach the outputs.
func AllowInfinite() CallOption { return func(s *callSettings) { s.AllowInfinite = true } }

// Warnings makes [Pipeline.TransformBatch] also check the rules that are warnings, and list them in [Features.Report].
func Warnings() CallOption { return func(s *callSettings) { s.Warnings = true } }

// WideIDs makes every id an int64. By default an id is an int32 if all of its feature's fit.
func WideIDs() CallOption { return func(s *callSettings) { s.WideIDs = true } }

// Layout asks for an output as "dense", "ragged", "padded", "coo" or "sparse".
// With an empty name it applies to every output that is a list and, if it is "sparse", to every matrix.
func Layout(output, layout string) CallOption {
	return func(s *callSettings) { s.Layouts = append(s.Layouts, core.NamedLayout{Output: output, Layout: layout}) }
}

// Context gives the columns that all rows share, as a batch of one row: a user's
// features, say, where the rows are candidates. What depends on them alone is computed once.
func Context(row Batch) CallOption { return func(s *callSettings) { s.context = &row } }

// noOptions spares a plain call from allocating. It never changes.
var noOptions callSettings

// spareSettings spares a call that has options from allocating.
var spareSettings = sync.Pool{New: func() any { return new(callSettings) }}

// callSettingsOf returns settings that the call must release.
func callSettingsOf(options []CallOption) (*callSettings, error) {
	if len(options) == 0 {
		return &noOptions, nil
	}
	s := spareSettings.Get().(*callSettings)
	for _, option := range options {
		option(s)
	}
	if len(s.into) == len(options) {
		return s, nil // Into alone needs the same session as a plain call.
	}
	if s.context != nil {
		var row oneRow
		if err := row.read(*s.context); err != nil {
			return nil, err
		}
		s.Context = row.names
		s.contextRow = &row.chunk
	}
	s.key = core.Encode(&core.TransformRequest{CallOptions: s.CallOptions})
	return s, nil
}

func (s *callSettings) release() {
	if s == &noOptions {
		return
	}
	clear(s.into)
	*s = callSettings{into: s.into[:0]}
	spareSettings.Put(s)
}
