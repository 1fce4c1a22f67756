package zones_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/skewless/skewless/host"
	"github.com/skewless/skewless/internal/zones"
)

var zoneinfo = flag.String("zoneinfo", "testdata/zoneinfo.txt", "a file that testdata/generate.py wrote")

func pipelineOf(zone string) []byte {
	return fmt.Appendf(nil, `{
  "skewless": 1,
  "inputs": {"t": {"type": "timestamp", "unit": "s"}},
  "features": {
    "at_instant": {"op": "expr", "expr": "int(to_local(t, '%[1]s') - t)"},
    "on_clock": {"op": "expr", "expr": "int(t - from_local(t, '%[1]s'))"}
  },
  "outputs": ["at_instant", "on_clock"]
}`, zone)
}

type probe struct{ second, atInstant, onClock int64 }

func TestZonesAgreeWithPython(t *testing.T) {
	text, err := os.ReadFile(*zoneinfo)
	if err != nil {
		t.Fatal(err)
	}
	probes := map[string][]probe{}
	for line := range strings.Lines(string(text)) {
		var name string
		var p probe
		if _, err := fmt.Sscan(line, &name, &p.second, &p.atInstant, &p.onClock); err != nil {
			t.Fatal(err)
		}
		probes[name] = append(probes[name], p)
	}
	for name, wanted := range probes {
		checkZone(t, name, wanted)
	}
	t.Logf("%d zones, %d times", len(probes), bytes.Count(text, []byte("\n")))
}

func checkZone(t *testing.T, name string, probes []probe) {
	text, err := zones.Embed(pipelineOf(name))
	if err != nil {
		t.Fatal(err)
	}
	p, err := host.Load(t.Context(), text, host.Native())
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close(t.Context())
	var rows []byte
	for _, want := range probes {
		rows = fmt.Appendf(rows, "{\"t\": %d}\n", want.second)
	}
	features, err := p.TransformBatch(t.Context(), host.JSON(rows))
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range probes {
		got := probe{want.second, features.Get("at_instant").Int64s[i], features.Get("on_clock").Int64s[i]}
		if got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
			return
		}
	}
}

func TestStoredRulesAreKeptAndOthersAdded(t *testing.T) {
	const stored = `"zones": {"Europe/Paris": {"offsets": [7200]}}`
	text, err := zones.Embed([]byte(`{` + stored + `, "inputs": {"t": {"zone": "Asia/Tokyo"}}, "rules": {"r": {"expr": "hour(t, 'Europe/Paris') > day(t, 'UTC')"}}}`))
	if err != nil || !bytes.Contains(text, []byte(`{"offsets": [7200]},`+"\n"+`    "Asia/Tokyo": {"changes":[`)) || bytes.Count(text, []byte("offsets")) != 2 {
		t.Fatalf("got %s, %v", text, err)
	}
	if again, err := zones.Embed(text); err != nil || !bytes.Equal(again, text) {
		t.Errorf("a second time gives %s, %v", again, err)
	}
}

func TestMisspeltZoneGetsItsPlaceAndTheNearestName(t *testing.T) {
	for name, hint := range map[string]string{
		"America/Chicgo":  `Did you mean "America/Chicago"?`,
		"europe/paris":    `Did you mean "Europe/Paris"?`,
		"New York":        `Did you mean "America/New_York"?`,
		"America":         `Use a name such as`,
		"../Europe/Paris": `Did you mean "Europe/Paris"?`,
		"Local":           `Use a name such as`,
	} {
		_, err := zones.Embed(pipelineOf(name))
		want := fmt.Sprintf(`line 5, column 42: features.at_instant.expr: no time zone is named %q. %s`, name, hint)
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
