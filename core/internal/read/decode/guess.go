package decode

import (
	"slices"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/read/literal"
	"github.com/skewless/skewless/internal/raw"
)

// This file finds the separator and the header of a file in which no row names an input, and refuses a guess that is in doubt.

// byShape takes the separator that gives the most rows one width, and the first row that is no title. That row is nil if there is none.
func byShape(samples []sample, o *Options) (best *sample, h *header) {
	best = &samples[0]
	mostAlike := 0
	for i := range samples {
		s := &samples[i]
		width, alike := s.usualWidth()
		if width < 2 || alike < mostAlike {
			continue
		}
		row := s.rows[0]
		if o.HeaderLine == 0 && len(o.Columns) == 0 {
			row = s.belowTitles(width)
		}
		// A tie goes to the wider header, then to the separator that is rarer in text.
		if len(row.names) > 1 && (alike > mostAlike || len(row.names) >= len(h.names) && row.separator != '|') {
			best = s
			h = row
			mostAlike = alike
		}
	}
	if h == nil && len(best.rows) > 0 {
		h = best.rows[0]
	}
	return best, h
}

// usualWidth returns the number of cells that most rows have, and how many have it.
func (s *sample) usualWidth() (width, alike int) {
	for _, row := range s.rows {
		n := 0
		for _, other := range s.rows {
			n += flag(len(other.names) == len(row.names))
		}
		if n > alike || n == alike && width == 1 {
			width = len(row.names)
			alike = n
		}
	}
	return width, alike
}

// belowTitles returns the first row that fills most of the table's width, if there is a sign
// that the rows above it are titles and not a header. Otherwise it returns the first row.
func (s *sample) belowTitles(width int) *header {
	first := s.rows[0]
	for i, row := range s.rows {
		unnamed := len(row.names) - row.filled - flag(row.names[0] == "") // pandas leaves its index unnamed.
		if len(row.names) != width || unnamed*2 >= width {
			continue
		}
		if i == 0 || row.numbers > 0 || row.filled <= first.filled {
			break
		}
		isPaddedTitle := first.filled == 1 && len(first.names) == width && width > 2
		if row.afterBlank || isPaddedTitle || hasNumbers(s.rows[i+1:]) {
			return row
		}
		break
	}
	return first
}

func hasNumbers(rows []*header) bool {
	return slices.ContainsFunc(rows, func(row *header) bool { return row.numbers > 0 })
}

// checkSeparator refuses a file in which a rare separator splits the rows better than the one that h has.
func checkSeparator(data []byte, final bool, start, h *header, o *Options) (needsMore bool, err error) {
	mayHideColumns := len(h.names) == 1 || h.separator == '\t' // Text that is lined up with spaces may have a tab too.
	if !mayHideColumns || len(o.Columns) == len(h.names) {
		return false, nil
	}
	for _, s := range newSamples(start, rareSeparators) {
		for range headerSearch {
			if _, needsMore := s.extend(data, final, o); needsMore {
				return true, nil
			}
		}
		if !s.isTable(len(h.names)) {
			continue
		}
		found := fault.Quote(string(rune(s.last.separator)))
		option := found
		if s.last.separator == Spaces {
			found = "spaces"
			option = "spaces"
		}
		return false, fault.New(fault.Data, "the cells seem to be separated by %s", found).AtLine(s.rows[0].line).
			WithHint("If they are, say so with --separator %s (the option separator in code). If not, use --separator %q.", option, string(rune(h.separator)))
	}
	return false, nil
}

// isTable reports whether the rows have one width, which is more than the columns that were found without this separator.
func (s *sample) isTable(columns int) bool {
	width, alike := s.usualWidth()
	if width <= columns || alike < 2 {
		return false
	}
	first := s.rows[0]
	last := s.rows[len(s.rows)-1]
	isRegular := 5*alike >= 4*len(s.rows)
	if columns > 1 {
		return isRegular && 2*first.numbers > width
	}
	if isRegular && 2*last.numbers > width && s.last.separator == Spaces {
		return true
	}
	// The header may leave the first column unnamed. Where some cells have several words, numbers make up for fewer rows of one width.
	fitsHeader := len(first.names) == width || len(first.names) == width-1 && width > 2 && last.firstNumber == 1
	return fitsHeader && !isTime(last.names...) && (isRegular || 2*alike >= len(s.rows) && last.numbers > 0)
}

// isTime reports whether the words together are a date or a time.
func isTime(words ...string) bool {
	var text []byte
	for _, word := range words {
		text = append(text, ' ')
		text = append(text, word...)
	}
	_, expected := literal.Time(text, literal.Style{})
	return expected == "" || expected == literal.AmbiguousDate
}

func isTruth(word string) bool {
	return slices.Contains([]string{"true", "false", "True", "False", "TRUE", "FALSE"}, word)
}

// checkIsHeader refuses a row that is more like data than like the names of columns.
func (s *sample) checkIsHeader(h *header) error {
	place := h.firstNumber
	if place == 0 {
		place = firstLikeValues(h, s.rows[slices.Index(s.rows, h)+1:])
	}
	if place == 0 {
		return nil
	}
	return fault.New(fault.Data, "the file seems to have no header: column %d would be named %q", place, h.names[place-1]).AtLine(h.line).
		WithHint("Name its columns with --columns a,b,c, or give the header's line with --header-line (the options columns and headerLine in code).")
}

// firstLikeValues returns the place, from 1, of the first name that recurs in its own column or is a date or a truth value above others.
// It returns 0 unless a third of the names are such, and no name shows itself by standing above numbers.
func firstLikeValues(h *header, rows []*header) (place int) {
	likeValues := 0
	for j, name := range h.names {
		isLikeValue := false
		numbers := 0
		for _, row := range rows {
			// A row that equals a header of several names may be that header again.
			if len(row.names) != len(h.names) || len(h.names) > 1 && slices.Equal(row.names, h.names) {
				continue
			}
			value := row.names[j]
			numbers += flag(isNumber(raw.ViewBytes(value)))
			isLikeValue = isLikeValue || name != "" && value == name || isTime(name) && isTime(value) || isTruth(name) && isTruth(value)
		}
		if 2*numbers > len(rows) && literal.GapStrength(raw.ViewBytes(name)) == 0 {
			return 0
		}
		likeValues += flag(isLikeValue)
		if isLikeValue && place == 0 {
			place = j + 1
		}
	}
	if 3*likeValues < len(h.names) {
		return 0
	}
	return place
}
