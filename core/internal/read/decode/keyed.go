package decode

import (
	"slices"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/hashtable"
	"github.com/skewless/skewless/internal/raw"
)

// keySet finds the columns of rows that name their own values.
type keySet struct {
	names    hashtable.Strings
	keys     []key    // Entry n+1 is for name n, and entry 0 stands before a row's first key.
	last     int      // This is the entry of the key before.
	selected []string // These are the names that the consumer selected.
	offered  []string // These are the names that have been offered to the consumer, or will be.
	changes  int      // This counts the changes of the selection in this file.
	wanted   bool     // The row has a key that is yet to be offered.

	keysColumn int  // This is where the consumer selected [batch.KeysColumn], or -1.
	isListing  bool // A row is being read again, only to list its keys.
}

type key struct {
	// The name, quick to compare: its size, and its first and last eight bytes.
	size       int
	head, tail uint64
	// The name in quotes and a colon, as words. The last is shifted up to drop the bytes past its end.
	lead      []uint64
	leadShift uint

	next     int // This entry followed it last time, and so is likely to again.
	column   int // This is its place in the chunk, or -1.
	offered  bool
	declined bool // The consumer did not want it, given the last selection.
	name     string
}

// remembered is how many keys are kept beyond the selected ones. Rows may each bring new ones.
const remembered = 4096

// keyedChunkBytes is the text at which a chunk takes no further row. Each two bytes may become an item of nine.
const keyedChunkBytes = 256 << 10

// stepKeyed reads rows until the chunk is full or the selection has to change.
func (d *Decoder) stepKeyed(data []byte, final bool) (int, error) {
	at := 0
	c := &d.chunk
	k := &d.keys
	if !d.started {
		k.forget()
	}
	d.begin()
	clear(c.Cells.Tags)
	// The file's end is looked at even if the chunk is full, since an array may have been cut short there.
	for c.Rows == 0 || c.Rows < c.Stride && at < keyedChunkBytes || final && at == len(data) {
		items := len(c.Cells.ItemTags)
		line := d.line
		place := d.parser.place
		k.last = 0
		next, found, err := d.keyedRow(data, at, final)
		if err == nil && len(k.offered) > d.options.Limits.Columns {
			err = d.options.tooWide(line, len(k.offered))
		}
		if err != nil {
			return at, err
		}
		if found && d.started && !k.wanted {
			if d.parser.repeated != nil {
				d.rejectRepeated()
			} else if k.keysColumn >= 0 && d.isRowEmpty() {
				d.line = line
				d.parser.place = place
				d.listKeys(data, at, final)
			}
			at = next
			c.Rows++
			continue
		}
		c.Cells.ItemTags = c.Cells.ItemTags[:items]
		c.Cells.ItemBits = c.Cells.ItemBits[:items]
		if !found {
			if final && !d.started {
				err = d.reselect()
			}
			return next, err
		}
		d.line = line
		d.parser.place = place // The row is read again once it has its columns.
		if c.Rows > 0 {
			break
		}
		if err := d.reselect(); err != nil {
			return at, err
		}
	}
	return at, nil
}

func (d *Decoder) keyedRow(data []byte, at int, final bool) (next int, found bool, err error) {
	if d.options.Format == Examples {
		return d.example(data, at, final)
	}
	return d.object(data, at, final)
}

// isRowEmpty reports whether the row being read has filled none of its cells.
func (d *Decoder) isRowEmpty() bool {
	c := &d.chunk
	for j := range d.columns {
		if c.Cells.Tags[j*c.Stride+c.Rows] != batch.Absent {
			return false
		}
	}
	return true
}

// listKeys reads a sound row again, and writes its keys in its cell of [batch.KeysColumn].
func (d *Decoder) listKeys(data []byte, at int, final bool) {
	c := &d.chunk
	first := len(c.Cells.ItemTags)
	d.keys.isListing = true
	_, _, _ = d.keyedRow(data, at, final)
	d.keys.isListing = false
	if end := len(c.Cells.ItemTags); end > first {
		cell := d.keys.keysColumn*c.Stride + c.Rows
		c.Cells.Tags[cell] = batch.List
		c.Cells.Bits[cell] = batch.Span(first, end)
	}
}

