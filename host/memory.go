package host

import (
	"fmt"
	"sync/atomic"
)

// budget is the memory that a runtime's instances share.
type budget struct {
	limit int64
	used  atomic.Int64
	// reclaim closes one idle instance, and reports whether there was one.
	reclaim func() bool
}

func (b *budget) take(bytes int) bool {
	for b.used.Add(int64(bytes)) > b.limit {
		b.used.Add(-int64(bytes))
		if !b.reclaim() {
			return false
		}
	}
	return true
}

func errBudget(b *budget) *Error {
	return &Error{
		Code: CodeLimit, Message: fmt.Sprintf("the runtime's memory budget of %d bytes is used up", b.limit),
		Hint: "Raise it with MemoryBudget, or lower MaxInstances.",
	}
}

// linearMemory is one instance's memory, charged to a budget. It is wazero's experimental.LinearMemory.
type linearMemory struct {
	budget  *budget
	bytes   []byte
	refused bool
	freed   bool
}

// Reallocate returns the memory at a larger size, or nil if the budget has no room.
func (m *linearMemory) Reallocate(size uint64) []byte {
	if want := int(size); want > cap(m.bytes) {
		// Growing by a quarter keeps the copying linear.
		room := max(want, cap(m.bytes)+cap(m.bytes)/4)
		if !m.budget.take(room - cap(m.bytes)) {
			room = want
			if !m.budget.take(room - cap(m.bytes)) {
				m.refused = true
				return nil
			}
		}
		m.bytes = append(make([]byte, 0, room), m.bytes...)
	}
	m.bytes = m.bytes[:size]
	return m.bytes
}

// Free returns the memory to the budget. wazero calls it when a module exits in
// the middle of a call, so the bytes stay addressable until the instance is dropped.
func (m *linearMemory) Free() {
	if !m.freed {
		m.freed = true
		m.budget.used.Add(-int64(cap(m.bytes)))
	}
}
