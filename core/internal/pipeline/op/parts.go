package op

import (
	"math"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/matrix"
	"github.com/skewless/skewless/core/internal/base/vector"
	"github.com/skewless/skewless/core/internal/pipeline/forest"
	"github.com/skewless/skewless/core/internal/read/validate"
	"github.com/skewless/skewless/internal/raw"
)

// This file has what the ops that set [Op.ReadsParts] share.

// readMatrix asks for the one input as floats of a fixed width, in its own layout, and returns its type.
func readMatrix(b *Builder) column.Type {
	b.Require(0, b.KeepSparse(0).Layout != column.List, "a fixed width")
	return b.Floats(0)
}

// modelScratch is the memory of a model's kernel.
type modelScratch struct {
	// parts are the chunk's, as read gives them.
	parts     []*column.Column
	converted []column.Column
	order     []uint64

	forest    forest.State
	explainer explainer
}

// modelStart returns the first step of a model's kernel, which reads the parts and checks their numbers.
func modelStart(kind column.Kind, check *numberCheck) func(c *Call) *modelScratch {
	return func(c *Call) *modelScratch {
		s := Scratch[modelScratch](c)
		check.run(c, s.read(c, kind))
		return s
	}
}

// read returns the call's inputs with the values that they would have in a matrix of that kind.
// A Sparse part stays so, and has its slots in order and no slot twice.
func (s *modelScratch) read(c *Call, kind column.Kind) []*column.Column {
	parts := raw.Resize(&s.parts, len(c.In))
	converted := raw.Resize(&s.converted, len(c.In))
	for i, in := range c.In {
		if in.IsOneHot() || in.Layout != column.Sparse && in.Kind == kind {
			parts[i] = in
			continue
		}
		out := &converted[i]
		out.Type = in.Of(kind)
		out.Rows = in.Rows
		if in.Layout == column.Sparse {
			matrix.Compress(out, c.In[i:i+1], &s.order)
		} else {
			matrix.Join(out, c.In[i:i+1])
		}
		parts[i] = out
	}
	return parts
}

// numberCheck says which numbers a model refuses, as its source does.
type numberCheck struct {
	input   string
	missing bool
	// tooLarge is the least magnitude that is refused, or NaN if none is.
	tooLarge float64
}

// float32Overflow is the least number that rounds to an infinite float32.
const float32Overflow = math.MaxFloat32 + 0x1p103

func (n *numberCheck) refuses(x float64) bool {
	return math.Abs(x) >= n.tooLarge || x != x && n.missing
}

// mayRefuse is a quick look at all of a part's values. No model's limit is below the largest float32.
func mayRefuse[F vector.Float](n *numberCheck, values []F) bool {
	switch len(values) {
	case 0:
		return false
	case 1:
		return n.refuses(float64(values[0]))
	}
	hasLimit := n.tooLarge == n.tooLarge
	return n.missing && vector.HasNaN(values) || hasLimit && vector.Outside(values, -math.MaxFloat32, math.MaxFloat32)
}

// run makes the rows invalid that hold a refused number.
func (n *numberCheck) run(c *Call, parts []*column.Column) {
	if !n.missing && n.tooLarge != n.tooLarge {
		return
	}
	found := false
	for _, part := range parts {
		found = found || mayRefuse(n, part.F32) || mayRefuse(n, part.F64)
	}
	for row := 0; found && row < c.Out.Rows; row++ {
		offset := 0
		for _, part := range parts {
			n.checkRow(c, part, row, offset)
			offset += part.Width
		}
	}
}

func (n *numberCheck) checkRow(c *Call, part *column.Column, row, offset int) {
	start, end := part.Row(row)
	for i := start; i < end; i++ {
		x := part.Float(i)
		if !n.refuses(x) {
			continue
		}
		rule := "finite"
		what := "a number that is too large"
		if x != x {
			rule = validate.RuleMissing
			what = "a missing number"
		}
		if e := c.RejectRow(rule, row); e != nil {
			e.Found = fault.Sprintf("given %s in slot %d of %q", what, offset+slotOf(part, i, start), n.input)
			e.Expected = "a finite number, as this model takes no other"
		}
	}
}

// slotOf returns the slot of a part's value i, in a row whose values begin at start.
func slotOf(part *column.Column, i, start int) int {
	if part.Layout == column.Sparse {
		return int(part.I64[i])
	}
	return i - start
}

// scoreType returns the type of that many scores a row.
func scoreType(kind column.Kind, outputs int) column.Type {
	if outputs == 1 {
		return column.ScalarOf(kind)
	}
	return column.VectorOf(kind, outputs)
}

// perOutput reads a parameter that is one finite number, or one for each output.
func perOutput(b *Builder, name string, outputs int) []float64 {
	numbers := b.Get(name).Constants(column.Float64).F64
	valid := len(numbers) == 1 || len(numbers) == outputs
	for _, x := range numbers {
		valid = valid && x*0 == 0
	}
	b.Get(name).Expect(valid, fault.Sprintf("a finite number, or one for each of the %d outputs", outputs))
	for len(numbers) < outputs {
		numbers = append(numbers, numbers[0])
	}
	return numbers
}
