package sklearn

import (
	"math"
	"strconv"
	"strings"
)

// projection is a PCA or a TruncatedSVD: the product with its components, less that of its mean, and perhaps whitened.
func projection(s *step, in frame) frame {
	components := s.fitted.Get("components_").Items()
	if len(components) == 0 || components[0].Len() != in.width() {
		s.malformed("components_")
		return frame{unknown: true}
	}
	mean := s.floatsOr(s.fitted.Get("mean_").Exists(), "mean_", 0, in.width())
	variances := s.floatsOr(s.params.Get("whiten").True(), "explained_variance_", 1, len(components))
	rows := make([][]float64, in.width())
	centres := make([]float64, len(components))
	scales := make([]float64, len(components))
	names := make([]string, len(components))
	for j, component := range components {
		for i, w := range s.numbers("components_", component.Items()[:min(component.Len(), len(rows))]) {
			rows[i], centres[j] = append(rows[i], w), centres[j]+float64(mean[i]*w)
		}
		scales[j], names[j] = max(math.Sqrt(variances[j]), 0x1p-52), strings.ToLower(s.class)+strconv.Itoa(j)
	}
	b := s.then(s.oneBlock(in), "components", "project", "matrix", table(rows))
	b.width = len(components)
	b.vector = true
	b.slots = names
	if s.fitted.Get("mean_").Exists() {
		b = s.then(b, "centred", "standardize", "mean", perSlot(centres), "std", perSlot(scales))
	}
	return frame{blocks: []block{b}}
}
