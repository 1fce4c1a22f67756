package drift_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/internal/learn/drift"
	"github.com/skewless/skewless/core/internal/learn/profile"
	"github.com/skewless/skewless/core/internal/learn/profile/profiletest"
	"github.com/skewless/skewless/core/internal/read/decode"
)

func TestListsInCellsAreTheListsOfJSON(t *testing.T) {
	read := func(format decode.Format, header, rows string) []*profile.Summary {
		return profiletest.Read(t, &profile.Profile{}, format, header+strings.Repeat(rows, 200)).Summaries()
	}
	want := read(decode.JSONLines, "", `{"l": [1, 2]} {"l": [2]} {"l": null} {"l": [3, 2, 1]}`)
	for _, rows := range []string{"1|2\n2\n\n3|2|1\n", "[1 2]\n[2]\n\n\"[3, 2, 1]\"\n"} {
		got := read(decode.CSV, "l\n", rows)
		if fmt.Sprint(got[0].JSON()) != fmt.Sprint(want[0].JSON()) {
			t.Errorf("%q is described as %s, want %s", rows, got[0].JSON(), want[0].JSON())
		}
		if report, err := drift.Compare(want, got, 0); err != nil || !report.Get("ok").True() {
			t.Errorf("%q: %s, %v", rows, report, err)
		}
	}
	// Alone, these cells show no separator.
	pairs := read(decode.CSV, "l\n", "a|b\nb|a\n")
	mixed := read(decode.CSV, "l\n", strings.Repeat("a|b\nb|a\n", 50)+"a\n")
	for _, sides := range [][2][]*profile.Summary{{pairs, mixed}, {mixed, pairs}} {
		if report, err := drift.Compare(sides[0], sides[1], drift.DefaultThreshold); err != nil || !report.Get("ok").True() {
			t.Errorf("%s, %v", report, err)
		}
	}
}
