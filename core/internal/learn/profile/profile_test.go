package profile_test

import (
	"encoding/base64"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skewless/skewless/core/internal/learn/profile"
	"github.com/skewless/skewless/core/internal/learn/profile/profiletest"
	"github.com/skewless/skewless/internal/json"
)

func TestColumnsAreClassified(t *testing.T) {
	for _, c := range []struct {
		cells   string
		want    profile.Type
		missing int64
		max     float64
	}{
		{`1 2.5 -3e2 NA ""`, profile.Number, 2, 2.5},
		{`1 2 - None`, profile.Number, 2, 2},
		{`a b - None ?`, profile.Text, 1, 0},
		{`US NA DE FR`, profile.Text, 0, 0},
		{`007 12`, profile.Text, 0, 12},
		{`1234e005 12`, profile.Text, 0, 12},
		{`0x10 12abc`, profile.Text, 0, 0},
		{`99999999999999999999999 1`, profile.Text, 0, 1},
		{`9007199254740993 0.5`, profile.Text, 0, 1 << 53},
		{`"1,234" "1,234.5"`, profile.Number, 0, 1234.5},
		{`"1,234" "1,5"`, profile.Number, 0, 1.5},
		{`1.234 "1.000,5"`, profile.Number, 0, 1234},
		{`TRUE no Yes`, profile.Bool, 0, 0},
		{`F F`, profile.Text, 0, 0},
		{`2024-01-31 13/01/2024 01/02/2024`, profile.Time, 0, 0},
		{`01/02/2024 03/04/2024`, profile.Text, 0, 0},
		{`NA ""`, profile.Empty, 2, 0},
	} {
		s := profiletest.CSV(t, "v,w\n"+strings.ReplaceAll(c.cells, " ", ",0\n")+",0\n").Summaries()[0]
		if s.Type != c.want || s.Absent() != c.missing || s.Numbers.Max() != c.max {
			t.Errorf("%s: got %s with %d missing, numbers up to %v", c.cells, s.Type, s.Absent(), s.Numbers.Max())
		}
	}
}

func TestListsAndLateKeys(t *testing.T) {
	all := profiletest.JSONLines(t, `{"tags":["a","bb"]} {"tags":[],"n":1} {"tags":["a"],"o":{}} {}`).Summaries()
	tags := all[0]
	n := all[1]
	o := all[2]
	if !tags.IsList() || tags.Absent() != 1 || tags.Count != 3 || tags.Values().Of([]byte("a")) != 2 || tags.Items.Mean() != 1 || tags.Lengths.Max() != 2 {
		t.Errorf("tags: %s", tags.JSON())
	}
	if n.Absent() != 3 || n.Type != profile.Number || o.Traits&profile.Nested == 0 {
		t.Errorf("n: %s, o: %s", n.JSON(), o.JSON())
	}
}

func TestMergedPartsEqualTheWhole(t *testing.T) {
	cell := rapid.SampledFrom([]string{"", "1", "2.5", "NA", "007", "x", "2024-01-31", "1/2/2024", "13/2/2024", "true", `"1,234"`, `"1,5"`})
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string { return "k," + cell.Draw(t, "cell") + "\n" }), 2, 8).Draw(t, "rows")
		whole := profiletest.CSV(t, "a,b\n"+strings.Join(rows, ""))
		var merged profile.Profile
		for part := range slices.Chunk(rapid.Permutation(rows).Draw(t, "order"), 3) {
			if err := merged.MergeState(profiletest.CSV(t, "a,b\n"+strings.Join(part, "")).AppendState(nil, false)); err != nil {
				t.Fatal(err)
			}
		}
		a := whole.JSON(whole.Summaries(), false).String()
		b := merged.JSON(merged.Summaries(), false).String()
		if a != b {
			t.Fatalf("%s\n%s", a, b)
		}
	})
}

func TestPastTheLimitMomentsStayExactAndTheRestIsClose(t *testing.T) {
	const n = 3 * profile.ExactValues
	var csv strings.Builder
	csv.WriteString("v,id\n")
	for i := range n {
		fmt.Fprintf(&csv, "%d,k%d\n", i, i*min(i%10, 1))
	}
	full := profiletest.CSV(t, csv.String())
	compact, err := profile.Read(full.JSON(nil, true))
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range []*profile.Profile{full, compact} {
		all := p.Summaries()
		v := all[0]
		id := all[1]
		if v.Exact || v.Count != n || v.Numbers.Mean() != (n-1)/2.0 || math.Abs(v.Numbers.Quantile(0.5)/(n/2)-1) > max(v.Numbers.RelativeError(), 1e-4) {
			t.Errorf("v: %s", v.JSON())
		}
		if id.Values().Of([]byte("k0")) != n/10+1 || math.Abs(float64(id.Distinct)/(0.9*n)-1) > 0.05 {
			t.Errorf("id: %s", id.JSON())
		}
	}
	if size := len(compact.AppendState(nil, false)); size > 40_000 {
		t.Errorf("the compact state has %d bytes", size)
	}
}

