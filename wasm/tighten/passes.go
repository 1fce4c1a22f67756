package main

import (
	"bytes"
	"fmt"
	"slices"
)

// pass is one rewrite. It sets one of its two functions.
type pass struct {
	name string
	doc  string
	// needs names the passes that must have run before it.
	needs []string

	onFunction func(j *job)
	onModule   func(m *module)
}

// job is a function that is being rewritten as a graph.
type job struct {
	*graph
	module   *module
	function *function
	record   record
	items    []item // Its nodes in order. The passes before "restructure" leave it nil.
}

// passes are in the order that they run.
var passes = []pass{
	{name: "simplify", doc: "drop conversions between 32 and 64 bits, and other waste", onModule: simplifyAll},
	{name: "choose", doc: "find the functions that can be straight", needs: []string{"stacks"}, onModule: chooseStraight},
	{name: "barriers", doc: "drop write barriers outside the runtime", needs: []string{"simplify", "restructure"},
		onFunction: func(j *job) { j.dropBarriers(j.module, j.function) }},
	{name: "traps", doc: "trap as soon as the runtime is sure to throw", needs: []string{"restructure", "unreached"},
		onFunction: (*job).trapEarly},
	{name: "checks", doc: "send a function's failed nil and bounds checks to one place", needs: []string{"restructure"},
		onFunction: func(j *job) { j.mergeFailedChecks(j.module) }},
	{name: "restructure", doc: "rebuild real loops and branches from Go's table of jumps", onFunction: (*job).orderNodes},
	{name: "renumber", doc: "number return addresses 1, 2, 3", needs: []string{"restructure", "symbols"},
		onFunction: unlessAssembly(func(j *job) { j.renumber(j.items, j.function, j.record) })},
	{name: "frame", doc: "keep the stack pointer's local still", needs: []string{"simplify", "restructure"},
		onFunction: unlessAssembly(func(j *job) { j.pinFrame(j.function, j.record) })},
	{name: "stacks", doc: "give each goroutine a large stack that never moves", needs: []string{"frame"},
		onFunction: unlessAssembly((*job).fixStack)},
	{name: "slots", doc: "keep a straight function's spills in locals", needs: []string{"straight"},
		onFunction: unlessAssembly((*job).promoteSlots)},
	{name: "webs", doc: "give one local to values that are copies of each other", needs: []string{"straight"},
		onFunction: unlessAssembly((*job).allocateLocals)},
	{name: "locals", doc: "move a value that is used once to where it is used", needs: []string{"frame"},
		onFunction: unlessAssembly((*job).forwardLocals)},
	{name: "straight", doc: "never resume a function that need not be, and drop its maps of pointers",
		needs: []string{"choose", "barriers", "symbols"}, onFunction: unlessAssembly((*job).straighten)},
	{name: "bounds", doc: "have wazero check the bounds of a pointer in a loop once", needs: []string{"straight"}, onModule: shareAddresses},
	{name: "unreached", doc: "empty what the module never needs of the runtime", onModule: dropUnreached},
	{name: "symbols", doc: "zero names, files and lines", needs: []string{"unreached"}, onModule: stripSymbols},
	{name: "manual", doc: "zero the operators' descriptions", onModule: stripManual},
	{name: "messages", doc: "zero the texts that only the dropped code had", needs: []string{"unreached"}, onModule: stripMessages},
	{name: "types", doc: "zero what only reflection reads of types", needs: []string{"unreached"}, onModule: stripTypes},
	{name: "buckets", doc: "shrink the table that finds a function by its address", onModule: shrinkBuckets},
	{name: "index", doc: "compute the index of functions at the start", needs: []string{"symbols"}, onModule: computeIndex},
	{name: "arrange", doc: "order the functions so that they compress, which takes some seconds", onModule: arrange},
}

// unlessAssembly leaves alone what switches stacks, or has addresses that others compute, such as the one after goexit's first instruction.
func unlessAssembly(rewrite func(*job)) func(*job) {
	return func(j *job) {
		if j.items != nil && !j.record.isAssembly() {
			rewrite(j)
		}
	}
}

// passesWithout returns the passes that are left when some are skipped, and with them all that need those.
func passesWithout(skipped []string) []pass {
	left := slices.DeleteFunc(slices.Clone(passes), func(p pass) bool {
		return slices.Contains(skipped, p.name)
	})
	for _, p := range left {
		if slices.ContainsFunc(p.needs, func(name string) bool { return slices.Contains(skipped, name) }) {
			return passesWithout(append(skipped, p.name))
		}
	}
	return left
}

// settings are those of the runtime that the passes rely on.
const settings = "gcstoptheworld=2,gcshrinkstackoff=1"

// run takes a module through some passes. Those on functions stand together in the list, and share each function's graph.
func run(m *module, chosen []pass) {
	require(bytes.Contains(m.memory, []byte(settings)), "the settings "+settings)
	m.barrierFlag = findBarrierFlag(m)
	m.symbols = findSymbols(m)
	m.messages = findMessages(m)
	m.isSimple = findSimple(m)
	m.hasFixedStacks = slices.ContainsFunc(chosen, func(p pass) bool { return p.name == "stacks" })
	for len(chosen) > 0 {
		onFunctions := 0
		for onFunctions < len(chosen) && chosen[onFunctions].onFunction != nil {
			onFunctions++
		}
		if onFunctions == 0 {
			chosen[0].onModule(m)
			chosen = chosen[1:]
			continue
		}
		for i := range m.functions {
			rewriteFunction(m, i, chosen[:onFunctions])
		}
		chosen = chosen[onFunctions:]
	}
}

// rewriteFunction leaves a function as it is if its code or its loops are not in Go's usual form.
func rewriteFunction(m *module, index int, chosen []pass) {
	j := &job{module: m, function: &m.functions[index], record: m.symbols.record(index)}
	defer func() { // A pass that is surprised says by which function.
		if failure := recover(); failure != nil {
			panic(fmt.Sprint(failure, ", in ", j.function.name))
		}
	}()
	j.graph = readGraph(m, j.function.body)
	if j.graph == nil {
		return
	}
	for _, p := range chosen {
		p.onFunction(j)
	}
	if j.items == nil {
		return
	}
	j.restructure(j.items, j.function)
	if m.isSimplified {
		j.function.body = simplify(j.function.body)
	}
}

func (j *job) orderNodes() {
	j.skipEmptyNodes()
	j.items = j.order()
	if j.items == nil {
		return
	}
	// The nodes that nothing reaches are emptied, so that the later passes need not allow for them.
	isReached := make([]bool, len(j.nodes))
	item{loop: j.items}.each(func(node int) { isReached[node] = true })
	for i := range j.nodes {
		if !isReached[i] {
			j.nodes[i] = node{code: []instruction{{op: opUnreachable}}}
		}
	}
}

func simplifyAll(m *module) {
	m.isSimplified = true
	for i := range m.functions {
		m.functions[i].body = simplify(m.functions[i].body)
	}
}
