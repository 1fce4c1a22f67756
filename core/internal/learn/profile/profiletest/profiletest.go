// Package profiletest feeds text to consumers, for tests.
package profiletest

import (
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/internal/learn/profile"
	"github.com/skewless/skewless/core/internal/read/decode"
)

// T is the part of a test that is needed here.
type T interface{ Fatal(args ...any) }

// Feed hands a whole file to a consumer.
func Feed(c batch.Consumer, format decode.Format, text string) error {
	d := decode.New(decode.Options{Format: format}, c)
	for data := []byte(text); ; {
		used, done, err := d.Step(data, true)
		data = data[used:]
		if done || err != nil {
			return err
		}
	}
}

// Read adds a file to a profile.
func Read(t T, p *profile.Profile, format decode.Format, text string) *profile.Profile {
	if err := Feed(p, format, text); err != nil {
		t.Fatal(err)
	}
	return p
}

// CSV returns the profile of a CSV file.
func CSV(t T, text string) *profile.Profile { return Read(t, &profile.Profile{}, decode.CSV, text) }

// JSONLines returns the profile of a JSON Lines file.
func JSONLines(t T, text string) *profile.Profile {
	return Read(t, &profile.Profile{}, decode.JSONLines, text)
}
