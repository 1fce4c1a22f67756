package text

import "unicode/utf8"

// Set is a set of characters. It is immutable.
type Set struct {
	ascii   [utf8.RuneSelf]bool
	ranges  []rune // the first and the last of each, in turn
	classes byte
	negated bool
}

// Spaces is white space, as Python's str.strip has it.
var Spaces = &Set{
	ascii:   [utf8.RuneSelf]bool{'\t': true, '\n': true, '\v': true, '\f': true, '\r': true, 0x1c: true, 0x1d: true, 0x1e: true, 0x1f: true, ' ': true},
	classes: space,
}

// SetOf returns the set of the characters in a text.
func SetOf(characters string) *Set {
	s := &Set{}
	for _, r := range characters {
		s.ranges = append(s.ranges, r, r)
	}
	return s.tabulate()
}

// ParseSet reads characters, ranges such as a-z, and the classes \d, \s and \w. A first ^ means all
// other characters, and a backslash makes the next sign stand for itself. It returns nil if the text is malformed.
func ParseSet(text string) *Set {
	s := &Set{}
	rest := []rune(text)
	if len(rest) > 0 && rest[0] == '^' {
		s.negated = true
		rest = rest[1:]
	}
	mayStartRange := false
	for i := 0; i < len(rest); i++ {
		endsRange := mayStartRange && rest[i] == '-' && i+1 < len(rest)
		if endsRange {
			i++
		}
		class := byte(0)
		if rest[i] == '\\' {
			i++
			if i == len(rest) {
				return nil
			}
			class = classOfEscape(rest[i])
			if class == 0 && rest[i]|0x20 >= 'a' && rest[i]|0x20 <= 'z' {
				return nil
			}
		}
		switch last := len(s.ranges) - 1; {
		case endsRange && (class != 0 || rest[i] < s.ranges[last]):
			return nil
		case endsRange:
			s.ranges[last] = rest[i]
		case class != 0:
			s.classes |= class
		default:
			s.ranges = append(s.ranges, rest[i], rest[i])
		}
		mayStartRange = !endsRange && class == 0
	}
	return s.tabulate()
}

func classOfEscape(letter rune) byte {
	switch letter {
	case 'd':
		return digit
	case 's':
		return space
	case 'w':
		return word
	}
	return 0
}

func (s *Set) tabulate() *Set {
	for r := range s.ascii {
		s.ascii[r] = s.has(rune(r))
	}
	return s
}

func (s *Set) has(r rune) bool {
	found := s.classes != 0 && loadTables().classes[slot(r)]&s.classes != 0
	for i := 0; i < len(s.ranges) && !found; i += 2 {
		found = s.ranges[i] <= r && r <= s.ranges[i+1]
	}
	return found != s.negated
}

// Prefix returns the length of the start of text whose characters are all in the set or, if not member, all outside it.
func (s *Set) Prefix(text []byte, member bool) int {
	at := 0
	for at < len(text) {
		if text[at] < utf8.RuneSelf {
			if s.ascii[text[at]] != member {
				break
			}
			at++
			continue
		}
		r, size := utf8.DecodeRune(text[at:])
		if s.has(r) != member {
			break
		}
		at += size
	}
	return at
}

// Suffix returns the length of the end of text whose characters are all in the set.
func (s *Set) Suffix(text []byte) int {
	end := len(text)
	for end > 0 {
		if text[end-1] < utf8.RuneSelf {
			if !s.ascii[text[end-1]] {
				break
			}
			end--
			continue
		}
		r, size := utf8.DecodeLastRune(text[:end])
		if !s.has(r) {
			break
		}
		end -= size
	}
	return len(text) - end
}

// HasASCII reports whether a byte is an ASCII character of the set.
func (s *Set) HasASCII(b byte) bool { return b < utf8.RuneSelf && s.ascii[b] }

// Trim returns the bounds of s without the white space at its ends.
func Trim(s []byte) (start, end int) {
	start = Spaces.Prefix(s, true)
	return start, len(s) - Spaces.Suffix(s[start:])
}
