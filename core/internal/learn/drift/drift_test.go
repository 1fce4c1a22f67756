package drift_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skewless/skewless/core/internal/learn/drift"
	"github.com/skewless/skewless/core/internal/learn/profile"
	"github.com/skewless/skewless/core/internal/learn/profile/profiletest"
	"github.com/skewless/skewless/internal/json"
)

func sample(t *testing.T, n int, draw func(i int) any) *profile.Profile {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "{\"v\":%v}\n", draw(i))
	}
	return profiletest.JSONLines(t, text.String())
}

func compare(a, b *profile.Profile) json.Value {
	report, _ := drift.Compare(a.Summaries(), b.Summaries(), drift.DefaultThreshold)
	return report
}

func first(report json.Value) (column json.Value, distance float64) {
	column = report.Get("columns").Items()[0]
	distance, _ = column.Get("distance").Float()
	return column, distance
}

func TestDisjointRangesAreAtTheMaximumAndEqualOnesAtZero(t *testing.T) {
	low := sample(t, 100, func(i int) any { return 1 + i })
	high := sample(t, 100, func(i int) any { return 1001 + i })
	column, distance := first(compare(low, high))
	if distance != 1 || !column.Get("drifted").True() {
		t.Errorf("got %s", column)
	}
	bins := column.Get("checks").Items()[0].Get("bins").Items()
	if want := `{"label":"0","low":0,"high":100,"baseline":99,"current":0}`; bins[0].String() != want {
		t.Errorf("the first bin is %s", bins[0])
	}
	if column, distance := first(compare(low, low)); distance != 0 || column.Get("drifted").True() {
		t.Errorf("got %s", column)
	}
}

func TestSamplesOfOneSourceDoNotDrift(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for name, draw := range map[string]func(int) any{
		"normal":     func(int) any { return random.NormFloat64() },
		"mostly 0":   func(int) any { return max(random.IntN(100)-90, 0) },
		"gaps":       func(int) any { return []string{"null", "1", "2"}[random.IntN(3)] },
		"categories": func(int) any { return fmt.Sprintf(`"c%d"`, random.IntN(150)) },
		"long tail":  func(int) any { return fmt.Sprintf(`"c%d"`, int(math.Pow(1e5, random.Float64()))) },
		"ids":        func(int) any { return fmt.Sprintf(`"k%x"`, random.Uint64()) },
		"lists":      func(int) any { return "[0" + strings.Repeat(fmt.Sprint(",", random.IntN(9)), random.IntN(20)) + "]" },
	} {
		baseline := sample(t, 4000, draw)
		compact, err := profile.Read(baseline.JSON(nil, true))
		if err != nil {
			t.Fatal(err)
		}
		for _, n := range []int{1, 5, 30, 30, 200, 200, 1000, 4000} {
			current := sample(t, n, draw)
			for _, report := range []json.Value{compare(baseline, current), compare(compact, current), compare(current, baseline)} {
				if !report.Get("ok").True() {
					t.Errorf("%s, %d rows: %s", name, n, report)
				}
			}
		}
	}
}

func TestEachKindOfChangeIsNamed(t *testing.T) {
	number := func(i int) any { return i % 100 }
	for _, c := range []struct {
		aspect   string
		from, to func(int) any
	}{
		{"values", number, func(i int) any { return i%100 + 20 }},
		{"values", func(i int) any { return i%2 == 0 }, func(i int) any { return i%5 == 0 }},
		{"values", func(i int) any { return fmt.Sprintf(`"a%d"`, i%500) }, func(i int) any { return fmt.Sprintf(`"b%d"`, i%500) }},
		{"values", func(int) any { return `"2024-01-01"` }, func(int) any { return `"2025-01-01"` }},
		{"tail", func(i int) any { return max(i%100-92, 0) }, func(i int) any { return 100 * max(i%100-92, 0) }},
		{"share", func(i int) any { return max(i%100-94, 0) }, func(int) any { return 0 }},
		{"share", number, func(i int) any { return []any{-999, i % 100}[min(i%13, 1)] }},
		{"share", number, func(i int) any { return []any{50, i % 100}[min(i%13, 1)] }},
		{"share", number, func(i int) any { return []any{1000 + i, i % 100}[min(i%23, 1)] }},
		{"share", func(i int) any { return fmt.Sprintf(`"a%d"`, i%5) }, func(i int) any { return fmt.Sprintf(`"a%d"`, []int{9, i % 5}[min(i%17, 1)]) }},
		{"missing", number, func(i int) any { return []any{"null", i % 100, i % 100}[i%3] }},
		{"type", number, func(i int) any { return fmt.Sprintf(`"%d kg"`, i%100) }},
		{"items", func(int) any { return "[1,1]" }, func(int) any { return "[1,1,1]" }},
		{"lengths", func(i int) any { return fmt.Sprintf(`"k%05d"`, i) }, func(i int) any { return fmt.Sprintf(`"k%09d"`, i) }},
	} {
		if column, _ := first(compare(sample(t, 2000, c.from), sample(t, 2000, c.to))); !column.Get("drifted").True() || column.Get("aspect").Text() != c.aspect {
			t.Errorf("want drift in the %s, got %s", c.aspect, column)
		}
	}
}

func TestAdultDriftsOnlyWhereItIsShifted(t *testing.T) {
	train, err := os.ReadFile("../../../../../shared/data/adult/adult_train.csv")
	if err != nil {
		t.Skip("the data is absent")
	}
	test, _ := os.ReadFile("../../../../../shared/data/adult/adult_test.csv")
	baseline := profiletest.CSV(t, string(train))
	if report := compare(baseline, profiletest.CSV(t, string(test))); !report.Get("ok").True() {
		t.Errorf("drift in %s", report.Get("drifted"))
	}
	lines := strings.Split(string(test), "\n")
	for i, line := range lines {
		cell, rest, _ := strings.Cut(line, ",")
		if age, err := strconv.Atoi(cell); err == nil {
			lines[i] = fmt.Sprint(age+10, ",", rest)
		}
	}
	if got := compare(baseline, profiletest.CSV(t, strings.Join(lines, "\n"))).Get("drifted").Texts(); !slices.Equal(got, []string{"age"}) {
		t.Errorf("drift in %v", got)
	}
}
