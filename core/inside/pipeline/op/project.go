package op

import "github.com/skewless/skewless/core/inside/base/column"

var projectDef = &Def{
	Name: "project",
	Doc:  "Multiplies a vector by a matrix, as a principal component analysis does. It sums in float64, and skips the slots of a sparse vector that are 0.",
	Params: []Param{
		{Name: "matrix", Type: Table, Required: true, Doc: "A row for each slot of the input, and a column for each of the result."},
	},
	Build: buildProject,
}

func buildProject(b *Builder) Op {
	b.Require(0, b.KeepSparse(0).Layout != column.List, "a fixed width")
	t := b.Floats(0)
	matrix := b.Get("matrix").Table(column.Float64)
	if matrix.Rows != t.Width {
		b.Get("matrix").Fail("this has %d rows, but %q is %s", matrix.Rows, b.In[0].Name, t)
	}
	b.As(0, column.Float64)
	// The columns are taken four at a time, with their sums in registers.
	width := matrix.Width
	blocks := make([][4]float64, (width+3)/4*t.Width)
	for i, w := range matrix.F64 {
		blocks[i%width/4*t.Width+i/width][i%width%4] = w
	}
	return Op{Type: column.VectorOf(t.Kind, width), Run: func(c *Call) {
		in := c.In[0]
		dst := column.Resize(&c.Out.F64, c.Out.Len()+3)
		for row := range in.Rows {
			start, end := in.Row(row)
			for j := 0; j < width; j += 4 {
				var a, b, c, d float64
				block := blocks[j/4*t.Width:][:t.Width]
				if in.Layout != column.Sparse {
					for i, x := range in.F64[start:][:len(block)] {
						w := &block[i]
						a = a + float64(x*w[0])
						b = b + float64(x*w[1])
						c = c + float64(x*w[2])
						d = d + float64(x*w[3])
					}
				}
				for i := start; i < end && in.Layout == column.Sparse; i++ {
					slot := uint64(in.I64[i])
					x := 1.0
					if slot < uint64(len(block)) {
						if len(in.F64) > 0 {
							x = in.F64[i]
						}
						w := &block[slot]
						a = a + float64(x*w[0])
						b = b + float64(x*w[1])
						c = c + float64(x*w[2])
						d = d + float64(x*w[3])
					}
				}
				sums := (*[4]float64)(dst[row*width+j:]) // the next row overwrites any that are spare
				sums[0] = a
				sums[1] = b
				sums[2] = c
				sums[3] = d
			}
		}
		c.Out.F64 = dst[:len(dst)-3]
		narrow(&c.Out)
	}}
}
