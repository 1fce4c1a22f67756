package main

import (
	"encoding/binary"
	"slices"
)

// gzip finds repeats only in the last 32 kB. So the functions are put in an order in which each has much in common
// with those just before it. Go knows a function by its place in the table, which stays the same.

const (
	// A gram is a run of this many bytes of code. Functions are alike if they share grams.
	gramBytes = 6
	// windowBytes is how much of the code before a function counts as near to it.
	windowBytes = 31_000
	// commonGram is a number of functions. A gram that so many have is always near, and so decides nothing.
	commonGram = 100
	// extraGrams is added to the grams of every function, which keeps the many tiny ones from all coming first.
	extraGrams = 100
)

// indexGrams numbers the runs of gramBytes bytes. It returns the distinct ones of each body, and the bodies that have each.
func indexGrams(bodies [][]byte) (grams, holders [][]int32) {
	numbers := map[[gramBytes]byte]int32{}
	grams = make([][]int32, len(bodies))
	for i, body := range bodies {
		for at := 0; at+gramBytes <= len(body); at++ {
			bytes := [gramBytes]byte(body[at:])
			gram, known := numbers[bytes]
			if !known {
				gram = int32(len(holders))
				holders = append(holders, nil)
				numbers[bytes] = gram
			}
			held := holders[gram]
			if len(held) == 0 || int(held[len(held)-1]) != i {
				holders[gram] = append(held, int32(i))
				grams[i] = append(grams[i], gram)
			}
		}
	}
	return grams, holders
}

// worth returns what it is worth to have a gram in the window, given how many bodies have it. A rare one is least likely to be there by chance.
func worth(holders int) int {
	if holders == 1 || holders >= commonGram {
		return 0
	}
	return 8 + 64/holders
}

// similarOrder returns the indexes of the bodies. The next is always the one that has the most in the window, of what it could have.
func similarOrder(bodies [][]byte) (order []int) {
	grams, holders := indexGrams(bodies)
	inWindow := make([]int, len(holders)) // It counts, for each gram, the bodies in the window that have it.
	shared := make([]int, len(bodies))    // It sums, for each body, the worth of its grams that are in the window.
	sharable := make([]int, len(bodies))  // It counts, for each body, its grams that have any worth.
	placed := make([]bool, len(bodies))
	for _, others := range holders {
		for _, body := range others {
			sharable[body] += min(worth(len(others)), 1)
		}
	}
	// slide moves a body into the window with a change of 1, and out of it with -1.
	slide := func(body, change int) {
		for _, gram := range grams[body] {
			before := inWindow[gram]
			inWindow[gram] += change
			gain := change * worth(len(holders[gram]))
			if gain == 0 || before > 0 && inWindow[gram] > 0 {
				continue
			}
			for _, holder := range holders[gram] {
				shared[holder] += gain
			}
		}
	}
	sharesMore := func(a, b int) bool {
		return shared[a]*(sharable[b]+extraGrams) > shared[b]*(sharable[a]+extraGrams)
	}
	oldest := 0
	size := 0
	for range bodies {
		best := -1
		for i := range bodies {
			if !placed[i] && (best < 0 || sharesMore(i, best)) {
				best = i
			}
		}
		order = append(order, best)
		placed[best] = true
		slide(best, 1)
		size += len(bodies[best])
		for size > windowBytes && order[oldest] != best {
			slide(order[oldest], -1)
			size -= len(bodies[order[oldest]])
			oldest++
		}
	}
	return order
}

// arrange reorders the functions, and all that names one by its index.
func arrange(m *module) {
	old := m.functions
	bodies := make([][]byte, len(old))
	for i := range old {
		bodies[i] = old[i].encode()
	}
	order := similarOrder(bodies)
	places := make([]int, len(old))
	m.functions = nil
	for place, i := range order {
		m.functions = append(m.functions, old[i])
		places[i] = place
	}
	moved := func(index uint64) uint64 {
		if i := int(index) - m.imports; i >= 0 {
			return uint64(m.imports + places[i])
		}
		return index
	}
	for _, f := range m.functions {
		for i, in := range f.body {
			if in.op == opCall {
				f.body[i].value = int64(moved(uint64(in.value)))
			}
		}
	}
	// The places of the table that nothing uses all get one function, and so compress.
	trap := slices.IndexFunc(m.functions, func(f function) bool { return f.isDropped() })
	for i, s := range m.sections {
		r := &reader{s.contents}
		switch s.id {
		case functionSection:
			require(int(r.unsigned()) == len(r.rest), "a byte for each function's type")
			m.sections[i].contents = binary.AppendUvarint(nil, uint64(len(order)))
			for _, from := range order {
				m.sections[i].contents = append(m.sections[i].contents, r.rest[from])
			}
		case exportSection:
			m.sections[i].contents = moveExports(r, moved)
		case elementSection:
			m.sections[i].contents = moveElements(r, func(index uint64) uint64 {
				if f := &old[int(index)-m.imports]; trap >= 0 && (f.isOnlyCalled || f.isDropped()) {
					return uint64(m.imports + trap)
				}
				return moved(index)
			})
		}
	}
}

func moveExports(r *reader, moved func(uint64) uint64) []byte {
	const function = 0
	out := binary.AppendUvarint(nil, r.unsigned())
	for len(r.rest) > 0 {
		name := r.sized()
		kind := r.take(1)[0]
		index := r.unsigned()
		if kind == function {
			index = moved(index)
		}
		out = appendSized(out, name)
		out = append(out, kind)
		out = binary.AppendUvarint(out, index)
	}
	return out
}

func moveElements(r *reader, moved func(uint64) uint64) []byte {
	require(r.unsigned() == 1 && r.unsigned() == 0, "one segment of elements")
	out := []byte{1, 0}
	// The segment's offset, which is a constant and an end, and its number of elements stay as they are.
	out = readInstruction(r).appendTo(out)
	out = readInstruction(r).appendTo(out)
	out = binary.AppendUvarint(out, r.unsigned())
	for len(r.rest) > 0 {
		out = binary.AppendUvarint(out, moved(r.unsigned()))
	}
	return out
}
