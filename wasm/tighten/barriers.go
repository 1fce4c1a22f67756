package main

// The module's collector stops the world for all of each cycle, so only the runtime's own code runs while
// it marks. Write barriers anywhere else are never on, and can be dropped.

// findBarrierFlag returns the address of runtime.writeBarrier.
func findBarrierFlag(m *module) int64 {
	// The first variable that this loads is the flag.
	code := simplify(m.named("runtime.bulkBarrierPreWrite").body)
	for i, in := range code[1:] {
		if code[i].op == opI32Const && isLoad(in.op) {
			return code[i].value + in.value
		}
	}
	require(false, "a test of runtime.writeBarrier")
	return 0
}

// dropBarriers decides each test of the flag, which leaves the barriers unreachable.
func (g *graph) dropBarriers(m *module, f *function) {
	if f.isRuntime() {
		return
	}
	for i := range g.nodes {
		n := &g.nodes[i]
		for at := 0; at+1 < len(n.code); at++ {
			if !n.code[at].is(opI32Const, m.barrierFlag) || !isLoad(n.code[at+1].op) || n.code[at+1].value != 0 {
				continue
			}
			// The flag is 0, so the jump is taken if the flag is negated an odd number of times on its way there.
			end := at + 2
			taken := false
			for n.code[end].op == opWrap || n.code[end].op == opI32Eqz || n.code[end].op == opI64Eqz {
				if n.code[end].op != opWrap {
					taken = !taken
				}
				end++
			}
			if n.code[end].op != opJumpIf {
				continue
			}
			if taken {
				n.code = append(n.code[:at], instruction{op: opJump, value: n.code[end].value})
			} else {
				n.code = append(n.code[:at], n.code[end+1:]...)
			}
		}
	}
}
