package host

import (
	"math/bits"
	"sync"

	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/skewless/skewless/internal/raw"
)

// smallestRecycled is the size below which a buffer is quicker to make than to keep track of.
const smallestRecycled = 4 << 10

// recycled holds the buffers of released records, by the number of bits in their capacity.
// The garbage collector takes those that no call comes for.
var recycled [bits.UintSize]sync.Pool

// newBuffer returns an empty slice with room for that many bytes, each of which must be written before it is read.
func newBuffer(size int) []byte {
	if size >= smallestRecycled {
		buffer, ok := recycled[bits.Len(uint(size))].Get().(*[]byte)
		if ok && cap(*buffer) >= size {
			return (*buffer)[:0]
		}
	}
	return raw.Uncleared(max(size, 16)) // A smaller one might not be aligned.
}

// recycle keeps a buffer that nothing else refers to, for a later call.
func recycle(buffer []byte) {
	if cap(buffer) >= smallestRecycled {
		recycled[bits.Len(uint(cap(buffer)))].Put(&buffer)
	}
}

// recycler is how Arrow says that the last array that used a buffer has been released.
type recycler struct{ memory.GoAllocator }

func (*recycler) Free(buffer []byte) { recycle(buffer) }
