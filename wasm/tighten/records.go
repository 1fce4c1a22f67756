package main

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// Go's runtime keeps a record of each function. This file finds and reads them.

// The words of runtime.moduledata, where each table is a slice: an address, a length and a capacity.
const (
	wordNames     = 1
	wordUnits     = 4
	wordFiles     = 7
	wordPCTables  = 10
	wordFunctions = 13
	wordIndex     = 16
	wordBuckets   = 19
	wordTypes     = 37
	wordTypesEnd  = 39
	wordFuncData  = 43
)

// The 32-bit fields of runtime._func. The offsets of its pcdata, then of its funcdata, follow.
const (
	fieldEntry       = 0
	fieldName        = 1
	fieldArguments   = 2
	fieldDeferReturn = 3
	fieldFrameSize   = 4
	fieldFile        = 5
	fieldLine        = 6
	fieldPCDatas     = 7
	fieldUnit        = 8
	fieldStartLine   = 9
	fieldFlags       = 10 // Its bytes are the function's id, its flags, nothing, and the count of its funcdata.
	fields           = 11
)

// These are places within fieldFlags.
const (
	flagAssembly   = 4 << 8
	funcDatasShift = 24
)

var le = binary.LittleEndian

// symbols is runtime.moduledata.
type symbols struct {
	memory []byte
	at     int
}

// findSymbols looks for the header of the tables, then for the words that point to it.
func findSymbols(m *module) symbols {
	header := bytes.Index(m.memory, []byte("\xf1\xff\xff\xff\x00\x00\x01\x08"))
	require(header >= 0, "Go's table of functions")
	// The module data starts with the addresses of the header and of the names, whose offset the header has.
	const namesOffsetAt = 32
	names := uint64(header) + le.Uint64(m.memory[header+namesOffsetAt:])
	firstWords := le.AppendUint64(nil, uint64(header))
	firstWords = le.AppendUint64(firstWords, names)
	s := symbols{memory: m.memory, at: bytes.Index(m.memory, firstWords)}
	require(s.at >= 0 && s.word(wordIndex+1) == len(m.functions)+1, "Go's module data, with a record of each function")
	return s
}

func (s symbols) word(i int) int { return int(le.Uint64(s.memory[s.at+8*i:])) }

func (s symbols) table(word, entrySize int) []byte {
	return s.memory[s.word(word):][:entrySize*s.word(word+1)]
}

// record is one runtime._func.
type record struct{ bytes, pcTables []byte }

func (s symbols) record(function int) record {
	entry := s.table(wordIndex, indexBytes)[indexBytes*function:]
	offset := le.Uint32(entry[4:])
	return record{bytes: s.table(wordFunctions, 1)[offset:], pcTables: s.table(wordPCTables, 1)}
}

func (r record) get(field int) uint32        { return le.Uint32(r.bytes[4*field:]) }
func (r record) set(field int, value uint32) { le.PutUint32(r.bytes[4*field:], value) }
func (r record) isAssembly() bool            { return r.get(fieldFlags)&flagAssembly != 0 }
func (r record) funcDatas() int              { return int(r.get(fieldFlags) >> funcDatasShift) }

// id is 0 unless the runtime treats the function in some special way.
func (r record) id() byte      { return r.bytes[4*fieldFlags] }
func (r record) setID(id byte) { r.bytes[4*fieldFlags] = id }

func (r record) frameSize() int64 { return int64(slices.Max(append(r.pcTable(fieldFrameSize), 0))) }

// stackMapField returns the field that has the table of indexes of pointer maps, or -1.
func (r record) stackMapField() int {
	if r.get(fieldPCDatas) < 2 {
		return -1
	}
	return fields + 1
}

// pcTable has a value for each address of a function.
type pcTable []int32

func (t pcTable) at(pc int64) int32 {
	if pc >= int64(len(t)) {
		return -1
	}
	return t[pc]
}

// pcTable reads pairs of a change of value and a count of addresses, up to a change of 0 that is not the first.
func (r record) pcTable(field int) (t pcTable) {
	if field < 0 || r.get(field) == 0 {
		return nil
	}
	pairs := reader{r.pcTables[r.get(field):]}
	value := int32(-1)
	for pair := 0; ; pair++ {
		change := uint32(pairs.unsigned())
		if change == 0 && pair > 0 {
			return t
		}
		value += int32(change>>1) ^ -int32(change&1) // Zigzag coding keeps the sign in the lowest bit.
		for range pairs.unsigned() {
			t = append(t, value)
		}
	}
}

// encode is the inverse of [record.pcTable].
func (t pcTable) encode() (pairs []byte) {
	start := 0
	previous := int32(-1)
	for start < len(t) {
		end := start
		for end < len(t) && t[end] == t[start] {
			end++
		}
		pairs = binary.AppendVarint(pairs, int64(t[start]-previous))
		pairs = binary.AppendUvarint(pairs, uint64(end-start))
		previous = t[start]
		start = end
	}
	return append(pairs, 0)
}
