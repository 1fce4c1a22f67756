package main

import (
	"bytes"
	"slices"
	"strings"
)

// The runtime checks itself in a thousand places, and each prints some figures and then throws. Only a bug fails such a check.
// This file keeps the checks, but has each trap at once, and drops the code on the way to a function that is never reached.

var trapIfTrue = []instruction{{op: opIf, value: noResult}, {op: opUnreachable}, {op: opEnd}}

func (j *job) trapEarly() {
	for i := range j.nodes {
		j.cutAtTrap(&j.nodes[i])
	}
	goesOn := j.findNodesThatGoOn()
	for i := range j.nodes {
		n := &j.nodes[i]
		works := slices.ContainsFunc(n.code, j.module.doesWork)
		var code []instruction
		for _, in := range n.code {
			switch {
			case !isJump(in.op) || goesOn[in.value]:
				code = append(code, in)
			case works && j.nodes[in.value].resumes:
				code = append(code, in) // The call before it may be resumed there.
			case in.op == opJumpIf:
				code = append(code, trapIfTrue...)
			default:
				code = append(code, instruction{op: opUnreachable})
			}
		}
		n.code = withoutWorkBeforeTrap(code)
	}
}

// cutAtTrap ends a node with a trap in place of a call that can only lead to one.
func (j *job) cutAtTrap(n *node) {
	depth := 0
	for i, in := range n.code {
		if isBlock(in.op) {
			depth++
		} else if in.op == opEnd {
			depth--
		}
		name := j.module.calleeName(in)
		if name == "" || depth > 0 {
			continue
		}
		throws := (name == "runtime.throw" || name == "runtime.fatal") && !j.module.mentionsOutOfMemory(n.code[:i])
		// The runtime notes the settings that it has seen only when the environment changes.
		notesSetting := j.function.name == "runtime.parsegodebug" && strings.HasPrefix(name, "runtime.mapassign")
		if throws || notesSetting || j.module.isUnreached(j.module.callee(in)) {
			n.code = withoutWorkBeforeTrap(append(n.code[:i], instruction{op: opUnreachable}))
			return
		}
	}
}

// mentionsOutOfMemory finds the one fault that needs no bug. Hosts tell it by its words.
func (m *module) mentionsOutOfMemory(code []instruction) bool {
	return slices.ContainsFunc(code, func(in instruction) bool {
		isAddress := in.op == opI64Const && in.value > 0 && in.value < int64(len(m.memory))
		return isAddress && bytes.HasPrefix(m.memory[in.value:], []byte("out of memory"))
	})
}

// withoutWorkBeforeTrap drops what comes between a node's last branch or call and a trap that ends it.
func withoutWorkBeforeTrap(code []instruction) []instruction {
	last := len(code) - 1
	if code[last].op != opUnreachable {
		return code
	}
	for last > 0 && !isJump(code[last-1].op) && code[last-1].op != opEnd && !isCall(code[last-1]) {
		last--
	}
	return append(code[:last], instruction{op: opUnreachable})
}

// findNodesThatGoOn marks the nodes from which the function may return, or call something that does more than print.
func (j *job) findNodesThatGoOn() []bool {
	goesOn := make([]bool, len(j.nodes))
	for changed := true; changed; {
		changed = false
		for i, n := range slices.Backward(j.nodes) {
			if !goesOn[i] && j.leadsOn(n.code, goesOn) {
				goesOn[i] = true
				changed = true
			}
		}
	}
	return goesOn
}

// doesWork reports whether an instruction is a call that does more than print.
func (m *module) doesWork(in instruction) bool {
	return isCall(in) && !strings.HasPrefix(m.calleeName(in), "runtime.print")
}

// leadsOn takes no notice of the unwinding that follows a call.
func (j *job) leadsOn(code []instruction, goesOn []bool) bool {
	for i, in := range code {
		returns := in.op == opReturn && (i < 2 || !startsWithUnwind(code[i-2:]))
		if returns || j.module.doesWork(in) || isJump(in.op) && goesOn[in.value] {
			return true
		}
	}
	return false
}
