package host_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/skewless/skewless/host"
)

const rolloutSpec = `{"skewless": 1,
	"inputs": {"age": {"type": "float64", "max": 120}, "plan": {"type": "string"}},
	"features": {
		"z": {"op": "standardize", "input": "age"},
		"plan_id": {"op": "lookup", "input": "plan"},
		"plan_hot": {"op": "one_hot", "input": "plan_id"},
		"x": {"op": "concat", "inputs": ["z", "plan_hot"]}
	},
	"outputs": ["x"]}`

// Ages have the mean 20 and the deviation 10 in January, and 30 and 10 in June. The commonest plan changes.
const (
	january = "age,plan\n10,basic\n10,basic\n30,basic\n30,pro\n"
	june    = "age,plan\n20,pro\n20,pro\n40,pro\n40,basic\n"
)

func fitOn(t *testing.T, spec, csv string, o host.FitOptions, engine []host.Option) []byte {
	t.Helper()
	return orPanic(host.Fit(t.Context(), []byte(spec), []host.Batch{host.CSV([]byte(csv))}, o, engine...)).Pipeline
}

func messagesOf(d *host.Difference) string {
	var lines []string
	for _, change := range d.Changes {
		lines = append(lines, change.Concerns+": "+change.Message)
	}
	return strings.Join(lines, "\n")
}

func TestARefitThatReordersSlotsIsFoundAndRefused(t *testing.T) {
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		old := fitOn(t, rolloutSpec, january, host.FitOptions{}, engine)
		refit := fitOn(t, rolloutSpec, june, host.FitOptions{}, engine)
		d := orPanic(host.Diff(t.Context(), old, refit, nil, engine...))
		want := `model: the output "x" has 3 slots, as before, 2 moved ("plan_hot=pro", "plan_hot=basic")
model: the feature "z" changed: mean was 20, is 30
model: the feature "plan_id" changed: vocabulary was ["basic","pro"], is ["pro","basic"]`
		if !d.SlotsChanged || messagesOf(d) != want {
			t.Errorf("got %v:\n%s", d.SlotsChanged, messagesOf(d))
		}

		p := mustLoad(t, string(old), engine...)
		row := func() string {
			return fmt.Sprint(orPanic(p.TransformBatch(t.Context(), host.JSON([]byte(`{"age": 30, "plan": "pro"}`)))).Get("x").Float32s)
		}
		if err := p.Reload(t.Context(), refit); err == nil || !strings.Contains(err.Error(), "2 moved") || row() != "[1 0 1]" {
			t.Errorf("the reload gives %v, and then %s", err, row())
		}
		like := fitOn(t, rolloutSpec, june, host.FitOptions{Like: string(old)}, engine)
		if err := p.Reload(t.Context(), like); err != nil || row() != "[0 0 1]" {
			t.Errorf("a fit like the old one gives %v, and then %s", err, row())
		}
		if err := p.Reload(t.Context(), refit, host.ExpectNewSlots()); err != nil || row() != "[0 1 0]" {
			t.Errorf("an expected change gives %v, and then %s", err, row())
		}
	})
}

func TestDiffSaysHowFarOutputsMove(t *testing.T) {
	inBothEngines(t, func(t *testing.T, engine ...host.Option) {
		old := fitOn(t, rolloutSpec, january, host.FitOptions{}, engine)
		stricter := strings.Replace(rolloutSpec, "120", "100", 1)
		refit := fitOn(t, stricter, "age,plan\n0,pro\n40,pro\n", host.FitOptions{Like: string(old)}, engine)
		// The deviation doubles, so 20 stays at 0, 40 moves from 2 to 1, and 100 from 8 to 4.
		data := []host.Batch{host.CSV([]byte("age,plan\n20,pro\n110,pro\n40,gold\n")), host.JSON([]byte(`[{"age": 130}, {"age": 100}]`))}
		d := orPanic(host.Diff(t.Context(), old, refit, data, engine...))
		want := `{"slotsChanged":false,"changes":[` +
			`{"concerns":"callers","part":"input","name":"age","message":"the input \"age\" changed: max was 120, is 100"},` +
			`{"concerns":"model","part":"feature","name":"z","message":"the feature \"z\" changed: std was 10, is 20"}],` +
			`"rows":5,"newlyInvalid":1,"bothInvalid":1,"outputs":[{"name":"x","rows":3,"changedRows":2,"mean":2.5,"largest":4,"largestSlot":"z"}]}`
		if got := string(orPanic(json.Marshal(d))); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	})
}

func TestEveryChangeOfMeaningCountsAsAChangeOfSlots(t *testing.T) {
	const spec = `{"skewless": 1, "inputs": {"a": {"type": "string"}, "n": {"type": "float32"}},
		"features": {
			"id": {"op": "lookup", "input": "a", "vocabulary": ["p", "q"]},
			"hot": {"op": "one_hot", "input": "id"},
			"hashed": {"op": "hash", "input": "a", "buckets": 8},
			"bin": {"op": "bucketize", "input": "n", "boundaries": [1, 2]},
			"pair": {"op": "cross", "inputs": ["id", "bin"], "buckets": 5},
			"x": {"op": "concat", "inputs": ["n", "id"]}
		},
		"outputs": [OUTPUTS]}`
	for _, c := range []struct {
		outputs, from, to string
		changed           bool
	}{
		{`"id"`, `"p", "q"`, `"q", "p"`, true},
		{`"x"`, `"p", "q"`, `"q", "p"`, true},
		{`"pair"`, `"p", "q"`, `"q", "p"`, true},
		{`{"name": "hot", "slots": ["first", "second"]}`, `"p", "q"`, `"q", "p"`, true},
		{`"hashed"`, `"buckets": 8`, `"buckets": 8, "salt": [1, 2]`, true},
		{`"bin"`, `[1, 2]`, `[1, 3]`, true},
		{`"n", "x"`, `"n", "x"]`, `"n"]`, true},
		{`"n"`, `"float32"`, `"float64"`, true},
		{`"n"`, `["n"]`, `["x", "n"]`, false},
		{`"bin"`, `"p", "q"`, `"q", "p"`, false},
	} {
		before := strings.Replace(spec, "OUTPUTS", c.outputs, 1)
		after := strings.Replace(before, c.from, c.to, 1)
		d := orPanic(host.Diff(t.Context(), []byte(before), []byte(after), nil, host.Native()))
		if d.SlotsChanged != c.changed || len(d.Changes) == 0 {
			t.Errorf("%s, with %s for %s: %v\n%s", c.outputs, c.to, c.from, d.SlotsChanged, messagesOf(d))
		}
	}
}

func TestLayoutAndDescriptionsAreNoChange(t *testing.T) {
	respelt := strings.NewReplacer(`"max": 120`, `"description": "years", "max": 1.2e2`, "\n", " ").Replace(rolloutSpec)
	if d := orPanic(host.Diff(t.Context(), []byte(rolloutSpec), []byte(respelt), nil, host.Native())); len(d.Changes) > 0 {
		t.Error(messagesOf(d))
	}
}
