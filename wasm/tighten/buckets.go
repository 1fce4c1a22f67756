package main

import "slices"

// shrinkBuckets rewrites the table that says where to start looking for a function's record. Go has a bucket
// for every 2^12 addresses, which here is sixteen for each function. One for sixteen functions is enough.
func shrinkBuckets(m *module) {
	const (
		bucketBytes           = 20
		oldShift              = 12
		newShift              = 20
		oldBucketsPerFunction = 1 << (addressBits - oldShift)
		functionsPerNewBucket = 1 << (newShift - addressBits)
		oldBytesPerFunction   = oldBucketsPerFunction * bucketBytes
	)
	find := m.named("runtime.findfunc").body
	at := slices.IndexFunc(find, func(in instruction) bool { return in.is(opI64Const, oldShift) })
	require(at >= 0 && find[at+1].op == opI64ShrU, "findfunc to shift an address")
	find[at].value = newShift

	table := m.memory[m.symbols.word(wordBuckets):]
	for i := range m.functions {
		require(int(le.Uint32(table[i*oldBytesPerFunction:])) == i, "a run of buckets for each function")
	}
	clear(table[:(len(m.functions)-1)*oldBytesPerFunction+bucketBytes])
	for i := 0; i < len(m.functions); i += functionsPerNewBucket {
		le.PutUint32(table[i/functionsPerNewBucket*bucketBytes:], uint32(i))
	}
}
