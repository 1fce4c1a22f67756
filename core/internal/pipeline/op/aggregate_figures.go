package op

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
)

// This file has the three forms of [keyFigures].

const mostRows = 1 << 52

// entry returns item i of a list, after adding it if it is the next.
func entry[T any](list *[]T, i int) *T {
	if i == len(*list) {
		var zero T
		*list = append(*list, zero)
	}
	return &(*list)[i]
}

// keyCounts counts each key's rows.
type keyCounts struct{ counts []int64 }

func (k *keyCounts) add(key int, _ *column.Column, _ int) bool {
	*entry(&k.counts, key)++
	return true
}

func (k *keyCounts) states(int) (states [][]byte) {
	for _, count := range k.counts {
		states = append(states, accumulators.AppendUint(nil, uint64(count)))
	}
	return states
}

func (k *keyCounts) merge(key int, state []byte) error {
	r := accumulators.Reader{Rest: state}
	*entry(&k.counts, key) += r.Count(mostRows)
	return r.Close()
}

func (k *keyCounts) statistic(name string, _ int) (figures []float64, unknown float64) {
	divisor := int64(1)
	if name == "share" {
		divisor = 0
		for _, count := range k.counts {
			divisor += count
		}
	}
	for _, count := range k.counts {
		figures = append(figures, float64(count)/float64(divisor))
	}
	return figures, 0
}

// keyMoments has each key's exact sums and extremes.
type keyMoments struct{ numbers []accumulators.Numbers }

func (k *keyMoments) add(key int, value *column.Column, row int) bool {
	entry(&k.numbers, key).AddFloat(value.Float(row), 1)
	return true
}

func (k *keyMoments) states(int) (states [][]byte) {
	for i := range k.numbers {
		states = append(states, k.numbers[i].AppendState(nil))
	}
	return states
}

func (k *keyMoments) merge(key int, state []byte) error {
	return entry(&k.numbers, key).MergeState(state)
}

func (k *keyMoments) statistic(name string, _ int) (figures []float64, unknown float64) {
	var all accumulators.Numbers
	var state []byte
	for i := range k.numbers {
		figures = append(figures, moment(name, &k.numbers[i]))
		state = k.numbers[i].AppendState(state[:0])
		_ = all.MergeState(state) // A state that was just written is valid.
	}
	if name == "sum" {
		return figures, 0
	}
	return figures, moment(name, &all)
}

func moment(name string, n *accumulators.Numbers) float64 {
	if n.Infinite() > 0 {
		return math.Inf(1)
	}
	switch name {
	case "sum":
		return n.Sum()
	case "mean":
		return n.Mean()
	case "min":
		return n.Min()
	case "max":
		return n.Max()
	case "std":
		return n.Std()
	}
	count := float64(n.Count())
	return n.Std() * math.Sqrt(count/(count-1)) // For one row this is 0 times infinity, which is NaN.
}

// keyValues counts each distinct pair of a key and a value.
type keyValues struct {
	areNumbers bool
	pairs      hashtable.Strings // A key's number in four bytes, and then the value.
	counts     []int64
	pair       []byte
}

func (k *keyValues) add(key int, value *column.Column, row int) bool {
	k.pair = binary.BigEndian.AppendUint32(k.pair[:0], uint32(key))
	if k.areNumbers {
		k.pair = binary.BigEndian.AppendUint64(k.pair, math.Float64bits(value.Float(row)+0))
	} else {
		k.pair = appendKey(k.pair, []*column.Column{value}, row)
	}
	k.count(1)
	return len(k.counts) <= mostPairs
}

func (k *keyValues) count(times int64) {
	number, _ := k.pairs.Add(k.pair)
	*entry(&k.counts, number) += times
}

func (k *keyValues) at(pair int) (key int, value []byte) {
	text := k.pairs.Bytes(pair)
	return int(binary.BigEndian.Uint32(text)), text[4:]
}

func (k *keyValues) states(keys int) [][]byte {
	states := make([][]byte, keys)
	for pair, count := range k.counts {
		key, value := k.at(pair)
		states[key] = accumulators.AppendBytes(states[key], value)
		states[key] = accumulators.AppendUint(states[key], uint64(count))
	}
	return states
}

func (k *keyValues) merge(key int, state []byte) error {
	r := accumulators.Reader{Rest: state}
	for r.Require(len(state) > 0) && len(r.Rest) > 0 {
		value := r.Bytes()
		count := r.Count(mostRows)
		if r.Require(count > 0 && (!k.areNumbers || len(value) == 8)) {
			k.pair = binary.BigEndian.AppendUint32(k.pair[:0], uint32(key))
			k.pair = append(k.pair, value...)
			k.count(count)
		}
	}
	return r.Close()
}

func (k *keyValues) statistic(_ string, keys int) (figures []float64, unknown float64) {
	figures = make([]float64, keys)
	if !k.areNumbers {
		for pair := range k.counts {
			key, _ := k.at(pair)
			figures[key]++
		}
		return figures, 0
	}

	// All the values are sorted once. Each key then finds its own two middle ranks among them.
	ranks := make([]middle, keys+1)
	all := &ranks[keys]
	order := make([]int, len(k.counts))
	values := make([]float64, len(k.counts))
	for pair, count := range k.counts {
		key, value := k.at(pair)
		order[pair] = pair
		values[pair] = math.Float64frombits(binary.BigEndian.Uint64(value))
		ranks[key].total += count
		all.total += count
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	for _, pair := range order {
		key, _ := k.at(pair)
		ranks[key].pass(values[pair], k.counts[pair])
		all.pass(values[pair], k.counts[pair])
	}
	for key := range figures {
		figures[key] = ranks[key].median()
	}
	return figures, all.median()
}

// middle finds the median of values that pass in rising order.
type middle struct {
	total, passed int64
	low, high     float64
}

func (m *middle) pass(value float64, count int64) {
	if m.passed <= (m.total-1)/2 {
		m.low = value
	}
	if m.passed <= m.total/2 {
		m.high = value
	}
	m.passed += count
}

func (m *middle) median() float64 { return (m.low + m.high) / 2 }
