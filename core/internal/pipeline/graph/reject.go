package graph

import (
	"math"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/output"
	"github.com/skewless/skewless/core/internal/read/bind"
	"github.com/skewless/skewless/core/internal/read/validate"
	"github.com/skewless/skewless/internal/json"
)

// This file has the violations that only the graph can see.

// rejectKeys makes the rows invalid whose keys the binder found fault with.
func (r *Run) rejectKeys(st *stage, problems []bind.Problem) {
	for _, problem := range problems {
		var subject validate.Subject
		if problem.Slot >= 0 {
			subject = st.subjects[problem.Slot]
			if subject.Order == 0 {
				continue // Nothing is computed from it.
			}
		}
		if e := r.recorder.Note(subject, problem.Rule, false, problem.Row); e != nil {
			e.Found = problem.Found
			e.Expected = problem.Expected
			r.recorder.Hint(subject, problem.Rule, problem.Hint)
		}
	}
}

// rejectLateInput fails the batch at the first row of the chunk, which has brought a training input after the outputs were settled.
func (r *Run) rejectLateInput() {
	if r.lateIsNoted {
		return
	}
	r.lateIsNoted = true
	r.wholeIsBad = true
	if e := r.recorder.Note(r.lateInput.Subject, bind.RuleKey, false, 0); e != nil {
		e.Found = "in this row but not in the first row"
		e.Expected = "it in both or in neither"
		r.recorder.Hint(r.lateInput.Subject, bind.RuleKey, "Give it in every row, as null where it is missing, or in none.")
	}
}

// mostHints bounds the absent columns that get a hint, as each is compared with every name in the batch.
const mostHints = 20

// rejectAll makes every row invalid, because the batch lacks a column or its context is invalid.
func (r *Run) rejectAll(rows int) {
	r.wholeIsBad = true
	for row := range rows {
		r.recorder.Invalidate(row)
	}
	for i, s := range r.absent {
		subject := validate.Subject{Name: s.input.Column, Order: s.node.Order}
		for row := range rows {
			if e := r.recorder.Note(subject, validate.RuleColumn, false, row); e != nil {
				e.Found = "not a column of the data"
				e.Expected = "a column of " + s.typ.String()
			}
		}
		if i == len(r.hints) && i < mostHints {
			r.hints = append(r.hints, r.absenceHint(subject.Name))
		}
		if i < len(r.hints) {
			r.recorder.Hint(subject, validate.RuleColumn, r.hints[i])
		}
	}
}

func (r *Run) absenceHint(name string) string {
	batchNames := r.selection.batchNames
	hint := fault.Suggest(name, append(batchNames[:len(batchNames):len(batchNames)], r.req.Context...))
	if hint == "" && len(batchNames) > 0 {
		return fault.Sprintf("Its columns are %q.", batchNames)
	}
	return hint
}

// checkRule notes the rows for which a rule across columns is false. Where it is missing, it is not broken.
func (r *Run) checkRule(rule *plannedRule) {
	truth := r.columns[rule.step.index]
	for row, holds := range truth.I64 {
		if holds != 0 || truth.IsMissing(row) {
			continue
		}
		if e := r.recorder.Note(rule.node.Subject, "expr", rule.node.IsWarning, row); e != nil {
			operands := r.operands(rule.node, row)
			e.Value = batch.RawJSON(operands.String())
			e.Found = "false for " + operands.String()
			e.Expected = rule.node.Builder.Get("expr").Text()
		}
	}
}

// operands returns an object of the scalars that a rule read in a row.
func (r *Run) operands(n *Node, row int) json.Value {
	var values json.Builder
	for _, parent := range n.Parents {
		s := r.stepOf[parent.Order-1]
		if c := r.columns[s.index]; c != nil && c.Layout == column.Scalar {
			var e validate.Example
			e.SetValue(c, min(row, c.Rows-1))
			values.Add(parent.Name, json.Raw([]byte(e.Value)))
		}
	}
	return values.Object()
}

