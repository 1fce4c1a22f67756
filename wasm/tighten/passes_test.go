package main

import (
	"reflect"
	"slices"
	"testing"
)

// These tests give single passes a few instructions. program_test.go runs what they make of whole programs.

func op(code byte, value ...int64) instruction {
	return instruction{op: code, value: slices.Max(append(value, 0))}
}

func graphOf(codes ...[]instruction) *graph {
	g := &graph{}
	for i, code := range codes {
		g.nodes = append(g.nodes, node{code: code, isEntry: i == 0, resumes: i == 0})
	}
	return g
}

func requireCode(t *testing.T, got, want []instruction) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b instruction) bool { return a.is(b.op, b.value) }) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestSimplify(t *testing.T) {
	const i32LtS, i32GeS, f32Lt = 0x48, 0x4e, 0x5d
	for _, c := range [][2][]instruction{
		{{op(opLocalGet, 2), op(opExtend), op(opWrap)}, {op(opLocalGet, 2)}},
		{{op(opI64Const, 1<<32+5), op(opWrap)}, {op(opI32Const, 5)}},
		{{op(opLocalSet, 3), op(opLocalGet, 3)}, {op(opLocalTee, 3)}},
		{{op(opLocalSet, 3), op(opLocalGet, 4)}, {op(opLocalSet, 3), op(opLocalGet, 4)}},
		{{op(i32LtS), op(opExtend), op(opI64Eqz)}, {op(i32GeS)}},
		{{op(f32Lt), op(opI32Eqz)}, {op(f32Lt), op(opI32Eqz)}}, // With NaN, "not less" is not "greater or equal".
		{{op(opWrap), op(opExtend)}, {op(opWrap), op(opExtend)}},
	} {
		requireCode(t, simplify(c[0]), c[1])
	}
}

func TestBarriersGoOnlyOutsideTheRuntime(t *testing.T) {
	m := &module{barrierFlag: 800}
	test := []instruction{op(opI32Const, 800), op(opI32Load), op(opI32Eqz), op(opJumpIf, 2), op(opJump, 1)}
	for name, want := range map[string][]instruction{"main.f": {op(opJump, 2)}, "runtime.f": test} {
		g := graphOf(slices.Clone(test))
		g.dropBarriers(m, &function{name: name})
		requireCode(t, g.nodes[0].code, want)
	}
}

func callThatPanics(callee int64) []instruction {
	return []instruction{
		getSP, op(opI32Const, 8), op(opI32Sub), op(opLocalTee, localSP), op(opGlobalSet, globalSP),
		getSP, op(opI64Const, 7), op(opI64Store), op(opI32Const), op(opCall, callee), op(opReturn),
	}
}

func TestOnlyFailedChecksAreMerged(t *testing.T) {
	m := &module{sigpanic: 1, functions: []function{{name: "runtime.goPanicIndex"}, {name: "runtime.sigpanic"}, {name: "runtime.gopanic"}}}
	g := graphOf(callThatPanics(0), callThatPanics(2), callThatPanics(0))
	g.mergeFailedChecks(m)
	for i, want := range [][]instruction{{op(opJump, 3)}, callThatPanics(2), {op(opJump, 3)}, callThatPanics(1)} {
		requireCode(t, g.nodes[i].code, want)
	}
}

func TestOnlyPrintingIsSkippedOnTheWayToAThrow(t *testing.T) {
	const outOfMemory = 4
	m := &module{
		functions: []function{{name: "runtime.printint"}, {name: "runtime.throw"}, {name: "runtime.unlock"}},
		memory:    []byte("bad out of memory"),
	}
	throw := func(message int64) []instruction {
		return []instruction{op(opI64Const, message), op(opCall, 1), op(opReturn)}
	}
	g := graphOf(
		[]instruction{op(opJumpIf, 2), op(opJumpIf, 4), op(opJump, 1)},
		[]instruction{op(opCall, 2), op(opJump, 2)},
		[]instruction{op(opCall, 0), op(opJump, 3)},
		throw(1),
		throw(outOfMemory),
	)
	j := &job{graph: g, module: m, function: &function{}}
	j.trapEarly()
	requireCode(t, g.nodes[0].code, slices.Concat(trapIfTrue, []instruction{op(opJumpIf, 4), op(opJump, 1)}))
	requireCode(t, g.nodes[1].code, []instruction{op(opCall, 2), op(opUnreachable)})
	requireCode(t, g.nodes[4].code, throw(outOfMemory))
}

