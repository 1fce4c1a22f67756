// Package infer drafts a pipeline from the statistics of a dataset.
package infer

import (
	"slices"
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/learn/profile"
	"github.com/skewless/skewless/core/internal/read/literal"
	"github.com/skewless/skewless/internal/json"
)

// Options settle what the data cannot.
type Options struct {
	Label     string // Label is the column to predict, if there is one.
	DateOrder string // DateOrder is "dmy" or "mdy", for dates that can be read both ways.
	Decimal   string // Decimal is "." or ",", for numbers that can be read both ways.
}

// Check refuses options that are not known.
func (o Options) Check() error {
	if !slices.Contains([]string{"", "dmy", "mdy"}, o.DateOrder) {
		return fault.New(fault.Usage, `the date order is %q, expected "dmy" or "mdy"`, o.DateOrder)
	}
	if !slices.Contains([]string{"", ".", ","}, o.Decimal) {
		return fault.New(fault.Usage, `the decimal mark is %q, expected "." or ","`, o.Decimal)
	}
	return nil
}

// draft is a pipeline in the making.
type draft struct {
	names            hashtable.Strings // These are the names of the inputs and features.
	inputs, features json.Builder
	slots, ids       []string // These are the parts of the two matrices.
	outputs          []json.Value
	choices, notes   []json.Value
	tokens           []string  // It has every spelling of a gap in the data, since any column of numbers may have one some day.
	marks            []byte    // These are the decimal marks that columns show.
	standIns         []float64 // These numbers plainly stand for a gap in some column.
	widest           int       // This is how many slots the categories of one column may take.
}

// Draft returns an object with the "spec", a choice for each of the "columns", and "notes" on what deserves a look.
func Draft(p *profile.Profile, summaries []*profile.Summary, o Options) (json.Value, error) {
	if err := o.Check(); err != nil {
		return json.Value{}, err
	}
	if err := checkHasRows(p, summaries); err != nil {
		return json.Value{}, err
	}
	d := &draft{}
	if p.Malformed > 0 {
		d.note("", "%d of %d rows could not be split into cells and were left out%s; validate lists them", p.Malformed, p.Rows+p.Malformed, firstMalformed(p))
	}
	columns, err := d.study(summaries, o)
	if err != nil {
		return json.Value{}, err
	}
	for _, c := range columns {
		d.encode(c)
	}
	if len(d.slots) == 0 {
		return json.Value{}, fault.New(fault.Data, "no column can be made into a feature").
			WithHint("The data needs a column of numbers, text, dates or booleans besides the label.")
	}
	outputs := []json.Value{d.matrix("x", d.slots)}
	if len(d.ids) > 0 {
		outputs = append(outputs, d.matrix("ids", d.ids))
	}
	spec := json.Members("skewless", 1, "inputs", d.inputs.Object(), "features", d.features.Object(), "outputs", append(outputs, d.outputs...))
	return json.Members("spec", spec, "columns", d.choices, "notes", d.notes), nil
}

// matrix adds a feature that joins the parts, and returns its output.
func (d *draft) matrix(name string, parts []string) json.Value {
	feature := d.unique(name, "_matrix")
	d.features.Add(feature, json.Members("op", "concat", "inputs", parts))
	return output(name, feature, false)
}

func checkHasRows(p *profile.Profile, summaries []*profile.Summary) error {
	if p.Rows == 0 && p.Malformed > 0 {
		return fault.New(fault.Data, "no row can be split into the header's cells%s", firstMalformed(p))
	}
	if p.Rows == 0 {
		return fault.New(fault.Data, "the data has no rows")
	}
	var objects []string
	for _, s := range summaries {
		if s.Type == profile.Other {
			objects = append(objects, s.Name)
		} else if !slices.ContainsFunc(objects, func(object string) bool { return isInside(s.Name, object) }) {
			return nil
		}
	}
	if p.Rows > 1 || len(objects) == 0 {
		return nil
	}
	return fault.New(fault.Data, "the data is one object that holds others, not rows").
		WithHint(`If %q holds the rows, say so with --envelope (the option envelope in code). Or write an array of rows, as pandas does with orient="records".`, objects[0])
}

// isInside reports whether a path leads into the column of that name.
func isInside(path, name string) bool {
	return strings.HasPrefix(path, name+".") || strings.HasPrefix(path, name+"[]")
}

