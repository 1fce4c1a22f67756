package op

import (
	"bytes"
	"encoding/base64"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

var statisticNames = []string{"count", "share", "sum", "mean", "std", "sample_std", "min", "max", "median", "distinct"}

// The most that a fit of an aggregate holds.
const (
	mostKeys  = 1 << 23
	mostPairs = 1 << 25 // Distinct pairs of a key and a value, for median and distinct.
)

type aggregateFit struct{}

// aggregateLearner gathers exact figures for each key, so that they do not depend on the order of rows.
type aggregateLearner struct {
	statistic string
	operands  []Operand // The parts of the key, and then perhaps the value.
	keyParts  int

	keys    hashtable.Strings
	figures keyFigures
	isFull  bool

	key []byte
}

// keyFigures is what a statistic needs to know of each key's rows. Keys are numbered from 0 as they come.
type keyFigures interface {
	// add takes a row's value, which is nil if the statistic has none. It reports whether there was room.
	add(key int, value *column.Column, row int) bool
	// states returns the state of each of that many keys.
	states(keys int) [][]byte
	merge(key int, state []byte) error
	// statistic returns the figure of each key, which is NaN if it has none, and then what a new key gets.
	statistic(name string, keys int) (figures []float64, unknown float64)
}

func (aggregateFit) NewLearner(b *Builder) Learner {
	requireKeys(b)
	l := &aggregateLearner{statistic: b.Get("statistic").Text(), operands: b.In, keyParts: b.Inputs}
	isCount := l.statistic == "count" || l.statistic == "share"
	if b.Get("value").Exists() {
		b.Get("value").Name()
		b.Require(b.Inputs, b.In[b.Inputs].Type.Layout == column.Scalar, "one value a row")
	} else if !isCount {
		b.Get("value").Fail("%s needs the name of a value", l.statistic)
	}
	switch {
	case isCount:
		l.figures = &keyCounts{}
	case l.statistic == "distinct":
		l.figures = &keyValues{}
	case l.statistic == "median":
		b.As(b.Inputs, column.Float64)
		l.figures = &keyValues{areNumbers: true}
	default:
		b.As(b.Inputs, column.Float64)
		l.figures = &keyMoments{}
	}
	return l
}

func (l *aggregateLearner) Add(in []*column.Column) {
	var value *column.Column
	if len(in) > l.keyParts {
		value = in[l.keyParts]
	}
	for row := 0; row < in[0].Rows && !l.isFull; row++ {
		if slices.ContainsFunc(in, func(c *column.Column) bool { return c.IsMissing(row) }) {
			continue
		}
		l.key = appendKey(l.key[:0], in[:l.keyParts], row)
		key, _ := l.keys.Add(l.key)
		l.isFull = key >= mostKeys || !l.figures.add(key, value, row)
	}
}

// order lists the keys' numbers by their bytes, which does not depend on the order of rows.
func (l *aggregateLearner) order() []int {
	order := make([]int, l.keys.Len())
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return bytes.Compare(l.keys.Bytes(a), l.keys.Bytes(b)) })
	return order
}

func (l *aggregateLearner) AppendState(dst []byte) []byte {
	if l.isFull {
		return accumulators.AppendUint(accumulators.AppendUint(dst, 1), 0)
	}
	dst = accumulators.AppendUint(dst, 0)
	dst = accumulators.AppendUint(dst, uint64(l.keys.Len()))
	states := l.figures.states(l.keys.Len())
	for _, key := range l.order() {
		dst = accumulators.AppendBytes(dst, l.keys.Bytes(key))
		dst = accumulators.AppendBytes(dst, states[key])
	}
	return dst
}

func (l *aggregateLearner) MergeState(state []byte) error {
	r := accumulators.Reader{Rest: state}
	l.isFull = r.Count(1) == 1 || l.isFull
	parts := l.keyColumns()
	for range r.Len() {
		text := r.Bytes()
		if !r.Require(splitKey(text, parts)) {
			break
		}
		key, _ := l.keys.Add(text)
		r.Require(l.figures.merge(key, r.Bytes()) == nil)
	}
	l.isFull = l.isFull || l.keys.Len() > mostKeys
	return r.Close()
}

func (l *aggregateLearner) keyColumns() []*column.Column {
	parts := make([]*column.Column, l.keyParts)
	for i := range parts {
		parts[i] = &column.Column{Type: column.ScalarOf(l.operands[i].Type.Kind)}
	}
	return parts
}

func (l *aggregateLearner) Learn() (params json.Value, note string, err error) {
	last := l.operands[len(l.operands)-1].Name
	if l.isFull {
		return params, "", fault.New(fault.Limit, "cannot be fitted, as it has more than %d keys, or %d distinct pairs of a key and a value", mostKeys, mostPairs).
			WithHint(`Use a coarser key, or round the value.`)
	}
	if l.keys.Len() == 0 {
		return params, "", allMissing(last)
	}
	figures, unknown := l.figures.statistic(l.statistic, l.keys.Len())
	parts := l.keyColumns()
	var values []float64
	for _, key := range l.order() {
		if math.IsInf(figures[key], 0) {
			return params, "", fault.New(fault.Invalid, "cannot be fitted, as %q has values that are infinite, or too large to add up", last).
				WithHint(`Put a "clip" before it, or list "Infinity" under the input's "missing".`)
		}
		if !math.IsNaN(figures[key]) {
			splitKey(l.keys.Bytes(key), parts)
			values = append(values, figures[key])
		}
	}

	lists := make([]json.Value, len(parts))
	for i, part := range parts {
		items := make([]json.Value, part.Rows)
		for row := range items {
			if part.Kind == column.String && !utf8.Valid(part.Bytes(row)) {
				return params, "", fault.New(fault.Data, "cannot be fitted, as %q has the value %q, and a pipeline file holds only UTF-8", l.operands[i].Name, part.Bytes(row))
			}
			items[row] = spec.ValueOf(part, row)
		}
		lists[i] = json.Of(items)
	}
	keys := json.Of(lists)
	if len(lists) == 1 {
		keys = lists[0]
	}
	return json.Members("keys", keys, "values", tableOf(values), "default", unknown), "", nil
}

// tableOf writes numbers as a list that can be read or, if they are many, in the form that loads quickly.
func tableOf(values []float64) json.Value {
	const mostListed = 10_000
	if len(values) <= mostListed {
		return json.Of(values)
	}
	return json.Members("dtype", "float64", "shape", json.List(len(values)), "base64", base64.StdEncoding.EncodeToString(raw.Cast[byte](values)))
}
