package keras

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"strings"
)

// hdf5 reads the little of HDF5 that Keras's weights use: the format's first version, with 8-byte addresses,
// groups as B-trees of symbol tables, and contiguous floats.
type hdf5 struct {
	data  []byte
	steps int // How many steps are left. This ends a walk that a damaged file leads in circles.
}

var errWeights = errors.New("its weights are missing, damaged, or in a form that Keras does not write")

// The messages of an object's header that are read.
const (
	datatypeMessage     = 0x03
	layoutMessage       = 0x08
	continuationMessage = 0x10
	symbolTableMessage  = 0x11
)

// readFloats returns the float32 dataset at a path such as "layers/normalization/vars/0".
func readFloats(data []byte, path string) (floats []float32, err error) {
	const signature, rootAddress, float, contiguous = "\x89HDF\r\n\x1a\n\x00\x00\x00\x00\x00\x08\x08", 64, 1, "\x03\x01"
	f := &hdf5{data: data, steps: 100_000}
	if !bytes.HasPrefix(data, []byte(signature)) {
		return nil, errWeights
	}
	object := number(data, rootAddress, 8)
	for name := range strings.SplitSeq(path, "/") {
		group := f.message(object, symbolTableMessage)
		heap := f.from(number(group, 8, 8))
		object = f.find(number(group, 0, 8), f.from(number(heap, 24, 8)), name+"\x00")
		if object == 0 {
			return nil, errWeights
		}
	}
	datatype := f.message(object, datatypeMessage)
	layout := f.message(object, layoutMessage)
	values := f.from(number(layout, 2, 8))
	size := number(layout, 10, 8)
	if number(datatype, 0, 2)&0x010f != float || number(datatype, 4, 4) != 4 || !bytes.HasPrefix(layout, []byte(contiguous)) || size > uint64(len(values)) {
		return nil, errWeights
	}
	for at := uint64(0); at+4 <= size; at += 4 {
		floats = append(floats, math.Float32frombits(binary.LittleEndian.Uint32(values[at:])))
	}
	return floats, nil
}

// tail returns the bytes from an offset on, of which there are none past the end.
func tail(data []byte, at uint64) []byte { return data[min(at, uint64(len(data))):] }

// number reads an unsigned one, as if zeros followed the data.
func number(data []byte, at uint64, size int) uint64 {
	var word [8]byte
	copy(word[:size], tail(data, at))
	return binary.LittleEndian.Uint64(word[:])
}

func (f *hdf5) from(address uint64) []byte { return tail(f.data, address) }

func (f *hdf5) step() bool {
	f.steps--
	return f.steps > 0
}

// message returns the first of that type in an object's header, or nil.
func (f *hdf5) message(object, wanted uint64) []byte {
	cut := func(data []byte, size uint64) []byte { return data[:min(size, uint64(len(data)))] }
	header := f.from(object)
	for blocks := [][]byte{cut(tail(header, 16), number(header, 8, 4))}; len(blocks) > 0; blocks = blocks[1:] {
		for block := blocks[0]; len(block) >= 8 && f.step(); {
			kind := number(block, 0, 2)
			body := cut(block[8:], number(block, 2, 2))
			if kind == wanted {
				return body
			}
			block = block[8+len(body):]
			if kind == continuationMessage {
				blocks = append(blocks, cut(f.from(number(body, 0, 8)), number(body, 8, 8)))
			}
		}
	}
	return nil
}

// find returns the address of the object with that name under a node of a group's tree, or 0.
func (f *hdf5) find(address uint64, names []byte, name string) uint64 {
	node := f.from(address)
	for i := uint64(0); i < number(node, 6, 2) && f.step(); i++ {
		entry := tail(node, 8+40*i)
		switch {
		case bytes.HasPrefix(node, []byte("TREE")):
			if object := f.find(number(node, 32+16*i, 8), names, name); object != 0 {
				return object
			}
		case bytes.HasPrefix(tail(names, number(entry, 0, 8)), []byte(name)):
			return number(entry, 8, 8)
		}
	}
	return 0
}
