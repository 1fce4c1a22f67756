package infer

import (
	"strings"
	"unicode/utf8"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/base/text"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/core/internal/learn/profile"
	"github.com/skewless/skewless/core/internal/read/literal"
)

// studyText decides what a column of text is.
func (c *source) studyText(d *draft) {
	c.kind = column.String
	c.categories = c.Values()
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
	mostly := max(numbers, times)
	areMany := 10*mostly >= 8*c.Count || 10*mostly >= 3*c.Count && c.Distinct > 20
	if c.Traits&profile.LeadingZero == 0 && mostly < c.Count && areMany {
		d.note(c.Name, `%q is taken as text, because %d of its %d values are not like the rest%s; if they are gaps, list them under "missing" and change the type`,
			c.Name, c.Count-mostly, c.Count, c.oddValue())
	} else if (c.role == asCategory || c.role == asSet) && !c.binary {
		c.noteSpellings(d)
	}
}

// noteSpellings points out text that is likely meant otherwise: amounts with a unit, and one category spelled in two ways.
func (c *source) noteSpellings(d *draft) {
	var plain hashtable.Strings
	var firsts []string
	twins := ""
	decomposed := ""
	unbroken := ""
	amounts := 0
	cleaner := text.NewCleaner(text.Unicode, text.Unicode, false)
	values := c.categories.Top(1, mostListed).Values
	for i := range values.Rows {
		value := string(values.Bytes(i))
		_, notNumber := literal.Float([]byte(strings.Trim(value, "$€£¥% ")), c.Style)
		if notNumber == "" && strings.ContainsAny(value, "$€£¥%") {
			amounts++
		}
		var folded []byte
		for _, r := range strings.Trim(value, " .") {
			switch {
			case r == '’':
				r = '\''
			case r == '\u00a0':
				r = ' '
				unbroken = value
			case 0x300 <= r && r < 0x370:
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
	switch {
	case 2*amounts > values.Rows:
		d.note(c.Name, "%q is taken as text, because its numbers have a unit, as in %q; save them without it", c.Name, c.commonest())
	case twins != "":
		d.note(c.Name, "%q has both %s, which count as two values; the op clean_text can make them one", c.Name, twins)
	case unbroken != "":
		d.note(c.Name, "%q has no-break spaces, as in %q, which typed text does not match", c.Name, unbroken)
	case decomposed != "":
		d.note(c.Name, `%q has accents as separate characters, as in %q, which typed text does not match; the op clean_text can strip them`, c.Name, decomposed)
	}
}

// oddValue names the most frequent value that is neither a number nor a date.
func (c *source) oddValue() string {
	values := c.Values().Top(1, 0).Values
	for i := range values.Rows {
		_, notNumber := literal.Float(values.Bytes(i), c.Style)
		_, notTime := literal.Time(values.Bytes(i), c.Style)
		if notNumber != "" && notTime != "" {
			return fault.Sprintf(", such as %q%s", values.Bytes(i), c.placeOf(string(values.Bytes(i))))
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
		c.Traits |= reread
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
