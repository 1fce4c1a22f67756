package main

import "slices"

// shrinkBuckets rewrites the table that says where to start looking for a function's record. Go has a bucket
// for every 2^12 addresses, which here is sixteen for each function. One for sixteen functions is enough.
func shrinkBuckets(m *module) {
	const bucketBytes, sixteen = 20, 16
	find := m.named("runtime.findfunc").body
	at := slices.IndexFunc(find, func(in instruction) bool { return in.is(opI64Const, 12) })
	require(at >= 0 && find[at+1].op == opI64ShrU, "findfunc to shift an address")
	find[at].value = 20

	table := m.memory[m.symbols.word(wordBuckets):]
	for i := range m.functions {
		require(int(le.Uint32(table[i*sixteen*bucketBytes:])) == i, "a run of buckets for each function")
	}
	clear(table[:(len(m.functions)-1)*sixteen*bucketBytes+bucketBytes])
	for i := 0; i < len(m.functions); i += sixteen {
		le.PutUint32(table[i/sixteen*bucketBytes:], uint32(i))
	}
}
