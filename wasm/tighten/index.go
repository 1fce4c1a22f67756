package main

import "slices"

// Go's index of functions, and the first field of each record, only count upwards. gzip can do nothing with that,
// so this file gives all records one size, and has the module write those numbers when it starts.

const (
	keptPCDatas   = 2 // The second is the table of pointer maps.
	keptFuncDatas = 5
	recordBytes   = 4 * (fields + keptPCDatas + keptFuncDatas)
	indexBytes    = 8 // An entry is a function's address and the offset of its record.
)

// computeIndex needs the symbols to have been stripped.
func computeIndex(m *module) {
	count := len(m.functions)
	table := m.symbols.table(wordFunctions, 1)
	firstRecord := (count + 1) * indexBytes
	require(m.symbols.word(wordIndex) == m.symbols.word(wordFunctions), "the index to start the table of functions")
	require(firstRecord+count*recordBytes <= len(table), "room for records of one size")

	packed := make([]byte, firstRecord, len(table))
	firstEntry := m.symbols.record(0).get(fieldEntry)
	step := m.symbols.record(1).get(fieldEntry) - firstEntry
	for i := range count {
		r := m.symbols.record(i)
		entry := firstEntry + uint32(i)*step
		require(r.get(fieldEntry) == entry && le.Uint32(table[i*indexBytes:]) == entry, "functions at even distances")
		packed = appendUniformRecord(packed, r)
	}
	copy(packed[count*indexBytes:], table[count*indexBytes:firstRecord]) // The last entry is where the code ends.
	clear(table)
	copy(table, packed)

	start := m.entryPoint()
	fill := indexFiller{
		counter:     start.addLocal(typeI32),
		count:       int64(count),
		table:       int64(m.symbols.word(wordFunctions)),
		firstRecord: int64(firstRecord),
		firstEntry:  int64(firstEntry),
		step:        int64(step),
	}
	start.body = slices.Concat(fill.code(), start.body)
}

// appendUniformRecord appends a record without its address, and with the same lists after it as every other has.
func appendUniformRecord(dst []byte, r record) []byte {
	pcDatas := int(r.get(fieldPCDatas))
	funcDatas := r.funcDatas()
	dst = append(dst, make([]byte, recordBytes)...)
	uniform := record{bytes: dst[len(dst)-recordBytes:]}
	copy(uniform.bytes, r.bytes[:4*(fields+min(pcDatas, keptPCDatas))])
	uniform.set(fieldEntry, 0)
	uniform.set(fieldPCDatas, keptPCDatas)
	uniform.set(fieldFlags, r.get(fieldFlags)&(1<<funcDatasShift-1)|keptFuncDatas<<funcDatasShift)
	for k := range keptFuncDatas {
		offset := uint32(noFuncData)
		if k < funcDatas {
			offset = r.get(fields + pcDatas + k)
		}
		uniform.set(fields+keptPCDatas+k, offset)
	}
	return dst
}

// entryPoint returns the function that a host calls first. It has no parameter, unlike those that Go compiles.
func (m *module) entryPoint() *function {
	at := slices.IndexFunc(m.functions, func(f function) bool { return f.name == "_rt0_wasm_wasip1_lib" || f.name == "_rt0_wasm_wasip1" })
	require(at >= 0, "an entry point")
	m.functions[at].lacksParameter = true
	return &m.functions[at]
}

// indexFiller writes the loop that fills the index in.
type indexFiller struct {
	counter                   int64 // The local that counts the functions.
	count, table, firstRecord int64
	firstEntry, step          int64
}

func (x indexFiller) code() []instruction {
	// linear gives first + counter*step.
	linear := func(first, step int64) []instruction {
		return []instruction{
			{op: opLocalGet, value: x.counter}, {op: opI32Const, value: step}, {op: opI32Mul},
			{op: opI32Const, value: int64(int32(first))}, {op: opI32Add},
		}
	}
	store := []instruction{{op: opI32Store, extra: []byte{align32}}}
	entry := linear(x.firstEntry, x.step)
	return slices.Concat(
		[]instruction{{op: opLoop, value: noResult}},
		linear(x.table, indexBytes), entry, store, // The index gets the function's address,
		linear(x.table+4, indexBytes), linear(x.firstRecord, recordBytes), store, // and the offset of its record.
		linear(x.table+x.firstRecord, recordBytes), entry, store, // The record gets the address too.
		linear(1, 1),
		[]instruction{{op: opLocalTee, value: x.counter}, {op: opI32Const, value: x.count}, {op: opI32Ne}, {op: opBrIf}, {op: opEnd}},
	)
}
