package validate

import (
	"math"
	"strconv"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/core/internal/read/literal"
	"github.com/skewless/skewless/internal/raw"
)

// convertRest converts the cells from i on, where the quick loops stopped.
func (r *Reader) convertRest(cells *batch.Cells, i int) {
	mayUnwrap := r.Out.Layout == column.Scalar
	for i < len(cells.Tags) {
		next := i
		if mayUnwrap && cells.Tags[i] == batch.List {
			r.unwrap(cells)
			mayUnwrap = false
		} else {
			next = r.convertRun(cells, i)
			if next == i {
				r.convert(cells, i)
				next++
			}
		}
		i = r.convertQuickly(cells.Tags, cells.Bits, cells.Text, next)
	}
	r.gatherText()
}

// unwrap is for scalars that come as lists, as a tf.Example's all do: a list of one is its value, and one of none is missing.
func (r *Reader) unwrap(cells *batch.Cells) {
	tags := raw.Resize(&r.flat.Tags, len(cells.Tags))
	bits := raw.Resize(&r.flat.Bits, len(cells.Tags))
	for i, tag := range cells.Tags {
		cell := batch.Cell{Tag: tag, Bits: cells.Bits[i]}
		start, end := cell.Range()
		if tag == batch.List && end == start+1 {
			cell = cells.Item(start)
		} else if tag == batch.List && end == start {
			cell.Tag = batch.Null
		}
		tags[i] = cell.Tag
		bits[i] = cell.Bits
	}
	cells.Tags = tags
	cells.Bits = bits
}

// convertRun converts a run of plainly spelled numbers, or of integers that are to be floats, and returns where it ends.
func (r *Reader) convertRun(cells *batch.Cells, i int) (end int) {
	out := &r.Out
	gaps := false
	blanks := r.bounds.lowestTag == batch.Absent
	// A run is cut short, so that stopping at a number out of range wastes little.
	run := batch.Cells{Tags: cells.Tags[:min(i+batch.ChunkRows, len(cells.Tags))], Bits: cells.Bits, Text: cells.Text}
	switch {
	case cells.Tags[i] == batch.Int && out.Kind == column.Float64:
		for ; i < len(run.Tags) && run.Tags[i] == batch.Int; i++ {
			out.F64[i] = float64(int64(run.Bits[i]))
		}
	case cells.Tags[i] == batch.Int && out.Kind == column.Float32:
		for ; i < len(run.Tags) && run.Tags[i] == batch.Int; i++ {
			out.F32[i] = float32(float64(int64(run.Bits[i])))
		}
	case out.Kind == column.Float64:
		i, gaps = literal.FloatsOrGaps(out.F64, &run, i, r.style(batch.Cell{}), blanks)
	case out.Kind == column.Float32:
		run.Tags = run.Tags[i:]
		run.Bits = run.Bits[i:]
		floats := raw.Resize(&r.floats, len(run.Tags))
		end, gaps = literal.FloatsOrGaps(floats, &run, 0, r.style(batch.Cell{}), blanks)
		for _, x := range floats[:end] {
			if math.Abs(x) > math.MaxFloat32 {
				break
			}
			out.F32[i] = float32(x)
			i++
		}
	case out.Kind == column.Int32 || out.Kind == column.Int64:
		end = literal.Ints(out.I64, &run, i)
		for i < end && r.bounds.low <= out.I64[i] && out.I64[i] <= r.bounds.high {
			i++
		}
	}
	r.gaps = r.gaps || gaps
	return i
}

// convert decides what any one cell means as value i.
func (r *Reader) convert(cells *batch.Cells, i int) {
	cell := cells.At(i)
	in := r.in
	expected := ""
	switch {
	case cell.Tag == batch.Null && in.NullValue != nil:
		r.setConstant(i, in.NullValue, 0)
	case cell.Tag == batch.Absent && in.Supplied && in.Type.Layout == column.Scalar:
		expected = suppliedEverywhere
	case r.isMissingCell(cells, cell):
		r.setMissing(i)
	case in.Type.Kind == column.String:
		expected = r.convertString(cells, cell, i)
	case in.Type.Kind.IsFloat():
		expected = r.convertFloat(cells, cell, i)
	default:
		r.Out.I64[i], expected = r.integer(cells, cell)
	}
	if expected == "" {
		return
	}
	r.setMissing(i)
	if e := r.note(RuleType, i); e != nil {
		e.setCell(cells, cell)
		e.Expected = expected
	}
}

