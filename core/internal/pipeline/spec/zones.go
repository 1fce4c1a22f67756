package spec

import (
	"slices"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/pipeline/zone"
	"github.com/skewless/skewless/core/internal/read/literal"
	"github.com/skewless/skewless/internal/json"
	"github.com/skewless/skewless/internal/raw"
)

// Zones are the time zones whose rules a pipeline stores under "zones".
type Zones struct {
	stored json.Value
	names  []string
	zones  []*zone.Zone // There is one for each name.
}

// StoreZonesHint says what to do about a zone whose rules are not stored.
const StoreZonesHint = `Run "skewless embed" or fit the pipeline, which stores them.`

// ReadZones reads the object "zones", which may be absent.
func ReadZones(n *Node) Zones {
	f := n.Fields()
	z := Zones{stored: n.Value, names: f.Keys}
	for _, rules := range f.Values {
		z.zones = append(z.zones, zone.New(ReadZoneRules(rules)))
	}
	return z
}

// ReadZoneRules reads one entry of "zones".
func ReadZoneRules(n *Node) zone.Rules {
	const firstSecond, lastSecond, day = -62135596800, 253402300799, 86400 // of the years 1 to 9999
	f := n.Fields().Allow("changes", "offsets", "until")
	var r zone.Rules
	earliest := int64(firstSecond)
	for _, change := range f.Get("changes").List() {
		second := change.Integer(earliest, lastSecond)
		r.Changes = append(r.Changes, second)
		earliest = second + 1
	}
	for _, offset := range f.Get("offsets").List() {
		r.Offsets = append(r.Offsets, offset.Integer(1-day, day-1))
	}
	f.Get("offsets").Expect(len(r.Offsets) == len(r.Changes)+1, `a list with one more item than "changes"`)
	if f.Get("until").Exists() {
		r.Until = int(f.Get("until").Integer(1970, 9999))
	}
	return r
}

// Find returns the zone of a stored name, of "UTC", or of an offset such as "+05:30". It returns nil for any other.
func (z *Zones) Find(name string) *zone.Zone {
	if at := slices.Index(z.names, name); at >= 0 {
		return z.zones[at]
	}
	midnight, expected := literal.Time(raw.ViewBytes("1970-01-01T00:00:00"+name), literal.Style{})
	if expected != "" || midnight%60e6 != 0 {
		return nil
	}
	return zone.Fixed(-midnight)
}

// Explain words the error for a name that [Zones.Find] does not know.
func (z *Zones) Explain(name string) (message, hint string) {
	hint = fault.Suggest(name, z.names)
	if hint == "" {
		hint = StoreZonesHint
	}
	return fault.Sprintf("the pipeline lacks the rules of the time zone %q", name), hint
}

// Named returns the zone that a node names, and fails if its rules are not stored.
func (z *Zones) Named(n *Node) *zone.Zone {
	found := z.Find(n.Name())
	if found == nil {
		message, hint := z.Explain(n.Text())
		n.FailWithHint(hint, "%s", message)
	}
	return found
}

// AppendMeaning writes the stored rules for a fingerprint. It writes nothing if there are none.
func (z *Zones) AppendMeaning(dst []byte) []byte {
	if len(z.zones) == 0 {
		return dst
	}
	return AppendCanonical(dst, z.stored)
}

// Document returns the root of a pipeline's text with nothing in it checked, or an absent node if the text is not JSON.
func Document(text string) *Node {
	value, err := json.Parse(text)
	if err != nil {
		return Detached(json.Value{})
	}
	return rootOf(text, value)
}
