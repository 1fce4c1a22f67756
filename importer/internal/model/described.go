package model

import (
	"encoding/base64"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/skewless/skewless/importer/internal/draft"
	"github.com/skewless/skewless/importer/internal/sklearn"
	"github.com/skewless/skewless/internal/json"
)

// This file reads the predictors that python/skewless/_models describes. Each is an object with a "class", which
// only names it in messages, and a "kind".

// Predict adds a described predictor after a matrix, with its outputs.
func Predict(matrix sklearn.Matrix, predictor json.Value) {
	b := builder{Matrix: matrix}
	b.output(b.described(predictor))
}

// PredictAfter returns a pipeline of features, followed by a described predictor.
func PredictAfter(pipeline []byte, predictor json.Value) (*Result, error) {
	f, err := readFeatures(pipeline)
	if err != nil {
		return nil, err
	}
	return f.followedBy(func(matrix sklearn.Matrix) { Predict(matrix, predictor) })
}

// Leaves returns a pipeline for comparing a described predictor's leaves with its source's. Its input "x" is the
// matrix, with codes for categories, and its "score" has the source's number for the leaf of each tree.
func Leaves(predictor json.Value) (*Result, error) {
	e, err := readDescribed(predictor)
	if err != nil {
		return nil, err
	}
	if e.forest == nil {
		return nil, refusal("", "%s has no trees", predictor.Get("class").Describe())
	}
	e.forest = e.forest.numberingLeaves()
	e.outputs = len(e.forest.trees)
	e.categories = nil
	e.link = link{}
	d := draft.New()
	d.Reserve("x")
	input := sklearn.Block{Feature: d.Input("x", draft.Type{Kind: "float64", Width: e.width}), Kind: "float64", Width: e.width, IsVector: true}
	b := builder{Matrix: sklearn.MatrixOf(d, input), place: "the model"}
	d.Output("score", b.add(e, predictor.Get("sparse").True()).score)
	pipeline, err := d.Pipeline()
	return &Result{Pipeline: pipeline}, err
}

func (b builder) described(v json.Value) result {
	b.place = v.Get("class").Text()
	switch v.Get("kind").Text() {
	case "steps":
		b.Matrix = b.Through(v.Get("name").Text(), v.Get("transformer"))
		return b.described(v.Get("predictor"))
	case "calibrated":
		return b.calibrated(v)
	case "voting":
		return b.voting(v)
	case "each_target":
		return b.eachTarget(v)
	case "each_class":
		return b.eachClass(v)
	case "threshold":
		return b.thresholded(v)
	case "target":
		return b.transformedTarget(v)
	}
	e, err := readDescribed(v)
	if err != nil {
		return b.refuse(err)
	}
	return b.add(e, v.Get("sparse").True())
}

func readDescribed(v json.Value) (*estimator, error) {
	switch v.Get("kind").Text() {
	case "xgboost", "lightgbm":
		return readBooster(v)
	case "trees", "layers":
		return readArrays(v)
	}
	return nil, refusal(v.Get("instead").Text(), "%s", v.Get("what").Text())
}

// describedCategories returns the categories of each column that has them.
func describedCategories(v json.Value) map[int][]json.Value {
	categories := map[int][]json.Value{}
	for c := v.Get("categories").Walk(); c.Next(); {
		categories[count(c.Key)] = c.Value.Items()
	}
	return categories
}

