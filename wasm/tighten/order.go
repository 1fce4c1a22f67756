package main

import "slices"

// item is a node, or a loop of items whose first is its head.
type item struct {
	node int
	loop []item
}

// orderer arranges a graph's nodes so that every jump goes forward, or back to the head of a loop around it.
type orderer struct {
	successors   [][]int // They leave out the edges that go back.
	predecessors [][]int
	bodies       [][]bool // For the head of a loop, it marks the nodes of that loop.
	waiting      []int    // It counts each node's predecessors that are not placed yet, or is -1 if the node is placed or dead.
}

// order returns the items of a function, or nil if some loop has more than one way in, as a goto can make.
func (g *graph) order() []item {
	n := len(g.nodes)
	o := &orderer{successors: make([][]int, n), predecessors: make([][]int, n), bodies: make([][]bool, n), waiting: make([]int, n)}
	// A walk in depth finds the loops: an edge to a node that is still open goes back to a head.
	const (
		unseen = iota
		open
		finished
	)
	type edge struct{ from, to int }
	state := make([]int, n)
	var backEdges []edge
	var visit func(from int)
	visit = func(from int) {
		state[from] = open
		for _, to := range successors(g.nodes[from].code) {
			o.predecessors[to] = append(o.predecessors[to], from)
			if state[to] == open {
				backEdges = append(backEdges, edge{from, to})
				continue
			}
			o.successors[from] = append(o.successors[from], to)
			o.waiting[to]++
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
	for _, back := range backEdges {
		if !o.addToLoop(back.to, back.from) {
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
	last := 0
	for {
		next := o.nextReady(last, body)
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

// nextReady returns the first node of a body that waits for no other, or -1. It searches from a node on, and wraps around.
func (o *orderer) nextReady(from int, body []bool) int {
	for step := range o.waiting {
		i := (from + step) % len(o.waiting)
		if o.waiting[i] == 0 && (body == nil || body[i]) {
			return i
		}
	}
	return -1
}
