package core

import (
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/core/internal/pipeline/zone"
	"github.com/skewless/skewless/core/internal/pipeline/zoning"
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

// LackingZonesRequest asks which time zones the pipeline file in the payload names without holding their rules.
type LackingZonesRequest struct{}

// LackingZonesReply lists time zones.
type LackingZonesReply struct {
	Names   []string `json:"names"`
	Horizon int      `json:"horizon"` // The year up to whose end the host must list each zone's changes.
}

func (*LackingZonesRequest) answer(c *call) (LackingZonesReply, error) {
	names, err := zoning.Lacking(string(c.payload))
	return LackingZonesReply{Names: names, Horizon: zone.Horizon}, err
}

// StoreZonesRequest attaches the pipeline file in the payload, with the rules of the time zones that it lacks.
type StoreZonesRequest struct {
	Rules RawJSON  `json:"rules"`          // The rules that the host has found, by the zone's name, as a pipeline file holds them.
	Names []string `json:"names,omitzero"` // All the zones that the host knows, from which a misspelt one gets its hint.
}

func (q *StoreZonesRequest) answer(c *call) (err error) {
	defer spec.Catch(&err)
	text, err := zoning.Store(string(c.payload), givenZones{q.Names, encodeRawJSON(q.Rules)})
	c.attach(text)
	return err
}

// givenZones is the part of a host's database that came with a request.
type givenZones struct {
	names []string
	rules json.Value
}

func (g givenZones) Names() []string { return g.names }

func (g givenZones) Rules(name string) (zone.Rules, bool) {
	rules := g.rules.Get(name)
	if !rules.Exists() {
		return zone.Rules{}, false
	}
	return spec.ReadZoneRules(spec.Detached(rules)), true
}
