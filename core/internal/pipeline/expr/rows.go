package expr

import (
	"slices"
	"strings"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/gather"
	"github.com/skewless/skewless/internal/raw"
)

// This file has the functions that work on all the values of a row.

func (c *compiler) listCall(name string, args []value) value {
	xs := args[0]
	switch name {
	case "in":
		return c.among(args[0], args[1])
	case "count":
		if xs.kind == column.String && xs.shape == scalar {
			c.fail(c.call.at, `To count within a text, use "occurrences".`, `"count" needs a list or a vector, found text`)
		}
		c.need(xs.shape != scalar, "a list or a vector", xs)
		if xs.kind == column.Int64 && args[1].kind == column.Int64 && args[1].constant != nil {
			return c.reduce(column.Int64, countInts, xs, args[1])
		}
		if args[1].shape == scalar {
			return c.formula("count(a == b)", xs, args[1])
		}
		return c.formula("count(a in b)", xs, args[1])
	case "[]":
		c.need(args[1].shape == scalar, "a whole number", args[1])
		return c.reduce(xs.kind, index, xs, c.whole(args[1]))
	case "length":
		if xs.kind == column.String && xs.shape == scalar {
			return c.emit(column.Int64, textLength, xs)
		}
		return c.reduce(column.Int64, rowLength, xs)
	case "count_distinct":
		return c.reduce(column.Int64, countDistinct, xs)
	case "min", "max":
		c.need(xs.kind != column.String, "numbers or timestamps", xs)
		return c.reduce(xs.kind, extreme(name == "max"), xs)
	case "median":
		xs = c.asFloat(xs)
		return c.reduce(xs.kind, median, xs)
	}
	c.need(isNumber(xs), "numbers", xs)
	if !xs.kind.IsFloat() {
		xs = c.convert(xs, column.Int64)
	}
	return c.reduce(xs.kind, sum, xs)
}

// among tests whether each value of xs is somewhere in its row of another list.
func (c *compiler) among(xs, list value) value {
	if list.shape == scalar && list.kind == column.String {
		c.fail(c.call.at, "To look for a part of a text, use contains(text, part).", `"in" needs a list or a vector, found text`)
	}
	c.need(list.shape != scalar, "a list or a vector", list)
	if xs.shape == scalar {
		return c.formula("any(b == a)", xs, list)
	}
	xs, list = c.unify(xs, list)
	operands := [3]int{c.place(xs, xs.shape), c.place(list, list.shape)}
	return c.add(step{run: findInRows, args: operands, shape: xs.shape}, column.Bool)
}

// compareValues orders two values of one kind that are present. The order serves only to bring equal values together.
func compareValues(a *column.Column, i int, b *column.Column, j int) int {
	switch a.Kind {
	case column.Float64:
		return bit(a.F64[i] > b.F64[j]) - bit(a.F64[i] < b.F64[j])
	case column.String:
		return strings.Compare(textOf(a, i), textOf(b, j))
	}
	return bit(a.I64[i] > b.I64[j]) - bit(a.I64[i] < b.I64[j])
}

// sortRow returns the places of a row's present values in the order of [compareValues], and whether the row has no others.
func (r *register) sortRow(a *column.Column, row int) (places []int32, complete bool) {
	start, end := a.Row(row)
	places = r.index[:0]
	for i := start; i < end; i++ {
		if !a.IsMissing(i) {
			places = append(places, int32(i))
		}
	}
	r.index = places
	// This is Shell's sort: on the usual short row it is an insertion sort, and it adds little to the module.
	gap := 1
	for gap < len(places)/9 {
		gap = gap*9/4 + 1
	}
	for ; gap > 0; gap = max(gap*4/9, bit(gap > 1)) {
		for i := gap; i < len(places); i++ {
			moved := places[i]
			to := i
			for ; to >= gap && compareValues(a, int(places[to-gap]), a, int(moved)) > 0; to -= gap {
				places[to] = places[to-gap]
			}
			places[to] = moved
		}
	}
	return places, len(places) == end-start
}

// findInRows gives what any(list == x) would for each x: if no value equals it, a missing one leaves the answer open.
func findInRows(out *register, xs, list, _ *column.Column) {
	for row := range out.Rows {
		sorted, complete := out.sortRow(list, row)
		for i, end := xs.Row(row); i < end; i++ {
			switch {
			case xs.IsMissing(i) && len(sorted) > 0:
				out.F64[i] = column.NaN64()
			case hasValue(list, sorted, xs, i):
				out.F64[i] = 1
			case complete:
				out.F64[i] = 0
			default:
				out.F64[i] = column.NaN64()
			}
		}
	}
}

func hasValue(list *column.Column, sorted []int32, xs *column.Column, i int) bool {
	for len(sorted) > 0 {
		middle := len(sorted) / 2
		switch compareValues(list, int(sorted[middle]), xs, i) {
		case 0:
			return true
		case 1:
			sorted = sorted[:middle]
		default:
			sorted = sorted[middle+1:]
		}
	}
	return false
}

// countInts counts a constant in each row, as the difference of running totals, so that no loop depends on a row's length.
func countInts(out *register, a, constant, _ *column.Column) {
	totals := raw.Resize(&out.index, a.Len()+1)
	sought := constant.I64[0]
	values := a.I64[:len(totals)-1]
	after := totals[1:][:len(values)]
	total := int32(0)
	for i, n := range values {
		total += int32(bit(n == sought))
		after[i] = total
	}
	previous := int32(0)
	for row := range out.I64 {
		_, end := a.Row(row)
		out.I64[row] = int64(totals[end] - previous)
		previous = totals[end]
	}
	for i, isMissing := range a.Missing {
		if isMissing && values[i] == sought {
			out.I64[a.RowOf(i)]--
		}
	}
}

