package main

// simplify drops the conversions that come of Go keeping every integer in 64 bits, and other waste.
func simplify(body []instruction) []instruction {
	out := make([]instruction, 0, len(body))
	for _, in := range body {
		out = append(out, in)
		for len(out) > 0 {
			shorter := rewriteTail(out)
			if len(shorter) == len(out) {
				break
			}
			out = shorter
		}
	}
	return out
}

// rewriteTail returns code with a shorter spelling of its last few instructions, if there is one.
func rewriteTail(code []instruction) []instruction {
	endsWith := func(ops ...byte) bool {
		return startsWith(tail(code, len(ops)), ops...)
	}
	back := func(i int) instruction { return code[len(code)-i] }
	replace := func(n int, with ...instruction) []instruction { return append(code[:len(code)-n], with...) }
	last := back(1)
	switch {
	case last.op == opNop:
		return replace(1)
	case endsWith(opExtend, opWrap):
		return replace(2)
	case endsWith(opExtend, opI64Eqz):
		return replace(2, instruction{op: opI32Eqz})
	case endsWith(opI64Const, opWrap):
		return replace(2, instruction{op: opI32Const, value: int64(int32(back(2).value))})
	case endsWith(opI64Const, opI64Add) && back(2).value == 0:
		return replace(2)
	case endsWith(opI32Eqz, opI32Eqz, opBrIf) || endsWith(opI32Eqz, opI32Eqz, opIf):
		return replace(3, last)
	case endsWith(opLocalSet, opLocalGet) && back(2).value == last.value:
		return replace(2, instruction{op: opLocalTee, value: last.value})
	case endsWith(opI64Load, opWrap):
		return replace(2, instruction{op: opI32Load, value: back(2).value, extra: []byte{align32}})
	case endsWith(opI64Load8U, opWrap):
		return replace(2, instruction{op: opI32Load8U, value: back(2).value, extra: back(2).extra})
	case endsWith(opExtend, opI64Store8):
		return replace(2, instruction{op: opI32Store8, value: last.value, extra: last.extra})
	case endsWith(opLocalGet, opLocalSet) && back(2).value == last.value:
		return replace(2)
	case endsWith(opLocalTee, opLocalSet) && back(2).value == last.value, endsWith(opLocalTee, opLocalTee) && back(2).value == last.value:
		return replace(2, last)
	case endsWith(opLocalGet, opLocalTee) && back(2).value == last.value:
		return replace(1)
	case last.op == opI32Eqz && len(code) > 1 && opposite(back(2).op) != 0:
		return replace(2, instruction{op: opposite(back(2).op)})
	}
	return code
}

// opposite returns the comparison of integers that is true when op is not, or 0.
func opposite(op byte) byte {
	// Each width has eq, ne, and then lt, gt, le and ge, signed and unsigned.
	opposites := []byte{1, 0, 8, 9, 6, 7, 4, 5, 2, 3}
	for _, eq := range []byte{opI32Eq, opI64Eq} {
		if at := int(op) - int(eq); at >= 0 && at < len(opposites) {
			return eq + opposites[at]
		}
	}
	return 0
}
