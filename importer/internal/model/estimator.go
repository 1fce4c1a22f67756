// Package model adds a trained model to a pipeline: from the file of XGBoost, LightGBM or YDF, or from what the
// Python package describes. Each reader gives an [estimator], and this file turns that into features.
package model

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/importer/internal/sklearn"
	"github.com/skewless/skewless/internal/json"
)

// estimator is a model that wraps no other. It has either a forest or layers.
type estimator struct {
	// width is the number of its features. Their names may be unknown.
	width int
	names []string
	// categories has, for the features that are given as values and tested as codes, the value of each code.
	categories map[int][]json.Value
	// flags are the features that are booleans.
	flags map[int]bool

	forest *forest
	layers []layer
	// outputs is the number of scores, and kind is their type.
	outputs int
	kind    string

	link link
	// classes are as the source spells them. They are nil if its predictions are numbers.
	classes []json.Value

	refusesMissing, refusesInfinite bool
	// splitsOnValues says that a threshold may be a training value itself, in all 64 bits, which goes left.
	splitsOnValues bool
	// lacks says why the model cannot be imported from its file alone, if a sample would mend that.
	lacks error
	notes []string
}

// layer multiplies by the weights, or else by the scales, then adds the bias and applies its formula.
type layer struct {
	weights, scale, bias json.Value
	formula              string
}

// link says how scores become a prediction. In its formulas, %s stands for the scores.
type link struct {
	// formula is empty for the identity.
	formula string
	gives   linked
	// decision, if set, gives what the op "class" chooses by. Otherwise that is the probabilities.
	decision string
}

// linked is what the formula of a link gives.
type linked int

const (
	aValue linked = iota
	// secondProbability is that of the second of two classes.
	secondProbability
	eachProbability
	// noProbability is for a classifier that has only scores.
	noProbability
	// eachLabel is a probability for each of several labels that do not exclude each other.
	eachLabel
	// eachGap is the step up from one value to the next. The first value is its own score.
	eachGap
	// sortedValues are the scores in rising order.
	sortedValues
)

const (
	logistic = "1 / (1 + exp(-%s))"
	softmax  = "exp(%s - max(%s)) / sum(exp(%s - max(%s)))"
	softplus = "max(%s, 0) + log1p(exp(-abs(%s)))"
)

// numberedClasses returns the classes of a source that only numbers them.
func numberedClasses(scores int) []json.Value {
	classes := make([]json.Value, max(2, scores))
	for i := range classes {
		classes[i] = json.Of(i)
	}
	return classes
}

// damaged returns the error for a model that its own library would not read either.
func damaged(format string, args ...any) error {
	return fmt.Errorf("the model is damaged: "+format, args...)
}

// unsupported is the error for a sound model that no pipeline can reproduce.
type unsupported struct{ what, instead string }

func (u *unsupported) Error() string { return u.what + ". " + u.instead }

func refusal(instead, format string, args ...any) error {
	return &unsupported{what: fmt.Sprintf(format, args...), instead: instead}
}

// result names the features of a model. Those that it lacks are empty.
type result struct {
	score, reasons string
	scores         int
	// value is the prediction, unless there are classes. It has that many values of that kind.
	value  string
	values int
	kind   string

	classes                 []json.Value
	probabilities, decision string
}

// builder adds a model's features to the draft of a matrix.
type builder struct {
	sklearn.Matrix
	// prefix starts the names of its features, and place names the model in a refusal.
	prefix, place string
}

func (b builder) refuse(err error) result {
	if u, ok := errors.AsType[*unsupported](err); ok {
		b.Refuse(b.place, u.what, u.instead)
	} else {
		b.Refuse(b.place, err.Error(), "")
	}
	return result{}
}

func (b builder) feature(name, op string, params ...any) string {
	return b.Feature(b.prefix+name, op, params...)
}

// computed returns the feature that a formula makes of another, for which its %s stands.
func (b builder) computed(name, formula, of string) string {
	if formula == "" || formula == "%s" {
		return of
	}
	return b.expression(name, fill(formula, of))
}

func (b builder) expression(name, text string) string {
	return b.feature(name, "expr", "expr", text, "infinite", true)
}

func fill(formula, feature string) string {
	return strings.ReplaceAll(formula, "%s", core.NameInExpression(feature))
}

// literal spells a finite number for a formula.
func literal(x float64) string {
	text := strconv.FormatFloat(x, 'g', -1, 64)
	if x < 0 {
		return "(" + text + ")"
	}
	return text
}

