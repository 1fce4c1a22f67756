package profile

import (
	"slices"

	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/core/internal/read/literal"
)

// FindSeparator takes text for lists if its parts vary in number, and recur in other company.
// It returns their separator and the counts of the parts, or "".
func FindSeparator(values *accumulators.Counts) (string, *accumulators.Counts) {
	for _, separator := range [...]string{"|", "; ", ";", ", ", ","} {
		var parts, sizes accumulators.Counts
		var split, total int64
		values.Each(func(value []byte, _ int64) {
			split += int64(count(slices.Contains(value, separator[0])))
		})
		if split == 0 || 10*split < values.Distinct() {
			continue
		}
		values.Each(func(value []byte, count int64) {
			size := 0
			literal.EachItem(value, separator, func(start, end int) {
				size++
				if end > start {
					parts.AddString(value[start:end], count)
				}
			})
			sizes.AddString([]byte{byte(size)}, 1)
			total += int64(size)
		})
		recurring := 3*parts.Distinct() <= total && parts.Distinct() <= values.Distinct()
		if sizes.Distinct() > 1 && (recurring || separator == "|") {
			return separator, &parts
		}
	}
	return "", nil
}

// asLists describes a column whose cells spell lists as the same lists would be described in JSON.
func (s *Summary) asLists() *Summary {
	if !s.canSplit() {
		return s
	}
	bracketed := true
	separator := ""
	s.column.text.Each(func(value []byte, _ int64) {
		bracketed = bracketed && (literal.IsBracketed(value) || slices.Contains(s.Tokens, string(value)))
	})
	if !bracketed && s.Type == Text && !s.column.declaration.Exists() {
		separator, _ = FindSeparator(s.values)
	}
	if bracketed || separator != "" {
		return s.split(separator)
	}
	return s
}

// canSplit reports whether the counts hold every cell, and as it was written.
func (s *Summary) canSplit() bool {
	return s.Count > 0 && s.Items.Count() == 0 && s.column.text.Exact() && s.column.typed.Distinct() == 0
}

func (s *Summary) split(separator string) *Summary {
	c := &Column{Name: s.Name, declaration: s.column.declaration}
	c.text.Limit = 1 << 30
	c.items.KeepQuantiles = true
	s.column.text.Each(func(value []byte, n int64) {
		if slices.Contains(s.Tokens, string(value)) {
			return
		}
		size := uint64(0)
		literal.EachItem(value, separator, func(start, end int) {
			size++
			if end > start {
				c.text.AddString(value[start:end], n)
			}
		})
		c.items.AddInteger(1, size, n)
		c.present += n
	})
	lists := c.summarize(s.Rows, "")
	lists.Tokens = append(lists.Tokens, s.Tokens...)
	lists.whole = s
	lists.separator = separator
	return lists
}

// Whole returns the summary of the cells as they were written, which is s unless they were split into lists.
func (s *Summary) Whole() *Summary {
	if s.whole != nil {
		return s.whole
	}
	return s
}

// Alike returns two summaries of a column with their cells read in one way, since a sample may be too small to show that they are lists.
func Alike(a, b *Summary) (*Summary, *Summary) {
	isSplitAlike := b.whole != nil && a.separator == b.separator
	cameAsLists := b.whole == nil && b.Items.Count() > 0
	switch {
	case a.whole == nil && b.whole != nil:
		b, a = Alike(b, a)
	case a.whole == nil || isSplitAlike || cameAsLists:
	case b.Whole().canSplit():
		b = b.Whole().split(a.separator)
	default:
		a = a.whole
	}
	return a, b
}
