package main

import "encoding/binary"

// The opcodes that the passes look at.
const (
	opUnreachable  = 0x00
	opNop          = 0x01
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opElse         = 0x05
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opDrop         = 0x1a
	opSelect       = 0x1b
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opLocalTee     = 0x22
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opFirstLoad    = 0x28
	opI32Load      = 0x28
	opI64Load      = 0x29
	opI32Load8U    = 0x2d
	opI32Load16U   = 0x2f
	opI64Load8U    = 0x31
	opLastLoad     = 0x35
	opI32Store     = 0x36
	opI64Store     = 0x37
	opI32Store8    = 0x3a
	opI32Store16   = 0x3b
	opI64Store8    = 0x3c
	opLastStore    = 0x3e
	opMemorySize   = 0x3f
	opMemoryGrow   = 0x40
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opI32Eqz       = 0x45
	opI32Eq        = 0x46
	opI32Ne        = 0x47
	opI32LtU       = 0x49
	opI64Eq        = 0x51
	opI64Eqz       = 0x50
	opI32Add       = 0x6a
	opI32Sub       = 0x6b
	opI32Mul       = 0x6c
	opI32And       = 0x71
	opI64Add       = 0x7c
	opI64ShrU      = 0x88
	opWrap         = 0xa7 // i32.wrap_i64
	opExtend       = 0xad // i64.extend_i32_u
	opLastNumeric  = 0xc4
	opMiscPrefix   = 0xfc
	opVectorPrefix = 0xfd

	noResult = 0x40 // This is the type of a block that gives no value.
	typeI32  = 0x7f
	typeI64  = 0x7e
)

// These follow opMiscPrefix.
const (
	lastConversion = 7
	memoryCopy     = 10
	memoryFill     = 11
)

// A load or a store states its alignment as a power of two, in bytes.
const (
	align16 = 1
	align32 = 2
	align64 = 3
)

// instruction is one instruction. Its value is its one immediate, or a load's or store's offset.
type instruction struct {
	op    byte
	value int64
	extra []byte  // It holds the other immediates, as they were read.
	table []int64 // It holds the labels of a br_table, and then its default.
}

func isBlock(op byte) bool   { return op >= opBlock && op <= opIf }
func isAccess(op byte) bool  { return op >= opFirstLoad && op <= opLastStore }
func isLocal(op byte) bool   { return op >= opLocalGet && op <= opLocalTee }
func isLoad(op byte) bool    { return op >= opFirstLoad && op <= opLastLoad }
func isStore(op byte) bool   { return op > opLastLoad && op <= opLastStore }
func isNumeric(op byte) bool { return op >= opI32Eqz && op <= opLastNumeric }

func isCall(in instruction) bool { return in.op == opCall || in.op == opCallIndirect }

func hasIndex(op byte) bool {
	return op == opBr || op == opBrIf || op == opCall || op >= opLocalGet && op <= opGlobalSet || op == opMemorySize || op == opMemoryGrow
}

func (in instruction) is(op byte, value int64) bool { return in.op == op && in.value == value }

func readInstruction(r *reader) instruction {
	in := instruction{op: r.take(1)[0]}
	start := r.rest
	op := in.op
	switch {
	case isBlock(op):
		in.value = int64(r.take(1)[0])
	case hasIndex(op):
		in.value = int64(r.unsigned())
	case op == opI32Const || op == opI64Const:
		in.value = r.signed()
	case op == opBrTable:
		for range r.unsigned() + 1 {
			in.table = append(in.table, int64(r.unsigned()))
		}
	case isAccess(op):
		in.extra = r.take(1)
		in.value = int64(r.unsigned())
	default:
		skipImmediates(op, r)
		in.extra = start[:len(start)-len(r.rest)]
	}
	return in
}

func skipImmediates(op byte, r *reader) {
	switch op {
	case opCallIndirect:
		r.unsigned()
		r.unsigned()
	case opF32Const:
		r.take(4)
	case opF64Const:
		r.take(8)
	case opMiscPrefix:
		skipMiscImmediates(r.unsigned(), r)
	case opVectorPrefix:
		skipVectorImmediates(r.unsigned(), r)
	case opUnreachable, opNop, opElse, opEnd, opReturn, opDrop, opSelect:
		// These have no immediates.
	default:
		require(isNumeric(op), "only known instructions")
	}
}

func skipMiscImmediates(op uint64, r *reader) {
	switch op {
	case memoryCopy:
		r.take(2)
	case memoryFill:
		r.take(1)
	default:
		require(op <= lastConversion, "only saturating conversions, memory.copy and memory.fill")
	}
}

func skipVectorImmediates(op uint64, r *reader) {
	const (
		lastAccess      = 11
		constant        = 12
		shuffle         = 13
		firstOnLane     = 21
		lastOnLane      = 34
		firstLaneAccess = 84
		lastLaneAccess  = 93
	)
	switch {
	case op <= lastAccess:
		r.unsigned()
		r.unsigned()
	case op == constant || op == shuffle:
		r.take(16)
	case firstOnLane <= op && op <= lastOnLane:
		r.take(1)
	default:
		require(op < firstLaneAccess || op > lastLaneAccess, "no loads or stores of lanes")
	}
}

func (in instruction) appendTo(dst []byte) []byte {
	dst = append(dst, in.op)
	dst = append(dst, in.extra...)
	op := in.op
	switch {
	case isBlock(op):
		return append(dst, byte(in.value))
	case hasIndex(op) || isAccess(op):
		return binary.AppendUvarint(dst, uint64(in.value))
	case op == opI32Const || op == opI64Const:
		return appendSigned(dst, in.value)
	case op == opBrTable:
		dst = binary.AppendUvarint(dst, uint64(len(in.table)-1))
		for _, label := range in.table {
			dst = binary.AppendUvarint(dst, uint64(label))
		}
	}
	return dst
}
