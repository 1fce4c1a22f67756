package infer_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skewless/skewless/core/internal/learn/fit"
	"github.com/skewless/skewless/core/internal/learn/fit/fittest"
	"github.com/skewless/skewless/core/internal/learn/infer"
	"github.com/skewless/skewless/core/internal/learn/profile"
	"github.com/skewless/skewless/core/internal/learn/profile/profiletest"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/read/decode"
	"github.com/skewless/skewless/internal/json"
)

func formatOf(data string) decode.Format {
	if strings.HasPrefix(data, "{") {
		return decode.JSONLines
	}
	return decode.CSV
}

func draft(t profiletest.T, data string, o infer.Options) (json.Value, error) {
	p := profiletest.Read(t, &profile.Profile{}, formatOf(data), data)
	return infer.Draft(p, p.Summaries(), o)
}

// endToEnd infers, validates and fits on one file, transforms another, and returns its x.
func endToEnd(t profiletest.T, train, serve string, o infer.Options) (result json.Value, x []float64) {
	result, err := draft(t, train, o)
	if err != nil {
		t.Fatal(err)
	}
	spec := result.Get("spec").String()
	fittest.Run(t, spec, graph.Request{Mode: graph.Validate}, formatOf(train), train, nil)
	f, err := fittest.Fit(spec, fit.Options{}, formatOf(train), train)
	if err != nil {
		t.Fatal(err, spec)
	}
	fittest.Run(t, f.Text(), graph.Request{}, formatOf(serve), serve, nil)
	x = fittest.Matrix(t, f.Text(), formatOf(serve), serve)
	if slices.ContainsFunc(x, func(v float64) bool { return v*0 != 0 }) {
		t.Fatal("x is not finite: ", spec)
	}
	return result, x
}

// csv makes a file of one column, named as given, whose cells come round until there are 200.
func csv(name string, cell func(i int) string) string {
	text := name + ",other\n"
	for i := range 200 {
		text += fmt.Sprintf("%s,%d.5\n", cell(i), i%7)
	}
	return text
}

func cycle(cells ...string) func(int) string {
	return func(i int) string { return cells[i%len(cells)] }
}

func numbered(format string, period int) func(int) string {
	return func(i int) string { return fmt.Sprintf(format, i%period) }
}

func TestChoices(t *testing.T) {
	for _, c := range []struct {
		name             string
		cell             func(int) string
		role, input, say string
	}{
		{"v", cycle("1.5", "NA", " ?", "3"), "number", `{"type":"float64","missing":["?","NA"],"warn":{"min":1.5,"max":3}}`, ""},
		{"v", cycle("00123456", "1234e005", "68fd1e64"), "category", `{"type":"string","warn":{"required":true,"values":["00123456","1234e005","68fd1e64"]}}`, ""},
		{"v", cycle("9007199254740993", "5"), "category", `{"type":"int64","warn":{"required":true}}`, ""},
		{"v", cycle("18446744073709551615", "5"), "category", `{"type":"uint64","warn":{"required":true}}`, ""},
		{"storeId", numbered("%d", 50), "category", `{"type":"int64","warn":{"required":true}}`, ""},
		{"v", numbered("%d", 7), "level", `{"type":"int64","warn":{"required":true,"min":0,"max":6}}`, ""},
		{"v", cycle("TRUE", "no", ""), "flag", `{"type":"bool"}`, ""},
		{"v", cycle("13/01/2024", "01/02/2024"), "date", `{"type":"timestamp","date_order":"dmy","warn":{"required":true}}`, ""},
		{"created_at", numbered("1700%03d000", 150), "date", `{"type":"timestamp","unit":"s","warn":{"required":true}}`, ""},
		{"v", cycle(`"1.234,5"`, "1.000"), "number", `{"type":"float64","decimal":",","warn":{"required":true,"min":1000,"max":1234.5}}`, ""},
		{"v", cycle(`"1,234"`, "5"), "number", `{"type":"float64","decimal":".","warn":{"required":true,"min":5,"max":1234}}`, "thousands"},
		{"v", cycle("a|b", "b", "c|a|b"), "set", `{"type":"string","list":true,"separator":"|","warn":{"required":true,"values":["b","a","c"]}}`, ""},
		{"v", numbered("this is note %d", 200), "text", `{"type":"string","warn":{"required":true}}`, ""},
		{"v", numbered("u%d", 200), "id", `{"type":"string"}`, "looks like an id"},
		{"v", cycle("5"), "constant", `{"type":"float64","warn":{"min":5,"max":5}}`, "one value"},
		{"v", cycle("1", "2", "3", "4", "5", "6", "7", "8", "9", "12abc"), "category", "", `such as "12abc"`},
		{"v", cycle("1", "inf", "2"), "number", `{"type":"float64","warn":{"required":true}}`, ""},
		{"v", cycle("", "NA"), "unusable", "", "no value"},
		{"x", cycle("1", "2"), "number", "", ""},
	} {
		data := csv(c.name, c.cell)
		result, _ := endToEnd(t, data, data, infer.Options{})
		role := result.Get("columns").Items()[0].Get("role").Text()
		input := result.Get("spec").Get("inputs").Get(c.name)
		notes := result.Get("notes").Items()
		if role != c.role || c.input != "" && input.String() != c.input || (c.say == "") != (len(notes) == 0) ||
			c.say != "" && !strings.Contains(notes[0].Get("message").Text(), c.say) {
			t.Errorf("%s: got the role %s, the input %s and the notes %s", c.cell(0), role, input, result.Get("notes"))
		}
	}
}

