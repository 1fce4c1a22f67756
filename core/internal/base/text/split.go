package text

import (
	"strings"
	"unicode/utf8"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/internal/raw"
)

// Splitter appends the tokens of text[in.Start:in.End] to a list, and stops once that is longer than most.
type Splitter func(tokens []column.Span, text []byte, in column.Span, most int) []column.Span

// AtASCIISpace splits at space, tab, line feed, vertical tab, form feed and carriage return.
func AtASCIISpace(tokens []column.Span, text []byte, in column.Span, most int) []column.Span {
	text = text[:in.End]
	for i := int(in.Start); i < len(text) && len(tokens) <= most; i++ {
		start := i
		for i < len(text) && (text[i] > ' ' || text[i] != ' ' && text[i]-'\t' > 4) {
			i++
		}
		if i > start {
			tokens = append(tokens, column.Span{Start: uint32(start), End: uint32(i)})
		}
	}
	return tokens
}

// AtSpace returns the splitter at all white space.
func AtSpace() Splitter { return loadTables().runs(space, 0) }

// Words returns the splitter into runs of letters, digits and underscores.
func Words() Splitter { return loadTables().runs(word, word) }

// runs returns the splitter into runs of the characters whose classes, masked, are those wanted.
//
//go:noinline
func (u *unicode) runs(mask, want byte) Splitter {
	ascii := (*[utf8.RuneSelf]byte)(u.classes)
	return func(tokens []column.Span, text []byte, in column.Span, most int) []column.Span {
		text = text[:in.End]
		for i, size := int(in.Start), 0; i < len(text) && len(tokens) <= most; i += size {
			start := i
			for ; i < len(text); i += size {
				class := ascii[text[i]&0x7f]
				size = 1
				if text[i] >= utf8.RuneSelf {
					_, class, size = u.first(text[i:])
				}
				if class&mask != want {
					break
				}
			}
			if i > start {
				tokens = append(tokens, column.Span{Start: uint32(start), End: uint32(i)})
			}
		}
		return tokens
	}
}

// Characters splits into code points.
func Characters(tokens []column.Span, text []byte, in column.Span, most int) []column.Span {
	for i := in.Start; i < in.End && len(tokens) <= most; {
		size := 1
		if text[i] >= utf8.RuneSelf {
			_, size = utf8.DecodeRune(text[i:in.End])
		}
		tokens = append(tokens, column.Span{Start: i, End: i + uint32(size)})
		i += uint32(size)
	}
	return tokens
}

// At returns the splitter at a separator, which must not be empty. It gives empty tokens too.
func At(separator string) Splitter {
	return func(tokens []column.Span, text []byte, in column.Span, most int) []column.Span {
		for len(tokens) <= most {
			at := strings.Index(raw.View(text[in.Start:in.End]), separator)
			if at < 0 {
				return append(tokens, in)
			}
			tokens = append(tokens, column.Span{Start: in.Start, End: in.Start + uint32(at)})
			in.Start += uint32(at + len(separator))
		}
		return tokens
	}
}
