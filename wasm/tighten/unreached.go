package main

import (
	"regexp"
	"slices"
	"strings"
)

// This file empties the parts of Go's runtime that the module has no use for.

// anyOf matches names of functions, which may leave out the package if it is the runtime.
func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(runtime\.)?(` + strings.Join(patterns, "|") + `)$`)
}

// diagnostic matches what no program can turn on without an environment (the execution tracer, profiles, GODEBUG
// checks, plugins, synctest), and what prints a traceback after a fatal error has been named. Each becomes a trap.
var diagnostic = anyOf(
	`traceLocker\.[A-Z]\w*`, `traceAcquireEnabled`, `traceAdvance`, `traceReader`, `traceThreadDestroy`, `traceRelease`, `traceWriter\.\w+`,
	`schedtrace`, `saveblockevent`, `doRecordGoroutineProfile`, `checkFinalizersAndCleanups`, `runCheckmark`, `setCheckmark`,
	`findGoroutineLeaks`, `findMaybeRunnableGoroutines`, `typesEqual`, `__synctestBubble_\.\w+`,
	`traceback`, `traceback1`, `tracebacktrap`, `tracebackothers`, `goroutineheader`, `tracebackHexdump`, `hexdumpWords`, `gcDumpObject`,
	`__mspan_\.reportZombies`, `badPointer`, `dumpScanStats`, `printanycustomtype`, `panicwrap`, `traceCPUSample`,
	`printcomplex(64|128)`, `printcreatedby1?`, `tracebacksomeothers`, `printScavTrace`,
	`preMallocgcDebug`, `postMallocgcDebug`, `setTinyBlockContext`, `fmtNSAsMS`, `itoaDiv`, `gcMarkRootCheck`, `allGsSnapshotSortedForGC`,
	`tryRecordGoroutineProfile(WB)?`, `dumpgstatus`,
)

// unneeded matches what a simple program never reaches. Each becomes a trap.
var unneeded = anyOf(
	// WebAssembly has one thread, which no call leaves.
	`newm`, `allocm`, `mexit`, `stopm`, `startm`, `handoffp`, `newextram`, `startlockedm`, `stoplockedm`, `gcstopm`, `__p_\.destroy`,
	`cgocall`, `exitsyscallNoP`, `entersyscall`, `exitsyscall`, `GOMAXPROCS`, `preemptPark`,
	// The runtime's own goroutines never end.
	`goexit1`,
	// One goroutine has no other to wait for at a lock, and no float is written in binary or hexadecimal.
	`internal_sync\.__Mutex_\.(un)?lockSlow`, `internal_strconv\.fmt[BX]`,
	// Only the scavenger sets a timer, and it is never woken.
	`__scavengerState_\.(run|sleep)`, `__timer_\.(modify|unlockAndRun|maybeRunChan)`, `__timers_\.(adjust|run|take)`,
	`timerchandrain`, `(un)?blockTimerChan`, `netpoll`,
	// These serve finalizers, cleanups, arenas and lists of callers.
	`addspecial`, `freeSpecial`, `gcScanFinalizer`, `__cleanupQueue_\.wake`, `__mspan_\.setUserArenaChunkToFault`, `g?callers`, `__Frames_\.Next`,
	// A fatal error has been named by now. Each export recovers every panic.
	`fatalthrow`, `fatalpanic`, `preprintpanics`, `printPreFatalDeferPanic`, `switchToCrashStack`, `printpanicval`, `funcNamePiecesForPrint`,
)

// needless matches what does nothing that any program needs: checks of the linker's work and of the processor's, the tables of
// plugins, samples for a heap profile, and shrinking, which is off. Each becomes a function that only returns.
var needless = anyOf(`moduledataverify1?`, `typelinksinit`, `mProf_Malloc`, `check`, `shrinkstack`)

// idle matches what has nothing to do in a simple program.
var idle = anyOf(
	// Memory is never given back.
	`__scavengerState_\.wake`, `__pageAlloc_\.scavenge`, `__scavengeIndex_\.(alloc|free|nextGen)`, `gcPaceScavenger`,
	// The collector stops the world, so it needs no help and no limit.
	`gcAssistAlloc`, `gcFlushBgCredit`, `__gcCPULimiterState_\.(update|resetCapacity|startGCTransition|finishGCTransition)`,
	// There is one processor, no timer and no finalizer, and no stack is ever freed.
	`defaultGOMAXPROCSUpdateEnable`, `__timers_\.check`, `markrootSpans`, `__cleanupQueue_\.flush`,
	`markrootFreeGStacks`, `freeStackSpans`, `stackcache_clear`, `gcComputeStartingStackSize`, `funcMaxSPDelta`,
	// Nothing reads these figures.
	`__cpuStats_\.accumulate`, `__timeHistogram_\.record`, `mProf_(NextCycle|Flush)`, `recordForPanic`, `saveAncestors`,
	// There is no environment, no hook at the exit and no traceback.
	`internal_cpu\.processOptions`, `internal_runtime_exithook\.Run`, `runtime_debug\.SetTraceback`,
	// The core has its own words for a bad number, and failed checks of bounds are merged.
	`strconv\.__NumError_\.Error`, `boundsError\.Error`,
)

// complicating matches the doors to what [unneeded] names. Every test has some of them.
var complicating = regexp.MustCompile(`^(runtime\.(SetFinalizer|addCleanup|Callers?|Stack|Goexit)$|time\.(Sleep|newTimer)$|weak\.|iter\.newcoro$|runtime\.__Pinner_)`)

// findSimple reports whether a program has one goroutine outside the runtime, and nothing that is [complicating].
func findSimple(m *module) bool {
	startsGoroutine := func(in instruction) bool { return m.calleeName(in) == "runtime.newproc" }
	return !slices.ContainsFunc(m.functions, func(f function) bool {
		return complicating.MatchString(f.name) || !f.isRuntime() && slices.ContainsFunc(f.body, startsGoroutine)
	})
}

func (m *module) isUnreached(f *function) bool {
	movesStack := f.name == "runtime.newstack" || f.name == "runtime.copystack"
	return diagnostic.MatchString(f.name) || m.isSimple && (unneeded.MatchString(f.name) || m.hasFixedStacks && movesStack)
}

func (m *module) isNeedless(f *function) bool {
	return needless.MatchString(f.name) || m.isSimple && idle.MatchString(f.name)
}

// justReturn zeroes a function's arguments and results, pops the return address, and says that the stack is not unwinding.
func justReturn(r record) (code []instruction) {
	goSP := instruction{op: opGlobalGet, value: globalSP}
	for at := int64(slotBytes); at <= int64(r.get(fieldArguments)); at += slotBytes {
		code = append(code, goSP, instruction{op: opI64Const}, instruction{op: opI64Store, value: at, extra: []byte{align64}})
	}
	return append(code, []instruction{
		goSP, {op: opI32Const, value: slotBytes}, {op: opI32Add}, {op: opGlobalSet, value: globalSP},
		{op: opI32Const, value: 0}, {op: opEnd},
	}...)
}

// dropUnreached empties the functions that are named above, and then every function that only they used.
func dropUnreached(m *module) {
	for i := range m.functions {
		if f := &m.functions[i]; m.isNeedless(f) {
			f.setBody(justReturn(m.recordOf(f)))
		}
	}
	var methods []int64
	if m.isSimple {
		methods = m.methods()
	}
	for i, isLive := range m.findLive(methods) {
		if !isLive {
			m.functions[i].setBody([]instruction{{op: opUnreachable}, {op: opEnd}})
		}
	}
}

// findLive takes any number that could be the address of a function for one, or of a word that holds one, as a closure does.
func (m *module) findLive(methods []int64) []bool {
	live := make([]bool, len(m.functions))
	for i := range m.functions {
		m.functions[i].isOnlyCalled = m.functions[i].isStraight
	}
	var reach func(at int64)
	enter := func(at int64) {
		if at >= 0 && at < int64(len(live)) {
			m.functions[at].isOnlyCalled = false
			reach(at)
		}
	}
	reachAddress := func(address int64) {
		if address > 0 && address <= int64(len(m.memory))-8 {
			address = int64(le.Uint64(m.memory[address:]))
		}
		enter(functionAt(address))
	}
	reach = func(at int64) {
		if at < 0 || at >= int64(len(live)) || live[at] || m.isUnreached(&m.functions[at]) {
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
		isEntered := !strings.Contains(f.name, ".") || f.name == "runtime.goexit" || f.name == neverCalled
		if isEntered || !m.isSimple {
			reach(int64(i))
		}
	}
	for _, method := range methods {
		enter(method)
	}
	for at := 0; at+8 <= len(m.memory); at += 8 {
		word := int64(le.Uint64(m.memory[at:]))
		held := functionAt(word)
		if held < 0 || held >= int64(len(live)) || !closure.MatchString(m.functions[held].name) {
			reachAddress(word)
		}
	}
	return live
}

// closure matches the functions that are written inside others, or that a go statement starts.
var closure = regexp.MustCompile(`\.(func|gowrap)[\d.]+$|^runtime\.updateMaxProcsGoroutine$`)

// functionAt returns the index of the function that starts at an address, or -1.
func functionAt(address int64) int64 {
	if address < firstPC || address%(1<<addressBits) != 0 {
		return -1
	}
	return (address - firstPC) >> addressBits
}

// isDropped reports whether a function is only a trap.
func (f *function) isDropped() bool { return len(f.body) == 2 && f.body[0].op == opUnreachable }