// readBooster reads a model in its library's own format, with what only its Python class knows.
func readBooster(v json.Value) (e *estimator, err error) {
	data, err := base64.StdEncoding.DecodeString(v.Get("model").Text())
	if err != nil {
		return nil, damaged("%v", err)
	}
	// Only a column that arrives as a "category" is coded. The model's own categories then win over the sample's.
	categories := describedCategories(v)
	if v.Get("kind").Text() == "xgboost" {
		e, err = readXGBoost(data, count(v.Get("rounds")))
	} else {
		e, err = readLightGBM(string(data), append([]int{}, slices.Sorted(maps.Keys(categories))...))
	}
	if err != nil {
		return nil, err
	}
	for column := range categories {
		if stored := e.categories[column]; stored != nil {
			categories[column] = stored
		}
	}
	e.categories = categories
	e.notes = nil
	e.forest.params = append(e.forest.params, "missing", draft.Optional(v.Get("missing")))
	e.classes = v.Get("classes").Items()

	// A scikit-learn class may take an objective for another task than its own.
	switch task := v.Get("task").Text(); {
	case task == "regression" && (e.link.gives == secondProbability || e.link.gives == eachLabel):
		e.link.gives = aValue
	case task == "classification" && e.link.gives == aValue && e.link.formula == logistic:
		e.link.gives = secondProbability
	case task == "classification" && e.link.gives == aValue && v.Get("kind").Text() == "xgboost":
		e.link = link{gives: noProbability, decision: e.link.applied() + " > 0.5"}
	case task == "classification" && e.link.gives == aValue:
		return nil, refusal("Convert its booster_, whose predictions are scores.", "its objective gives no probabilities")
	}
	return e, nil
}

// applied returns the link's formula in brackets.
func (l link) applied() string {
	if l.formula == "" {
		return "%s"
	}
	return "(" + l.formula + ")"
}

// floats gives NaN for an item that is no number.
func floats(list json.Value) []float64 {
	var numbers []float64
	for c := list.Walk(); c.Next(); {
		numbers = append(numbers, float(c.Value))
	}
	return numbers
}

func float(v json.Value) float64 {
	x, ok := v.Float()
	if !ok {
		return math.NaN()
	}
	return x
}

// normalized divides a formula's values by their sum, or shares equally if that is 0.
func normalized(formula string) string {
	return "where(sum(" + formula + ") == 0, 1 / length(%s), (" + formula + ") / sum(" + formula + "))"
}

const huber = "(clip(%s, -1, 1) + 1) / 2"

// describedLinks has each link by name: first for one score, and then for several.
var describedLinks = map[string][2]link{
	"identity":      {},
	"exp":           {{formula: "exp(%s)"}, {formula: "exp(%s)"}},
	"logistic":      {{formula: logistic}, {formula: logistic}},
	"probabilities": {{gives: eachProbability}, {gives: eachProbability}},
	"margin":        {{gives: noProbability, decision: "%s"}, {gives: noProbability, decision: "%s"}},
	"softmax":       {{formula: logistic, gives: secondProbability}, {formula: softmax, gives: eachProbability}},
	"labels":        {{formula: logistic, gives: secondProbability}, {formula: logistic, gives: eachLabel}},
	"one_vs_rest":   {{formula: logistic, gives: secondProbability}, {formula: normalized(logistic), gives: eachProbability}},
	"huber":         {{formula: huber, gives: secondProbability}, {formula: normalized(huber), gives: eachProbability}},
	"exponential":   {{formula: "1 / (1 + exp(-2 * %s))", gives: secondProbability}},
}

// decisions has, by name, how a classifier chooses by its scores where it does not go by its probabilities.
var decisions = map[string]string{"score": "%s", "score_or_zero": "%s >= 0"}

var activations = map[string]string{
	"identity": "", "linear": "", "relu": "max(%s, 0)", "relu6": "clip(%s, 0, 6)", "tanh": "tanh(%s)",
	"logistic": "sigmoid(%s)", "sigmoid": "sigmoid(%s)", "softmax": softmax, "softplus": softplus, "exponential": "exp(%s)",
	"elu": "where(%s > 0, %s, expm1(%s))", "selu": "1.0507009873554805 * where(%s > 0, %s, 1.6732632423543772 * expm1(%s))",
	"silu": "%s * sigmoid(%s)", "swish": "%s * sigmoid(%s)", "softsign": "%s / (1 + abs(%s))",
	"gelu": "%s * normal_cdf(%s)", "mish": "%s * tanh(" + softplus + ")", "hard_sigmoid": "clip(%s + 3, 0, 6) / 6",
}

