package literal

import "strconv"

// MicrosPerDay is the length of every day: leap seconds are not counted.
const MicrosPerDay = 86400e6

// The calendar repeats every 400 years. Counting years from March puts the leap day last,
// and from March on the months' lengths repeat every five months, or 153 days.
const (
	daysPerEra = 146097
	epochDay   = 719468 // This is 1970-01-01, counted from 0000-03-01.
)

// DaysFromCivil counts the days from 1970-01-01 to a date of the Gregorian calendar.
func DaysFromCivil(year, month, day int) int64 {
	if month <= 2 {
		year--
		month += 12
	}
	// The terms count the days before the era, before the year, before the month and before the day.
	// They stand in one expression, which keeps the function small enough to inline.
	era, years := floorDivide(int64(year), 400)
	return era*daysPerEra + years*365 + years/4 - years/100 + int64((153*(month-3)+2)/5+day-1) - epochDay
}

// CivilFromDays is the inverse of [DaysFromCivil].
func CivilFromDays(days int64) (year, month, day int) {
	era, dayOfEra := floorDivide(days+epochDay, daysPerEra)
	// Without the leap days, which come every 4 years but for every 100 that is not every 400, all years are alike.
	yearOfEra := (dayOfEra - dayOfEra/1460 + dayOfEra/36524 - dayOfEra/146096) / 365
	dayOfYear := dayOfEra - (yearOfEra*365 + yearOfEra/4 - yearOfEra/100)
	sinceMarch := (5*dayOfYear + 2) / 153
	year = int(era*400 + yearOfEra + sinceMarch/10) // January and February belong to the next year.
	month = int((sinceMarch+2)%12 + 1)
	day = int(dayOfYear - (153*sinceMarch+2)/5 + 1)
	return year, month, day
}

// SplitDay returns a time's day since 1970-01-01, and the microseconds since that day began.
func SplitDay(micros int64) (days, sinceMidnight int64) { return floorDivide(micros, MicrosPerDay) }

func floorDivide(n, by int64) (quotient, remainder int64) {
	below := n % by >> 63 // This is -1 if Go's division, which rounds toward zero, has rounded up, and else 0.
	return n/by + below, n%by + by&below
}

// AppendTime writes a time in ISO 8601, in UTC, with a fraction of a second only if it has one.
func AppendTime(dst []byte, micros int64) []byte {
	days, clock := SplitDay(micros)
	year, month, day := CivilFromDays(days)
	switch {
	case year < 0:
		dst = appendPadded(dst, "-", -year, 6)
	case year > 9999:
		dst = appendPadded(dst, "+", year, 6)
	default:
		dst = appendPadded(dst, "", year, 4)
	}
	seconds := int(clock / 1e6)
	fraction := int(clock % 1e6)
	dst = appendPadded(dst, "-", month, 2)
	dst = appendPadded(dst, "-", day, 2)
	dst = appendPadded(dst, "T", seconds/3600, 2)
	dst = appendPadded(dst, ":", seconds/60%60, 2)
	dst = appendPadded(dst, ":", seconds%60, 2)
	switch {
	case fraction%1000 != 0:
		dst = appendPadded(dst, ".", fraction, 6)
	case fraction != 0:
		dst = appendPadded(dst, ".", fraction/1000, 3)
	}
	return append(dst, 'Z')
}

func appendPadded(dst []byte, prefix string, n, width int) []byte {
	dst = append(dst, prefix...)
	for width > 1 && float64(n) < powersOfTen[width-1] {
		dst = append(dst, '0')
		width--
	}
	return strconv.AppendInt(dst, int64(n), 10)
}
