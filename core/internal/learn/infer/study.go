package infer

import (
	"slices"
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/core/internal/learn/profile"
	"github.com/skewless/skewless/core/internal/read/literal"
)

// role is what a column is good for. Those from asConstant on give x nothing.
type role int

const (
	asNumber role = iota
	asLevel       // It is a whole number with few values, which may be ordered or not.
	asFlag
	asDate
	asCategory
	asSet
	asText
	asVector
	asAmounts // It is a number or a flag in each element of a list.
	asConstant
	asID
	asSequence
	asUnusable
)

var roleNames = [...]string{"number", "level", "flag", "date", "category", "set", "text", "vector", "amounts", "constant", "id", "sequence", "unusable"}

// mostListed is the most categories that get a slot each, or are listed in a rule.
const mostListed = 100

// source is a column, and what has been decided about it.
type source struct {
	*profile.Summary
	input   string // This is its name in the pipeline.
	isLabel bool

	role            role
	otherwise       role // This is the role that a constant or an id takes if the matrix x would have nothing else.
	why             string
	kind            column.Kind
	list, binary    bool
	separator, unit string
	categories      *accumulators.Counts // In a column of text, it counts the values or the items of the lists.
	standIns        []float64            // These numbers stand for gaps.
}

func (c *source) decide(r role, format string, args ...any) {
	c.role = r
	c.why = fault.Sprintf(format, args...)
}

// study decides the column's role, and the type of its input.
func (c *source) study(d *draft, o Options) error {
	c.list = c.IsList() || c.isOfElements()
	if why := c.whyUnusable(); why != "" {
		c.decide(asUnusable, "%s", why)
		if c.isLabel {
			return fault.New(fault.Data, "the label %q %s", c.Name, why)
		}
		d.note(c.Name, "%q %s: it is left out", c.Name, why)
		return nil
	}
	switch {
	case c.Type == profile.Number:
		if err := c.studyNumbers(d, o); err != nil {
			return err
		}
	case c.Type == profile.Bool:
		c.kind = column.Bool
		c.decide(asFlag, "true or false")
	case c.Type == profile.Time:
		c.kind = column.Timestamp
		c.decide(asDate, "dates from %s to %s", c.AppendValue(nil, c.Times.Min())[:10], c.AppendValue(nil, c.Times.Max())[:10])
		if c.Style.DateOrder != "" {
			c.why += ", written in the order " + c.Style.DateOrder
		}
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

// whyUnusable returns the reason why a column can be no input, or "".
func (c *source) whyUnusable() string {
	switch {
	case c.Traits&profile.Nested != 0:
		return "holds objects among other values, nested lists or a type that cannot be an input"
	case c.Type == profile.Empty:
		return "has no value in any row"
	case !c.isLabel && (strings.HasPrefix(c.Name, "__index_level_") || strings.HasPrefix(c.Name, "Unnamed: 0") && c.Type == profile.Number):
		return "is the index of a pandas frame, which can give the order of the rows away"
	}
	return ""
}

func (c *source) commonest() []byte {
	if top := c.Values().Top(1, 1).Values; top.Rows > 0 {
		return top.Bytes(0)
	}
	return nil
}

// reread marks a column whose statistics were gathered under another convention than its input's.
const reread profile.Traits = 1 << 31

// isAmbiguousDate reports whether every value is a date with the day first, and also with the month first.
func (c *source) isAmbiguousDate() bool {
	if c.Traits&profile.AmbiguousDate == 0 || c.Traits&profile.Typed != 0 {
		return false
	}
	all := true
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

func (c *source) studyList() {
	hasOneLength := c.Items.Min() == c.Items.Max() && c.Items.Count() == c.Rows-c.Absent()
	switch {
	case c.isOfElements() && c.role <= asFlag:
		c.decide(asAmounts, "%s, in each element of a list", c.why)
	case c.Type == profile.Number && hasOneLength && c.role <= asLevel:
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
	return c.role == asCategory || c.role == asNumber && c.isCounter()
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
