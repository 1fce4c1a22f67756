package main

import (
	"bytes"

	"github.com/skewless/skewless/core"
)

// stripManual zeroes the operators' descriptions, which only the generator of the reference reads.
func stripManual(m *module) {
	const shortest = 24 // Anything shorter might also be a part of a message.
	for _, operator := range core.Operators() {
		for _, doc := range operator.Docs {
			at := bytes.Index(m.memory, []byte(doc))
			if len(doc) >= shortest && bytes.Count(m.memory, []byte(doc)) == 1 {
				clear(m.memory[at:][:len(doc)])
			}
		}
	}
}
