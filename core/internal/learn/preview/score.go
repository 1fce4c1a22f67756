package preview

import (
	"math"
	"slices"
	"strconv"

	"github.com/skewless/skewless/core/internal/base/column"
	"github.com/skewless/skewless/core/internal/base/portable"
	"github.com/skewless/skewless/core/internal/pipeline/graph"
	"github.com/skewless/skewless/core/internal/pipeline/spec"
	"github.com/skewless/skewless/internal/json"
)

// leastProbability keeps one sure mistake from making the log loss infinite. It is scikit-learn's for float64.
const leastProbability = 0x1p-52

// score measures a model's predictions against the label, which is the first input that only training data has.
type score struct {
	// These are indexes among the survey's nodes. A model that gives no probabilities has -1 for them.
	label, prediction, probabilities int
	isClassifier                     bool
	classes                          []string

	rows, unmatched, right int
	logLoss                float64
	// ranked has an entry for each row of a binary model: the bits of its probability, and then 1 if its label is the second class.
	ranked []uint64

	absoluteError, squaredError float64
	labelMean, labelSquares     float64 // of the labels so far, by Welford's method
}

// newScore returns nil unless the nodes hold a label and a prediction, each with one value a row.
func newScore(p *graph.Pipeline, nodes []*graph.Node) *score {
	s := &score{label: -1, prediction: -1, probabilities: -1}
	for i, n := range slices.Backward(nodes) {
		if n.Input != nil && n.Input.Training {
			s.label = i
		}
	}
	for _, out := range p.File.Outputs {
		at := slices.Index(nodes, p.Node(out.From.Text()))
		switch out.Name {
		case "prediction":
			s.prediction = at
		case "probabilities":
			s.probabilities = at
			s.classes = p.Slots(out.Name)
		}
	}
	if s.label < 0 || s.prediction < 0 {
		return nil
	}
	label := nodes[s.label].Type
	prediction := nodes[s.prediction].Type
	s.isClassifier = s.classes != nil || !prediction.Kind.IsFloat()
	if label.Layout == column.List || label.Width != 1 || prediction.Width != 1 || !s.isClassifier && label.Kind == column.String {
		return nil
	}
	for i, class := range s.classes {
		s.classes[i] = spelled(class)
	}
	return s
}

// spelled gives one spelling to the ways of writing a class: 1, 1.0 and true.
func spelled(class string) string {
	switch class {
	case "true", "True":
		return "1"
	case "false", "False":
		return "0"
	}
	x, err := strconv.ParseFloat(class, 64)
	if err == nil && math.Abs(x) < 1<<53 {
		return json.Of(x).String()
	}
	return class
}

func classAt(c *column.Column, row int) string {
	if c.Kind == column.String {
		return spelled(string(c.Bytes(row)))
	}
	return spelled(spec.ValueOf(c, row).String())
}

func (s *score) add(columns []*column.Column) {
	labels := columns[s.label]
	predictions := columns[s.prediction]
	for row := range labels.Rows {
		switch {
		case labels.IsMissing(row) || predictions.IsMissing(row):
		case s.isClassifier:
			s.addClass(classAt(labels, row), columns, row)
		default:
			s.addNumber(numberAt(labels, row), numberAt(predictions, row))
		}
	}
}

func numberAt(c *column.Column, i int) float64 {
	if c.Kind.IsFloat() {
		return c.Float(i)
	}
	return float64(c.I64[i])
}

func (s *score) addClass(label string, columns []*column.Column, row int) {
	class := slices.Index(s.classes, label)
	if class < 0 && s.classes != nil {
		s.unmatched++
		return
	}
	s.rows++
	if classAt(columns[s.prediction], row) == label {
		s.right++
	}
	if s.probabilities < 0 {
		return
	}
	first := row * len(s.classes)
	probabilities := columns[s.probabilities]
	s.logLoss -= portable.Log(max(numberAt(probabilities, first+class), leastProbability))
	if len(s.classes) == 2 {
		s.ranked = append(s.ranked, math.Float64bits(numberAt(probabilities, first+1))<<1|uint64(class))
	}
}

func (s *score) addNumber(label, prediction float64) {
	s.rows++
	miss := prediction - label
	s.absoluteError += math.Abs(miss)
	s.squaredError += float64(miss * miss)
	step := label - s.labelMean
	s.labelMean += step / float64(s.rows)
	s.labelSquares += float64(step * (label - s.labelMean))
}

// auc returns the chance that a row of the second class is ranked above one of the first. A tie counts as half.
// It is NaN if a class has no row.
func (s *score) auc() float64 {
	slices.Sort(s.ranked)
	var negatives, positives, tiedNegatives, wins float64
	for i, entry := range s.ranked {
		if i > 0 && entry>>1 != s.ranked[i-1]>>1 {
			tiedNegatives = 0
		}
		// Among equal probabilities, the rows of the first class have been sorted first.
		if entry&1 == 0 {
			negatives++
			tiedNegatives++
		} else {
			positives++
			wins += negatives - tiedNegatives/2
		}
	}
	return wins / (negatives * positives)
}

func (s *score) json(nodes []*graph.Node) json.Value {
	measures := []json.Value{}
	add := func(name string, value float64) {
		if !math.IsNaN(value) && !math.IsInf(value, 0) {
			measures = append(measures, json.Members("name", name, "value", value))
		}
	}
	rows := float64(s.rows)
	if s.isClassifier {
		add("accuracy", float64(s.right)/rows)
		add("AUC", s.auc())
	} else {
		add("RMSE", math.Sqrt(s.squaredError/rows))
		add("MAE", s.absoluteError/rows)
		add("R²", 1-s.squaredError/s.labelSquares)
	}
	if s.probabilities >= 0 {
		add("log loss", s.logLoss/rows)
	}
	return json.Members("label", nodes[s.label].Name, "rows", s.rows, "unmatched", s.unmatched, "measures", measures)
}