// readArrays reads a model whose trees or layers are plain arrays, as scikit-learn and Keras hold them.
func readArrays(v json.Value) (*estimator, error) {
	e := &estimator{
		width: count(v.Get("width")), outputs: count(v.Get("outputs")), kind: v.Get("type").Text(),
		classes: v.Get("classes").Items(), categories: describedCategories(v),
		refusesMissing: v.Get("refuses_missing").True(), refusesInfinite: v.Get("refuses_infinite").True(),
	}
	links, known := describedLinks[v.Get("link").Text()]
	if !known {
		return nil, refusal("Train it with another loss.", "the link %s is not known", v.Get("link").Describe())
	}
	if e.outputs < 1 || e.outputs > mostOutputs {
		return nil, damaged("it has %s outputs", v.Get("outputs").Describe())
	}
	e.link = links[number(e.outputs > 1)]
	if decision, ok := decisions[v.Get("decision").Text()]; ok {
		e.link.decision = decision
	}
	if v.Get("kind").Text() == "trees" {
		return e, e.readTreeArrays(v)
	}
	for _, source := range v.Get("layers").Items() {
		formula, known := activations[source.Get("activation").Text()]
		if slope := source.Get("negative_slope"); slope.Exists() {
			formula = "where(%s > 0, %s, " + literal(float(slope)) + " * %s)"
		} else if !known {
			return nil, refusal("Train it with another.", "the activation %s is not known", source.Get("activation").Describe())
		}
		e.layers = append(e.layers, layer{weights: source.Get("weights"), scale: source.Get("scale"), bias: source.Get("bias"), formula: formula})
	}
	return e, nil
}

func (e *estimator) readTreeArrays(v json.Value) error {
	e.forest = &forest{base: floats(v.Get("base")), isMean: v.Get("mean").True(), params: []any{"precision", v.Get("precision")}}
	e.splitsOnValues = v.Get("precision").Text() != "float32"
	if isolation := v.Get("isolation"); isolation.Exists() {
		e.forest.formula = "-exp2(-%s / " + literal(float(isolation.Get("divisor"))) + ") - " + literal(float(isolation.Get("offset")))
	}
	for i, source := range v.Get("trees").Items() {
		t, ok := readTreeArrays(source)
		if !ok {
			return damaged("the arrays of tree %d differ in length", i)
		}
		e.forest.trees = append(e.forest.trees, t)
	}
	return nil
}

// readTreeArrays reads a tree whose arrays are each base64 of float64. A node whose left child is negative is a leaf.
func readTreeArrays(source json.Value) (t tree, ok bool) {
	array := func(key string) []float64 {
		data, _ := base64.StdEncoding.DecodeString(source.Get(key).Text()) // What is damaged is cut short, which shows in the lengths.
		var numbers []float64
		for ; len(data) >= 8; data = data[8:] {
			numbers = append(numbers, math.Float64frombits(binary.LittleEndian.Uint64(data)))
		}
		return numbers
	}
	lefts := array("left")
	rights := array("right")
	slots := array("feature")
	thresholds := array("threshold")
	missingLeft := array("missing_left")
	weights := array("weight")
	values := array("values")
	size := len(lefts)
	for _, other := range [][]float64{rights, slots, thresholds, missingLeft, weights} {
		if len(other) != size || size == 0 || len(values) == 0 || len(values)%size != 0 {
			return t, false
		}
	}
	width := len(values) / size
	t = tree{nodes: make([]node, size), output: max(0, count(source.Get("output")))}
	sets := source.Get("sets")
	for i := range t.nodes {
		n := &t.nodes[i]
		n.id = i
		n.weight = weights[i]
		if lefts[i] < 0 {
			n.values = values[i*width:][:width]
			continue
		}
		n.left = whole(lefts[i])
		n.right = whole(rights[i])
		n.test = test{slot: whole(slots[i]), threshold: thresholds[i], missingRight: missingLeft[i] == 0}
		if set := sets.Get(strconv.Itoa(i)); set.Exists() {
			bits, _ := base64.StdEncoding.DecodeString(set.Text())
			n.test = test{slot: n.slot, isSet: true, set: setOfBits(bits), missingRight: n.missingRight}
		}
	}
	return t, true
}
