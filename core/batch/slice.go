package batch

import "github.com/skewless/skewless/internal/raw"

// Slice makes out show the rows of the chunk from start to end, without a copy of their values.
func (c *Chunk) Slice(start, end int, out *Chunk) {
	sources := append(out.Sources[:0], c.Sources...)
	malformed := out.Malformed[:0]
	*out = *c
	out.Rows = end - start
	if len(c.Cells.Tags) > 0 {
		out.Cells.Tags = c.Cells.Tags[start:]
		out.Cells.Bits = c.Cells.Bits[start:]
	}
	if len(c.Lines) > 0 {
		out.Lines = c.Lines[start:end]
	}
	for j := range sources {
		if sources[j].Format != InCells {
			sources[j].slice(start, end)
		}
	}
	for _, bad := range c.Malformed {
		if start <= bad.Row && bad.Row < end {
			bad.Row -= start
			malformed = append(malformed, bad)
		}
	}
	out.Sources = sources
	out.Malformed = malformed
}

// firstValue returns where the values of a row start.
func (s *Source) firstValue(row int) int {
	if len(s.Splits) > 0 {
		return int(s.Splits[row] - s.Splits[0])
	}
	return row * max(s.Width, 1)
}

func (s *Source) slice(start, end int) {
	first := s.firstValue(start)
	if len(s.Splits) > 0 {
		s.Splits = s.Splits[start : end+1]
	}
	s.RowValid.Offset += start
	if len(s.Index) > 0 {
		s.Index = s.Index[first:]
		return
	}
	s.Valid.Offset += first
	switch s.Format {
	case Bits:
		s.Offset += first
		return
	case Text:
		offsets := raw.Cast[int32](s.Data)
		s.Text = s.Text[offsets[first]-offsets[0]:]
	}
	s.Data = s.Data[first*int(formatBits[s.Format])/8:]
}
