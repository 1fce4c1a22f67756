// Package text cleans and splits text as Python 3.12 does. It has Unicode tables of its own,
// as Go's follow the toolchain, and results must not. Bytes that are not UTF-8 are kept, and are of no class.
package text

import (
	"sync"
	"unicode/utf8"

	"github.com/skewless/skewless/core/internal/base/hashtable"
)

// The classes of a character.
const (
	word      = 1 << iota // Python's \w
	space                 // Python's \s
	cased                 // a sigma after it may be final
	ignorable             // it is passed over in deciding that
	digit                 // Python's \d
	lowers                // it has another form in lower case
	accented              // it has another form without accents
	uppers                // it has another form in upper case
)

// titled marks the few forms that start a word and are not the upper case. It is no class, as those fill a byte.
const titled = 0

// unicode is the tables, unpacked.
type unicode struct {
	classes []byte         // by slot
	changed hashtable.Ints // a character<<8 | the kind of form, numbered as forms
	forms   [][]byte
}

var (
	tables   unicode
	unpacked sync.Once
)

func loadTables() *unicode {
	unpacked.Do(func() {
		u := &tables
		u.classes = make([]byte, 0, slot(0xe0200-1)+1)
		for d := digits(classRuns); d != ""; {
			class := byte(d.next())
			for range d.next() {
				u.classes = append(u.classes, class)
			}
		}
		u.unpack(lowerSteps, lowers)
		u.unpack(upperSteps, uppers)
		u.unpack(titleSteps, titled)
		u.unpack(accentSteps, accented)
	})
	return &tables
}

// digits are numbers as generate.py packs them.
type digits string

func (d *digits) next() (n rune) {
	for shift := 0; ; shift += 5 {
		c := (*d)[0]
		*d = (*d)[1:]
		n |= rune(c&31) << shift
		if c < 64 {
			return n
		}
	}
}

func (u *unicode) unpack(d digits, class byte) {
	var places [18]rune
	var text []byte
	for r := rune(0); d != ""; {
		r += d.next()
		start := len(text)
		for i := range d.next() {
			step := d.next()
			places[i] += step>>1 ^ -(step & 1)
			text = utf8.AppendRune(text, places[i])
		}
		u.classes[slot(r)] |= class
		u.changed.Add(int64(r)<<8 | int64(class))
		u.forms = append(u.forms, text[start:])
	}
}

// slot skips the code points past plane 3 that have no class.
func slot(r rune) rune {
	if r < 0x32400 {
		return r
	} else if uint32(r-0xe0000) < 0x200 {
		return r - 0xe0000 + 0x32400
	}
	return 0
}

// first returns the character that starts s, its classes and its size.
func (u *unicode) first(s []byte) (r rune, class byte, size int) {
	r, size = utf8.DecodeRune(s)
	return r, u.classes[slot(r)], size
}

func (u *unicode) last(s []byte) (class byte, size int) {
	r, size := utf8.DecodeLastRune(s)
	return u.classes[slot(r)], size
}

func (u *unicode) form(r rune, class byte) []byte {
	return u.forms[u.changed.Find(int64(r)<<8|int64(class))]
}
