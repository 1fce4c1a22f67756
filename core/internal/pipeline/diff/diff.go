// Package diff says what changed from one pipeline to another, for its callers and for the model that takes its outputs.
package diff

import (
	"slices"
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

// Change is one difference.
type Change struct {
	Part    string // What changed: input, rule, output, slots, feature or zones.
	Name    string
	Message string
}

// Changes lists the differences in what two pipelines mean. Layout, spelling and descriptions make none.
func Changes(before, after *graph.Pipeline) []Change {
	changes := nodeChanges(before, after, "input", func(n *graph.Node) bool { return n.Input != nil })
	changes = append(changes, nodeChanges(before, after, "rule", func(n *graph.Node) bool { return n.IsRule })...)
	changes = append(changes, outputChanges(before, after)...)
	changes = append(changes, SlotChanges(before, after)...)
	changes = append(changes, nodeChanges(before, after, "feature", func(n *graph.Node) bool { return n.Input == nil && !n.IsRule })...)
	if string(before.File.Root.Zones().AppendMeaning(nil)) != string(after.File.Root.Zones().AppendMeaning(nil)) {
		changes = append(changes, Change{Part: "zones", Message: "the stored rules of time zones changed"})
	}
	return changes
}

func nodeChanges(before, after *graph.Pipeline, part string, belongs func(*graph.Node) bool) (changes []Change) {
	note := func(n *graph.Node, what string) {
		changes = append(changes, Change{part, n.Name, fault.Sprintf("the %s %q %s", part, n.Name, what)})
	}
	for _, old := range before.Nodes {
		if belongs(old) && counterpart(after, old, belongs) == nil {
			note(old, "is gone")
		}
	}
	for _, n := range after.Nodes {
		if !belongs(n) {
			continue
		}
		old := counterpart(before, n, belongs)
		switch {
		case old == nil && n.Input != nil && n.Input.Required:
			note(n, "is new, and required")
		case old == nil:
			note(n, "is new")
		case !sameMeaning(old, n):
			note(n, "changed: "+keyChanges(definition(before, old), definition(after, n)))
		}
	}
	return changes
}

// counterpart returns the node of the same name and part in another pipeline, or nil.
func counterpart(p *graph.Pipeline, n *graph.Node, belongs func(*graph.Node) bool) *graph.Node {
	other := p.Node(n.Name)
	if n.IsRule { // Rules come last, and have names of their own.
		rules := p.Nodes[len(p.Nodes)-len(p.File.Rules.Keys):]
		at := slices.Index(p.File.Rules.Keys, n.Name)
		if at < 0 {
			return nil
		}
		other = rules[at]
	}
	if other == nil || !belongs(other) {
		return nil
	}
	return other
}

func sameMeaning(a, b *graph.Node) bool {
	if a.Input != nil {
		return string(a.Input.AppendMeaning(nil, true)) == string(b.Input.AppendMeaning(nil, true))
	}
	return a.IsWarning == b.IsWarning && sameOp(a, b) &&
		slices.EqualFunc(a.Parents, b.Parents, func(a, b *graph.Node) bool { return a.Name == b.Name })
}

func sameOp(a, b *graph.Node) bool {
	return string(a.Builder.AppendMeaning(nil)) == string(b.Builder.AppendMeaning(nil))
}

// definition returns a node's object in the file, with the contents of the tables that it names.
func definition(p *graph.Pipeline, n *graph.Node) *spec.Fields {
	switch {
	case n.Input != nil:
		return n.Input.Fields
	case n.IsRule:
		return p.File.Rules.Get(n.Name).Fields()
	}
	return n.Builder.Fields
}

// keyChanges words the members in which two objects differ.
func keyChanges(before, after *spec.Fields) string {
	keys := slices.Clone(before.Keys)
	for _, key := range after.Keys {
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	var parts []string
	for _, key := range keys {
		old := before.Get(key).Value
		now := after.Get(key).Value
		if key != "description" && canonical(old) != canonical(now) {
			parts = append(parts, key+" "+valueChange(old, now))
		}
	}
	return strings.Join(parts, "; ")
}

func canonical(v json.Value) string {
	if !v.Exists() {
		return ""
	}
	return string(spec.AppendCanonical(nil, v))
}

func valueChange(old, now json.Value) string {
	const longestShown = 60
	// The canonical form of an object ends with a comma, which is not for people to read.
	before := strings.ReplaceAll(canonical(old), ",}", "}")
	after := strings.ReplaceAll(canonical(now), ",}", "}")
	isShort := max(len(before), len(after)) <= longestShown
	switch {
	case !old.Exists() && isShort:
		return "is now " + after
	case !old.Exists():
		return "is new"
	case !now.Exists():
		return "is gone"
	case isShort:
		return "was " + before + ", is " + after
	case old.Kind() == json.Array && now.Kind() == json.Array:
		return itemChanges(itemsOf(old), itemsOf(now))
	}
	return "differs"
}

// itemChanges compares lists of numbers of one length place by place, and any others as sets in some order.
func itemChanges(before, after []string) string {
	if len(before) != len(after) || after[0][0] == '"' {
		return "has " + listChange(before, after, "value")
	}
	differing := 0
	for i := range after {
		if before[i] != after[i] {
			differing++
		}
	}
	return fault.Sprintf("differs in %d of %d places", differing, len(after))
}

func itemsOf(list json.Value) (items []string) {
	for c := list.Walk(); c.Next(); {
		items = append(items, canonical(c.Value))
	}
	return items
}

// outputChanges finds what callers see of the outputs, apart from their slots.
func outputChanges(before, after *graph.Pipeline) (changes []Change) {
	for _, out := range after.File.Outputs {
		note := func(what string) {
			changes = append(changes, Change{"output", out.Name, fault.Sprintf("the output %q %s", out.Name, what)})
		}
		old := outputNamed(before, out.Name)
		if old == nil {
			note("is new")
			continue
		}
		if old.From.Text() != out.From.Text() {
			note(fault.Sprintf("came from %q, and comes from %q", old.From.Text(), out.From.Text()))
		}
		if old.Layout != out.Layout {
			note("has another layout")
		}
		if old.AllowMissing != out.AllowMissing || old.AllowInfinite != out.AllowInfinite {
			note("changed in whether it allows missing or infinite numbers")
		}
	}
	return changes
}

func outputNamed(p *graph.Pipeline, name string) *spec.Output {
	for i := range p.File.Outputs {
		if p.File.Outputs[i].Name == name {
			return &p.File.Outputs[i]
		}
	}
	return nil
}
