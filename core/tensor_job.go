package core

import (
	"slices"
	"strconv"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/pipeline/output"
	"github.com/skewless/skewless/internal/raw"
)

func (c *call) openTensors(p *Pipeline, request *graph.Request) (SessionReply, error) {
	request.Layouts = tensorLayouts(p.graph, request)
	request.WideIDs = true
	run, err := p.graph.NewRun(*request)
	if err != nil {
		return SessionReply{}, err
	}
	return c.openFor(p, &tensorJob{runJob: runJob{run}}), nil
}

// tensorLayouts gives the layouts in which a request's outputs are a batch of tensors: floats
// stay dense unless they are lists or were asked for in another layout, and all else is COO.
func tensorLayouts(p *graph.Pipeline, request *graph.Request) []graph.NamedLayout {
	names := request.Outputs
	if names == nil {
		for i := range p.File.Outputs {
			names = append(names, p.File.Outputs[i].Name)
		}
	}
	var layouts []graph.NamedLayout
	for _, name := range names {
		node := p.Node(name)
		layout := ""
		for i := range p.File.Outputs {
			if out := &p.File.Outputs[i]; out.Name == name {
				node = p.Node(out.From.Text())
				layout = out.Layout
			}
		}
		for _, asked := range request.Layouts {
			if asked.Output == name {
				layout = asked.Layout
			}
		}
		if node == nil || node.Unfitted != nil {
			continue // The transform says what is wrong.
		}
		t := node.Type
		if t.Kind == column.String || t.Kind == column.Uint64 {
			panic(fault.New(fault.Usage, "the output %q is %s, which no tensor of a batch can hold", name, t).
				WithHint(`Put a "lookup" or a "hash" before it, or ask for other outputs.`))
		}
		if t.Kind.IsFloat() && t.Layout != column.List && (layout == "" || layout == "dense") {
			layout = "dense"
		} else {
			layout = "coo"
		}
		layouts = append(layouts, graph.NamedLayout{Output: name, Layout: layout})
	}
	// The first layout that names an output wins. The caller's follow, so that mistakes in them are still refused.
	return append(layouts, request.Layouts...)
}

// tensorJob is a transform whose values are moved, after each chunk, into the forms that tensors have.
type tensorJob struct {
	runJob
	runBuffers []*[]byte // those that the rest was made for
	formats    []output.Format
	buffers    []*[]byte
	moves      []tensorMove
}

// tensorMove takes one output's values. They go in turn to each of its targets, which are a dense output's slots.
type tensorMove struct {
	kind column.Kind
	from *[]byte
	to   []*[]byte
}

func (j *tensorJob) Formats() []output.Format { return j.formats }
func (j *tensorJob) Buffers() []*[]byte       { return j.buffers }

func (j *tensorJob) Select(names []string, keyed bool) ([]string, error) {
	reads, err := j.Run.Select(names, keyed)
	if err != nil {
		return nil, err
	}
	if len(j.runBuffers) == 0 || &j.runBuffers[0] != &j.Run.Buffers()[0] {
		j.plan()
	}
	return reads, nil
}

func (j *tensorJob) plan() {
	*j = tensorJob{runJob: j.runJob, runBuffers: j.Run.Buffers()}
	next := 0
	for _, format := range j.Run.Formats() {
		move := tensorMove{kind: format.Type.Kind, from: j.runBuffers[next]}
		_, end := outputLayoutOf(&format, next)
		for _, target := range tensorFormats(format) {
			values := new([]byte)
			move.to = append(move.to, values)
			j.formats = append(j.formats, target)
			j.buffers = append(j.buffers, values)
			j.buffers = append(j.buffers, j.runBuffers[next+1:end]...) // the indices and the width of a COO output
		}
		j.moves = append(j.moves, move)
		next = end
	}
	j.buffers = append(j.buffers, j.runBuffers[next]) // the marks
}

// tensorFormats returns the features that an output becomes.
func tensorFormats(format output.Format) []output.Format {
	if format.Type.Kind.IsFloat() {
		format.Type.Kind = column.Float32
	} else {
		format.Type.Kind = column.Int64
	}
	if format.Layout != output.Dense || format.Type.Width == 1 {
		return []output.Format{format}
	}
	slots := make([]output.Format, format.Type.Width)
	format.Type.Width = 1
	for i := range slots {
		slots[i] = format
		slots[i].Name += "[" + strconv.Itoa(i) + "]"
	}
	return slots
}

func (j *tensorJob) Begin(rows int) error {
	for i := range j.moves {
		from := j.moves[i].from
		*from = (*from)[:0] // An abandoned batch may have left some.
	}
	return j.Run.Begin(rows)
}

func (j *tensorJob) Consume(chunk *batch.Chunk) error {
	err := j.Run.Consume(chunk)
	for i := range j.moves {
		j.moves[i].run()
	}
	return err
}

func (m *tensorMove) run() {
	values := *m.from
	*m.from = values[:0]
	for slot, to := range m.to {
		switch m.kind {
		case column.Float32:
			appendEvery[float32](to, raw.Cast[float32](values), slot, len(m.to))
		case column.Float64:
			appendEvery[float32](to, raw.Cast[float64](values), slot, len(m.to))
		case column.Int32:
			appendEvery[int64](to, raw.Cast[int32](values), slot, 1)
		case column.Bool:
			appendEvery[int64](to, values, slot, 1)
		default:
			*to = append(*to, values...)
		}
	}
}

// appendEvery converts and appends the values at first, first+step and so on.
func appendEvery[To float32 | int64, From float32 | float64 | int32 | byte](to *[]byte, from []From, first, step int) {
	var one [1]To
	start := len(*to)
	size := len(from) / step * len(raw.Cast[byte](one[:]))
	*to = slices.Grow(*to, size)[:start+size]
	converted := raw.Cast[To]((*to)[start:])
	for i := range converted {
		converted[i] = To(from[first+i*step])
	}
}
