package infer

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/inside/base/column"
	"github.com/skewless/skewless/core/inside/base/hashtable"
	"github.com/skewless/skewless/core/inside/base/text"
	"github.com/skewless/skewless/core/inside/learn/accumulators"
	"github.com/skewless/skewless/core/inside/learn/profile"
	"github.com/skewless/skewless/core/inside/read/literal"
)

// role is what a column is good for. Those from asConstant on give x nothing.
type role int

const (
	asNumber role = iota
	asLevel       // a whole number with few values, which may be ordered or not
	asFlag
	asDate
	asCategory
	asSet
	asText
	asVector
	asConstant
	asID
	asSequence
	asUnusable
)

var roleNames = [...]string{"number", "level", "flag", "date", "category", "set", "text", "vector", "constant", "id", "sequence", "unusable"}

// mostListed is the most categories that get a slot each, or are listed in a rule.
const mostListed = 100

// source is a column, and what has been decided about it.
type source struct {
	*profile.Summary
	input   string // its name in the pipeline
	isLabel bool

	role, otherwise role // the second is for a constant or an id that has to serve
	why             string
	kind            column.Kind
	list, binary    bool
	separator, unit string
	categories      *accumulators.Counts
}

func (c *source) decide(r role, format string, args ...any) {
	c.role, c.why = r, fault.Sprintf(format, args...)
}

func (c *source) study(d *draft, o Options) error {
	c.list, c.categories = c.IsList(), c.Values()
	switch {
	case c.Traits&profile.Nested != 0 || c.Type == profile.Empty:
		c.decide(asUnusable, "has no value in any row")
		if c.Traits&profile.Nested != 0 {
			c.why = "holds objects, nested lists or a type that cannot be an input"
		}
		if c.isLabel {
			return fault.New(fault.Data, "the label %q %s", c.Name, c.why)
		}
		d.note(c.Name, "%q %s: it is left out", c.Name, c.why)
		return nil
	case c.Type == profile.Number:
		c.studyNumbers(d, o)
	case c.Type == profile.Bool:
		c.kind = column.Bool
		c.decide(asFlag, "true or false")
	case c.Type == profile.Time:
		c.kind = column.Timestamp
		c.decide(asDate, "dates from %s to %s", c.AppendValue(nil, c.Times.Min())[:10], c.AppendValue(nil, c.Times.Max())[:10])
	case c.isAmbiguousDate():
		c.Style.DateOrder = o.DateOrder
		c.kind = column.Timestamp
		if o.DateOrder == "" {
			return fault.New(fault.Data, "in the dates of %q, such as %q, the day or the month may come first", c.Name, c.commonest()).
				WithHint("Say which with --date-order dmy or mdy (the option dateOrder in code).")
		}
		c.decide(asDate, "dates, in the order given")
	default:
		c.studyText(d)
	}
	c.otherwise = c.role
	switch {
	case c.list && c.role != asSet && c.role != asSequence:
		c.studyList()
	case c.list:
	case c.Distinct == 1 && c.Absent() == 0 && c.Rows > 1:
		c.decide(asConstant, "one value")
	case c.isID():
		c.decide(asID, "%d distinct values in %d rows", c.Distinct, c.Rows)
	}
	return nil
}

