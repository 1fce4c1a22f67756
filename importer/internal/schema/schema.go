// Package schema turns another tool's description of a dataset into a pipeline of inputs
// with rules: a TFX schema, a YDF data spec, or the text of a tensor_forest data spec.
package schema

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/json"
)

var byteOrderMark = []byte("\ufeff")

// firstField finds the name that a text file starts with, after any comments.
var firstField = regexp.MustCompile(`^(?:\s|#.*\n)*([a-z_]+)\s*[:{<]`)

// reader returns the function that reads data, or nil if it is in none of the formats.
func reader(data []byte) func(*draft) error {
	text := bytes.TrimPrefix(data, byteOrderMark)
	tfx := newMessage("Schema")
	ydf := newMessage("DataSpec")
	if match := firstField.FindSubmatch(text); match != nil {
		name := string(match[1])
		switch {
		case name == "dense_features_size":
			return func(d *draft) error { return d.addTensorForest(string(text)) }
		case tfx.field(name) != nil:
			return func(d *draft) error { return d.addText(tfx, text, d.addTFX) }
		case ydf.field(name) != nil:
			return func(d *draft) error { return d.addText(ydf, text, d.addYDF) }
		}
	}
	// Both binary forms start with a list of columns. YDF's have their name in field 2, and TFX's in field 1.
	named := func(m message) bool { return m.has("name") }
	switch {
	case ydf.readBinary(data) == nil && slices.ContainsFunc(ydf.children("columns"), named):
		return func(d *draft) error { d.addYDF(ydf); return nil }
	case tfx.readBinary(data) == nil && slices.ContainsFunc(tfx.children("feature"), func(m message) bool { return named(m) && m.has("type") }):
		return func(d *draft) error { d.addTFX(tfx); return nil }
	}
	return nil
}

// Recognize reports whether data looks like one of the formats, as text or as a binary protocol buffer.
func Recognize(data []byte) bool {
	return len(data) <= batch.DefaultLimits.SpecBytes && reader(data) != nil
}

// Import returns a pipeline file with an input for each column, and notes on what it leaves
// out. If some columns cannot be inputs, the error lists them all.
func Import(data []byte) (pipeline []byte, notes []string, err error) {
	if most := batch.DefaultLimits.SpecBytes; len(data) > most {
		return nil, nil, fault.New(fault.Limit, "the schema has %d bytes, over the limit of %d", len(data), most)
	}
	read := reader(data)
	if read == nil {
		return nil, nil, fault.New(fault.Spec, "this is not a whole TFX schema, YDF data spec or tensor_forest data spec")
	}
	d := draft{names: map[string]bool{}}
	if err := read(&d); err != nil {
		return nil, nil, err
	}
	switch {
	case len(d.refusals) > 0:
		return nil, nil, fault.New(fault.Spec, "the schema cannot be imported:\n  %s", strings.Join(d.refusals, "\n  "))
	case len(d.names) == 0:
		return nil, nil, fault.New(fault.Spec, "the schema has no column that is in use")
	case len(d.names) > batch.DefaultLimits.Columns:
		return nil, nil, fault.New(fault.Limit, "the schema has %d columns, over the limit of %d", len(d.names), batch.DefaultLimits.Columns)
	}
	text := json.Indent(json.Members("skewless", core.FormatVersion, "inputs", d.inputs.Object()))
	return []byte(strings.TrimSuffix(text, "\n") + "\n"), d.notes, nil
}

// draft is a pipeline's inputs, as they are gathered.
type draft struct {
	inputs          json.Builder
	names           map[string]bool
	notes, refusals []string
}

func (d *draft) note(name, format string, args ...any) {
	d.notes = append(d.notes, fault.Quote(name)+": "+fmt.Sprintf(format, args...))
}

func (d *draft) refuse(name, format string, args ...any) {
	d.refusals = append(d.refusals, fault.Quote(name)+": "+fmt.Sprintf(format, args...))
}

// add takes an input, if a pipeline would.
func (d *draft) add(name string, input json.Value) {
	alone := json.Members("skewless", core.FormatVersion, "inputs", json.Members(name, input))
	_, err := core.Load([]byte(alone.String()), core.Limits{})
	e, failed := errors.AsType[*fault.Error](err)
	switch {
	case name == "" || !utf8.ValidString(name):
		d.refuse(name, "a column needs a name in UTF-8")
	case d.names[name]:
		d.refuse(name, "two columns have this name")
	case failed:
		d.refuse(name, "%s: %s", e.Path, e.Message)
	default:
		d.names[name] = true
		d.inputs.Add(name, input)
	}
}

// values returns a column's allowed strings as a rule, which is absent if there are none.
func (d *draft) values(name string, texts []string) json.Value {
	for _, text := range texts {
		if !utf8.ValidString(text) {
			d.refuse(name, "its value %s is not UTF-8", fault.Quote(text))
		}
	}
	return json.If(len(texts) > 0, texts)
}

func (d *draft) addText(m message, text []byte, add func(message)) error {
	if err := m.readText(text); err != nil {
		return err
	}
	add(m)
	return nil
}

func (d *draft) addTensorForest(text string) error {
	layout, err := core.ParseDataSpec(text)
	if err != nil {
		return err
	}
	typed := func(c core.DataSpecColumn) json.Value {
		if c.OriginalType == core.OriginalFloat {
			return json.Members("type", "float32")
		}
		// The spec does not say whether categories were strings or integers, and this takes both.
		return json.Members("type", "string", "coerce", true)
	}
	for _, c := range layout.Dense().Columns() {
		d.add(c.Name, typed(c).With("shape", json.If(c.Size != 1, []int{c.Size})).With("required", true))
	}
	for _, c := range layout.Sparse().Columns() {
		bounded := c.Size != core.UnknownSize && c.Size <= core.MaxDenseSlots
		d.add(c.Name, typed(c).With("list", true).With("max_items", json.If(bounded, c.Size)))
	}
	return nil
}
