package sklearn

import (
	"slices"
	"strconv"
	"strings"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/json"
)

// block is a feature that stands for some neighbouring columns of the source's matrix.
type block struct {
	feature string
	stem    string // Features that are made from it are named after this.
	kind    string // The type of the source's values.
	held    string // The type of the feature, which may differ where that loses nothing.
	dtype   string // NumPy's name for the source's type, if that is an integer, a bool or float16.
	width   int
	vector  bool
	slots   []string // The source's names for the columns. It is nil if they are numbered.

	raw         *input   // The input that these values come from unchanged, except for gaps that were filled.
	remapped    bool     // One of that input's values, such as -1, was taken for a gap or was respelled.
	gaps        []*input // The inputs whose missing values show here.
	undefined   bool     // A step may have made NaN.
	infinite    bool     // A step may have made an infinity.
	approximate bool     // The values may differ from the source's in their last digits.
	logarithmic bool     // That is because of a logarithm or a power, which keeps different values well apart.

	// stored is set if the source's sparse matrix may store zeros. It returns a block that is 0 where no cell is stored.
	stored func() block
}

// frame is the matrix between two steps.
type frame struct {
	blocks  []block
	sparse  bool // The source's matrix is sparse, which changes some arithmetic.
	unknown bool // It comes from a step that was refused.
}

// dense returns the frame as a dense matrix.
func (f frame) dense() frame {
	f.sparse = false
	f.blocks = slices.Clone(f.blocks)
	for i := range f.blocks {
		f.blocks[i].stored = nil
	}
	return f
}

// mostScalars is the most columns that become a feature each.
const mostScalars = 4096

func placeholders(n int) frame {
	return frame{blocks: []block{{kind: "float64", held: "float64", width: n, vector: true}}}
}

func (f frame) width() (n int) {
	for _, b := range f.blocks {
		n += b.width
	}
	return n
}

func (f frame) features() []string {
	features := make([]string, len(f.blocks))
	for i, b := range f.blocks {
		features[i] = b.feature
	}
	return features
}

func (b block) name(slot int) string {
	if b.slots == nil {
		return strconv.Itoa(slot)
	}
	return b.slots[slot]
}

// names returns the names of the columns, or nil if they are too many to be worth having.
func (f frame) names() (names []string) {
	if f.width() > core.MaxNamedSlots {
		return nil
	}
	for _, b := range f.blocks {
		for slot := range b.width {
			names = append(names, b.name(slot))
		}
	}
	return names
}

func (f frame) renamed(names []string) frame {
	f.blocks = slices.Clone(f.blocks)
	for i, b := range f.blocks {
		if len(names) >= b.width {
			f.blocks[i].slots = names[:b.width]
			names = names[b.width:]
		}
	}
	return f
}

func (b block) mayBeMissing() bool {
	return b.undefined || slices.ContainsFunc(b.gaps, func(in *input) bool { return !in.required })
}

func (b block) mayBeInfinite() bool {
	return b.infinite || b.raw != nil && b.raw.IsFloat() && !b.raw.finite
}

// then returns the block as an op of one input transforms it.
func (m *mapper) then(b block, suffix, op string, params ...any) block {
	b.use()
	b.feature = m.Feature(b.stem+"_"+suffix, op, append([]any{"input", b.feature}, params...)...)
	b.raw = nil
	return b
}

// computed returns the block as an expression transforms it. Each %s of the formula stands for the block, and %% for %.
func (m *mapper) computed(b block, suffix, formula string, params ...any) block {
	b.use()
	b.feature = m.Feature(b.stem+"_"+suffix, "expr", append([]any{"expr", b.fill(formula)}, params...)...)
	b.raw = nil
	return b
}

func (b block) fill(formula string) string {
	return strings.NewReplacer("%%", "%", "%s", core.NameInExpression(b.feature)).Replace(formula)
}

// inFormula spells the block's name in the formula of another block.
func (b block) inFormula() string {
	return strings.ReplaceAll(core.NameInExpression(b.feature), "%", "%%")
}

// use notes that the pipeline reads the block's input.
func (b block) use() {
	if b.raw != nil {
		b.raw.used = true
	}
}

// cast returns the block with its feature in that kind of float.
func (m *mapper) cast(b block, kind string) block {
	if b.held != kind {
		b = m.then(b, kind, "cast", "type", kind)
	}
	b.kind = kind
	b.held = kind
	b.dtype = ""
	return b
}

// floatKind returns the kind that NumPy computes a frame in: float32 only if it has no wider number.
// It refuses a column that holds no numbers.
func (s *step) floatKind(f frame) string {
	hasFloat32 := false
	hasWider := false
	for _, b := range f.blocks {
		b.use()
		if b.raw != nil {
			b.raw.asFloat = true
		}
		if b.kind == "string" || b.kind == dictionary || b.kind == "timestamp" || b.raw != nil && b.raw.List {
			s.mismatch(fault.Sprintf("%q is not a number", b.name(0)), "Encode it first, or drop it.")
		}
		if b.dtype == "float16" {
			s.mismatch(fault.Sprintf("%q is float16, in which scikit-learn may compute", b.name(0)), "Cast it to float32, and fit again.")
		}
		hasFloat32 = hasFloat32 || b.kind == "float32"
		hasWider = hasWider || b.kind != "float32" && b.kind != "bool" && !isSmall(b.dtype)
	}
	if hasFloat32 && !hasWider {
		return "float32"
	}
	return "float64"
}

