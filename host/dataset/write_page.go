package dataset

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/apache/arrow/go/v15/parquet/schema"
	"github.com/klauspost/compress/s2"
)

// Parquet pages are filled here, and only framed by the Arrow library. Its own column writer takes
// the wrong rows from a sliced fixed-size list, and spends longer on a matrix's levels than on all else.

// path leads from a column through its structs and lists to one leaf.
type path struct {
	values   arrow.Array
	optional uint8          // 1 if the field may be null
	list     array.ListLike // values, if it is a list
	child    *path
	plain    func(dst []byte, start, end int) []byte // appends a leaf's values in the plain encoding
	memory   []byte                                  // a leaf's values, if they are in that encoding already
	size     int                                     // of one of those
}

// pathsOf returns a path for each leaf, or nil if one is of a type that is not written.
func pathsOf(values arrow.Array, nullable bool) []*path {
	step := path{values: values}
	if nullable {
		step.optional = 1
	}
	var children []*path
	switch a := values.(type) {
	case *array.List, *array.FixedSizeList:
		step.list = a.(array.ListLike)
		children = pathsOf(step.list.ListValues(), a.DataType().(arrow.ListLikeType).ElemField().Nullable)
	case *array.Struct:
		for j, field := range a.DataType().(*arrow.StructType).Fields() {
			member := pathsOf(a.Field(j), field.Nullable)
			children = append(children, member...)
			if member == nil {
				return nil
			}
		}
	default:
		step.plain = plainEncoder(values)
		if step.plain != nil {
			if t, ok := values.DataType().(arrow.FixedWidthDataType); ok && t.BitWidth() >= 32 {
				step.memory, step.size = valueMemory(values)
			}
			return []*path{&step}
		}
	}
	for i, child := range children {
		parent := step
		parent.child = child
		children[i] = &parent
	}
	return children
}

// plainEncoder leaves booleans one to a byte, to be packed when the page is full.
func plainEncoder(values arrow.Array) func(dst []byte, start, end int) []byte {
	var one printer
	switch a := values.(type) {
	case *array.Timestamp:
		if a.DataType().(*arrow.TimestampType).Unit == arrow.Second {
			return nil
		}
	case *array.Int32, *array.Int64, *array.Uint32, *array.Uint64, *array.Float32, *array.Float64, *array.Boolean:
	case *array.Int8, *array.Int16, *array.Uint8, *array.Uint16:
		value := integers(a)
		one = func(dst []byte, i int) []byte { return binary.LittleEndian.AppendUint32(dst, uint32(value(i))) }
	case *array.String:
		one = func(dst []byte, i int) []byte {
			text := a.Value(i)
			return append(binary.LittleEndian.AppendUint32(dst, uint32(len(text))), text...)
		}
	default:
		return nil
	}
	if one == nil {
		data, size := valueMemory(values)
		return func(dst []byte, start, end int) []byte { return append(dst, data[start*size:end*size]...) }
	}
	return func(dst []byte, start, end int) []byte {
		for i := start; i < end; i++ {
			dst = one(dst, i)
		}
		return dst
	}
}

// page is the buffers in which one goroutine makes pages.
type page struct {
	repeats, defined levels
	levels, values   []byte
	packed           []byte
}

var pages = sync.Pool{New: func() any { return new(page) }}

