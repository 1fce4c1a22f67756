package batch

import "github.com/skewless/skewless/internal/raw"

// itemWeight is what an item of a list weighs, apart from its text.
const itemWeight = 4

// AddWeights adds to each row's weight about the bytes of its text and its list items in column j.
func (c *Chunk) AddWeights(j int, weights []int) {
	if c.isTyped(j) {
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
		if s.Format != Text {
			continue
		}
		if len(s.Index) == 0 {
			weights[row] += int(offsets[end] - offsets[start])
			continue
		}
		for _, at := range s.Index[start:end] {
			if at >= 0 {
				weights[row] += int(offsets[at+1] - offsets[at])
			}
		}
	}
}
