package op

import (
	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/learn/accumulators"
	"github.com/skewless/skewless/internal/json"
)

type targetEncodeFit struct{}

// targetLearner keeps the labels' exact moments by entry, slot and fold. Entry 0 has every row,
// and the others those of one id.
type targetLearner struct {
	cells                 []accumulators.Numbers
	entries, width, folds int
	smooth                float64 // It is negative if it follows from the variances.
	label                 string
}

func (targetEncodeFit) NewLearner(b *Builder) Learner {
	const mostCells = 1 << 23
	ids := b.IDs(0)
	requireFolds(b)
	l := &targetLearner{width: 1, folds: int(b.Option("folds").Integer(2, 100)), smooth: -1, label: b.In[1].Name}
	classes := max(1, b.In[1].Type.Buckets)
	b.Require(0, ids.Buckets < mostCells/int64(l.folds)/classes, fault.Sprintf("ids × classes × folds to stay under %d", mostCells))
	if smooth := b.Option("smooth"); smooth.Exists() {
		l.smooth = smooth.Number()
		smooth.Expect(l.smooth >= 0 && l.smooth*0 == 0, "a finite number that is not below 0")
	}
	l.entries = int(ids.Buckets) + 1
	l.width = int(classes)
	l.cells = make([]accumulators.Numbers, l.entries*l.width*l.folds)
	return l
}

func (l *targetLearner) Add(in []*column.Column) {
	label := in[1]
	for row, id := range in[0].I64 {
		if !hasLabel(label, row) {
			continue
		}
		entry := entryOf(id, l.entries)
		fold := foldOf(in[2:], row, l.folds)
		y := label.Float(row)
		for slot := range l.width {
			if label.ID {
				y = 0
				if label.I64[row] == int64(slot) {
					y = 1
				}
			}
			l.cells[slot*l.folds+fold].AddFloat(y, 1)
			if entry > 0 {
				l.cells[(entry*l.width+slot)*l.folds+fold].AddFloat(y, 1)
			}
		}
	}
}

func (l *targetLearner) AppendState(dst []byte) []byte {
	return (&numbersLearner{slots: l.cells}).AppendState(dst)
}

func (l *targetLearner) MergeState(state []byte) error {
	return (&numbersLearner{slots: l.cells}).MergeState(state)
}

// without returns the moments of an entry's slot in all folds but one.
func (l *targetLearner) without(fold, entry, slot int) *accumulators.Numbers {
	var sum accumulators.Numbers
	for f := range l.folds {
		if cell := &l.cells[(entry*l.width+slot)*l.folds+f]; f != fold && cell.Count()+cell.Infinite() > 0 {
			_ = sum.MergeState(cell.AppendState(nil)) // A state that was just written is valid.
		}
	}
	return &sum
}

// table returns the default and the values, as they are without a fold.
func (l *targetLearner) table(fold int) (rows []json.Value, err error) {
	all := make([]*accumulators.Numbers, l.width)
	for slot := range all {
		all[slot] = l.without(fold, 0, slot)
	}
	if fold >= 0 && all[0].Count() == 0 {
		return nil, fault.New(fault.Invalid, "cannot be fitted, as all its rows fall in one fold").WithHint(`Give "fold_by" columns that tell rows apart.`)
	}
	if err := checkNumbers(all[0], l.label); err != nil {
		return nil, err
	}
	row := make([]float64, l.width)
	for entry := range l.entries {
		for slot := range row {
			row[slot] = all[slot].Mean()
			if entry > 0 {
				row[slot] = l.shrink(l.without(fold, entry, slot), row[slot], all[slot].Variance())
			}
		}
		if l.width == 1 {
			rows = append(rows, json.Of(row[0]))
		} else {
			rows = append(rows, json.Of(row))
		}
	}
	return rows, nil
}

// shrink draws a category's mean toward that of all rows.
func (l *targetLearner) shrink(own *accumulators.Numbers, mean, variance float64) float64 {
	if own.Count() == 0 || variance == 0 {
		return mean
	}
	count := float64(own.Count())
	smooth := l.smooth
	if smooth < 0 {
		smooth = own.Variance() / variance
	}
	share := count / (count + smooth)
	return float64(share*own.Mean()) + float64((1-share)*mean)
}

func (l *targetLearner) Learn() (json.Value, string, error) {
	var rows []json.Value
	for fold := -1; fold < l.folds; fold++ {
		table, err := l.table(fold)
		if err != nil {
			return json.Value{}, "", err
		}
		rows = append(rows, table...)
	}
	return json.Members("values", rows[1:l.entries], "default", rows[0], "out_of_fold", rows[l.entries:]), "", nil
}
