package main

import (
	"regexp"
	"slices"
	"sort"
)

// Go describes every type for reflection, which the module does not have. The collector needs only a type's size and
// pointers, a map its keys and elements, and a conversion to an interface the methods. This file zeroes the rest.

// The places of the members of abi.Type. What is particular to a kind follows at typeBytes.
const (
	typeHash   = 16
	typeFlags  = 20
	typeAlign  = 21
	typeKind   = 23
	typeGCData = 32
	typeName   = 40
	typeBytes  = 48
)

// The flags of a type.
const (
	flagHasMethods   = 1 << 0
	flagExtraStar    = 1 << 1
	flagMaskOnDemand = 1 << 4 // The collector finds its pointers from its fields or elements.
)

// The kinds of type that have more than abi.Type.
const (
	kindArray = 17 + iota
	kindChan
	kindFunc
	kindInterface
	kindMap
	kindPointer
	kindSlice
	kindString
	kindStruct
	kindLast
)

// kindBytes is what each of those kinds has after abi.Type.
var kindBytes = map[byte]int{kindArray: 24, kindChan: 16, kindFunc: 8, kindInterface: 32, kindMap: 88, kindPointer: 8, kindSlice: 8, kindStruct: 32}

const (
	uncommonBytes = 16
	methodBytes   = 16
	fieldBytes    = 24
	noMethodType  = 1<<32 - 1 // The linker has removed the method.
)

// readsTypes matches the functions that look further into a type than this pass allows for.
var readsTypes = regexp.MustCompile(`^(reflect\.[A-Z]|reflect\.__|runtime\.typehash$|runtime\.SetFinalizer$|errors\.[Aa]s$|internal_reflectlite\.(implements|Swapper))`)

// descriptor is a type's place in memory.
type descriptor struct {
	start, end int
	live       bool
}

type typeSection struct {
	memory     []byte
	start, end int
	types      []*descriptor
	names      map[int]bool // It says of each name that a type has whether the runtime reads it.
}

func readTypes(m *module) *typeSection {
	s := &typeSection{memory: m.memory, start: m.symbols.word(wordTypes), end: m.symbols.word(wordTypesEnd), names: map[int]bool{}}
	s.findTypes()
	return s
}

// methods returns the indexes of the functions that the runtime may put in the table of an interface.
// Those have the name of some interface's method.
func (m *module) methods() (indexes []int64) {
	s := readTypes(m)
	nameAt := func(member int) string {
		r := reader{s.memory[s.start+s.read32(member)+1:]} // Its flags come first.
		return string(r.sized())
	}
	wanted := map[string]bool{}
	for _, t := range s.types {
		if s.kind(t.start) == kindInterface {
			for _, method := range s.members(t, 8) {
				wanted[nameAt(method)] = true
			}
		}
	}
	firstEntry := int64(m.symbols.record(0).get(fieldEntry))
	step := int64(m.symbols.record(1).get(fieldEntry)) - firstEntry
	for _, t := range s.types {
		first, count := s.methods(t.start)
		for method := first; method < first+count*methodBytes; method += methodBytes {
			if s.read32(method+4) != noMethodType && wanted[nameAt(method)] {
				indexes = append(indexes, (int64(s.read32(method+8))-firstEntry)/step)
			}
		}
	}
	return indexes
}

// stripTypes leaves a program alone if it has reflection, as every test has.
func stripTypes(m *module) {
	if slices.ContainsFunc(m.functions, func(f function) bool { return readsTypes.MatchString(f.name) && !f.isDropped() }) {
		return
	}
	s := readTypes(m)

	constants := map[uint32]bool{}
	for _, f := range m.functions {
		for _, in := range f.body {
			if in.op == opI32Const || in.op == opI64Const || isAccess(in.op) {
				constants[uint32(in.value)] = true
				s.reach(int(in.value))
			}
		}
	}
	for at := 0; at+8 <= len(m.memory); at += 8 {
		if s.typeAt(at) == nil {
			s.reach(s.read64(at))
		}
	}

	for _, t := range s.types {
		s.listNames(t)
	}
	for _, t := range s.types {
		s.strip(t, constants)
	}
	for at, needed := range s.names {
		if !needed {
			clear(s.memory[at:][:s.nameBytes(at)])
		}
	}
}

func (s *typeSection) read64(at int) int        { return int(le.Uint64(s.memory[at:])) }
func (s *typeSection) read32(at int) int        { return int(le.Uint32(s.memory[at:])) }
func (s *typeSection) read16(at int) int        { return int(le.Uint16(s.memory[at:])) }
func (s *typeSection) kind(start int) byte      { return s.memory[start+typeKind] }
func (s *typeSection) has(start, flag int) bool { return int(s.memory[start+typeFlags])&flag != 0 }

// findTypes knows a descriptor by its members, since the module has no list of them all.
func (s *typeSection) findTypes() {
	for at := s.start; at+typeBytes <= s.end; at += 8 {
		if !s.looksLikeType(at) {
			continue
		}
		require(s.typeAt(at) == nil, "descriptors of types not to overlap")
		s.types = append(s.types, &descriptor{start: at, end: s.endOf(at)})
	}
}

