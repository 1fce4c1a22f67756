package expr

import (
	"encoding/binary"
	"strings"
	"unicode/utf8"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/text"
	"github.com/skewless/skewless/internal/raw"
)

// This file has the functions of text. Places and lengths count code points, as Python's do.

func (c *compiler) textCall(name string, args []value) value {
	if name == "concat" {
		third := c.constant(term{kind: column.String})
		if len(args) == 3 {
			third = c.asText(args[2])
		}
		return c.emit(column.String, concatenate, c.asText(args[0]), c.asText(args[1]), third)
	}
	s := c.text(args[0])
	switch name {
	case "lower":
		return c.emit(column.String, changeCase(text.Lower), s)
	case "upper":
		return c.emit(column.String, changeCase(text.Upper), s)
	case "title":
		return c.emit(column.String, changeCase(text.Title), s)
	case "trim", "trim_start", "trim_end":
		set := text.Spaces
		if len(args) == 2 {
			set = text.SetOf(c.constantText(args[1], "the characters, in quotes"))
		}
		return c.emit(column.String, trim(set, name != "trim_end", name != "trim_start"), s)
	case "replace":
		if isOneByte(args[1]) && isOneByte(args[2]) {
			return c.emit(column.String, replaceByte(args[1].constant.text[0], args[2].constant.text[0]), s)
		}
		return c.emit(column.String, replace, s, c.text(args[1]), c.text(args[2]))
	case "replace_chars":
		set := text.ParseSet(c.constantText(args[1], "a set of characters, in quotes"))
		if set == nil {
			c.fail(args[1].constant.at, `Write characters, ranges such as a-z, and \d, \s or \w.`, "this set of characters is malformed")
		}
		return c.emit(column.String, replaceChars(set), s, c.text(args[2]))
	case "substring":
		return c.emit(column.String, substring, s, c.whole(args[1]), c.whole(args[2]))
	case "split_part":
		return c.emit(column.String, splitPart, s, c.text(args[1]), c.whole(args[2]))
	case "find":
		return c.emit(column.Int64, find, s, c.text(args[1]))
	case "occurrences":
		return c.emit(column.Int64, occurrences, s, c.text(args[1]))
	case "starts_with":
		return c.emit(column.Bool, testText(strings.HasPrefix), s, c.text(args[1]))
	case "ends_with":
		return c.emit(column.Bool, testText(strings.HasSuffix), s, c.text(args[1]))
	}
	return c.emit(column.Bool, testText(strings.Contains), s, c.text(args[1]))
}

func isOneByte(v value) bool {
	return v.kind == column.String && v.constant != nil && len(v.constant.text) == 1
}

func textOf(c *column.Column, i int) string { return raw.View(c.Bytes(i)) }

func characters(text string) (n int64) {
	for range text {
		n++
	}
	return n
}

// endText makes what was added to the register's own text since start its value i.
func (r *register) endText(i, start int) {
	r.Spans[i] = column.Span{Start: uint32(start), End: uint32(len(r.Text))}
}

// allowText stops the run if the register's own text would pass the limit on outputs with that many more bytes.
func (r *register) allowText(more int) {
	if len(r.Text)+more > cap(r.Text) {
		r.limits.Allow(0, 0, (len(r.Text)+more)/8)
	}
}

func testText(test func(s, part string) bool) kernel {
	return func(out *register, a, b, _ *column.Column) {
		for i := range out.F64 {
			out.F64[i] = float64(bit(test(textOf(a, i), textOf(b, i))))
		}
		out.flowMissing(a)
		out.flowMissing(b)
	}
}

func textLength(out *register, a, _, _ *column.Column) {
	for i := range out.I64 {
		out.I64[i] = characters(textOf(a, i))
	}
	out.flowMissing(a)
}

func find(out *register, a, part, _ *column.Column) {
	for i := range out.I64 {
		s := textOf(a, i)
		out.I64[i] = -1
		if at := strings.Index(s, textOf(part, i)); at >= 0 {
			out.I64[i] = characters(s[:at])
		}
	}
	out.flowMissing(a)
	out.flowMissing(part)
}

