package collect

// buffer is bytes that only grow or are cut back. It adds blocks instead of moving
// what it holds: a slice that doubled would copy everything again, and leave
// behind garbage that a WebAssembly memory never gives back.
type buffer struct {
	blocks [][]byte
	size   int
}

// A buffer's blocks grow with it, up to the full size.
const (
	smallestBlock = 64
	fullBlock     = 128 << 10
)

// spareBlocks are blocks of the full size that were cut off, for any buffer to take.
// They spare a collector that is filled and cleared in turn from allocating and zeroing.
type spareBlocks [][]byte

// grow adds n consecutive bytes, which hold anything, for the caller to fill.
func (b *buffer) grow(n int, spare *spareBlocks) []byte {
	last := len(b.blocks) - 1
	if last < 0 || n > cap(b.blocks[last])-len(b.blocks[last]) {
		size := max(n, smallestBlock, min(b.size, fullBlock))
		top := len(*spare) - 1
		if size == fullBlock && top >= 0 {
			b.blocks = append(b.blocks, (*spare)[top])
			(*spare)[top] = nil
			*spare = (*spare)[:top]
		} else {
			b.blocks = append(b.blocks, make([]byte, 0, size))
		}
		last++
	}
	start := len(b.blocks[last])
	b.blocks[last] = b.blocks[last][:start+n]
	b.size += n
	return b.blocks[last][start:]
}

// cut shortens the buffer to that size.
func (b *buffer) cut(size int, spare *spareBlocks) {
	for b.size > size {
		last := len(b.blocks) - 1
		block := b.blocks[last]
		if keep := len(block) - (b.size - size); keep > 0 {
			b.blocks[last] = block[:keep]
			b.size = size
			return
		}
		if cap(block) == fullBlock {
			*spare = append(*spare, block[:0])
		}
		b.blocks[last] = nil
		b.blocks = b.blocks[:last]
		b.size -= len(block)
	}
}

// copyToEnd fills the end of dst with all that the buffer holds.
func (b *buffer) copyToEnd(dst []byte) {
	dst = dst[len(dst)-b.size:]
	for _, block := range b.blocks {
		copy(dst, block)
		dst = dst[len(block):]
	}
}
