package op

import (
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/limit"
	"github.com/skewless/skewless/core/internal/read/validate"
	"github.com/skewless/skewless/internal/raw"
)

// Call is one op's part in a run: its inputs, its result and its own memory, all kept from chunk to chunk.
// A kernel is never called with no rows. Rows that have broken a rule still reach it, so it must
// be safe on any value of its inputs' types.
type Call struct {
	In  []*column.Column
	Out column.Column // Its Type and Rows are set. The kernel sets the rest, on every call.

	// State is the kernel's, for scratch memory. It starts nil.
	State any

	Recorder *validate.Recorder
	Subject  validate.Subject
	Limits   *limit.Limits
}

// Scratch returns the call's state as a T, which is zero on the first call.
//
//go:noinline
func Scratch[T any](c *Call) *T {
	state, ok := c.State.(*T)
	if !ok {
		state = new(T)
		c.State = state
	}
	return state
}

// IDs sizes the result for one integer for each value of the first input, with that input's
// rows and missing marks, and returns them.
func (c *Call) IDs() []int64 {
	in := c.In[0]
	out := &c.Out
	out.Missing = out.Missing[:0]
	if len(in.Missing) > 0 {
		out.Missing = append(out.Missing, in.Missing...)
	}
	if in.Layout == column.List {
		out.Splits = in.Splits
	}
	return raw.Resize(&out.I64, in.Len())
}

// SetMissingIDs gives the result's missing values an id, or with -1 leaves them missing.
func (c *Call) SetMissingIDs(id int64) {
	out := &c.Out
	for i, missing := range out.Missing {
		if missing {
			out.I64[i] = id
		}
	}
	if id >= 0 {
		out.Missing = out.Missing[:0]
	}
}

// Reject makes a row invalid because of value i of a column. Call it with rows in order.
func (c *Call) Reject(rule string, from *column.Column, i int, expected string) {
	if e := c.RejectRow(rule, from.RowOf(i)); e != nil {
		e.SetValue(from, i)
		e.Expected = expected
	}
}

// RejectRow makes a row invalid, unless it is already. If the report wants an example, it is returned to be filled in.
func (c *Call) RejectRow(rule string, row int) *validate.Example {
	if c.Recorder.IsInvalid(row) {
		return nil
	}
	return c.Recorder.Note(c.Subject, rule, false, row)
}

// Allow stops the batch unless an op may make that many values for a row, after those made for the
// chunk's earlier rows. Call it before allocating them.
func (c *Call) Allow(row, values, earlier int) {
	if values > c.Limits.IDsPerRow {
		c.Abort(fault.Exceeded("idsPerRow", c.Limits.IDsPerRow, "row %d would give %q at least %d values", c.Recorder.Rows()+row, c.Subject.Name, values))
	}
	if bytes := 8 * (earlier + values); bytes > c.Limits.OutputBytes {
		c.Abort(fault.Exceeded("outputBytes", c.Limits.OutputBytes, "%q would take at least %d bytes", c.Subject.Name, bytes))
	}
}

// Abort stops the batch with an error. It does not return.
func (c *Call) Abort(e *fault.Error) { panic(e) }
