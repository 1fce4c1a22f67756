package main

import (
	"slices"
	"strings"
)

// mergeFailedChecks sends all of a function's failed nil and bounds checks to one place, where Go
// has some thirty bytes for each. They still panic, and can be recovered, but all as a nil dereference
// does: only a bug fails a check, and the native engine has the exact message.
//
// One place can serve them all because the collector takes a frame that called sigpanic to have nothing live.
func (g *graph) mergeFailedChecks(m *module) {
	shared := instruction{op: opJump, value: int64(len(g.nodes))}
	var call []instruction
	for i := range g.nodes {
		var code []instruction
		for _, in := range g.nodes[i].code {
			code = append(code, in)
			// A check may panic inside an if of its own.
			site := tail(code, panicCall+2)
			if site != nil && site[0].is(opIf, noResult) && m.failedCheck(site[1:panicCall+1]) && in.op == opEnd {
				call = slices.Clone(site[1 : panicCall+1])
				code = append(code[:len(code)-len(site)], instruction{op: opJumpIf, value: shared.value})
			}
		}
		// Or it may jump to a node that does nothing but panic.
		site := tail(code, panicCall)
		if site != nil && m.failedCheck(site) && onlyPassesArguments(code[:len(code)-panicCall]) {
			call = slices.Clone(site)
			code = []instruction{shared}
		}
		g.nodes[i].code = code
	}
	if call == nil {
		return
	}
	call[panicCall-2].value = m.sigpanic
	g.nodes = append(g.nodes, node{code: call})
}

// panicCall is the length of a call that never returns: pushing the return address, then the call and a return.
const panicCall = 11

// tail returns the last n instructions, or nil if there are fewer.
func tail(code []instruction, n int) []instruction {
	if len(code) < n {
		return nil
	}
	return code[len(code)-n:]
}

// failedCheck reports whether code is the call that panics for a failed nil or bounds check.
func (m *module) failedCheck(code []instruction) bool {
	ops := [panicCall]byte{opLocalGet, opI32Const, opI32Sub, opLocalTee, opGlobalSet, opLocalGet, opI64Const, opI64Store, opI32Const, opCall, opReturn}
	if !slices.EqualFunc(code, ops[:], func(in instruction, op byte) bool { return in.op == op }) {
		return false
	}
	callee := m.callee(code[panicCall-2])
	return neverReturns(callee) && (callee.name == "runtime.sigpanic" || strings.HasPrefix(callee.name, "runtime.goPanic"))
}

// onlyPassesArguments reports whether code does nothing but store an index and a length.
func onlyPassesArguments(code []instruction) bool {
	stores := 0
	for _, in := range code {
		isControl := in.op < opSelect && in.op != opNop || in.op >= opJump
		if isStore(in.op) {
			stores++
		} else if isControl || in.op == opGlobalSet {
			return false
		}
	}
	return stores <= 2
}

// skipEmptyNodes makes each jump to a node that only jumps on go straight there.
func (g *graph) skipEmptyNodes() {
	for i := range g.nodes {
		for j := range g.nodes[i].code {
			in := &g.nodes[i].code[j]
			if !isJump(in.op) {
				continue
			}
			const mostHops = 8 // An empty loop has no end to reach.
			for range mostHops {
				target := g.nodes[in.value]
				if len(target.code) == 1 && target.code[0].op == opJump && !target.resumes {
					in.value = target.code[0].value
				}
			}
		}
	}
}
