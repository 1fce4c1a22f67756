package main

import "slices"

// This file has what straight functions need of the runtime: a stack that is large from the start, and a way to wait.

const (
	// stackBytes is several times what the deepest input within the limits takes. Pages that are never touched cost no memory.
	stackBytes = 1 << 20
	// neverCalled is where a signal would stop a goroutine. WebAssembly has none, so its place is free.
	neverCalled = "runtime.asyncPreempt"
)

// stackBottom loads the first member of the running goroutine.
var stackBottom = []instruction{{op: opGlobalGet, value: globalGoroutine}, {op: opWrap}, {op: opI32Load, extra: []byte{align32}}}

// startsGoroutines reports whether anything but the runtime makes a goroutine, as every test does.
func (m *module) startsGoroutines() bool {
	for _, f := range m.functions {
		for _, in := range f.body {
			if in.op != opCall || f.isRuntime() || m.callee(in) == nil {
				continue
			}
			if name := m.callee(in).name; name == "runtime.newproc" || name == "iter.newcoro" {
				return true
			}
		}
	}
	return false
}

// prepareForStraight is run before any function is straightened.
func prepareForStraight(m *module) {
	m.hasOneGoroutine = !m.startsGoroutines()
	if !m.hasOneGoroutine {
		return
	}
	wait := m.named(neverCalled)
	wait.locals = nil
	wait.body = waitForReturn()

	// The main goroutine's first function asks for over half of the stack, which doubles until it has that.
	first := m.named("runtime.main")
	guard := slices.IndexFunc(first.body, func(in instruction) bool { return in.is(opI32Load, stackGuardOffset) })
	require(guard >= 2 && first.body[guard-2].is(opGlobalGet, globalGoroutine), "runtime.main to check the stack")
	first.body = slices.Insert(first.body, guard+1, instruction{op: opI32Const, value: stackBytes / 2}, instruction{op: opI32Add})
}

// stackGuardOffset is the place of stackguard0 in a goroutine.
const stackGuardOffset = 16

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

// waiting returns what follows a call in a straight function, in place of [unwind].
func (m *module) waiting() []instruction {
	return slices.Concat(
		[]instruction{{op: opIf, value: noResult}, getSP, {op: opCall, value: m.indexOf(m.named(neverCalled))}},
		unwind,
		[]instruction{{op: opEnd}},
	)
}

// withWaits has each call that may return wait for its callee, and reports whether there is any.
func (m *module) withWaits(code []instruction) (out []instruction, waits bool) {
	for i := 0; i < len(code); i++ {
		out = append(out, code[i])
		if isCall(code[i]) && startsWithUnwind(code[i+1:]) {
			out = append(out, m.waiting()...)
			i += len(unwind)
			waits = true
		}
	}
	return out, waits
}

// dropNeedlessWaits puts [unwind] back after each call of a straight function, which asks to unwind only if it will never return.
func dropNeedlessWaits(m *module) {
	waiting := len(m.waiting())
	for i := range m.functions {
		f := &m.functions[i]
		if !f.isStraight {
			continue
		}
		var out []instruction
		for at := 0; at < len(f.body); at++ {
			in := f.body[at]
			out = append(out, in)
			if in.op == opCall && m.callee(in) != nil && m.callee(in).isStraight {
				require(startsWith(f.body[at+1:], opIf, opLocalGet, opCall), "a wait after each call")
				out = append(out, unwind...)
				at += waiting
			}
		}
		f.body = out
	}
}
