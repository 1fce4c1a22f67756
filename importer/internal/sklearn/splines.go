package sklearn

import (
	"math"
	"slices"
	"strings"

	"github.com/skewless/skewless/core/fault"
	"github.com/skewless/skewless/internal/json"
)

// piece is the polynomials that a column's splines follow from one value up to the start of the next piece.
type piece struct {
	start  float64
	origin float64
	// terms has, for each power of x - origin, a coefficient for each spline.
	terms [][]float64
}

// splineTransformer looks up the piece that a number is in, and evaluates that piece's polynomials. For each column,
// "bsplines_" has the "knots" inside its range, after the float just below that range, and the "derivatives" there.
func splineTransformer(s *step, in frame) frame {
	extrapolation := s.choice("extrapolation", "constant", "linear", "continue", "periodic", "error")
	takesNaN := s.params.Get("handle_missing").Exists() && s.choice("handle_missing", "error", "zeros") == "zeros"
	degree := s.count(s.params.Get("degree"), "degree")
	switch {
	case degree < 1 || degree > 16:
		s.refuseOption("degree", "Use a degree from 1 to 16, or KBinsDiscretizer.")
		return frame{unknown: true}
	case degree == 1 && extrapolation == "linear" && in.width() > 1:
		s.refuse(`with degree=1 and extrapolation="linear", scikit-learn misplaces the knots of all columns but the first`,
			`Use extrapolation="continue", which is the same line.`)
	}
	kind := s.floatKind(in)
	columns := s.scalars(s.floatBlocks(in, takesNaN))
	out := frame{sparse: s.params.Get("sparse_output").True()}
	for i, spline := range s.list("bsplines_", len(columns)) {
		pieces := s.pieces(spline, degree)
		if pieces == nil {
			return frame{unknown: true}
		}
		x := s.cast(columns[i], "float64")
		low := literal(json.Of(pieces[1].start))
		high := literal(json.Of(pieces[len(pieces)-1].start))
		switch extrapolation {
		case "constant":
			pieces = extended(pieces, degree, 1)
		case "linear":
			pieces = extended(pieces, max(degree, 2), 2)
		case "periodic":
			x = s.computed(x, "phase", low+" + (%s - "+low+") %% ("+high+" - "+low+")")
			if low == high {
				s.refuse(fault.Sprintf("%q was constant in training, so it has no period", x.name(0)), "Drop that column.")
			}
		case "error":
			s.require(x, "is_within_knots", "%s >= "+low+" and %s <= "+high)
		}
		out.blocks = append(out.blocks, s.cast(s.evaluated(x, pieces), kind))
	}
	return out
}

// pieces returns the Taylor polynomials at each knot, or nil if the description is malformed.
func (s *step) pieces(spline json.Value, degree int) (pieces []piece) {
	knots := s.numbers("bsplines_", spline.Get("knots").Items())
	derivatives := spline.Get("derivatives").Items()
	isWhole := len(knots) >= 2 && len(derivatives) == len(knots)
	width := -1
	for i := 0; isWhole && i < len(knots); i++ {
		p := piece{start: knots[i], origin: knots[i]}
		factorial := 1.0
		for order, row := range derivatives[i].Items() {
			coefficients := s.numbers("bsplines_", row.Items())
			factorial *= float64(max(order, 1))
			for j := range coefficients {
				coefficients[j] /= factorial
			}
			if width < 0 {
				width = len(coefficients)
			}
			isWhole = isWhole && len(coefficients) == width
			p.terms = append(p.terms, coefficients)
		}
		isWhole = isWhole && len(p.terms) == degree+1 && width >= max(degree, 2)
		pieces = append(pieces, p)
	}
	if !isWhole {
		s.malformed("bsplines_")
		return nil
	}
	return pieces
}

// extended replaces what lies outside the knots. There only the outermost splines go on, and with only their first terms.
func extended(pieces []piece, splines, terms int) []piece {
	cut := func(p piece, from int) piece {
		whole := p.terms
		p.terms = make([][]float64, len(whole))
		for power, coefficients := range whole {
			p.terms[power] = make([]float64, len(coefficients))
			if power < terms {
				copy(p.terms[power][from:from+splines], coefficients[from:])
			}
		}
		return p
	}
	last := pieces[len(pieces)-1]
	above := cut(last, len(last.terms[0])-splines)
	above.start = math.Nextafter(last.start, math.Inf(1))
	return slices.Concat([]piece{cut(pieces[1], 0)}, pieces[1:], []piece{above})
}

// evaluated returns the splines of a column. A gap is in no piece, and so gives zeros.
func (s *step) evaluated(x block, pieces []piece) block {
	width := len(pieces[0].terms[0])
	if !s.params.Get("include_bias").True() {
		width--
	}
	var starts, origins []float64
	for _, p := range pieces {
		starts = append(starts, p.start)
		origins = append(origins, p.origin)
	}
	ids := s.then(x, "piece", "bucketize", "boundaries", starts[1:])
	origin := s.then(ids, "origin", "recode", "values", origins, "type", "float64")
	offset := s.computed(x, "offset", "coalesce(%s - "+origin.inFormula()+", 0)")
	hot := s.then(s.then(ids, "in_piece", "one_hot"), "in_piece_float64", "cast", "type", "float64")

	// Horner's rule: c0 + offset * (c1 + offset * (c2 + …)).
	var terms []string
	for power := range pieces[0].terms {
		rows := make([][]float64, len(pieces))
		for i, p := range pieces {
			rows[i] = p.terms[power][:width]
		}
		terms = append(terms, s.then(hot, fault.Sprintf("term_%d", power), "project", "matrix", table(rows)).inFormula())
	}
	b := s.computed(offset, "splines", strings.Join(terms, " + %s * (")+strings.Repeat(")", len(terms)-1))
	names := make([]string, width)
	for i := range names {
		names[i] = fault.Sprintf("%s_sp_%d", x.name(0), i)
	}
	return block{feature: b.feature, stem: b.feature, kind: "float64", held: "float64", width: width, vector: true, slots: names}
}
