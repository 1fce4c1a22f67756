package sklearn

import (
	"math"
	"slices"

	"github.com/skewless/skewless/internal/json"
)

// eachBlock transforms each block of floats, given its share of some lists that have a number for each column.
func (s *step) eachBlock(in frame, lists [][]float64, transform func(b block, own ...[]float64) block) frame {
	at := 0
	in.blocks = s.floatBlocks(in, true)
	for i, b := range in.blocks {
		own := make([][]float64, len(lists))
		for j, list := range lists {
			if len(list) < at+b.width {
				return frame{unknown: true}
			}
			own[j] = list[at : at+b.width]
		}
		at += b.width
		if slices.ContainsFunc(slices.Concat(own...), math.IsNaN) {
			in.blocks[i] = s.neverSeen(b)
		} else {
			in.blocks[i] = transform(b, own...)
		}
	}
	return in
}

// neverSeen transforms a column that was empty in training, for which scikit-learn gives NaN ever after.
func (s *step) neverSeen(b block) block {
	if b.width > 1 {
		s.refuse("one of a vector's columns was empty in training", "Drop that column.")
	}
	b.undefined = true
	return s.computed(b, "unfitted", b.kind+"(%s) * 0 / 0")
}

// floatsOr returns a fitted list if it is in use, and else a constant for each column.
func (s *step) floatsOr(inUse bool, name string, constant float64, n int) []float64 {
	if inUse {
		return s.floats(name, n)
	}
	return slices.Repeat([]float64{constant}, min(n, mostColumns))
}

// centred subtracts, then divides. A sparse matrix is multiplied by the reciprocal instead, as scikit-learn does it.
func (s *step) centred(in frame, centres, scales []float64) frame {
	return s.eachBlock(in, [][]float64{centres, scales}, func(b block, own ...[]float64) block {
		centre := own[0]
		scale := own[1]
		if in.sparse {
			reciprocals := make([]float64, b.width)
			for i, divisor := range scale {
				reciprocals[i] = 1 / divisor
			}
			return s.then(b, "scaled", "rescale", "scale", perSlot(reciprocals))
		}
		// From release 1.8 on, a StandardScaler first rounds its parameters to the type of its input.
		roundsParameters := s.class == "StandardScaler" && !s.isBefore(1, 8)
		if !roundsParameters && mixesPrecisions(b, centre, scale) {
			b = s.roundedOnce(b, "centred", "standardize", "mean", perSlot(centre), "std", 1)
			return s.roundedOnce(b, "scaled", "standardize", "mean", 0, "std", perSlot(scale))
		}
		return s.then(b, "scaled", "standardize", "mean", perSlot(centre), "std", perSlot(scale))
	})
}

// mixesPrecisions reports whether a block is float32, but some of its parameters are finer than that.
func mixesPrecisions(b block, parameters ...[]float64) bool {
	return b.kind == "float32" && slices.ContainsFunc(slices.Concat(parameters...), func(x float64) bool { return float64(float32(x)) != x })
}

// roundedOnce applies an op to float32 as NumPy does in place with float64 operands: it rounds only the result.
func (s *step) roundedOnce(b block, suffix, op string, params ...any) block {
	return s.cast(s.then(s.cast(b, "float64"), suffix, op, params...), "float32")
}

func standardScaler(s *step, in frame) frame {
	return s.centred(in, s.floatsOr(s.params.Get("with_mean").True(), "mean_", 0, in.width()),
		s.floatsOr(s.params.Get("with_std").True(), "scale_", 1, in.width()))
}

func robustScaler(s *step, in frame) frame {
	return s.centred(in, s.floatsOr(s.params.Get("with_centering").True(), "center_", 0, in.width()),
		s.floatsOr(s.params.Get("with_scaling").True(), "scale_", 1, in.width()))
}

func maxAbsScaler(s *step, in frame) frame {
	return s.clipped(s.centred(in, s.floatsOr(false, "", 0, in.width()), s.floats("scale_", in.width())), json.List(-1, 1))
}

func minMaxScaler(s *step, in frame) frame {
	out := s.eachBlock(in, [][]float64{s.floats("scale_", in.width()), s.floats("min_", in.width())}, func(b block, own ...[]float64) block {
		if mixesPrecisions(b, own...) {
			b = s.roundedOnce(b, "stretched", "rescale", "scale", perSlot(own[0]))
			return s.roundedOnce(b, "scaled", "rescale", "offset", perSlot(own[1]))
		}
		return s.then(b, "scaled", "rescale", "scale", perSlot(own[0]), "offset", perSlot(own[1]))
	})
	return s.clipped(out, s.params.Get("feature_range"))
}

func (s *step) clipped(f frame, bounds json.Value) frame {
	if !s.params.Get("clip").True() {
		return f
	}
	ends := append(bounds.Items(), json.Value{}, json.Value{})
	for i, b := range f.blocks {
		f.blocks[i] = s.then(b, "clipped", "clip", "min", ends[0], "max", ends[1])
	}
	return f
}

func powerTransformer(s *step, in frame) frame {
	boxCox := s.choice("method", "yeo-johnson", "box-cox") == "box-cox"
	out := s.eachBlock(in, [][]float64{s.floats("lambdas_", in.width())}, func(b block, own ...[]float64) block {
		if boxCox {
			s.require(b, "is_positive", "coalesce(%s, 1) > 0")
		}
		b.logarithmic = true
		return s.then(b, "power", "power", "method", json.If(boxCox, "box_cox"), "lambda", perSlot(own[0]))
	})
	if !s.params.Get("standardize").True() {
		return out
	}
	if !s.fitted.Get("_scaler").Exists() {
		s.malformed("_scaler")
	}
	scaler := s.child("_scaler", s.fitted.Get("_scaler"))
	scaler.sharesInput = false // It overwrites only the powers.
	return scaler.apply(out)
}

func quantileTransformer(s *step, in frame) frame {
	normal := s.choice("output_distribution", "uniform", "normal") == "normal"
	if in.sparse {
		s.refuse("it is given a sparse matrix, of which it transforms only the stored cells", "Make the matrix dense, or apply it to numeric columns alone.")
	}
	columns := s.scalars(s.floatBlocks(in, true))
	quantiles := make([][]float64, len(columns))
	for _, row := range s.fitted.Get("quantiles_").Items() {
		for i, x := range s.numbers("quantiles_", row.Items()[:min(row.Len(), len(columns))]) {
			if n := len(quantiles[i]); n > 0 {
				x = max(x, quantiles[i][n-1]) // Rounding can leave them slightly out of order.
			}
			quantiles[i] = append(quantiles[i], x)
		}
	}
	for i, b := range columns {
		switch {
		case len(quantiles[i]) == 0:
			s.malformed("quantiles_")
		case math.IsNaN(quantiles[i][0]):
			columns[i] = s.neverSeen(b)
		default:
			b = s.withExactTies(b, quantiles[i])
			columns[i] = s.then(b, "rank", "quantile", "distribution", json.If(normal, "normal"), "quantiles", quantiles[i])
		}
	}
	return frame{blocks: columns}
}
