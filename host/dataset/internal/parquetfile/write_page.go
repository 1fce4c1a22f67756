package parquetfile

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// page has the buffers in which one goroutine makes pages. They are filled here, not by a library, because
// libraries take a level for each value of a matrix, which makes writing one six times slower.
type page struct {
	repetition, definition runs
	values                 []byte
	present                int // The number of those values.
	levels, packed         []byte
}

var sparePages = sync.Pool{New: func() any { return new(page) }}

const pageBytes = 256 << 10

// appendColumn appends the pages of one leaf, and returns their entry for the footer.
func (p *page) appendColumn(dst *[]byte, column *path) (format.ColumnMetaData, error) {
	chunk := format.ColumnMetaData{
		Encoding:       []format.Encoding{format.Plain, format.RLE},
		Codec:          format.Snappy,
		DataPageOffset: int64(len(*dst)),
	}
	inList := false
	definedAt := uint8(0)
	for step := column; step != nil; step = step.child {
		chunk.PathInSchema = append(chunk.PathInSchema, step.name)
		chunk.Type = leafElement(step.values.DataType()).Type.V
		definedAt += step.optional
		if step.list != nil {
			chunk.PathInSchema = append(chunk.PathInSchema, listWrapperName)
			inList = true
			definedAt++
		}
	}

	for row := 0; row < column.values.Len(); {
		values, rows := p.fill(column, row, definedAt)
		row += rows
		if chunk.Type == format.Boolean {
			values = packBits(values)
		}
		p.levels = p.levels[:0]
		if inList {
			p.levels = p.repetition.appendTo(p.levels)
		}
		if definedAt > 0 {
			p.levels = p.definition.appendTo(p.levels)
		}
		if err := p.appendPage(dst, values, &chunk); err != nil {
			return chunk, err
		}
	}
	return chunk, nil
}

// fill takes about a page of rows from the one at first, and returns their values.
func (p *page) fill(column *path, first int, definedAt uint8) (values []byte, rows int) {
	const rowsAtOnce = 256
	p.repetition.reset()
	p.definition.reset()
	p.values = p.values[:0]
	p.present = 0
	left := column.values.Len() - first
	if matrix, rowBytes := column.matrix(); rowBytes > 0 {
		rows = min(left, pageBytes/rowBytes+1)
		p.markMatrix(rows, rowBytes/column.child.size, definedAt)
		return matrix[first*rowBytes:][:rows*rowBytes], rows
	}
	for rows < left && len(p.values) < pageBytes {
		next := min(rows+rowsAtOnce, left)
		p.add(column, first+rows, first+next, position{})
		rows = next
	}
	return p.values, rows
}

// appendPage compresses the levels and values, appends them after their header, and counts them in the chunk.
func (p *page) appendPage(dst *[]byte, values []byte, chunk *format.ColumnMetaData) error {
	size := len(p.levels) + len(values)
	p.packed = binary.AppendUvarint(p.packed[:0], uint64(size))
	p.packed = appendSnappy(p.packed, p.levels)
	p.packed = appendSnappy(p.packed, values)
	nulls := int64(p.definition.total - p.present)
	header, err := thrift.Marshal(new(thrift.CompactProtocol), &format.PageHeader{
		Type:                 format.DataPage,
		UncompressedPageSize: int32(size),
		CompressedPageSize:   int32(len(p.packed)),
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues:               int32(p.definition.total),
			Encoding:                format.Plain,
			DefinitionLevelEncoding: format.RLE,
			RepetitionLevelEncoding: format.RLE,
			Statistics:              format.Statistics{NullCount: nulls},
		}),
	})
	*dst = append(*dst, header...)
	*dst = append(*dst, p.packed...)
	chunk.NumValues += int64(p.definition.total)
	chunk.Statistics.NullCount += nulls
	chunk.TotalUncompressedSize += int64(len(header) + size)
	chunk.TotalCompressedSize += int64(len(header) + len(p.packed))
	return err
}

