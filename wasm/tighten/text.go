package main

import (
	"bytes"
	"slices"

	"github.com/skewless/skewless/core/inside/pipeline/op"
)

// stripManual zeroes the operators' descriptions, which only the generator of the reference reads.
func stripManual(m *module) {
	const shortest = 24 // anything shorter might also be a part of a message
	for _, def := range op.All() {
		docs := []string{def.Doc}
		for _, p := range slices.Concat(def.Params, def.FitParams) {
			docs = append(docs, p.Doc)
		}
		for _, doc := range docs {
			at := bytes.Index(m.memory, []byte(doc))
			if len(doc) >= shortest && bytes.Count(m.memory, []byte(doc)) == 1 {
				clear(m.memory[at:][:len(doc)])
			}
		}
	}
}
