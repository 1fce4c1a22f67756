package sklearn

import (
	"math"
	"strconv"
	"strings"
)

// transposed reads a fitted matrix that has a row for each output, and returns it with a row for each input column.
func (s *step) transposed(attribute string, columns int) [][]float64 {
	rows := make([][]float64, min(columns, mostColumns))
	outputs := s.fitted.Get(attribute).Items()
	for _, output := range outputs {
		if output.Len() != len(rows) {
			outputs = nil
			break
		}
		for i, weight := range s.numbers(attribute, output.Items()) {
			rows[i] = append(rows[i], weight)
		}
	}
	if len(outputs) == 0 || columns == 0 {
		s.malformed(attribute)
		return nil
	}
	return rows
}

// projected returns the product of a block and a matrix, whose slots are named after the step's class.
func (s *step) projected(b block, suffix string, matrix [][]float64) block {
	b = s.then(b, suffix, "project", "matrix", table(matrix))
	b.width = len(matrix[0])
	b.vector = true
	b.slots = make([]string, b.width)
	for i := range b.slots {
		b.slots[i] = strings.ToLower(s.class) + strconv.Itoa(i)
	}
	return b
}

// projection is a PCA or a TruncatedSVD: the product with its components, less that of its mean, and perhaps whitened.
func projection(s *step, in frame) frame {
	components := s.transposed("components_", in.width())
	if components == nil {
		return frame{unknown: true}
	}
	b := s.projected(s.oneBlock(in), "components", components)
	if !s.fitted.Get("mean_").Exists() {
		return frame{blocks: []block{b}}
	}
	centres := make([]float64, b.width)
	for i, mean := range s.floats("mean_", in.width()) {
		for j, weight := range components[i] {
			centres[j] += float64(mean * weight)
		}
	}
	scales := s.floatsOr(s.params.Get("whiten").True(), "explained_variance_", 1, b.width)
	for j, variance := range scales {
		scales[j] = max(math.Sqrt(variance), 0x1p-52)
	}
	return frame{blocks: []block{s.then(b, "centred", "standardize", "mean", perSlot(centres), "std", perSlot(scales))}}
}

// distances is a KMeans: a row's distance to each centre, as the root of -2 x·c + x·x + c·c. The source sums in
// float64 and in that order.
func distances(s *step, in frame) frame {
	centres := s.transposed("cluster_centers_", in.width())
	if centres == nil {
		return frame{unknown: true}
	}
	squares := make([]float64, len(centres[0]))
	for _, row := range centres {
		for j, c := range row {
			squares[j] += float64(c * c)
		}
	}
	kind := s.floatKind(in)
	x := s.cast(s.oneBlock(in), "float64")
	ownSquare := "square(" + x.inFormula() + ")"
	if x.vector {
		ownSquare = "sum(" + ownSquare + ")"
	}
	b := s.computed(s.projected(x, "products", centres), "shifted", "-2 * %s + "+ownSquare)
	b = s.then(b, "squared_distances", "rescale", "offset", perSlot(squares))
	return frame{blocks: []block{s.cast(s.computed(b, "distances", "sqrt(max(%s, 0))"), kind)}}
}
