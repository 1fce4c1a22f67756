package infer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/internal/learn/infer"
	"github.com/skewless/skewless/core/internal/learn/profile/profiletest"
	"github.com/skewless/skewless/internal/json"
)

// except replaces every so many cells.
func except(every int, odd string, usual func(int) string) func(int) string {
	return func(i int) string {
		if i%every == every-1 {
			return odd
		}
		return usual(i)
	}
}

func yesOrNo(i int) string { return []string{"yes", "no"}[i%2] }

func inputOf(result json.Value, name string) json.Value {
	return result.Get("spec").Get("inputs").Get(name)
}

func TestAFewStraysLeaveAColumnWhatItIs(t *testing.T) {
	for _, c := range []struct {
		cell      func(int) string
		kind, say string
	}{
		{except(140, "***", numbered("%d.5", 90)), "float64", `\"***\" in \"v\" on line 141 is taken for a gap`},
		{except(140, "ca. 7", numbered("%d.5", 90)), "float64", `such as \"ca. 7\" on line 141`},
		{except(30, "unk", numbered("%d.5", 90)), "float64", `6 of its values are not, such as \"unk\" on line 31`},
		{except(140, "date", func(i int) string { return fmt.Sprintf("2024-01-%02d", 1+i%28) }), "timestamp", "line 141"},
		{except(140, "-", numbered("%d.5", 90)), "float64", "on line 141 is taken for a gap"},
		{except(140, "flag", yesOrNo), "bool", `such as \"flag\"`},
		{except(140, "***", yesOrNo), "bool", "on line 141 is taken for a gap"},
		{except(10, "maybe", yesOrNo), "string", ""},
		{except(30, "3+", numbered("%d", 3)), "string", "taken as text"},
	} {
		result, err := draft(t, csv("v", c.cell), infer.Options{})
		if err != nil || inputOf(result, "v").Get("type").Text() != c.kind || !strings.Contains(result.Get("notes").String(), c.say) {
			t.Errorf("want %s and %s, got %s, %s, %v", c.kind, c.say, inputOf(result, "v"), result.Get("notes"), err)
		}
	}
}

func TestRowsThatCannotBeSplitAreNamed(t *testing.T) {
	result, err := draft(t, "a,b\n1,2\na,b\n3,4\n", infer.Options{})
	if err != nil || inputOf(result, "a").Get("type").Text() != "float64" || !strings.Contains(result.Get("notes").String(), "line 3 has the header again") {
		t.Errorf("got %s, %v", result, err)
	}
	if _, err := draft(t, "a,b\nx,1,2\ny,3,4\n", infer.Options{}); err == nil || !strings.Contains(err.Error(), "row names") {
		t.Errorf("got %v", err)
	}
}

func TestFarRepeatedNumbersAreGaps(t *testing.T) {
	for _, c := range []struct {
		cell func(int) string
		want string
	}{
		{except(6, "-200", numbered("%d.5", 12)), "[-200]"},
		{except(6, "-200", numbered("1%d0", 190)), "[-200]"},
		{func(i int) string { return fmt.Sprint([]int{i / 10, 999}[min(i%25, 1)]) }, "[999]"},
		{except(9, "-999", except(10, "9999.9", numbered("%d.5", 40))), "[-999,9999.9]"},
		{except(3, "0", numbered("19%02d", 40)), "[0]"},
		{except(7, "-9", numbered("%d", 2)), "[-9]"},
		{except(150, "-999", numbered("%d.5", 40)), "[-999]"},
		{except(7, "8888", except(11, "9999", numbered("%d", 60))), "[9999,8888]"},
		{except(7, "-97", except(11, "-98", except(13, "-99", numbered("%d", 60)))), "[-99,-98,-97]"},
		{except(7, "98", except(11, "99", numbered("%d", 5))), "[99,98]"},
		{numbered("%d", 100), ""},
		{except(7, "99.99", numbered("%d.99", 20)), ""},
		{except(50, "99999", numbered("%d000", 42)), ""},
		{except(50, "99", numbered("%d", 90)), ""},
		{except(150, "999", numbered("%d.5", 40)), ""},
		{except(2, "0", numbered("1%02d", 99)), ""},
	} {
		data := csv("v", c.cell)
		result, _ := endToEnd(t, data, data, infer.Options{})
		isMarked := result.Get("spec").Get("features").Get("v_missing").Exists()
		isNoted := strings.Contains(result.Get("notes").String(), "stand-in")
		if got := inputOf(result, "v").Get("missing").String(); got != c.want || isMarked != (got != "") || isNoted != isMarked {
			t.Errorf("want the gaps %s, got %s", c.want, result)
		}
	}
}

