// Package draft builds a readable pipeline file for an importer, and gathers all that cannot be reproduced.
package draft

import (
	"strconv"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/internal/json"
)

// Draft is a pipeline in the making. Parameters are given as keys and values in turn, as to [json.Members].
type Draft struct {
	// Types are those that the user or the exporter states, by key; Keys has their order.
	Types map[string]Type
	Keys  []string
	// ByUser has the keys whose types the user states, and not the exporter.
	ByUser map[string]bool
	// Description says where the pipeline comes from.
	Description string
	// Notes are remarks for the user on an import that succeeds.
	Notes []string

	inputs, features, tables json.Builder
	rules                    json.Builder
	outputs                  []json.Value
	taken                    map[string]bool   // names of inputs and features, and reserved ones
	declared                 map[string]string // by key, the name of its input
	defined                  map[string]string // by definition, the name of its feature
	reserved                 map[string]bool
	problems                 []Problem
}

// New returns an empty draft.
func New() *Draft {
	return &Draft{
		Types: map[string]Type{}, ByUser: map[string]bool{}, taken: map[string]bool{}, declared: map[string]string{},
		defined: map[string]string{}, reserved: map[string]bool{},
	}
}

// SetType states the type of a key.
func (d *Draft) SetType(key string, t Type) {
	if _, known := d.Types[key]; !known {
		d.Keys = append(d.Keys, key)
	}
	d.Types[key] = t
	d.Reserve(key)
}

// Reserve keeps features from taking the names of those columns of the data.
func (d *Draft) Reserve(keys ...string) {
	for _, key := range keys {
		d.reserved[key] = true
	}
}

// Input returns the name of the input that reads a key. The first call for a key declares it.
func (d *Draft) Input(key string, t Type, params ...any) string {
	if _, ok := d.declared[key]; !ok {
		d.declared[key] = d.AnotherInput(key, key, t, params...)
	}
	return d.declared[key]
}

// AnotherInput declares a further reading of a key, and returns its name, which is the one given if that is free.
func (d *Draft) AnotherInput(name, key string, t Type, params ...any) string {
	if name == "" || d.taken[name] || name != key {
		name = d.unique(name)
	}
	d.taken[name] = true
	head := []any{"type", t.Kind, "shape", json.If(t.Width > 1, []int{t.Width}), "list", json.If(t.List, true), "column", json.If(name != key, key)}
	if t.Max > 0 {
		head = append(head, "min", t.Min, "max", t.Max)
	}
	d.inputs.Add(name, json.Members(append(head, params...)...))
	return name
}

// Feature adds a feature and returns its name, which is the one given if that is free.
// If an earlier feature has the same definition, that one's name is returned.
func (d *Draft) Feature(name, op string, params ...any) string {
	definition := json.Members(append([]any{"op", op}, params...)...)
	if earlier, ok := d.defined[definition.String()]; ok {
		return earlier
	}
	if d.taken[name] || d.reserved[name] {
		name += "_" + op
	}
	name = d.unique(name)
	d.taken[name] = true
	d.defined[definition.String()] = name
	d.features.Add(name, definition)
	return name
}

func (d *Draft) unique(base string) string {
	name := base
	for i := 2; name == "" || d.taken[name] || d.reserved[name]; i++ {
		name = base + "_" + strconv.Itoa(i)
	}
	return name
}

// Rule adds a rule across columns, unless an earlier one has the same condition.
func (d *Draft) Rule(name, expr string, params ...any) {
	if _, ok := d.defined[expr]; !ok {
		name = d.unique(name)
		d.taken[name] = true
		d.defined[expr] = name
		d.rules.Add(name, json.Members(append([]any{"expr", expr}, params...)...))
	}
}

// Count reads a parameter that must be a positive whole number, and else refuses its place.
func (d *Draft) Count(place string, params json.Value, key string) int64 {
	n, ok := params.Get(key).Int()
	if !ok || n < 1 {
		d.Refuse(place, key+" is "+params.Get(key).Describe(), "It must be a whole number above 0.")
	}
	return n
}

// Table adds a table that features may share by its name.
func (d *Draft) Table(name string, table json.Value) { d.tables.Add(name, table) }

// UniqueTable adds a table and returns its name, which is the one given if that is free.
func (d *Draft) UniqueTable(name string, table json.Value) string {
	name = d.unique(name)
	d.taken[name] = true
	d.Table(name, table)
	return name
}

// Output adds an output, with keys such as "allow_missing".
func (d *Draft) Output(name, from string, params ...any) {
	output := json.Members(append([]any{"name", name, "from", json.If(from != name, from)}, params...)...)
	if output.Len() == 1 {
		output = json.Of(name)
	}
	d.outputs = append(d.outputs, output)
}

// FloatOutput adds an output that may let NaN and infinities through, as TensorFlow and Keras do.
func (d *Draft) FloatOutput(name, from string, anyFloat bool) {
	d.Output(name, from, "allow_missing", json.If(anyFloat, true), "allow_infinite", json.If(anyFloat, true))
}

// Pipeline returns the pipeline file, or a [*Refusal] if anything was refused.
func (d *Draft) Pipeline() (json.Value, error) {
	if len(d.problems) > 0 {
		return json.Value{}, &Refusal{Problems: d.problems}
	}
	tables := d.tables.Object()
	rules := d.rules.Object()
	return json.Members("skewless", core.FormatVersion, "description", json.If(d.Description != "", d.Description), "inputs", d.inputs.Object(), "features", d.features.Object(),
		"rules", json.If(rules.Len() > 0, rules), "outputs", d.outputs, "tables", json.If(tables.Len() > 0, tables)), nil
}
