package core

import (
	"github.com/skewless/skewless/core/inside/pipeline/spec"
	"github.com/skewless/skewless/core/inside/pipeline/zone"
	"github.com/skewless/skewless/core/inside/pipeline/zoning"
	"github.com/skewless/skewless/internal/json"
)

// ZoneRules say how far a time zone's clock is ahead of UTC at any time.
type ZoneRules = zone.Rules

// ZoneDatabase is a host's knowledge of time zones.
type ZoneDatabase = zoning.Database

// ZoneHorizon is the year up to whose end a [ZoneDatabase] lists a zone's changes.
const ZoneHorizon = zone.Horizon

// StoreZones returns a pipeline with the rules of each named time zone that it uses and lacks.
func StoreZones(pipeline string, database ZoneDatabase) (string, error) {
	return zoning.Store(pipeline, database)
}

var zoneMethods = []method{{"lackingZones", lackingZones}, {"storeZones", storeZones}}

// lackingZones tells a host outside Go which zones' rules the pipeline in the payload lacks.
func lackingZones(r *Request) (json.Value, error) {
	names, err := zoning.Lacking(string(r.Payload))
	return json.Members("names", names, "horizon", zone.Horizon), err
}

// storeZones attaches the pipeline in the payload, with the "rules" that the host has found, by name.
func storeZones(r *Request) (reply json.Value, err error) {
	defer spec.Catch(&err)
	text, err := zoning.Store(string(r.Payload), givenZones{r.Args})
	r.Attachments = append(r.Attachments, []byte(text))
	return json.Members(), err
}

// givenZones is the part of a host's database that came with a request.
type givenZones struct{ args json.Value }

func (g givenZones) Names() []string { return g.args.Get("names").Texts() }

func (g givenZones) Rules(name string) (zone.Rules, bool) {
	rules := g.args.Get("rules").Get(name)
	if !rules.Exists() {
		return zone.Rules{}, false
	}
	return spec.ReadZoneRules(spec.Node{Value: rules}), true
}
