package sklearn

import (
	"slices"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/json"
)

// finish joins the last frame into the output.
func (s *step) finish(out frame) {
	if out.width() == 0 {
		s.mismatch("it gives no columns", "Give it a step that does.")
	}
	if s.Get("by_column").Exists() {
		s.finishByColumn(out)
		return
	}
	kind := s.floatKind(out)
	if out.sparse && s.Get("absent_is_missing").True() {
		out = s.withAbsentCellsMissing(out)
		s.Notes = append(s.Notes, "XGBoost took the absent cells of a sparse matrix as missing, so all_features has NaN for them, and not 0")
	}
	matrix := s.Feature("all_features", "concat", "inputs", out.features(), "type", kind)
	s.Output("all_features", matrix,
		"allow_missing", json.If(slices.ContainsFunc(out.blocks, block.mayBeMissing), true),
		"allow_infinite", json.If(slices.ContainsFunc(out.blocks, block.mayBeInfinite), true),
		"slots", json.If(out.width() <= core.MaxNamedSlots, out.names()))
}

// finishByColumn makes each column an output, for a frame that holds text or times.
func (s *step) finishByColumn(out frame) {
	labels := s.Get("by_column").Texts()
	if out.unknown || len(labels) != out.width() {
		s.mismatch("its columns cannot be told apart", "Give each a name of its own.")
		return
	}
	for place, label := range labels {
		b := s.inOwnKind(s.slot(out.blockAt(place)))
		b.use()
		s.Output(label, b.feature, "allow_missing", json.If(b.mayBeMissing(), true), "allow_infinite", json.If(b.mayBeInfinite(), true))
	}
}

// withAbsentCellsMissing returns a sparse matrix as XGBoost sees it: a cell that is not stored is missing, and not 0.
func (s *step) withAbsentCellsMissing(f frame) frame {
	if f.width() > core.MaxNamedSlots {
		s.refuse(fault.Sprintf("XGBoost takes the absent cells of its %d columns as missing, and they are too many to fill in", f.width()),
			"Use skewless.convert, which keeps the model.")
		return f
	}
	f.blocks = slices.Clone(f.blocks)
	for i, b := range f.blocks {
		stored := b
		if b.stored != nil {
			stored = b.stored()
			stored.use()
		}
		b.infinite = b.mayBeInfinite()
		b = s.computed(s.cast(b, floatFor(b.held)), "stored", "where("+stored.inFormula()+" != 0, %s, null)", "infinite", json.If(b.infinite, true))
		b.undefined = true
		f.blocks[i] = b
	}
	return f
}

// storedAfterMixing returns the "stored" of a block that is computed from several columns at once. If any of
// those has stored zeros, it is not known which cells the result stores.
func (s *step) storedAfterMixing(parts []block) func() block {
	if !slices.ContainsFunc(parts, func(b block) bool { return b.stored != nil }) {
		return nil
	}
	return func() block {
		s.refuse("its sparse result may store zeros, which XGBoost tells from absent cells", "Give XGBoost a dense matrix.")
		return block{}
	}
}