const suppliedEverywhere = "a value, as a feature is supplied in every row or in none"

func isText(tag batch.Tag) bool {
	return tag == batch.String || tag == batch.Field || tag == batch.Numeral
}

func (r *Reader) isMissingCell(cells *batch.Cells, cell batch.Cell) bool {
	switch {
	case cell.Tag == batch.Float || cell.Tag == batch.Single:
		return cell.Float() != cell.Float() && !r.in.NaNIsValue
	case !isText(cell.Tag):
		return cell.Tag <= batch.Null
	case r.in.Type.Kind == column.String:
		return len(cells.Bytes(cell)) == 0 && !r.in.EmptyIsValue
	}
	if r.isCSV && !r.changesCSVCells && r.in.CSVMissing != nil && r.in.CSVMissing.Has(cells.Bytes(cell)) {
		return true
	}
	text := literal.Trim(cells.Bytes(cell))
	if len(text) == 3 && text[0]|0x20 == 'n' && text[1]|0x20 == 'a' && text[2]|0x20 == 'n' {
		return !r.in.NaNIsValue
	}
	return len(text) == 0 || r.in.MissingTexts != nil && r.in.MissingTexts.Find(text) >= 0
}

// style returns how a cell's text is read. JSON numbers have only one spelling.
func (r *Reader) style(cell batch.Cell) literal.Style {
	if cell.Tag == batch.Numeral {
		return literal.Style{}
	}
	style := r.in.Style
	style.DecimalComma = r.decimalComma
	return style
}

func (r *Reader) convertString(cells *batch.Cells, cell batch.Cell, i int) (expected string) {
	if cell.Tag == batch.String || cell.Tag == batch.Field || cell.Tag == batch.Numeral && r.in.Coerce {
		start, end := cell.Range()
		r.Out.Spans[i] = column.Span{Start: uint32(start), End: uint32(end)}
		return ""
	}
	start := len(r.extraText)
	switch {
	case cell.Tag == entryKey:
		at, _ := cell.Range()
		r.extraText = append(r.extraText, cells.Bytes(cells.Item(at))...)
		r.extraText = append(r.extraText, '=')
		r.extraText = append(r.extraText, cells.Bytes(cells.Item(at+1))...)
	case !r.in.Coerce || cell.Tag == batch.List || cell.Tag == batch.Object || cell.Tag == batch.Other:
		return spec.Expectation(column.String)
	case cell.Tag == batch.Time:
		r.extraText = literal.AppendTime(r.extraText, int64(cell.Bits))
	default:
		r.extraText = append(r.extraText, cells.Describe(cell)...)
	}
	r.setExtra(i, start)
	return ""
}

// convertFloat has the one rounding rule: to float64, as JavaScript must, and from there to float32.
func (r *Reader) convertFloat(cells *batch.Cells, cell batch.Cell, i int) (expected string) {
	var x float64
	switch {
	case cell.Tag == batch.Float || cell.Tag == batch.Single:
		x = cell.Float()
	case cell.Tag == batch.Int || cell.Tag == batch.Bool:
		x = float64(int64(cell.Bits))
	case cell.Tag == batch.Uint:
		x = float64(cell.Bits)
	case !isText(cell.Tag):
		return spec.Expectation(r.Out.Kind)
	default:
		x, expected = literal.Float(cells.Bytes(cell), r.style(cell))
		if expected != "" {
			return r.withType(expected)
		}
	}
	r.gaps = r.gaps || x != x
	if r.Out.Kind == column.Float64 {
		r.Out.F64[i] = x
	} else {
		r.Out.F32[i] = float32(x)
		if math.IsInf(float64(r.Out.F32[i]), 0) && !math.IsInf(x, 0) {
			return "a number within the range of float32"
		}
	}
	return ""
}

