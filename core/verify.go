package core

import "github.com/skewless/skewless/core/internal/pipeline/verify"

// VerifyRequest transforms the sample that a pipeline carries, and fails if a cell differs from what its source gave.
type VerifyRequest struct {
	Pipeline Handle `json:"pipeline"`
}

func (q *VerifyRequest) answer(c *call) (encoded[Verification], error) {
	return verify.Run(c.pipeline(q.Pipeline).graph)
}

// Verification says what was compared with a pipeline's source.
type Verification struct {
	OK    bool `json:"ok"` // It is always true, since a difference is a failure.
	Rows  int  `json:"rows"`
	Cells int  `json:"cells"`
	// LargestDifference is relative to the source's value, or to 1 if that is smaller. It is 0 if all are equal.
	LargestDifference float64 `json:"largestDifference"`
}

// Verify transforms the sample that the pipeline carries, and compares each cell with what its source gave.
// If any differs, the error lists the first few.
func (p *Pipeline) Verify() (*Verification, error) {
	result, err := verify.Run(p.graph)
	if err != nil {
		return nil, err
	}
	rows, _ := result.Get("rows").Int()
	cells, _ := result.Get("cells").Int()
	largest, _ := result.Get("largestDifference").Float()
	return &Verification{OK: true, Rows: int(rows), Cells: int(cells), LargestDifference: largest}, nil
}
