package forest

import (
	"math"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

// placement says which bucket of a group a row's value is in. A slot that a Sparse part leaves out has none.
type placement struct {
	row, group, bucket int32
}

// placer is the scratch memory for placing rows.
type placer struct {
	places  []placement
	numbers []float64
	buckets []int32
	keys    []int64
}

// place returns the placements of some rows, which it numbers from 0.
func (p *placer) place(f *Forest, parts []*column.Column, first, rows int) []placement {
	p.places = p.places[:0]
	next := 0
	offset := 0
	for _, part := range parts {
		start := next
		for next < len(f.groups) && f.groups[next].slot < offset+part.Width {
			next++
		}
		if part.Layout != column.Sparse {
			for g := start; g < next; g++ {
				p.placeDense(f, g, part, first*part.Width+f.groups[g].slot-offset, rows)
			}
		} else if next > start {
			p.placeSparse(f, part, offset, first, rows)
		}
		offset += part.Width
	}
	return p.places
}

// placeDense places one slot, whose first value is at that index of the part.
func (p *placer) placeDense(f *Forest, g int, part *column.Column, at, rows int) {
	numbers := raw.Resize(&p.numbers, rows)
	if part.Kind == column.Float32 {
		gather(numbers, part.F32[at:], part.Width)
	} else {
		gather(numbers, part.F64[at:], part.Width)
	}
	places := p.extend(rows)
	for row, bucket := range p.bucketsOf(f, int32(g), numbers)[:len(places)] {
		places[row] = placement{int32(row), int32(g), bucket}
	}
}

func gather[F Float](dst []float64, src []F, stride int) {
	for i := range dst {
		dst[i] = float64(src[i*stride])
	}
}

// extend returns room for more placements.
func (p *placer) extend(count int) []placement {
	start := len(p.places)
	if start+count > cap(p.places) {
		p.places = append(p.places, make([]placement, count)...)
	}
	p.places = p.places[:start+count]
	return p.places[start:]
}

func (p *placer) placeSparse(f *Forest, part *column.Column, offset, first, rows int) {
	start, rowEnd := part.Row(first)
	_, end := part.Row(first + rows - 1)
	perRow := rowEnd - start
	found := raw.Resize(&p.keys, end-start)
	for i, slot := range part.I64[start:end] {
		found[i] = -1
		if uint64(slot) < uint64(part.Width) {
			found[i] = slot + int64(offset)
		}
	}
	f.slots.FindAll(found, found)

	allOnes := len(part.F32)+len(part.F64) == 0
	row := 0
	for i, number := range found {
		for start+i >= rowEnd {
			row++
			rowEnd += perRow
			if len(part.Splits) > 0 {
				rowEnd = int(part.Splits[first+row+1])
			}
		}
		if number < 0 {
			continue
		}
		g := f.firstGroup[number]
		slot := f.groups[g].slot
		for ; int(g) < len(f.groups) && f.groups[g].slot == slot; g++ {
			bucket := f.oneBuckets[g]
			if !allOnes {
				numbers := raw.Resize(&p.numbers, 1)
				numbers[0] = part.Float(start + i)
				bucket = p.bucketsOf(f, g, numbers)[0]
			}
			p.places = append(p.places, placement{int32(row), g, bucket})
		}
	}
}

// bucketsOf returns the bucket of each number, and may change the numbers.
func (p *placer) bucketsOf(f *Forest, group int32, numbers []float64) []int32 {
	g := &f.groups[group]
	f.clean(numbers, f.ZeroIsMissing && g.categories == nil)
	buckets := raw.Resize(&p.buckets, len(numbers))
	if g.categories == nil {
		search(buckets, numbers, f.limits[group])
	} else {
		f.findCategories(buckets, numbers, g)
	}
	missing := g.missingBucket()
	for i, x := range numbers[:len(buckets)] {
		if x != x {
			buckets[i] = missing
		}
	}
	return buckets
}

// clean turns numbers into those that the source would test, with NaN for the missing ones.
func (f *Forest) clean(numbers []float64, zeroIsMissing bool) {
	if f.Sparse {
		markMissing(numbers, 0)
	}
	if f.Narrow {
		for i, x := range numbers {
			numbers[i] = float64(float32(x))
		}
	}
	if band := f.ZeroBand; band > 0 {
		for i, x := range numbers {
			if x != 0 && math.Abs(x) <= band {
				numbers[i] = 0
			}
		}
	}
	if zeroIsMissing {
		markMissing(numbers, 0)
	}
	for _, missing := range f.Missing {
		markMissing(numbers, missing)
	}
}

func markMissing(numbers []float64, missing float64) {
	for i, x := range numbers {
		if x == missing {
			numbers[i] = column.NaN64()
		}
	}
}

// search counts the limits that each number is past. It halves the range for all the numbers in
// step, so that no comparison waits for another and none is a branch.
func search(counts []int32, numbers, limits []float64) {
	numbers = numbers[:len(counts)]
	if len(counts) == 1 { // One count stays in a register.
		count := int32(0)
		for size := int32(len(limits)) + 1; size > 1; size -= size / 2 {
			count = advance(count, size/2, numbers[0], limits)
		}
		counts[0] = count
		return
	}
	clear(counts)
	for size := int32(len(limits)) + 1; size > 1; size -= size / 2 {
		for i, count := range counts {
			counts[i] = advance(count, size/2, numbers[i], limits)
		}
	}
}

// advance adds a step to a count, if the number is past that many more limits.
func advance(count, step int32, x float64, limits []float64) int32 {
	isPast := bit(x <= *raw.At(limits, count+step-1)) - 1 // This mask is all ones if it is, and else 0.
	return count + step&isPast
}

func (f *Forest) findCategories(buckets []int32, numbers []float64, g *group) {
	other := g.missingBucket() - 1
	for i, x := range numbers {
		buckets[i] = other
		if x < 1<<31 && (x >= 0 || f.Truncate && x > -1) {
			if number := g.categories.Find(int64(x)); number >= 0 {
				buckets[i] = int32(number)
			}
		}
	}
}