func occurrences(out *register, a, part, _ *column.Column) {
	for i := range out.I64 {
		out.I64[i] = int64(strings.Count(textOf(a, i), textOf(part, i)))
	}
	out.flowMissing(a)
	out.flowMissing(part)
}

func changeCase(to text.Case) kernel {
	return func(out *register, a, _, _ *column.Column) {
		out.flowMissing(a)
		if to != text.Title {
			out.copyTexts(a)
			if to.ConvertASCII(out.Text) {
				return
			}
		}
		out.Text = out.Text[:0]
		for i := range out.Spans {
			start := len(out.Text)
			out.allowText(len(a.Bytes(i)))
			out.Text = to.Append(out.Text, a.Bytes(i))
			out.endText(i, start)
		}
	}
}

// copyTexts gives the register a copy of a's texts, filled out to whole words of eight bytes.
// Texts that lie side by side, as Arrow's do, are copied at once.
func (r *register) copyTexts(a *column.Column) {
	r.Text = r.Text[:0]
	var run column.Span // of a's text, which has yet to be copied
	for i, span := range a.Spans[:len(r.Spans)] {
		if span.Start != run.End {
			r.allowText(int(run.End - run.Start))
			r.Text = append(r.Text, a.Text[run.Start:run.End]...)
			run.Start = span.Start
		}
		run.End = span.End
		shift := uint32(len(r.Text)) - run.Start
		r.Spans[i] = column.Span{Start: span.Start + shift, End: span.End + shift}
	}
	r.Text = append(r.Text, a.Text[run.Start:run.End]...)
	r.Text = append(r.Text, "       "[:-len(r.Text)&7]...)
}

// trim is kept from inlining, since Go would then inline nothing in its closure.
//
//go:noinline
func trim(set *text.Set, atStart, atEnd bool) kernel {
	return func(out *register, a, _, _ *column.Column) {
		all := a.Text
		out.Text = all
		for i, span := range a.Spans[:len(out.Spans)] {
			for atStart && span.Start < span.End && set.HasASCII(all[span.Start]) {
				span.Start++
			}
			for atEnd && span.Start < span.End && set.HasASCII(all[span.End-1]) {
				span.End--
			}
			if atStart && span.Start < span.End && all[span.Start] >= utf8.RuneSelf {
				span.Start += uint32(set.Prefix(all[span.Start:span.End], true))
			}
			if atEnd && span.Start < span.End && all[span.End-1] >= utf8.RuneSelf {
				span.End -= uint32(set.Suffix(all[span.Start:span.End]))
			}
			out.Spans[i] = span
		}
		out.flowMissing(a)
	}
}

// block is how many bytes [concatenate] copies at once. To copy more than a short text needs is quicker than a call.
const block = 16

func concatenate(out *register, a, b, c *column.Column) {
	parts := [...]*column.Column{a, b, c}
	size := 0
	for _, part := range parts {
		for _, span := range part.Spans[:len(out.Spans)] {
			size += int(span.End - span.Start)
		}
		out.flowMissing(part)
	}
	out.limits.Allow(0, 0, size/8)
	all := raw.Resize(&out.Text, size+block)
	end := uint32(0)
	for i := range out.Spans {
		start := end
		for _, part := range parts {
			span := part.Spans[i]
			source := part.Text[span.Start:]
			if span.End-span.Start <= block && len(source) >= block {
				*(*[block]byte)(all[end:]) = [block]byte(source)
			} else {
				copy(all[end:], source[:span.End-span.Start])
			}
			end += span.End - span.Start
		}
		out.Spans[i] = column.Span{Start: start, End: end}
	}
}

// replaceByte works on eight bytes at a time. Both bytes are ASCII, so neither is part of another character.
func replaceByte(old, with byte) kernel {
	const ones = 0x0101010101010101
	const lowBits = 0x7f * ones
	return func(out *register, a, _, _ *column.Column) {
		out.copyTexts(a)
		words := raw.Cast[uint64](out.Text)
		for i, word := range words {
			differences := word ^ uint64(old)*ones
			matches := ^((differences&lowBits + lowBits) | differences) >> 7 & ones
			words[i] = word ^ matches*uint64(old^with)
		}
		out.flowMissing(a)
	}
}

