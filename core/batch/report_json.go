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
	return RawJSON(raw.View(w.text))
}

type reportWriter struct{ text []byte }

func (w *reportWriter) raw(text string) { w.text = append(w.text, text...) }
func (w *reportWriter) string(before, text string) {
	w.text = json.AppendString(append(w.text, before...), text)
}
func (w *reportWriter) number(before string, n int) {
	w.text = strconv.AppendInt(append(w.text, before...), int64(n), 10)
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
		w.text = append(append(w.text, `,"value":`...), cmp.Or(e.Value, "null")...)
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
	var m [7]json.Value
	v.Pick(m[:], "column", "rule", "severity", "count", "hint", "examples", "order")
	violation := Violation{Column: m[0].Text(), Rule: m[1].Text(), Warning: m[2].Text() == "warning", Count: intOf(m[3]), Hint: m[4].Text(), Order: intOf(m[6])}
	for c := m[5].Walk(); c.Next(); {
		var e [6]json.Value
		c.Value.Pick(e[:], "row", "line", "file", "value", "found", "expected")
		violation.Examples = append(violation.Examples, Example{
			Row: intOf(e[0]), Line: intOf(e[1]), File: e[2].Text(), Value: RawJSON(e[3].String()), Found: e[4].Text(), Expected: e[5].Text(),
		})
	}
	return violation
}

func intOf(v json.Value) int {
	if !v.Exists() {
		return 0
	}
	n, _ := v.Int()
	return int(n)
}
