package literal

const aTime = "a date or time, such as 2024-01-31 or 2024-01-31T09:30:00Z"

var (
	months   = []string{"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december"}
	weekdays = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
)

// Time reads a date, with or without a time of day, as microseconds since 1970-01-01 UTC.
// It takes ISO 8601 and spellings such as 31/01/2024, 31.1.2024, 31-Jan-24 and
// "Jan 31, 2024 9:30 PM". A time without an offset is in the style's zone.
func Time(text []byte, s Style) (micros int64, expected string) {
	r := reader{text: Trim(text)}
	year, month, day, ambiguous := r.date(s.DateOrder)
	hasOffset := false
	if r.at < len(r.text) {
		r.skip(',')
		r.require(r.spaces() || r.skip('T') || r.skip('t'))
		micros = r.clock()
		hasOffset = r.at < len(r.text)
		micros -= r.offset()
	}
	days := DaysFromCivil(year, month, day)
	r.require(r.at == len(r.text))
	r.require(1 <= month && month <= 12)
	r.require(day >= 1 && (day <= 28 || days < DaysFromCivil(year, month+1, 1)))
	switch {
	case r.failed && s.DateOrder != "":
		return 0, aTime + `, or one in the input's "date_order", ` + s.DateOrder
	case r.failed:
		return 0, aTime
	case ambiguous:
		return 0, AmbiguousDate
	case !hasOffset && s.Zone != nil:
		return s.Zone.FromLocal(days*MicrosPerDay + micros), ""
	}
	return days*MicrosPerDay + micros, ""
}

// date reads a date. It is ambiguous if the day and the month could change places, and no order is given.
func (r *reader) date(order string) (year, month, day int, ambiguous bool) {
	if r.name(weekdays) > 0 {
		r.gap()
	}
	month = r.name(months)
	if month > 0 {
		r.gap()
		day = r.number(1, 2)
		r.ordinal()
		r.require(r.gap())
		return r.year(), month, day, false
	}
	size := countDigits(r.text[r.at:])
	if size == 8 {
		year = r.number(4, 4)
		month = r.number(2, 2)
		day = r.number(2, 2)
		return year, month, day, false
	}
	first := r.number(1, 4)
	r.ordinal()
	mark := r.peek()
	r.gap()
	month = r.name(months)
	isNamed := month > 0
	if isNamed {
		r.require(r.gap())
	} else {
		month = r.number(1, 2)
		r.require((mark == '-' || mark == '/' || mark == '.') && r.skip(mark))
	}
	if size == 4 {
		return first, month, r.number(1, 2), false
	}
	r.require(size <= 2)
	if mark == '.' && !isNamed {
		// 1.2.10 is a version. A date with points has two digits for both its day and its month, or four for its year.
		isPadded := size == 2 && r.at >= 4 && r.text[r.at-4] == '.'
		r.require(isPadded || countDigits(r.text[r.at:]) == 4)
	}
	year = r.year()
	day = first
	switch {
	case isNamed || order == "dmy" || order == "" && mark == '.':
		// The day comes first, as it has been read.
	case order == "mdy" || month > 12:
		month, day = day, month
	default:
		ambiguous = day <= 12 && day != month
	}
	return year, month, day, ambiguous
}

// year reads four digits, or two for a year from 1969 to 2068, as POSIX does.
func (r *reader) year() int {
	if countDigits(r.text[r.at:]) == 2 {
		return (r.number(2, 2)+31)%100 + 1969
	}
	return r.number(4, 4)
}

// clock reads a time of day, as microseconds since midnight.
func (r *reader) clock() int64 {
	var minute, second, fraction int
	compact := countDigits(r.text[r.at:]) >= 4
	hour := r.number(1, 2)
	hasMinute := compact || r.skip(':')
	if hasMinute {
		minute = r.number(2, 2)
		if compact && isDigit(r.peek()) || r.skip(':') {
			second = r.number(2, 2)
			if r.skip('.') || r.skip(',') {
				size := countDigits(r.text[r.at:])
				fraction = r.number(1, 6) * int(powersOfTen[max(6-size, 0)])
				r.at += max(size-6, 0) // Digits finer than a microsecond are dropped.
			}
		}
	}
	r.spaces()
	pm := r.word("pm")
	if pm || r.word("am") {
		r.require(1 <= hour && hour <= 12)
		hour = hour%12 + 12*int(flag(pm))
		r.spaces()
	} else {
		r.require(hasMinute)
	}
	r.require(minute < 60 && second <= 60) // A leap second is the 60th.
	r.require(hour < 24 || hour == 24 && minute+second+fraction == 0)
	return int64(hour*3600+minute*60+second)*1e6 + int64(fraction)
}

// offset reads how many microseconds a clock is ahead of UTC. It is 0 if none is stated.
func (r *reader) offset() int64 {
	if r.word("z") {
		return 0
	}
	if !r.word("utc") {
		r.word("gmt")
	}
	sign := int64(1)
	if r.skip('-') {
		sign = -1
	} else if !r.skip('+') {
		return 0
	}
	hour := r.number(1, 2)
	minute := 0
	if r.skip(':') || isDigit(r.peek()) {
		minute = r.number(2, 2)
	}
	r.require(hour < 24 && minute < 60)
	if r.spaces() && !r.word("utc") && r.skip('(') && r.text[len(r.text)-1] == ')' {
		r.at = len(r.text) // JavaScript names the zone after its offset.
	}
	return sign * int64(hour*60+minute) * 60e6
}
