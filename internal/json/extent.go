package json

// source is a text that has been parsed.
type source struct {
	text  string
	large []extent // in the order that they start
}

// extent is where a large array or object is. Without it, finding what follows a
// vocabulary would read all of it again, once for each object that it is in.
type extent struct{ start, bytes, items int }

const largeBytes = 1 << 10

// extent returns that of the array or object that the value starts with, or nil.
func (v Value) extent() *extent {
	if v.source == nil || v.raw[0]|0x20 != '{' { // in ASCII the two opening brackets differ in that bit
		return nil
	}
	for large, start := v.source.large, v.Offset(); len(large) > 0; {
		switch middle := len(large) / 2; {
		case large[middle].start == start:
			return &large[middle]
		case large[middle].start < start:
			large = large[middle+1:]
		default:
			large = large[:middle]
		}
	}
	return nil
}
