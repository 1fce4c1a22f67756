package text

import (
	"strings"
	"unicode/utf8"
	"unsafe"
)

// Mode says which characters a step of cleaning applies to.
type Mode int

// The modes. Stripping accents in ASCII mode also drops all that is left outside ASCII.
const (
	Off Mode = iota
	ASCII
	Unicode
)

// Cleaner lowers case, then strips accents, then strips ASCII punctuation.
type Cleaner struct {
	*unicode
	lower, accents Mode
	bytes          [256]uint16 // what each becomes, plus kept or decoded

	keepsASCII bool
	caseBits   uint64 // the top bit of each byte, if case is lowered
}

const kept, decoded = 1 << 8, 1 << 9

// NewCleaner returns a cleaner that takes the steps asked for.
func NewCleaner(lower, accents Mode, punctuation bool) *Cleaner {
	c := &Cleaner{lower: lower, accents: accents, keepsASCII: !punctuation}
	if lower != Off {
		c.caseBits = 0x8080808080808080
	}
	if lower == Unicode || accents != Off {
		c.unicode = loadTables()
	}
	for b := range uint16(256) {
		switch {
		case b >= utf8.RuneSelf && c.unicode != nil:
			c.bytes[b] = decoded
		case b-'A' < 26 && lower != Off:
			c.bytes[b] = kept | b | 0x20
		case !punctuation || strings.IndexByte("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", byte(b)) < 0:
			c.bytes[b] = kept | b
		}
	}
	return c
}

// Append adds the cleaned form of s to dst.
func (c *Cleaner) Append(dst, s []byte) []byte {
	for i := 0; i < len(s); {
		end := len(dst)
		if cap(dst)-end < len(s)-i {
			dst = append(dst, s[i:]...)
		}
		for dst = dst[:cap(dst)]; c.keepsASCII && len(s) >= 8 && i < len(s); {
			// The last word may overlap the one before. Lowering it again changes nothing.
			const ones = 0x0101010101010101
			back := max(i+8-len(s), 0)
			word := *(*uint64)(unsafe.Pointer(&s[i-back]))
			if word&(0x80*ones) != 0 {
				break
			}
			capitals := (word + (0x80-'A')*ones) &^ (word + (0x7f-'Z')*ones) & c.caseBits
			*(*uint64)(unsafe.Pointer(&dst[end-back])) = word | capitals>>2
			i = i + 8 - back
			end = end + 8 - back
		}
		for ; i < len(s); i++ {
			to := c.bytes[s[i]]
			if to >= decoded {
				break
			}
			dst[end] = byte(to)
			end += int(to >> 8)
		}
		dst = dst[:end]
		if i == len(s) {
			break
		}
		r, class, size := c.first(s[i:])
		form := s[i : i+size]
		if c.lower == Unicode && class&lowers != 0 {
			form = c.lowered(r, s[:i], s[i+size:])
		}
		i += size
		if c.accents == Off && c.bytes[form[0]] == decoded {
			dst = append(dst, form...)
		} else {
			dst = c.appendStripped(dst, form)
		}
	}
	return dst
}

var finalSigma = []byte("ς")

// lowered returns the lower case of a character that has one, between two parts of a text.
func (u *unicode) lowered(r rune, before, after []byte) []byte {
	if r == 'Σ' && u.endsWord(before, after) {
		return finalSigma
	}
	return u.form(r, lowers)
}

// endsWord reports whether a cased letter comes before a place and none after it.
func (u *unicode) endsWord(before, after []byte) bool {
	previous := byte(ignorable)
	next := byte(ignorable)
	size := 0
	for ; previous&ignorable != 0; before = before[:len(before)-size] {
		previous, size = u.last(before)
	}
	for ; next&ignorable != 0; after = after[size:] {
		_, next, size = u.first(after)
	}
	return previous&cased != 0 && next&cased == 0
}

// appendStripped adds s in the normal form NFKD, less combining marks, if accents are stripped.
func (c *Cleaner) appendStripped(dst, s []byte) []byte {
	for len(s) > 0 {
		r, class, size := c.first(s)
		form := s[:size]
		s = s[size:]
		if syllable := r - '가'; uint32(syllable) <= '힣'-'가' && c.accents == Unicode {
			dst = utf8.AppendRune(utf8.AppendRune(dst, 0x1100+syllable/588), 0x1161+syllable%588/28)
			if syllable%28 > 0 {
				dst = utf8.AppendRune(dst, 0x11a7+syllable%28)
			}
			continue
		}
		if class&accented != 0 && c.accents != Off {
			form = c.form(r, accented)
		}
		for _, b := range form {
			if to := c.bytes[b]; to >= kept && (to < decoded || c.accents != ASCII) {
				dst = append(dst, b)
			}
		}
	}
	return dst
}

// AppendCollapsed adds s to dst with one space for each run of two or more white space characters.
func AppendCollapsed(dst, s []byte) []byte {
	u := loadTables()
	for run := -1; len(s) > 0; { // run is where in dst the white space began
		_, class, size := u.first(s)
		switch {
		case class&space == 0:
			dst = append(dst, s[:size]...)
			run = -1
		case run < 0:
			run = len(dst)
			dst = append(dst, s[:size]...)
		default:
			dst = append(dst[:run], ' ')
		}
		s = s[size:]
	}
	return dst
}
