// Package infer drafts a pipeline from the statistics of a dataset.
package infer

import (
	"slices"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/hashtable"
	"github.com/skewless/skewless/core/inside/learn/profile"
	"github.com/skewless/skewless/internal/json"
)

// Options settle what the data cannot.
type Options struct {
	Label     string // the column to predict, if there is one
	DateOrder string // "dmy" or "mdy", for dates that can be read both ways
	Decimal   string // "." or ",", for numbers that can be read both ways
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
	names            hashtable.Strings // those of inputs and features
	inputs, features json.Builder
	slots, ids       []string // the parts of the two matrices
	outputs          []json.Value
	choices, notes   []json.Value
	tokens           []string // what any column writes for a gap, and so another column of numbers may some day
	marks            []byte   // the decimal marks that columns show
	widest           int      // the slots that one column's categories may take
}

// Draft returns an object with the "spec", a choice for each of the "columns", and "notes" on what deserves a look.
func Draft(p *profile.Profile, summaries []*profile.Summary, o Options) (json.Value, error) {
	if err := o.Check(); err != nil {
		return json.Value{}, err
	}
	if p.Rows == 0 {
		return json.Value{}, fault.New(fault.Data, "the data has no rows")
	}
	if p.Rows == 1 && len(summaries) > 0 && !slices.ContainsFunc(summaries, func(s *profile.Summary) bool { return s.Type != profile.Other }) {
		return json.Value{}, fault.New(fault.Data, "the data is one object that holds others, not rows").
			WithHint(`Write an array of rows, or a row on each line, as pandas does with orient="records".`)
	}
	d := &draft{}
	summaries = slices.Clone(summaries)
	for i, s := range summaries {
		summaries[i] = s.Whole() // an input has to say how its cells are split
	}
	columns, err := d.study(summaries, o)
	if err != nil {
		return json.Value{}, err
	}
	if p.Malformed > 0 {
		d.note("", "%d rows could not be split into cells and were left out; validate lists them", p.Malformed)
	}
	for _, c := range columns {
		d.encode(c)
	}
	if len(d.slots) == 0 {
		return json.Value{}, fault.New(fault.Data, "no column can be made into a feature").
			WithHint("The data needs a column of numbers, text, dates or booleans besides the label.")
	}
	var outputs []json.Value
	for i, parts := range [...][]string{d.slots, d.ids} {
		name := [...]string{"x", "ids"}[i]
		if len(parts) > 0 {
			feature := d.unique(name, "_matrix")
			d.features.Add(feature, json.Members("op", "concat", "inputs", parts))
			outputs = append(outputs, output(name, feature, false))
		}
	}
	spec := json.Members("skewless", 1, "inputs", d.inputs.Object(), "features", d.features.Object(), "outputs", append(outputs, d.outputs...))
	return json.Members("spec", spec, "columns", d.choices, "notes", d.notes), nil
}

// study gives each column its role, and shares out the width of the matrix.
func (d *draft) study(summaries []*profile.Summary, o Options) ([]*source, error) {
	label, err := findLabel(summaries, o.Label)
	if err != nil {
		return nil, err
	}
	for _, s := range summaries {
		d.names.Add([]byte(s.Name))
		if mark := s.Traits.DecimalMark(); s.Type == profile.Number && mark != 0 && !slices.Contains(d.marks, mark) {
			d.marks = append(d.marks, mark)
		}
		for _, token := range s.Tokens {
			token = profile.Trim(token)
			if token != "" && !slices.Contains(d.tokens, token) {
				d.tokens = append(d.tokens, token)
			}
		}
	}
	var columns []*source
	useful := false
	categorical := 1
	for _, s := range summaries {
		c := &source{Summary: s, input: s.Name, isLabel: s == label}
		if s.Name == "" {
			c.input = d.unique("unnamed", "")
		}
		if err := c.study(d, o); err != nil {
			return nil, err
		}
		useful = useful || c.role < asConstant && !c.isLabel
		if c.role == asCategory || c.role == asSet {
			categorical++
		}
		columns = append(columns, c)
	}
	for _, c := range columns {
		if c.role == asConstant || c.role == asID {
			d.warnOfUseless(c, useful)
		}
	}
	const budget = 640
	d.widest = min(max(budget/categorical, 8), mostListed)
	return columns, nil
}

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
	for n, candidate := 1, name; ; n++ {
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

func output(name, from string, gaps bool) json.Value {
	if name == from && !gaps {
		return json.Of(name)
	}
	return json.Members("name", name, "from", json.If(name != from, from), "allow_missing", json.If(gaps, true))
}
