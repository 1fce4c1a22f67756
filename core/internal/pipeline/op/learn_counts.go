package op

import (
	"unicode/utf8"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
)

// countsLearner counts the values of the first input.
type countsLearner struct{ accumulators.Counts }

func (l *countsLearner) Add(in []*column.Column) { l.Counts.Add(in[0]) }

// top returns the most frequent values, and fails if there were none, or too many to know them.
func (l *countsLearner) top(input string, minCount int64, limit int) (*column.Column, error) {
	if l.Distinct() == 0 {
		return nil, allMissing(input)
	}
	top := l.Top(minCount, limit)
	if !top.Complete {
		return nil, fault.New(fault.Limit, "cannot be fitted, as %q has about %d distinct values", input, l.Distinct()).
			WithHint(`Set "min_count" above %d, or use "hash".`, top.Floor)
	}
	for i := range top.Values.Spans {
		if value := top.Values.Bytes(i); !utf8.Valid(value) {
			return nil, fault.New(fault.Data, "cannot be fitted, as %q has the value %q, and a pipeline file holds only UTF-8", input, value).
				WithHint(`Use "hash", which takes any bytes.`)
		}
	}
	return top.Values, nil
}