// add adds the features of an estimator. isSparse says that its source is given a sparse matrix.
func (b builder) add(e *estimator, isSparse bool) result {
	if b.IsUnknown() {
		return result{}
	}
	if b.Width() != e.width {
		return b.refuse(refusal("Give it the features that it was trained on.", "it takes %d features, but is given %d", e.width, b.Width()))
	}
	b.Notes = append(b.Notes, e.notes...)
	if e.refusesMissing {
		b.Matrix = b.Complete()
	}
	if e.refusesInfinite {
		b.Matrix = b.Finite()
	}
	tellsZeroFromAbsent := e.forest != nil && e.forest.sparseParams != nil
	if isSparse && tellsZeroFromAbsent && b.MayStoreZeros() {
		b.Matrix = b.Take(e.narrow()).WithAbsentCellsMissing()
		isSparse = false
	}
	if e.forest != nil {
		b.allowForLogarithms(e)
	}
	x, err := b.input(e)
	if err != nil {
		return b.refuse(err)
	}
	r := result{scores: e.outputs, kind: e.kind}
	if e.forest == nil {
		r.score, r.reasons = b.addLayers(e, x)
	} else {
		r.score, r.reasons, err = b.addForest(e, x, isSparse)
	}
	if err != nil {
		return b.refuse(err)
	}
	return b.addLink(e, r)
}

// input returns the feature that has the estimator's whole matrix, with codes in place of categories.
func (b builder) input(e *estimator) (string, error) {
	if len(e.categories) == 0 {
		kind := b.FloatKind()
		if blocks := b.Blocks(); len(blocks) == 1 && blocks[0].IsVector && blocks[0].Held == kind {
			return blocks[0].Feature, nil
		}
		return b.Joined(kind), nil
	}
	var parts []string
	next := 0
	for _, column := range append(slices.Sorted(maps.Keys(e.categories)), e.width) {
		if column < 0 || column > e.width {
			return "", damaged("feature %d has categories, but there are %d features", column, e.width)
		}
		numbers := b.Take(span(next, column))
		numbers.FloatKind()
		for _, block := range numbers.Blocks() {
			parts = append(parts, block.Feature)
		}
		if column < e.width {
			b.ReadAsCategories(column, e.categories[column])
			codes, err := b.codes(b.Take([]int{column}).Blocks()[0], e.categories[column])
			if err != nil {
				return "", err
			}
			parts = append(parts, codes)
		}
		next = column + 1
	}
	return b.feature("all_features", "concat", "inputs", parts, "type", "float64"), nil
}

func span(start, end int) []int {
	var places []int
	for place := start; place < end; place++ {
		places = append(places, place)
	}
	return places
}

// codes returns the feature that has a column's codes. A value that is no category is missing, as it is in pandas.
// If the last category is null, that is the code of a gap.
func (b builder) codes(column sklearn.Block, categories []json.Value) (string, error) {
	codes := span(0, len(categories))
	gapsHaveCode := last(categories).Kind() == json.Null
	if gapsHaveCode {
		categories = categories[:len(categories)-1]
	}
	if len(categories) > 0 && (kindOf(categories) == "string") != (column.Kind == "string") {
		return "", refusal("Give it the column that it was trained on.", "its categories for %q are such as %s, but that is %s",
			column.Feature, categories[0].Describe(), column.Kind)
	}
	ids := b.Feature(column.Feature+"_id", "lookup", "input", column.Feature, "vocabulary", categories, "missing_id", json.If(gapsHaveCode, len(categories)))
	return b.Feature(column.Feature+"_code", "recode", "input", ids, "values", codes, "type", "float64"), nil
}

// kindOf returns the type that holds some categories or classes.
func kindOf(values []json.Value) string {
	kind := "int64"
	for _, v := range values {
		switch {
		case v.Kind() == json.String:
			return "string"
		case v.Kind() == json.Bool:
			kind = "bool"
		case strings.ContainsAny(v.String(), ".eE"):
			kind = "float64"
		}
	}
	return kind
}

// classKind prefers int32 to int64, which JavaScript would give as a bigint.
func classKind(classes []json.Value) string {
	kind := kindOf(classes)
	isLarge := func(class json.Value) bool {
		n, ok := class.Int()
		return !ok || n != int64(int32(n))
	}
	if kind == "int64" && !slices.ContainsFunc(classes, isLarge) {
		return "int32"
	}
	return kind
}

