package main

import (
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
)

// diagnostic matches the parts of Go's runtime that the module cannot turn on, as it has no environment and
// calls nothing that would (the execution tracer, profiles, GODEBUG checks, plugins, synctest), and those
// that print a traceback after a fatal error has been named. Each becomes a trap.
var diagnostic = regexp.MustCompile(`^runtime\.(` + strings.Join([]string{
	`traceLocker\.[A-Z]\w*`, `traceAcquireEnabled`, `traceAdvance`, `traceReader`, `traceThreadDestroy`,
	`schedtrace`, `saveblockevent`, `doRecordGoroutineProfile`, `checkFinalizersAndCleanups`, `runCheckmark`, `setCheckmark`,
	`findGoroutineLeaks`, `findMaybeRunnableGoroutines`, `typesEqual`, `__synctestBubble_\.\w+`,
	`traceback`, `traceback1`, `tracebacktrap`, `tracebackothers`, `goroutineheader`, `tracebackHexdump`, `hexdumpWords`, `gcDumpObject`,
	`__mspan_\.reportZombies`, `badPointer`, `dumpScanStats`, `printanycustomtype`, `panicwrap`, `traceCPUSample`,
	`printcomplex(64|128)`, `printcreatedby1?`, `tracebacksomeothers`, `printScavTrace`,
}, "|") + `)$`)

// needless matches what does nothing that the module needs: checks of the linker's work, the tables of
// plugins, and samples for a heap profile. Each becomes a function that only returns.
var needless = regexp.MustCompile(`^runtime\.(moduledataverify1?|typelinksinit|mProf_Malloc)$`)

// justReturn pops the return address, and says that the stack is not unwinding.
var justReturn = []instruction{
	{op: opGlobalGet, value: globalSP},
	{op: opI32Const, value: slotBytes},
	{op: opI32Add},
	{op: opGlobalSet, value: globalSP},
	{op: opI32Const, value: 0},
	{op: opEnd},
}

// dropLastWords skips the figures that the runtime prints before it throws. The error's name stays.
func (g *graph) dropLastWords(m *module) {
	throws := map[int]int{} // It maps a node to the one that throws, if only printing comes between them.
	for i, n := range slices.Backward(g.nodes) {
		calls := ""
		loads := false
		next := successors(n.code)
		for _, in := range n.code {
			if in.op == opCall && m.callee(in) != nil {
				calls += m.callee(in).name + " "
			}
			loads = loads || isLoad(in.op) || in.op == opLocalGet && in.value != localSP || in.op == opCallIndirect
		}
		if calls == "runtime.throw " && !loads && len(next) == 0 {
			throws[i] = i
			continue
		}
		end, leadsToThrow := throws[i+1]
		if leadsToThrow && printing.MatchString(calls) && slices.Equal(next, []int{i + 1}) && i > 0 {
			throws[i] = end
			g.nodes[i].code = []instruction{{op: opJump, value: int64(end)}}
			g.nodes[i+1].resumes = false
		}
	}
}

// printing matches the calls of a node that makes just one, which prints.
var printing = regexp.MustCompile(`^runtime\.print[a-z0-9]+ $`)

// ofRuntime matches the functions that may be emptied if nothing reaches them.
var ofRuntime = regexp.MustCompile(`^(runtime|internal_runtime_maps|internal_strconv)\.`)

// exportedMethod matches the names that a table of methods can hold, in a form that is not searched for below.
var exportedMethod = regexp.MustCompile(`\..*\.[A-Z]\w*$`)

// dropDiagnostics empties the diagnostic and the needless functions, and then every function of the runtime that only they used.
func dropDiagnostics(m *module) {
	for i, f := range m.functions {
		if needless.MatchString(f.name) {
			m.functions[i].locals = nil
			m.functions[i].body = justReturn
		}
	}
	live := make([]bool, len(m.functions))
	var reach func(at int64)
	reachAddress := func(pc int64) {
		// Any number that could be the address of a function's start is taken for one.
		if pc >= firstPC && pc%(1<<addressBits) == 0 {
			reach((pc - firstPC) >> addressBits)
		}
	}
	reach = func(at int64) {
		if at < 0 || at >= int64(len(live)) || live[at] || diagnostic.MatchString(m.functions[at].name) {
			return
		}
		live[at] = true
		for _, in := range m.functions[at].body {
			switch in.op {
			case opCall:
				reach(in.value - int64(m.imports))
			case opI64Const, opI32Const:
				reachAddress(in.value)
			}
		}
	}
	for i, f := range m.functions {
		if !ofRuntime.MatchString(f.name) || exportedMethod.MatchString(f.name) || f.name == "runtime.goexit" {
			reach(int64(i))
		}
	}
	for at := 0; at+8 <= len(m.memory); at += 8 {
		reachAddress(int64(binary.LittleEndian.Uint64(m.memory[at:])))
	}
	for i := range m.functions {
		if !live[i] {
			m.functions[i].locals = nil
			m.functions[i].body = []instruction{{op: opUnreachable}, {op: opEnd}}
		}
	}
}

// isDropped reports whether a function is only a trap.
func (f *function) isDropped() bool { return len(f.body) == 2 && f.body[0].op == opUnreachable }