func (r *Reader) withType(expected string) string {
	if expected == "" || expected[len(expected)-1] == ')' {
		return expected
	}
	return expected + " (" + r.Out.Kind.String() + ")"
}

func (r *Reader) integer(cells *batch.Cells, cell batch.Cell) (n int64, expected string) {
	kind := r.Out.Kind
	n = int64(cell.Bits)
	unsigned := false // It says that n holds a uint64.
	switch {
	case kind == column.Timestamp:
		n, expected = r.time(cells, cell)
	case cell.Tag == batch.Int || cell.Tag == batch.Bool:
	case cell.Tag == batch.Uint:
		unsigned = true
	case cell.Tag == batch.Float || cell.Tag == batch.Single:
		x := cell.Float()
		if x != math.Trunc(x) || math.IsInf(x, 0) {
			return 0, spec.Expectation(kind)
		}
		if math.Abs(x) > maxSafeInteger {
			return 0, r.withType("an integer or text, as a float this large has lost digits")
		}
		n = int64(x)
	case !isText(cell.Tag):
		return 0, spec.Expectation(kind)
	case kind == column.Bool:
		var truth bool
		truth, expected = literal.Bool(cells.Bytes(cell))
		if truth {
			return 1, ""
		}
		return 0, r.withType(expected)
	case kind == column.Uint64:
		var u uint64
		u, expected = literal.Uint(cells.Bytes(cell), r.style(cell))
		return int64(u), r.withType(expected)
	default:
		n, expected = literal.Int(cells.Bytes(cell), r.style(cell))
	}
	switch {
	case expected != "" || unsigned && kind == column.Uint64:
		return n, r.withType(expected)
	case n >= r.bounds.low && n <= r.bounds.high && (n >= 0 || !unsigned):
		return n, ""
	case kind == column.Timestamp:
		return 0, `a time in the years 1 to 9999; a number is taken in the input's "unit"`
	case kind == column.Bool || kind == column.Uint64:
		return 0, spec.Expectation(kind)
	}
	return 0, r.withType("a whole number from " + strconv.FormatInt(r.bounds.low, 10) + " to " + strconv.FormatInt(r.bounds.high, 10))
}

// time reads a date, or a number of the input's unit since 1970.
func (r *Reader) time(cells *batch.Cells, cell batch.Cell) (micros int64, expected string) {
	x := cell.Float()
	switch {
	case cell.Tag == batch.Time:
		return int64(cell.Bits), ""
	case r.in.Unit == 0:
		if cell.Tag == batch.String || cell.Tag == batch.Field {
			micros, expected = literal.Time(cells.Bytes(cell), r.style(cell))
			if _, problem := literal.Float(cells.Bytes(cell), literal.Style{}); expected == "" || problem != "" {
				return micros, expected
			}
		}
		return 0, `a date or time (to take numbers since 1970, give the input a "unit" such as "s" or "ms"; save a spreadsheet's day numbers as dates)`
	case cell.Tag == batch.Int || cell.Tag == batch.Uint && int64(cell.Bits) >= 0:
		return batch.ToMicros(int64(cell.Bits), r.in.Unit), ""
	case isText(cell.Tag):
		text := cells.Bytes(cell)
		if n, problem := literal.Int(text, literal.Style{Decimal: '.'}); problem == "" {
			return batch.ToMicros(n, r.in.Unit), ""
		}
		var problem string
		x, problem = literal.Float(text, literal.Style{Decimal: '.'})
		if problem != "" {
			return literal.Time(text, r.style(cell))
		}
	case cell.Tag != batch.Float && cell.Tag != batch.Single:
		return 0, "a date or time"
	}
	if !(math.Abs(x) <= maxSafeInteger) {
		return math.MaxInt64, ""
	}
	whole := math.Floor(x)
	fraction := math.RoundToEven((x - whole) * float64(batch.ToMicros(1, r.in.Unit)))
	return min(batch.ToMicros(int64(whole), r.in.Unit), math.MaxInt64-1e6) + int64(fraction), ""
}
