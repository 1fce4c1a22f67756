// Package zone converts between instants and the clock of a time zone, by rules that the pipeline file holds.
// It has no database, so a result never depends on the machine.
package zone

import (
	"math"

	"github.com/skewless/skewless/core/internal/read/literal"
)

// Rules say how far a zone's clock is ahead of UTC at any time.
type Rules struct {
	// Changes are the seconds since 1970 at which the offset changes, in rising order.
	Changes []int64
	// Offsets are in seconds: the one before the first change, then the one after each.
	Offsets []int64
	// Until is the last year that Changes covers. A later year has the changes of the last year
	// up to this one with the same calendar. If it is 0, the last offset holds for ever.
	Until int
}

// Zone is rules made ready for lookups. It is immutable.
type Zone struct {
	changes []int64 // in microseconds, and ended by the greatest int64
	offsets []int64 // in microseconds

	// passed[i] counts the changes that precede the i-th stretch of time after the first change.
	passed []int32

	repeatsFrom int64            // the first instant after the year Until
	modelYears  [calendars]int64 // the start of the year that later years of each calendar follow
}

const (
	microsPerSecond = 1e6
	stretchBits     = 43 // a stretch is about 100 days, so that few have more than one change
)

// Fixed returns a zone whose clock is always that many microseconds ahead of UTC.
func Fixed(offset int64) *Zone {
	return &Zone{changes: []int64{math.MaxInt64}, offsets: []int64{offset}, repeatsFrom: math.MaxInt64}
}

// New prepares rules that have one more offset than changes, all of them in the years 1 to 9999.
func New(r Rules) *Zone {
	z := &Zone{repeatsFrom: math.MaxInt64}
	for _, offset := range r.Offsets {
		z.offsets = append(z.offsets, offset*microsPerSecond)
	}
	for i, change := range r.Changes {
		z.changes = append(z.changes, change*microsPerSecond)
		stretch := int((z.changes[i] - z.changes[0]) >> stretchBits)
		for len(z.passed) <= stretch {
			z.passed = append(z.passed, int32(i))
		}
	}
	z.changes = append(z.changes, math.MaxInt64)
	if r.Until != 0 {
		z.repeatsFrom = yearStart(r.Until+1) * microsPerSecond
		for year := r.Until - yearsWithAllCalendars; year <= r.Until; year++ {
			z.modelYears[calendarOf(year)] = yearStart(year) * microsPerSecond
		}
	}
	return z
}

// Offset returns the microseconds by which the clock is ahead of UTC at an instant.
func (z *Zone) Offset(instant int64) int64 {
	if instant >= z.repeatsFrom {
		instant = z.inModelYear(instant)
	}
	if instant < z.changes[0] {
		return z.offsets[0]
	}
	last := len(z.offsets) - 1
	stretch := uint64(instant-z.changes[0]) >> stretchBits
	if stretch >= uint64(len(z.passed)) {
		return z.offsets[last]
	}
	at := int(z.passed[stretch])
	for at < last && z.changes[at] <= instant {
		at++
	}
	return z.offsets[at]
}

// inModelYear moves an instant to the same date and time of a year that the rules cover.
func (z *Zone) inModelYear(instant int64) int64 {
	days, _ := literal.SplitDay(instant)
	year, _, _ := literal.CivilFromDays(days)
	return instant - yearStart(year)*microsPerSecond + z.modelYears[calendarOf(year)]
}

// FromLocal returns the instant at which the clock shows a time. Of a time that it shows twice, that is the first.
// A time that it skips is read with the offset from before the change, so 02:30 becomes 03:30.
func (z *Zone) FromLocal(clock int64) int64 {
	before := z.Offset(clock - literal.MicrosPerDay)
	after := z.Offset(clock + literal.MicrosPerDay)
	if before != after && z.Offset(clock-before) != before && z.Offset(clock-after) == after {
		return clock - after
	}
	return clock - before
}
