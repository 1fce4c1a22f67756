package sklearn

import (
	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// MatrixOf returns the matrix of some features that the draft already has, or will be joined to.
func MatrixOf(d *draft.Draft, blocks ...Block) Matrix {
	m := &mapper{Draft: d}
	matrix := Matrix{Draft: d, step: m.newStep(json.Of("the model"), "")}
	return matrix.With(blocks...)
}

// With returns another matrix of the same import, which holds those features.
func (m Matrix) With(blocks ...Block) Matrix {
	m.frame = frame{}
	for _, b := range blocks {
		own := block{feature: b.Feature, stem: b.Feature, kind: b.Kind, held: b.Kind, width: b.Width, vector: b.IsVector}
		if !b.IsVector {
			own.slots = []string{b.Feature}
		}
		m.frame.blocks = append(m.frame.blocks, own)
	}
	return m
}
