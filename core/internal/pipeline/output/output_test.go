package output_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/output"
	"github.com/skewless/skewless/internal/raw"
)

// write takes the same chunk through a writer twice, and shows the buffers that it has.
func write(f output.Format, skip []bool, parts ...*column.Column) string {
	w := output.NewWriter(f)
	w.Begin()
	for range 2 {
		w.Prepare(parts[0].Rows, parts)
		w.Commit(parts[0].Rows, skip)
	}
	w.End()
	var shown []string
	for part := range output.Parts {
		if !f.Has(part) {
			continue
		}
		buffer := w.Buffers[part]
		var values any = raw.Cast[int32](buffer)
		switch {
		case part == output.Values && f.Type.Kind == column.String:
			values = string(buffer)
		case part == output.Values && f.Type.Kind == column.Float32:
			values = raw.Cast[float32](buffer)
		case part == output.Indices:
			values = raw.Cast[int64](buffer)
		case part == output.Missing:
			values = buffer
		}
		shown = append(shown, fmt.Sprint(values))
	}
	return strings.Join(shown, " ")
}

func floats(values ...float32) *column.Column {
	return &column.Column{Type: column.ScalarOf(column.Float32), Rows: len(values), F32: values}
}

func TestLayouts(t *testing.T) {
	// The rows of both lists are a value, a gap and a value; then one value.
	gaps := []bool{false, true, false, false}
	ids := &column.Column{Type: column.ListOf(column.Int32).IDs(9), Rows: 2, I64: []int64{5, -1, 6, 7}, Missing: gaps, Splits: []int32{0, 3, 4}}
	words := &column.Column{Type: column.ListOf(column.String), Rows: 2, Missing: gaps, Splits: ids.Splits}
	for _, word := range []string{"ab", "", "c", "d"} {
		words.AppendString([]byte(word))
	}
	counts := &column.Column{Type: column.ScalarOf(column.Int32), Rows: 2, I64: []int64{0, 8}, Missing: []bool{true, false}}
	hot := &column.Column{Type: column.Type{Kind: column.Float32, Layout: column.Sparse, Width: 2}, Rows: 2, I64: []int64{1, -1}}
	joined := column.VectorOf(column.Float32, 3)
	matrix := []*column.Column{floats(0, 4), hot}
	list := func(c *column.Column) []*column.Column { return []*column.Column{c} }
	for _, c := range []struct {
		format output.Format
		parts  []*column.Column
		skip   []bool
		want   string // values, then whichever it has of offsets, splits, indices, missing and width
	}{
		{output.Format{Type: joined, Matrix: true}, matrix, nil, "[0 0 1 4 0 0 0 0 1 4 0 0]"},
		{output.Format{Type: joined, Matrix: true}, matrix, []bool{true, false}, "[4 0 0 4 0 0]"},
		{output.Format{Type: joined, Matrix: true, Layout: output.Sparse}, matrix, nil, "[1 4 1 4] [0 1 2 3 4] [2 0 2 0]"},
		{output.Format{Type: joined, Matrix: true, Layout: output.COO}, matrix, []bool{true, false}, "[4 4] [0 0 1 0]"},
		{output.Format{Type: counts.Type, AllowMissing: true}, list(counts), nil, "[0 8 0 8] [1 0 1 0]"},
		{output.Format{Type: ids.Type, Layout: output.Ragged}, list(ids), nil, "[5 6 7 5 6 7] [0 2 3 5 6]"},
		{output.Format{Type: ids.Type, Layout: output.Padded}, list(ids), nil, "[5 6 7 -1 5 6 7 -1] [0 2 3 5 6] [2]"},
		{output.Format{Type: ids.Type, Layout: output.COO}, list(ids), []bool{false, true}, "[5 6 5 6] [0 0 0 1 1 0 1 1] [2]"},
		{output.Format{Type: ids.Type, Layout: output.Ragged, KeepsGaps: true}, list(ids), nil, "[5 -1 6 7 5 -1 6 7] [0 3 4 7 8]"},
		{output.Format{Type: ids.Type, Layout: output.Sparse, KeepsGaps: true}, list(ids), []bool{false, true}, "[5 6 5 6] [0 2 4] [0 2 0 2] [3]"},
		{output.Format{Type: words.Type, Layout: output.Ragged}, list(words), nil, "abcdabcd [0 2 3 4 6 7 8] [0 2 3 5 6]"},
		{output.Format{Type: words.Type, Layout: output.Ragged, KeepsGaps: true}, list(words), []bool{false, true}, "abcabc [0 2 2 3 5 5 6] [0 3 6] [0 1 0 0 1 0]"},
		{
			output.Format{Type: words.Type, Layout: output.Padded, KeepsGaps: true}, list(words), nil,
			"abcdabcd [0 2 2 3 4 4 4 6 6 7 8 8 8] [0 3 4 7 8] [0 1 0 0 0 0 0 1 0 0 0 0] [3]",
		},
	} {
		if got := write(c.format, c.skip, c.parts...); got != c.want {
			t.Errorf("%+v:\n got %s\nwant %s", c.format, got, c.want)
		}
	}
}

func TestOneNaNLeaves(t *testing.T) {
	odd := math.Float32frombits(0xffc00001)
	w := output.NewWriter(output.Format{Type: column.ScalarOf(column.Float32), AllowMissing: true})
	w.Prepare(2, []*column.Column{floats(1, odd)})
	if bits := raw.Cast[uint32](w.Buffers[output.Values])[1]; bits != 0x7fc00000 {
		t.Errorf("got %#x", bits)
	}
}

// The quick tests take several values at once, so each place in a chunk is tried.
func TestAMissingOrInfiniteNumberIsFoundInAnyRow(t *testing.T) {
	for _, layout := range []output.Layout{output.Dense, output.Sparse} {
		for rows := 1; rows < 20; rows++ {
			for bad := range rows {
				for _, value := range []float64{math.NaN(), math.Inf(-1), 1e39, 3e38} {
					wide := &column.Column{Type: column.ScalarOf(column.Float64), Rows: rows, F64: make([]float64, rows)}
					large := make([]float32, rows)
					for row := range large {
						large[row] = 3e38 // finite, though a sum of two is not
					}
					wide.F64[bad] = value
					w := output.NewWriter(output.Format{Type: column.VectorOf(column.Float32, 2), Layout: layout, Matrix: true})
					suspects := w.Prepare(rows, []*column.Column{floats(large...), wide})
					for row := range rows {
						missing := suspects && w.MissingPart(row) == 1
						infinite := suspects && w.InfinitePart(row) == 1
						if missing != (row == bad && math.IsNaN(value)) || infinite != (row == bad && math.Abs(value) > 3e38) {
							t.Fatalf("layout %d, %v in row %d of %d: row %d is missing: %v, infinite: %v", layout, value, bad, rows, row, missing, infinite)
						}
					}
				}
			}
		}
	}
}

func TestAWholeColumnIsCheckedAsItIsCopied(t *testing.T) {
	for bad := range 19 {
		values := make([]float32, 19)
		values[bad] = float32(math.Inf(1))
		for _, allowed := range []bool{false, true} {
			w := output.NewWriter(output.Format{Type: column.ScalarOf(column.Float32), AllowInfinite: allowed})
			if refused := w.Prepare(19, []*column.Column{floats(values...)}) && w.InfinitePart(bad) == 0; refused == allowed {
				t.Errorf("row %d: refused is %v", bad, refused)
			}
		}
	}
}