// replace works as Python's str.replace: empty text is found before each character, and at the end.
func replace(out *register, a, old, with *column.Column) {
	out.Text = out.Text[:0]
	for i := range out.Spans {
		start := len(out.Text)
		rest := textOf(a, i)
		sought := textOf(old, i)
		replacement := textOf(with, i)
		for at := strings.Index(rest, sought); at >= 0; at = strings.Index(rest, sought) {
			out.allowText(at + len(replacement))
			out.Text = append(out.Text, rest[:at]...)
			out.Text = append(out.Text, replacement...)
			rest = rest[at+len(sought):]
			if rest == "" {
				break
			}
			if sought == "" {
				_, size := utf8.DecodeRuneInString(rest)
				out.Text = append(out.Text, rest[:size]...)
				rest = rest[size:]
			}
		}
		out.allowText(len(rest))
		out.Text = append(out.Text, rest...)
		out.endText(i, start)
	}
	out.flowMissing(a)
	out.flowMissing(old)
	out.flowMissing(with)
}

func replaceChars(set *text.Set) kernel {
	return func(out *register, a, with, _ *column.Column) {
		out.Text = out.Text[:0]
		for i := range out.Spans {
			start := len(out.Text)
			for rest := a.Bytes(i); len(rest) > 0; {
				kept := set.Prefix(rest, false)
				out.allowText(kept + len(with.Bytes(i)))
				out.Text = append(out.Text, rest[:kept]...)
				if kept < len(rest) {
					out.Text = append(out.Text, with.Bytes(i)...)
				}
				_, size := utf8.DecodeRune(rest[kept:])
				rest = rest[kept+size:]
			}
			out.endText(i, start)
		}
		out.flowMissing(a)
		out.flowMissing(with)
	}
}

// substring takes a slice as Python does: a negative place counts from the end, and places stop at the ends.
func substring(out *register, a, from, to *column.Column) {
	out.Text = a.Text
	for i, span := range a.Spans[:len(out.Spans)] {
		s := a.Text[span.Start:span.End]
		start, end := from.I64[i], to.I64[i]
		if 0 <= start && start <= end && end <= 8 && int(span.Start)+8 <= len(a.Text) && isASCII([8]byte(a.Text[span.Start:])) {
			start = min(start, int64(len(s)))
			end = min(end, int64(len(s)))
		} else {
			start = offsetOf(s, start)
			end = max(start, offsetOf(s, end))
		}
		out.Spans[i] = column.Span{Start: span.Start + uint32(start), End: span.Start + uint32(end)}
	}
	out.flowMissing(a)
	out.flowMissing(from)
	out.flowMissing(to)
}

// offsetOf returns the byte at which a place in a text lies.
func offsetOf(s []byte, place int64) int64 {
	at := 0
	if place < 0 || place >= int64(len(s)) {
		at = len(s)
	}
	for ; place > 0 && at < len(s); place-- {
		at++
		for at < len(s) && !utf8.RuneStart(s[at]) {
			at++
		}
	}
	for ; place < 0 && at > 0; place++ {
		at--
		for at > 0 && !utf8.RuneStart(s[at]) {
			at--
		}
	}
	return int64(at)
}

func isASCII(word [8]byte) bool {
	return binary.LittleEndian.Uint64(word[:])&0x8080808080808080 == 0
}

// splitPart gives Python's text.split(separator)[n], or a missing value if there is no such part.
func splitPart(out *register, a, separators, places *column.Column) {
	out.Text = a.Text
	for i, span := range a.Spans[:len(out.Spans)] {
		rest := textOf(a, i)
		separator := textOf(separators, i)
		n := places.I64[i]
		if n < 0 {
			n += int64(strings.Count(rest, separator)) + 1
		}
		size := strings.Index(rest, separator)
		for ; n > 0 && size >= 0 && separator != ""; n-- {
			rest = rest[size+len(separator):]
			size = strings.Index(rest, separator)
		}
		if n != 0 || separator == "" {
			out.setMissing(i)
			continue
		}
		span.Start = span.End - uint32(len(rest))
		if size >= 0 {
			span.End = span.Start + uint32(size)
		}
		out.Spans[i] = span
	}
	out.flowMissing(a)
	out.flowMissing(places)
}
