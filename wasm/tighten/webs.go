package main

import (
	"maps"
	"slices"
)

// A web is the settings and readings of a local that belong together. This file gives one local to the webs that are
// copies of each other, which ends the copying, and then gives each web the lowest local that is free.

// webs numbers each setting of a local of 64 bits, and each local that is live at the start of a node.
type webs struct {
	parents   []int          // They form trees, whose roots stand for the webs.
	conflicts []map[int]bool // For each root, these are webs that are live at the same time.
	of        [][]int        // It has the web of each instruction of each node, or -1.
	copies    [][2]int
}

func (w *webs) add() int {
	w.parents = append(w.parents, len(w.parents))
	w.conflicts = append(w.conflicts, map[int]bool{})
	return len(w.parents) - 1
}

func (w *webs) root(web int) int {
	for w.parents[web] != web {
		w.parents[web] = w.parents[w.parents[web]]
		web = w.parents[web]
	}
	return web
}

func (w *webs) join(a, b int) {
	a = w.root(a)
	b = w.root(b)
	if a == b {
		return
	}
	w.parents[b] = a
	for other := range w.conflicts[b] {
		w.conflicts[a][other] = true
	}
}

func (w *webs) inConflict(a, b int) bool {
	for other := range w.conflicts[w.root(a)] {
		if w.root(other) == w.root(b) {
			return true
		}
	}
	return false
}

// findWebs follows some locals through a graph.
func (g *graph) findWebs(locals []int64) *webs {
	w := &webs{of: make([][]int, len(g.nodes))}
	live := g.findLiveness()
	atStart := make([]map[int64]int, len(g.nodes))
	for i := range g.nodes {
		atStart[i] = map[int64]int{}
		for _, local := range locals {
			if live[i].has(local) {
				atStart[i][local] = w.add()
			}
		}
	}
	for i, n := range g.nodes {
		w.of[i] = w.follow(n.code, live.before(n.code), locals, atStart, i)
	}
	return w
}

// follow returns the web of each instruction of a node.
func (w *webs) follow(code []instruction, before []localSet, locals []int64, atStart []map[int64]int, node int) []int {
	of := slices.Repeat([]int{-1}, len(code))
	current := maps.Clone(atStart[node])
	depth := 0
	for i, in := range code {
		switch {
		case isBlock(in.op):
			depth++
		case in.op == opEnd:
			depth--
		case isJump(in.op):
			for local, web := range atStart[in.value] {
				w.join(web, current[local])
			}
		case !isLocal(in.op) || !slices.Contains(locals, in.value):
		case in.op == opLocalGet:
			of[i] = current[in.value]
		default:
			of[i] = w.add()
			if old, isSet := current[in.value]; isSet && depth > 0 {
				w.join(old, of[i]) // After an if, the local may have either value.
			}
			source := -1
			if i > 0 && of[i-1] >= 0 && code[i-1].op != opLocalSet {
				source = of[i-1]
				w.copies = append(w.copies, [2]int{source, of[i]})
			}
			for local, other := range current {
				if local != in.value && other != source && before[i+1].has(local) {
					w.conflicts[w.root(other)][of[i]] = true
					w.conflicts[w.root(of[i])][other] = true
				}
			}
			current[in.value] = of[i]
		}
	}
	return of
}

func (j *job) allocateLocals() {
	if !j.function.canBeStraight {
		return
	}
	locals := j.function.localsOf(typeI64)
	w := j.findWebs(locals)
	for _, pair := range w.copies {
		if !w.inConflict(pair[0], pair[1]) {
			w.join(pair[0], pair[1])
		}
	}
	given := map[int]int64{}
	for i, n := range j.nodes {
		for at, web := range w.of[i] {
			if web < 0 {
				continue
			}
			if _, has := given[w.root(web)]; !has {
				free := w.firstFree(web, locals, given)
				if free == len(locals) {
					locals = append(locals, j.function.addLocal(typeI64))
				}
				given[w.root(web)] = locals[free]
			}
			n.code[at].value = given[w.root(web)]
		}
		j.nodes[i].code = simplify(n.code)
	}
}

// firstFree returns the index of the first local that no web in conflict with this one has been given.
func (w *webs) firstFree(web int, locals []int64, given map[int]int64) int {
	taken := map[int64]bool{}
	for other := range w.conflicts[w.root(web)] {
		taken[given[w.root(other)]] = true
	}
	free := 0
	for free < len(locals) && taken[locals[free]] {
		free++
	}
	return free
}
