package zone

import (
	"slices"

	"github.com/skewless/skewless/core/internal/read/literal"
)

// Horizon is the year up to whose end a host lists a zone's changes. It lies well past
// the last irregular change that any zone has planned, which is in 2087.
const Horizon = 2150

const (
	// calendars counts the kinds of year: a leap year or not, which starts on one of seven weekdays.
	calendars = 14
	// yearsWithAllCalendars is the longest that it takes for each of them to occur.
	yearsWithAllCalendars = 40
)

// yearStart returns the second since 1970 at which a year begins in UTC.
func yearStart(year int) int64 { return literal.DaysFromCivil(year, 1, 1) * 86400 }

func calendarOf(year int) int {
	first := literal.DaysFromCivil(year, 1, 1)
	leapDays := literal.DaysFromCivil(year+1, 1, 1) - first - 365
	return int((first%7+7)%7 + 7*leapDays)
}

// Shorten takes rules that list every change up to the [Horizon], and leaves out the years that only repeat earlier ones.
func Shorten(r Rules) Rules {
	if r.changesBefore(Horizon+1-yearsWithAllCalendars) == len(r.Changes) {
		return r // the clock has stopped changing
	}
	r.Until = r.lastIrregularYear()
	for seen := 0; seen != 1<<calendars-1 && r.Until < Horizon; {
		r.Until++
		seen |= 1 << calendarOf(r.Until)
	}
	kept := r.changesBefore(r.Until + 1)
	r.Changes = r.Changes[:kept]
	r.Offsets = r.Offsets[:kept+1]
	return r
}

// lastIrregularYear returns the last year that differs from a later one with the same calendar.
func (r Rules) lastIrregularYear() int {
	var patterns [calendars][]int64
	year := Horizon
	for ; year > yearsWithAllCalendars; year-- {
		later := &patterns[calendarOf(year)]
		pattern := r.patternOf(year)
		if *later != nil && !slices.Equal(*later, pattern) {
			break
		}
		*later = pattern
	}
	return year
}

// patternOf lists the offset at a year's start, then each change's time within the year and its new offset.
func (r Rules) patternOf(year int) []int64 {
	first := r.changesBefore(year)
	pattern := []int64{r.Offsets[first]}
	for i, change := range r.Changes[first:r.changesBefore(year+1)] {
		pattern = append(pattern, change-yearStart(year), r.Offsets[first+i+1])
	}
	return pattern
}

func (r Rules) changesBefore(year int) int {
	n, _ := slices.BinarySearch(r.Changes, yearStart(year))
	return n
}
