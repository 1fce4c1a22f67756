package main

import (
	"maps"
	"slices"
	"strings"
)

const noFuncData = 1<<32 - 1

// pointerFuncData are the maps of pointers in arguments and in locals, and the stack objects.
var pointerFuncData = []int{0, 1, 2}

// deferFuncData says where a frame has its open-coded defers.
const deferFuncData = 4

// stripSymbols zeroes what only tracebacks read: names, files, lines and inlining. Frame sizes and pointer
// maps stay, for the collector and for recover. No record moves, and zeros compress to nothing.
func stripSymbols(m *module) {
	s := m.symbols
	// The runtime tells its own goroutines by this prefix.
	const runtimeName = "runtime."
	clear(s.table(wordNames, 1))
	copy(s.table(wordNames, 1)[1:], runtimeName)
	clear(s.table(wordUnits, 4))
	clear(s.table(wordFiles, 1))

	// The collector takes every word for a possible pointer in the frame of a function that a signal has stopped, and in its caller's.
	stoppedBySignal := m.recordOf(m.named(neverCalled)).id()

	tables := []byte{0}
	offsets := map[string]uint32{"\x00": 0} // An offset of 0 means that there is no table.
	store := func(t pcTable) uint32 {
		pairs := string(t.encode())
		if _, ok := offsets[pairs]; !ok {
			offsets[pairs] = uint32(len(tables))
			tables = append(tables, pairs...)
		}
		return offsets[pairs]
	}
	needed := map[uint32]bool{} // It says, by the offset of each funcdata, whether any function needs it.
	for i := range m.functions {
		f := &m.functions[i]
		r := s.record(i)
		if f.frameSizes == nil {
			f.frameSizes = r.pcTable(fieldFrameSize)
			f.stackMaps = r.pcTable(r.stackMapField())
		}
		// A frame that never moves can do without maps, unless the runtime must know its function by its id.
		isUnmapped := m.isSimple && m.hasFixedStacks && r.id() == 0 && !r.isAssembly()
		if isUnmapped {
			r.setID(stoppedBySignal)
			r.set(fieldArguments, 0)
		}
		if f.isStraight {
			m.shareRecord(f)
		}
		hasMaps := !f.isDropped() && !isUnmapped
		pcDatas := int(r.get(fieldPCDatas))
		for _, field := range []int{fieldName, fieldFrameSize, fieldFile, fieldLine, fieldUnit, fieldStartLine} {
			r.set(field, 0)
		}
		clear(r.bytes[4*fields:][:4*pcDatas])
		if !f.isDropped() {
			r.set(fieldFrameSize, store(f.frameSizes))
			if hasMaps && r.stackMapField() >= 0 {
				r.set(r.stackMapField(), store(f.stackMaps))
			}
			if strings.HasPrefix(f.name, runtimeName) && !f.isStraight {
				r.set(fieldName, 1)
			}
		}
		for k := range r.funcDatas() {
			offset := r.get(fields + pcDatas + k)
			keep := slices.Contains(pointerFuncData, k) && hasMaps || k == deferFuncData && !f.isDropped()
			needed[offset] = needed[offset] || keep
			if !keep {
				r.set(fields+pcDatas+k, noFuncData)
			}
		}
	}
	clear(s.table(wordPCTables, 1))
	copied := copy(s.table(wordPCTables, 1), tables)
	require(copied == len(tables), "the tables to shrink")

	// A funcdata ends where the next begins. The last, whose end is not known, stays.
	delete(needed, noFuncData)
	starts := slices.Sorted(maps.Keys(needed))
	funcData := m.memory[s.word(wordFuncData):]
	for i, start := range starts[:len(starts)-1] {
		if !needed[start] {
			clear(funcData[start:starts[i+1]])
		}
	}
}
