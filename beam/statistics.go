package skewbeam

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skewless/skewless/core/inside/learn/profile"
	"github.com/skewless/skewless/internal/json"
)

func init() {
	register.DoFn2x1[string, func([]byte), error](&profileFn{})
	register.Emitter1[[]byte]()
	register.Function2x2(mergeProfiles)
	register.Function1x2(describeProfile)
}

// Statistics returns a PCollection of one string: the file that "skewless stats --json" writes.
func Statistics(s beam.Scope, rows beam.PCollection, format Format) beam.PCollection {
	s = s.Scope("skewless.Statistics")
	parts := beam.ParDo(s, &profileFn{Format: format}, rows)
	empty := beam.Create(s, new(profile.Profile).AppendState(nil, false))
	return beam.ParDo(s, describeProfile, beam.Combine(s, mergeProfiles, beam.Flatten(s, parts, empty)))
}

// profileFn emits the state of each bundle's profile.
type profileFn struct {
	Format Format

	rows    buffer
	profile *profile.Profile
}

func (fn *profileFn) StartBundle(_ func([]byte)) {
	fn.rows = buffer{format: fn.Format}
	fn.profile = &profile.Profile{}
}

func (fn *profileFn) ProcessElement(row string, _ func([]byte)) error {
	if fn.rows.add(row) {
		return fn.flush()
	}
	return nil
}

func (fn *profileFn) flush() error {
	block, err := fn.rows.take(nil)
	if block == nil || err != nil {
		return err
	}
	return block.Feed(fn.profile)
}

func (fn *profileFn) FinishBundle(emit func([]byte)) error {
	if err := fn.flush(); err != nil {
		return err
	}
	emit(fn.profile.AppendState(nil, false))
	return nil
}

func mergeProfiles(a, b []byte) ([]byte, error) {
	var p profile.Profile
	for _, state := range [][]byte{a, b} {
		if err := p.MergeState(state); err != nil {
			return nil, err
		}
	}
	return p.AppendState(nil, false), nil
}

func describeProfile(state []byte) (string, error) {
	var p profile.Profile
	if err := p.MergeState(state); err != nil {
		return "", err
	}
	return json.Indent(p.JSON(p.Summaries(), true)), nil
}
