package expr

import (
	"slices"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/pipeline/zone"
	"github.com/skewless/skewless/core/internal/read/literal"
)

// This file has the functions of dates and times.

type timePart uint8

const (
	noPart timePart = iota
	yearPart
	quarterPart
	monthPart
	dayPart
	dayOfYearPart
	weekPart
	weekdayPart
	hourPart
	minutePart
	secondPart
)

// Zones returns the time zones that the expression names.
func (e *Expression) Zones() (names []string) {
	for i, t := range e.terms {
		if t.form != call || t.operands != 2 || !takesZone(t.text) {
			continue
		}
		if last := e.terms[i-1]; last.form == constant && last.kind == column.String {
			names = append(names, last.text)
		}
	}
	return names
}

func takesZone(name string) bool {
	isPart := slices.ContainsFunc(functions, func(f function) bool { return f.name == name && f.part != noPart })
	return isPart || name == "to_local" || name == "from_local"
}

func (c *compiler) zone(v value) *zone.Zone {
	name := c.constantText(v, "a time zone in quotes, such as 'America/Chicago' or '+05:30'")
	found := c.source.Zones().Find(name)
	if found == nil {
		message, hint := c.source.Zones().Explain(name)
		c.fail(v.constant.at, hint, "%s", message)
	}
	return found
}

func (c *compiler) time(v value) value {
	if v.kind == column.String && v.constant == nil {
		c.fail(c.call.at, "Read it with timestamp(text).", "%q needs a timestamp, found text", c.call.text)
	}
	c.need(v.kind == column.Timestamp || v.kind == column.String, "a timestamp", v)
	return c.convert(v, column.Timestamp)
}

func (c *compiler) timeCall(name string, args []value) value {
	v := args[0]
	switch name {
	case "_micros":
		return value{kind: column.Int64, register: c.place(c.time(v), v.shape), shape: v.shape}
	case "_time":
		v.kind = column.Timestamp
		return v
	case "to_local":
		return c.emit(column.Timestamp, toLocal(c.zone(args[1])), c.time(v))
	case "from_local":
		return c.emit(column.Timestamp, fromLocal(c.zone(args[1])), c.time(v))
	case "timestamp":
		return c.emit(column.Timestamp, parseTimes(c.timeFormat(args[1])), c.text(v))
	}
	return c.emit(column.String, formatTimes(c.timeFormat(args[1])), c.time(v))
}

func toLocal(z *zone.Zone) kernel {
	return func(out *register, a, _, _ *column.Column) {
		for i, instant := range a.I64[:len(out.I64)] {
			out.I64[i] = instant + z.Offset(instant)
		}
		out.flowMissing(a)
	}
}

func fromLocal(z *zone.Zone) kernel {
	return func(out *register, a, _, _ *column.Column) {
		for i, clock := range a.I64[:len(out.I64)] {
			out.I64[i] = z.FromLocal(clock)
		}
		out.flowMissing(a)
	}
}

func (c *compiler) timePart(part timePart, args []value) value {
	t := c.time(args[0])
	if len(args) == 2 {
		t = c.timeCall("to_local", args)
	}
	return c.emit(column.Int64, func(out *register, a, _, _ *column.Column) {
		part.extract(out.I64, a.I64[:len(out.I64)])
		out.flowMissing(a)
	}, t)
}

func (part timePart) extract(dst, times []int64) {
	for i, micros := range times {
		days, sinceMidnight := literal.SplitDay(micros)
		switch part {
		case hourPart:
			dst[i] = sinceMidnight / 3600e6
		case minutePart:
			dst[i] = sinceMidnight / 60e6 % 60
		case secondPart:
			dst[i] = sinceMidnight / 1e6 % 60
		case weekdayPart:
			dst[i] = weekday(days)
		case weekPart:
			thursday := days + 3 - weekday(days) // An ISO week belongs to the year of its Thursday.
			dst[i] = (dayOfYear(thursday) + 6) / 7
		case dayOfYearPart:
			dst[i] = dayOfYear(days)
		default:
			year, month, day := literal.CivilFromDays(days)
			dst[i] = int64([...]int{yearPart: year, quarterPart: (month + 2) / 3, monthPart: month, dayPart: day}[part])
		}
	}
}

func dayOfYear(days int64) int64 {
	year, _, _ := literal.CivilFromDays(days)
	return days - literal.DaysFromCivil(year, 1, 1) + 1
}

// weekday numbers Monday 0. The year 1970 began on a Thursday.
func weekday(days int64) int64 { return (days%7 + 10) % 7 }
