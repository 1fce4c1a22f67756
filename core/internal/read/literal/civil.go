package literal

import "strconv"

// MicrosPerDay is the length of every day: leap seconds are not counted.
const MicrosPerDay = 86400e6

// The calendar repeats every 400 years. Counting years from March puts the leap day last.
const (
	daysPerEra = 146097
	epochDay   = 719468 // 1970-01-01, counted from 0000-03-01
)

// DaysFromCivil counts the days from 1970-01-01 to a date of the Gregorian calendar.
func DaysFromCivil(year, month, day int) int64 {
	if month <= 2 {
		year = year - 1
		month = month + 12
	}
	era, y := floorDivide(int64(year), 400)
	return era*daysPerEra + y*365 + y/4 - y/100 + int64((153*(month-3)+2)/5+day-1) - epochDay
}

// CivilFromDays is the inverse of [DaysFromCivil].
func CivilFromDays(days int64) (year, month, day int) {
	era, d := floorDivide(days+epochDay, daysPerEra)
	y := (d - d/1460 + d/36524 - d/146096) / 365
	d -= y*365 + y/4 - y/100
	m := (5*d + 2) / 153
	return int(era*400 + y + m/10), int((m+2)%12 + 1), int(d - (153*m+2)/5 + 1)
}

// SplitDay returns a time's day since 1970-01-01, and the microseconds since that day began.
func SplitDay(micros int64) (days, sinceMidnight int64) { return floorDivide(micros, MicrosPerDay) }

func floorDivide(n, by int64) (quotient, remainder int64) {
	below := n % by >> 63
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
	dst = appendPadded(appendPadded(dst, "-", month, 2), "-", day, 2)
	dst = appendPadded(appendPadded(appendPadded(dst, "T", seconds/3600, 2), ":", seconds/60%60, 2), ":", seconds%60, 2)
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
	for ; width > 1 && float64(n) < powersOfTen[width-1]; width-- {
		dst = append(dst, '0')
	}
	return strconv.AppendInt(dst, int64(n), 10)
}
