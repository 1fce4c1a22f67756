package main

import "slices"

// This file decides which functions can be straight, and has them wait for the callees that Go resumes.

// neverCalled is where a signal would stop a goroutine. WebAssembly has none, so its place is free.
const neverCalled = "runtime.asyncPreempt"

// chooseStraight finds the functions that can be straight, and those among the others that may be resumed.
//
// Only the main goroutine may wait, or two could each wait for the other. So a function of the
// runtime is straight only if it has no callee to wait for.
func chooseStraight(m *module) {
	if !m.isSimple {
		return
	}
	for i := range m.functions {
		f := &m.functions[i]
		f.canBeStraight = m.hasUsualForm(f)
		defers := m.recordOf(f).get(fieldDeferReturn) != 0
		f.mayBeResumed = defers || slices.Contains(switching, f.name)
	}
	for changed := true; changed; {
		changed = false
		for i := range m.functions {
			f := &m.functions[i]
			waits := f.canBeStraight && !f.isRuntime()
			isExempt := waits || f.name == "runtime.systemstack" || m.isUnreached(f) || m.isNeedless(f)
			if !f.mayBeResumed && !isExempt && slices.ContainsFunc(f.body, m.mayUnwind) {
				f.mayBeResumed = true
				f.canBeStraight = false
				changed = true
			}
		}
	}
}

// switching names the functions that leave a goroutine.
var switching = []string{"runtime.mcall", "runtime.gogo", "runtime.pause"}

// mayUnwind reports whether an instruction is a call that may ask to unwind, and yet return later.
func (m *module) mayUnwind(in instruction) bool {
	if in.op != opCall {
		return in.op == opCallIndirect
	}
	callee := m.callee(in)
	return callee != nil && callee.mayBeResumed && !neverReturns(callee)
}

// hasUsualForm leaves out what the passes cannot rewrite, and what recover needs: it resumes
// a function that defers, and tells a wrapper by its record.
func (m *module) hasUsualForm(f *function) bool {
	r := m.recordOf(f)
	if r.isAssembly() || r.id() != 0 || r.get(fieldDeferReturn) != 0 || r.frameSize()+slotBytes >= 1<<addressBits {
		return false
	}
	for i, in := range f.body {
		if isCall(in) && startsWith(f.body[i+1:], opReturn) {
			return false // It leaves its own caller to another function.
		}
	}
	g := readGraph(m, f.body)
	return g != nil && g.order() != nil
}

// waitForReturn gives the body of a function whose parameter is the pinned stack pointer of a straight caller. It resumes
// functions, as Go's own loop does, until the turn is that caller's, and returns 0. If a panic has been
// recovered further out, it returns 1, which unwinds the caller.
func waitForReturn() []instruction {
	callerSP := instruction{op: opLocalGet, value: 0}
	goSP := instruction{op: opGlobalGet, value: globalSP}
	returnSlot := []instruction{goSP, {op: opI32Const, value: slotBytes}, {op: opI32Sub}}
	return slices.Concat(
		[]instruction{{op: opLoop, value: noResult}},

		// The caller's frame is in the running stack if it lies between that stack's bottom and its pointer.
		stackBottom,
		[]instruction{callerSP, {op: opI32LtU}, callerSP, goSP, {op: opI32LtU}, {op: opI32And}, {op: opIf, value: noResult}},
		returnSlot,
		[]instruction{callerSP, {op: opI32Ne}, {op: opReturn}, {op: opEnd}},

		// A return address is PC_B in 16 bits, and then the function's place in the table.
		returnSlot,
		[]instruction{{op: opI32Load16U, extra: []byte{align16}}},
		returnSlot,
		[]instruction{{op: opI32Load, value: addressBits / 8, extra: []byte{align16}}},
		[]instruction{{op: opCallIndirect, extra: []byte{0, 0}}, {op: opDrop}, {op: opBr}, {op: opEnd}, {op: opUnreachable}, {op: opEnd}},
	)
}

// withWaits has a call wait for its callee if that may be resumed. Any other asks to unwind only if it will never return.
func (m *module) withWaits(code []instruction) (out []instruction) {
	for i := 0; i < len(code); i++ {
		out = append(out, code[i])
		if m.mayUnwind(code[i]) && startsWithUnwind(code[i+1:]) {
			out = append(out, instruction{op: opIf, value: noResult}, getSP, instruction{op: opCall, value: m.indexOf(m.named(neverCalled))})
			out = append(out, unwind...)
			out = append(out, instruction{op: opEnd})
			i += len(unwind)
		}
	}
	return out
}
