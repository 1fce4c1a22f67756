//go:build linux

package main

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// A bufio.Writer keeps its first error for Flush, so these functions pass over theirs.

func text(s string) generator { return func(w *bufio.Writer, _ int) { _, _ = w.WriteString(s) } }

// each writes an item n times. In it, # stands for the item's number and ^ for the next.
func each(item, separator string) generator {
	return func(w *bufio.Writer, n int) {
		for i := range n {
			s := item
			if strings.Contains(item, "#") {
				s = strings.ReplaceAll(strings.ReplaceAll(item, "#", strconv.Itoa(i)), "^", strconv.Itoa(i+1))
			}
			_, _ = w.WriteString(s)
			if i < n-1 {
				_, _ = w.WriteString(separator)
			}
		}
	}
}

// fill writes a template, with a generator's text for each @.
func fill(template string, parts ...generator) generator {
	return func(w *bufio.Writer, n int) {
		for i, piece := range strings.Split(template, "@") {
			_, _ = w.WriteString(piece)
			if i < len(parts) {
				parts[i](w, n)
			}
		}
	}
}

func size(w *bufio.Writer, n int) { _, _ = w.WriteString(strconv.Itoa(n)) }

func pipeline(inputs, features, outputs string, parts ...generator) generator {
	return fill(`{"skewless": 1, "inputs": {`+inputs+`}, "features": {`+features+`}, "outputs": [`+outputs+`]}`, parts...)
}

func times(count int, g generator) generator { return func(w *bufio.Writer, _ int) { g(w, count) } }

func gzipped(g generator) generator {
	return func(w *bufio.Writer, n int) {
		z, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
		inner := bufio.NewWriter(z)
		g(inner, n)
		_, _ = inner.Flush(), z.Close()
	}
}

// hashedTo writes the integer keys whose hashes in core/table are hash(0), hash(1) and on.
func hashedTo(hash func(i uint64) uint64, separator string) generator {
	const multiplier = 0x9e3779b97f4a7c15
	inverse := uint64(multiplier)
	for range 5 {
		inverse *= 2 - multiplier*inverse
	}
	return func(w *bufio.Writer, n int) {
		for i := range uint64(n) {
			h := hash(i) * inverse
			_, _ = fmt.Fprint(w, int64((h>>32^h)*inverse))
			if int(i) < n-1 {
				_, _ = w.WriteString(separator)
			}
		}
	}
}

// oneSlot starts every key at the same slot. oneRun gives each a slot of its own, but leaves no gap between them.
func oneSlot(i uint64) uint64 { return i }

func oneRun(i uint64) uint64 {
	if bits.OnesCount64(i) == 1 { // The key that makes the table grow would meet the run, and give it away.
		return 1<<63 | bits.Reverse64(i)>>1
	}
	return bits.Reverse64(i) >> 1
}
