package main

import "encoding/binary"

// gzip finds repeats only in the last 32 kB. So the functions are put in an order in which each has much in common
// with those just before it. Go knows a function by its place in the table, which stays the same.

const (
	gramBytes   = 12
	windowBytes = 20_000
	commonGram  = 60 // one that this many functions have is always near
)

// indexGrams numbers the runs of gramBytes bytes. It returns the distinct ones of each body, and the bodies that have each.
func indexGrams(bodies [][]byte) (grams, holders [][]int32) {
	numbers := map[[gramBytes]byte]int32{}
	grams = make([][]int32, len(bodies))
	for i, body := range bodies {
		for ; len(body) >= gramBytes; body = body[1:] {
			gram, known := numbers[[gramBytes]byte(body)]
			if !known {
				gram = int32(len(holders))
				holders = append(holders, nil)
				numbers[[gramBytes]byte(body)] = gram
			}
			if h := holders[gram]; len(h) == 0 || int(h[len(h)-1]) != i {
				holders[gram], grams[i] = append(h, int32(i)), append(grams[i], gram)
			}
		}
	}
	return grams, holders
}

// similarOrder returns the indexes of the bodies: next is always the one with the greatest share of its grams in the window.
func similarOrder(bodies [][]byte) (order []int) {
	grams, holders := indexGrams(bodies)
	inWindow := make([]int, len(holders))
	shared := make([]int, len(bodies))
	placed := make([]bool, len(bodies))
	slide := func(body, change int) {
		for _, gram := range grams[body] {
			before := inWindow[gram]
			inWindow[gram] += change
			if len(holders[gram]) < commonGram && min(before, before+change) == 0 {
				for _, holder := range holders[gram] {
					shared[holder] += change
				}
			}
		}
	}
	for oldest, size := 0, 0; len(order) < len(bodies); {
		best := -1
		for i := range bodies {
			// The constant keeps the many tiny functions from all coming first.
			if !placed[i] && (best < 0 || shared[i]*(len(grams[best])+50) > shared[best]*(len(grams[i])+50)) {
				best = i
			}
		}
		order, placed[best], size = append(order, best), true, size+len(bodies[best])
		for slide(best, 1); size > windowBytes && order[oldest] != best; oldest++ {
			slide(order[oldest], -1)
			size -= len(bodies[order[oldest]])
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
	for i, s := range m.sections {
		r := (&reader{s.contents})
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
			m.sections[i].contents = moveElements(r, moved)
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
		out = binary.AppendUvarint(append(appendSized(out, name), kind), index)
	}
	return out
}

func moveElements(r *reader, moved func(uint64) uint64) []byte {
	require(r.unsigned() == 1 && r.unsigned() == 0, "one segment of elements")
	out := readInstruction(r).appendTo([]byte{1, 0})
	out = binary.AppendUvarint(readInstruction(r).appendTo(out), r.unsigned())
	for len(r.rest) > 0 {
		out = binary.AppendUvarint(out, moved(r.unsigned()))
	}
	return out
}
