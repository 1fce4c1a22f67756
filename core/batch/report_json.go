package batch

import (
	"cmp"
	"strconv"

	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

// MarshalJSON writes [Report.JSON].
func (r Report) MarshalJSON() ([]byte, error) { return []byte(r.JSON()), nil }

// JSON returns the report as every runtime shows it.
func (r *Report) JSON() RawJSON {
	// One buffer is used, since building the report from values took longer than checking a hundred rows.
	w := reportWriter{make([]byte, 0, 64+512*len(r.Violations))}
	w.raw(`{"ok":`)
	w.text = strconv.AppendBool(w.text, r.OK())
	w.number(`,"rows":`, r.Rows)
	w.number(`,"invalidRows":`, r.InvalidRows)
	w.raw(`,"violations":[`)
	for i := range r.Violations {
		if i > 0 {
			w.raw(",")
		}
		w.violation(&r.Violations[i])
	}
	w.raw("]}")
	return RawJSON(raw.View(w.text))
}

type reportWriter struct{ text []byte }

// raw is not inlined, since a copy of it for each member would add kilobytes to the module.
//
//go:noinline
func (w *reportWriter) raw(text string) { w.text = append(w.text, text...) }

func (w *reportWriter) string(before, text string) {
	w.raw(before)
	w.text = json.AppendString(w.text, text)
}

func (w *reportWriter) number(before string, n int) {
	w.raw(before)
	w.text = strconv.AppendInt(w.text, int64(n), 10)
}

func (w *reportWriter) violation(v *Violation) {
	w.string(`{"column":`, v.Column)
	w.string(`,"rule":`, v.Rule)
	if v.Warning {
		w.number(`,"severity":"warning","count":`, v.Count)
	} else {
		w.number(`,"severity":"error","count":`, v.Count)
	}
	w.string(`,"message":`, v.Err().Error())
	if v.Hint != "" {
		w.string(`,"hint":`, v.Hint)
	}
	before := `,"examples":[{"row":`
	for i := range v.Examples {
		e := &v.Examples[i]
		w.number(before, e.Row)
		if e.Line > 0 {
			w.number(`,"line":`, e.Line)
		}
		if e.File != "" {
			w.string(`,"file":`, e.File)
		}
		w.raw(`,"value":`)
		w.raw(string(cmp.Or(e.Value, "null")))
		w.string(`,"found":`, e.Found)
		w.string(`,"expected":`, e.Expected)
		before = `},{"row":`
	}
	w.number(`}],"order":`, v.Order)
	w.raw("}")
}

// UnmarshalJSON reads what [Report.MarshalJSON] wrote.
func (r *Report) UnmarshalJSON(text []byte) error {
	v, err := json.Parse(string(text))
	if err != nil {
		return err
	}
	var members [3]json.Value
	v.Pick(members[:], "rows", "invalidRows", "violations")
	*r = Report{Rows: intOf(members[0]), InvalidRows: intOf(members[1])}
	for c := members[2].Walk(); c.Next(); {
		violation := violationFrom(c.Value)
		if len(violation.Examples) > 0 { // Its message is worded from the first.
			r.Violations = append(r.Violations, violation)
		}
	}
	return nil
}

func violationFrom(v json.Value) Violation {
	var members [7]json.Value
	v.Pick(members[:], "column", "rule", "severity", "count", "hint", "order", "examples")
	violation := Violation{
		Column:  members[0].Text(),
		Rule:    members[1].Text(),
		Warning: members[2].Text() == "warning",
		Count:   intOf(members[3]),
		Hint:    members[4].Text(),
		Order:   intOf(members[5]),
	}
	for c := members[6].Walk(); c.Next(); {
		violation.Examples = append(violation.Examples, exampleFrom(c.Value))
	}
	return violation
}

func exampleFrom(v json.Value) Example {
	var members [6]json.Value
	v.Pick(members[:], "row", "line", "file", "value", "found", "expected")
	return Example{
		Row:      intOf(members[0]),
		Line:     intOf(members[1]),
		File:     members[2].Text(),
		Value:    RawJSON(members[3].String()),
		Found:    members[4].Text(),
		Expected: members[5].Text(),
	}
}

func intOf(v json.Value) int {
	if !v.Exists() {
		return 0
	}
	n, _ := v.Int()
	return int(n)
}
