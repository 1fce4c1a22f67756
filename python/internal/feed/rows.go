package feed

import (
	"slices"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
)

const (
	// The columns of a key that is not read, and of one that the core has not been asked about.
	ignored = -1
	unknown = -2
	// mostIgnored bounds the keys that are remembered. Rows can have any number of them.
	mostIgnored = 10_000
)

// keys says which column each key of a row goes to.
type keys struct {
	columnCount int
	keysColumn  int // where the core selected [batch.KeysColumn], or -1
	known       map[string]key
	// lastOrder has the keys of an earlier row. Most rows have the same, in the same order.
	lastOrder []key
	// wanted are the keys that changed the plan, such as a label. A batch without one of them needs another plan.
	wanted []string
	seen   []bool // by index in wanted
}

type key struct {
	name   string
	column int
	wanted int // its index among the wanted keys, or -1
}

// find looks up the key that is at that place in its row.
func (k *keys) find(name []byte, place int) *key {
	if place == len(k.lastOrder) {
		k.lastOrder = append(k.lastOrder, key{column: unknown})
	}
	found := &k.lastOrder[place]
	if found.column == unknown || found.name != string(name) {
		var isKnown bool
		*found, isKnown = k.known[string(name)]
		if !isKnown {
			*found = key{column: unknown, wanted: -1}
		}
	}
	return found
}

func (s *Session) runRows(b *Batch) error {
	first, last := b.Cells.Item(b.RowsCell).Range()
	if err := s.planRows(&b.Cells, first, last); err != nil {
		return err
	}
	if err := s.beginInPlace(b, last-first); err != nil {
		return err
	}
	chunkRows := s.core.ChunkRows()
	for start := first; ; start += chunkRows {
		end := min(start+chunkRows, last)
		s.fillRows(&b.Cells, start, end)
		if err := s.feed(last-first, end == last); err != nil || end == last {
			return err
		}
	}
}

func (s *Session) fillRows(from *batch.Cells, first, last int) {
	rows := last - first
	s.startChunk(from, rows, s.keys.columnCount)
	to := &s.chunk.Cells
	clear(to.Tags)
	for row := range rows {
		start, end := from.Item(first + row).Range()
		isRead := false
		for at := start; at < end; at += 2 {
			column := s.keys.find(from.Bytes(from.Item(at)), (at-start)/2).column
			if column >= 0 {
				to.Tags[column*rows+row] = from.ItemTags[at+1]
				to.Bits[column*rows+row] = from.ItemBits[at+1]
				isRead = true
			}
		}
		if !isRead && start < end && s.keys.keysColumn >= 0 {
			to.Tags[s.keys.keysColumn*rows+row] = batch.List
			to.Bits[s.keys.keysColumn*rows+row] = listKeys(from, start, end)
		}
	}
}

// listKeys moves the keys of a row together, over its values, none of which is read. It returns their span.
func listKeys(cells *batch.Cells, start, end int) uint64 {
	count := (end - start) / 2
	for i := range count {
		cells.ItemTags[start+i] = cells.ItemTags[start+2*i]
		cells.ItemBits[start+i] = cells.ItemBits[start+2*i]
	}
	return batch.Span(start, start+count)
}

// planRows selects the keys that the rows call for. The last batch's selection stays if it suits them.
func (s *Session) planRows(cells *batch.Cells, first, last int) error {
	k := &s.keys
	if k.known == nil || len(k.known) > k.columnCount+mostIgnored {
		if err := s.selectKeys(nil); err != nil {
			return err
		}
	}
	for {
		unknownKeys, err := k.survey(cells, first, last)
		if err != nil {
			return err
		}
		var wanted []string
		if !slices.Contains(k.seen, false) {
			added := s.sortKeys(unknownKeys)
			if len(added) == 0 {
				return nil
			}
			wanted = slices.Concat(k.wanted, added)
		}
		if err := s.selectKeys(wanted); err != nil {
			return err
		}
	}
}

// survey notes which wanted keys some rows have, and returns their unknown ones in the order that they first appear.
func (k *keys) survey(cells *batch.Cells, first, last int) (unknownKeys []string, err error) {
	clear(k.seen)
	var listed map[string]bool
	for row := first; row < last; row++ {
		if cells.ItemTags[row] != batch.Object {
			return nil, fault.New(fault.Data, "row %d is %s, expected a dict", row-first, cells.Describe(cells.Item(row)))
		}
		start, end := cells.Item(row).Range()
		for at := start; at < end; at += 2 {
			name := cells.Bytes(cells.Item(at))
			found := k.find(name, (at-start)/2)
			if found.wanted >= 0 {
				k.seen[found.wanted] = true
			}
			if found.column == unknown && !listed[string(name)] {
				if listed == nil {
					listed = map[string]bool{}
				}
				listed[string(name)] = true
				unknownKeys = append(unknownKeys, string(name))
			}
		}
	}
	return unknownKeys, nil
}

// sortKeys returns the keys that would change the plan, and has the others ignored.
func (s *Session) sortKeys(names []string) (wanted []string) {
	for _, name := range names {
		s.keys.known[name] = key{name: name, column: ignored, wanted: -1}
		if s.core.Wants(name) {
			wanted = append(wanted, name)
		}
	}
	return wanted
}

func (s *Session) selectKeys(wanted []string) error {
	if s.keys.known != nil {
		// The core would take a selection after rows to be in the middle of their batch.
		if err := s.core.Feed(core.Begin, 0, &batch.Chunk{}); err != nil {
			return err
		}
		s.reclaimBuffers()
	}
	s.keys = keys{}
	reads, err := s.core.Select(wanted, true)
	if err != nil {
		return err
	}
	s.noteLayout()
	known := map[string]key{}
	for column, name := range reads {
		known[name] = key{name: name, column: column, wanted: -1}
	}
	// A row's own key of the reserved name is never read.
	known[batch.KeysColumn] = key{name: batch.KeysColumn, column: ignored, wanted: -1}
	for i, name := range wanted {
		found, isRead := known[name]
		if !isRead {
			found = key{name: name, column: ignored}
		}
		found.wanted = i
		known[name] = found
	}
	s.keys = keys{
		columnCount: len(reads), keysColumn: slices.Index(reads, batch.KeysColumn),
		known: known, wanted: wanted, seen: make([]bool, len(wanted)),
	}
	return nil
}
