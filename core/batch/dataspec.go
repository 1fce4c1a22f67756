package batch

import "github.com/skewless/skewless/core/fault"

// The original types of a column.
const (
	OriginalFloat       = 0
	OriginalCategorical = 1
)

// UnknownSize is the size that tensor_forest gives a sparse column of any width.
const UnknownSize = -1

// The most slots of each part. One float32 row of that many dense slots takes 4 GiB,
// and JavaScript counts exactly up to that many sparse ones.
const (
	MaxDenseSlots  = 1 << 30
	MaxSparseSlots = 1<<53 - 1
)

// DataSpecColumn is a run of consecutive slots with one source.
type DataSpecColumn struct {
	Name         string
	OriginalType int // OriginalType is OriginalFloat or OriginalCategorical.
	Size         int // Size is the number of slots. The last sparse column may have UnknownSize.
}

// DataSpec is the layout of a dense and a sparse feature matrix: for each slot, counted from 0, the column that it came
// from and that column's type. Its text form is that of TensorFlow's TensorForestDataSpec.
// The zero DataSpec has no columns, and is ready to be edited.
type DataSpec struct{ dense, sparse DataSpecPart }

// DataSpecPart is the columns of one matrix. Its memory grows with their number, and not with that of their slots.
type DataSpecPart struct {
	isSparse bool
	columns  []DataSpecColumn
	ends     []int // Column i has the slots from ends[i-1] to ends[i].
}

// DataSpecSlot says where one slot of a matrix came from.
type DataSpecSlot struct {
	DataSpecColumn
	Index  int // Index is the column's place in its part.
	Offset int // Offset is the slot's place in its column.
}

// NewDataSpec makes a spec from copies of its columns.
func NewDataSpec(dense, sparse []DataSpecColumn) (*DataSpec, error) {
	s := new(DataSpec)
	if err := s.Dense().Splice(0, 0, dense...); err != nil {
		return nil, err
	}
	if err := s.Sparse().Splice(0, 0, sparse...); err != nil {
		return nil, err
	}
	return s, nil
}

// Dense returns the dense columns, to read or edit.
func (s *DataSpec) Dense() *DataSpecPart { return &s.dense }

// Sparse returns the sparse columns, to read or edit.
func (s *DataSpec) Sparse() *DataSpecPart {
	// Only a zero DataSpec lacks the mark. Any other is not written to, so goroutines may read it at once.
	if !s.sparse.isSparse {
		s.sparse.isSparse = true
	}
	return &s.sparse
}

// Columns returns a copy of the columns.
func (p *DataSpecPart) Columns() []DataSpecColumn { return append([]DataSpecColumn(nil), p.columns...) }

// Size returns the number of slots, not counting a column of unknown size.
func (p *DataSpecPart) Size() int { return p.start(len(p.ends)) }

func (p *DataSpecPart) start(index int) int {
	if index == 0 {
		return 0
	}
	return p.ends[index-1]
}

func (p *DataSpecPart) name() string {
	if p.isSparse {
		return "sparse"
	}
	return "dense"
}

// Find returns the index and first slot of the first column of that name, or -1 and -1.
func (p *DataSpecPart) Find(name string) (index, firstSlot int) {
	for i := range p.columns {
		if p.columns[i].Name == name {
			return i, p.start(i)
		}
	}
	return -1, -1
}

// Slot says which column a slot belongs to.
func (p *DataSpecPart) Slot(slot int) (DataSpecSlot, error) {
	low := 0
	high := len(p.ends)
	if high > 0 && p.columns[high-1].Size == UnknownSize {
		high-- // That column takes every slot that the others do not.
	}
	for low < high {
		middle := (low + high) / 2
		if p.ends[middle] > slot {
			high = middle
		} else {
			low = middle + 1
		}
	}
	if slot < 0 || low == len(p.ends) {
		return DataSpecSlot{}, fault.New(fault.Usage, "there is no %s slot %d: the spec has %d, counted from 0", p.name(), slot, p.Size())
	}
	return DataSpecSlot{p.columns[low], low, slot - p.start(low)}, nil
}

// Add appends a column.
func (p *DataSpecPart) Add(c DataSpecColumn) error { return p.Splice(len(p.columns), 0, c) }

// Set replaces the column at an index.
func (p *DataSpecPart) Set(index int, c DataSpecColumn) error { return p.Splice(index, 1, c) }

// Remove takes out the column at an index.
func (p *DataSpecPart) Remove(index int) error { return p.Splice(index, 1) }

// Splice replaces count columns from an index on with others, and moves the slots after
// them. A refused edit changes nothing.
func (p *DataSpecPart) Splice(index, count int, columns ...DataSpecColumn) error {
	if index < 0 || count < 0 || index > len(p.columns)-count {
		return fault.New(fault.Usage, "there is no %s column %d: the spec has %d, counted from 0", p.name(), index, len(p.columns))
	}
	// The column before the edit is checked again, since it may no longer be the last.
	first := max(index-1, 0)
	tail := append([]DataSpecColumn(nil), p.columns[first:index]...)
	tail = append(tail, columns...)
	tail = append(tail, p.columns[index+count:]...)
	ends := make([]int, len(tail))
	end := p.start(first)
	for i, c := range tail {
		if err := p.check(c, end, i == len(tail)-1); err != nil {
			return err
		}
		end += max(c.Size, 0)
		ends[i] = end
	}
	p.columns = append(p.columns[:first], tail...)
	p.ends = append(p.ends[:first], ends...)
	return nil
}

func (p *DataSpecPart) check(c DataSpecColumn, start int, last bool) error {
	most := int64(MaxDenseSlots)
	if p.isSparse {
		most = MaxSparseSlots
	}
	switch {
	case c.OriginalType != OriginalFloat && c.OriginalType != OriginalCategorical:
		return fault.New(fault.Spec, "the %s column %q has original_type %d, expected 0 (float) or 1 (categorical)", p.name(), c.Name, c.OriginalType)
	case c.Size < 0 && (c.Size != UnknownSize || !p.isSparse || !last):
		return fault.New(fault.Spec, "the %s column %q has size %d, expected 0 or more, or -1 (unknown) in the last sparse column", p.name(), c.Name, c.Size)
	case int64(c.Size) > most-int64(start):
		return fault.New(fault.Limit, "the %s column %q adds %d slots to %d, over the limit of %d", p.name(), c.Name, c.Size, start, most)
	}
	return nil
}
