// Package dataspec describes the layout of a flattened feature matrix: for each slot,
// the column that it came from and that column's type. Its text form is that of
// TensorFlow's TensorForestDataSpec.
package dataspec

import "github.com/skewless/skewless/core/fault"

// The original types of a column.
const (
	Float       = 0
	Categorical = 1
)

// UnknownSize is the size that tensor_forest gives a sparse column of any width.
const UnknownSize = -1

// The most slots of each part. One float32 row of that many dense slots takes 4 GiB,
// and JavaScript counts exactly up to that many sparse ones.
const (
	MaxDenseSlots  = 1 << 30
	MaxSparseSlots = 1<<53 - 1
)

// Column is a run of consecutive slots with one source.
type Column struct {
	Name         string
	OriginalType int // Float or Categorical
	Size         int // the number of slots; the last sparse column may have UnknownSize
}

// Spec is the layout of a dense and a sparse matrix, each with its slots counted from 0.
// The zero Spec has no columns, and is ready to be edited.
type Spec struct{ dense, sparse Part }

// Part is the columns of one matrix. Its memory follows them, not their slots.
type Part struct {
	isSparse bool
	columns  []Column
	ends     []int // column i has the slots from ends[i-1] to ends[i]
}

// Slot says where one slot of a matrix came from.
type Slot struct {
	Column
	Index  int // of the column in its part
	Offset int // of the slot in its column
}

// New makes a spec from copies of its columns.
func New(dense, sparse []Column) (*Spec, error) {
	s := new(Spec)
	if err := s.Dense().Splice(0, 0, dense...); err != nil {
		return nil, err
	}
	if err := s.Sparse().Splice(0, 0, sparse...); err != nil {
		return nil, err
	}
	return s, nil
}

// Dense returns the dense columns, to read or edit.
func (s *Spec) Dense() *Part { return &s.dense }

// Sparse returns the sparse columns, to read or edit.
func (s *Spec) Sparse() *Part {
	if !s.sparse.isSparse {
		s.sparse.isSparse = true
	}
	return &s.sparse
}

// Columns returns a copy of the columns.
func (p *Part) Columns() []Column { return append([]Column(nil), p.columns...) }

// Size returns the number of slots, not counting a column of unknown size.
func (p *Part) Size() int { return p.start(len(p.ends)) }

func (p *Part) start(index int) int {
	if index == 0 {
		return 0
	}
	return p.ends[index-1]
}

func (p *Part) name() string {
	if p.isSparse {
		return "sparse"
	}
	return "dense"
}

// Find returns the index and first slot of the first column of that name, or -1 and -1.
func (p *Part) Find(name string) (index, firstSlot int) {
	for i := range p.columns {
		if p.columns[i].Name == name {
			return i, p.start(i)
		}
	}
	return -1, -1
}

// Slot says which column a slot belongs to.
func (p *Part) Slot(slot int) (Slot, error) {
	low := 0
	high := len(p.ends)
	if high > 0 && p.columns[high-1].Size == UnknownSize {
		high--
	}
	for low < high {
		if middle := (low + high) / 2; p.ends[middle] > slot {
			high = middle
		} else {
			low = middle + 1
		}
	}
	if slot < 0 || low == len(p.ends) {
		return Slot{}, fault.New(fault.Usage, "there is no %s slot %d: the spec has %d, counted from 0", p.name(), slot, p.Size())
	}
	return Slot{p.columns[low], low, slot - p.start(low)}, nil
}

// Add appends a column.
func (p *Part) Add(c Column) error { return p.Splice(len(p.columns), 0, c) }

// Set replaces the column at an index.
func (p *Part) Set(index int, c Column) error { return p.Splice(index, 1, c) }

// Remove takes out the column at an index.
func (p *Part) Remove(index int) error { return p.Splice(index, 1) }

// Splice replaces count columns from an index on with others, and moves the slots after
// them. A refused edit changes nothing.
func (p *Part) Splice(index, count int, columns ...Column) error {
	if index < 0 || count < 0 || index > len(p.columns)-count {
		return fault.New(fault.Usage, "there is no %s column %d: the spec has %d, counted from 0", p.name(), index, len(p.columns))
	}
	// The column before the edit is checked again, since it may no longer be the last.
	first := max(index-1, 0)
	tail := append([]Column(nil), p.columns[first:index]...)
	tail = append(append(tail, columns...), p.columns[index+count:]...)
	ends := make([]int, len(tail))
	end := p.start(first)
	for i, c := range tail {
		if err := p.check(c, end, i == len(tail)-1); err != nil {
			return err
		}
		end += max(c.Size, 0)
		ends[i] = end
	}
	p.columns, p.ends = append(p.columns[:first], tail...), append(p.ends[:first], ends...)
	return nil
}

func (p *Part) check(c Column, start int, last bool) error {
	most := int64(MaxDenseSlots)
	if p.isSparse {
		most = MaxSparseSlots
	}
	switch {
	case c.OriginalType != Float && c.OriginalType != Categorical:
		return fault.New(fault.Spec, "the %s column %q has original_type %d, expected 0 (float) or 1 (categorical)", p.name(), c.Name, c.OriginalType)
	case c.Size < 0 && (c.Size != UnknownSize || !p.isSparse || !last):
		return fault.New(fault.Spec, "the %s column %q has size %d, expected 0 or more, or -1 (unknown) in the last sparse column", p.name(), c.Name, c.Size)
	case int64(c.Size) > most-int64(start):
		return fault.New(fault.Limit, "the %s column %q adds %d slots to %d, over the limit of %d", p.name(), c.Name, c.Size, start, most)
	}
	return nil
}
