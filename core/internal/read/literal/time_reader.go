package literal

// reader steps through a date. It carries on after a failure, which is checked once at the end.
type reader struct {
	text   []byte
	at     int
	failed bool
}

func (r *reader) require(ok bool) { r.failed = r.failed || !ok }

func (r *reader) peek() byte {
	if r.at < len(r.text) {
		return r.text[r.at]
	}
	return 0
}

func (r *reader) skip(c byte) bool {
	found := r.peek() == c
	r.at += int(flag(found))
	return found
}

// spaces also skips the narrow space that locales put before AM and PM.
func (r *reader) spaces() bool {
	start := r.at
	for r.skip(' ') || r.peek() == narrowNoBreakSpace[0] && r.word(narrowNoBreakSpace) {
		continue
	}
	return r.at > start
}

// gap skips what stands between the parts of a date.
func (r *reader) gap() bool {
	marked := r.skip('-') || r.skip('/') || r.skip('.') || r.skip(',')
	return r.spaces() || marked
}

// ordinal skips the ending of a day such as "31st".
func (r *reader) ordinal() {
	if !isLetter(r.peek()) {
		return
	}
	for _, ending := range [...]string{"st", "nd", "rd", "th"} {
		if r.word(ending) {
			return
		}
	}
}

// number reads from the fewest to the most digits.
//
//go:noinline
func (r *reader) number(fewest, most int) int {
	n := 0
	start := r.at
	for r.at-start < most && isDigit(r.peek()) {
		n = n*10 + int(r.text[r.at]-'0')
		r.at++
	}
	r.require(r.at-start >= fewest)
	return n
}

// word skips a word in any letter case, and reports whether it was there.
func (r *reader) word(word string) bool {
	if len(r.text)-r.at < len(word) || !isWord(r.text[r.at:r.at+len(word)], word) {
		return false
	}
	r.at += len(word)
	return true
}

// name reads one of names, or three or more of its first letters, and returns its number from 1.
func (r *reader) name(names []string) int {
	size := 0
	for r.at+size < len(r.text) && isLetter(r.text[r.at+size]) {
		size++
	}
	if size < 3 {
		return 0
	}
	for i, name := range names {
		if size <= len(name) && r.word(name[:size]) {
			return i + 1
		}
	}
	return 0
}
