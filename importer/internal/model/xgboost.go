package model

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/skewless/skewless/internal/json"
)

// xgboostObjective is how an objective's scores become predictions, and how its base_score becomes a score.
type xgboostObjective struct {
	link
	toScore func(float32) float32
}

func logit32(p float32) float32 { return -log32(1/p - 1) }
func log32(x float32) float32   { return float32(math.Log(float64(x))) }

var xgboostObjectives = map[string]xgboostObjective{
	"reg:squarederror": {}, "reg:linear": {}, "reg:squaredlogerror": {}, "reg:pseudohubererror": {},
	"reg:absoluteerror": {}, "reg:quantileerror": {}, "reg:expectileerror": {}, "binary:logitraw": {},
	"rank:pairwise": {}, "rank:ndcg": {}, "rank:map": {},
	"reg:logistic":    {link{formula: logistic}, logit32},
	"binary:logistic": {link{formula: logistic, gives: secondProbability}, logit32},
	"binary:hinge":    {link: link{formula: "float32(%s > 0)", gives: secondProbability}},
	"multi:softprob":  {link: link{formula: softmax, gives: eachProbability}},
	"multi:softmax":   {link: link{formula: softmax, gives: eachProbability, decision: "%s"}},
	"count:poisson":   {link{formula: "exp(%s)"}, log32},
	"reg:gamma":       {link{formula: "exp(%s)"}, log32},
	"reg:tweedie":     {link{formula: "exp(%s)"}, log32},
	"survival:cox":    {link{formula: "exp(%s)"}, log32},
	"survival:aft":    {link{formula: "exp(%s)"}, log32},
}

// mostOutputs is the most scores of a row that the op "forest" gives.
const mostOutputs = 1 << 16

var (
	xgboostStart = regexp.MustCompile(`^(\x{feff})?\s*\{\s*"(learner|Config|Model)"|^(\x{feff})?\s*\{\s*"version"\s*:\s*\[[\d\s,]*\]\s*,\s*"learner"`)
	// XGBoost writes the floats that JSON lacks as bare words.
	stringOrBareFloat = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)
)

func isXGBoost(data []byte) bool {
	start := data[:min(len(data), 256)]
	return xgboostStart.Match(start) || isUBJSON(data) && bytes.Contains(start, []byte("learner"))
}

func parseXGBoost(data []byte) (json.Value, error) {
	var err error
	switch {
	case isUBJSON(data):
		data, err = ubjsonToText(data)
	case bytes.Contains(data, []byte("NaN")) || bytes.Contains(data, []byte("Infinity")):
		data = stringOrBareFloat.ReplaceAllFunc(data, func(word []byte) []byte {
			if word[0] == '"' {
				return word
			}
			return strconv.AppendQuote(nil, string(word))
		})
	}
	if err != nil {
		return json.Value{}, err
	}
	file, err := json.Parse(string(data))
	if err != nil {
		return json.Value{}, damaged("%v", err)
	}
	if file.Get("Model").Exists() { // This is a snapshot, which holds the configuration too.
		file = file.Get("Model")
	}
	return file, nil
}

// isOlder reports whether a release before that one wrote a file.
func isOlder(file json.Value, release ...float64) bool {
	return slices.Compare(floats(file.Get("version")), release) < 0
}

