package main

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
)

// The ids of sections.
const (
	customSection   = 0
	importSection   = 2
	functionSection = 3
	globalSection   = 6
	exportSection   = 7
	elementSection  = 9
	codeSection     = 10
	dataSection     = 11
)

type section struct {
	id       byte
	contents []byte
}

type module struct {
	sections    []section
	imports     int
	sigpanic    int64 // This is the index of the function that a failed nil check calls.
	barrierFlag int64 // This is the address of runtime.writeBarrier.
	functions   []function
	memory      []byte // This is the memory as the data section leaves it.
	symbols     symbols

	isSimplified    bool
	isSimple        bool // The program uses none of the runtime that [unneeded] names.
	messages        []message
	hasFixedStacks  bool
	straightAddress int64 // This is the address of the function whose record all straight ones share.
}

type function struct {
	name    string
	locals  []localGroup
	body    []instruction
	address int64

	lacksParameter bool
	canBeStraight  bool
	isOnlyCalled   bool // It is never resumed, and nothing has its address, so it needs no place in the table.
	isStraight     bool
	mayBeResumed   bool // It may ask its caller to unwind, and yet return later.

	frameSizes, stackMaps pcTable // They are nil until its addresses are renumbered or its symbols stripped.
}

type localGroup struct {
	count uint64
	kind  byte
}

// localCount returns the number of a function's locals, with the one parameter that Go's functions have.
func (f *function) localCount() int64 {
	n := int64(1)
	if f.lacksParameter {
		n = 0
	}
	for _, group := range f.locals {
		n += int64(group.count)
	}
	return n
}

// addLocal returns the number of a new local.
func (f *function) addLocal(kind byte) int64 {
	if last := len(f.locals) - 1; last >= 0 && f.locals[last].kind == kind {
		f.locals[last].count++
	} else {
		f.locals = append(f.locals, localGroup{1, kind})
	}
	return f.localCount() - 1
}

// localsOf returns the numbers of the locals of one type.
func (f *function) localsOf(kind byte) (locals []int64) {
	next := int64(1)
	for _, group := range f.locals {
		for range group.count {
			if group.kind == kind {
				locals = append(locals, next)
			}
			next++
		}
	}
	return locals
}

func (f *function) setBody(body []instruction) {
	f.locals = nil
	f.body = slices.Clone(body)
}

// isRuntime leaves out strconv, whose functions the runtime calls only to print, and to read its settings.
func (f *function) isRuntime() bool {
	isInternal := strings.HasPrefix(f.name, "internal") && !strings.HasPrefix(f.name, "internal_strconv")
	return strings.HasPrefix(f.name, "runtime") || isInternal
}

// callee returns the function that a call instruction names, or nil if it is imported.
func (m *module) callee(call instruction) *function {
	if at := int(call.value) - m.imports; at >= 0 {
		return &m.functions[at]
	}
	return nil
}

// calleeName returns the name of the function that an instruction calls directly, or else "".
func (m *module) calleeName(in instruction) string {
	if in.op != opCall || m.callee(in) == nil {
		return ""
	}
	return m.callee(in).name
}

func (m *module) named(name string) *function {
	at := slices.IndexFunc(m.functions, func(f function) bool { return f.name == name })
	require(at >= 0, "a function "+name)
	return &m.functions[at]
}

// indexOf returns the number by which a function is called. It holds until the functions are arranged.
func (m *module) indexOf(f *function) int64 {
	return int64(m.imports) + functionAt(f.address)
}

func (m *module) recordOf(f *function) record { return m.symbols.record(int(functionAt(f.address))) }

const header = "\x00asm\x01\x00\x00\x00"

func readModule(input []byte) *module {
	require(bytes.HasPrefix(input, []byte(header)), "a WebAssembly module")
	m := &module{}
	r := reader{input[len(header):]}
	for len(r.rest) > 0 {
		s := section{id: r.take(1)[0]}
		s.contents = r.sized()
		m.sections = append(m.sections, s)
		contents := &reader{s.contents}
		switch s.id {
		case importSection:
			m.imports = int(contents.unsigned()) // Go imports only functions.
		case codeSection:
			m.readCode(contents)
		case dataSection:
			m.readData(contents)
		case customSection:
			if string(contents.sized()) == "name" {
				m.readNames(contents)
			}
		}
	}
	require(m.sigpanic > 0, "a name section: do not link with -s")
	return m
}

func (m *module) readCode(r *reader) {
	m.functions = make([]function, r.unsigned())
	for i := range m.functions {
		f := &m.functions[i]
		code := &reader{r.sized()}
		f.address = firstPC + int64(i)<<addressBits
		for range code.unsigned() {
			count := code.unsigned()
			kind := code.take(1)[0]
			f.locals = append(f.locals, localGroup{count, kind})
		}
		for len(code.rest) > 0 {
			f.body = append(f.body, readInstruction(code))
		}
	}
}

func (m *module) readData(r *reader) {
	for range r.unsigned() {
		require(r.unsigned() == 0, "active data segments")
		offset := readInstruction(r)
		require(offset.op == opI32Const && readInstruction(r).op == opEnd, "constant data offsets")
		data := r.sized()
		lacking := int(offset.value) + len(data) - len(m.memory)
		m.memory = append(m.memory, make([]byte, max(lacking, 0))...)
		copy(m.memory[offset.value:], data)
	}
}

func (m *module) readNames(r *reader) {
	require(r.take(1)[0] == 1, "the names of functions")
	names := &reader{r.sized()}
	for range names.unsigned() {
		at := int(names.unsigned()) - m.imports
		name := names.sized()
		if at >= 0 {
			m.functions[at].name = string(name)
			if string(name) == "runtime.sigpanic" {
				m.sigpanic = int64(at + m.imports)
			}
		}
	}
}

func (m *module) write(keepNames bool) []byte {
	out := []byte(header)
	for _, s := range m.sections {
		switch s.id {
		case codeSection:
			s.contents = m.writeCode()
		case dataSection:
			s.contents = m.writeData()
		}
		if s.id != customSection || keepNames {
			out = append(out, s.id)
			out = appendSized(out, s.contents)
		}
	}
	return out
}

func (m *module) writeCode() []byte {
	out := binary.AppendUvarint(nil, uint64(len(m.functions)))
	for _, f := range m.functions {
		out = appendSized(out, f.encode())
	}
	return out
}

func (f *function) encode() []byte {
	code := binary.AppendUvarint(nil, uint64(len(f.locals)))
	for _, group := range f.locals {
		code = binary.AppendUvarint(code, group.count)
		code = append(code, group.kind)
	}
	for _, in := range f.body {
		code = in.appendTo(code)
	}
	return code
}

// writeData breaks memory into segments only at long runs of zeros. The linker breaks it at
// every short one, and tens of thousands of offsets compress far worse than the zeros would.
func (m *module) writeData() []byte {
	const activeSegment = 0
	gap := make([]byte, 512)
	var segments []byte
	count := uint64(0)
	rest := bytes.TrimLeft(m.memory, "\x00")
	for len(rest) > 0 {
		data, _, _ := bytes.Cut(rest, gap)
		offset := instruction{op: opI32Const, value: int64(len(m.memory) - len(rest))}
		segments = append(segments, activeSegment)
		segments = offset.appendTo(segments)
		segments = append(segments, opEnd)
		segments = appendSized(segments, data)
		count++
		rest = bytes.TrimLeft(rest[len(data):], "\x00")
	}
	out := binary.AppendUvarint(nil, count)
	return append(out, segments...)
}