// floatBlocks returns the frame's blocks as the floats that a step computes in, and refuses rows that the step would.
func (s *step) floatBlocks(f frame, takesNaN bool) []block {
	kind := s.floatKind(f)
	blocks := slices.Clone(f.blocks)
	for i, b := range blocks {
		b = s.requireFinite(b)
		if !takesNaN {
			b = s.requirePresent(b)
		}
		if b.held == "float32" || kind == "float32" {
			b = s.cast(b, kind)
		}
		b.kind = kind
		b.held = kind // Every op takes integers as float64.
		b.dtype = ""
		blocks[i] = b
	}
	return blocks
}

// require makes a row invalid unless a condition holds for each of the block's values.
func (m *mapper) require(b block, suffix, condition string) {
	b.use()
	condition = b.fill(condition)
	if b.vector {
		condition = "all(" + condition + ")"
	}
	m.Rule(b.stem+"_"+suffix, condition)
}

func (m *mapper) requireFinite(b block) block {
	if b.raw != nil {
		b.raw.finite = true
	} else if b.infinite {
		m.require(b, "is_finite", "coalesce(abs(%s), 0) < inf()")
	}
	b.infinite = false
	return b
}

func (m *mapper) requirePresent(b block) block {
	for _, in := range b.gaps {
		in.required = true
	}
	if b.undefined {
		m.require(b, "is_defined", "not is_missing(%s)")
	}
	b.gaps = nil
	b.undefined = false
	return b
}

// scalars returns a block for each column.
func (s *step) scalars(blocks []block) (columns []block) {
	for _, b := range blocks {
		if !b.vector {
			columns = append(columns, b)
			continue
		}
		if b.width > mostScalars {
			s.refuse(fault.Sprintf("it is given %d columns at once, and takes at most %d", b.width, mostScalars), "Apply it to fewer columns.")
			return nil
		}
		for slot := range b.width {
			columns = append(columns, s.slot(b, slot))
		}
	}
	return columns
}

// blockAt returns the block that has a column, which is in range, and the column's place in that block.
func (f frame) blockAt(column int) (block, int) {
	for _, b := range f.blocks {
		if column < b.width {
			return b, column
		}
		column -= b.width
	}
	return block{}, 0
}

// slot returns one of a block's columns as a scalar.
func (m *mapper) slot(b block, slot int) block {
	if !b.vector {
		return b
	}
	one := m.computed(b, strconv.Itoa(slot), "%s["+strconv.Itoa(slot)+"]")
	one.stem = one.feature
	one.width = 1
	one.vector = false
	one.slots = []string{b.name(slot)}
	one.infinite = b.infinite || b.raw != nil
	if b.stored != nil {
		one.stored = func() block { return m.slot(b.stored(), slot) }
	}
	return one
}

// inOwnKind returns the block with its feature in the source's own type, so that arithmetic on it is the source's.
func (m *mapper) inOwnKind(b block) block {
	if b.raw != nil {
		b.raw.asInteger = true
	}
	b = m.withoutNone(b)
	switch {
	case b.held == b.kind:
	case b.kind == "int64":
		b = m.computed(b, "int", "int(%s)")
	case b.kind == "bool":
		b = m.computed(b, "bool", "%s != 0")
	default:
		b = m.cast(b, b.kind)
	}
	b.held = b.kind
	return b
}

// take returns the columns at those places, which are in range.
func (s *step) take(f frame, places []int) frame {
	ends := make([]int, len(f.blocks))
	out := frame{sparse: f.sparse}
	end := 0
	for i, b := range f.blocks {
		end += b.width
		ends[i] = end
	}
	for len(places) > 0 {
		at, _ := slices.BinarySearch(ends, places[0]+1)
		b := f.blocks[at]
		start := ends[at] - f.blocks[at].width
		run := 1
		for run < len(places) && places[run] > places[run-1] && places[run] < ends[at] {
			run++
		}
		if run < b.width {
			slots := make([]int, run)
			for i, place := range places[:run] {
				slots[i] = place - start
			}
			b = s.part(b, slots)
		}
		out.blocks = append(out.blocks, b)
		places = places[run:]
	}
	return out
}

// part returns some of a block's columns.
func (s *step) part(whole block, slots []int) block {
	b := s.then(whole, "kept", "take", "slots", slots)
	b.infinite = whole.infinite || whole.raw != nil
	b.held = floatFor(b.held)
	b.width = len(slots)
	b.slots = make([]string, len(slots))
	for i, slot := range slots {
		b.slots[i] = whole.name(slot)
	}
	if whole.stored != nil {
		b.stored = func() block { return s.part(whole.stored(), slots) }
	}
	return b
}

// perSlot spells a parameter that has a number for each column of a block.
func perSlot(values []float64) json.Value {
	if len(values) == 1 {
		return json.Of(values[0])
	}
	return json.Of(values)
}

// table spells a parameter that is a matrix.
func table(rows [][]float64) []json.Value {
	values := make([]json.Value, len(rows))
	for i, row := range rows {
		values[i] = perSlot(row)
	}
	return values
}
