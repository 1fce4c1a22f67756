package main

import (
	"encoding/binary"
	"slices"
	"strings"
)

// Go starts each goroutine on a small stack, and moves it to a larger one as it grows. This file gives each a stack that
// is large from the start, and never moves. One that overflows traps.

const (
	// mainStackBytes is twice what the longest chain of features takes. Pages that are never touched cost no memory.
	mainStackBytes = 1 << 20
	// otherStackBytes is for the runtime's own goroutines, which do their deep work on the system's stack.
	otherStackBytes = 32 << 10
	// firstStackBytes is what Go gives every goroutine.
	firstStackBytes = 2048
	// guardBytes is how much stack a function leaves for callees that do not check it.
	guardBytes = 2048
	// smallLeafBytes is the largest frame that fits in what every caller leaves.
	smallLeafBytes = 512
)

// stackBottom loads the first member of the running goroutine.
var stackBottom = []instruction{{op: opGlobalGet, value: globalGoroutine}, {op: opWrap}, {op: opI32Load, extra: []byte{align32}}}

var trapOnOverflow = slices.Concat(
	[]instruction{getSP},
	stackBottom,
	[]instruction{{op: opI32Const, value: guardBytes}, {op: opI32Add}, {op: opI32LtU}},
	trapIfTrue,
)

// fixStack needs the frame to be pinned.
func (j *job) fixStack() {
	m := j.module
	if !m.isSimple {
		return
	}
	first := &j.nodes[0]
	code, hadCheck := m.withoutStackCheck(first.code)
	first.code = code
	if hadCheck && (!j.isLeaf() || j.frameBytes() > smallLeafBytes) {
		j.entry = append(j.entry, trapOnOverflow...)
	}
	if j.function.name == "runtime.malg" {
		first.code = slices.Concat(j.enlargeStack(), first.code)
	}
}

// frameBytes returns the distance from the pinned stack pointer to the one at the function's entry.
func (j *job) frameBytes() int64 { return j.record.frameSize() + slotBytes }

// isLeaf reports whether the function calls only to panic, or to do arithmetic.
func (g *graph) isLeaf() bool {
	for _, n := range g.nodes {
		for i, in := range n.code {
			if isCall(in) && startsWithUnwind(n.code[i+1:]) {
				return false
			}
		}
	}
	return true
}

// withoutStackCheck returns the first node's code from after the block that calls morestack, if it has one.
func (m *module) withoutStackCheck(code []instruction) (rest []instruction, hadCheck bool) {
	call := slices.IndexFunc(code, func(in instruction) bool { return strings.HasPrefix(m.calleeName(in), "runtime.morestack") })
	if call < 0 {
		return code, false
	}
	rest = code[call+1:]
	require(startsWithUnwind(rest) && rest[len(unwind)].op == opEnd, "morestack to end the check of the stack")
	return rest[len(unwind)+1:], true
}

// enlargeStack changes the argument of the function that makes a goroutine. The first that asks for Go's size is the main one.
func (j *job) enlargeStack() []instruction {
	nextSize := j.module.addGlobal(mainStackBytes)
	argument := j.frameBytes() + slotBytes
	return []instruction{
		getSP, {op: opI32Load, value: argument, extra: []byte{align32}}, {op: opI32Const, value: firstStackBytes}, {op: opI32Eq},
		{op: opIf, value: noResult},
		getSP, {op: opGlobalGet, value: nextSize}, {op: opI32Store, value: argument, extra: []byte{align32}},
		{op: opI32Const, value: otherStackBytes}, {op: opGlobalSet, value: nextSize},
		{op: opEnd},
	}
}

// addGlobal returns the number of a new variable of 32 bits.
func (m *module) addGlobal(initial int64) int64 {
	const mutable = 1
	globals := &m.sections[slices.IndexFunc(m.sections, func(s section) bool { return s.id == globalSection })]
	r := reader{globals.contents}
	count := r.unsigned()
	contents := append(binary.AppendUvarint(nil, count+1), r.rest...)
	contents = append(contents, typeI32, mutable)
	contents = instruction{op: opI32Const, value: initial}.appendTo(contents)
	globals.contents = append(contents, opEnd)
	return int64(count)
}
