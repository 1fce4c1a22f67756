package forest

import "github.com/skewless/skewless/core/internal/base/column"

// Ledger takes the shares of a row's outputs.
type Ledger interface {
	// Credit adds an amount to a slot's share of an output. The slot -1 stands for the base.
	Credit(output, slot int, amount float64)
}

// Explain divides the outputs of one row among its slots. A split credits its slot with the change in the
// tree's mean, from the split to the child that the row takes. The trees must have their shares.
func (f *Forest) Explain(s *State, parts []*column.Column, row int, ledger Ledger) {
	f.meansOnce.Do(f.findMeans)
	registers := s.load(f, s.place(f, parts, row, 1))
	for output, base := range f.Base {
		ledger.Credit(output, -1, base/f.divisors[output])
	}
	for _, t := range f.trees {
		first := int(t.output)
		divisors := f.divisors[first:]
		for i, mean := range f.meanOf(t.root) {
			ledger.Credit(first+i, -1, mean/divisors[i])
		}
		for n := t.root; !n.isLeaf(); {
			split := &f.splits[n]
			next := split.next[split.side(registers)]
			slot := f.groups[f.registers[split.register].group].slot
			before := f.meanOf(n)
			for i, after := range f.meanOf(next) {
				ledger.Credit(first+i, slot, (after-before[i])/divisors[i])
			}
			n = next
		}
	}
}

// meanOf returns the mean of the leaves under a node, by their training weight.
func (f *Forest) meanOf(n node) []float64 {
	if n.isLeaf() {
		return f.values[n.valueRow()*f.valueWidth:][:f.valueWidth]
	}
	return f.means[int(n)*f.valueWidth:][:f.valueWidth]
}

func (f *Forest) findMeans() {
	f.means = make([]float64, len(f.splits)*f.valueWidth)
	for n := node(len(f.splits) - 1); n >= 0; n-- {
		share := float64(f.leftShares[n])
		left := f.meanOf(f.splits[n].next[0])
		right := f.meanOf(f.splits[n].next[1])
		mean := f.meanOf(n)
		for i := range mean {
			mean[i] = float64(share*left[i]) + float64((1-share)*right[i])
		}
	}
}
