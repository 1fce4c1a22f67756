package infer

import (
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/learn/profile"
	"github.com/skewless/skewless/core/internal/read/literal"
)

// studyNumbers decides what a column of numbers is.
func (c *source) studyNumbers(d *draft, o Options) error {
	if c.Traits&profile.AmbiguousComma != 0 && c.Traits&profile.Settled == 0 {
		mark, err := c.decimalMark(d, o)
		if err != nil {
			return err
		}
		if mark != c.Style.Decimal {
			c.Style.Decimal = mark
			c.kind = column.Float64
			c.Traits |= reread
			c.decide(asNumber, "numbers, with the decimal mark %q", []byte{mark})
			return nil
		}
	}
	c.chooseUseOfNumbers()
	if c.role == asNumber && c.kind.IsFloat() {
		c.noteSerialDates(d)
		c.setStandInsAside(d)
	}
	return nil
}

// decimalMark returns the mark of a column in which every value can be read both ways, as 1,234 can.
func (c *source) decimalMark(d *draft, o Options) (byte, error) {
	var mark byte
	switch {
	case o.Decimal != "":
		return o.Decimal[0], nil
	case len(d.marks) == 1:
		mark = d.marks[0]
	case c.Style.DecimalComma:
		mark = ','
	case c.ShowsThousands():
		mark = '.'
	default:
		return 0, fault.New(fault.Data, "in the numbers of %q, a comma may mark thousands or decimals", c.Name).
			WithHint(`Say which mark is for decimals with --decimal . or --decimal , (the option decimal in code).`)
	}
	d.note(c.Name, "no single value of %q shows which mark is for decimals and which for thousands; the rest of the data shows %q for decimals, and --decimal changes that",
		c.Name, []byte{mark})
	return mark, nil
}

func (c *source) chooseUseOfNumbers() {
	n := c.Numbers
	isWhole := c.Traits&profile.Fraction == 0 && n.Infinite() == 0
	mayBeTime := c.namedAs("time", "timestamp", "ts", "date", "datetime", "epoch", "at") && isWhole && c.Count >= 100
	hasFewLevels := c.Distinct > 2 && c.Distinct <= 24 && c.Count >= max(8*c.Distinct, 100) && n.Max()-n.Min() < float64(c.Distinct*5/4+1)
	c.kind = column.Int64
	switch {
	case c.Traits&profile.Long != 0:
		if c.Traits&profile.Unsigned != 0 {
			c.kind = column.Uint64
		}
		c.decide(asCategory, "integers too long for a float")
		if c.namedAs("time", "timestamp", "ts", "ns") {
			c.role = asNumber
		}
		if !isWhole {
			c.kind = column.String
		}
	case mayBeTime && n.Min() >= 3e8 && n.Max() < 4e9:
		c.kind = column.Timestamp
		c.unit = "s"
		c.decide(asDate, "seconds since 1970, by its name and range")
	case mayBeTime && n.Min() >= 3e11 && n.Max() < 4e12:
		c.kind = column.Timestamp
		c.unit = "ms"
		c.decide(asDate, "milliseconds since 1970, by its name and range")
	case isWhole && c.namedAs("id", "ids", "key", "code", "zip", "zipcode", "postcode", "tract", "category", "type"):
		c.decide(asCategory, "whole numbers, named as codes")
	case isWhole && hasFewLevels:
		c.decide(asLevel, "%d whole numbers, which may be amounts or codes", c.Distinct)
	case isWhole && c.isLabel && c.Distinct <= mostListed:
		c.decide(asNumber, "%s", c.describeRange())
	default:
		// A measure is a float even if its values are whole so far: that loses no digit, and takes the first fraction.
		c.kind = column.Float64
		if c.Traits&profile.NotSingle == 0 {
			c.kind = column.Float32
		}
		c.decide(asNumber, "%s", c.describeRange())
	}
}

func (c *source) describeRange() string {
	return fault.Sprintf("numbers from %s to %s", c.AppendValue(nil, c.Numbers.Min()), c.AppendValue(nil, c.Numbers.Max()))
}

// noteSerialDates points out numbers under a date's name that a spreadsheet would show as days from 1927 to 2119.
func (c *source) noteSerialDates(d *draft) {
	name := lower(c.Name)
	isNamedSo := c.namedAs("dob", "day", "birthday", "born", "at", "on", "timestamp")
	for _, word := range [...]string{"date", "datum", "fecha"} {
		isNamedSo = isNamedSo || strings.Contains(name, word)
	}
	if isNamedSo && c.Numbers.Min() >= 10_000 && c.Numbers.Max() <= 80_000 {
		const unixEpochAsSerial = 25_569
		first := literal.AppendTime(nil, (int64(c.Numbers.Min())-unixEpochAsSerial)*literal.MicrosPerDay)
		d.note(c.Name, "%q seems to hold a spreadsheet's serial dates, such as %d for %s, and is taken as plain numbers; format it as dates and save the file again",
			c.Name, int64(c.Numbers.Min()), first[:len("2024-01-31")])
	}
}

// isCounter reports whether whole numbers count the rows. Years, days and the like may have one row each, and yet mean something.
func (c *source) isCounter() bool {
	low := c.Numbers.Min()
	high := c.Numbers.Max()
	isMeasure := low >= 1500 && high <= 2200 ||
		c.namedAs("year", "years", "yr", "quarter", "month", "months", "week", "weeks", "day", "days", "date", "hour", "hours", "minute", "minutes", "time", "period", "age")
	return c.Type == profile.Number && c.Traits&profile.Fraction == 0 && high-low < float64(c.Count) && !isMeasure
}
