package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

const (
	combineSum = iota
	combineMean
	combineSqrtN
)

var combiners = []string{"sum", "mean", "sqrtn"}

func combinerParam(standard string) Param {
	return Param{Name: "combiner", Type: Choice, Choices: combiners, Default: standard,
		Doc: "mean divides the sum by that of the weights, and sqrtn by the root of their squares'. Both leave out an id whose weight is not positive."}
}

// combiner adds up rows of a table, in float32 and as TensorFlow does: see [firstRun].
type combiner struct {
	table       []float32
	rows, width int
	method      int
}

func newCombiner(t *column.Column, method int) combiner {
	return combiner{t.F32, t.Rows, t.Width, method}
}

// term is one vector to add: the offset in bytes of its row in the table, and its weight.
type term struct {
	at     uint32
	weight float32
}

// group marks the terms of one row of the batch, which start where the previous group's end.
// Their sum is scaled and then divided.
type group struct {
	first, end     int32 // The index after its first run, and the index after its last term.
	scale, divisor float32
}

const runLength = 8

// firstRun returns how many of n terms TensorFlow sums first, if they have no weights. It sums the rest
// in runs of eight, and adds each run to the total.
func firstRun(n int) int {
	if n < 2+runLength {
		return n
	}
	return 2 + (n-2)%runLength
}

type combineScratch struct {
	groups               []group
	terms                []term
	weights, masks, keys column.Column
	ids                  []int64
	part, run            []float32
}

// weightsOf returns operand k as one weight for each value of in, or nil if k is negative.
func (s *combineScratch) weightsOf(c *Call, in *column.Column, k int) []float32 {
	if k < 0 {
		return nil
	}
	return AlignWeights(c, in, c.In[k], &s.weights).F32
}

// combine fills dst with a vector for each row of in. If weights is empty, each weight is 1. If ids is empty,
// a value's id is its place in its row.
func (e *combiner) combine(dst []float32, in *column.Column, ids []int64, weights []float32, s *combineScratch) {
	e.gather(in, ids, weights, s)
	table := raw.Cast[byte](e.table)
	done := sumFours(dst, e.width, table, s.terms, s.groups)
	for j := done; j < e.width; j++ {
		at := j
		start := int32(0)
		for _, g := range s.groups {
			var sum float32
			for end := g.first; start < g.end; start, end = end, end+runLength {
				var part float32
				for _, t := range s.terms[start:end] {
					part += float32(*raw.AtAs[float32](table, int(t.at)+4*j) * t.weight)
				}
				sum += part
			}
			dst[at] = sum * g.scale / g.divisor
			at += e.width
		}
	}
}

// gather lists a chunk's terms and checks their ids, so that the loops that add them need no branch or bounds check.
func (e *combiner) gather(in *column.Column, ids []int64, weights []float32, s *combineScratch) {
	terms := raw.Resize(&s.terms, in.Len())
	groups := raw.Resize(&s.groups, in.Rows)
	rows := uint64(e.rows)
	rowBytes := int64(4 * e.width)
	method := e.method
	splits := in.Splits
	n := 0
	start := 0
	width := len(terms) / len(groups)
	for row := range groups {
		end := start + width
		total := float32(0)
		before := n
		if len(splits) > 0 {
			end = int(splits[row+1])
		}
		for i := start; i < end; i++ {
			id := int64(i - start)
			weight := float32(1)
			if i < len(ids) {
				id = ids[i]
			}
			if i < len(weights) {
				weight = weights[i]
			}
			if uint64(id) >= rows || method != combineSum && !(weight > 0) {
				continue
			}
			terms[n] = term{uint32(id * rowBytes), weight}
			n++
			if method == combineSqrtN {
				weight = float32(weight * weight)
			}
			total += weight
		}
		if method == combineSum || total == 0 {
			total = 1
		} else if method == combineSqrtN {
			total = sqrt32(total)
		}
		g := group{int32(n), int32(n), 1, total}
		if len(weights) == 0 {
			g.first = int32(before + firstRun(n-before))
			if g.first == g.end {
				g.scale = 1 / total
				g.divisor = 1
			}
		}
		groups[row] = g
		start = end
	}
}

// addScalars adds a column's sums to the scores in the usual case of a wide model: one unit, and no weights.
func addScalars(scores, table []float32, in *column.Column) {
	ids := in.I64
	if len(in.Splits) == 0 && len(ids) == len(scores) {
		for row, id := range ids {
			if uint64(id) < uint64(len(table)) {
				scores[row] += table[id]
			}
		}
		return
	}
	for row := range scores {
		start, end := in.Row(row)
		known := 0
		for i := start; end-start >= 2+runLength && i < end; i++ {
			if uint64(ids[i]) < uint64(len(table)) {
				known++
			}
		}
		var sum, part float32
		left := firstRun(known)
		for _, id := range ids[start:end] {
			if uint64(id) < uint64(len(table)) {
				part += table[id]
				left--
				if left == 0 {
					sum += part
					part = 0
					left = runLength
				}
			}
		}
		scores[row] += sum + part
	}
}