// looksLikeType reports whether every member at an address has a value that a descriptor's could have.
func (s *typeSection) looksLikeType(at int) bool {
	size := s.read64(at)
	pointerBytes := s.read64(at + 8)
	align := s.memory[at+typeAlign]
	fieldAlign := s.memory[at+typeAlign+1]
	name := s.start + s.read32(at+typeName)
	hasKind := s.kind(at) > 0 && s.kind(at) <= kindLast
	hasSize := size < 1<<40 && size >= pointerBytes
	hasAlignment := slices.Contains([]byte{1, 2, 4, 8, 16}, align) && fieldAlign == align
	hasAddresses := s.read64(at+typeGCData) < 1<<32 && name > s.start && name < s.end
	return hasKind && hasSize && hasAlignment && hasAddresses
}

// endOf returns where a descriptor ends: after its fields or parameters, and then its methods.
func (s *typeSection) endOf(start int) int {
	own := start + typeBytes
	end := own + kindBytes[s.kind(start)]
	if s.has(start, flagHasMethods) {
		first, count := s.methods(start)
		require(first >= end+uncommonBytes && first+count*methodBytes <= s.end, "a type's methods to follow it")
		return first + count*methodBytes
	}
	switch s.kind(start) {
	case kindFunc:
		const variadic = 1 << 15 // This flag shares a number with the count of results.
		parameters := s.read16(own)
		results := s.read16(own+2) &^ variadic
		return end + 8*(parameters+results)
	case kindInterface:
		return end + 8*s.read64(own+16)
	case kindStruct:
		return end + fieldBytes*s.read64(own+16)
	}
	return end
}

// uncommon returns the place of a type's abi.UncommonType.
func (s *typeSection) uncommon(start int) int { return start + typeBytes + kindBytes[s.kind(start)] }

func (s *typeSection) methods(start int) (first, count int) {
	if !s.has(start, flagHasMethods) {
		return 0, 0
	}
	at := s.uncommon(start)
	return at + s.read32(at+8), s.read16(at + 4)
}

// members returns the places of a struct's fields, or of an interface's methods.
func (s *typeSection) members(t *descriptor, size int) (places []int) {
	first := s.read64(t.start + typeBytes + 8)
	for i := range s.read64(t.start + typeBytes + 16) {
		places = append(places, first+i*size)
		require(first > t.start && first+(i+1)*size <= t.end, "a type's members to follow it")
	}
	return places
}

func (s *typeSection) typeAt(address int) *descriptor {
	after := sort.Search(len(s.types), func(i int) bool { return s.types[i].start > address })
	if after == 0 || address >= s.types[after-1].end {
		return nil
	}
	return s.types[after-1]
}

// reach marks the type at an address as live, and those that the runtime goes on to from there.
func (s *typeSection) reach(address int) {
	t := s.typeAt(address)
	if t == nil || t.live {
		return
	}
	t.live = true
	own := t.start + typeBytes
	switch s.kind(t.start) {
	case kindMap:
		// These are the types of its keys, its elements and its groups.
		s.reach(s.read64(own))
		s.reach(s.read64(own + 8))
		s.reach(s.read64(own + 16))
	case kindStruct:
		for _, field := range s.members(t, fieldBytes) {
			if s.has(t.start, flagMaskOnDemand) {
				s.reach(s.read64(field + 8))
			}
		}
	case kindArray, kindChan, kindPointer, kindSlice:
		s.reach(s.read64(own))
	}
}

// listNames notes the names that a type has. Only those of methods and of their packages are ever compared.
func (s *typeSection) listNames(t *descriptor) {
	note := func(at int, needed bool) {
		if at > s.start && at < s.end {
			s.names[at] = s.names[at] || needed
		}
	}
	note(s.start+s.read32(t.start+typeName), false)
	first, count := s.methods(t.start)
	for i := range count {
		method := first + i*methodBytes
		note(s.start+s.read32(method), t.live && s.read32(method+4) != noMethodType)
	}
	switch s.kind(t.start) {
	case kindStruct:
		for _, field := range s.members(t, fieldBytes) {
			note(s.read64(field), false)
		}
	case kindInterface:
		for _, method := range s.members(t, 8) {
			note(s.start+s.read32(method), t.live)
		}
	}
}

// nameBytes returns the size of an abi.Name: its flags, its text, and perhaps a tag and a package.
func (s *typeSection) nameBytes(at int) int {
	const (
		hasTag     = 1 << 1
		hasPackage = 1 << 2
	)
	r := reader{s.memory[at:s.end]}
	flags := r.take(1)[0]
	r.sized()
	if flags&hasTag != 0 {
		r.sized()
	}
	if flags&hasPackage != 0 {
		r.take(4)
	}
	return s.end - at - len(r.rest)
}

// strip zeroes a dead type, and what is never read of a live one.
func (s *typeSection) strip(t *descriptor, constants map[uint32]bool) {
	if !t.live {
		clear(s.memory[t.start:t.end])
		return
	}
	s.memory[t.start+typeFlags] &^= flagExtraStar
	clear(s.memory[t.start+typeName : t.start+typeBytes])

	first, count := s.methods(t.start)
	hasMethods := false
	for i := range count {
		method := first + i*methodBytes
		if s.read32(method+4) == noMethodType {
			clear(s.memory[method:][:4])
		} else {
			hasMethods = true
		}
	}
	// A type switch compares hashes with constants, and the table of interfaces is keyed by them.
	if !hasMethods && s.kind(t.start) != kindInterface && !constants[uint32(s.read32(t.start+typeHash))] {
		clear(s.memory[t.start+typeHash:][:4])
	}
	if s.kind(t.start) == kindStruct && !s.has(t.start, flagMaskOnDemand) {
		for _, field := range s.members(t, fieldBytes) {
			clear(s.memory[field:][:fieldBytes])
		}
		clear(s.memory[t.start+typeBytes:][:kindBytes[kindStruct]])
	}
}
