package host

import (
	"context"
	stdjson "encoding/json"

	"github.com/skewless/skewless/internal/json"
)

// Verification is what [Pipeline.Verify] compared.
type Verification struct {
	Rows, Cells int
	// LargestDifference is relative to the source's value, or to 1 if that is smaller. It is 0 if all are equal.
	LargestDifference float64
}

// Verify transforms the sample that the pipeline carries, and compares each cell with what its source gave.
// If any differs, the error is an [*Error] with the code [CodeInvalid] that lists the first few.
func (p *Pipeline) Verify(ctx context.Context) (*Verification, error) {
	reply, err := p.call(ctx, "verify", json.Members(), nil)
	if err != nil {
		return nil, err
	}
	var v Verification
	return &v, stdjson.Unmarshal([]byte(reply.String()), &v)
}