func (c *source) studyNumbers(d *draft, o Options) {
	n := c.Numbers
	whole := c.Traits&profile.Fraction == 0 && n.Infinite() == 0
	if c.Traits&profile.AmbiguousComma != 0 && c.Traits&profile.Settled == 0 {
		if o.Decimal == "" {
			o.Decimal = string(rune(c.Style.Decimal))
			if len(d.marks) == 1 {
				o.Decimal = string(d.marks)
			}
			d.note(c.Name, `no value of %q shows which mark is for decimals and which for thousands; %q was taken for decimals, and --decimal changes that`, c.Name, o.Decimal)
		}
		if o.Decimal[0] != c.Style.Decimal {
			c.Style.Decimal = o.Decimal[0]
			c.kind = column.Float64
			c.Traits = c.Traits | reread
			c.decide(asNumber, "numbers, with the decimal mark %q", o.Decimal)
			return
		}
	}
	// A measure is a float64 even if its values are whole so far: that loses no digit, and takes the first fraction.
	c.kind = column.Int64
	switch timed := c.namedAs("time", "timestamp", "ts", "date", "datetime", "epoch", "at") && whole && c.Count >= 100; {
	case c.Traits&profile.Long != 0:
		if c.Traits&profile.Unsigned != 0 {
			c.kind = column.Uint64
		}
		c.decide(asCategory, "integers too long for a float")
		if c.namedAs("time", "timestamp", "ts", "ns") {
			c.role = asNumber
		}
		if !whole {
			c.kind = column.String
		}
	case timed && n.Min() >= 3e8 && n.Max() < 4e9:
		c.kind = column.Timestamp
		c.unit = "s"
		c.decide(asDate, "seconds since 1970, by its name and range")
	case timed && n.Min() >= 3e11 && n.Max() < 4e12:
		c.kind = column.Timestamp
		c.unit = "ms"
		c.decide(asDate, "milliseconds since 1970, by its name and range")
	case whole && c.namedAs("id", "ids", "key", "code", "zip", "zipcode", "postcode", "tract", "category", "type"):
		c.decide(asCategory, "whole numbers, named as codes")
	case whole && c.Distinct > 2 && c.Distinct <= 24 && c.Count >= max(8*c.Distinct, 100) && n.Max()-n.Min() < float64(c.Distinct*5/4+1):
		c.decide(asLevel, "%d whole numbers, which may be amounts or codes", c.Distinct)
	case whole && c.isLabel && c.Distinct <= mostListed:
		c.decide(asNumber, "%s", c.describeRange())
	default:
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

func (c *source) commonest() []byte {
	if top := c.Values().Top(1, 1).Values; top.Rows > 0 {
		return top.Bytes(0)
	}
	return nil
}

// reread marks a column whose statistics were gathered under another convention than its input's.
const reread profile.Traits = 1 << 31

func (c *source) isAmbiguousDate() bool {
	all := c.Traits&profile.AmbiguousDate != 0 && c.Traits&profile.Typed == 0
	c.Values().Each(func(value []byte, _ int64) {
		for _, order := range [...]string{"dmy", "mdy"} {
			if all {
				_, expected := literal.Time(value, literal.Style{DateOrder: order})
				all = expected == ""
			}
		}
	})
	return all
}

func (c *source) studyText(d *draft) {
	c.kind = column.String
	numbers := c.Numbers.Count()
	times := c.Times.Count()
	c.Values().Each(func(value []byte, _ int64) { c.binary = c.binary || !utf8.Valid(value) })
	switch {
	case c.binary:
		c.decide(asCategory, "bytes that are not UTF-8")
	case c.Traits&profile.LeadingZero != 0 && c.Words == c.Count:
		c.decide(asCategory, "codes, some with leading zeros")
	case !c.list && c.findBrackets():
	case !c.list && c.findSeparator():
		c.list = true
		c.decide(asSet, "lists of %d values, split at %q", c.categories.Distinct(), c.separator)
	case c.Distinct > 20 && 2*c.Words > 5*c.Count && 4*c.Distinct > min(c.Count, 4000):
		c.decide(asText, "free text")
	default:
		c.decide(asCategory, "text, most often %q", c.commonest())
	}
	if mostly := max(numbers, times); c.Traits&profile.LeadingZero == 0 && mostly < c.Count &&
		(10*mostly >= 8*c.Count || 10*mostly >= 3*c.Count && c.Distinct > 20) {
		d.note(c.Name, `%q is taken as text, because %d of its %d values are not like the rest%s; if they are gaps, list them under "missing" and change the type`,
			c.Name, c.Count-mostly, c.Count, c.oddValue())
	} else if c.role == asCategory && !c.binary {
		c.noteSpellings(d)
	}
}

// noteSpellings points out text that is likely meant otherwise: amounts with a unit, and one category spelled in two ways.
func (c *source) noteSpellings(d *draft) {
	var plain hashtable.Strings
	var firsts []string
	twins := ""
	decomposed := ""
	amounts := 0
	cleaner := text.NewCleaner(text.Unicode, text.Unicode, false)
	values := c.Values().Top(1, mostListed).Values
	for i := range values.Rows {
		value := string(values.Bytes(i))
		if _, notNumber := literal.Float([]byte(strings.Trim(value, "$€£¥% ")), c.Style); notNumber == "" && strings.ContainsAny(value, "$€£¥%") {
			amounts++
		}
		var folded []byte
		for _, r := range strings.Trim(value, " .") {
			if r == '’' {
				r = '\''
			} else if 0x300 <= r && r < 0x370 {
				decomposed = value
			}
			folded = utf8.AppendRune(folded, r)
		}
		if n, added := plain.Add(cleaner.Append(nil, folded)); added {
			firsts = append(firsts, value)
		} else if twins == "" {
			twins = fault.Sprintf("%q and %q", firsts[n], value)
		}
	}
	if 2*amounts > values.Rows {
		d.note(c.Name, "%q is taken as text, because its numbers have a unit, as in %q; save them without it", c.Name, c.commonest())
	} else if twins != "" {
		d.note(c.Name, "%q has both %s, which count as two values; the op clean_text can make them one", c.Name, twins)
	} else if decomposed != "" {
		d.note(c.Name, `%q has accents as separate characters, as in %q, which typed text does not match; the op clean_text can strip them`, c.Name, decomposed)
	}
}

// oddValue names the most frequent value that is neither a number nor a date.
func (c *source) oddValue() string {
	values := c.Values().Top(1, 0).Values
	for i := range values.Rows {
		_, notNumber := literal.Float(values.Bytes(i), c.Style)
		if _, notTime := literal.Time(values.Bytes(i), c.Style); notNumber != "" && notTime != "" {
			return fault.Sprintf(", such as %q", values.Bytes(i))
		}
	}
	return ""
}

// findBrackets takes text for lists if all of it is in brackets, as pandas and we write them in a cell.
func (c *source) findBrackets() bool {
	var items accumulators.Counts
	var sizes accumulators.Numbers
	all := true
	numeric := true
	whole := true
	c.Values().Each(func(value []byte, count int64) {
		size := uint64(0)
		all = all && literal.IsBracketed(value)
		literal.EachItem(value, "", func(start, end int) {
			size++
			if all && end > start {
				items.AddString(value[start:end], count)
				_, notNumber := literal.Float(value[start:end], literal.Style{})
				_, notWhole := literal.Int(value[start:end], literal.Style{})
				numeric = numeric && notNumber == "" && value[end] != '"' && value[end] != '\''
				whole = whole && notWhole == ""
			}
		})
		sizes.AddInteger(1, size, count)
	})
	if !all || items.Distinct() == 0 {
		return false
	}
	c.list = true
	c.separator = ","
	c.categories = &items
	switch {
	case numeric && sizes.Min() == sizes.Max() && sizes.Max() > 1:
		c.list = false
		c.kind = column.Float64
		c.Items = &sizes
		c.Traits = c.Traits | reread
		c.decide(asVector, "%d numbers in each row", int64(sizes.Max()))
	case numeric && !whole:
		c.kind = column.Float64
		c.decide(asSequence, "lists of varying length")
	case numeric:
		c.kind = column.Int64
		fallthrough
	default:
		c.decide(asSet, "lists of %d values", items.Distinct())
	}
	return true
}

func (c *source) findSeparator() bool {
	separator, parts := profile.FindSeparator(c.Values())
	if separator != "" {
		c.separator = separator
		c.categories = parts
	}
	return separator != ""
}

func (c *source) studyList() {
	switch fixed := c.Items.Min() == c.Items.Max() && c.Items.Count() == c.Rows-c.Absent(); {
	case c.Type == profile.Number && fixed && c.role <= asLevel:
		c.list = false
		c.decide(asVector, "%d numbers in each row", int64(c.Items.Max()))
	case c.Type == profile.Number && c.Traits&profile.Fraction == 0 && c.Numbers.Infinite() == 0 && c.Traits&reread == 0:
		if c.kind != column.Uint64 {
			c.kind = column.Int64
			c.unit = ""
		}
		fallthrough
	case c.kind == column.String:
		c.decide(asSet, "lists of %d values", c.Distinct)
	default:
		c.decide(asSequence, "lists of varying length")
	}
}

func (c *source) isID() bool {
	if c.Count < 20 || 100*c.Distinct < 95*c.Count {
		return false
	}
	counter := c.Type == profile.Number && c.Traits&profile.Fraction == 0 && c.Numbers.Max()-c.Numbers.Min() < float64(c.Count)
	return c.role == asCategory || counter && c.role == asNumber
}

// namedAs reports whether the last word of the column's name, in snake, camel or plain case, is one of these.
func (c *source) namedAs(words ...string) bool {
	name := profile.Trim(c.Name)
	start := len(name)
	for start > 0 && name[start-1]|0x20-'a' < 26 {
		start--
		if start > 0 && name[start]-'A' < 26 && name[start-1]-'a' < 26 {
			break
		}
	}
	return slices.Contains(words, lower(name[start:]))
}
