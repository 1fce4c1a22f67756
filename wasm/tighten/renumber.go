package main

// firstPC is the address of the first function. Each has 2^16 addresses, one for each value of PC_B.
const firstPC = 0x1000 << 16

// renumber gives a function's calls the return addresses 1, 2, 3 and so on. Go counts every inlined
// line as well, and the gaps that this leaves make both the code and its tables compress badly.
func (g *graph) renumber(items []item, f *function, r record) {
	nodeAt := []int64{0}
	frameSizes := []int32{0}
	stackMaps := []int32{}
	oldSizes := r.pcTable(fieldFrameSize)
	oldMaps := r.pcTable(r.stackMapField())
	// The runtime looks up a frame's size at its return address, and its pointers at the address before.
	add := func(old int64) int64 {
		nodeAt = append(nodeAt, g.nodeAt[min(int(old), len(g.nodeAt)-1)])
		frameSizes, stackMaps = append(frameSizes, oldSizes.at(old)), append(stackMaps, oldMaps.at(old-1))
		return int64(len(nodeAt) - 1)
	}
	item{loop: items}.each(func(node int) {
		code := g.nodes[node].code
		for i := 2; i+1 < len(code); i++ {
			if old := code[i].value - f.address; code[i].op == opI64Const && old > 0 && old < 1<<16 && code[i-2].is(opGlobalSet, globalSP) {
				require(code[i+1].op == opI64Store, "a return address to be stored")
				code[i].value = f.address + add(old)
			}
		}
	})
	// A recovered frame resumes at deferreturn, and until then has the pointers of that very address.
	if old := int64(r.get(fieldDeferReturn)); old != 0 {
		r.set(fieldDeferReturn, uint32(add(old)))
		stackMaps = append(stackMaps, oldMaps.at(old))
	}
	g.nodeAt = nodeAt
	f.frameSizes = frameSizes
	f.stackMaps = stackMaps
}
