package skewbeam

import (
	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/skewless/skewless/core"
)

func init() {
	register.DoFn2x1[string, func([]byte), error](&statisticsFn{})
	register.Emitter1[[]byte]()
	register.Function2x2(mergeStatistics)
	register.Function1x2(saveStatistics)
}

// Statistics returns a PCollection of one string: the file that "skewless stats --json" writes.
func Statistics(s beam.Scope, rows beam.PCollection, format Format) beam.PCollection {
	s = s.Scope("skewless.Statistics")
	parts := beam.ParDo(s, &statisticsFn{Format: format}, rows)
	empty := beam.Create(s, []byte{}) // A Combine of no rows would give nothing.
	merged := beam.Combine(s, mergeStatistics, beam.Flatten(s, parts, empty))
	return beam.ParDo(s, saveStatistics, merged)
}

// statisticsFn emits the state of each bundle's statistics.
type statisticsFn struct {
	Format Format

	rows       buffer
	statistics *core.Statistics
}

func (fn *statisticsFn) StartBundle(_ func([]byte)) (err error) {
	fn.rows = buffer{format: fn.Format}
	fn.statistics, err = statisticsOf()
	return err
}

func (fn *statisticsFn) ProcessElement(row string, _ func([]byte)) error {
	if fn.rows.add(row) {
		return fn.flush()
	}
	return nil
}

func (fn *statisticsFn) flush() error {
	block, err := fn.rows.take(nil)
	if block == nil || err != nil {
		return err
	}
	return withoutLine(block.Feed(fn.statistics.Consumer()))
}

func (fn *statisticsFn) FinishBundle(emit func([]byte)) error {
	if err := fn.flush(); err != nil {
		return err
	}
	emit(fn.statistics.State())
	return nil
}

// statisticsOf merges states, of which any may be empty.
func statisticsOf(states ...[]byte) (*core.Statistics, error) {
	all, err := core.NewStatistics(nil, core.Limits{})
	if err != nil {
		return nil, err
	}
	for _, state := range states {
		if len(state) == 0 {
			continue
		}
		if err := all.MergeState(state); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func mergeStatistics(a, b []byte) ([]byte, error) {
	all, err := statisticsOf(a, b)
	if err != nil {
		return nil, err
	}
	return all.State(), nil
}

func saveStatistics(state []byte) (string, error) {
	all, err := statisticsOf(state)
	if err != nil {
		return "", err
	}
	return string(all.Save(true)), nil
}
