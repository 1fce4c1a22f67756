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
	sigpanic    int64 // the index of the function that a failed nil check calls
	barrierFlag int64 // see findBarrierFlag
	functions   []function
	memory      []byte // as the data section leaves it
	symbols     symbols

	isSimplified bool
}

type function struct {
	name    string
	locals  []localGroup
	body    []instruction
	address int64

	lacksParameter bool

	frameSizes, stackMaps pcTable // if its addresses have been renumbered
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

func (f *function) isRuntime() bool {
	return strings.HasPrefix(f.name, "runtime") || strings.HasPrefix(f.name, "internal")
}

// callee returns the function that a call instruction names, or nil if it is imported.
func (m *module) callee(call instruction) *function {
	if at := int(call.value) - m.imports; at >= 0 {
		return &m.functions[at]
	}
	return nil
}

func (m *module) named(name string) *function {
	at := slices.IndexFunc(m.functions, func(f function) bool { return f.name == name })
	require(at >= 0, "a function "+name)
	return &m.functions[at]
}

type reader struct{ rest []byte }

func (r *reader) take(n int) []byte {
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) unsigned() uint64 {
	n, size := binary.Uvarint(r.rest)
	r.take(size)
	return n
}

func (r *reader) signed() (n int64) {
	for shift := 0; ; shift += 7 {
		b := r.take(1)[0]
		n |= int64(b&0x7f) << shift
		if b < 0x80 {
			if shift < 57 && b&0x40 != 0 {
				n |= -1 << (shift + 7)
			}
			return n
		}
	}
}

func (r *reader) sized() []byte { return r.take(int(r.unsigned())) }

func appendSigned(dst []byte, n int64) []byte {
	for ; n < -64 || n >= 64; n >>= 7 {
		dst = append(dst, byte(n)|0x80)
	}
	return append(dst, byte(n)&0x7f)
}

func appendSized(dst, contents []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(contents))), contents...)
}

const header = "\x00asm\x01\x00\x00\x00"

func readModule(input []byte) *module {
	require(bytes.HasPrefix(input, []byte(header)), "a WebAssembly module")
	m := &module{}
	for r := (reader{input[len(header):]}); len(r.rest) > 0; {
		s := section{r.take(1)[0], r.sized()}
		m.sections = append(m.sections, s)
		contents := (&reader{s.contents})
		switch s.id {
		case importSection:
			m.imports = int(contents.unsigned()) // Go imports only functions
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
		f.address = firstPC + int64(i)<<16
		for range code.unsigned() {
			f.locals = append(f.locals, localGroup{code.unsigned(), code.take(1)[0]})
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
		m.memory = append(m.memory, make([]byte, max(0, int(offset.value)+len(data)-len(m.memory)))...)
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
			out = appendSized(append(out, s.id), s.contents)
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
		code = append(binary.AppendUvarint(code, group.count), group.kind)
	}
	for _, in := range f.body {
		code = in.appendTo(code)
	}
	return code
}

// writeData breaks memory into segments only at long runs of zeros. The linker breaks it at
// every short one, and tens of thousands of offsets compress far worse than the zeros would.
func (m *module) writeData() []byte {
	gap := make([]byte, 512)
	var segments []byte
	count := uint64(0)
	for rest := m.memory; ; count++ {
		rest = bytes.TrimLeft(rest, "\x00")
		if len(rest) == 0 {
			return append(binary.AppendUvarint(nil, count), segments...)
		}
		data, _, _ := bytes.Cut(rest, gap)
		segments = instruction{op: opI32Const, value: int64(len(m.memory) - len(rest))}.appendTo(append(segments, 0))
		segments = appendSized(append(segments, opEnd), data)
		rest = rest[len(data):]
	}
}
