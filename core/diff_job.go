package core

import (
	"math"

	farm "github.com/dgryski/go-farm"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/pipeline/output"
	"github.com/skewless/skewless/internal/raw"
)

// recordedBatch has a batch's outputs in one form, whatever their types.
type recordedBatch struct {
	rows    int
	kept    []int32 // The rows that are valid.
	outputs []*recordedOutput
}

func (b *recordedBatch) named(name string) *recordedOutput {
	for _, out := range b.outputs {
		if out.name == name {
			return out
		}
	}
	return nil
}

type recordedOutput struct {
	name  string
	cells []recordedCell // Each row's, in the order of their slots. A matrix's zeros are left out.
	ends  []int
}

func (o *recordedOutput) row(i int) []recordedCell {
	if i == 0 {
		return o.cells[:o.ends[0]]
	}
	return o.cells[o.ends[i-1]:o.ends[i]]
}

type recordedCell struct {
	slot     int64
	identity uint64  // Equal values have the same.
	number   float64 // It is NaN for a value that has no distance to others.
}

// recordingJob is a transform that keeps its results, and hands them on when the batch ends.
type recordingJob struct {
	batch.Consumer
	run      *graph.Run
	pipeline *Pipeline
	recorded *recordedBatch
	done     func(*recordedBatch) error
}

func newRecordingJob(p *Pipeline, done func(*recordedBatch) error) (*recordingJob, error) {
	request := graph.Request{Mode: graph.Transform, SkipInvalid: true}
	for _, out := range p.graph.File.Outputs {
		node := p.graph.Node(out.From.Text())
		layout := graph.NamedLayout{Output: out.Name, Layout: "dense"}
		switch {
		case node.Type.Layout == column.List:
			layout.Layout = "ragged"
		case node.Type.Layout == column.Sparse || node.Op.Joins && node.Type.Kind.IsFloat():
			layout.Layout = "sparse"
		}
		request.Layouts = append(request.Layouts, layout)
	}
	run, err := p.graph.NewRun(request)
	return &recordingJob{Consumer: run, run: run, pipeline: p, done: done}, err
}

func (j *recordingJob) Begin(int) error {
	j.recorded = &recordedBatch{}
	for _, buffer := range j.run.Buffers() {
		*buffer = (*buffer)[:0]
	}
	return j.run.Begin(0)
}

func (j *recordingJob) End() (batchReply, error) {
	// A fault of the whole batch, such as an absent column, leaves no row kept, which is what is to be compared.
	if report, err := j.run.End(); report == nil && err != nil {
		return batchReply{}, err
	}
	return batchReply{}, j.done(j.recorded)
}

func (j *recordingJob) Consume(chunk *batch.Chunk) error {
	if err := j.run.Consume(chunk); err != nil {
		return err
	}
	formats, parts, kept := takeChunkOutputs(j.run)
	for i := range formats {
		out := j.recorded.named(formats[i].Name)
		if out == nil {
			// A label may first come in a later row. The rows before it have no cells.
			out = &recordedOutput{name: formats[i].Name, ends: make([]int, len(j.recorded.kept))}
			j.recorded.outputs = append(j.recorded.outputs, out)
		}
		for row := range kept {
			out.record(&formats[i], &parts[i], row)
		}
	}
	j.recorded.rows += chunk.Rows
	j.recorded.kept = append(j.recorded.kept, kept...)
	return nil
}

func (o *recordedOutput) record(f *output.Format, p *outputParts, row int) {
	start := row * f.Type.Width
	end := start + f.Type.Width
	if f.Layout != output.Dense {
		start, end = p.span(output.Splits, row)
	}
	for i := start; i < end; i++ {
		cell := p.cell(f.Type, i)
		cell.slot = int64(i - start)
		if f.Layout == output.Sparse {
			cell.slot = raw.Cast[int64](p[output.Indices])[i]
		}
		o.cells = append(o.cells, cell)
	}
	o.ends = append(o.ends, len(o.cells))
}

func (p *outputParts) cell(t column.Type, i int) recordedCell {
	const missing = 1<<64 - 1<<50 // This is a NaN as a float, and far from any usual integer.
	values := p[output.Values]
	var whole int64
	switch {
	case p.isMissing(i):
		return recordedCell{identity: missing, number: math.NaN()}
	case t.Kind == column.String:
		return recordedCell{identity: farm.Fingerprint64(raw.ViewBytes(p.textAt(i))), number: math.NaN()}
	case t.Kind == column.Float32:
		return floatCell(float64(raw.Cast[float32](values)[i]))
	case t.Kind == column.Float64:
		return floatCell(raw.Cast[float64](values)[i])
	case t.Kind == column.Bool:
		whole = int64(values[i])
	case t.Kind == column.Int32:
		whole = int64(raw.Cast[int32](values)[i])
	default:
		whole = raw.Cast[int64](values)[i]
	}
	if t.ID || t.Kind == column.Timestamp || t.Kind == column.Uint64 {
		return recordedCell{identity: uint64(whole), number: math.NaN()}
	}
	return recordedCell{identity: uint64(whole), number: float64(whole)}
}

func floatCell(x float64) recordedCell {
	return recordedCell{identity: math.Float64bits(x + 0), number: x} // Adding 0 makes -0 into 0.
}
