package hashtable

import (
	"math/bits"

	"github.com/dchest/siphash"
)

// index is the open-addressed part of a table. It leads from a hash to the number of an entry.
type index struct {
	slots      []uint32 // Each holds an entry's number plus one, or 0 if it is free.
	shift      uint     // A hash that is shifted right by this is the number of its first slot.
	collisions int      // This counts the filled slots that additions have passed since the last rebuild.
	sipKey     uint64   // If it is not 0, keys were chosen to collide, and are hashed with SipHash under this key.
}

// longestRun is more filled slots in a row than chance ever gives.
const longestRun = 256

// resize makes empty slots for n entries. A small table is kept nearly empty, so
// that a lookup seldom takes a second step and its branches are predicted.
func (x *index) resize(n int) {
	const smallTable = 1 << 12
	power := bits.Len(uint(max(2*n, min(8*n, smallTable), 8)))
	x.slots = make([]uint32, 1<<power)
	x.shift = uint(64 - power)
	x.collisions = 0
}

// needsRebuild is told of each addition, and of the collisions that it met. If the table of n entries is
// crowded, or has met far more collisions than chance gives, it empties the slots and returns true.
func (x *index) needsRebuild(n, collisions int, contents []byte) bool {
	x.collisions += collisions
	if collisions > longestRun || x.collisions > 8*n+1024 {
		// The core has no source of randomness, so the new key comes from the contents.
		// Whoever chose those cannot also aim at the key that they produce.
		x.sipKey = siphash.Hash(x.sipKey, uint64(n), contents) | 1
	} else if max(2*n, min(4*n, 1<<11)) <= len(x.slots) {
		return false // A large table may be half full, and a small one a quarter.
	}
	x.resize(n)
	return true
}

// scattersLongRun looks for a run of filled slots that is past longestRun. If there is one, it empties the slots, changes
// the hash and returns true. Keys can form a run without colliding, and a search that starts in it goes to its end.
func (x *index) scattersLongRun(n int, contents []byte) bool {
	run := 0
	for _, entry := range x.slots {
		// The mask is all ones for a filled slot and 0 for a free one. A branch on that could not be predicted.
		filled := int(-int64(entry) >> 63)
		run = (run + 1) & filled
		if run > longestRun {
			return x.needsRebuild(n, run, contents)
		}
	}
	return false
}

// place records an entry that is known to be new.
func (x *index) place(hash uint64, entry uint32) {
	slot := hash >> x.shift
	for x.slots[slot] != 0 {
		slot = (slot + 1) & uint64(len(x.slots)-1)
	}
	x.slots[slot] = entry
}
