package cdata

import (
	"slices"
	"unsafe"

	"github.com/skewless/skewless/core/batch"
)

// view is a string of the types "vu" and "vz", which polars uses for all text. A long one
// lies in one of the array's heaps. A short one is held in the view's last twelve bytes.
type view struct {
	size         uint32
	head         [4]byte
	heap, offset uint32
}

const (
	longestInline = 12
	// block is how many bytes are copied of each string, whatever its size.
	block = 32
)

// noHeap stands in for the heap of an array that has only short strings.
var noHeap [block]byte

// heapSizes returns the last buffer of an array of views. The heaps lie between the views and that.
func (v Values) heapSizes() []int64 {
	last := int(v.Array.bufferCount) - 1
	return span[int64](v.buffer(last), 0, last-2)
}

func (v Values) viewedText(i int) []byte {
	w := &elements[view](v, i, i+1)[0]
	if w.size <= longestInline {
		return unsafe.Slice(&w.head[0], w.size)
	}
	heap := span[byte](v.buffer(2+int(w.heap)), 0, int(v.heapSizes()[w.heap]))
	return heap[w.offset:][:w.size]
}

// gatherViews copies a range of strings into one text.
func (r *Reader) gatherViews(s *batch.Source, v Values, start, end int) {
	r.heaps = r.heaps[:0]
	for i, size := range v.heapSizes() {
		r.heaps = append(r.heaps, span[byte](v.buffer(2+i), 0, int(size)))
	}
	r.heaps = append(r.heaps, noHeap[:])

	views := elements[view](v, start, end)
	// A block that starts in one of the array's last two views would end past it.
	roomy := max(0, min(len(views), v.Len()-2-start))
	offsets := resize(&r.offsets, len(views)+1)
	offsets[0] = 0
	text := resize(&r.text, (len(views)+1)*block)
	size := 0
	for i := 0; ; i++ {
		if i < roomy {
			i += copyInline(text, offsets[i:], views[i:roomy])
			i += copyBlocks(text, offsets[i:], views[i:roomy], r.heaps)
			size = int(offsets[i])
		}
		if i == len(views) {
			break
		}
		if s.Valid.Get(i) { // the view of a null may point anywhere
			one := v.viewedText(start + i)
			room := len(one) + (len(views)-i)*block
			requireSmall(size + room)
			text = slices.Grow(text[:size], room)[:size+room]
			size += copy(text[size:], one)
		}
		offsets[i+1] = int32(size)
	}
	r.text = text
	setText(s, offsets, text[:size+slack])
}

// copyInline is [copyBlocks] for a column of short strings, such as codes. It stops at the first long one.
// Inside its caller, its loop would run out of registers.
//
//go:noinline
func copyInline(text []byte, offsets []int32, views []view) int {
	end := offsets[0]
	ends := offsets[1:][:len(views)]
	to := unsafe.Pointer(unsafe.SliceData(text))
	for i := range views {
		w := &views[i]
		size := w.size
		if size > longestInline {
			return i
		}
		*(*[block / 2]byte)(unsafe.Add(to, end)) = *(*[block / 2]byte)(unsafe.Pointer(&w.head))
		end += int32(size)
		ends[i] = end
	}
	return len(views)
}

// copyBlocks copies strings to the text from offsets[0] on, and notes where each ends. It stops at one that is longer
// than a block or too near its heap's end, and returns how many it copied. The text must have a block of room for
// each, and two more views must follow the last.
//
// Short and long strings alternate unpredictably, so a mask chooses between them where a branch would be three times slower.
func copyBlocks(text []byte, offsets []int32, views []view, heaps [][]byte) int {
	end := offsets[0]
	ends := offsets[1:][:len(views)]
	to := unsafe.Pointer(unsafe.SliceData(text))
	for i := range views {
		w := &views[i]
		isLong := uintptr((longestInline - int64(w.size)) >> 63) // all ones, or all zeros
		index := uintptr(w.heap) & isLong
		offset := uintptr(w.offset) & isLong
		if w.size > block || index >= uintptr(len(heaps)) || offset+block > uintptr(len(heaps[index])) {
			return i
		}
		inline := unsafe.Pointer(&w.head)
		distance := uintptr(unsafe.Pointer(unsafe.SliceData(heaps[index]))) + offset - uintptr(inline)
		from := (*[2][block / 2]byte)(unsafe.Add(inline, distance&isLong))
		into := (*[2][block / 2]byte)(unsafe.Add(to, end))
		into[0] = from[0] // the compiler moves sixteen bytes in one instruction, but calls a function for more
		into[1] = from[1]
		end += int32(w.size)
		ends[i] = end
	}
	return len(views)
}
