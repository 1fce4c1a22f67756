package conformance

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skewless/skewless/internal/json"
)

// outputNames are ours for the corpus's.
var outputNames = map[string]string{"__dense__": "all_features", "__linear__": "linear_score"}

func check(t *testing.T, c Case, got result) {
	if c.Expected == "" {
		rows := len(Examples(t, c.Rows))
		if rows == 0 {
			rows = bytes.Count(Read(t, c.Rows), []byte("\n"))
		}
		if got.InvalidRow != rows-1 {
			t.Fatalf("the first invalid row is %d, expected %d (error: %s)", got.InvalidRow, rows-1, got.Error)
		}
		return
	}
	if got.Error != "" {
		t.Fatal(got.Error)
	}
	lines := strings.Split(strings.TrimSuffix(string(Read(t, c.Expected)), "\n"), "\n")
	compare := func(name string, row int, want json.Value) {
		out, ok := got.Outputs[name]
		if !ok || len(out.Rows) != len(lines) {
			t.Fatalf("the output %q has %d rows, expected %d", name, len(out.Rows), len(lines))
		}
		values := out.Rows[row]
		wanted := want.Items()
		if slices.Contains(c.Padded, name) {
			for len(wanted) > len(values) && wanted[len(wanted)-1].String() == "0" {
				wanted = wanted[:len(wanted)-1]
			}
		}
		if !slices.EqualFunc(values, wanted, func(value string, want json.Value) bool { return c.agrees(name, out.Type, value, want) }) {
			t.Fatalf("row %d of %q:\n got %v\nwant %s", row, name, values, want)
		}
	}
	for row, line := range lines {
		expected, err := json.Parse(line)
		if err != nil {
			t.Fatal(err)
		}
		for member := expected.Walk(); member.Next(); {
			name := member.Key.Text()
			want := member.Value
			if ours, ok := outputNames[name]; ok {
				name = ours
			}
			if want.Kind() == json.Object {
				compare(name+"_weights", row, want.Get("weights"))
				want = want.Get("ids")
			}
			compare(name, row, want)
		}
	}
}

func (c Case) agrees(name, kind, value string, want json.Value) bool {
	if kind == "string" {
		return want.Kind() == json.String && value == want.Text()
	}
	if !strings.HasPrefix(kind, "float") {
		n, whole := want.Int()
		return whole && value == strconv.FormatInt(n, 10)
	}
	x, _ := strconv.ParseFloat(value, 64)
	y, ok := want.Float()
	if kind == "float32" {
		y = float64(float32(y))
	}
	if x == y || math.IsNaN(x) && math.IsNaN(y) {
		return ok
	}
	return ok && c.Tolerance != nil && !math.IsInf(y, 0) && math.Abs(x-y) <= c.Tolerance(name, y)
}