// rejectRepeated makes the row being read malformed, since either value of its repeated key may be the one that was meant.
func (d *Decoder) rejectRepeated() {
	c := &d.chunk
	for j := range d.columns {
		c.Cells.Tags[j*c.Stride+c.Rows] = batch.Absent
	}
	c.Malformed = append(c.Malformed, batch.Malformed{Row: c.Rows, Found: fault.Sprintf("the key %q twice", d.parser.repeated), Expected: "it once"})
}

// forget drops what the last file offered, but keeps the names so that the next allocates nothing.
func (k *keySet) forget() {
	if len(k.keys) == 0 || len(k.keys) > remembered+len(k.selected) {
		*k = keySet{keys: []key{{size: -1}}}
	}
	for i := range k.keys {
		k.keys[i].column = -1
		k.keys[i].offered = false
		k.keys[i].declined = false
	}
	k.offered = k.offered[:0]
	k.wanted = false
	k.changes = 0
}

func (d *Decoder) reselect() error {
	k := &d.keys
	// Each change costs as much as all the columns so far, so keys that are really values would take quadratic time.
	k.changes++
	if k.changes > max(d.options.Limits.Columns/50, 100) {
		return fault.New(fault.Limit, "%d rows have each brought a new key, the last being %q", k.changes, k.offered[len(k.offered)-1]).
			WithHint(`Write such keys as the values of one column, or raise the limit "columns".`)
	}
	selected, err := d.consumer.Select(slices.Clip(k.offered), true)
	if err != nil {
		return err
	}
	for i := range k.keys {
		k.keys[i].column = -1
		k.keys[i].declined = false
	}
	k.keysColumn = -1
	for j, name := range selected {
		if name == batch.KeysColumn {
			k.keysColumn = j
			continue
		}
		entry := k.add(raw.ViewBytes(name))
		k.keys[entry].column = j
	}
	k.selected = selected
	k.wanted = false
	d.started = true
	d.shape(len(selected), 0)
	clear(d.chunk.Cells.Tags)
	return nil
}

func (k *keySet) add(name []byte) int {
	n, added := k.names.Add(name)
	if added {
		e := key{size: len(name), column: -1, name: string(name)}
		for i := range min(len(name), 8) {
			e.head |= uint64(name[i]) << (8 * i)
		}
		if len(name) > 8 {
			e.tail = wordAt(name, len(name)-8)
		}
		e.spell()
		k.keys = append(k.keys, e)
	}
	return n + 1
}

// slot returns the cell of the chunk for the key text[start:end] of the row being read, or -1.
func (d *Decoder) slot(text []byte, start, end int) int {
	k := &d.keys
	if k.isListing {
		d.addItem(batch.Cell{Tag: batch.String, Bits: batch.Span(start, end)})
		return -1
	}
	size := end - start
	entry := k.keys[k.last].next
	e := &k.keys[entry]
	guessed := e.size == size && start+8 <= len(text)
	switch {
	case !guessed:
	case size <= 8:
		guessed = wordAt(text, start)&(1<<uint(8*size)-1) == e.head
	default:
		guessed = wordAt(text, start) == e.head && wordAt(text, end-8) == e.tail && (size <= 16 || string(text[start:end]) == e.name)
	}
	if !guessed {
		name := text[start:end]
		entry = k.names.Find(name) + 1
		if entry == 0 {
			isFull := d.started && len(k.keys) > remembered+len(k.selected)
			if isFull && !d.consumer.Wants(string(name)) || len(k.offered) > d.options.Limits.Columns {
				return -1
			}
			entry = k.add(name)
		}
		k.keys[k.last].next = entry
		e = &k.keys[entry]
	}
	k.last = entry
	if e.column >= 0 {
		return e.column*d.chunk.Stride + d.chunk.Rows
	}
	if !e.offered && !e.declined {
		e.declined = d.started && !d.consumer.Wants(e.name)
		if !e.declined {
			k.offered = append(k.offered, e.name)
			e.offered = true
			k.wanted = true
		}
	}
	return -1
}