// rejectUnwritable makes the rows invalid in which a missing or an infinite number reached output i.
func (r *Run) rejectUnwritable(i, rows int) {
	out := &r.outputs[i]
	for row := range rows {
		if r.recorder.IsInvalid(row) {
			continue
		}
		if part := r.writers[i].MissingPart(row); part >= 0 {
			r.rejectMissing(out, out.from[part], row)
		} else if part := r.writers[i].InfinitePart(row); part >= 0 {
			r.rejectInfinite(out, out.from[part], row)
		}
	}
}

// rejectMissing blames the step where a missing number began.
func (r *Run) rejectMissing(out *plannedOutput, part *step, row int) {
	chain := r.trace(part, row, output.RowHasMissing)
	origin := chain[len(chain)-1]
	e := r.recorder.Note(origin.node.Subject, validate.RuleMissing, false, row)
	if e == nil {
		return
	}
	e.Expected = fault.Sprintf("a number, as it reaches the output %q (%s)", out.Name, route(chain, out))
	if origin.input == nil {
		e.Found = "undefined"
	}
	r.recorder.Hint(origin.node.Subject, validate.RuleMissing, missingHint(origin))
}

// rejectInfinite blames the step where a number first grew past what the output's type holds.
func (r *Run) rejectInfinite(out *plannedOutput, part *step, row int) {
	largest := math.MaxFloat64
	if out.Type.Kind == column.Float32 {
		largest = math.MaxFloat32
	}
	chain := r.trace(part, row, func(c *column.Column, row int) bool { return firstBeyond(largest, c, row) >= 0 })
	origin := chain[len(chain)-1]
	e := r.recorder.Note(origin.node.Subject, validate.RuleInfinite, false, row)
	if e == nil {
		return
	}
	e.Found = "too large"
	if c := r.columns[origin.index]; c != nil {
		if i := firstBeyond(largest, c, min(row, c.Rows-1)); i >= 0 {
			e.SetValue(c, i)
		}
	}
	e.Expected = fault.Sprintf("a number that is finite as a %s, as it reaches the output %q (%s)", out.Type.Kind, out.Name, route(chain, out))
	r.recorder.Hint(origin.node.Subject, validate.RuleInfinite, fault.Sprintf(`Put a "clip" after %q, or set "allow_infinite" on the output.`, origin.node.Name))
}

// firstBeyond returns the first of a row's floats whose magnitude is past the largest, or -1.
func firstBeyond(largest float64, c *column.Column, row int) int {
	start, end := c.Row(row)
	for i := start; i < end && c.Kind.IsFloat(); i++ {
		if math.Abs(c.Float(i)) > largest {
			return i
		}
	}
	return -1
}

// trace returns the steps that a row's faulty value came through, from s back to where it began.
func (r *Run) trace(s *step, row int, isFaulty func(c *column.Column, row int) bool) []*step {
	for _, from := range s.from {
		if c := r.columns[from.index]; c != nil && isFaulty(c, min(row, c.Rows-1)) {
			return append([]*step{s}, r.trace(from, row, isFaulty)...)
		}
	}
	return []*step{s}
}

// route words a chain of steps in the order that they run, as in "hours → hours_z → x".
func route(chain []*step, out *plannedOutput) string {
	text := ""
	var last *Node
	for _, s := range append([]*step{out.step}, chain...) {
		if s.node == last {
			continue
		}
		if last != nil {
			text = " → " + text
		}
		quoted := fault.Quote(s.node.Name)
		text = quoted[1:len(quoted)-1] + text
		last = s.node
	}
	return text
}

func missingHint(origin *step) string {
	const allow = `or set "allow_missing" on the output.`
	if origin.input == nil || origin.input.Supplied {
		return fault.Sprintf(`Put an "impute" after %q, %s`, origin.node.Name, allow)
	}
	return fault.Sprintf(`Give %s a "default", put an "impute" after it, %s`, origin.input.Fields.Path(), allow)
}