func firstMalformed(p *profile.Profile) string {
	if p.MalformedLine == 0 {
		return ""
	}
	return fault.Sprintf(": line %d has %s, expected %s", p.MalformedLine, p.FirstMalformed.Found, p.FirstMalformed.Expected)
}

// study gives each column its role, and shares out the width of the matrix.
func (d *draft) study(summaries []*profile.Summary, o Options) ([]*source, error) {
	label, err := findLabel(summaries, o.Label)
	if err != nil {
		return nil, err
	}
	var columns []*source
	for _, s := range d.readablePaths(summaries, label) {
		// The summary is of the whole cells, since an input has to say how its cells are split.
		c := &source{Summary: s.Whole(), input: s.Name, isLabel: s == label}
		d.names.Add([]byte(s.Name))
		c.setStraysAside(d)
		d.noteHabits(c)
		columns = append(columns, c)
	}
	hasUseful := false
	categorical := 1
	for _, c := range columns {
		if c.Name == "" {
			c.input = d.unique("unnamed", "")
		}
		if err := c.study(d, o); err != nil {
			return nil, err
		}
		hasUseful = hasUseful || c.role < asConstant && !c.isLabel
		if c.role == asCategory || c.role == asSet {
			categorical++
		}
	}
	for _, c := range columns {
		if c.role == asConstant || c.role == asID {
			d.warnOfUseless(c, hasUseful)
		}
	}
	const budget = 640
	d.widest = min(max(budget/categorical, 8), mostListed)
	return columns, nil
}

// noteHabits records what a column shows about how the whole dataset is written.
func (d *draft) noteHabits(c *source) {
	mark := c.Traits.DecimalMark()
	if c.Type == profile.Number && mark != 0 && !slices.Contains(d.marks, mark) {
		d.marks = append(d.marks, mark)
	}
	for _, token := range c.Tokens {
		trimmed := profile.Trim(token)
		if trimmed == "" || slices.Contains(d.tokens, trimmed) {
			continue
		}
		d.tokens = append(d.tokens, trimmed)
		if literal.GapStrength([]byte(token)) < 2 {
			d.note(c.Name, "%q in %q%s is taken for a gap", trimmed, c.Name, c.placeOf(token))
		}
	}
	for _, x := range c.findStandIns(nil) {
		if !slices.Contains(d.standIns, x) {
			d.standIns = append(d.standIns, x)
		}
	}
}

// warnOfUseless notes a constant or an id. It is left out, unless x would then be empty.
func (d *draft) warnOfUseless(c *source, leftOut bool) {
	what := "has one value in every row"
	fate := "it is left out of x"
	if c.role == asID {
		what = "looks like an id, as nearly every row has its own value"
	}
	if !leftOut {
		c.role = c.otherwise
		c.why = ""
		fate = "it is in x only because nothing else is"
	}
	if !c.isLabel {
		d.note(c.Name, "%q %s: %s", c.Name, what, fate)
	}
}

// findLabel forgives a name's letter case and the spaces around it, as the reading of a header does.
func findLabel(summaries []*profile.Summary, label string) (found *profile.Summary, err error) {
	var names []string
	for _, s := range summaries {
		if s.Name == label && label != "" {
			return s, nil
		}
		names = append(names, s.Name)
		if label != "" && lower(profile.Trim(s.Name)) == lower(profile.Trim(label)) {
			found = s
		}
	}
	if found == nil && label != "" {
		return nil, fault.New(fault.Usage, "the data has no column %q for the label", label).WithHint("%s", fault.Choose(label, names))
	}
	return found, nil
}

// lower changes only the letters of ASCII.
func lower(text string) string {
	out := []byte(text)
	for i, c := range out {
		if c-'A' < 26 {
			out[i] += 'a' - 'A'
		}
	}
	return string(out)
}

// unique takes a name that no column or feature has, with a suffix and then a number if need be.
func (d *draft) unique(name, suffix string) string {
	candidate := name
	for n := 1; ; n++ {
		if _, added := d.names.Add([]byte(candidate)); added {
			return candidate
		}
		candidate = name + suffix
		if n > 1 {
			candidate += fault.Sprintf("_%d", n)
		}
	}
}

func (d *draft) note(column, format string, args ...any) {
	d.notes = append(d.notes, json.Members("name", column, "message", fault.Sprintf(format, args...)))
}

// output returns an entry of the spec's outputs.
func output(name, from string, gaps bool) json.Value {
	if name == from && !gaps {
		return json.Of(name)
	}
	return json.Members("name", name, "from", json.If(name != from, from), "allow_missing", json.If(gaps, true))
}