// readXGBoost reads a model's JSON or UBJSON. It keeps the first rounds, or if that is 0, those that the file's own class would use.
func readXGBoost(data []byte, rounds int) (*estimator, error) {
	file, err := parseXGBoost(data)
	if err != nil {
		return nil, err
	}
	learner := file.Get("learner")
	params := learner.Get("learner_model_param")
	e := &estimator{
		width: count(params.Get("num_feature")), names: learner.Get("feature_names").Texts(), kind: "float32",
		outputs: max(1, count(params.Get("num_class")), count(params.Get("num_target"))),
	}
	if e.width < 1 || e.outputs > mostOutputs || len(e.names) != 0 && len(e.names) != e.width {
		return nil, damaged("its numbers of features, names and classes make no sense")
	}
	objectiveName := learner.Get("objective").Get("name").Text()
	objective, known := xgboostObjectives[objectiveName]
	if !known {
		return nil, refusal("Train it with another.", "XGBoost's objective %q is not known", objectiveName)
	}
	if objectiveName == "binary:logitraw" && isOlder(file, 1, 3, 1) {
		objective.toScore = logit32
	}
	e.link = objective.link
	if e.link.gives == secondProbability && e.outputs > 1 {
		e.link.gives = eachLabel
	}
	e.forest = &forest{params: []any{"comparison", "<", "precision", "float32"}, sparseParams: []any{"sparse", true}}
	e.forest.base, err = xgboostBase(params.Get("base_score").Text(), e.outputs, objective.toScore)
	if err != nil {
		return nil, err
	}

	if objectiveName == "reg:expectileerror" && e.outputs > 1 {
		e.useExpectileGaps()
	}
	if objectiveName == "reg:quantileerror" && e.outputs > 1 && !isOlder(file, 3, 3) {
		e.link.gives = sortedValues
	}

	booster := learner.Get("gradient_booster")
	model := booster.Get("model")
	switch name := booster.Get("name").Text(); name {
	case "gbtree":
	case "dart":
		model = booster.Get("gbtree").Get("model")
	default:
		return nil, refusal(`Train it with "gbtree".`, "XGBoost's booster %q is not one of trees", name)
	}
	if rounds == 0 {
		rounds = e.xgboostRounds(learner.Get("attributes"))
	}
	if err := e.readXGBoostTrees(booster, model, rounds); err != nil {
		return nil, err
	}
	return e, e.readXGBoostFeatures(learner.Get("feature_types").Texts(), model.Get("cats").Get("enc").Items(), isOlder(file, 3, 4))
}

// useExpectileGaps follows XGBoost, which keeps expectiles in order by scoring the gap from each to the next.
func (e *estimator) useExpectileGaps() {
	const leastGap = 1e-6
	e.link = link{formula: literal(leastGap) + " + " + softplus, gives: eachGap}
	base := e.forest.base
	for i := len(base) - 1; i > 0; i-- {
		gap := max(leastGap, float64(float32(base[i]-base[i-1])-leastGap))
		base[i] = float64(float32(gap + math.Log(-math.Expm1(-gap))))
	}
}

// count reads a whole number that may be spelled as text. It returns -1 for anything else.
func count(v json.Value) int {
	n, ok := v.Int()
	if !ok || n < 0 || n > math.MaxInt32 {
		return -1
	}
	return int(n)
}

// xgboostBase reads base_score, which is one number, or from XGBoost 3.1 a list in brackets.
func xgboostBase(text string, outputs int, toScore func(float32) float32) ([]float64, error) {
	var base []float64
	for word := range strings.SplitSeq(strings.Trim(text, "[]"), ",") {
		x, err := strconv.ParseFloat(strings.TrimSpace(word), 32)
		if err != nil {
			return nil, damaged("its base_score is %q", text)
		}
		if toScore != nil {
			x = float64(toScore(float32(x)))
		}
		base = append(base, x)
	}
	if len(base) != 1 && len(base) != outputs {
		return nil, damaged("it has %d base scores for %d outputs", len(base), outputs)
	}
	for len(base) < outputs {
		base = append(base, base[0])
	}
	return base, nil
}

// xgboostRounds follows XGBoost, whose scikit-learn classes stop at the best round while a Booster uses all.
func (e *estimator) xgboostRounds(attributes json.Value) int {
	best := count(attributes.Get("best_iteration"))
	if best < 0 {
		return math.MaxInt32
	}
	if attributes.Get("scikit_learn").Exists() {
		return best + 1
	}
	e.notes = append(e.notes, "training stopped early, but all the trees are used, as Booster.predict uses them. "+
		"To stop at the best round, save booster[: booster.best_iteration + 1]")
	return math.MaxInt32
}

