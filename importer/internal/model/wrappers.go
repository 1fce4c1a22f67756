package model

import (
	"slices"
	"strconv"
	"strings"

	"github.com/skewless/skewless/core"
	"github.com/skewless/skewless/internal/json"
)

// This file has scikit-learn's estimators that combine others, or change what one of them says.

// member returns the builder of a wrapper's i-th model.
func (b builder) member(i int) builder {
	b.prefix += "model_" + strconv.Itoa(i+1) + "_"
	return b
}

// average adds the weighted mean of some features, in float64. It adds nothing if a member lacks its feature.
func (b builder) average(name string, features []string, weights []float64) string {
	if len(features) == 0 || slices.Contains(features, "") {
		return ""
	}
	var terms []string
	total := 0.0
	for i, feature := range features {
		term := fill("float64(%s)", feature)
		if len(weights) == len(features) {
			term += " * " + literal(weights[i])
			total += weights[i]
		} else {
			total++
		}
		terms = append(terms, term)
	}
	return b.expression(name, "("+strings.Join(terms, " + ")+") / "+literal(total))
}

// averageScores gives a wrapper the mean of its members' scores, and of their reasons, if they are alike.
func (b builder) averageScores(members []result, weights []float64) result {
	var scores, reasons []string
	for _, m := range members {
		scores = append(scores, m.score)
		reasons = append(reasons, m.reasons)
	}
	return result{score: b.average("score", scores, weights), scores: members[0].scores, reasons: b.average("reasons", reasons, weights), kind: "float64"}
}

func (b builder) voting(v json.Value) result {
	weights := floats(v.Get("weights"))
	classes := v.Get("classes").Items()
	var members []result
	var votes []string
	areLinear := true
	for i, source := range v.Get("members").Items() {
		own := b.member(i)
		m := own.described(source)
		members = append(members, m)
		areLinear = areLinear && m.value == m.score
		switch v.Get("voting").Text() {
		case "soft":
			votes = append(votes, m.probabilities)
		case "hard":
			votes = append(votes, own.vote(m))
		default:
			votes = append(votes, m.value)
		}
	}
	if slices.ContainsFunc(members, func(m result) bool { return m.score == "" }) {
		return result{} // That member has been refused.
	}
	if len(members) == 0 || slices.Contains(votes, "") {
		return b.refuse(refusal("Put that model in a CalibratedClassifierCV.", "the probabilities of one of its models cannot be reproduced"))
	}
	if classes == nil {
		r := result{scores: 1, kind: "float64"}
		if areLinear {
			r = b.averageScores(members, weights)
		} else {
			r.score = b.average("score", votes, weights)
		}
		r.value = r.score
		r.values = 1
		return r
	}
	r := result{score: b.average("score", votes, weights), scores: len(classes), classes: classes, kind: "float64"}
	r.decision = r.score
	if v.Get("voting").Text() == "soft" {
		r.probabilities = r.score
	}
	return r
}

// vote returns a one-hot vector of the class that a model chooses.
func (b builder) vote(m result) string {
	if m.classes == nil {
		return ""
	}
	chosen := b.feature("class", "class", "input", m.decision, "classes", span(0, len(m.classes)), "type", "int64")
	return b.feature("vote", "one_hot", "input", b.feature("class_id", "identity", "input", chosen, "buckets", len(m.classes)))
}

// response returns what scikit-learn's wrappers ask of a classifier: its scores, or else its probabilities.
// For two classes, that is one number, for the second.
func (b builder) response(m result, method string) string {
	if method == "decision_function" {
		return m.score
	}
	if len(m.classes) == 2 {
		return b.computed("response", "%s[1]", m.probabilities)
	}
	return m.probabilities
}

func (b builder) thresholded(v json.Value) result {
	r := b.described(v.Get("predictor"))
	if r.score == "" {
		return r
	}
	method := v.Get("response").Text()
	threshold := literal(float(v.Get("threshold")))
	// The decision is above 0 for the second class, and a row on the threshold goes to the positive one.
	switch {
	case !v.Get("first_is_positive").True():
		r.decision = b.computed("decision", "float64(%s) >= "+threshold, b.response(r, method))
	case method == "decision_function":
		r.decision = b.computed("decision", "-float64(%s) < "+threshold, r.score)
	default:
		r.decision = b.computed("decision", "float64(%s[0]) < "+threshold, r.probabilities)
	}
	return r
}

func (b builder) calibrated(v json.Value) result {
	classes := v.Get("classes").Items()
	var members []result
	var probabilities []string
	for i, source := range v.Get("members").Items() {
		own := b.member(i)
		m := own.described(source.Get("predictor"))
		if m.score == "" {
			return m
		}
		if len(m.classes) != len(classes) {
			return b.refuse(refusal("Calibrate it on folds that each have every class.", "one of its models has %d of the %d classes", len(m.classes), len(classes)))
		}
		members = append(members, m)
		probabilities = append(probabilities, own.calibrate(m, source))
	}
	if len(members) == 0 {
		return b.refuse(damaged("it has no calibrated classifiers"))
	}
	r := b.averageScores(members, nil)
	r.classes = classes
	r.probabilities = b.average("probabilities", probabilities, nil)
	r.decision = r.probabilities
	return r
}

// calibrate returns the probabilities that one member's calibrators give.
func (b builder) calibrate(m result, source json.Value) string {
	method := source.Get("response").Text()
	calibrators := source.Get("calibrators").Items()
	if len(calibrators) == 1 && calibrators[0].Get("beta").Exists() {
		return b.temper(m, method, literal(float(calibrators[0].Get("beta"))))
	}
	response := b.response(m, method)
	var parts []string
	for i, calibrator := range calibrators {
		name := "calibrated_" + strconv.Itoa(i)
		own := core.NameInExpression(response)
		if len(m.classes) > 2 {
			own += "[" + strconv.Itoa(i) + "]"
		}
		if calibrator.Get("x").Exists() {
			parts = append(parts, b.feature(name, "interpolate", "input", b.expression(name+"_input", own), "x", calibrator.Get("x"), "y", calibrator.Get("y")))
		} else {
			parts = append(parts, b.expression(name, "1 / (1 + exp("+literal(float(calibrator.Get("a")))+" * float64("+own+") + "+literal(float(calibrator.Get("b")))+"))"))
		}
	}
	b.prefix += "calibrated_"
	if len(parts) == 1 {
		return b.bothProbabilities(parts[0], "float64")
	}
	return b.computed("probabilities", normalized("%s"), b.feature("parts", "concat", "inputs", parts, "type", "float64"))
}

// temper scales the logits by the inverse of a temperature.
func (b builder) temper(m result, method, beta string) string {
	b.prefix += "calibrated_"
	switch {
	case method != "decision_function":
		return b.computed("probabilities", softmax, b.computed("logits", beta+" * log(%s + 1e-12)", m.probabilities))
	case m.scores == 1:
		return b.bothProbabilities(b.computed("probability", "1 / (1 + exp(-2 * "+beta+" * float64(%s)))", m.score), "float64")
	}
	return b.computed("probabilities", softmax, b.computed("logits", beta+" * %s", m.score))
}
