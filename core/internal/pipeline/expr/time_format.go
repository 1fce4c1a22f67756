package expr

import (
	"strconv"
	"strings"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/read/literal"
)

// This file reads and writes times by a format, as Python's strptime and strftime do in English.

// directive is what may follow % in a format: a number in a range, or one of some names.
type directive struct {
	digits, least, most int
	names               []string
	abbreviated         bool // Only the first three letters of a name are used.
}

const directiveLetters = "YymdHIMSfBbAap"

// The fields of a time, numbered as the letters of their directives.
const (
	yearField = iota
	shortYearField
	monthField
	dayField
	hourField
	halfDayHourField
	minuteField
	secondField
	fractionField
	monthNameField
	shortMonthNameField
	dayNameField
	shortDayNameField
	afternoonField
)

// fields hold a number for each directive, or the place of its name counted from 1.
type fields [len(directiveLetters)]int

var (
	monthNames = []string{"January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December"}
	dayNames   = []string{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"}
)

var directives = [...]directive{
	yearField:           {digits: 4, least: 1, most: 9999},
	shortYearField:      {digits: 2, most: 99},
	monthField:          {digits: 2, least: 1, most: 12},
	dayField:            {digits: 2, least: 1, most: 31},
	hourField:           {digits: 2, most: 23},
	halfDayHourField:    {digits: 2, least: 1, most: 12},
	minuteField:         {digits: 2, most: 59},
	secondField:         {digits: 2, most: 61},
	fractionField:       {digits: 6, most: 999999},
	monthNameField:      {names: monthNames},
	shortMonthNameField: {names: monthNames, abbreviated: true},
	dayNameField:        {names: dayNames},
	shortDayNameField:   {names: dayNames, abbreviated: true},
	afternoonField:      {names: []string{"AM", "PM"}},
}

func (d *directive) name(number int) string {
	if d.abbreviated {
		return d.names[number-1][:3]
	}
	return d.names[number-1]
}

// timeFormat has an item for each byte that stands for itself, and for each field that field's number less 256.
type timeFormat []int

const fieldMark = -256

func (c *compiler) timeFormat(v value) (format timeFormat) {
	text := c.constantText(v, "a format in quotes, such as '%Y-%m-%d'")
	hasField := false
	for i := 0; i < len(text); i++ {
		item := int(text[i])
		if item == '%' {
			i++
			field := strings.IndexByte(directiveLetters+"%", (text + " ")[i])
			if field < 0 {
				hasField = false
				break
			}
			if field < len(directives) {
				item = fieldMark + field
				hasField = true
			}
		}
		format = append(format, item)
	}
	if !hasField {
		c.fail(v.constant.at, "", "expected a format made with %s, found %q", "%Y %y %m %d %H %I %M %S %f %B %b %A %a %p and %%", text)
	}
	return format
}

func formatTimes(format timeFormat) kernel {
	return func(out *register, a, _, _ *column.Column) {
		out.Text = out.Text[:0]
		for i := range out.Spans {
			start := len(out.Text)
			out.allowText(len(format))
			out.Text = format.append(out.Text, fieldsOf(a.I64[i]))
			out.endText(i, start)
		}
		out.flowMissing(a)
	}
}

func fieldsOf(micros int64) fields {
	days, sinceMidnight := literal.SplitDay(micros)
	year, month, day := literal.CivilFromDays(days)
	seconds := int(sinceMidnight / 1e6)
	hour := seconds / 3600
	dayOfWeek := int(weekday(days)) + 1
	return fields{
		year, year % 100, month, day, hour, (hour+11)%12 + 1, seconds / 60 % 60, seconds % 60, int(sinceMidnight % 1e6),
		month, month, dayOfWeek, dayOfWeek, hour/12 + 1,
	}
}

func (format timeFormat) append(dst []byte, f fields) []byte {
	for _, item := range format {
		if item >= 0 {
			dst = append(dst, byte(item))
			continue
		}
		d := &directives[item-fieldMark]
		n := f[item-fieldMark]
		if d.names != nil {
			dst = append(dst, d.name(n)...)
			continue
		}
		for width, limit := 1, 10; width < d.digits; width++ {
			if 0 <= n && n < limit {
				dst = append(dst, '0')
			}
			limit *= 10
		}
		dst = strconv.AppendInt(dst, int64(n), 10)
	}
	return dst
}

// parseTimes reads by a format or, without one, as an input of the type timestamp does. Other text gives a missing value.
func parseTimes(format timeFormat) kernel {
	return func(out *register, a, _, _ *column.Column) {
		for i := range out.I64 {
			ok := false
			if format == nil {
				micros, expected := literal.Time(a.Bytes(i), literal.Style{})
				out.I64[i] = micros
				ok = expected == ""
			} else {
				out.I64[i], ok = format.parse(textOf(a, i))
			}
			if !ok {
				out.setMissing(i)
			}
		}
	}
}

func (format timeFormat) parse(s string) (micros int64, ok bool) {
	f := fields{yearField: 1900, shortYearField: -1, monthField: 1, dayField: 1}
	for _, item := range format {
		size := 0
		switch {
		case item < 0:
			f[item-fieldMark], size = readField(item-fieldMark, s)
		case item == ' ':
			for size < len(s) && s[size] == ' ' {
				size++
			}
		case s != "" && s[0] == byte(item):
			size = 1
		}
		if size == 0 {
			return 0, false
		}
		s = s[size:]
	}
	micros, ok = f.time()
	return micros, ok && s == ""
}

// readField reads the field that starts s. Its size is 0 if there is none.
func readField(field int, s string) (n, size int) {
	d := &directives[field]
	for i := range d.names {
		name := d.name(i + 1)
		if startsWithLetters(s, name) {
			return i + 1, len(name)
		}
	}
	for size < min(d.digits, len(s)) && isDigit(s[size]) && n*10+int(s[size]-'0') <= d.most {
		n = n*10 + int(s[size]-'0')
		size++
	}
	if n < d.least || field <= shortYearField && size < d.digits {
		return 0, 0
	}
	if field == fractionField {
		for range d.digits - size {
			n *= 10
		}
		for size < len(s) && isDigit(s[size]) {
			size++ // Digits past the microseconds are dropped.
		}
	}
	return n, size
}

// startsWithLetters ignores case.
func startsWithLetters(s, letters string) bool {
	for i := range len(letters) {
		if i == len(s) || s[i]|0x20 != letters[i]|0x20 {
			return false
		}
	}
	return true
}

func (f *fields) time() (micros int64, ok bool) {
	year := f[yearField]
	if f[shortYearField] >= 0 {
		year = (f[shortYearField]+31)%100 + 1969
	}
	month := max(f[monthField], f[monthNameField], f[shortMonthNameField])
	hour := f[hourField]
	if f[halfDayHourField] > 0 {
		hour = f[halfDayHourField]%12 + 12*bit(f[afternoonField] == 2)
	}
	days := literal.DaysFromCivil(year, month, f[dayField])
	seconds := int64(hour*3600 + f[minuteField]*60 + f[secondField])
	micros = days*literal.MicrosPerDay + seconds*1e6 + int64(f[fractionField])
	return micros, f[dayField] <= 28 || days < literal.DaysFromCivil(year, month+1, 1)
}
