package text

import (
	"unicode/utf8"

	"github.com/skewless/skewless/internal/raw"
)

// Case is a way to write letters.
type Case int

// The cases, as Python's methods lower, upper and title give them.
const (
	Lower Case = iota
	Upper
	Title
)

// Append adds s to dst in this case.
func (to Case) Append(dst, s []byte) []byte {
	u := loadTables()
	inWord := false
	for i := 0; i < len(s); {
		r, class, size := u.first(s[i:])
		form := s[i : i+size]
		switch {
		case to == Lower || to == Title && inWord:
			if class&lowers != 0 {
				form = u.lowered(r, s[:i], s[i+size:])
			}
		case to == Title && u.changed.Find(int64(r)<<8|titled) >= 0:
			form = u.form(r, titled)
		case class&uppers != 0:
			form = u.form(r, uppers)
		}
		dst = append(dst, form...)
		inWord = class&cased != 0
		i += size
	}
	return dst
}

// LowerRune returns a letter's small form, with no regard to its neighbours. Of a form that has several characters it takes the first.
func LowerRune(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	if r < utf8.RuneSelf {
		return r
	}
	lowered, _ := utf8.DecodeRune(Lower.Append(nil, utf8.AppendRune(nil, r)))
	return lowered
}

// ConvertASCII puts whole words of eight bytes in lower or upper case, in place.
// It reports whether they were all ASCII; if not, they are left in no useful state.
func (to Case) ConvertASCII(text []byte) bool {
	const ones = 0x0101010101010101
	first := uint64('A')
	if to == Upper {
		first = 'a'
	}
	// Adding these sets a byte's top bit if it is at least the first letter, or is past the last.
	fromFirst := (0x80 - first) * ones
	pastLast := (0x80 - first - 26) * ones
	var seen uint64
	words := raw.Cast[uint64](text)
	for i, word := range words {
		seen |= word
		letters := (word + fromFirst) &^ (word + pastLast) & (0x80 * ones)
		words[i] = word ^ letters>>2
	}
	return seen&(0x80*ones) == 0
}
