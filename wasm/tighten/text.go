package main

import (
	"bytes"
	"slices"

	"github.com/skewless/skewless/core"
)

// stripManual zeroes the operators' descriptions, which only the generator of the reference reads.
func stripManual(m *module) {
	const shortest = 24 // Anything shorter might also be a part of a message.
	for _, operator := range core.Operators() {
		for _, doc := range operator.Docs {
			at := bytes.Index(m.memory, []byte(doc))
			if len(doc) < shortest || bytes.Count(m.memory, []byte(doc)) != 1 {
				continue
			}
			clear(m.memory[at:][:len(doc)])
			header := le.AppendUint64(le.AppendUint64(nil, uint64(at)), uint64(len(doc)))
			if held := bytes.Index(m.memory, header); held >= 0 {
				clear(m.memory[held:][:len(header)])
			}
		}
	}
}

// message is the place of a constant text.
type message struct{ start, end int64 }

// findMessages lists the texts that the runtime passes to what prints or throws: an address and then a length.
func findMessages(m *module) (messages []message) {
	for _, f := range m.functions {
		var constants []int64
		for i, in := range f.body {
			if startsWith(f.body[i:], opI64Const, opI64Store) && in.value>>addressBits != f.address>>addressBits {
				constants = append(constants, in.value)
			}
			if !isCall(in) {
				continue
			}
			count := len(constants)
			if count >= 2 && slices.Contains(takingText, m.calleeName(in)) {
				found := message{constants[count-2], constants[count-2] + constants[count-1]}
				if found.start >= firstAddress && found.start < found.end && found.end < int64(m.symbols.word(wordNames)) {
					messages = append(messages, found)
				}
			}
			constants = nil
		}
	}
	return messages
}

var takingText = []string{"runtime.throw", "runtime.fatal", "runtime.printstring"}

// firstAddress is where the linker starts the data.
const firstAddress = 4096

// stripMessages zeroes each message unless a number in the code or in the data could point into it.
func stripMessages(m *module) {
	isUsed := make([]bool, len(m.memory))
	use := func(address int64) {
		if address >= 0 && address < int64(len(isUsed)) {
			isUsed[address] = true
		}
	}
	for _, f := range m.functions {
		for _, in := range f.body {
			use(in.value)
		}
	}
	for at := 0; at+8 <= len(m.memory); at += 8 {
		use(int64(le.Uint64(m.memory[at:])))
	}
	for _, text := range m.messages {
		if !slices.Contains(isUsed[text.start:text.end], true) {
			clear(m.memory[text.start:text.end])
		}
	}
}
