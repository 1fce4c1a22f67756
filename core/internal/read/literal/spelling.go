package literal

// appendPlain respells an unsigned number as digits[.digits][e[sign]digits].
func appendPlain(dst, text []byte, s Style, kind string) (plain []byte, expected string) {
	lead := countDigits(text)
	dst = append(dst, text[:lead]...)
	rest := text[lead:]
	group := ""
	if 1 <= lead && lead <= 3 && text[0] != '0' {
		group, expected = groupMark(rest, s)
		if expected != "" {
			return nil, expected
		}
	}
	for group != "" && startsGroup(rest, group) {
		dst = append(dst, rest[len(group):len(group)+3]...)
		rest = rest[len(group)+3:]
	}
	digits := len(dst)
	var mark byte
	if startsFraction(rest) && (group == "" || rest[0] != group[0]) {
		n := countDigits(rest[1:])
		mark = rest[0]
		digits += n
		dst = append(dst, '.')
		dst = append(dst, rest[1:1+n]...)
		rest = rest[1+n:]
	}
	if len(rest) > 1 && rest[0]|lowerCase == 'e' {
		exponent, _ := cutSign(rest[1:])
		if len(exponent) > 0 && countDigits(exponent) == len(exponent) {
			dst = append(dst, rest...)
			rest = nil
		}
	}
	switch {
	case digits == 0 || len(rest) > 0:
		return nil, kind + advice(text)
	case s.Decimal != 0 && mark != 0 && mark != s.Decimal:
		return nil, kind + ` with the input's "decimal" mark, "` + string(rune(s.Decimal)) + `"`
	}
	return dst, ""
}

// groupMark returns the mark between thousands that starts rest, if one does.
func groupMark(rest []byte, s Style) (mark, expected string) {
	for _, mark := range [...]string{",", ".", "'", noBreakSpace, narrowNoBreakSpace} {
		if !startsGroup(rest, mark) || mark[0] == s.Decimal {
			continue
		}
		after := rest[len(mark)+3:]
		mayBeDecimal := (mark == "," || mark == ".") && s.Decimal == 0
		hasLaterMark := len(after) > 0 && (after[0] == ',' || after[0] == '.')
		switch {
		case !mayBeDecimal || hasLaterMark:
			return mark, ""
		case len(after) == 0 && (mark == ".") == s.DecimalComma:
			return "", AmbiguousNumber
		}
	}
	return "", ""
}

// startsFraction reports whether text starts with a decimal mark. A point may end a number, as in "1.", but a comma may not.
func startsFraction(text []byte) bool {
	return len(text) > 0 && (text[0] == '.' || text[0] == ',' && countDigits(text[1:]) > 0)
}

// startsGroup reports whether text starts with a mark and exactly three digits.
func startsGroup(text []byte, mark string) bool {
	return len(text) > len(mark) && string(text[:len(mark)]) == mark && countDigits(text[len(mark):]) == 3
}

func cutSign(text []byte) (rest []byte, sign int) {
	switch {
	case len(text) > 0 && text[0] == '-':
		return text[1:], -1
	case len(text) > 0 && text[0] == '+':
		return text[1:], 1
	}
	return text, 1
}
