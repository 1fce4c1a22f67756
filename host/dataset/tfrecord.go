package dataset

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/zlib"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/raw"
)

// A TFRecord is a 64-bit length, its checksum, that many bytes, and their checksum.
const recordHeaderBytes, checksumBytes = 12, 4

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(data []byte) uint32 {
	return bits.RotateLeft32(crc32.Checksum(data, castagnoli), -15) + 0xa282ead8
}

func isRecordHeader(head []byte) bool {
	return len(head) >= recordHeaderBytes && checksum(head[:8]) == binary.LittleEndian.Uint32(head[8:])
}

// isZlibTFRecord reports whether a file is TFRecord with TensorFlow's ZLIB compression. Text can
// start with zlib's two bytes too, so it takes a record's header, or a whole empty stream, to tell.
func isZlibTFRecord(in *bufio.Reader) bool {
	const deflateWith32KiBWindow = 'x'
	first, _ := in.Peek(1)
	if len(first) == 0 || first[0] != deflateWith32KiBWindow {
		return false
	}
	start, _ := in.Peek(4096)
	inflated, err := zlib.NewReader(bytes.NewReader(start))
	if err != nil {
		return false
	}
	head := make([]byte, recordHeaderBytes)
	_, err = io.ReadFull(inflated, head)
	return errors.Is(err, io.EOF) || isRecordHeader(head)
}

// recordReader checks TFRecords and frames them as [core.Examples].
type recordReader struct {
	file    *input
	in      io.Reader
	options *Options

	header       [recordHeaderBytes]byte
	rows, offset int64
	ended        bool
}

func (r *recordReader) next() (*Block, error) {
	if r.ended {
		return nil, io.EOF
	}
	o := r.options
	block := &Block{
		Data:     raw.Uncleared(r.file.bufferSize(o.BlockBytes + o.BlockBytes/16)),
		Decode:   core.TextOptions{Format: core.Examples, FirstLine: int(r.rows) + 1, Limits: o.Decode.Limits},
		FirstRow: r.rows,
	}
	for !r.ended && len(block.Data) < o.BlockBytes && r.rows-block.FirstRow < int64(o.BlockRows) {
		var err error
		block.Data, err = r.appendRecord(block.Data)
		if err != nil {
			return nil, err
		}
	}
	if len(block.Data) == 0 && r.rows > 0 {
		return nil, io.EOF
	}
	return block, nil
}

func (r *recordReader) appendRecord(data []byte) ([]byte, error) {
	_, err := io.ReadFull(r.in, r.header[:])
	size := binary.LittleEndian.Uint64(r.header[:])
	longest := r.options.Decode.Limits.RecordBytes
	switch {
	case errors.Is(err, io.EOF):
		r.ended = true
		return data, nil
	case err != nil:
		return nil, r.damaged(err)
	case !isRecordHeader(r.header[:]):
		return nil, r.damaged(errors.New("its length does not match its checksum"))
	case size > uint64(longest):
		return nil, fault.Exceeded("recordBytes", longest, "record %d has %d bytes", r.rows+1, size)
	}
	data = slices.Grow(binary.LittleEndian.AppendUint32(data, uint32(size)), int(size)+checksumBytes)
	body := data[len(data):][:size+checksumBytes]
	if _, err := io.ReadFull(r.in, body); err != nil {
		return nil, r.damaged(err)
	}
	if checksum(body[:size]) != binary.LittleEndian.Uint32(body[size:]) {
		return nil, r.damaged(errors.New("its contents do not match their checksum"))
	}
	r.rows++
	r.offset += int64(recordHeaderBytes + len(body))
	return data[:len(data)+int(size)], nil
}

func (r *recordReader) damaged(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fault.New(fault.Data, "record %d, at byte %d, is cut short", r.rows+1, r.offset)
	}
	return fault.New(fault.Data, "record %d, at byte %d, is damaged: %v", r.rows+1, r.offset, err)
}
