package main

import "slices"

// Go saves its registers in the frame around every call. A straight function keeps its locals across calls, so a slot
// that nothing else can reach becomes a local too. One that may hold a pointer is still written, for the collector.

// mostLocals is how many a [localSet] has room for.
const mostLocals = 128

func (j *job) promoteSlots() {
	if !j.function.canBeStraight {
		return
	}
	locals := map[int64]int64{}
	for _, slot := range j.privateSlots() {
		if j.function.localCount() < mostLocals {
			locals[slot] = j.function.addLocal(typeI64)
		}
	}
	firstPointer := j.frameBytes() - slotBytes*j.module.pointerSlots(j.record)
	for i := range j.nodes {
		code := j.nodes[i].code
		replaced := map[int][]instruction{}
		for address, at := range frameAccesses(code) {
			access := code[at]
			local, isPrivate := locals[access.value]
			switch {
			case !isPrivate:
			case access.op == opI64Store && access.value >= firstPointer:
				replaced[at] = []instruction{{op: opLocalTee, value: local}, access}
			case access.op == opI64Store:
				replaced[address] = nil
				replaced[at] = []instruction{{op: opLocalSet, value: local}}
			case access.op == opI32Load:
				replaced[address] = []instruction{{op: opLocalGet, value: local}}
				replaced[at] = []instruction{{op: opWrap}}
			default:
				replaced[address] = []instruction{{op: opLocalGet, value: local}}
				replaced[at] = nil
			}
		}
		j.nodes[i].code = replaceAll(code, replaced)
	}
}

func replaceAll(code []instruction, replaced map[int][]instruction) (out []instruction) {
	for i, in := range code {
		if with, isReplaced := replaced[i]; isReplaced {
			out = append(out, with...)
		} else {
			out = append(out, in)
		}
	}
	return out
}

// frameAccesses is [accessesOf] for the addresses that are the pinned stack pointer itself.
func frameAccesses(code []instruction) map[int]int {
	accesses := accessesOf(code)
	for address := range accesses {
		if address < 0 || !code[address].is(opLocalGet, localSP) {
			delete(accesses, address)
		}
	}
	return accesses
}

// pointerSlots returns how many slots at the top of a frame its maps cover. Go puts all that has a pointer there.
func (m *module) pointerSlots(r record) int64 {
	const localsMaps = 1
	if r.funcDatas() <= localsMaps {
		return 0
	}
	offset := r.get(fields + int(r.get(fieldPCDatas)) + localsMaps)
	if offset == noFuncData {
		return 0
	}
	return int64(le.Uint32(m.memory[m.symbols.word(wordFuncData)+int(offset)+4:])) // The number of maps comes first.
}

// privateSlots returns, in order, the offsets of the slots that the function alone reads and writes, and only whole.
func (j *job) privateSlots() (slots []int64) {
	first := j.endOfOutgoing()
	end := j.frameBytes()
	shared := map[int64]bool{}
	share := func(offset, bytes int64) {
		for at := offset / slotBytes * slotBytes; at < offset+bytes; at += slotBytes {
			shared[at] = true
		}
	}
	for _, n := range j.nodes {
		accesses := frameAccesses(n.code)
		copied := copiedRanges(n.code)
		for i, in := range n.code {
			if !in.is(opLocalGet, localSP) {
				continue
			}
			at, isDirect := accesses[i]
			offset, _ := frameAddress(n.code[i:])
			switch {
			case isDirect && isWholeSlot(n.code[at]):
				slots = append(slots, n.code[at].value)
			case isDirect:
				share(n.code[at].value, 1<<n.code[at].extra[0])
			case copied[i] > 0:
				share(offset, copied[i])
			case !setsGoSP(n.code[i+1:]):
				end = min(end, offset) // A pointer may reach this slot, and any above.
			}
		}
	}
	slices.Sort(slots)
	return slices.DeleteFunc(slices.Compact(slots), func(slot int64) bool { return slot < first || slot+slotBytes > end || shared[slot] })
}

func isWholeSlot(access instruction) bool {
	return access.value%slotBytes == 0 && (access.op == opI64Store || access.op == opI64Load || access.op == opI32Load)
}

// endOfOutgoing returns where the arguments and results of the function's callees end. Those of an indirect call may have any size.
func (j *job) endOfOutgoing() int64 {
	end := int64(slotBytes)
	for _, n := range j.nodes {
		for _, in := range n.code {
			if in.op == opCallIndirect || in.op == opCall && j.module.callee(in) == nil {
				return j.frameBytes()
			}
			if in.op == opCall {
				end = max(end, slotBytes+int64(j.module.recordOf(j.module.callee(in)).get(fieldArguments)))
			}
		}
	}
	return end
}

// frameAddress reads the pinned stack pointer at the start of some code, and what is added to it. It returns that, and the length of it all.
func frameAddress(code []instruction) (offset int64, length int) {
	switch {
	case startsWith(code[1:], opExtend, opI64Const, opI64Add, opWrap):
		return code[2].value, 5
	case startsWith(code[1:], opExtend, opI64Const, opI64Add):
		return code[2].value, 4
	case startsWith(code[1:], opI32Const, opI32Add):
		return code[1].value, 3
	}
	return 0, 1
}

// copiedRanges finds the addresses in the frame that serve only to copy or fill a constant number of bytes. It maps the start of each to that number.
func copiedRanges(code []instruction) map[int]int64 {
	ranges := map[int]int64{}
	for i, in := range code {
		isBulk := in.op == opMiscPrefix && (in.extra[0] == memoryCopy || in.extra[0] == memoryFill)
		if !isBulk || code[i-1].op != opI32Const {
			continue
		}
		for operand, end := 0, i-1; operand < 2 && end > 0; operand++ {
			start := startOfValue(code, end)
			if start >= 0 && code[start].is(opLocalGet, localSP) {
				if _, length := frameAddress(code[start:]); start+length == end {
					ranges[start] = code[i-1].value
				}
			}
			end = start
		}
	}
	return ranges
}