func (b builder) addForest(e *estimator, x string, isSparse bool) (score, reasons string, err error) {
	table, err := e.forest.table(e.width)
	if err != nil {
		return "", "", err
	}
	if slices.ContainsFunc(e.forest.base, isNotFinite) {
		return "", "", damaged("its base score is not a finite number")
	}
	layoutParams := e.forest.denseParams
	if isSparse {
		layoutParams = e.forest.sparseParams
	}
	hasBase := slices.ContainsFunc(e.forest.base, func(x float64) bool { return x != 0 })
	params := slices.Concat([]any{"input", x, "width", e.width, "trees", b.UniqueTable(b.prefix+"trees", table)}, e.forest.params, layoutParams, []any{
		"mean", json.If(e.forest.isMean, true),
		"reject_missing", json.If(e.refusesMissing, true), "reject_infinite", json.If(e.refusesInfinite, true),
		"base", json.If(hasBase, e.forest.base),
	})
	if e.forest.formula != "" {
		sum := b.feature("sum", "forest", slices.Concat(params, []any{"type", e.kind})...)
		return b.computed("score", e.forest.formula, sum), "", nil
	}
	score = b.feature("score", "forest", slices.Concat(params, []any{"type", e.kind})...)
	reasons = b.feature("reasons", "forest", slices.Concat(params, []any{"reasons", true})...)
	return score, reasons, nil
}

func (b builder) addLayers(e *estimator, x string) (score, reasons string) {
	for i, l := range e.layers {
		name := "layer_" + strconv.Itoa(i+1)
		if i == len(e.layers)-1 {
			name = "score"
		}
		switch {
		case l.weights.Exists() && len(e.layers) == 1:
			params := []any{"input", x, "weights", b.UniqueTable(b.prefix+"weights", l.weights), "bias", l.bias}
			x = b.feature(name, "dense", slices.Concat(params, []any{"type", e.kind})...)
			reasons = b.feature("reasons", "dense", slices.Concat(params, []any{"reasons", true})...)
		case l.weights.Exists():
			x = b.feature(name, "dense", "input", x, "weights", l.weights, "bias", l.bias, "type", e.kind)
		case l.scale.Exists():
			x = b.feature(name, "rescale", "input", x, "scale", l.scale, "offset", l.bias)
		}
		x = b.computed(name+"_active", l.formula, x)
	}
	return x, reasons
}

func (b builder) addLink(e *estimator, r result) result {
	switch e.link.gives {
	case aValue:
		r.value = b.computed("prediction", e.link.formula, r.score)
		r.values = r.scores
		return r
	case sortedValues:
		r.value = b.feature("prediction", "sort", "input", r.score)
		r.values = r.scores
		return r
	case eachGap:
		gaps := b.computed("gaps", e.link.formula, r.score)
		values := []string{b.computed("value_0", "%s[0]", r.score)}
		for i := 1; i < r.scores; i++ {
			sum := fill("%s + ", values[i-1]) + fill("%s["+strconv.Itoa(i)+"]", gaps)
			values = append(values, b.expression("value_"+strconv.Itoa(i), sum))
		}
		r.value = b.feature("prediction", "concat", "inputs", values, "type", e.kind)
		r.values = r.scores
		return r
	case eachLabel:
		r.probabilities = b.computed("probabilities", e.link.formula, r.score)
		r.value = b.computed("prediction", "int(%s > 0.5)", r.probabilities)
		return r
	case secondProbability:
		r.probabilities = b.bothProbabilities(b.computed("probability", e.link.formula, r.score), e.kind)
	case eachProbability:
		r.probabilities = b.computed("probabilities", e.link.formula, r.score)
	case noProbability:
	}
	r.classes = e.classes
	if r.classes == nil {
		r.classes = numberedClasses(r.scores)
	}
	r.decision = r.probabilities
	if e.link.decision != "" {
		r.decision = b.computed("decision", e.link.decision, r.score)
	}
	return r
}

// bothProbabilities returns the probabilities of two classes, given that of the second.
func (b builder) bothProbabilities(second, kind string) string {
	first := b.computed("complement", "1 - %s", second)
	return b.feature("probabilities", "concat", "inputs", []string{first, second}, "type", kind)
}

// output adds the outputs of the whole model.
func (b builder) output(r result) {
	var classNames []string
	for _, class := range r.classes {
		name := class.String()
		if class.Kind() == json.String {
			name = class.Text()
		}
		classNames = append(classNames, name)
	}
	prediction := r.value
	if r.classes != nil {
		prediction = b.feature("prediction", "class", "input", r.decision, "classes", r.classes, "type", classKind(r.classes))
	}
	b.Output("prediction", prediction)
	if r.probabilities != "" {
		b.Output("probabilities", r.probabilities, "slots", json.If(r.classes != nil, classNames))
	}
	b.Output("score", r.score)
}
