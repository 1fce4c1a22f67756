package main

import (
	"slices"
	"strings"
)

// Go compiles a function as one loop around a br_table on the local PC_B, so that a goroutine can be
// resumed after any call. Every jump, even to the next turn of a tight loop, sets PC_B and goes
// through that table. This file recovers the control-flow graph from that form.

const (
	localPC  = 0
	localSP  = 1
	globalSP = 0

	globalGoroutine = 2
)

// These stand in for branches, and their value is the index of a node. No real opcode has these numbers.
const (
	opJump   = 0xf0
	opJumpIf = 0xf1
)

// node is the code between two of Go's resume points. It never falls off its end.
type node struct {
	code    []instruction
	resumes bool // A goroutine can be resumed here.
	isEntry bool // It can be resumed here even if no jump leads here.
}

type graph struct {
	entry  []instruction // This code sets the local stack pointer.
	nodes  []node
	nodeAt []int64 // It gives the node for each value of PC_B.
}

func isJump(op byte) bool { return op == opJump || op == opJumpIf }

// successors returns the nodes that some code jumps to.
func successors(code []instruction) (targets []int) {
	for _, in := range code {
		if isJump(in.op) {
			targets = append(targets, int(in.value))
		}
	}
	return targets
}

// panicking names the functions of the runtime that end in a panic, apart from those for bounds checks.
var panicking = []string{
	"gopanic", "throw", "fatal", "sigpanic", "panicdivide", "panicshift", "panicdottypeE", "panicdottypeI", "panicnildottype",
	"panicmakeslicelen", "panicmakeslicecap", "panicunsafeslicelen", "panicunsafeslicenilptr", "panicunsafestringlen",
	"panicunsafestringnilptr", "panicwrap", "panicrangestate",
}

// neverReturns reports whether a function ends in a panic, so that no call of it is resumed.
func neverReturns(f *function) bool {
	if f == nil {
		return false
	}
	name, inRuntime := strings.CutPrefix(f.name, "runtime.")
	isBoundsCheck := strings.HasPrefix(name, "goPanic") && !strings.Contains(name, ".")
	return inRuntime && (isBoundsCheck || slices.Contains(panicking, name))
}

// readGraph returns nil for a function that does not have Go's usual form, such as some assembly.
func readGraph(m *module, body []instruction) *graph {
	at := 2
	if len(body) < at || !body[0].is(opGlobalGet, globalSP) || !body[1].is(opLocalSet, localSP) {
		return nil
	}
	for body[at].is(opBlock, noResult) || body[at].is(opLoop, noResult) {
		at++
	}
	if !body[at].is(opLocalGet, localPC) || body[at+1].op != opBrTable {
		return nil
	}
	g := &graph{entry: body[:2:2], nodeAt: body[at+1].table}
	g.nodes = make([]node, slices.Max(g.nodeAt)+1)
	// Around the nodes' blocks stand the block that unwinds and then the loop, each if it is used.
	outer := body[2 : at-len(g.nodes)]
	loopLabel := int64(-1)
	unwindLabel := int64(len(outer) - 1)
	if len(outer) > 0 && outer[len(outer)-1].op == opLoop {
		loopLabel = 0
	}
	require(len(outer) <= 2 && body[at+2].op == opEnd, "Go's dispatch loop")
	g.nodes[0].resumes = true
	g.nodes[0].isEntry = true
	rest := body[at+3:]
	for i := range g.nodes {
		enclosing := int64(len(g.nodes) - 1 - i)
		rest = g.readNode(m, i, rest, func(label int64) (isLoop, isUnwind bool) {
			outerLabel := label - enclosing
			isLoop = outerLabel == loopLabel && loopLabel == 0
			isUnwind = outerLabel == unwindLabel && unwindLabel != loopLabel
			return isLoop, isUnwind
		})
	}
	return g
}

// readNode reads up to the end of the enclosing block, and returns what follows it.
func (g *graph) readNode(m *module, index int, body []instruction, classify func(label int64) (isLoop, isUnwind bool)) []instruction {
	n := &g.nodes[index]
	depth := int64(0)
	reachable := true
	afterCall := false
	for i, in := range body {
		if in.op == opEnd && depth == 0 {
			if reachable && index+1 < len(g.nodes) {
				n.code = append(n.code, instruction{op: opJump, value: int64(index + 1)})
				g.nodes[index+1].resumes = afterCall
			} else if reachable {
				n.code = append(n.code, instruction{op: opUnreachable})
			}
			return body[i+1:]
		}
		if isBlock(in.op) {
			depth++
		} else if in.op == opEnd {
			depth--
		}
		if !reachable {
			continue
		}
		afterCall = false
		lastTwo := tail(n.code, 2)
		switch {
		case in.op == opBrTable:
			require(false, "no br_table but the dispatch")
		case (in.op == opBr || in.op == opBrIf) && in.value >= depth:
			isLoop, isUnwind := classify(in.value - depth)
			require(isLoop && in.op == opBr || isUnwind && in.op == opBrIf, "only jumps and unwinding to leave a block")
			if isLoop {
				g.addJump(n)
			} else {
				afterCall = n.addUnwind(m)
			}
		case in.op == opEnd && lastTwo != nil && lastTwo[0].is(opIf, noResult) && lastTwo[1].op == opJump:
			// An if that holds only a jump is a conditional jump.
			n.code = append(n.code[:len(n.code)-2], instruction{op: opJumpIf, value: lastTwo[1].value})
		default:
			// After a recovered panic, a frame resumes just before its call of deferreturn.
			if in.op == opCall && m.callee(in) != nil && m.callee(in).name == "runtime.deferreturn" {
				n.resumes = true
				n.isEntry = true
			}
			n.code = append(n.code, in)
		}
		last := n.code[len(n.code)-1].op
		reachable = depth > 0 || last != opJump && last != opReturn && last != opUnreachable
	}
	require(false, "the end of a block")
	return nil
}

// addJump replaces the setting of PC_B with a jump.
func (g *graph) addJump(n *node) {
	set := n.code[len(n.code)-2:]
	require(set[0].op == opI32Const && set[1].is(opLocalSet, localPC), "a constant target for a jump")
	n.code = append(n.code[:len(n.code)-2], instruction{op: opJump, value: g.nodeFor(set[0].value)})
}

// nodeFor returns the node that Go's table gives for a value of PC_B. Its last entry stands for every value past its end.
func (g *graph) nodeFor(pc int64) int64 { return g.nodeAt[min(int(pc), len(g.nodeAt)-1)] }

// addUnwind passes on a callee's request to unwind, and reports whether the call can return.
// It is spelled the same everywhere, which compresses better than a branch of varying depth.
func (n *node) addUnwind(m *module) (returns bool) {
	call := n.code[len(n.code)-3]
	require(call.op == opCall || call.op == opCallIndirect, "a call before unwinding")
	if call.op == opCall && neverReturns(m.callee(call)) {
		n.code = append(n.code[:len(n.code)-2], instruction{op: opReturn})
		return false
	}
	n.code = append(n.code, unwind...)
	return true
}

// unwind follows a call, and returns 1 if that did.
var unwind = []instruction{{op: opIf, value: noResult}, {op: opI32Const, value: 1}, {op: opReturn}, {op: opEnd}}

func startsWithUnwind(code []instruction) bool {
	return startsWith(code, opIf, opI32Const, opReturn, opEnd)
}
