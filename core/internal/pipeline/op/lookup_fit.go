package op

import (
	"math"
	"slices"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

type lookupFit struct{}

type lookupLearner struct {
	countsLearner
	input    string
	minCount int64
	maxSize  int
	order    string
	mask     string // It is spelled as it would be in the vocabulary.
}

func (lookupFit) NewLearner(b *Builder) Learner {
	l := &lookupLearner{input: b.In[0].Name, minCount: b.Option("min_count").Integer(1, math.MaxInt64)}
	if b.Option("max_size").Exists() {
		l.maxSize = int(b.Option("max_size").Integer(1, math.MaxInt32))
	}
	if mask := b.Get("mask"); mask.Exists() {
		l.mask = spec.ValueOf(mask.Constant(b.In[0].Type.Kind), 0).String()
	}
	l.order = b.Option("order").Text()
	return l
}

func (l *lookupLearner) Learn() (params json.Value, note string, err error) {
	limit := l.maxSize
	if l.mask != "" || l.order == "keras" {
		limit = 0 // It is not yet known which values make the cut.
	}
	top, err := l.top(l.input, l.minCount, limit)
	if err != nil {
		return json.Value{}, "", err
	}
	order := make([]uint64, top.Rows)
	for i := range order {
		order[i] = uint64(i)
	}
	if l.order == "keras" {
		reverseTies(order, l.Top(l.minCount, 0).Counts)
	}
	vocabulary := make([]json.Value, 0, len(order))
	kept := order[:0]
	for _, i := range order {
		if value := spec.ValueOf(top, int(i)); value.String() != l.mask && (l.maxSize == 0 || len(kept) < l.maxSize) {
			vocabulary = append(vocabulary, value)
			kept = append(kept, i)
		}
	}
	if l.order == "value" {
		var once accumulators.Counts // Values of equal count are listed in rising order.
		distinct := &column.Column{Type: top.Type}
		for _, i := range kept {
			distinct.Append(top, int(i))
		}
		once.Add(distinct)
		distinct = once.Top(1, 0).Values
		for i := range vocabulary {
			vocabulary[i] = spec.ValueOf(distinct, i)
		}
	}
	if len(vocabulary) == 0 {
		note = fault.Sprintf("no value occurs %d times, so the vocabulary is empty", l.minCount)
	}
	return json.Members("vocabulary", vocabulary), note, nil
}

func reverseTies(order []uint64, counts []int64) {
	for start, end := 0, 1; start < len(order); end++ {
		if end == len(order) || counts[end] != counts[start] {
			slices.Reverse(order[start:end])
			start = end
		}
	}
}
