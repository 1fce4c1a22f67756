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

// itemWeight is what an item of a list weighs, apart from its text.
const itemWeight = 4

// AddWeights adds to each row's weight about the bytes of its text and its list items in column j.
func (c *Chunk) AddWeights(j int, weights []int) {
	if len(c.Sources) > 0 && c.Sources[j].Format != InCells {
		c.Sources[j].addWeights(weights)
		return
	}
	cells := &c.Cells
	for row := range weights {
		cell := cells.At(j*c.Stride + row)
		start, end := cell.Range()
		switch cell.Tag {
		case String, Field:
			weights[row] += end - start
		case List, Object:
			weights[row] += itemWeight * (end - start)
			if start < end && cells.ItemTags[start] == String {
				// A list's strings lie one after another in the text, so its first and its last bound them all.
				from, _ := cells.Item(start).Range()
				_, to := cells.Item(end - 1).Range()
				weights[row] += min(max(to-from, 0), len(cells.Text))
			}
		}
	}
}

func (s *Source) addWeights(weights []int) {
	offsets := raw.Cast[int32](s.Data)
	for row := range weights {
		start := s.firstValue(row)
		end := s.firstValue(row + 1)
		weights[row] += itemWeight * (end - start)
		switch {
		case s.Format != Text:
		case len(s.Index) == 0:
			weights[row] += int(offsets[end] - offsets[start])
		default:
			for _, at := range s.Index[start:end] {
				if at >= 0 {
					weights[row] += int(offsets[at+1] - offsets[at])
				}
			}
		}
	}
}