func TestEdgesCoverTheRange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := rapid.Float64().Draw(t, "a")
		b := rapid.Float64().Draw(t, "b")
		if rapid.Bool().Draw(t, "same") {
			b = a
		}
		edges := profile.Edges(min(a, b), max(a, b), rapid.Bool().Draw(t, "whole"))
		if len(edges) < 2 || len(edges) > 23 || !slices.IsSorted(edges) || edges[0] > min(a, b) || edges[len(edges)-1] < max(a, b) {
			t.Fatal(edges)
		}
	})
	if got := profile.Edges(0.1, 1.9, false); got[2] != 0.3 {
		t.Errorf("the edges are not round: %v", got)
	}
}

// The stored file must open in every later release. Never regenerate it: add one for each new version.
func TestVersion1Opens(t *testing.T) {
	text, err := os.ReadFile("testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	file, _ := json.Parse(string(text))
	p, err := profile.Read(file)
	if err != nil {
		t.Fatal(err)
	}
	got := json.Indent(p.JSON(p.Summaries(), false).Get("columns"))
	want := json.Indent(file.Get("columns"))
	if got != want {
		t.Errorf("got %s", got)
	}
	if _, err := profile.Read(file.With("skewless_statistics", 2)); err == nil || !strings.Contains(err.Error(), "format version 2") {
		t.Errorf("a newer version gave %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(profiletest.JSONLines(f, `{"a":[1,2.5],"b":"NA","c":true} {"a":[],"b":"1/13/2024"}`).AppendState(nil, false))
	var declared profile.Profile
	declared.Declare("a", json.Members("type", "timestamp", "missing", json.List(-1), "unit", "ms"))
	f.Add(profiletest.Read(f, &declared, 0, "a\n1\n-1\nx\n").AppendState(nil, false))
	f.Fuzz(func(_ *testing.T, state []byte) {
		if p, err := profile.Read(json.Members("skewless_statistics", 1, "state", base64.StdEncoding.EncodeToString(state))); err == nil {
			p.JSON(p.Summaries(), true)
		}
	})
}

func TestARecountLeavesTheSameStateInAnyOrder(t *testing.T) {
	var rows []string
	for i := range 5 * profile.ExactValues {
		rows = append(rows, fmt.Sprintf("k%d,%d\n", i*7919%(1+i%(4*profile.ExactValues)), i/3))
	}
	stateOf := func(parts int) string {
		p := &profile.Profile{}
		p.Declare("id", json.Members("type", "string"))
		p.Declare("n", json.Members("type", "int64"))
		for again := true; again; again = p.Recount() {
			for part := range slices.Chunk(rows, len(rows)/parts) {
				for _, step := range p.Merge(profiletest.Read(t, p.Like(), 0, "id,n\n"+strings.Join(part, ""))) {
					_ = step()
				}
			}
		}
		if s := p.Summaries()[0]; s.Exact || s.Count != int64(len(rows)) {
			t.Fatalf("got %s", s.JSON())
		}
		return p.JSON(nil, true).String()
	}
	whole := stateOf(1)
	slices.Reverse(rows)
	if stateOf(1) != whole || stateOf(3) != whole {
		t.Error("the states differ")
	}
}

func TestDeclaredColumnsAreFoundAsThePipelineFindsThem(t *testing.T) {
	p := &profile.Profile{}
	p.Declare("age", json.Members("type", "float64"))
	p.Declare("user.town", json.Members("type", "string"))
	all := profiletest.Read(t, p, 1, `{"Age":3,"user":{"town":"York"}} {"age":5,"user.town":"Bath"}`).Summaries()
	if len(all) != 2 || all[0].Numbers.Mean() != 4 || all[1].Count != 2 {
		t.Errorf("got %s", p.Figures(all))
	}
}

func TestAColumnThatStartsEmptyKeepsItsPlace(t *testing.T) {
	p := profiletest.CSV(t, "a,b\n,1\n")
	for _, step := range p.Merge(profiletest.Read(t, &profile.Profile{Place: 1}, 0, "a,b\n2,3\n")) {
		_ = step()
	}
	if first := p.Ordered()[0].Name; first != "a" {
		t.Errorf("%s comes first", first)
	}
}