func TestALargeMeanKeepsItsDigits(t *testing.T) {
	const data = "timestamp\n1700000001\n1700000031\n1700000061\n"
	z := float64(float32(math.Sqrt(1.5)))
	if _, x := endToEnd(t, data, data, infer.Options{}); !slices.Equal(x, []float64{-z, 0, z}) {
		t.Errorf("got %v", x)
	}
}

func TestWhatTheDataCannotSettleNamesItsOption(t *testing.T) {
	data := csv("day", cycle("01/02/2024", "03/04/2024"))
	if _, err := draft(t, data, infer.Options{}); err == nil || !strings.Contains(err.Error(), "--date-order") {
		t.Errorf("got %v", err)
	}
	if result, _ := endToEnd(t, data, data, infer.Options{DateOrder: "mdy"}); result.Get("spec").Get("inputs").Get("day").Get("date_order").Text() != "mdy" {
		t.Errorf("got %s", result)
	}
	if _, err := draft(t, data, infer.Options{Label: "othr"}); err == nil || !strings.Contains(err.Error(), `Did you mean "other"?`) {
		t.Errorf("got %v", err)
	}
}

func TestAPointMarksThousandsInAFileOfDecimalCommas(t *testing.T) {
	const data = "a;b\n7,5;3.962\n8,25;17\n"
	result, _ := endToEnd(t, data, data, infer.Options{})
	if got := result.Get("spec").Get("inputs").Get("b").String(); got != `{"type":"float64","decimal":",","warn":{"required":true,"min":17,"max":3962}}` {
		t.Errorf("got %s", got)
	}
}

func TestOtherColumnsShowWhatACommaMarks(t *testing.T) {
	for other, want := range map[string]string{"7,5": ",", "7.5": "."} {
		data := "a\tb\n" + other + "\t3,962\n8\t1,250\n"
		if result, _ := endToEnd(t, data, data, infer.Options{}); result.Get("spec").Get("inputs").Get("b").Get("decimal").Text() != want {
			t.Errorf("beside %s: %s", other, result.Get("spec"))
		}
	}
}

func TestAGapMayComeWhereTrainingHadNone(t *testing.T) {
	if _, x := endToEnd(t, "v,w\n1,NA\n3,1\n2,3\n", "v,w\nNA,\n", infer.Options{}); !slices.Equal(x, []float64{0, 0}) {
		t.Errorf("got %v", x)
	}
}

func TestTheLabelIsNoFeatureAndNotNeededToServe(t *testing.T) {
	if _, x := endToEnd(t, "v,y\n1,a\n3,b\n", "v\n3\n", infer.Options{Label: "y"}); !slices.Equal(x, []float64{1}) {
		t.Errorf("got %v", x)
	}
}

func TestAnyDataPassesItsOwnDraft(t *testing.T) {
	kinds := [][]string{
		{"1", "2", "-7", "1.5", "1e300", `"3"`}, {"9007199254740993", "18446744073709551615", "-1", "99999999999999999999"},
		{`"a"`, `"b|c"`, `" a "`, `"007"`, `"F"`}, {`"1,234"`, `"1,5"`, `"1.234"`, `"1.234,5"`, `"1,234.5"`, `"inf"`},
		{`"2024-01-31"`, `"13/01/2024"`, `"01/13/2024"`, `"01/02/2024"`, `"2024-01-31T10:00:00Z"`}, {"true", "false", `"yes"`, `"N"`},
		{"[]", "[1]", "[1,2]", "[0.5,null]", `["a","b"]`, "[true,false]"}, {"{}", "[[1]]", `{"a":1}`, `[{"a":2},{}]`, `[{"a":"x","b":[true]}]`},
	}
	rapid.Check(t, func(t *rapid.T) {
		pool := slices.Concat(rapid.SliceOfN(rapid.SampledFrom(kinds), 1, 2).Draw(t, "kinds")...)
		pool = append(pool, "null", `""`, `"NA"`, `"-"`, `" "`)
		var data string
		for i, cell := range slices.Repeat(rapid.SliceOfN(rapid.SampledFrom(pool), 1, 4).Draw(t, "cells"), rapid.SampledFrom([]int{1, 40}).Draw(t, "times")) {
			data += fmt.Sprintf(`{"v":%s,"w":%d.5}`+"\n", cell, i)
		}
		o := infer.Options{DateOrder: "dmy", Decimal: rapid.SampledFrom([]string{".", ","}).Draw(t, "decimal")}
		if result, _ := draft(t, data, o); strings.Contains(result.Get("notes").String(), "mend or delete") {
			return // the draft says that the data has a row which it refuses
		}
		endToEnd(t, data, data+`{"w":null}`, o)
	})
}

