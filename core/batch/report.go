package batch

import (
	"slices"
	"strconv"

	"github.com/skewless/skewless/core/fault"
)

// MaxExamples is how many examples a report keeps of each violation.
const MaxExamples = 5

// RuleColumn is the rule that a batch breaks by lacking a column.
const RuleColumn = "column"

// Report says which rules a batch broke.
//
//abi:member ok boolean No rule that is an error was broken.
type Report struct {
	Rows        int         `json:"rows"`
	InvalidRows int         `json:"invalidRows"` // The rows that broke a rule that is an error.
	Violations  []Violation `json:"violations"`
	// Valid says of each row whether it broke no rule that is an error. Only a Go host's validation of one batch sets it.
	Valid []bool `json:"-"`
}

// Violation is one rule that one column broke.
//
//abi:member severity "error"|"warning" Only an error makes a row invalid.
//abi:member message string The violation in words, at its first example.
type Violation struct {
	Column   string    `json:"column"` // It is empty if a row is wrong as a whole.
	Rule     string    `json:"rule"`
	Warning  bool      `json:"-"`
	Count    int       `json:"count"`    // How many rows broke the rule.
	Examples []Example `json:"examples"` // The first five places.
	Hint     string    `json:"hint,omitzero"`
	Order    int       `json:"order"` // The column's place in the pipeline, by which a report is sorted.
}

// Example is one place where a rule was broken.
type Example struct {
	Row      int     `json:"row"`           // The row in the batch, from 0.
	Line     int     `json:"line,omitzero"` // The line in a text file, from 1.
	File     string  `json:"file,omitzero"` // It is set by whoever opened the file.
	Value    RawJSON `json:"value"`         // It is null if the value is missing.
	Found    string  `json:"found"`         // The value, worded to follow "is".
	Expected string  `json:"expected"`      // What would be right, worded to follow "expected".
}

// OK reports whether no rule that is an error was broken.
func (r *Report) OK() bool {
	return !slices.ContainsFunc(r.Violations, func(v Violation) bool { return !v.Warning })
}

// Err words the violation as an error at its first example.
func (v *Violation) Err() *fault.Error {
	first := &v.Examples[0]
	e := &fault.Error{Code: fault.Invalid, File: first.File, Line: first.Line, Hint: v.Hint}
	if v.Rule == RuleColumn {
		e.Line = 0
		e.Message = fault.Sprintf("the data has no column %q", v.Column)
		return e
	}
	place := ""
	subject := "the row"
	verb := " has "
	if first.Line == 0 {
		place = "row " + strconv.Itoa(first.Row) + ": "
	}
	if v.Column != "" {
		subject = fault.Quote(v.Column)
		verb = " is "
	}
	e.Message = place + subject + verb + first.Found + ", expected " + first.Expected
	if v.Count == 2 {
		e.Message += " (here and in 1 more row)"
	} else if v.Count > 2 {
		e.Message += fault.Sprintf(" (here and in %d more rows)", v.Count-1)
	}
	return e
}

// Err returns an error for the earliest row that is invalid, or nil if the report is OK.
func (r *Report) Err() *fault.Error {
	var earliest *Violation
	others := -1
	for i := range r.Violations {
		v := &r.Violations[i]
		if v.Warning {
			continue
		}
		others++
		// A column that is lacking comes before any row's fault.
		if earliest == nil || v.Examples[0].Row < earliest.Examples[0].Row || v.Rule == RuleColumn && earliest.Rule != RuleColumn {
			earliest = v
		}
	}
	if earliest == nil {
		return nil
	}
	e := earliest.Err()
	if others > 0 {
		e.Message += fault.Sprintf("; the report lists %d more", others)
	}
	return e
}

// Append adds the report of the rows that follow this one's.
func (r *Report) Append(next *Report) {
	// Both reports are sorted, so one walk finds each violation or the place where it belongs.
	at := 0
	for _, v := range next.Violations {
		for at < len(r.Violations) && r.Violations[at].Before(&v) {
			at++
		}
		if at == len(r.Violations) || v.Before(&r.Violations[at]) {
			fresh := v
			fresh.Count = 0
			fresh.Examples = nil
			r.Violations = append(r.Violations, fresh)
			copy(r.Violations[at+1:], r.Violations[at:])
			r.Violations[at] = fresh
		}
		sum := &r.Violations[at]
		sum.Count += v.Count
		room := MaxExamples - len(sum.Examples)
		for _, e := range v.Examples[:min(len(v.Examples), room)] {
			e.Row += r.Rows
			sum.Examples = append(sum.Examples, e)
		}
	}
	r.Rows += next.Rows
	r.InvalidRows += next.InvalidRows
}

// Before gives the order of a report: by column, then by rule, with an error before a warning.
func (v *Violation) Before(other *Violation) bool {
	switch {
	case v.Order != other.Order:
		return v.Order < other.Order
	case v.Rule != other.Rule:
		return v.Rule < other.Rule
	}
	return !v.Warning && other.Warning
}
