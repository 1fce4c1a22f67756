package expr

import (
	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/core/inside/base/gather"
)

// This file has the kernels that work on all the values of a row.

// spread gives an operand the result's shape. One value is repeated, and a list of another length is missing.
func spread(out *register, a, _, _ *column.Column) {
	index := column.Resize(&out.index, out.Len())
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
	for row := range column.Resize(&out.index, out.Rows) {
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
		flip := int64(bit(a.Kind == column.Uint64))<<63 ^ -int64(bit(greatest))
		sign := float64(1 - 2*bit(greatest))
		for row := range column.Resize(&out.index, out.Rows) {
			best := -1
			for i, end := a.Row(row); i < end; i++ {
				if a.IsMissing(i) {
					best = -1
					break
				}
				if best < 0 || a.Kind == column.Float64 && sign*a.F64[i] < sign*a.F64[best] || a.Kind != column.Float64 && a.I64[i]^flip < a.I64[best]^flip {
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