func TestLoopsAreFoundUnlessTheyHaveTwoWaysIn(t *testing.T) {
	g := graphOf([]instruction{op(opJump, 2)}, []instruction{op(opJump, 2)}, []instruction{op(opJumpIf, 1), op(opJump, 3)}, []instruction{op(opReturn)})
	want := []item{{node: 0}, {node: 2, loop: []item{{node: 2}, {node: 1}}}, {node: 3}}
	if got := g.order(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
	g.nodes[0].code = []instruction{op(opJumpIf, 1), op(opJump, 2)}
	if got := g.order(); got != nil {
		t.Errorf("a loop with two ways in gives %v", got)
	}
}

func TestAValueMovesToItsUseUnlessSomethingMayChangeIt(t *testing.T) {
	load := []instruction{op(opLocalGet, 5), op(opI32Load), op(opLocalSet, 6)}
	use := []instruction{op(opLocalGet, 6), op(opReturn)}
	for _, c := range []struct {
		between []instruction
		moves   bool
	}{
		{[]instruction{getSP, op(opI32Const, 1), op(opI32Store, 8)}, true}, // Nothing can point to this slot of the frame.
		{[]instruction{op(opLocalGet, 7), op(opI32Const, 1), op(opI32Store)}, false},
		{[]instruction{op(opI32Const, 1), op(opLocalSet, 5)}, false},
		{[]instruction{op(opCall, 1)}, false},
	} {
		want := slices.Concat(load, c.between, use)
		g := graphOf(slices.Clone(want))
		if c.moves {
			want = slices.Concat(c.between, load[:2], use[1:])
		}
		g.forwardLocals()
		requireCode(t, g.nodes[0].code, want)
	}
}

func TestCopiesShareALocalUnlessBothAreNeeded(t *testing.T) {
	get := func(local int64) instruction { return op(opLocalGet, local) }
	set := func(local int64) instruction { return op(opLocalSet, local) }
	call := op(opCall)
	for name, c := range map[string]struct{ code, want []instruction }{
		"a saved value": {
			[]instruction{op(opI64Const), set(2), call, get(2), set(3), call, get(3), set(2), call, get(2)},
			[]instruction{op(opI64Const), set(2), call, call, call, get(2)},
		},
		"a value that is changed after it was saved": {
			[]instruction{op(opI64Const), set(3), call, get(3), set(2), op(opI64Const, 1), set(3), call, get(2), get(3)},
			[]instruction{op(opI64Const), set(2), call, op(opI64Const, 1), set(3), call, get(2), get(3)},
		},
		"a value that an if may change": {
			[]instruction{op(opI64Const), set(2), call, get(2), set(3), op(opIf), op(opI64Const, 1), set(2), op(opEnd), get(2), get(3)},
			[]instruction{op(opI64Const), set(2), call, get(2), set(3), op(opIf), op(opI64Const, 1), set(2), op(opEnd), get(2), get(3)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			j := &job{graph: graphOf(c.code), function: &function{canBeStraight: true, locals: []localGroup{{1, typeI32}, {2, typeI64}}}}
			j.allocateLocals()
			requireCode(t, j.nodes[0].code, c.want)
		})
	}
}

func TestASlotIsPrivateUnlessAPointerACopyOrACalleeReachesIt(t *testing.T) {
	store := func(slot int64) []instruction {
		return []instruction{getSP, op(opI64Const), {op: opI64Store, value: slot, extra: []byte{align64}}}
	}
	address := func(slot int64) []instruction {
		return []instruction{getSP, op(opExtend), op(opI64Const, slot), op(opI64Add)}
	}
	stores := slices.Concat(store(8), store(16), store(24), store(32))
	frame := record{bytes: make([]byte, 4*fields), pcTables: append([]byte{0}, pcTable{32}.encode()...)}
	frame.set(fieldFrameSize, 1)
	for name, c := range map[string]struct {
		more []instruction
		want []int64
	}{
		"nothing":          {nil, []int64{8, 16, 24, 32}},
		"a pointer":        {append(address(24), op(opLocalSet, 2)), []int64{8, 16}},
		"a byte":           {[]instruction{getSP, {op: opI32Load8U, value: 17, extra: []byte{0}}}, []int64{8, 24, 32}},
		"a fill":           {append(address(16), op(opWrap), op(opI32Const), op(opI32Const, 16), instruction{op: opMiscPrefix, extra: []byte{memoryFill}}), []int64{8, 32}},
		"an indirect call": {[]instruction{op(opCallIndirect)}, nil},
	} {
		j := &job{graph: graphOf(slices.Concat(stores, c.more, []instruction{op(opReturn)})), record: frame}
		if got := j.privateSlots(); !slices.Equal(got, c.want) {
			t.Errorf("with %s, the private slots are %v, expected %v", name, got, c.want)
		}
	}
}

func TestWhatIsUnreachedTakesWhatOnlyItUsesWithIt(t *testing.T) {
	calls := func(callees ...int64) (body []instruction) {
		for _, callee := range callees {
			body = append(body, op(opCall, callee))
		}
		return append(body, op(opEnd))
	}
	m := &module{isSimple: true, functions: []function{
		{name: "an_export", body: calls(1, 3)}, {name: "runtime.schedtrace", body: calls(2, 3)},
		{name: "runtime.onlyForTraces", body: calls()}, {name: "runtime.shared", body: calls()},
		{name: "main.method", body: calls()},
	}}
	live := m.findLive([]int64{4})
	want := []bool{true, false, false, true, true}
	if !slices.Equal(live, want) {
		t.Errorf("these are live: %v, expected %v", live, want)
	}
}

func TestATableOfAddressesIsEncodedAsGoReadsIt(t *testing.T) {
	// The pairs are a zigzag change of value, from -1, and a count.
	table := pcTable{0, 0, 24, 24, 24, 0}
	want := []byte{2, 2, 48, 3, 47, 1, 0}
	r := record{bytes: make([]byte, 4*fields), pcTables: append([]byte{0}, want...)}
	r.set(fieldFrameSize, 1)
	if !slices.Equal(table.encode(), want) || !slices.Equal(r.pcTable(fieldFrameSize), table) {
		t.Errorf("it is encoded as %v, and read as %v", table.encode(), r.pcTable(fieldFrameSize))
	}
}

func TestSimilarFunctionsAreArrangedTogether(t *testing.T) {
	a := []byte("the quick brown fox jumps over the lazy dog")
	b := []byte("0123456789 9876543210 0246813579 1357902468")
	if got := similarOrder([][]byte{a, b, a, b}); !slices.Equal(got, []int{0, 2, 1, 3}) {
		t.Errorf("the order is %v", got)
	}
}

func TestSkippingAPassSkipsThoseThatNeedIt(t *testing.T) {
	var names []string
	for _, p := range passesWithout([]string{"restructure", "unreached"}) {
		names = append(names, p.name)
	}
	if !slices.Equal(names, []string{"simplify", "manual", "buckets", "arrange"}) {
		t.Errorf("these are left: %v", names)
	}
}
