package battery

import (
	"slices"
	"testing"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/gather"
	"github.com/skewless/skewless/core/internal/pipeline/op"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/raw"
)

// aroundKernel takes the rows through the example, with check standing in for each call of y's kernel.
func (e example) aroundKernel(check func(y op.Op, c *op.Call)) {
	p := e.load(e.text)
	n := p.Node("y")
	y := n.Op
	calls := 0
	if y.Run == nil {
		y.Elementwise = true
		y.Run = func(c *op.Call) {
			in := c.In[0]
			if y.Map32 != nil {
				y.Map32(raw.Resize(&c.Out.F32, len(in.F32)), in.F32)
			} else {
				y.Map64(raw.Resize(&c.Out.F64, len(in.F64)), in.F64)
			}
			c.Out.Splits = c.In[0].Splits
		}
	}
	n.Op = op.Op{Type: y.Type, Run: func(c *op.Call) { calls++; check(y, c) }}
	e.observe(p, e.rows...)
	if calls == 0 {
		e.Fatal("the kernel was never called")
	}
}

func bytesOf(columns []*column.Column) (all []byte) {
	for _, c := range columns {
		all = slices.Concat(all, raw.Cast[byte](c.F32), raw.Cast[byte](c.F64), raw.Cast[byte](c.I64),
			raw.Cast[byte](c.Spans), c.Text, raw.Cast[byte](c.Missing), raw.Cast[byte](c.Splits))
	}
	return all
}

func TestKernelLeavesItsInputsUntouched(t *testing.T) {
	eachExample(t, func(e example) {
		e.aroundKernel(func(y op.Op, c *op.Call) {
			before := bytesOf(c.In)
			y.Run(c)
			if !slices.Equal(before, bytesOf(c.In)) {
				e.Fatal("an input was changed")
			}
		})
	})
}

func TestResultKeepsItsTypesPromises(t *testing.T) {
	eachExample(t, func(e example) {
		e.aroundKernel(func(y op.Op, c *op.Call) {
			y.Run(c)
			out := &c.Out
			if out.Type != y.Type || out.Rows != c.In[0].Rows {
				e.Fatalf("got %d rows of %s, want %d of %s", out.Rows, out.Type, c.In[0].Rows, y.Type)
			}
			if s := out.Splits; (out.Layout == column.List || len(s) > 0) && (len(s) != out.Rows+1 || s[0] != 0 || !slices.IsSorted(s)) {
				e.Fatalf("the splits of %d rows are %v", out.Rows, s)
			}
			n := out.Len()
			if held := max(len(out.F32), len(out.F64), len(out.I64), len(out.Spans)); held != n || len(out.Missing) != 0 && len(out.Missing) != n {
				e.Fatalf("%d values and %d marks, want %d", held, len(out.Missing), n)
			}
			for i := 0; i < n && !out.Kind.IsFloat(); i++ {
				if !c.Recorder.IsInvalid(out.RowOf(i)) && !wellFormed(out, i) {
					e.Fatalf("value %d of %s is ill-formed: %s", i, out.Type, spec.ValueOf(out, i))
				}
			}
		})
	})
}

func wellFormed(c *column.Column, i int) bool {
	missing := c.IsMissing(i)
	if c.Kind == column.String {
		return !missing || len(c.Bytes(i)) == 0
	}
	n := c.I64[i]
	switch {
	case c.ID:
		return n == -1 || !missing && n >= 0 && n < c.Buckets
	case missing:
		return n == 0
	case c.Kind == column.Bool:
		return n == 0 || n == 1
	default:
		return c.Kind != column.Int32 || n == int64(int32(n))
	}
}

func TestElementwiseHolds(t *testing.T) {
	eachExample(t, func(e example) {
		e.aroundKernel(func(y op.Op, c *op.Call) {
			y.Run(c)
			if !y.Elementwise {
				return
			}
			for i := range c.In[0].Len() {
				one := &column.Column{Type: c.In[0].Type, Rows: 1}
				alone := op.Call{In: []*column.Column{one}, Out: column.Column{Type: y.Type, Rows: 1}, Limits: c.Limits} // with no Recorder to reject by
				one.Layout = column.Scalar
				one.Width = 1
				alone.Out.Layout = column.Scalar
				alone.Out.Width = 1
				gather.Take(one, c.In[0], []int32{int32(i)})
				y.Run(&alone)
				got := spec.ValueOf(&alone.Out, 0).String()
				want := spec.ValueOf(&c.Out, i).String()
				if got != want {
					e.Fatalf("%s gives %s by itself, and %s among others", spec.ValueOf(one, 0), got, want)
				}
			}
		})
	})
}
