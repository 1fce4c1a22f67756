package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/vector"
	"github.com/skewless/skewless/internal/raw"
)

var projectDef = &Def{
	Name: "project",
	Doc:  "Multiplies a vector by a matrix, as a principal component analysis does. It sums in float64, and skips the slots of a sparse vector that are 0.",
	Params: []Param{
		{Name: "matrix", Type: Table, Required: true, Doc: "A row for each slot of the input, and a column for each of the result."},
	},
	Build: buildProject,
}

func buildProject(b *Builder) Op {
	in := readMatrix(b)
	weights := readWeights(b, "matrix", in)
	b.As(0, column.Float64)
	blocks := newWeightBlocks(weights)
	return Op{Type: column.VectorOf(in.Kind, weights.Width), Run: func(c *Call) {
		blocks.multiply(&c.Out, c.In)
		narrow(&c.Out)
	}}
}

// readWeights reads a table with a row for each slot of the input.
func readWeights(b *Builder, name string, in column.Type) *column.Column {
	weights := b.Get(name).Table(column.Float64)
	if weights.Rows != in.Width {
		b.Get(name).Fail("this has %d rows, but %q is %s", weights.Rows, b.In[0].Name, in)
	}
	return weights
}

// weightBlocks is a matrix cut into blocks of four columns, whose sums stay in registers.
type weightBlocks struct {
	// rows has all the rows of the first block, then those of the next.
	rows           [][4]float64
	slots, columns int
}

func newWeightBlocks(weights *column.Column) *weightBlocks {
	m := &weightBlocks{slots: weights.Rows, columns: weights.Width}
	m.rows = make([][4]float64, (m.columns+3)/4*m.slots)
	for i, weight := range weights.F64 {
		slot := i / m.columns
		output := i % m.columns
		m.rows[output/4*m.slots+slot][output%4] = weight
	}
	return m
}

// multiply leaves in out.F64 the product of the parts, which are floats that lie side by side, with the matrix.
func (m *weightBlocks) multiply(out *column.Column, parts []*column.Column) {
	// The memory after the result holds the sums, block after block, and then a float32 part as float64.
	rows := out.Rows
	size := out.Len()
	blocks := (m.columns + 3) / 4
	memory := raw.Resize(&out.F64, size+4*blocks*rows+longestFloat32(parts))
	out.F64 = memory[:size]
	sums := raw.Cast[[4]float64](memory[size:])[:blocks*rows]
	widened := memory[size+4*len(sums):]
	if m.columns == 4 {
		sums = raw.Cast[[4]float64](out.F64) // They are the result as they lie.
	}
	clear(sums)

	slot := 0
	for _, part := range parts {
		values := part.F64
		if part.Kind == column.Float32 && part.Layout != column.Sparse {
			values = widened
			vector.Widen(values, part.F32)
		}
		for block := range blocks {
			to := sums[block*rows:][:rows]
			weights := m.rows[block*m.slots+slot:][:part.Width]
			if part.Layout != column.Sparse {
				vector.AddProducts(to, values, weights)
				continue
			}
			for row := range to {
				addSparseProducts(&to[row], part, row, weights)
			}
		}
		slot += part.Width
	}

	if m.columns == 4 {
		return
	}
	for output := range m.columns {
		block := sums[output/4*rows:][:rows]
		for row := range block {
			memory[row*m.columns+output] = block[row][output%4]
		}
	}
}

func longestFloat32(parts []*column.Column) (values int) {
	for _, part := range parts {
		values = max(values, len(part.F32))
	}
	return values
}

func addSparseProducts(sums *[4]float64, part *column.Column, row int, block [][4]float64) {
	a, b, c, d := sums[0], sums[1], sums[2], sums[3]
	start, end := part.Row(row)
	for i := start; i < end; i++ {
		slot := uint64(part.I64[i])
		if slot >= uint64(len(block)) {
			continue
		}
		x := 1.0
		if len(part.F64) > 0 {
			x = part.F64[i]
		} else if len(part.F32) > 0 {
			x = float64(part.F32[i])
		}
		weights := &block[slot]
		a += float64(x * weights[0])
		b += float64(x * weights[1])
		c += float64(x * weights[2])
		d += float64(x * weights[3])
	}
	*sums = [4]float64{a, b, c, d}
}
