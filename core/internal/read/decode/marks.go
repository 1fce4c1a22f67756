package decode

// A file with semicolons may write 1,5 or 1.5, and so 1.234 may be a thousand times what it seems.
// Each row is judged by its own numbers, never by other rows, and a chunk ends where they disagree.

// decimalMark returns the mark that a row's numbers show, ',' or '.', or else 0.
func decimalMark(row []byte) byte {
	var shown, last byte
	commas := 0
	points := 0
	digits := 0 // This counts the digits since the last mark of the number that is being read.
	for i := 0; i <= len(row); i++ {
		var c byte
		if i < len(row) {
			c = row[i]
		}
		switch {
		case c-'0' <= 9:
			digits++
			continue
		case (c == ',' || c == '.') && digits > 0:
			commas += flag(c == ',')
			points += flag(c == '.')
			last = c
			digits = 0
			continue
		case digits == 0:
		case last == ',' && commas == 1 && (digits != 3 || points > 0):
			return ','
		case last == ',' && commas == 1 && shown == 0, last == '.' && points == 1:
			shown = last
		}
		commas = 0
		points = 0
		digits = 0
		last = 0
	}
	return shown
}

// agrees reports whether a row may join the chunk.
func (d *Decoder) agrees(row []byte) bool {
	t := &d.table
	if t.separator != ';' {
		return true
	}
	mark := decimalMark(row)
	if t.mark == 0 {
		t.mark = mark
		d.chunk.DecimalComma = mark == ','
	}
	return mark == 0 || mark == t.mark
}
