package batch

// WithSpaces returns one column of a CSV chunk in which each cell that has no quotes has got back the spaces around it.
// The result uses the memory of scratch.
func (c Cells) WithSpaces(separator byte, scratch *Cells) Cells {
	scratch.Tags = append(scratch.Tags[:0], c.Tags...)
	scratch.Bits = append(scratch.Bits[:0], c.Bits...)
	c.Tags = scratch.Tags
	c.Bits = scratch.Bits
	for i := range c.Tags {
		c.widen(i, separator)
	}
	return c
}

// WithBlanksAsText returns one column of a CSV chunk in which each blank cell is empty text.
// The result uses the memory of scratch.
func (c Cells) WithBlanksAsText(scratch *Cells) Cells {
	scratch.Tags = append(scratch.Tags[:0], c.Tags...)
	c.Tags = scratch.Tags
	for i, tag := range c.Tags {
		if tag == Absent {
			c.Tags[i] = Field
		}
	}
	return c
}

// widen extends a cell over the spaces and tabs that the decoder left out of its span. An absent cell has an
// empty span at its place in the row, or at 0 if the row has no place for it. Separators that are not ASCII stand for runs of spaces.
func (c *Cells) widen(i int, separator byte) {
	start, end := c.At(i).Range()
	isQuoted := start > 0 && c.Text[start-1] == '"'
	if end == 0 || isQuoted || separator >= 0x80 {
		return
	}
	isPadding := func(b byte) bool { return (b == ' ' || b == '\t') && b != separator }
	for start > 0 && isPadding(c.Text[start-1]) {
		start--
	}
	for end < len(c.Text) && isPadding(c.Text[end]) {
		end++
	}
	if start < end {
		c.Tags[i] = Field
		c.Bits[i] = Span(start, end)
	}
}
