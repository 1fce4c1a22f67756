package hashtable

import (
	"math/bits"

	"github.com/dchest/siphash"
)

// index is the open-addressed part of a table.
type index struct {
	slots []uint32 // an entry's number plus one; 0 is free
	shift uint     // turns a hash into a slot
	steps int      // the probes that additions have wasted since the last rebuild
	key   uint64   // if not 0, keys were chosen to collide, and are hashed with SipHash under this key
}

// longestRun is more filled slots in a row than chance ever gives.
const longestRun = 256

// resize makes empty slots for n entries. A small table is kept nearly empty, so
// that a lookup seldom takes a second step and its branches are predicted.
func (x *index) resize(n int) {
	power := bits.Len(uint(max(2*n, min(8*n, 1<<12), 8)))
	x.slots = make([]uint32, 1<<power)
	x.shift = uint(64 - power)
	x.steps = 0
}

// needsRebuild is told of each addition. If the table is crowded, or has met far more
// collisions than chance gives, it empties the slots and returns true. A new key comes
// from the contents, since the core has no source of randomness; whoever chose them
// cannot also aim at the key that they produce.
func (x *index) needsRebuild(n, steps int, contents []byte) bool {
	x.steps += steps
	if steps > longestRun || x.steps > 8*n+1024 {
		x.key = siphash.Hash(x.key, uint64(n), contents) | 1
	} else if max(2*n, min(4*n, 1<<11)) <= len(x.slots) {
		return false
	}
	x.resize(n)
	return true
}

// longRun returns the length of a run of filled slots that is past longestRun, or 0. Keys can
// form one without colliding, and a search for any other key that starts in it goes to its end.
func (x *index) longRun() int {
	run := 0
	for _, entry := range x.slots {
		run = (run + 1) & int(-int64(entry)>>63)
		if run > longestRun { // with no branch on whether it is free
			return run
		}
	}
	return 0
}

// place records an entry that is known to be new.
func (x *index) place(hash uint64, entry uint32) {
	slot := hash >> x.shift
	for x.slots[slot] != 0 {
		slot = (slot + 1) & uint64(len(x.slots)-1)
	}
	x.slots[slot] = entry
}
