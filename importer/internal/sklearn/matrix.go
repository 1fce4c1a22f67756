package sklearn

import (
	"slices"

	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/internal/json"
)

// Predict adds a predictor and its outputs to the matrix's draft. An import may call it twice, with two drafts:
// the first is thrown away, and serves only to find the types of the inputs.
type Predict func(matrix Matrix, predictor json.Value)

// Matrix is what a predictor is given. Only the columns that its methods hand out become inputs of the pipeline.
type Matrix struct {
	*draft.Draft
	step  *step
	frame frame
}

// Block is a feature that holds some neighbouring columns of a [Matrix].
type Block struct {
	Feature string
	// Kind is the type of the source's values, and Held is the feature's, which differs only where that loses nothing.
	Kind, Held   string
	Width        int
	IsVector     bool
	MayBeMissing bool
	// IsLogarithmic says that its values come from a logarithm or a power, whose last digit may not be the source's.
	IsLogarithmic bool
	// Categories are those of a pandas "category" column that has come through unchanged, in the order of its codes.
	Categories []json.Value
}

// Width returns the number of columns.
func (m Matrix) Width() int { return m.frame.width() }

// Names returns the source's names for the columns, or nil if they are very many.
func (m Matrix) Names() []string { return m.frame.names() }

// IsSparse reports whether the source's matrix is sparse, so that a zero is an absent cell.
func (m Matrix) IsSparse() bool { return m.frame.sparse }

// MayStoreZeros reports whether a sparse matrix may hold zeros that are not absent cells.
func (m Matrix) MayStoreZeros() bool {
	return slices.ContainsFunc(m.frame.blocks, func(b block) bool { return b.stored != nil })
}

// WithAbsentCellsMissing returns a sparse matrix as a dense one, in which each cell that it does not store is missing.
func (m Matrix) WithAbsentCellsMissing() Matrix {
	m.frame = m.step.withAbsentCellsMissing(m.frame).dense()
	return m
}

// IsUnknown reports whether an earlier step was refused, so that the matrix says nothing.
func (m Matrix) IsUnknown() bool { return m.frame.unknown || m.step.refused }

// Blocks returns the features that make up the matrix, from left to right.
func (m Matrix) Blocks() []Block {
	blocks := make([]Block, len(m.frame.blocks))
	for i, b := range m.frame.blocks {
		b.use()
		blocks[i] = Block{Feature: b.feature, Kind: b.kind, Held: b.held, Width: b.width, IsVector: b.vector, MayBeMissing: b.mayBeMissing()}
		blocks[i].IsLogarithmic = b.logarithmic
		if b.raw != nil {
			blocks[i].Categories = m.step.source.Get("categories").Get(b.raw.key).Items()
		}
	}
	return blocks
}

// Take returns the columns at those places, which must be in range.
func (m Matrix) Take(places []int) Matrix {
	m.frame = m.step.take(m.frame, places)
	return m
}

// Through returns what a fitted transformer makes of the matrix, for a predictor with preprocessing of its own.
func (m Matrix) Through(name string, transformer json.Value) Matrix {
	m.frame = m.step.child(name, transformer).apply(m.frame)
	return m
}

// Imply says of what kind the input behind a column is, where the description has no sample to say so.
func (m Matrix) Imply(column int, kind string) {
	b, _ := m.frame.blockAt(column)
	m.step.imply(b, draft.Type{Kind: kind})
}

// ReadAsCategories says which texts a model knows in a column, so that a CSV file's cells are read as those.
func (m Matrix) ReadAsCategories(column int, categories []json.Value) {
	b, _ := m.frame.blockAt(column)
	for _, category := range categories {
		if b.raw != nil && category.Kind() == json.String {
			b.raw.texts[category.Text()] = true
		}
	}
}

// Finite returns the matrix, and makes invalid each row that has an infinity in it.
func (m Matrix) Finite() Matrix { return m.withEach(m.step.requireFinite) }

// Complete returns the matrix, and makes invalid each row that has a gap in it.
func (m Matrix) Complete() Matrix { return m.withEach(m.step.requirePresent) }

func (m Matrix) withEach(change func(block) block) Matrix {
	m.frame.blocks = slices.Clone(m.frame.blocks)
	for i, b := range m.frame.blocks {
		m.frame.blocks[i] = change(b)
	}
	return m
}

// FloatKind returns the kind of float that NumPy makes of the matrix. It refuses a column that holds no numbers.
func (m Matrix) FloatKind() string { return m.step.floatKind(m.frame) }

// Joined returns the name of a feature that has the whole matrix as that kind of float.
func (m Matrix) Joined(kind string) string {
	m.FloatKind()
	return m.Feature("all_features", "concat", "inputs", m.frame.features(), "type", kind)
}
