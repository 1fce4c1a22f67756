package profile

import (
	"github.com/skewless/skewless/core/internal/read/literal"
	"github.com/skewless/skewless/internal/raw"
)

// Traits is a set of things that are true of at least one value of a column.
type Traits uint32

// The traits of values. Their order is part of the format of saved statistics.
const (
	Typed       Traits = 1 << iota // It did not come as text.
	Nested                         // It is an object, a list of lists, or of a type that skewless does not take.
	Fraction                       // It is a number that is not whole.
	Long                           // It is an integer that a float64 may round.
	Unsigned                       // It is an integer above the range of int64.
	Single                         // It is a float32.
	NotSingle                      // It is a number given in any other way.
	LeadingZero                    // It is digits that are not meant as a number, such as 007.
	TimeOfDay                      // It is a time that is not midnight.
	SpelledOut                     // It is a boolean that is more than an initial.

	AmbiguousComma // It is like 1,234, or like 1.234 in a file of decimal commas.
	AmbiguousDate  // It is like 1/2/2024.

	decimalCommaFile // It is in a row that has decimal commas.
	grouped          // It is a number that needs its decimal mark stated.
	notPoint         // It is a number that a decimal point does not explain.
	notComma         // It is a number that a decimal comma does not explain.
	notDayFirst      // It is a date such as 1/31/2024.
	notMonthFirst    // It is a date such as 31/1/2024.

	Followed   // It is an object whose values are in columns of their own.
	Unfollowed // It is a list of lists, or an object with values that there was no room for.
	Inside     // It was found inside an object.
)

// Settled holds the traits that show which mark is a column's decimal one.
const Settled = notPoint | notComma

// style returns the conventions that the traits call for. Where no value settles
// the decimal mark, it is the file's.
func (t Traits) style() literal.Style {
	s := literal.Style{DecimalComma: t&decimalCommaFile != 0}
	switch {
	case t&(AmbiguousComma|grouped) == 0:
	case t&Settled != 0:
		s.Decimal = t.shownMark()
	case s.DecimalComma:
		s.Decimal = ','
	default:
		s.Decimal = '.'
	}
	switch t & (notDayFirst | notMonthFirst) {
	case notDayFirst:
		s.DateOrder = "mdy"
	case notMonthFirst:
		s.DateOrder = "dmy"
	}
	return s
}

func (t Traits) shownMark() byte {
	switch t & Settled {
	case notPoint:
		return ','
	case notComma:
		return '.'
	}
	return 0
}

// DecimalMark returns the one mark that a column's text shows to be for decimals, or 0.
func (t Traits) DecimalMark() byte {
	if t&Typed != 0 {
		return 0
	}
	return t.shownMark()
}

// pointIsPlain reports whether a number with one point can teach nothing more about conventions.
func (t Traits) pointIsPlain() bool {
	return t&notComma != 0 && (t&decimalCommaFile == 0 || t&AmbiguousComma != 0)
}

// shape counts the characters of a value that hint at what it is.
type shape struct{ digits, points, commas, dashes, spaces, runes int }

func shapeOf(text []byte) (s shape) {
	for _, c := range text {
		s.digits += count(c-'0' <= 9)
		s.runes += count(c&0xc0 != 0x80)
		if c < '0' {
			s.points += count(c == '.')
			s.commas += count(c == ',')
			s.dashes += count(c == '-' || c == '/')
			s.spaces += count(c == ' ')
		}
	}
	return s
}

// count returns 1 for true and 0 for false.
func count(ok bool) (n int) {
	if ok {
		n = 1
	}
	return n
}

func (s shape) mayBeDate() bool {
	return s.digits >= 3 && s.runes < 100 && (s.points > 1 || s.dashes+s.spaces >= 2 || s.digits >= 12 && s.points == 0)
}

func (f *facts) note(trait Traits, ok bool) {
	if ok {
		f.traits |= trait
	}
}

// noteConventions notes what a value shows about the decimal mark and the order of dates.
func (f *facts) noteConventions(text []byte, s shape) {
	if s.commas > 0 || s.points > 1 || s.points == 1 && !f.traits.pointIsPlain() {
		_, point := literal.Float(text, literal.Style{Decimal: '.'})
		_, comma := literal.Float(text, literal.Style{Decimal: ','})
		if point == "" || comma == "" {
			_, unstated := literal.Float(text, literal.Style{DecimalComma: f.traits&decimalCommaFile != 0})
			f.note(AmbiguousComma, unstated == literal.AmbiguousNumber)
			// Which marks a file shows can differ from one batch of it to the next.
			_, elsewhere := literal.Float(text, literal.Style{})
			f.note(grouped, s.commas+s.points > 1 || elsewhere == literal.AmbiguousNumber)
			f.note(notPoint, point != "")
			f.note(notComma, comma != "")
		}
	}
	if s.mayBeDate() && (text[0]-'0' > 9 || text[2]-'0' > 9 || text[1]-'0' > 9) {
		_, dayFirst := literal.Time(text, literal.Style{DateOrder: "dmy"})
		_, monthFirst := literal.Time(text, literal.Style{DateOrder: "mdy"})
		_, unstated := literal.Time(text, literal.Style{})
		f.note(AmbiguousDate, unstated == literal.AmbiguousDate)
		f.note(notDayFirst, dayFirst != "" && monthFirst == "")
		f.note(notMonthFirst, dayFirst == "" && monthFirst != "")
	}
}

// Trim is [literal.Trim] for a string.
func Trim(text string) string { return raw.View(literal.Trim(raw.ViewBytes(text))) }

func tokenStrength(text string) int { return literal.GapStrength(raw.ViewBytes(text)) }

func isCertainGap(text []byte) bool { return literal.GapStrength(text) == 2 }

// ShowsThousands reports whether a column has both 5 and 1,250. If the comma were a decimal
// one, whatever wrote the first without zeros at its end would have written 1,25.
func (s *Summary) ShowsThousands() bool {
	hasBare := false
	hasFinalZero := false
	s.column.text.Each(func(value []byte, _ int64) {
		marks := shapeOf(value)
		hasBare = hasBare || marks.digits > 0 && marks.commas+marks.points == 0
		hasFinalZero = hasFinalZero || marks.commas == 1 && value[len(value)-1] == '0'
	})
	return hasBare && hasFinalZero
}
