package core

import (
	"strconv"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/pipeline/output"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

// ExportRequest opens a session that writes a pipeline's outputs as CSV, with a column for each slot and a JSON array for each list.
// It leaves out invalid rows, and replies with their [Report]. Its layout has no outputs: the one buffer is the text.
// Only the session's first batch starts with the header.
type ExportRequest struct {
	Pipeline Handle `json:"pipeline"`
}

func (q *ExportRequest) answer(c *call) (SessionReply, error) {
	p := c.pipeline(q.Pipeline)
	request := graph.Request{Mode: graph.Transform, SkipInvalid: true}
	for i := range p.graph.File.Outputs {
		out := &p.graph.File.Outputs[i]
		layout := graph.NamedLayout{Output: out.Name, Layout: "dense"}
		if p.graph.Node(out.From.Text()).Type.Layout == column.List {
			layout.Layout = "ragged"
		}
		request.Layouts = append(request.Layouts, layout)
	}
	run, err := p.graph.NewRun(request)
	if err != nil {
		return SessionReply{}, err
	}
	return c.openFor(p, &csvJob{runJob: runJob{run}, pipeline: p, style: CSVStyle{Separator: ','}}), nil
}

// csvJob is a transform whose results are turned into text after each chunk.
type csvJob struct {
	runJob
	pipeline            *Pipeline
	style               CSVStyle
	text, list          []byte
	buffers             []*[]byte
	hasHeader, hasEnded bool
}

func (j *csvJob) Formats() []output.Format { return nil }
func (j *csvJob) Buffers() []*[]byte       { return j.buffers }

// Select makes the buffer, from which a session knows to send the layout.
func (j *csvJob) Select(names []string, keyed bool) ([]string, error) {
	if j.buffers == nil {
		j.buffers = []*[]byte{&j.text}
	}
	return j.Run.Select(names, keyed)
}

func (j *csvJob) Begin(rows int) error {
	j.hasHeader = j.hasEnded
	for _, buffer := range j.Run.Buffers() {
		*buffer = (*buffer)[:0]
	}
	return j.Run.Begin(rows)
}

func (j *csvJob) End() (batchReply, error) {
	if !j.hasHeader {
		j.writeHeader()
	}
	j.hasEnded = true
	return j.runJob.End()
}

func (j *csvJob) writeHeader() {
	j.hasHeader = true
	start := len(j.text)
	for _, f := range j.Run.Formats() {
		if f.Layout == output.Ragged || f.Type.Layout == column.Scalar {
			j.text = append(j.style.AppendText(j.text, f.Name), ',')
		} else {
			j.text = j.style.AppendVectorHeader(j.text, f.Name, f.Type.Width, j.pipeline.Slots(f.Name))
		}
	}
	j.text = j.style.EndRow(j.text, start)
}

func (j *csvJob) Consume(chunk *batch.Chunk) error {
	if err := j.Run.Consume(chunk); err != nil {
		return err
	}
	if !j.hasHeader {
		j.writeHeader()
	}
	formats, parts, kept := takeChunkOutputs(j.Run)
	for row := range kept {
		start := len(j.text)
		for i := range formats {
			j.writeCells(&formats[i], &parts[i], row)
		}
		j.text = j.style.EndRow(j.text, start)
	}
	return nil
}

// takeChunkOutputs returns what a transform that skips invalid rows has written for a chunk, and empties its buffers.
func takeChunkOutputs(run *graph.Run) (formats []output.Format, parts []outputParts, kept []int32) {
	formats = run.Formats()
	buffers := run.Buffers()
	parts = make([]outputParts, len(formats))
	for i := range formats {
		for part := range output.Parts {
			if formats[i].Has(part) {
				parts[i][part] = *buffers[0]
				keepLastEnd(buffers[0], part)
				buffers = buffers[1:]
			}
		}
	}
	marks := buffers[0]
	kept = raw.Cast[int32](*marks)
	*marks = (*marks)[:0]
	return formats, parts, kept
}

// outputParts are an output's buffers for one chunk.
type outputParts [output.Parts][]byte

// keepLastEnd empties a buffer. Offsets and splits keep their last number, which is where the next chunk starts.
func keepLastEnd(buffer *[]byte, part output.Part) {
	if part == output.Offsets || part == output.Splits {
		*buffer = append([]byte(nil), (*buffer)[len(*buffer)-4:]...)
	} else {
		*buffer = (*buffer)[:0]
	}
}

// span returns where string or list i of the chunk starts and ends.
func (p *outputParts) span(part output.Part, i int) (start, end int) {
	ends := raw.Cast[int32](p[part])
	return int(ends[i] - ends[0]), int(ends[i+1] - ends[0])
}

func (p *outputParts) isMissing(i int) bool {
	return len(p[output.Missing]) > 0 && p[output.Missing][i] != 0
}

func (p *outputParts) textAt(i int) string {
	start, end := p.span(output.Offsets, i)
	return raw.View(p[output.Values][start:end])
}

func (j *csvJob) writeCells(f *output.Format, p *outputParts, row int) {
	if f.Layout == output.Ragged {
		j.list = p.appendList(j.list[:0], f.Type.Kind, row)
		j.text = append(j.style.AppendText(j.text, raw.View(j.list)), ',')
		return
	}
	for i := row * f.Type.Width; i < (row+1)*f.Type.Width; i++ {
		switch {
		case p.isMissing(i):
		case f.Type.Kind == column.String:
			j.text = j.style.AppendText(j.text, p.textAt(i))
		default:
			j.text = p.appendValue(j.text, f.Type.Kind, i)
		}
		j.text = append(j.text, ',')
	}
}

// appendList writes a row's list as JSON, in which NaN, the infinities and times are strings.
func (p *outputParts) appendList(dst []byte, kind column.Kind, row int) []byte {
	dst = append(dst, '[')
	start, end := p.span(output.Splits, row)
	for i := start; i < end; i++ {
		if i > start {
			dst = append(dst, ',')
		}
		switch {
		case p.isMissing(i):
			dst = append(dst, "null"...)
		case kind == column.String:
			dst = json.AppendString(dst, p.textAt(i))
		default:
			at := len(dst)
			dst = p.appendValue(dst, kind, i)
			if kind != column.Bool && dst[len(dst)-1] > '9' {
				dst = json.AppendString(dst[:at], string(dst[at:]))
			}
		}
	}
	return append(dst, ']')
}

// appendValue writes a value that is not text.
func (p *outputParts) appendValue(dst []byte, kind column.Kind, i int) []byte {
	values := p[output.Values]
	switch kind {
	case column.Float32:
		return AppendFloat(dst, float64(raw.Cast[float32](values)[i]), 32)
	case column.Float64:
		return AppendFloat(dst, raw.Cast[float64](values)[i], 64)
	case column.Int32:
		return strconv.AppendInt(dst, int64(raw.Cast[int32](values)[i]), 10)
	case column.Int64:
		return strconv.AppendInt(dst, raw.Cast[int64](values)[i], 10)
	case column.Uint64:
		return strconv.AppendUint(dst, raw.Cast[uint64](values)[i], 10)
	case column.Timestamp:
		return AppendTime(dst, raw.Cast[int64](values)[i])
	}
	return strconv.AppendBool(dst, values[i] != 0)
}