// shortRow is the most values that are quicker to compare in all pairs than to sort.
const shortRow = 16

func countDistinct(out *register, a, _, _ *column.Column) {
	isPlain := a.Kind.IsInteger() && len(a.Missing) == 0
	for row := range out.I64 {
		if start, end := a.Row(row); isPlain && end-start <= shortRow {
			out.I64[row] = countDistinctInts(a.I64[start:end])
			continue
		}
		sorted, _ := out.sortRow(a, row)
		distinct := len(sorted)
		for i := 1; i < len(sorted); i++ {
			distinct -= bit(compareValues(a, int(sorted[i-1]), a, int(sorted[i])) == 0)
		}
		out.I64[row] = int64(distinct)
	}
}

func countDistinctInts(values []int64) (distinct int64) {
	var seen uint64 // It has a bit for a hash of each value so far, which spares most values a search.
	for i, n := range values {
		mark := uint64(1) << (uint64(n) * 0x9e3779b97f4a7c15 >> 58)
		if seen&mark == 0 || !slices.Contains(values[:i], n) {
			distinct++
		}
		seen |= mark
	}
	return distinct
}

// shortMedian places each value by counting those before it in order, which takes no branch on the values.
func shortMedian(values []float64) float64 {
	var sorted [shortRow]float64
	for i, x := range values {
		if x != x {
			return x
		}
		place := 0
		for j, y := range values {
			place += bit(y < x) | bit(y == x)&bit(j < i)
		}
		sorted[place%shortRow] = x
	}
	return middleOf(sorted[(len(values)-1)/2], sorted[len(values)/2])
}

func middleOf(low, high float64) float64 {
	if low == high {
		return low // Their sum might overflow.
	}
	return (low + high) / 2
}

func median(out *register, a, _, _ *column.Column) {
	for row := range out.F64 {
		if start, end := a.Row(row); start < end && end-start <= shortRow {
			out.F64[row] = shortMedian(a.F64[start:end])
			continue
		}
		sorted, complete := out.sortRow(a, row)
		n := len(sorted)
		out.F64[row] = column.NaN64()
		if n > 0 && complete {
			out.F64[row] = middleOf(a.F64[sorted[(n-1)/2]], a.F64[sorted[n/2]])
		}
	}
}

// pairRows gives each row the length of the first list or, where that is empty, of the second.
// An empty result would hide that the two differ: its sum would be 0, and all of it would be true.
func pairRows(out *register, a, b, _ *column.Column) {
	splits := raw.Resize(&out.Splits, out.Rows+1)
	for row := range out.Rows {
		start, end := a.Row(row)
		if start == end {
			start, end = b.Row(row)
		}
		splits[row+1] = splits[row] + int32(end-start)
	}
}

// spread gives an operand the result's shape. One value is repeated, and a list of another length is missing.
func spread(out *register, a, _, _ *column.Column) {
	index := raw.Resize(&out.index, out.Len())
	for row := range out.Rows {
		start, end := out.Row(row)
		from, to := a.Row(row)
		stride := bit(a.Width != 1)
		if stride == 1 && to-from != end-start {
			from = -1
			stride = 0
		}
		for i := range end - start {
			index[start+i] = int32(from + i*stride)
		}
	}
	gather.Take(&out.Column, a, index)
}

func index(out *register, a, place, _ *column.Column) {
	for row := range raw.Resize(&out.index, out.Rows) {
		start, end := a.Row(row)
		at := place.I64[row]
		if at < 0 {
			at += int64(end - start)
		}
		out.index[row] = -1
		if uint64(at) < uint64(end-start) && !place.IsMissing(row) {
			out.index[row] = int32(start) + int32(at)
		}
	}
	gather.Take(&out.Column, a, out.index)
}

func rowLength(out *register, a, _, _ *column.Column) {
	for row := range out.I64 {
		start, end := a.Row(row)
		out.I64[row] = int64(end - start)
	}
}

func extreme(greatest bool) kernel {
	return func(out *register, a, _, _ *column.Column) {
		// Flipping the top bit orders unsigned integers as signed ones, and flipping all bits reverses the order.
		flip := int64(bit(a.Kind == column.Uint64))<<63 ^ -int64(bit(greatest))
		sign := float64(1 - 2*bit(greatest))
		for row := range raw.Resize(&out.index, out.Rows) {
			best := -1
			for i, end := a.Row(row); i < end; i++ {
				if a.IsMissing(i) {
					best = -1
					break
				}
				switch {
				case best < 0:
					best = i
				case a.Kind == column.Float64 && sign*a.F64[i] < sign*a.F64[best]:
					best = i
				case a.Kind != column.Float64 && a.I64[i]^flip < a.I64[best]^flip:
					best = i
				}
			}
			out.index[row] = int32(best)
		}
		gather.Take(&out.Column, a, out.index)
	}
}

func sum(out *register, a, _, _ *column.Column) {
	for row := range out.Rows {
		start, end := a.Row(row)
		if a.Kind == column.Float64 {
			total := 0.0
			for _, x := range a.F64[start:end] {
				total += x
			}
			out.F64[row] = total
			continue
		}
		var total, wraps int64
		missing := false
		for i := start; i < end; i++ {
			n := a.I64[i]
			total += n
			if (total^n)&(total^(total-n)) < 0 {
				wraps += n>>63 | 1
			}
			missing = missing || len(a.Missing) > 0 && a.Missing[i]
		}
		out.I64[row] = total
		if missing || wraps != 0 {
			out.setMissing(row)
		}
	}
}
