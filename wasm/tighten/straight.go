package main

import (
	"slices"
	"strings"
)

// To switch goroutines, Go returns from every function and later resumes each one. So each call stores an address of
// its own, and has an entry in a table of jumps and in a table of pointer maps.
//
// The module has one goroutine outside the runtime, which allows a cheaper way. A straight function is never resumed:
// if a callee asks to unwind, the function runs the other goroutines itself, until that callee returns (see scheduler.go).
// Its stack never moves, and the collector takes every word of its frame for a possible pointer.

// localEntrySP is Go's stack pointer at a straight function's entry. It takes the place of PC_B.
const localEntrySP = localPC

const (
	// guardBytes is how much stack a straight function leaves for callees that do not check it.
	guardBytes = 2048
	// smallLeafBytes is the largest frame that fits in what every caller leaves.
	smallLeafBytes = 512
)

// canBeStraight leaves out the functions that recover needs: it resumes one that defers, and must tell a wrapper by its record.
func (j *job) canBeStraight() bool {
	isSpecial := j.record.id() != 0 || j.record.get(fieldDeferReturn) != 0 || j.hasTailCall()
	return j.module.hasOneGoroutine && !j.function.isRuntime() && !isSpecial && j.frameBytes() < 1<<addressBits
}

// hasTailCall reports whether the function leaves its own caller to another function, which may ask to unwind.
func (j *job) hasTailCall() bool {
	for _, n := range j.nodes {
		for i, in := range n.code {
			isPanic := in.op == opCall && neverReturns(j.module.callee(in))
			if isCall(in) && !isPanic && startsWith(n.code[i+1:], opReturn) {
				return true
			}
		}
	}
	return false
}

// frameBytes returns the distance from the pinned stack pointer to the one at the function's entry.
func (j *job) frameBytes() int64 { return j.record.frameSize() + slotBytes }

// straighten needs the frame to be pinned.
func (j *job) straighten() {
	if !j.canBeStraight() {
		return
	}
	m := j.module
	j.function.isStraight = true
	if m.straightAddress == 0 {
		m.straightAddress = j.function.address
	}
	j.nodes[0].code = m.withoutStackCheck(j.nodes[0].code)

	spare := j.function.addLocal(typeI32)
	isLeaf := true
	for i := range j.nodes {
		n := &j.nodes[i]
		n.resumes = false
		renameLocal(n.code, localPC, spare) // An indirect call keeps its callee there for a moment.
		n.code = j.fromEntrySP(withoutReturnAddresses(n.code))
		var waits bool
		n.code, waits = m.withWaits(n.code)
		isLeaf = isLeaf && !waits
	}

	// Every straight function has one address for its frame's size, in the record that they share.
	returnAddress := []instruction{
		getSP, {op: opLocalGet, value: localEntrySP}, getSP, {op: opI32Sub},
		{op: opI32Const, value: m.straightAddress}, {op: opI32Add}, {op: opExtend},
		{op: opI64Store, extra: []byte{align64}},
	}
	j.entry = []instruction{
		{op: opGlobalGet, value: globalSP}, {op: opLocalTee, value: localEntrySP},
		{op: opI32Const, value: j.frameBytes()}, {op: opI32Sub}, {op: opLocalSet, value: localSP},
	}
	if !isLeaf || j.frameBytes() > smallLeafBytes {
		j.entry = append(j.entry, trapOnOverflow...)
	}
	if !isLeaf {
		j.entry = append(j.entry, returnAddress...)
		return
	}
	for i := range j.nodes {
		n := &j.nodes[i]
		if slices.ContainsFunc(n.code, isCall) {
			n.code = slices.Concat(returnAddress, n.code) // A leaf calls only to panic, or to do arithmetic.
		}
	}
}

// trapOnOverflow stands for Go's check of the stack, which would move it.
var trapOnOverflow = slices.Concat(
	[]instruction{getSP},
	stackBottom,
	[]instruction{
		{op: opI32Const, value: guardBytes}, {op: opI32Add}, {op: opI32LtU},
		{op: opIf, value: noResult}, {op: opUnreachable}, {op: opEnd},
	},
)

// withoutStackCheck returns the first node's code from after the block that calls morestack, if it has one.
func (m *module) withoutStackCheck(code []instruction) []instruction {
	call := slices.IndexFunc(code, func(in instruction) bool {
		return in.op == opCall && m.callee(in) != nil && strings.HasPrefix(m.callee(in).name, "runtime.morestack")
	})
	if call < 0 {
		return code
	}
	rest := code[call+1:]
	require(startsWithUnwind(rest) && rest[len(unwind)].op == opEnd, "morestack to end the check of the stack")
	return rest[len(unwind)+1:]
}

func renameLocal(code []instruction, from, to int64) {
	for i, in := range code {
		if in.op >= opLocalGet && in.op <= opLocalTee && in.value == from {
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

// shareRecord makes one straight function's record stand for them all. An address in it is the size of a frame.
func (m *module) shareRecord(f *function, r record) {
	clear(r.bytes[4*fieldArguments:][:4])
	if f.address != m.straightAddress {
		f.frameSizes = pcTable{}
		return
	}
	// The collector reads without a map the frame of a function that a signal has stopped, and that of its caller.
	r.setID(m.recordOf(m.named(neverCalled)).id())
	f.frameSizes = make(pcTable, 1<<addressBits)
	for pc := range f.frameSizes {
		f.frameSizes[pc] = int32(pc/slotBytes*slotBytes - slotBytes)
	}
}
