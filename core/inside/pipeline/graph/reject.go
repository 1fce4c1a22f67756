package graph

import (
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/core/inside/pipeline/output"
	"github.com/skewless/skewless/core/inside/read/validate"
	"github.com/skewless/skewless/internal/json"
)

// This file has the violations that only the graph can see.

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
				e.Found, e.Expected = "not a column of the data", "a column of "+s.typ.String()
			}
		}
		if i == len(r.hints) && i < mostHints {
			hint := fault.Suggest(subject.Name, r.names)
			if hint == "" && len(r.names) > 0 {
				hint = fault.Sprintf("Its columns are %q.", r.names)
			}
			r.hints = append(r.hints, hint)
		}
		if i < len(r.hints) {
			r.recorder.Hint(subject, validate.RuleColumn, r.hints[i])
		}
	}
}

// mostHints bounds the absent columns that get a hint, as each is compared with every name in the batch.
const mostHints = 20

// checkRule notes the rows for which a rule across columns is false. Where it is missing, it is not broken.
func (r *Run) checkRule(rule *plannedRule) {
	truth := r.columns[rule.step.index]
	for row, holds := range truth.I64 {
		if holds != 0 || truth.IsMissing(row) {
			continue
		}
		if e := r.recorder.Note(rule.node.Subject, "expr", rule.node.IsWarning, row); e != nil {
			e.Value, e.Found, e.Expected = r.operands(rule.node, row), "false", rule.node.Builder.Get("expr").Text()
			e.Found += " for " + e.Value.String()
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
			values.Add(parent.Name, e.Value)
		}
	}
	return values.Object()
}

// rejectMissing makes the rows invalid in which a missing number reached output i, and blames where it began.
func (r *Run) rejectMissing(i, rows int) {
	out := &r.outputs[i]
	for row := range rows {
		if r.recorder.IsInvalid(row) {
			continue
		}
		part := r.writers[i].HasMissing(row)
		if part < 0 {
			continue
		}
		chain := r.trace(out.from[part], row)
		origin := chain[len(chain)-1]
		if e := r.recorder.Note(origin.node.Subject, validate.RuleMissing, false, row); e != nil {
			e.Expected = fault.Sprintf("a number, as it reaches the output %q (%s)", out.Name, route(chain, out))
			r.recorder.Hint(origin.node.Subject, validate.RuleMissing, missingHint(origin))
			if origin.input == nil {
				e.Found = "undefined"
			}
		}
	}
}

// trace returns the steps that a row's missing value came through, from s back to where it began.
func (r *Run) trace(s *step, row int) []*step {
	for _, from := range s.from {
		if c := r.columns[from.index]; c != nil && output.RowHasMissing(c, min(row, c.Rows-1)) {
			return append([]*step{s}, r.trace(from, row)...)
		}
	}
	return []*step{s}
}

func route(chain []*step, out *plannedOutput) string {
	text := ""
	last := (*Node)(nil)
	for _, s := range append([]*step{out.step}, chain...) {
		if s.node == last {
			continue
		}
		if last != nil {
			text = " → " + text
		}
		name := fault.Quote(s.node.Name)
		text = name[1:len(name)-1] + text
		last = s.node
	}
	return text
}

func missingHint(origin *step) string {
	const allow = `or set "allow_missing" on the output.`
	if origin.input == nil || origin.input.Supplied {
		return fault.Sprintf(`Put an "impute" after %q, %s`, origin.node.Name, allow)
	}
	return fault.Sprintf(`Give %s a "default", put an "impute" after it, %s`, origin.input.Fields.Path, allow)
}
