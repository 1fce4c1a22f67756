package forest

import "github.com/skewless/skewless/core/inside/base/column"

// Explain fills dst with the reasons of each row: for each output, a number for each reason and then the base.
// A split credits the reason of its slot with the change in the tree's mean, from the split to the child
// that the row takes. reasonOf gives a slot's reason, and the trees must have their shares.
func (f *Forest) Explain(s *State, dst []float64, parts []*column.Column, reasons int, reasonOf func(slot int) int) {
	f.meansOnce.Do(f.findMeans)
	stride := reasons + 1
	width := f.Outputs * stride
	clear(dst)
	for row := range len(dst) / width {
		shares := dst[row*width:][:width]
		registers := s.load(f, s.place(f, parts, row, 1))
		for output, base := range f.Base {
			shares[output*stride+reasons] = base
		}
		for _, t := range f.trees {
			own := shares[int(t.output)*stride:]
			for i, mean := range f.meanOf(t.root) {
				own[i*stride+reasons] += mean
			}
			for n := t.root; !n.isLeaf(); {
				split := &f.splits[n]
				next := split.next[bit(registers[split.register] > split.rank)]
				reason := reasonOf(f.groups[f.registers[split.register].group].slot)
				before := f.meanOf(n)
				for i, after := range f.meanOf(next) {
					own[i*stride+reason] += after - before[i]
				}
				n = next
			}
		}
		for i := range shares {
			shares[i] /= f.divisors[i/stride]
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
