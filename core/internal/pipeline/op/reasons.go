package op

import (
	"strconv"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

var reasonsParam = Param{
	Name: "reasons", Type: Flag, Default: "false",
	Doc: "Gives each output's [reasons](models.md#reasons) in its place: the share of each of the pipeline's inputs, and then the base.",
}

// Sources says which columns of the batch the slots of a vector come from.
type Sources struct {
	// Columns are all that the pipeline reads when it serves.
	Columns []string
	Runs    []SourceRun
}

// SourceRun is the slots up to End, from where the run before it ends. They all depend on the same Columns.
type SourceRun struct {
	End     int
	Columns []int
}

// Of returns the numbers of the columns that a slot depends on.
func (s *Sources) Of(slot int) []int {
	low := 0
	high := len(s.Runs) - 1
	for low < high {
		middle := (low + high) / 2
		if s.Runs[middle].End > slot {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return s.Runs[low].Columns
}

// explainer takes a row's shares of its outputs from a model, and writes them as reasons.
type explainer struct {
	Sources
	// row has, for each output, a number for each column and then the base.
	row []float64
}

// Credit divides an amount equally among the columns that a slot depends on. With no column, or for the slot -1, it goes to the base.
func (e *explainer) Credit(output, slot int, amount float64) {
	reasons := e.row[output*(len(e.Columns)+1):]
	var columns []int
	if slot >= 0 {
		columns = e.Of(slot)
	}
	if len(columns) == 0 {
		reasons[len(e.Columns)] += amount
	}
	for _, c := range columns {
		reasons[c] += amount / float64(len(columns))
	}
}

// reasonsOp returns the op that gives a model's reasons. For each chunk it calls start, and then explain for each row.
func reasonsOp(b *Builder, outputs int, start func(c *Call) *modelScratch, explain func(s *modelScratch, row int)) Op {
	sources := b.In[0].Sources()
	stride := len(sources.Columns) + 1
	b.Get("reasons").Expect(outputs <= MaxWidth/stride, "fewer outputs or inputs")
	width := outputs * stride
	label := func(slot int64) string {
		name := "(base)"
		if c := int(slot) % stride; c < len(sources.Columns) {
			name = sources.Columns[c]
		}
		if outputs == 1 {
			return name
		}
		return strconv.Itoa(int(slot)/stride) + ":" + name
	}
	return Op{Type: column.VectorOf(column.Float64, width), ReadsParts: true, Label: label, NamesSlots: true, Run: func(c *Call) {
		s := start(c)
		s.explainer.Sources = sources
		clear(raw.Resize(&c.Out.F64, c.Out.Len()))
		for row := range c.Out.Rows {
			s.explainer.row = c.Out.F64[row*width:]
			explain(s, row)
		}
	}}
}
