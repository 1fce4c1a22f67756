package decode

import (
	"math"
	"math/bits"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/internal/raw"
)

const blockBytes = 64

// index finds where the cells start in up to most rows from data[from:], 64 bytes at a time.
// It stops before a row that is for [record.split]: one that is unfinished, perhaps blank,
// of another width, or has a line end or quote inside a cell. Cell i of the rows starts
// at t.starts[i]. Plain says that they have no space, quote, CR or byte beyond ASCII.
func (t *csvTable) index(data []byte, from, most int, o *Options) (rows int, plain bool) {
	longest := o.Limits.RecordBytes
	width := t.width
	separator := t.separator
	starts := raw.Resize(&t.starts, most*width+2*blockBytes)
	starts[0] = uint32(from)
	cells := 0
	rowStart := from
	inQuotes := false
	var unusual uint64 // A byte's top bit is set here once the rows are no longer plain.
	for at := from; at < len(data) && cells < (rows+1)*width && rowStart < chunkBytes; at += blockBytes {
		// Each mask has a bit for each byte of the block. The last block is copied, so that it can be read as whole words.
		block := data[at:]
		within := ^uint64(0)
		if len(block) < blockBytes {
			t.tail = [blockBytes]byte{}
			within = 1<<copy(t.tail[:], block) - 1
			block = t.tail[:]
		}
		// The marks are the bytes that end a cell. Quotes and control characters are rare, and are judged one by one.
		marks, rare, odd := classify((*[blockBytes]byte)(block), separator)
		rare = rare &^ marks & within
		marks &= within
		unusual |= odd
		opened := uint64(1) // This is the bit of the open quote, or the first bit if it was opened in an earlier block.
		stop := false
		for ; rare != 0; rare &= rare - 1 {
			bit := rare & -rare // This is the lowest bit that is set, which the loop then clears.
			i := at + bits.TrailingZeros64(rare)
			c := data[i]
			unusual |= uint64(flag(c != '\n')) * tops
			switch {
			case c == '\n' && !inQuotes:
				marks |= bit
				size := i - rowStart
				marksSoFar := marks & (bit<<1 - 1)
				stop = cells+bits.OnesCount64(marksSoFar) != (rows+1)*width || size <= width || size > longest
				if !stop {
					rows++
					rowStart = i + 1
					stop = rows == most
				}
			case c == '"' && !inQuotes:
				opened = bit
				inQuotes = true
				stop = i != rowStart && data[i-1] != separator || o.Quoting == "off"
			case c == '"':
				marks &^= bit - opened // A separator between the two quotes ends no cell.
				inQuotes = false
				stop = i+1 == len(data) || data[i+1] != separator && !isLineEnd(data[i+1])
			case isLineEnd(c):
				stop = inQuotes || i+1 == len(data) || data[i+1] != '\n'
			}
			if stop {
				break
			}
		}
		if inQuotes {
			marks &= opened - 1 // Nor does one after a quote that is still open.
		}
		// Positions are written eight at a time; those past the last mark are written over later.
		out := starts[cells+1:]
		cells += bits.OnesCount64(marks)
		for marks != 0 {
			eight := (*[8]uint32)(out)
			out = out[8:]
			eight[0], marks = takeMark(at, marks)
			eight[1], marks = takeMark(at, marks)
			eight[2], marks = takeMark(at, marks)
			eight[3], marks = takeMark(at, marks)
			eight[4], marks = takeMark(at, marks)
			eight[5], marks = takeMark(at, marks)
			eight[6], marks = takeMark(at, marks)
			eight[7], marks = takeMark(at, marks)
		}
		if stop || at-rowStart > longest {
			break
		}
	}
	return rows, unusual&tops == 0
}

// takeMark returns where the cell after the first mark starts, and the other marks.
func takeMark(at int, marks uint64) (start uint32, rest uint64) {
	return uint32(at + 1 + bits.TrailingZeros64(marks)), marks & (marks - 1)
}

// classify returns a bit for each separator in a block, a bit for each quote or
// control character, and a word with a top bit set if it has a space or a byte beyond ASCII.
func classify(block *[blockBytes]byte, separator byte) (separators, rare, odd uint64) {
	pattern := uint64(separator) * ones
	for at := blockBytes - 32; at >= 0; at -= 32 {
		a := wordAt(block[:], at)
		b := wordAt(block[:], at+8)
		c := wordAt(block[:], at+16)
		d := wordAt(block[:], at+24)
		separators = separators<<32 | gather(below(a^pattern, 1)) | gather(below(b^pattern, 1))<<8 |
			gather(below(c^pattern, 1))<<16 | gather(below(d^pattern, 1))<<24
		rare = rare<<32 | gather(quotesAndControls(a)) | gather(quotesAndControls(b))<<8 |
			gather(quotesAndControls(c))<<16 | gather(quotesAndControls(d))<<24
		// The exclusive or turns a space into 0, and taking 1 from that sets its top bit.
		odd |= a | b | c | d | (a ^ ' '*ones - ones) | (b ^ ' '*ones - ones) | (c ^ ' '*ones - ones) | (d ^ ' '*ones - ones)
	}
	return separators, rare, odd
}

// fill adds the cells of the rows that were last indexed to the chunk. It checks no bounds in its loop, because three checks
// for each cell are costly in WebAssembly. Its first lines check them once, and [Decoder.shape] has sized the cells.
func (t *csvTable) fill(c *batch.Chunk, rows int) {
	_ = t.starts[rows*t.width]
	_ = c.Lines[c.Rows+rows-1]
	starts := raw.Cast[byte](t.starts)
	tags := c.Cells.Tags
	spans := c.Cells.Bits
	step := 4 * t.width
	for j, source := range t.sources {
		from := 4 * source
		end := j*c.Stride + c.Rows + rows
		for at := end - rows; at < end; at++ {
			// A cell's start and the next one's are read as one span. The cell ends a byte before the next starts.
			span := *raw.AtAs[uint64](starts, from) - 1<<32
			isFilled := flag(span&math.MaxUint32 != span>>32)
			*raw.At(spans, at) = span
			*raw.At(tags, at) = batch.Field * batch.Tag(isFilled) // An empty cell gets the tag 0, which is Absent.
			from += step
		}
	}
}

// undress takes the quotes, spaces or CR from around a column's cells, if any has them.
func undress(data []byte, tags []batch.Tag, spans []uint64, verbatim bool) {
	// A quote, a space and a CR are all at or below '"', so one pass without a branch rules them out.
	dressed := 0
	for _, span := range spans {
		start, end := batch.Cell{Bits: span}.Range()
		filled := flag(start < end)
		dressed |= filled & (flag(data[start] <= '"') | flag(data[end-filled] <= '"'))
	}
	if dressed == 0 {
		return
	}
	for row, span := range spans {
		start, end := batch.Cell{Bits: span}.Range()
		end -= flag(start < end && data[end-1] == '\r')
		cell := batch.Cell{Tag: batch.Field * batch.Tag(flag(start < end)), Bits: batch.Span(start, end)}
		switch {
		case start == end:
			// The cell is empty.
		case data[start] == '"':
			cell.Bits = batch.Span(start+1, end-1)
		case !verbatim && min(data[start], data[end-1]) <= ' ':
			cell = trimmed(data, start, end)
		}
		tags[row] = cell.Tag
		spans[row] = cell.Bits
	}
}
