// Package zoning stores the rules of named time zones in a pipeline file. The rules come from a host, as the core has no database.
package zoning

import (
	"slices"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/pipeline/expr"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/core/internal/pipeline/zone"
	"github.com/skewless/skewless/internal/json"
)

// Database is a host's knowledge of time zones.
type Database interface {
	// Rules returns all of a zone's changes up to the end of the year [zone.Horizon].
	Rules(name string) (rules zone.Rules, found bool)
	// Names lists the zones, so that the nearest can be offered for a misspelt one.
	Names() []string
}

// use is a place where a pipeline names a zone.
type use struct {
	name  string
	place *spec.Node
}

// Lacking returns the zones that a pipeline names, and whose rules it does not store.
func Lacking(text string) (names []string, err error) {
	defer spec.Catch(&err)
	for _, u := range lacking(spec.Document(text)) {
		names = append(names, u.name)
	}
	return names, nil
}

// Store returns a pipeline with the rules that it lacks. Rules that it has stay as they are, and so does the rest of its text.
func Store(text string, database Database) (stored string, err error) {
	defer spec.Catch(&err)
	root := spec.Document(text)
	uses := lacking(root)
	if len(uses) == 0 {
		return text, nil
	}
	members := ""
	separator := ""
	for _, u := range uses {
		rules, found := database.Rules(u.name)
		if !found {
			u.place.FailWithHint(suggest(u.name, database.Names()), "no time zone is named %q", u.name)
		}
		members += separator + "\n    " + json.Of(u.name).String() + ": " + describe(zone.Shorten(rules)).String()
		separator = ","
	}
	zones := root.Fields().Get("zones")
	if zones.Kind() == json.Object {
		return appendMembers(text, zones.Value, members), nil
	}
	return appendMembers(text, root.Value, "\n  \"zones\": {"+members+"\n  }"), nil
}

func lacking(root *spec.Node) (uses []use) {
	if root.Kind() != json.Object {
		return nil // Loading it says what is wrong.
	}
	file := root.Fields()
	stored := spec.ReadZones(file.Get("zones"))
	add := func(name string, place *spec.Node) {
		isListed := slices.ContainsFunc(uses, func(u use) bool { return u.name == name })
		if !isListed && stored.Find(name) == nil {
			uses = append(uses, use{name, place})
		}
	}
	for _, n := range textMembers(file.Get("inputs"), "zone") {
		add(n.Text(), n)
	}
	for _, n := range append(textMembers(file.Get("features"), "expr"), textMembers(file.Get("rules"), "expr")...) {
		for _, name := range expr.Parse(n).Zones() {
			add(name, n)
		}
	}
	return uses
}

// textMembers returns the member of that key from each entry of a section, where it is a string.
func textMembers(section *spec.Node, key string) (members []*spec.Node) {
	for _, entry := range section.Fields().Values {
		if entry.Kind() == json.Object && entry.Get(key).Kind() == json.String {
			members = append(members, entry.Fields().Get(key))
		}
	}
	return members
}

// suggest offers the nearest name, also for a city that was given without its continent.
func suggest(name string, names []string) string {
	if hint := fault.Suggest(name, names); hint != "" {
		return hint
	}
	given := city(name)
	for _, candidate := range names {
		known := city(candidate)
		isAlike := len(known) == len(given) && len(given) > 4 && known[0]|0x20 == given[0]|0x20
		if isAlike && fault.Suggest(given, []string{known}) != "" {
			return fault.Sprintf("Did you mean %q?", candidate)
		}
	}
	return `Use a name such as "America/Chicago", or an offset such as "+05:30".`
}

func city(name string) string {
	start := len(name)
	for start > 0 && name[start-1] != '/' {
		start--
	}
	return name[start:]
}

func describe(r zone.Rules) json.Value {
	return json.Members("changes", json.Of(r.Changes), "offsets", json.Of(r.Offsets), "until", json.If(r.Until != 0, r.Until))
}

// appendMembers inserts members after the last one of an object in the text, so that no earlier line moves.
func appendMembers(text string, object json.Value, members string) string {
	at := object.Offset() + len(object.String()) - 1
	for text[at-1] <= ' ' {
		at--
	}
	if object.Len() > 0 {
		members = "," + members
	}
	return text[:at] + members + text[at:]
}
