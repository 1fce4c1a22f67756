package main

const (
	// addressBits is how many low bits of an address are the value of PC_B. The rest say which function it is in.
	addressBits = 16
	// firstPC is the address of the first function.
	firstPC = 0x1000 << addressBits
)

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
		nodeAt = append(nodeAt, g.nodeFor(old))
		frameSizes = append(frameSizes, oldSizes.at(old))
		stackMaps = append(stackMaps, oldMaps.at(old-1))
		return int64(len(nodeAt) - 1)
	}
	item{loop: items}.each(func(node int) {
		code := g.nodes[node].code
		for i := 2; i+1 < len(code); i++ {
			old := code[i].value - f.address
			isOwnAddress := code[i].op == opI64Const && old > 0 && old < 1<<addressBits
			if isOwnAddress && code[i-2].is(opGlobalSet, globalSP) {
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
