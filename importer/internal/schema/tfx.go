package schema

import (
	"slices"
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/json"
)

// checkedStages are the lifecycle stages of the features that TFX validates.
var checkedStages = []string{"UNKNOWN_STAGE", "BETA", "PRODUCTION"}

// unchecked are a feature's constraints that no rule on a row can state.
var unchecked = []string{
	"drift_comparator", "skew_comparator", "unique_constraints",
	"natural_language_domain", "image_domain", "mid_domain", "url_domain", "time_domain", "time_of_day_domain",
}

var domainFields = []string{"int_domain", "float_domain", "string_domain", "bool_domain"}

// addTFX makes rules that are errors: a TFX schema is a contract that someone has reviewed.
func (d *draft) addTFX(schema message) {
	domains := map[string]message{}
	for _, field := range domainFields[:3] {
		for _, domain := range schema.children(field) {
			domains[domain.get("name").String()] = domain
		}
	}
	for _, field := range []string{"sparse_feature", "weighted_feature", "dataset_constraints"} {
		if schema.has(field) {
			d.notes = append(d.notes, field+" is not checked: it concerns several columns or rows")
		}
	}
	environments := schema.texts("default_environment")
	for _, f := range schema.children("feature") {
		name := f.get("name").String()
		if f.get("deprecated").Bool() || !slices.Contains(checkedStages, f.enum("lifecycle_stage")) {
			d.note(name, "left out, as it is not in use")
			continue
		}
		input := d.tfxType(name, f, domains)
		if !input.Exists() {
			continue
		}
		fraction := f.child("presence").get("min_fraction").Float()
		if 0 < fraction && fraction < 1 {
			d.note(name, "optional here: its min_fraction of %v concerns a whole dataset", fraction)
		}
		for _, field := range unchecked {
			if f.has(field) {
				d.note(name, "%s is not checked", field)
			}
		}
		d.add(name, d.tfxShape(name, f, input).
			With("required", json.If(fraction >= 1 || f.has("shape"), true)).
			With("training", json.If(onlyInTraining(f, environments), true)))
	}
}

// tfxType returns a feature's type and the rules of its domain, or nothing if it is refused.
func (d *draft) tfxType(name string, f message, domains map[string]message) json.Value {
	kind, ok := map[string]string{"BYTES": "string", "INT": "int64", "FLOAT": "float32"}[f.enum("type")]
	if !ok {
		d.refuse(name, "its type is %s, expected BYTES, INT or FLOAT. Flatten a struct into columns, or remove the feature.", f.enum("type"))
		return json.Value{}
	}
	domain, ok := domains[f.get("domain").String()]
	if !f.has("domain") {
		at := slices.IndexFunc(domainFields, f.has)
		if at < 0 {
			return json.Members("type", kind)
		}
		domain = f.child(domainFields[at])
	} else if !ok {
		d.refuse(name, "the schema has no domain %s", fault.Quote(f.get("domain").String()))
		return json.Value{}
	}
	switch domain.Descriptor().Name() {
	case "IntDomain":
		return withRange(json.Members("type", "int64"), domain, "min", "max")
	case "FloatDomain":
		if domain.get("disallow_nan").Bool() {
			d.note(name, `NaN counts as missing, so disallow_nan holds only where the input is "required"`)
		}
		return withRange(json.Members("type", "float32"), domain, "min", "max").With("finite", json.If(domain.get("disallow_inf").Bool(), true))
	case "BoolDomain":
		if kind != "string" {
			return json.Members("type", kind, "values", []int{0, 1})
		}
		words := slices.DeleteFunc([]string{domain.get("true_value").String(), domain.get("false_value").String()}, func(s string) bool { return s == "" })
		return json.Members("type", kind, "values", d.values(name, words))
	}
	values := d.values(name, domain.texts("value"))
	if mass := f.child("distribution_constraints"); mass.has("min_domain_mass") && mass.get("min_domain_mass").Float() < 1 {
		return json.Members("type", kind, "warn", json.If(values.Exists(), json.Members("values", values)))
	}
	return json.Members("type", kind, "values", values)
}

// withRange adds the bounds that two fields of a message give.
func withRange(rules json.Value, m message, low, high string) json.Value {
	return rules.With("min", json.If(m.has(low), m.get(low).Interface())).With("max", json.If(m.has(high), m.get(high).Interface()))
}

func (d *draft) tfxShape(name string, f message, input json.Value) json.Value {
	if f.has("shape") {
		var shape []int64
		for _, dim := range f.child("shape").children("dim") {
			shape = append(shape, dim.get("size").Int())
		}
		return input.With("shape", json.If(slices.ContainsFunc(shape, func(n int64) bool { return n != 1 }), shape))
	}
	count := f.child("value_count")
	if levels := f.child("value_counts").children("value_count"); len(levels) > 1 {
		d.refuse(name, "it is a list of lists. Flatten it, or remove the feature.")
	} else if len(levels) == 1 {
		count = levels[0]
	}
	if count.get("max").Int() == 1 {
		return input
	}
	return input.With("list", true).
		With("min_items", json.If(count.get("min").Int() > 0, count.get("min").Int())).
		With("max_items", json.If(count.has("max"), count.get("max").Int()))
}

// onlyInTraining reports whether a feature is kept out of serving, as a label is.
func onlyInTraining(f message, defaults []string) bool {
	serving := func(environment string) bool { return strings.HasPrefix(strings.ToUpper(environment), "SERVING") }
	excluded := f.texts("not_in_environment")
	environments := slices.Concat(defaults, f.texts("in_environment"))
	if slices.ContainsFunc(environments, func(e string) bool { return serving(e) && !slices.Contains(excluded, e) }) {
		return false
	}
	return slices.ContainsFunc(excluded, serving) || f.has("in_environment")
}
