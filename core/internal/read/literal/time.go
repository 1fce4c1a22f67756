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
	r.require(r.at == len(r.text) && 1 <= month && month <= 12 && day >= 1 && (day <= 28 || days < DaysFromCivil(year, month+1, 1)))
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

// reader steps through a date. It carries on after a failure, which is checked once at the end.
type reader struct {
	text   []byte
	at     int
	failed bool
}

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
		return r.number(4, 4), r.number(2, 2), r.number(2, 2), false
	}
	first := r.number(1, 4)
	r.ordinal()
	mark := r.peek()
	r.gap()
	named := r.name(months)
	month = named
	if named > 0 {
		r.require(r.gap())
	} else {
		month = r.number(1, 2)
		r.require((mark == '-' || mark == '/' || mark == '.') && r.skip(mark))
	}
	if size == 4 {
		return first, month, r.number(1, 2), false
	}
	// 1.2.10 is a version, not a date.
	r.require(size <= 2 && (mark != '.' || named > 0 || size == 2 && r.at >= 4 && r.text[r.at-4] == '.' || countDigits(r.text[r.at:]) == 4))
	year = r.year()
	day = first
	switch {
	case named > 0 || order == "dmy" || order == "" && mark == '.':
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

func (r *reader) clock() int64 {
	var minute, second, fraction int
	compact := countDigits(r.text[r.at:]) >= 4
	hour := r.number(1, 2)
	hasMinute := compact || r.skip(':')
	if hasMinute {
		minute = r.number(2, 2)
		if compact && r.peek()-'0' <= 9 || r.skip(':') {
			second = r.number(2, 2)
			if r.skip('.') || r.skip(',') {
				size := countDigits(r.text[r.at:])
				fraction = r.number(1, 6) * int(powersOfTen[max(6-size, 0)])
				r.at += max(size-6, 0)
			}
		}
	}
	r.spaces()
	if pm := r.word("pm"); pm || r.word("am") {
		r.require(1 <= hour && hour <= 12)
		hour = hour%12 + 12*int(flag(pm))
		r.spaces()
	} else {
		r.require(hasMinute)
	}
	r.require(minute < 60 && second <= 60 && (hour < 24 || hour == 24 && minute+second+fraction == 0))
	return int64(hour*3600+minute*60+second)*1e6 + int64(fraction)
}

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
	if r.skip(':') || r.peek()-'0' <= 9 {
		minute = r.number(2, 2)
	}
	r.require(hour < 24 && minute < 60)
	if r.spaces() && !r.word("utc") && r.skip('(') && r.text[len(r.text)-1] == ')' {
		r.at = len(r.text) // JavaScript names the zone after its offset
	}
	return sign * int64(hour*60+minute) * 60e6
}

func (r *reader) require(ok bool) { r.failed = r.failed || !ok }

func (r *reader) peek() byte {
	if r.at < len(r.text) {
		return r.text[r.at]
	}
	return 0
}

func (r *reader) skip(c byte) bool {
	found := r.peek() == c
	r.at += int(flag(found))
	return found
}

// spaces also skips the narrow space that locales put before AM and PM.
func (r *reader) spaces() bool {
	start := r.at
	for r.skip(' ') || r.peek() == 0xe2 && r.word("\u202f") {
		continue
	}
	return r.at > start
}

// gap skips what stands between the parts of a date.
func (r *reader) gap() bool {
	marked := r.skip('-') || r.skip('/') || r.skip('.') || r.skip(',')
	return r.spaces() || marked
}

func (r *reader) ordinal() {
	_ = r.peek() >= 'A' && (r.word("st") || r.word("nd") || r.word("rd") || r.word("th"))
}

func (r *reader) number(fewest, most int) int {
	n := 0
	start := r.at
	for ; r.at-start < most && r.peek()-'0' <= 9; r.at++ {
		n = n*10 + int(r.text[r.at]-'0')
	}
	r.require(r.at-start >= fewest)
	return n
}

func (r *reader) word(word string) bool {
	if len(r.text)-r.at < len(word) || !isWord(r.text[r.at:r.at+len(word)], word) {
		return false
	}
	r.at += len(word)
	return true
}

// name reads one of names, or three or more of its first letters, and returns its number from 1.
func (r *reader) name(names []string) int {
	size := 0
	for r.at+size < len(r.text) && r.text[r.at+size]|0x20-'a' < 26 {
		size++
	}
	for i := 0; size >= 3 && i < len(names); i++ {
		if size <= len(names[i]) && r.word(names[i][:size]) {
			return i + 1
		}
	}
	return 0
}
