package validate

import (
	"strconv"

	"github.com/skewless/skewless/internal/json"
)

// JSON returns the report as the command line and JavaScript show it. It is written
// in one buffer, since building it from values took longer than checking a hundred rows.
func (r *Report) JSON() json.Value {
	w := writer{make([]byte, 0, 64+512*len(r.Violations))}
	w.text = strconv.AppendBool(append(w.text, `{"ok":`...), r.OK())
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
	return json.Raw(w.text)
}

type writer struct{ text []byte }

func (w *writer) raw(text string) { w.text = append(w.text, text...) }
func (w *writer) string(before, text string) {
	w.text = json.AppendString(append(w.text, before...), text)
}
func (w *writer) number(before string, n int) {
	w.text = strconv.AppendInt(append(w.text, before...), int64(n), 10)
}

func (w *writer) violation(v *Violation) {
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
		w.text = append(append(w.text, `,"value":`...), e.Value.String()...)
		w.string(`,"found":`, e.Found)
		w.string(`,"expected":`, e.Expected)
		before = `},{"row":`
	}
	w.number(`}],"order":`, v.Order)
	w.raw("}")
}

// ReportFrom reads what [Report.JSON] wrote.
func ReportFrom(v json.Value) *Report {
	var report [3]json.Value
	v.Pick(report[:], "rows", "invalidRows", "violations")
	r := &Report{Rows: intOf(report[0]), InvalidRows: intOf(report[1])}
	for violations := report[2].Walk(); violations.Next(); {
		var m [7]json.Value
		violations.Value.Pick(m[:], "column", "rule", "severity", "count", "hint", "examples", "order")
		violation := Violation{Column: m[0].Text(), Rule: m[1].Text(), Warning: m[2].Text() == "warning", Count: intOf(m[3]), Hint: m[4].Text(), Order: intOf(m[6])}
		for examples := m[5].Walk(); examples.Next(); {
			var e [6]json.Value
			examples.Value.Pick(e[:], "row", "line", "file", "value", "found", "expected")
			violation.Examples = append(violation.Examples, Example{
				Row: intOf(e[0]), Line: intOf(e[1]), File: e[2].Text(), Value: json.Of(e[3]), Found: e[4].Text(), Expected: e[5].Text(),
			})
		}
		if len(violation.Examples) > 0 { // its message is worded from the first
			r.Violations = append(r.Violations, violation)
		}
	}
	return r
}

func intOf(v json.Value) int {
	if !v.Exists() {
		return 0
	}
	n, _ := v.Int()
	return int(n)
}
