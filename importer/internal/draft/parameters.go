package draft

import (
	"slices"
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/json"
)

// Parameters accounts for each constructor parameter of a source's class. Names are separated by spaces.
type Parameters struct {
	// Read are those that the importer reproduces, or refuses at the values that it cannot reproduce.
	Read string
	// Fitted are those whose whole effect is in the fitted state, which the importer reads.
	Fitted string
	// Idle are those that change no value of the result.
	Idle string
}

// Names lists them all.
func (p Parameters) Names() []string { return strings.Fields(p.Read + " " + p.Fitted + " " + p.Idle) }

// RefuseUnknown refuses each parameter that is not accounted for, since it may change the result.
func (d *Draft) RefuseUnknown(place string, params json.Value, known Parameters) {
	names := known.Names()
	for c := params.Walk(); c.Next(); {
		name := c.Key.Text()
		if slices.Contains(names, name) {
			continue
		}
		instead := fault.Suggest(name, names)
		if instead == "" {
			instead = "It may be from a release of its library that is newer than this one of skewless."
		}
		d.Refuse(place, fault.Sprintf("the parameter %q is not known", name), instead)
	}
}
