package core

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/tensors/tensor"
	"github.com/skewless/skewless/internal/raw"
)

// CheckTensorsRequest checks a batch of tensors, whose outline is the payload. The outline is int64 words. For each of the seven
// lists it has their number, and then for each tensor its rank, how many values it has, how many of them follow, its shape,
// and its values if they are indices or a sparse shape.
type CheckTensorsRequest struct {
	BatchSize int `json:"batchSize"` // With -1, it is taken from the tensors.
}

// CheckTensorsReply has the size of a batch of tensors, or the first rule that it breaks.
type CheckTensorsReply struct {
	BatchSize int           `json:"batchSize"`
	Failure   *FailureReply `json:"failure,omitzero"` // The broken rule, as an error.
	Rule      string        `json:"rule"`
	List      string        `json:"list"`   // The list at fault, or "" if no one list is.
	Index     int           `json:"index"`  // The feature in that list, or -1.
	Detail    string        `json:"detail"` // The numbers that disagree.
}

func (q *CheckTensorsRequest) answer(c *call) (CheckTensorsReply, error) {
	size, broken := tensor.Check(readOutline(c.payload), int64(q.BatchSize))
	if broken == nil {
		return CheckTensorsReply{BatchSize: size}, nil
	}
	failure := Failure{Fault: broken.Fault()}
	return CheckTensorsReply{Failure: failure.reply(), Rule: broken.Rule, List: broken.List, Index: broken.Index, Detail: broken.Message}, nil
}

// CheckTensors returns the size of a batch, or the first rule that it breaks.
func CheckTensors(lists *batch.TensorLists, batchSize int) (int, *batch.TensorError) {
	return tensor.Check(tensor.OutlineOf(lists), int64(batchSize))
}

// AppendOutline writes the payload of a [CheckTensorsRequest].
func AppendOutline(words []int64, lists *batch.TensorLists) []int64 {
	return tensor.OutlineOf(lists).AppendWords(words)
}

func readOutline(payload []byte) *tensor.Outline {
	defer func() {
		if recover() != nil {
			panic(batch.Misplaced("message"))
		}
	}()
	var outline tensor.Outline
	outline.ReadWords(raw.Cast[int64](payload))
	return &outline
}
