package main

import "slices"

// item is a node, or a loop of items whose first is its head.
type item struct {
	node int
	loop []item
}

// orderer arranges a graph's nodes so that every jump goes forward, or back to the head of a loop around it.
type orderer struct {
	successors   [][]int // without the edges that go back
	predecessors [][]int
	bodies       [][]bool // by a loop's head: the nodes of that loop
	waiting      []int    // by node: how many predecessors are not placed yet; -1 if it is placed or is dead
}

// order returns the items of a function, or nil if some loop has more than one way in, as a goto can make.
func (g *graph) order() []item {
	n := len(g.nodes)
	o := &orderer{successors: make([][]int, n), predecessors: make([][]int, n), bodies: make([][]bool, n), waiting: make([]int, n)}
	const unseen, open, finished = 0, 1, 2
	state := make([]int, n)
	var backEdges [][2]int
	var visit func(from int)
	visit = func(from int) {
		state[from] = open
		for _, to := range successors(g.nodes[from].code) {
			o.predecessors[to] = append(o.predecessors[to], from)
			if state[to] == open {
				backEdges = append(backEdges, [2]int{from, to})
				continue
			}
			o.successors[from], o.waiting[to] = append(o.successors[from], to), o.waiting[to]+1
			if state[to] == unseen {
				visit(to)
			}
		}
		state[from] = finished
	}
	for i := range g.nodes {
		if g.nodes[i].isEntry && state[i] == unseen {
			visit(i)
		}
	}
	for i := range state {
		if state[i] == unseen {
			o.waiting[i] = -1
		}
	}
	for _, edge := range backEdges {
		if !o.addToLoop(edge[1], edge[0]) {
			return nil
		}
	}
	items := o.place(nil, nil)
	if slices.Max(o.waiting) >= 0 {
		return nil
	}
	return items
}

// addToLoop adds a node and all that leads to it from the head. It fails if that can be reached without the head.
func (o *orderer) addToLoop(head, node int) bool {
	if o.bodies[head] == nil {
		o.bodies[head] = make([]bool, len(o.bodies))
		o.bodies[head][head] = true
	}
	if o.bodies[head][node] {
		return true
	}
	o.bodies[head][node] = true
	for _, from := range o.predecessors[node] {
		if !o.addToLoop(head, from) {
			return false
		}
	}
	return node != 0 && len(o.predecessors[node]) > 0
}

// place appends the nodes of a loop's body, or of the function, keeping the compiler's order where it can.
func (o *orderer) place(items []item, body []bool) []item {
	for last := 0; ; {
		next := -1
		for step := range o.waiting {
			if i := (last + step) % len(o.waiting); o.waiting[i] == 0 && (body == nil || body[i]) {
				next = i
				break
			}
		}
		if next < 0 {
			return items
		}
		o.waiting[next] = -1
		last = next
		for _, to := range o.successors[next] {
			o.waiting[to]--
		}
		it := item{node: next}
		if o.bodies[next] != nil {
			it.loop = o.place([]item{it}, o.bodies[next])
		}
		items = append(items, it)
	}
}
