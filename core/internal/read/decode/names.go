package decode

import (
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/core/internal/read/bind"
	"github.com/skewless/skewless/internal/raw"
)

// matcher recognises the names of a pipeline's inputs in a header, so that "Bill Length" finds bill_length.
type matcher struct {
	exact, folded hashtable.Strings
	buffer        []byte
}

func newMatcher(inputs []string) *matcher {
	m := new(matcher)
	for _, name := range inputs {
		m.exact.Add(raw.ViewBytes(name))
		m.folded.Add(m.fold(name))
	}
	return m
}

// fold returns the spelling that all of a name's spellings share. It lasts until the next call.
func (m *matcher) fold(name string) []byte {
	m.buffer = bind.Fold(m.buffer[:0], name)
	return m.buffer
}

func (m *matcher) count(names []string) int {
	if m.folded.Len() == 0 {
		return 0 // Folding every sampled cell would be most of the time that a small file takes.
	}
	n := 0
	for _, name := range names {
		n += flag(name != "" && m.folded.Find(m.fold(name)) >= 0)
	}
	return n
}

// respell gives each input that has no column of its exact name the one column that nearly has it.
func (m *matcher) respell(names []string) *fault.Error {
	present := make([]bool, m.exact.Len())
	near := make([][]int, m.folded.Len())
	for i, name := range names {
		if n := m.exact.Find(raw.ViewBytes(name)); n >= 0 {
			present[n] = true
		} else if n := m.folded.Find(m.fold(name)); n >= 0 && name != "" {
			near[n] = append(near[n], i)
		}
	}
	claimed := make([]string, len(near))
	for n, found := range present {
		input := string(m.exact.Bytes(n))
		group := m.folded.Find(m.fold(input))
		places := near[group]
		switch {
		case found || len(places) == 0:
		case len(places) > 1:
			return fault.New(fault.Data, "the columns %q and %q differ only in letter case or spacing, and either may be the input %q", names[places[0]], names[places[1]], input).
				WithHint("Drop or rename one of them.")
		case claimed[group] != "":
			return fault.New(fault.Data, "the column %q may be the input %q or %q, which differ only in letter case or spacing", claimed[group], names[places[0]], input).
				WithHint("Spell it exactly as one of them.")
		default:
			claimed[group] = names[places[0]]
			names[places[0]] = input
		}
	}
	return nil
}
