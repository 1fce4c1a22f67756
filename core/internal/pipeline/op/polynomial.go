package op

import (
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/matrix"
	"github.com/skewless/skewless/internal/raw"
)

var polynomialDef = &Def{
	Name: "polynomial",
	Doc:  "Makes the products of numbers and of the slots of vectors, by rising degree: a, b, a·a, a·b, b·b.",
	Many: true,
	Params: []Param{
		{Name: "degree", Type: Integer, Default: "2", Doc: "The most factors of a product."},
		{Name: "min_degree", Type: Integer, Default: "1", Doc: "The fewest."},
		{Name: "interactions_only", Type: Flag, Default: "false", Doc: "No factor repeats."},
		{Name: "bias", Type: Flag, Default: "false", Doc: "The first slot is the constant 1."},
	},
	Build: buildPolynomial,
}

const maxProducts = 1 << 20

// product is an earlier term times a factor. The factors are the first terms.
type product struct{ term, factor int32 }

// listProducts returns the terms that follow the n factors, and the index of the first term that min_degree keeps.
// A term is its first factor times the product of the others, which is how scikit-learn rounds it.
func listProducts(b *Builder, n int) (products []product, first int) {
	degree := b.Get("degree").Integer(1, 64)
	least := b.Get("min_degree").Integer(1, degree)
	skip := 0
	if b.Get("interactions_only").Flag() {
		skip = 1
	}
	b.Get("inputs").Expect(n <= maxProducts, "at most 1048576 slots")
	// Among the terms of the previous degree, starts[f] is the first that begins with factor f, and starts[n] is their end.
	starts := make([]int, n+1)
	for i := range starts {
		starts[i] = i
	}
	for d := int64(2); d <= degree; d++ {
		if d == least {
			first = starts[n]
		}
		for factor := range n {
			from := starts[factor+skip]
			starts[factor] = n + len(products)
			for term := from; term < starts[n]; term++ {
				products = append(products, product{int32(term), int32(factor)})
			}
			b.Get("degree").Expect(len(products) <= maxProducts, "a degree that gives at most 1048576 products")
		}
		starts[n] = n + len(products)
	}
	return products, first
}

func buildPolynomial(b *Builder) Op {
	t := joinedFloats(b)
	bias := 0
	n := t.Width
	products, first := listProducts(b, n)
	if b.Get("bias").Flag() {
		bias = 1
	}
	width := bias + n + len(products) - first
	b.Get("min_degree").Expect(width > 0, "no more than the number of factors")
	return Op{Type: column.VectorOf(t.Kind, width), Run: func(c *Call) {
		s := Scratch[column.Column](c)
		s.Type = column.VectorOf(column.Float64, n)
		s.Rows = c.Out.Rows
		matrix.Join(s, c.In)
		// Each row is computed in place, and spills into the next if its lowest degrees are left out.
		all := raw.Resize(&c.Out.F64, s.Rows*width+first)
		for row := range s.Rows {
			terms := all[row*width+bias:][:n+len(products)]
			copy(terms, s.F64[row*n:][:n])
			for i, p := range products {
				terms[n+i] = roundTo(t.Kind, terms[p.term]*terms[p.factor])
			}
			if first > 0 {
				copy(terms, terms[first:])
			}
			if bias == 1 {
				all[row*width] = 1
			}
		}
		c.Out.F64 = all[:s.Rows*width]
		narrow(&c.Out)
	}}
}
