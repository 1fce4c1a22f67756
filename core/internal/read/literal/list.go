package literal

// EachItem visits the places of a list's values in text. A list in brackets, as JSON, Python and NumPy
// write one, needs no separator. Other text is divided by the separator, or is one value if that is empty.
// It reports false, and visits nothing, for a list in brackets with an escape, which no place can stand for.
func EachItem(text []byte, separator string, visit func(start, end int)) bool {
	if IsBracketed(text) {
		for _, c := range text {
			if c == '\\' {
				return false
			}
		}
		return eachBracketed(text, visit)
	}
	if separator == "" {
		visit(0, len(text))
		return true
	}
	start := 0
	for at := 0; at+len(separator) <= len(text); at++ {
		if text[at] == separator[0] && string(text[at:at+len(separator)]) == separator {
			visit(start, at)
			start = at + len(separator)
			at = start - 1
		}
	}
	visit(start, len(text))
	return true
}

// IsBracketed reports whether text is a list in brackets of quoted texts, numbers and nulls. "[UNK]" is none.
func IsBracketed(text []byte) bool {
	return len(text) >= 2 && text[0] == '[' && text[len(text)-1] == ']' && eachBracketed(text, func(int, int) {})
}

// eachBracketed visits the items between the first byte of text and the last, and reports whether they are all well formed.
func eachBracketed(text []byte, visit func(start, end int)) bool {
	last := len(text) - 1
	for at := 1; at < last; at++ {
		start := at
		first := text[at]
		switch {
		case first == ',' || first <= ' ':
			continue
		case first == '"' || first == '\'':
			at++
			for at < last && text[at] != first {
				if text[at] == '\\' {
					at++
				}
				at++
			}
			if at >= last {
				return false
			}
			visit(start+1, at)
		default:
			for at < last && text[at] != ',' && text[at] > ' ' {
				at++
			}
			word := text[start:at]
			if string(word) == "null" || string(word) == "None" {
				start = at // A null is visited as empty text.
			} else if !isBareItem(word) {
				return false
			}
			visit(start, at)
		}
	}
	return true
}

// isBareItem reports whether a word is a number, true or false. The short spellings of a bool, such as "y", need quotes.
func isBareItem(word []byte) bool {
	if _, expected := Float(word, Style{}); expected == "" {
		return true
	}
	_, expected := Bool(word)
	return expected == "" && len(word) >= len("true")
}
