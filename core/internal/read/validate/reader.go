package validate

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/raw"
)

// Reader turns one column of each chunk into an input's values: it converts them, marks those
// that are missing, checks the rules and fills in the default. What breaks a rule is noted in
// the recorder and, if it could not be converted, reads as missing.
type Reader struct {
	// Out is the last chunk's column. It may share memory with that chunk.
	Out column.Column

	in       *spec.Input
	subject  Subject
	recorder *Recorder
	warnings bool // The rules that are warnings are checked too.
	plain    bool // There is nothing to do for a column that has no gaps.
	bounds   bounds

	changesCSVCells bool

	gaps          bool   // Some value may be missing.
	excused       []bool // It marks the values that are missing because they, or their row, broke another rule.
	borrowed      bool   // Out's values are the chunk's, and must be copied before they are changed.
	borrowedSpans bool   // The spans are borrowed too, so the next chunk must not be written over them.
	own           column.Column

	*scratch
}

// scratch is what a reader needs only for unusual columns, kept apart so that the rest stays in the cache.
type scratch struct {
	typed, flat  batch.Cells
	asWritten    batch.Cells
	decimalComma bool
	isCSV        bool
	numbers      []int64
	floats       []float64
	itemsLeft    int         // This is how many more items a row's nested lists can have, unless one holds itself.
	listDefaults []int       // The default goes at these places in a list column.
	extraText    []byte      // It holds the strings that are not in the chunk's text.
	extras       []extraSpan // These are the values that those strings belong to.
}

type extraSpan struct {
	value int
	span  column.Span
}

// NewReader returns a reader of one input, which checks its warnings too if asked.
func NewReader(in *spec.Input, subject Subject, recorder *Recorder, warnings bool) *Reader {
	r := &Reader{in: in, subject: subject, recorder: recorder, warnings: warnings && (in.Warnings.Any || in.Expected), scratch: &scratch{}}
	r.Out.Type = in.Type
	r.bounds = boundsOf(in)
	r.changesCSVCells = changesCSVCells(in)
	r.plain = !r.warnings && !in.Errors.Any && in.MissingValues == nil && !in.Type.ID && in.Type.Layout != column.List
	return r
}

// Read reads column j of the chunk, or a column of absent values if j is negative.
func (r *Reader) Read(chunk *batch.Chunk, j int) {
	out := &r.Out
	out.Rows = chunk.Rows
	out.Missing = out.Missing[:0]
	r.gaps = false
	r.excused = r.excused[:0]
	if r.borrowedSpans {
		out.Spans = nil
		r.borrowedSpans = false
	}
	switch {
	case j < 0 || len(chunk.Sources) > 0 && chunk.Sources[j].Format != batch.InCells:
		if j < 0 || !r.readTyped(&chunk.Sources[j]) {
			r.readLoose(chunk, j)
		}
	case out.Layout != column.Scalar || chunk.Separator != 0 && r.changesCSVCells:
		r.readLoose(chunk, j)
	default:
		// The common case, kept to one call: it decides the time of a batch of one row.
		start := j * chunk.Stride
		tags := chunk.Cells.Tags[start : start+chunk.Rows]
		bits := chunk.Cells.Bits[start : start+chunk.Rows]
		if done := r.convertQuickly(tags, bits, chunk.Cells.Text, 0); done < len(tags) {
			cells := chunk.Column(j, nil)
			r.noteForm(chunk)
			r.convertRest(&cells, done)
		}
	}
	if !r.plain || r.gaps && (r.in.Required || r.in.Default != nil || r.in.NaNIsValue) {
		r.settle(chunk, j)
	}
}

// noteForm records what the conversion of text must know of a chunk.
func (r *Reader) noteForm(chunk *batch.Chunk) {
	r.decimalComma = chunk.DecimalComma
	r.isCSV = chunk.Separator != 0
}

// readLoose reads any column by way of cells.
func (r *Reader) readLoose(chunk *batch.Chunk, j int) {
	var cells batch.Cells
	if j >= 0 {
		cells = chunk.Column(j, &r.typed)
		if r.in.Style.Zone != nil && len(chunk.Sources) > 0 && chunk.Sources[j].Local && chunk.Sources[j].Format != batch.InCells {
			r.placeInZone(cells.Tags, cells.Bits)
			r.placeInZone(cells.ItemTags, cells.ItemBits)
		}
		if chunk.Separator != 0 && r.changesCSVCells {
			cells = r.applyCSVOptions(&cells, chunk.Separator)
		}
	} else {
		clear(raw.Resize(&r.typed.Tags, chunk.Rows))
		cells = batch.Cells{Tags: r.typed.Tags, Bits: raw.Resize(&r.typed.Bits, chunk.Rows)}
	}
	r.noteForm(chunk)
	if r.Out.Layout != column.Scalar {
		cells = r.flatten(&cells, chunk)
		if r.borrowSpans(&cells) {
			return
		}
	}
	r.convertRest(&cells, r.convertQuickly(cells.Tags, cells.Bits, cells.Text, 0))
}