// appendSnappy continues a Snappy block. It compresses the part, unless a sample shows that a quarter would
// not be saved, as with measurements and hashes. Trying is then the largest cost of a job, so it is only wrapped.
func appendSnappy(dst, part []byte) []byte {
	const sampled, longLiteral = 4 << 10, 63 << 2
	dst = slices.Grow(dst, s2.MaxEncodedLen(len(part)))
	spare := dst[len(dst):cap(dst)]
	if len(part) < 4*sampled || len(s2.EncodeSnappy(spare, part[len(part)/2:][:sampled])) < sampled*3/4 {
		block := s2.EncodeSnappy(spare, part)
		_, header := binary.Uvarint(block)
		return append(dst, block[header:]...)
	}
	dst = append(dst, longLiteral)
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(part)-1))
	return append(dst, part...)
}

// position is where some neighbouring values stand among the structs and lists around them.
type position struct {
	firstRepetition uint8 // The repetition level of the first value.
	lists           uint8 // The number of lists around them, which is the level of the others.
	definition      uint8 // The number of levels above them that are known to be present.
}

// add gives a range of a step's values their levels, and appends those of its leaf.
func (p *page) add(step *path, start, end int, at position) {
	hasNulls := step.optional == 1 && step.values.NullN() > 0
	for start < end {
		next := start + 1
		present := at
		present.definition += step.optional
		switch {
		case hasNulls && step.values.IsNull(start):
			p.mark(1, at)
		case step.list != nil:
			p.addList(step, start, present)
		default:
			if !hasNulls {
				next = end
			}
			for next < end && step.values.IsValid(next) {
				next++
			}
			p.addPresent(step, start, next, present)
		}
		start = next
		at.firstRepetition = at.lists
	}
}

func (p *page) addList(step *path, row int, at position) {
	start, end := step.bounds(row)
	if start == end {
		p.mark(1, at)
		return
	}
	at.lists++
	at.definition++
	p.add(step.child, start, end, at)
}

// addPresent adds a range of structs or of a leaf's values, none of which is null.
func (p *page) addPresent(step *path, start, end int, at position) {
	if step.child != nil {
		p.add(step.child, start, end, at)
		return
	}
	p.mark(end-start, at)
	p.present += end - start
	p.values = step.appendPlain(p.values, start, end)
}

func (p *page) mark(count int, at position) {
	p.repetition.add(at.firstRepetition, 1)
	p.repetition.add(at.lists, count-1)
	p.definition.add(at.definition, count)
}

// markMatrix gives the rows of a matrix their levels, by encoding one row's and repeating them.
func (p *page) markMatrix(rows, width int, definedAt uint8) {
	p.repetition.add(0, 1)
	p.repetition.add(1, width-1)
	p.repetition.endRun()
	encoded := p.repetition.encoded
	for size := rows * len(encoded); len(encoded) < size; {
		encoded = append(encoded, encoded[:min(len(encoded), size-len(encoded))]...)
	}
	p.repetition.encoded = encoded
	p.definition.add(definedAt, rows*width)
	p.present = rows * width
}

// runs is a run-length encoder of levels.
type runs struct {
	encoded []byte
	level   uint8 // The level of the run in progress.
	count   int   // Its length.
	total   int
}

func (r *runs) reset() { *r = runs{encoded: r.encoded[:0]} }

func (r *runs) add(level uint8, count int) {
	if level != r.level && count > 0 {
		r.endRun()
		r.level = level
	}
	r.count += count
	r.total += count
}

func (r *runs) endRun() {
	if r.count > 0 {
		r.encoded = binary.AppendUvarint(r.encoded, uint64(r.count)<<1)
		r.encoded = append(r.encoded, r.level)
		r.count = 0
	}
}

func (r *runs) appendTo(dst []byte) []byte {
	r.endRun()
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(r.encoded)))
	return append(dst, r.encoded...)
}