func (e *estimator) readXGBoostTrees(booster, model json.Value, rounds int) error {
	trees := model.Get("trees").Items()
	outputs := model.Get("tree_info").Items()
	dropWeights := booster.Get("weight_drop").Items()
	if model.Get("weight_drop").Exists() {
		dropWeights = model.Get("weight_drop").Items()
	}
	stated := count(model.Get("gbtree_model_param").Get("num_trees"))
	if stated != len(trees) || len(outputs) != len(trees) || len(dropWeights) != 0 && len(dropWeights) != len(trees) {
		return damaged("its lists for %d trees differ in length", stated)
	}

	kept := min(rounds, len(trees)) * e.outputs * max(1, min(len(trees), count(model.Get("gbtree_model_param").Get("num_parallel_tree"))))
	if ends := model.Get("iteration_indptr").Items(); len(ends) > 0 {
		kept = count(ends[min(rounds, len(ends)-1)])
	}
	for i, source := range trees[:max(0, min(kept, len(trees)))] {
		scale := float32(1)
		if len(dropWeights) > 0 {
			scale = float32Of(dropWeights[i])
		}
		t, width, err := readXGBoostTree(source, scale)
		if err != nil {
			return damaged("in tree %d, %v", i, err)
		}
		t.output = count(outputs[i])
		if t.output < 0 || t.output+width > e.outputs {
			return damaged("tree %d adds to output %s, but there are %d", i, outputs[i].Describe(), e.outputs)
		}
		e.forest.trees = append(e.forest.trees, t)
	}
	return nil
}

// float32Of returns NaN for what is no number.
func float32Of(v json.Value) float32 {
	x, err := strconv.ParseFloat(strings.Trim(v.String(), `"`), 32)
	if err != nil {
		return float32(math.NaN())
	}
	return float32(x)
}

// readXGBoostFeatures finds the booleans, and the categories that XGBoost has stored since 3.1.
// Its first releases to do so counted their characters in place of their bytes, and so cut short any that are not ASCII.
func (e *estimator) readXGBoostFeatures(types []string, encodings []json.Value, countsCharacters bool) error {
	e.flags = map[int]bool{}
	e.categories = map[int][]json.Value{}
	for i, kind := range types {
		e.flags[i] = kind == "i"
		if kind != "c" {
			continue
		}
		if i >= len(encodings) || encodings[i].Get("values").Len() == 0 {
			e.notes = append(e.notes, "the file has no categories for feature "+e.nameOf(i)+", so give it their codes")
			continue
		}
		values := encodings[i].Get("values").Items()
		offsets := encodings[i].Get("offsets").Items()
		if len(offsets) == 0 {
			e.categories[i] = values
			continue
		}
		text := make([]byte, len(values))
		for j, v := range values {
			signed, _ := v.Int()
			text[j] = byte(signed)
		}
		if countsCharacters && slices.Max(text) >= utf8.RuneSelf {
			e.lacks = refusal("Use skewless.convert in Python, or train it with XGBoost 3.4 or later.",
				"this release of XGBoost has garbled the categories of feature %s, which are not ASCII", e.nameOf(i))
			continue
		}
		for j := range len(offsets) - 1 {
			start := count(offsets[j])
			end := count(offsets[j+1])
			if start < 0 || end < start || end > len(text) || count(offsets[len(offsets)-1]) != len(text) || !utf8.Valid(text[start:end]) {
				return damaged("the categories of feature %s are not text", e.nameOf(i))
			}
			e.categories[i] = append(e.categories[i], json.Of(string(text[start:end])))
		}
	}
	return nil
}

// nameOf names a feature in a message.
func (e *estimator) nameOf(feature int) string {
	if feature < len(e.names) {
		return strconv.Quote(e.names[feature])
	}
	return strconv.Itoa(feature)
}
