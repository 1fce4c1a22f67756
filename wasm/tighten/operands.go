package main

// isUnary reports whether a numeric instruction takes one operand. The others take two.
func isUnary(op byte) bool {
	between := func(first, last byte) bool { return first <= op && op <= last }
	countsBits := between(0x67, 0x69) || between(0x79, 0x7b) // These are clz, ctz and popcnt, at each width.
	onOneFloat := between(0x8b, 0x91) || between(0x99, 0x9f) // These are abs to sqrt, at each width.
	converts := op >= opWrap
	return op == opI32Eqz || op == opI64Eqz || countsBits || onOneFloat || converts
}

// arity returns how many values a plain instruction takes and gives. Calls, branches and vector instructions are not plain.
func arity(op byte) (takes, gives int, plain bool) {
	numeric := isNumeric(op)
	switch {
	case op == opLocalGet || op == opGlobalGet || op >= opI32Const && op <= opF64Const:
		return 0, 1, true
	case isLoad(op) || op == opLocalTee || numeric && isUnary(op):
		return 1, 1, true
	case numeric:
		return 2, 1, true
	case op == opSelect:
		return 3, 1, true
	case isStore(op):
		return 2, 0, true
	case op == opLocalSet || op == opGlobalSet:
		return 1, 0, true
	}
	return 0, 0, false
}

// startOfValue returns where the code starts that gives the value on top of the stack before end, or -1 if that is not all plain.
func startOfValue(code []instruction, end int) int {
	needed := 1
	for needed > 0 {
		end--
		if end < 0 {
			return -1
		}
		takes, gives, plain := arity(code[end].op)
		if !plain || gives == 0 {
			return -1
		}
		needed += takes - gives
	}
	return end
}

// addressOf returns the last instruction of the address of the load or store at i, or a negative number.
func addressOf(code []instruction, i int) int {
	if isLoad(code[i].op) {
		return i - 1
	}
	return startOfValue(code, i) - 1
}

// accessesOf maps the last instruction of each address in code to the load or store that takes it.
func accessesOf(code []instruction) map[int]int {
	accesses := map[int]int{}
	for i, in := range code {
		if isAccess(in.op) {
			accesses[addressOf(code, i)] = i
		}
	}
	return accesses
}

// startsWith reports whether code begins with those opcodes.
func startsWith(code []instruction, ops ...byte) bool {
	for i, op := range ops {
		if i == len(code) || code[i].op != op {
			return false
		}
	}
	return true
}
