package main

import "slices"

// Go moves the stack pointer, in a local and a global, around every call, and reads it back afterwards in case the
// stack has moved. With shrinking off, it moves only in morestack, which unwinds every function. So the local can
// stay at one place, the slot of a callee's return address, and the global is set only for a call or a return.

// slotBytes is the size of a slot of Go's stack, such as that of a return address.
const slotBytes = 8

// pinFrame makes the local stack pointer a constant of the function.
func (g *graph) pinFrame(f *function, r record) {
	frame := r.frameSize()
	resumes := slices.ContainsFunc(g.nodes[1:], func(n node) bool { return n.resumes })
	for i := range g.nodes {
		p := pinner{address: f.address, above: slotBytes, shortAddresses: resumes && frame > 0}
		if i == 0 {
			p.above += frame
		}
		g.nodes[i].code = p.rewrite(g.nodes[i].code)
	}
	g.entry = []instruction{{op: opGlobalGet, value: globalSP}, {op: opI32Const, value: frame + slotBytes}}
	if resumes && frame > 0 {
		// A function that is resumed has its frame already, so it moves down by one slot alone.
		g.entry = slices.Insert(g.entry, 1, instruction{op: opI32Const, value: slotBytes})
		g.entry = append(g.entry, instruction{op: opLocalGet, value: localPC}, instruction{op: opSelect})
	}
	g.entry = append(g.entry, instruction{op: opI32Sub}, instruction{op: opLocalSet, value: localSP})
}

// pinner rewrites one node.
type pinner struct {
	out     []instruction
	address int64 // This is the function's address.
	above   int64 // This is how far Go's stack pointer is above the local.
	pushed  bool  // It says that a return address has been pushed for the next call.

	// The slot is given the function's address once, and each call then stores only its low 16 bits.
	// Those are the same in every function, and so compress.
	shortAddresses bool
}

var getSP = instruction{op: opLocalGet, value: localSP}

func (p *pinner) rewrite(code []instruction) []instruction {
	code = splitReloads(code)
	accesses := accessesOf(code)
	var atBlocks []int64 // It holds what p.above was at the start of each open block.
	for i := 0; i < len(code); i++ {
		in := code[i]
		switch {
		case in.is(opLocalGet, localSP):
			i += p.use(code, i, accesses)
			continue
		case in.is(opGlobalGet, globalSP):
			require(code[i+1].is(opLocalSet, localSP), "the stack pointer to be read only after a call")
			i++
			if p.pushed {
				p.above += slotBytes
				p.pushed = false
			} else {
				p.fillSlot() // A write barrier is given no return address, but may store one of its own.
			}
			continue
		case in.op == opCall || in.op == opCallIndirect || in.is(opI32Const, 0) && startsWith(code[i+1:], opReturn):
			p.goSP()
			p.out = append(p.out, instruction{op: opGlobalSet, value: globalSP})
		case isBlock(in.op):
			atBlocks = append(atBlocks, p.above)
		case in.op == opEnd:
			last := len(atBlocks) - 1
			require(p.above == atBlocks[last] || code[i-1].op == opReturn, "a block to leave the stack pointer as it was")
			p.above = atBlocks[last]
			p.pushed = false
			atBlocks = atBlocks[:last]
		case isJump(in.op):
			require(p.above == slotBytes, "jumps only within a frame")
		default:
			setsSP := in.is(opLocalSet, localSP) || in.is(opLocalTee, localSP) || in.is(opGlobalSet, globalSP)
			require(!setsSP, "only constant moves of the stack pointer")
		}
		p.out = append(p.out, code[i])
	}
	return p.out
}

// splitReloads spells each reading back of the stack pointer as Go did. Where the
// very next instruction uses the local, [simplify] has joined the two into a tee.
func splitReloads(code []instruction) []instruction {
	var out []instruction
	for i, in := range code {
		if in.is(opLocalTee, localSP) && i > 0 && code[i-1].is(opGlobalGet, globalSP) {
			out = append(out, instruction{op: opLocalSet, value: localSP}, getSP)
		} else {
			out = append(out, in)
		}
	}
	return out
}

// use rewrites the reading of the local at i, and returns how many more instructions that has dealt with.
func (p *pinner) use(code []instruction, i int, accesses map[int]int) (skip int) {
	rest := code[i+1:]
	if startsWith(rest, opI32Const, opI32Sub, opLocalTee, opGlobalSet) || startsWith(rest, opI32Const, opI32Add, opLocalTee, opGlobalSet) {
		p.move(rest)
		return 4
	}
	// Where an offset is added to the local anyway, the distance to Go's stack pointer is added to that offset.
	access, isAddress := accesses[i]
	laterAccess, startsAddress := accesses[i+4]
	switch {
	case isAddress:
		code[access].value += p.above
	case startsAddress && startsWith(rest, opExtend, opI64Const, opI64Add, opWrap) && rest[1].value >= 0:
		code[laterAccess].value += p.above + rest[1].value
		skip = 4
	case startsWith(rest, opExtend, opI64Const, opI64Add):
		rest[1].value += p.above
	default:
		p.goSP()
		return 0
	}
	p.out = append(p.out, getSP)
	return skip
}

// move follows a change of the stack pointer: the making or leaving of the frame, or the push of a return address.
func (p *pinner) move(code []instruction) {
	if code[1].op == opI32Add {
		p.above += code[0].value
		return
	}
	p.above -= code[0].value
	push := code[4:]
	fillsNewSlot := code[0].value == slotBytes && startsWith(push, opLocalGet, opI64Const, opI64Store) && push[2].value == 0
	p.pushed = fillsNewSlot && push[1].value>>addressBits == p.address>>addressBits
	if !p.pushed {
		p.fillSlot()
	} else if p.shortAddresses && p.above == 0 && push[1].value > p.address {
		push[1] = instruction{op: opI32Const, value: push[1].value - p.address}
		push[2] = instruction{op: opI32Store16, extra: []byte{align16}}
	}
}

// fillSlot puts the function's address in the slot of a return address, if calls store only its low bits.
func (p *pinner) fillSlot() {
	if p.shortAddresses && p.above == slotBytes {
		p.out = append(p.out, getSP, instruction{op: opI64Const, value: p.address}, instruction{op: opI64Store, extra: []byte{align64}})
	}
}

// goSP gives the value that Go expects the stack pointer to have.
func (p *pinner) goSP() {
	p.out = append(p.out, getSP)
	if p.above != 0 {
		p.out = append(p.out, instruction{op: opI32Const, value: p.above}, instruction{op: opI32Add})
	}
}
