package batch

// RawJSON is the text of any JSON value. The empty string stands for no value.
//
//abi:type unknown
type RawJSON string

// String returns the text.
func (r RawJSON) String() string { return string(r) }

// MarshalJSON returns the text, or null if there is none.
func (r RawJSON) MarshalJSON() ([]byte, error) {
	if r == "" {
		return []byte("null"), nil
	}
	return []byte(r), nil
}

// UnmarshalJSON keeps a copy of the text.
func (r *RawJSON) UnmarshalJSON(text []byte) error {
	*r = RawJSON(text)
	return nil
}
