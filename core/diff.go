package core

import (
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/pipeline/diff"
)

// Difference says what changed from an old pipeline to a new one.
type Difference struct {
	// SlotsChanged says that a model trained on the old outputs would misread the new ones.
	SlotsChanged bool     `json:"slotsChanged"`
	Changes      []Change `json:"changes"`

	// The rest is there if rows were compared.
	Rows         int64      `json:"rows,omitzero"`
	NewlyInvalid int64      `json:"newlyInvalid,omitzero"` // The rows that only the new pipeline refuses.
	NewlyValid   int64      `json:"newlyValid,omitzero"`   // The rows that only the old one refuses.
	BothInvalid  int64      `json:"bothInvalid,omitzero"`  // The rows that both refuse.
	Outputs      []Movement `json:"outputs,omitzero"`
}

// Change is one difference between two pipelines.
type Change struct {
	Concerns string `json:"concerns" values:"callers model"`
	Part     string `json:"part" values:"input rule output slots feature zones"`
	Name     string `json:"name"`
	Message  string `json:"message"`
}

// Movement says how far an output moved, slot by slot, in the rows that both pipelines accept.
// Ids, text, and a number that became missing count as changed, but have no distance.
type Movement struct {
	Name        string  `json:"name"`
	Rows        int64   `json:"rows"`
	ChangedRows int64   `json:"changedRows"`
	Mean        float64 `json:"mean"`                 // The mean distance of the numbers that moved.
	Largest     float64 `json:"largest"`              // The largest distance.
	LargestSlot string  `json:"largestSlot,omitzero"` // The new name of the slot that moved that far.
}

func changesOf(before, after *Pipeline) Difference {
	d := Difference{Changes: []Change{}}
	for _, change := range diff.Changes(before.graph, after.graph) {
		concerns := "model"
		if change.Part == "input" || change.Part == "rule" || change.Part == "output" {
			concerns = "callers"
		}
		d.SlotsChanged = d.SlotsChanged || change.Part == "slots"
		d.Changes = append(d.Changes, Change{Concerns: concerns, Part: change.Part, Name: change.Name, Message: change.Message})
	}
	return d
}

// CheckSlotsRequest fails if a model trained on the old pipeline's outputs would misread the new one's.
//
//abi:serving
type CheckSlotsRequest struct {
	Old Handle `json:"old"`
	New Handle `json:"new"`
}

func (q *CheckSlotsRequest) answer(c *call) error {
	var messages []string
	for _, change := range diff.SlotChanges(c.pipeline(q.Old).graph, c.pipeline(q.New).graph) {
		messages = append(messages, change.Message)
	}
	if len(messages) == 0 {
		return nil
	}
	return fault.New(fault.Spec, "%s", strings.Join(messages, "; ")).
		WithHint("Fit it like the old pipeline or, if the model changes with it, say that new slots are expected.")
}

// DiffRequest starts to compare two pipelines. To compare their outputs too, the host gives each batch to a session
// of "compare" for the old one, and then to another for the new one. It ends with "difference".
type DiffRequest struct {
	Old Handle `json:"old"`
	New Handle `json:"new"`
}

// DiffReply names a comparison.
type DiffReply struct {
	Comparison Handle `json:"comparison"`
}

func (q *DiffRequest) answer(c *call) (DiffReply, error) {
	return DiffReply{Comparison: c.engine.keep(NewComparison(c.pipeline(q.Old), c.pipeline(q.New)))}, nil
}

// CompareRequest opens a session that takes one batch through one of a comparison's pipelines.
type CompareRequest struct {
	Comparison Handle `json:"comparison"`
	New        bool   `json:"new,omitzero"` // The pipeline is the new one.
}

func (q *CompareRequest) answer(c *call) (SessionReply, error) {
	comparison := objectOf[*Comparison](c, q.Comparison, "comparison")
	j, err := comparison.newJob(q.New)
	if err != nil {
		return SessionReply{}, err
	}
	return c.open(j, comparison.Columns(), j.pipeline.graph.Limits), nil
}

// DifferenceRequest asks what a comparison has found so far.
type DifferenceRequest struct {
	Comparison Handle `json:"comparison"`
}

func (q *DifferenceRequest) answer(c *call) (Difference, error) {
	return *objectOf[*Comparison](c, q.Comparison, "comparison").Difference(), nil
}
