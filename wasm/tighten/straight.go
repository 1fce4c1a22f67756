package main

import (
	"slices"
	"strings"
)

// To switch goroutines, Go returns from every function and later resumes each one. So each call stores an address of
// its own, and has an entry in a table of jumps and in a table of pointer maps.
//
// A straight function is never resumed, and needs none of that. If a callee asks to unwind, the function runs the other
// goroutines itself, until that callee returns (see waits.go). The collector takes every word of its frame for a possible pointer.

// localEntrySP is Go's stack pointer at a straight function's entry. It takes the place of PC_B.
const localEntrySP = localPC

// straighten needs the stack to be fixed.
func (j *job) straighten() {
	m := j.module
	if !j.function.canBeStraight {
		return
	}
	j.function.isStraight = true
	if m.straightAddress == 0 {
		m.straightAddress = j.function.address
		m.named(neverCalled).setBody(waitForReturn())
	}
	findFrame := []instruction{
		{op: opGlobalGet, value: globalSP}, {op: opLocalTee, value: localEntrySP},
		{op: opI32Const, value: j.frameBytes()}, {op: opI32Sub}, {op: opLocalSet, value: localSP},
	}
	stackCheck := j.entry[slices.IndexFunc(j.entry, func(in instruction) bool { return in.is(opLocalSet, localSP) })+1:]
	j.entry = slices.Concat(findFrame, stackCheck)
	spare := j.function.addLocal(typeI32)
	for i := range j.nodes {
		n := &j.nodes[i]
		n.resumes = false
		renameLocal(n.code, localPC, spare) // An indirect call keeps its callee there for a moment.
		n.code = withNarrowSums(j.fromEntrySP(withoutReturnAddresses(n.code)))
	}
	j.storeReturnAddress()
	for i := range j.nodes {
		j.nodes[i].code = m.withWaits(j.nodes[i].code)
	}
}

func renameLocal(code []instruction, from, to int64) {
	for i, in := range code {
		if isLocal(in.op) && in.value == from {
			code[i].value = to
		}
	}
}

// withoutReturnAddresses drops the stores to the slot that the pinned stack pointer points at.
func withoutReturnAddresses(code []instruction) (out []instruction) {
	for i := 0; i < len(code); i++ {
		rest := code[i:]
		storesConstant := startsWith(rest, opLocalGet, opI64Const, opI64Store) || startsWith(rest, opLocalGet, opI32Const, opI32Store16)
		if storesConstant && rest[0].value == localSP && rest[2].value == 0 {
			i += 2
		} else {
			out = append(out, code[i])
		}
	}
	return out
}

// storeReturnAddress gives all of a function's calls one address, which is its frame's size in the record that all straight functions share.
func (j *job) storeReturnAddress() {
	store := []instruction{
		getSP, {op: opLocalGet, value: localEntrySP}, getSP, {op: opI32Sub},
		{op: opI32Const, value: j.module.straightAddress}, {op: opI32Add}, {op: opExtend},
		{op: opI64Store, extra: []byte{align64}},
	}
	isLeaf := j.isLeaf()
	for i := range j.nodes {
		var code []instruction
		for _, in := range j.nodes[i].code {
			if isLeaf && isCall(in) {
				code = append(code, store...) // A leaf needs it only on its way to a panic.
			}
			code = append(code, in)
			if !isLeaf && strings.Contains(j.module.calleeName(in), "gcWriteBarrier") {
				code = append(code, store...) // A barrier may store an address of its own.
			}
		}
		j.nodes[i].code = code
	}
	if !isLeaf {
		j.entry = append(j.entry, store...)
	}
}

// fromEntrySP finds arguments and results from the stack pointer at the entry. Their offsets
// are then the same whatever the frame's size, and so compress.
func (j *job) fromEntrySP(code []instruction) []instruction {
	accesses := accessesOf(code)
	for i := range code {
		if !code[i].is(opLocalGet, localSP) {
			continue
		}
		offsetAt, isAddress := accesses[i]
		switch {
		case isAddress:
		case startsWith(code[i+1:], opExtend, opI64Const, opI64Add):
			offsetAt = i + 2
		case startsWith(code[i+1:], opI32Const, opI32Add):
			offsetAt = i + 1
		default:
			continue
		}
		if code[offsetAt].value > j.frameBytes() {
			code[offsetAt].value -= j.frameBytes()
			code[i].value = localEntrySP
		}
	}
	return code
}

// withNarrowSums adds to a stack pointer in 32 bits where the sum is then cut to those.
func withNarrowSums(code []instruction) (out []instruction) {
	for i := 0; i < len(code); i++ {
		if startsWith(code[i:], opExtend, opI64Const, opI64Add, opWrap) {
			out = append(out, instruction{op: opI32Const, value: int64(int32(code[i+1].value))}, instruction{op: opI32Add})
			i += 3
		} else {
			out = append(out, code[i])
		}
	}
	return out
}

// shareRecord makes one straight function's record stand for them all. An address in it is the size of a frame.
func (m *module) shareRecord(f *function) {
	if f.address != m.straightAddress {
		f.frameSizes = pcTable{}
		return
	}
	f.frameSizes = make(pcTable, 1<<addressBits)
	for pc := range f.frameSizes {
		f.frameSizes[pc] = int32(pc/slotBytes*slotBytes - slotBytes)
	}
}
