// Package zones stores the rules of named time zones in a pipeline. It reads them from a copy of the IANA
// database of its own, and not from the machine's, so one release stores the same rules everywhere.
package zones

import (
	"archive/zip"
	"bytes"
	_ "embed"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/skewless/skewless/core"
)

// archive has a TZif file for each zone. `make zones-update` writes it.
//
//go:embed zoneinfo.zip
var archive string

var files = sync.OnceValue(func() *zip.Reader {
	reader, err := zip.NewReader(strings.NewReader(archive), int64(len(archive)))
	if err != nil {
		panic(err) // The archive is part of the program.
	}
	return reader
})

// Embed returns a pipeline with the rules of each named time zone that it uses and lacks.
// If it lacks none, the result is the slice that was given.
func Embed(pipeline []byte) ([]byte, error) {
	if !bytes.Contains(pipeline, []byte(`"zone"`)) && !bytes.Contains(pipeline, []byte(`"expr"`)) {
		return pipeline, nil // This spares a large file a second parse.
	}
	text, err := core.StoreZones(string(pipeline), database{})
	if err != nil {
		return nil, err
	}
	if len(text) == len(pipeline) {
		return pipeline, nil
	}
	return []byte(text), nil
}

type database struct{}

func (database) Names() (names []string) {
	for _, file := range files().File {
		names = append(names, file.Name)
	}
	return names
}

func (database) Rules(name string) (rules core.ZoneRules, found bool) {
	data, err := fs.ReadFile(files(), name)
	if err != nil {
		return rules, false
	}
	location, err := time.LoadLocationFromTZData(name, data)
	if err != nil {
		return rules, false
	}
	at := time.Date(1800, 1, 1, 0, 0, 0, 0, location) // No zone changed before 1844.
	for !at.IsZero() && at.UTC().Year() <= core.ZoneHorizon {
		_, offset := at.Zone()
		switch n := len(rules.Offsets); {
		case n == 0:
			rules.Offsets = append(rules.Offsets, int64(offset))
		case rules.Offsets[n-1] != int64(offset):
			rules.Changes = append(rules.Changes, at.Unix())
			rules.Offsets = append(rules.Offsets, int64(offset))
		}
		at = endOfPeriod(at)
	}
	return rules, true
}

// endOfPeriod returns the next time at which the offset may change, or the zero time if it never does.
func endOfPeriod(at time.Time) time.Time {
	_, end := at.ZoneBounds()
	if !end.IsZero() && !end.After(at) {
		return at.Add(24 * time.Hour) // Package time ends a leap year's last period a day early.
	}
	return end
}