func TestRealDatasetsNeedNoEdit(t *testing.T) {
	for file, label := range map[string]string{
		"adult/adult_test.csv": "income", "penguins/penguins.csv": "species", "penguins/penguins_raw.csv": "Species",
		"taxi/data.csv": "tips", "criteo/criteo_sample.txt": "label", "movielens/movielens_sample.txt": "rating",
	} {
		data, err := os.ReadFile("../../../../../shared/data/" + file)
		if err != nil {
			t.Skip("the data is absent")
		}
		// Most of the file trains, and all of it is served.
		lines := strings.SplitAfter(string(data), "\n")
		_, x := endToEnd(t, strings.Join(lines[:len(lines)*2/3], ""), string(data), infer.Options{Label: label})
		if width := len(x) / (len(lines) - 2); width < 5 || width > 700 {
			t.Errorf("%s: x has %d slots", file, width)
		}
	}
}

func TestListsInBracketsGiveWhatJSONListsGive(t *testing.T) {
	var text, rows string
	for i := range 30 {
		tags := [...]string{`"a", "b c"`, `"d"`, ``}[i%3]
		ids := [...]string{"7 10", "9"}[i%2]
		text += fmt.Sprintf("\"[%s]\",\"[%d.5, %d]\",[%s]\n", strings.ReplaceAll(tags, `"`, "'"), i, i%4, ids)
		rows += fmt.Sprintf(`{"tags":[%s],"v":[%d.5,%d],"n":[%s]}`+"\n", tags, i, i%4, strings.ReplaceAll(ids, " ", ","))
	}
	_, want := endToEnd(t, rows, rows, infer.Options{})
	for _, serve := range []string{"tags,v,n\n" + text, rows} {
		if _, got := endToEnd(t, "tags,v,n\n"+text, serve, infer.Options{}); len(got) != 30*10 || !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestTextThatIsLikelyMeantOtherwiseIsNoted(t *testing.T) {
	for want, cell := range map[string]func(int) string{
		"have a unit":         numbered("$%d.50", 200),
		"has both":            cycle("East", "West", "EAST"),
		"O’Neil":              cycle("O'Neil", "Bo", "O’Neil"),
		"separate characters": cycle("Zoe\u0308", "Bo"),
		"no-break spaces":     cycle("New\u00a0York", "Bath"),
		"as separate":         cycle("Zoe\u0308|Bo", "Bo"),
		"not like the rest":   func(i int) string { return fmt.Sprintf([]string{"%d", "(%d)"}[i%2], i) },
	} {
		if result, err := draft(t, csv("c", cell), infer.Options{}); err != nil || !strings.Contains(result.Get("notes").String(), want) {
			t.Errorf("no note says %q: %v, %v", want, result.Get("notes"), err)
		}
	}
}

func TestJSONThatIsNotRowsIsExplained(t *testing.T) {
	for _, data := range []string{`{"a":{"0":1,"1":2},"y":{"0":0,"1":1}}`, `{"data":[{"y":1},{"y":0}]}`} {
		if _, err := draft(t, data, infer.Options{Label: "y"}); err == nil || !strings.Contains(err.Error(), "not rows") {
			t.Errorf("%s: %v", data, err)
		}
	}
}

func TestFreeTextTakesBothSpellingsOfAnAccent(t *testing.T) {
	train := csv("v", numbered("a note on caf\u00e9 number %d", 200))
	_, composed := endToEnd(t, train, "v,other\ncaf\u00e9 d\u00e9j\u00e0,1\n", infer.Options{})
	_, separate := endToEnd(t, train, "v,other\ncafe\u0301 de\u0301ja\u0300,1\n", infer.Options{})
	if !slices.Equal(composed, separate) || slices.Max(composed) == 0 {
		t.Errorf("got %v and %v", composed, separate)
	}
}