// manyStrings is the number from which a copy of a column's spans is worth avoiding.
const manyStrings = 1 << 16

// borrowSpans lets Out show the cells of a long column of strings as they are, if none of them can need changing.
func (r *Reader) borrowSpans(cells *batch.Cells) bool {
	if len(cells.Tags) < manyStrings || r.Out.Kind != column.String || r.in.MissingValues != nil {
		return false
	}
	for i, tag := range cells.Tags {
		start, end := cells.At(i).Range()
		if tag != batch.String && tag != batch.Field || start >= end || end > len(cells.Text) {
			return false
		}
	}
	r.Out.Spans = raw.Cast[column.Span](cells.Bits)
	r.Out.Text = cells.Text
	r.borrowedSpans = true
	return true
}

// placeInZone turns the readings of a clock into instants. The cells are the reader's own copy of a typed column.
func (r *Reader) placeInZone(tags []batch.Tag, bits []uint64) {
	for i, tag := range tags {
		clock := int64(bits[i])
		if tag == batch.Time && r.bounds.low <= clock && clock <= r.bounds.high {
			bits[i] = uint64(r.in.Style.Zone.FromLocal(clock))
		}
	}
}

// changesCSVCells reports whether an input's CSV options must be applied before conversion. A number needs no
// search for words that are gaps, since each such word fails to convert, and is looked up then.
func changesCSVCells(in *spec.Input) bool {
	isPlainNumber := in.Type.Layout == column.Scalar && (in.Type.Kind.IsFloat() || in.Type.Kind == column.Int64) && !in.NaNIsValue && !in.Supplied
	return in.KeepSpaces || in.BlankIsText || in.CSVMissing != nil && (in.CSVMissing.HasNumber || !isPlainNumber)
}

// applyCSVOptions returns the cells of a CSV column with the spaces and the gaps that the input asks for.
func (r *Reader) applyCSVOptions(cells *batch.Cells, separator byte) batch.Cells {
	result := *cells
	if r.in.KeepSpaces {
		result = cells.WithSpaces(separator, &r.asWritten)
	}
	if r.in.BlankIsText {
		result = result.WithBlanksAsText(&r.asWritten)
	}
	if r.in.CSVMissing == nil {
		return result
	}
	at := r.in.CSVMissing.NextIn(&result, 0)
	if at < 0 {
		return result
	}
	// Other inputs may read the same column, so its own tags are left alone.
	r.asWritten.Tags = append(r.asWritten.Tags[:0], result.Tags...)
	result.Tags = r.asWritten.Tags
	for ; at >= 0; at = r.in.CSVMissing.NextIn(&result, at+1) {
		result.Tags[at] = batch.Absent
	}
	return result
}

// settle does all that follows conversion.
func (r *Reader) settle(chunk *batch.Chunk, j int) {
	in := r.in
	if in.MissingValues != nil {
		r.markMissingValues()
	}
	if (r.gaps && in.Required || r.warnings && in.Expected) && in.Type.Layout != column.List && j >= 0 {
		r.checkRequired(chunk)
	}
	if in.Type.ID {
		r.checkIDs()
	}
	if in.Errors.Any {
		r.check(&in.Errors, false)
	}
	if r.warnings {
		r.check(&in.Warnings, true)
	}
	if r.gaps && in.Default != nil {
		r.fillDefault()
	}
	if in.Type.Kind.IsFloat() {
		r.Out.Missing = r.Out.Missing[:0] // From here on, a missing float is just NaN.
	}
}

// note records an error at value i, and excuses that value from being required.
func (r *Reader) note(rule string, i int) *Example {
	r.excuse(i)
	return r.recorder.Note(r.subject, rule, false, r.Out.RowOf(i))
}

func (r *Reader) excuse(i int) {
	for len(r.excused) <= i {
		r.excused = append(r.excused, false)
	}
	r.excused[i] = true
}

func isMalformed(chunk *batch.Chunk, row int) bool {
	for _, bad := range chunk.Malformed {
		if bad.Row == row {
			return true
		}
	}
	return false
}
