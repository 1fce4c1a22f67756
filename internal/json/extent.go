package json

// source is a text that has been parsed.
type source struct {
	text  string
	large []extent // They are in the order in which they start.
}

// extent is where a large array or object is. Without it, finding what follows a
// vocabulary would read all of it again, once for each object that it is in.
type extent struct{ start, bytes, items int }

// largeBytes is the size from which an array or object has its extent recorded.
const largeBytes = 1 << 10

// extent returns the extent of the array or object that the value starts with, or nil if that is not large.
func (v Value) extent() *extent {
	if v.source == nil || v.raw[0] != '{' && v.raw[0] != '[' {
		return nil
	}
	start := v.Offset()
	large := v.source.large
	for len(large) > 0 {
		middle := len(large) / 2
		switch {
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
