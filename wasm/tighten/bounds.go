package main

import "slices"

// wazero checks the bounds of every access to memory, unless it has checked the same value with an offset at least as
// large. Go cuts a pointer to 32 bits anew for each access, which hides that the value is the same.

// endOfBlock returns the place of the end that closes the block at start.
func endOfBlock(code []instruction, start int) int {
	depth := 0
	for i := start; ; i++ {
		if isBlock(code[i].op) {
			depth++
		} else if code[i].op == opEnd {
			depth--
		}
		if depth == 0 {
			return i
		}
	}
}

// shareAddresses has the accesses through one pointer share its 32 bits and their check. It keeps to the hot loops, which make no calls.
func shareAddresses(m *module) {
	for i := range m.functions {
		f := &m.functions[i]
		if f.isStraight && !f.isRuntime() {
			s := sharer{function: f, narrowed: map[int64]int64{}}
			f.body = s.rewrite(f.body)
		}
	}
}

type sharer struct {
	function *function
	narrowed map[int64]int64 // It maps a local of 64 bits to the one that was made for its 32.
}

func (s *sharer) rewrite(body []instruction) (out []instruction) {
	hotEnd := 0 // This is where the hot loop ends that the code is in.
	for start := 0; start < len(body); {
		last := start + slices.IndexFunc(body[start:], func(in instruction) bool { return in.op <= opReturn })
		if start < hotEnd {
			out = append(out, s.rewriteRun(body[start:last+1])...)
		} else {
			out = append(out, body[start:last+1]...)
		}
		if last >= hotEnd && body[last].op == opLoop {
			end := endOfBlock(body, last)
			if !slices.ContainsFunc(body[last:end], isCall) {
				hotEnd = end
			}
		}
		start = last + 1
	}
	return out
}

// rewriteRun takes code with no branch before its last instruction.
func (s *sharer) rewriteRun(code []instruction) (out []instruction) {
	accesses := accessesOf(code)
	narrows := func(i int) bool {
		_, isAddress := accesses[i+1]
		return isAddress && (code[i].op == opLocalGet || code[i].op == opLocalTee) && code[i+1].op == opWrap
	}
	isLater := map[int]bool{} // It has the uses of a pointer that follow its first.
	for i := 0; i < len(code); i++ {
		pointer := code[i].value
		if isLater[i] {
			out = append(out, instruction{op: opLocalGet, value: s.narrowed[pointer]})
			i++
			continue
		}
		out = append(out, code[i])
		if !narrows(i) {
			continue
		}
		lastByte := int64(-1)
		for j := i + 2; j < len(code) && !code[j].is(opLocalSet, pointer) && !code[j].is(opLocalTee, pointer); j++ {
			if code[j].is(opLocalGet, pointer) && narrows(j) {
				access := code[accesses[j+1]]
				isLater[j] = true
				lastByte = max(lastByte, access.value+1<<access.extra[0]-1) // Go gives each access its natural alignment.
			}
		}
		if lastByte >= 0 {
			out = append(out, s.narrowAndCheck(pointer, lastByte)...)
			i++
		}
	}
	return out
}

// narrowAndCheck stands for the first cutting of a pointer. It loads the farthest byte that is to be used, and drops it.
func (s *sharer) narrowAndCheck(pointer, lastByte int64) []instruction {
	if _, has := s.narrowed[pointer]; !has {
		s.narrowed[pointer] = s.function.addLocal(typeI32)
	}
	local := s.narrowed[pointer]
	return []instruction{
		{op: opWrap}, {op: opLocalTee, value: local},
		{op: opLocalGet, value: local}, {op: opI32Load8U, value: lastByte, extra: []byte{0}}, {op: opDrop},
	}
}