// writeColumn writes a leaf's pages, and returns their size before compression.
func (p *page) writeColumn(w file.PageWriter, leaf *path, column *schema.Column) (size int64, err error) {
	const pageBytes, stride = 256 << 10, 256
	for row, rows := 0, leaf.values.Len(); row < rows; {
		p.repeats = levels{runs: p.repeats.runs[:0]}
		p.defined = levels{runs: p.defined.runs[:0]}
		p.values = p.values[:0]
		var values []byte
		if matrix, rowBytes := leaf.matrix(); rowBytes > 0 {
			n := min(rows-row, pageBytes/rowBytes+1)
			p.markMatrix(leaf, n, uint8(column.MaxDefinitionLevel()))
			values = matrix[row*rowBytes:][:n*rowBytes]
			row = row + n
		} else {
			for ; row < rows && len(p.values) < pageBytes; row += stride {
				p.add(leaf, row, min(row+stride, rows), 0, 0, 0)
			}
			values = p.values
			if column.PhysicalType() == parquet.Types.Boolean {
				values = packBits(values)
			}
		}
		p.levels = p.levels[:0]
		if column.MaxRepetitionLevel() > 0 {
			p.levels = p.repeats.appendTo(p.levels)
		}
		if column.MaxDefinitionLevel() > 0 {
			p.levels = p.defined.appendTo(p.levels)
		}
		whole := len(p.levels) + len(values)
		p.packed = appendSnappy(appendSnappy(binary.AppendUvarint(p.packed[:0], uint64(whole)), p.levels), values)
		size += int64(whole)
		encodings := parquet.Encodings
		if _, err := w.WriteDataPage(file.NewDataPageV1(memory.NewBufferBytes(p.packed), int32(p.defined.total), encodings.Plain, encodings.RLE, encodings.RLE, int32(whole))); err != nil {
			return 0, err
		}
	}
	return size, w.Close(false, false)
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
	return append(binary.LittleEndian.AppendUint32(append(dst, longLiteral), uint32(len(part)-1)), part...)
}

// matrix returns the memory of a column of vectors, if that is already what its pages hold.
func (step *path) matrix() (values []byte, rowBytes int) {
	list, ok := step.values.(*array.FixedSizeList)
	if !ok || list.Len() == 0 || list.NullN() > 0 || step.child.memory == nil || step.child.values.NullN() > 0 {
		return nil, 0
	}
	start, end := bounds(list, 0)
	return step.child.memory[start*step.child.size:], (end - start) * step.child.size
}

// markMatrix gives that many rows of a matrix their levels, which are alike for all.
func (p *page) markMatrix(leaf *path, rows int, defined uint8) {
	start, end := bounds(leaf.list, 0)
	p.mark(end-start, 0, 1, defined)
	p.repeats.endRun()
	for one, runs := len(p.repeats.runs), &p.repeats.runs; len(*runs) < rows*one; {
		*runs = append(*runs, (*runs)[:min(len(*runs), rows*one-len(*runs))]...)
	}
	p.defined.add(defined, (rows-1)*(end-start))
}

// add shreds some neighbouring values of a step. The first has the repetition level first, and
// the others depth, the number of lists around them. Defined counts the levels known to be present.
func (p *page) add(step *path, start, end int, first, depth, defined uint8) {
	gaps := step.optional == 1 && step.values.NullN() > 0
	present := defined + step.optional
	for next := start; start < end; start, first = next, depth {
		next++
		if gaps && step.values.IsNull(start) {
			p.mark(1, first, depth, defined)
			continue
		}
		if step.list != nil {
			if from, to := bounds(step.list, start); from < to {
				p.add(step.child, from, to, first, depth+1, present+1)
			} else {
				p.mark(1, first, depth, present)
			}
			continue
		}
		if !gaps {
			next = end
		}
		for next < end && step.values.IsValid(next) {
			next++
		}
		if step.child != nil {
			p.add(step.child, start, next, first, depth, present)
		} else {
			p.mark(next-start, first, depth, present)
			p.values = step.plain(p.values, start, next)
		}
	}
}

func (p *page) mark(count int, first, depth, defined uint8) {
	p.repeats.add(first, 1)
	p.repeats.add(depth, count-1)
	p.defined.add(defined, count)
}

// levels is a run-length encoder of repetition or definition levels.
type levels struct {
	runs         []byte
	level        uint8
	count, total int
}

func (l *levels) add(level uint8, count int) {
	if level != l.level && count > 0 {
		l.endRun()
		l.level = level
	}
	l.count, l.total = l.count+count, l.total+count
}

func (l *levels) endRun() {
	if l.count > 0 {
		l.runs = append(binary.AppendUvarint(l.runs, uint64(l.count)<<1), l.level)
		l.count = 0
	}
}

func (l *levels) appendTo(dst []byte) []byte {
	l.endRun()
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(l.runs))), l.runs...)
}

// packBits packs bytes that are 0 or 1, in place.
func packBits(flags []byte) []byte {
	for i, flag := range flags {
		if i%8 == 0 {
			flags[i/8] = 0
		}
		flags[i/8] |= flag << (i % 8)
	}
	return flags[:(len(flags)+7)/8]
}
