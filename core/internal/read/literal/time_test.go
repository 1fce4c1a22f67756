package literal

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestDateSpellings(t *testing.T) {
	for want, texts := range map[string][]string{
		"2024-01-31T00:00:00Z": {
			"2024-01-31", " 2024/1/31 ", "2024.01.31", "20240131", "31/01/2024", "1/31/2024", "31-01-24", "31.1.2024", "31.01.24",
			"31 Jan 2024", "31-JAN-24", "January 31st, 2024", "Wed, 31 Jan 2024", "2024-Jan-31", "2024-01-30T24:00",
		},
		"2024-02-01T00:00:00Z": {"01.02.2024"},
		"2024-02-02T00:00:00Z": {"02/02/2024"},
		"2024-01-31T21:30:00Z": {
			"2024-01-31T21:30", "2024-01-31 21:30:00", "20240131T213000Z", "2024-01-31T22:30:00+01:00", "2024-01-31 16:00:00 -0530",
			"2024-01-31 21:30:00+00", "2024-01-31 21:30:00 UTC", "1/31/2024, 9:30:00\u202fPM", "Jan 31, 2024 9:30 pm",
			"Wed, 31 Jan 2024 21:30:00 GMT", "Wed Jan 31 2024 22:30:00 GMT+0100 (Central European Standard Time)",
		},
		"2024-01-31T00:05:00Z":        {"31 Jan 2024 12:05 AM"},
		"1969-12-31T23:59:59.123456Z": {"1969-12-31T23:59:59.123456789Z"},
		"2024-01-31T21:30:00.500Z":    {"2024-01-31T21:30:00,5"},
	} {
		for _, text := range texts {
			micros, expected := Time([]byte(text), Style{})
			if got := string(AppendTime(nil, micros)); got != want || expected != "" {
				t.Errorf("Time(%q) = %s, %q; want %s", text, got, expected, want)
			}
		}
	}
}

func TestDayOrMonthFirstIsNeverGuessed(t *testing.T) {
	if _, expected := Time([]byte("01/02/2024"), Style{}); expected != AmbiguousDate {
		t.Errorf("expected %q", expected)
	}
	for order, want := range map[string]string{"dmy": "2024-02-01T00:00:00Z", "mdy": "2024-01-02T00:00:00Z"} {
		if micros, _ := Time([]byte("01/02/2024"), Style{DateOrder: order}); string(AppendTime(nil, micros)) != want {
			t.Errorf("%s gave %s", order, AppendTime(nil, micros))
		}
	}
	if _, expected := Time([]byte("13/02/2024"), Style{DateOrder: "mdy"}); expected == "" {
		t.Error("a date against the stated order was read")
	}
}

func TestAlmostDatesAreRefused(t *testing.T) {
	for _, text := range []string{
		"", "2024", "2024-01", "2023-02-29", "2024-13-01", "2024-12-32", "2024-01-00", "2024-01/31", "1.2.10", "13/13/2024", "May",
		"2024-01-31T", "2024-01-31 5", "2024-01-31 25:00", "2024-01-31 13:00 PM", "2024-01-31 10:00 EST", "2024-01-31x", "1706659200",
	} {
		if micros, expected := Time([]byte(text), Style{}); expected == "" || expected == AmbiguousDate {
			t.Errorf("Time(%q) = %s, %q", text, AppendTime(nil, micros), expected)
		}
	}
}

func TestCalendarAgreesWithPackageTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		micros := rapid.Int64Range(-62135596800e6, 253402300799e6).Draw(t, "micros")
		moment := time.UnixMicro(micros).UTC()
		days, _ := SplitDay(micros)
		if y, m, d := CivilFromDays(days); y != moment.Year() || m != int(moment.Month()) || d != moment.Day() || DaysFromCivil(y, m, d) != days {
			t.Fatalf("%v is %d-%d-%d", moment, y, m, d)
		}
		if got, _ := Time([]byte(moment.Format(time.RFC3339Nano)), Style{}); got != micros {
			t.Fatalf("%v read as %d", moment, got)
		}
		if got, err := time.Parse(time.RFC3339Nano, string(AppendTime(nil, micros))); err != nil || !got.Equal(moment) {
			t.Fatalf("%v written as %s", moment, AppendTime(nil, micros))
		}
	})
}

func FuzzTime(f *testing.F) {
	for _, seed := range []string{"2024-01-31T22:30:00.25+01:00", "Wed, 31 Jan 2024 9:30 PM GMT", "31.01.24"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		micros, expected := Time([]byte(text), Style{})
		if want, err := time.Parse(time.RFC3339Nano, text); err == nil && expected == "" && micros != want.UnixMicro() {
			t.Fatalf("%q read as %s", text, AppendTime(nil, micros))
		}
	})
}