func TestAStandInTakesNoPartInTheFit(t *testing.T) {
	train := "a,b\n" + strings.Repeat("1,-60\n3,-20\n3,20\n1,60\n2,-200\n0,0\n4,0\n-200,0\n", 5)
	if _, x := endToEnd(t, train, "a,b\n2,0\n-200,-200\n", infer.Options{}); !slices.Equal(x, []float64{0, 0, 0, 0, 0, 1, 0, 1}) {
		t.Errorf("got %v", x)
	}
}

func TestNamesAndRangesTellCountersFromMeasures(t *testing.T) {
	for _, c := range []struct {
		name      string
		first     int
		role, say string
	}{
		{"Year", 1801, "number", ""},
		{"Jahr", 1801, "number", ""},
		{"day", 1, "number", ""},
		{"row", 1, "id", "looks like an id"},
		{"Order Date", 45292, "number", "45292 for 2024-01-01"},
		{"__index_level_0__", 7, "unusable", "pandas"},
		{"Unnamed: 0", 0, "unusable", "pandas"},
	} {
		result, err := draft(t, csv(c.name, func(i int) string { return fmt.Sprint(c.first + i) }), infer.Options{})
		notes := result.Get("notes")
		if err != nil || result.Get("columns").Items()[0].Get("role").Text() != c.role || !strings.Contains(notes.String(), c.say) || (c.say == "") != (notes.Len() == 0) {
			t.Errorf("%s: got %s, %v", c.name, result, err)
		}
	}
}

func TestACommaThatNothingSettlesNamesItsOption(t *testing.T) {
	if _, err := draft(t, "a\tb\nx\t1,234\ny\t2,345\n", infer.Options{}); err == nil || !strings.Contains(err.Error(), "--decimal") {
		t.Errorf("got %v", err)
	}
	if result, err := draft(t, "a\tb\nx\t1,230\ny\t75\n", infer.Options{}); err != nil || inputOf(result, "b").Get("decimal").Text() != "." {
		t.Errorf("got %s, %v", result, err)
	}
}

func TestNestedValuesBecomeInputs(t *testing.T) {
	const train = `{"user":{"home":{"rooms":1}},"cart":[{"price":1,"sku":"a"},{"sku":"b"},{"price":3,"sku":"a"}]}
{"user":{"home":{"rooms":3}},"cart":[{"price":8,"sku":"a"}]}`
	result, x := endToEnd(t, train, train, infer.Options{})
	// The slots are the rooms; the number, sum and mean of the prices; and whether a, b or any other is there.
	if want := []float64{-1, 1, -1, -1, 1, 1, 0, 1, -1, 1, 1, 1, 0, 0}; !slices.Equal(x, want) || result.Get("notes").Len() > 0 {
		t.Errorf("got %v from %s", x, result)
	}
}

func TestDatePartsAreInTheColumnsOwnZone(t *testing.T) {
	p := profiletest.CSV(t, csv("t", func(i int) string { return fmt.Sprintf("2024-01-%02dT%02d:00:00Z", 1+i%5, i%24) }))
	p.NoteZone("t", "America/Chicago")
	result, err := infer.Draft(p, p.Summaries(), infer.Options{})
	if err != nil || inputOf(result, "t").Get("zone").Text() != "America/Chicago" || !strings.Contains(result.String(), "hour(`t`, 'America/Chicago')") {
		t.Errorf("got %s, %v", result, err)
	}
}
