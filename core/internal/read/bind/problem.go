package bind

import (
	"math"

	"github.com/skewless/skewless/core/batch"
	"github.com/skewless/skewless/core/fault"
)

// The rules that the keys of a row can break.
const (
	RuleKey  = "key"  // A key is misspelt, two stand for one column, or none is known.
	RulePath = "path" // A path leads through a value that is not the object or the list that it expects.
)

// Problem is a row whose keys cannot be what its sender meant.
type Problem struct {
	Row   int // Row is its place in the chunk.
	Slot  int // Slot is a place among the needed columns, or -1 if the row is wrong as a whole.
	Rule  string
	Found string // Found is worded to follow "is", or "has" for a whole row.
	// Expected is worded to follow "expected".
	Expected, Hint string
}

// note blames the first of a place's columns that passes the test.
func (b *Binder) note(p *place, test func(column int) bool, problem Problem) {
	for _, i := range p.columns {
		if test(i) {
			problem.Row = b.row
			problem.Slot = b.slotOf[i]
			b.add(problem)
			return
		}
	}
}

// add keeps a problem unless its row has the like, as each element of a long list may.
func (b *Binder) add(problem Problem) {
	for i := len(b.problems) - 1; i >= 0 && b.problems[i].Row == problem.Row; i-- {
		if b.problems[i].Slot == problem.Slot && b.problems[i].Rule == problem.Rule {
			return
		}
	}
	b.problems = append(b.problems, problem)
}

func (b *Binder) noteTwice(p *place, first, second string) {
	isNeeded := func(i int) bool { return b.slotOf[i] >= 0 }
	b.note(p, isNeeded, Problem{Rule: RuleKey, Found: fault.Sprintf("given by both %q and %q", first, second), Expected: "one key for it"})
}

// checkSlips judges the misspelt keys from the first on, once their row or their element of a list has been read.
func (b *Binder) checkSlips(first int, list *place) {
	for _, s := range b.slips[first:] {
		isInReach := list == nil || s.place.list == list
		if isInReach && s.place.scope != b.scope && b.lacksAll(s.place) {
			b.note(s.place, b.lacks, Problem{
				Rule:     RuleKey,
				Found:    fault.Sprintf("absent beside the unknown key %q", s.key),
				Expected: "a value or null",
				Hint:     fault.Sprintf("Did you mean %q?", s.place.name),
			})
		}
	}
	b.slips = b.slips[:first]
}

func (b *Binder) lacksAll(p *place) bool {
	for _, i := range p.columns {
		if b.slotOf[i] >= 0 && (!b.lacks(i) || p.list == nil && b.slots[b.slotOf[i]].isOpen) {
			return false
		}
	}
	return true
}

// checkDeadEnd judges a value that a path cannot go on from. A gap only makes the path's column missing.
func (b *Binder) checkDeadEnd(p *place, cell batch.Cell) {
	cells := &b.bound.Cells
	isGap := cell.Tag <= batch.Null
	switch cell.Tag {
	case batch.Float, batch.Single:
		isGap = math.IsNaN(cell.Float())
	case batch.String, batch.Field:
		isGap = len(cells.Bytes(cell)) == 0
	}
	if isGap {
		return
	}
	problem := Problem{Rule: RulePath, Found: fault.Sprintf("inside %q, which is %s", p.name, cells.Describe(cell)), Expected: "a list there"}
	if p.hasMembers {
		problem.Expected = "an object there"
	}
	rest := b.places[p.columns[len(p.columns)-1]].name[len(p.name):]
	if cell.Tag == batch.List {
		problem.Hint = fault.Sprintf("Did you mean the path %q?", p.name+"[]"+rest)
	} else if step := stepAt(rest, 0); cell.Tag == batch.Object && len(rest) > len(step) {
		problem.Hint = fault.Sprintf("Did you mean the path %q?", p.name+rest[len(step):])
	}
	b.note(p, func(i int) bool { return i != p.column && b.lacks(i) }, problem)
}

// checkKeys judges a row that had none of the keys that are read, given its cell of [batch.KeysColumn].
func (b *Binder) checkKeys(list batch.Cell) {
	if list.Tag != batch.List {
		return
	}
	cells := &b.bound.Cells
	var keys []string
	start, end := list.Range()
	for i := start; i < end; i++ {
		if cells.ItemTags[i] == batch.String {
			keys = append(keys, string(cells.Bytes(cells.Item(i))))
		}
	}
	if problem := b.Strangers(keys); problem != nil {
		problem.Row = b.row
		b.add(*problem)
	}
}

// Strangers returns the problem of a row with those keys if it has some and none is known, and else nil.
func (b *Binder) Strangers(keys []string) *Problem {
	if len(keys) == 0 {
		return nil
	}
	for _, key := range keys {
		if columns, _ := b.Holds(key); len(columns) > 0 {
			return nil
		}
	}
	known := make([]string, b.columns)
	for i := range known {
		known[i] = b.places[i].name
	}
	return &Problem{
		Slot:     -1,
		Rule:     RuleKey,
		Found:    fault.Sprintf("only unknown keys (%q)", keys),
		Expected: fault.Sprintf("some of the pipeline's (%q)", known),
		Hint:     `If a key holds the rows, name it in the option "envelope".`,
	}
}
