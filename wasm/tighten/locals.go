package main

import "slices"

// Go loads values into its registers, which are locals here, even to use them once. Their numbers are a
// sixth of what the code compresses to, so this file moves such a value to where it is used.

// localSet has a bit for each local.
type localSet [2]uint64

func (s *localSet) has(local int64) bool { return s[local/64]>>(local%64)&1 != 0 }
func (s *localSet) add(local int64)      { s[local/64] |= 1 << (local % 64) }
func (s *localSet) remove(local int64)   { s[local/64] &^= 1 << (local % 64) }

// liveness has, for each node, the locals that may be read before they are set.
type liveness []localSet

func (g *graph) findLiveness() liveness {
	live := make(liveness, len(g.nodes))
	changed := true
	for changed {
		changed = false
		for i, n := range slices.Backward(g.nodes) {
			atStart := live.before(n.code)[0]
			if atStart != live[i] {
				live[i] = atStart
				changed = true
			}
		}
	}
	return live
}

// before returns the locals that are live before each instruction of a node.
func (live liveness) before(code []instruction) []localSet {
	sets := make([]localSet, len(code)+1)
	depth := 0
	for i, in := range slices.Backward(code) {
		s := sets[i+1]
		switch {
		case isJump(in.op):
			s = localSet{s[0] | live[in.value][0], s[1] | live[in.value][1]}
		case in.op == opLocalGet:
			s.add(in.value)
		case (in.op == opLocalSet || in.op == opLocalTee) && depth == 0:
			s.remove(in.value) // Inside an if, the local may keep its old value.
		case in.op == opEnd:
			depth++
		case isBlock(in.op):
			require(in.op == opIf, "no block in a node but an if")
			depth--
		}
		sets[i] = s
	}
	return sets
}

// forwardLocals moves each value that is read once to where it is read. It needs the frame to be pinned.
func (g *graph) forwardLocals() {
	live := g.findLiveness()
	exposed := g.lowestExposedSlot()
	for i := range g.nodes {
		code := g.nodes[i].code
		before := live.before(code)
		for at := 0; at < len(code); at++ {
			if code[at].op == opLocalTee && !before[at+1].has(code[at].value) {
				// Nothing reads what this sets.
				code = slices.Delete(code, at, at+1)
				before = slices.Delete(before, at, at+1)
				at--
				continue
			}
			start, use := live.onlyUse(code, before, at)
			if use >= 0 && canWait(code, start, at, use, exposed) {
				code = slices.Concat(code[:start], code[at+1:use], code[start:at], code[use+1:])
				before = live.before(code)
				at = start - 1
			}
		}
		g.nodes[i].code = simplify(code)
	}
}

// onlyUse returns where the value starts that the instruction at set puts in a local, and the one place that reads it, or -1.
func (live liveness) onlyUse(code []instruction, before []localSet, set int) (start, use int) {
	if code[set].op != opLocalSet {
		return 0, -1
	}
	local := code[set].value
	start = startOfValue(code, set)
	if start < 0 {
		return 0, -1
	}
	for use = set + 1; use < len(code); use++ {
		in := code[use]
		if in.is(opLocalGet, local) && !before[use+1].has(local) {
			return start, use
		}
		_, _, plain := arity(in.op)
		touchesLocal := isLocal(in.op) && in.value == local
		isHarmlessJump := in.op == opJumpIf && !live[in.value].has(local)
		if touchesLocal || !plain && !isHarmlessJump {
			break
		}
	}
	return 0, -1
}

// canWait reports whether the value from start to set would be the same if it were computed at use.
func canWait(code []instruction, start, set, use int, exposed int64) bool {
	for i := start; i < set; i++ {
		read := code[i]
		for j := set + 1; j < use; j++ {
			write := code[j]
			switch {
			case read.op == opLocalTee,
				read.op == opLocalGet && (write.op == opLocalSet || write.op == opLocalTee) && read.value == write.value,
				read.op == opGlobalGet && write.op == opGlobalSet,
				isLoad(read.op) && isStore(write.op) && mayOverlap(code, i, j, exposed):
				return false
			}
		}
	}
	return true
}

// mayOverlap reports whether the loads or stores at a and b may touch the same memory.
// No pointer reaches a slot of the frame that is below the exposed ones.
func mayOverlap(code []instruction, a, b int, exposed int64) bool {
	inFrame := func(access int) bool {
		address := addressOf(code, access)
		return address >= 0 && code[address].is(opLocalGet, localSP)
	}
	isPrivate := func(access int) bool { return inFrame(access) && code[access].value+slotBytes <= exposed }
	if inFrame(a) && inFrame(b) {
		return max(code[a].value-code[b].value, code[b].value-code[a].value) < slotBytes
	}
	return !isPrivate(a) && !isPrivate(b)
}

// setsGoSP reports whether the code after a reading of the pinned stack pointer only gives Go its own.
func setsGoSP(rest []instruction) bool {
	return startsWith(rest, opGlobalSet) || startsWith(rest, opI32Const, opI32Add, opGlobalSet)
}

// lowestExposedSlot returns the least offset in the frame whose address is taken. A pointer may reach it, and any above.
func (g *graph) lowestExposedSlot() int64 {
	lowest := int64(1 << 32)
	for _, n := range g.nodes {
		accesses := accessesOf(n.code)
		for i, in := range n.code {
			_, direct := accesses[i]
			rest := n.code[i+1:]
			switch {
			case !in.is(opLocalGet, localSP) || direct:
				continue
			case startsWith(rest, opExtend, opI64Const, opI64Add):
				lowest = min(lowest, rest[1].value)
			case !setsGoSP(rest):
				return 0 // The stack pointer is used in some other way, which may expose any slot.
			}
		}
	}
	return lowest
}
