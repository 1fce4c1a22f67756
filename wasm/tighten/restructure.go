package main

import "slices"

// restructure gives a function real loops and direct branches, which engines compile to far better code
// than jumps through a table. The table is then used only to resume a goroutine.
//
// WebAssembly enters a loop only at its head. So a loop that has calls inside gets a table of its
// own there, behind a test of a local that is 0 except while resuming. Each depth of loops has one.
func (g *graph) restructure(items []item, f *function) {
	e := &emitter{graph: g, firstFlag: f.localCount(), code: g.entry}
	e.sequence(items, 0)
	f.body = append(e.code, instruction{op: opUnreachable}, instruction{op: opEnd})
	if e.flags > 0 {
		f.locals = append(f.locals, localGroup{uint64(e.flags), typeI32})
	}
}

type emitter struct {
	*graph
	code      []instruction
	labels    []int // It holds the node that a branch to each enclosing block or loop reaches, outermost first.
	firstFlag int64
	flags     int64
}

// flag returns the local that holds the PC_B to resume at, for the loops of that depth.
func (e *emitter) flag(depth int64) int64 {
	if depth == 0 {
		return localPC
	}
	e.flags = max(e.flags, depth)
	return e.firstFlag + depth - 1
}

func (e *emitter) emit(op byte, value int64) {
	e.code = append(e.code, instruction{op: op, value: value})
}

func (e *emitter) open(op byte, node int) {
	e.emit(op, noResult)
	e.labels = append(e.labels, node)
}

func (e *emitter) close() {
	e.emit(opEnd, 0)
	e.labels = e.labels[:len(e.labels)-1]
}

// label returns how far out the block or loop is that leads to a node.
func (e *emitter) label(node int) int64 {
	for i, target := range slices.Backward(e.labels) {
		if target == node {
			return int64(len(e.labels) - 1 - i)
		}
	}
	require(false, "a label for each jump")
	return 0
}

// each calls visit for every node of an item.
func (it item) each(visit func(node int)) {
	if it.loop == nil {
		visit(it.node)
	}
	for _, inner := range it.loop {
		inner.each(visit)
	}
}

// sequence emits the items of the function or of a loop.
func (e *emitter) sequence(items []item, depth int64) {
	// An item needs a label if it is reached other than by falling into it.
	labelled := map[int]bool{}
	resumesAt := map[int]int{} // It maps each node that can be resumed to the index of its item.
	for i, it := range items {
		it.each(func(node int) {
			if e.nodes[node].resumes && node != items[0].node {
				resumesAt[node] = i
				labelled[it.node] = true
			}
			code := e.nodes[node].code
			if it.loop == nil && i+1 < len(items) {
				code = fallInto(code, items[i+1].node)
			}
			for _, to := range successors(code) {
				labelled[to] = labelled[to] || to != it.node
			}
		})
	}
	for _, it := range slices.Backward(items[1:]) {
		if labelled[it.node] {
			e.open(opBlock, it.node)
		}
	}
	if len(resumesAt) > 0 {
		e.dispatch(items, resumesAt, depth)
	}
	for i, it := range items {
		if i > 0 && labelled[it.node] {
			e.close()
		}
		switch {
		case it.loop != nil:
			e.open(opLoop, it.node)
			e.sequence(it.loop, depth+1)
			e.close()
		case i+1 < len(items):
			e.node(fallInto(e.nodes[it.node].code, items[i+1].node))
		default:
			e.node(e.nodes[it.node].code)
		}
	}
}

// fallInto drops a node's last jump if it is to the next, turning a condition around if need be.
func fallInto(code []instruction, next int) []instruction {
	last := len(code) - 1
	switch {
	case code[last].is(opJump, int64(next)):
		return code[:last]
	case code[last].op == opJump && last > 0 && code[last-1].is(opJumpIf, int64(next)):
		return append(code[:last-1:last-1], instruction{op: opI32Eqz}, instruction{op: opJumpIf, value: code[last].value})
	}
	return code
}

func (e *emitter) node(code []instruction) {
	nested := int64(0)
	for _, in := range code {
		switch {
		case isBlock(in.op):
			nested++
		case in.op == opEnd:
			nested--
		case in.op == opJump:
			in = instruction{op: opBr, value: e.label(int(in.value)) + nested}
		case in.op == opJumpIf:
			in = instruction{op: opBrIf, value: e.label(int(in.value)) + nested}
		}
		e.code = append(e.code, in)
	}
}

// dispatch emits the table that resumes at one of the items, or inside one. A PC_B that is not for
// this loop can be left over in its flag, and leads to its head.
func (e *emitter) dispatch(items []item, resumesAt map[int]int, depth int64) {
	e.emit(opLocalGet, e.flag(depth))
	e.open(opIf, -1)
	var table []int64
	first := int64(-1)
	passOn := false // It says that an inner loop may have to resume too.
	for pc, node := range e.nodeAt {
		i, resumes := resumesAt[int(node)]
		if !resumes {
			continue
		}
		if first < 0 {
			first = int64(pc)
		}
		label := int64(0) // The first item follows this if.
		if i > 0 {
			label = e.label(items[i].node)
		}
		// The function's table may repeat itself, which compresses, as no other PC_B is ever resumed.
		filler := int64(0)
		if depth == 0 {
			filler = label
		}
		for first+int64(len(table)) < int64(pc) {
			table = append(table, filler)
		}
		table = append(table, label)
		passOn = passOn || items[i].loop != nil
	}
	e.emit(opLocalGet, e.flag(depth))
	if passOn {
		e.emit(opLocalTee, e.flag(depth+1))
	}
	if depth > 0 {
		e.emit(opI32Const, 0)
		e.emit(opLocalSet, e.flag(depth))
	}
	e.emit(opI32Const, first)
	e.emit(opI32Sub, 0)
	e.code = append(e.code, instruction{op: opBrTable, table: append(table, 0)})
	e.close()
}
