package model

import (
	"slices"

	"github.com/skewless/skewless/internal/json"
)

// This file has scikit-learn's wrappers that keep a model for each target, or for each class.

// members adds a wrapper's models. It returns nil if one of them has been refused.
func (b builder) members(v json.Value) (members []result) {
	for i, source := range v.Get("members").Items() {
		members = append(members, b.member(i).described(source))
	}
	if len(members) == 0 {
		b.refuse(damaged("it holds no models"))
	}
	if slices.ContainsFunc(members, func(m result) bool { return m.score == "" }) {
		return nil
	}
	return members
}

// sideBySide adds a vector of one feature of each model. It adds nothing if a model lacks that feature.
func (b builder) sideBySide(name string, members []result, featureOf func(m result) string) string {
	var parts []string
	for _, m := range members {
		parts = append(parts, featureOf(m))
	}
	if slices.Contains(parts, "") {
		return ""
	}
	return b.feature(name, "concat", "inputs", parts, "type", members[0].kind)
}

// eachTarget adds a MultiOutputRegressor.
func (b builder) eachTarget(v json.Value) result {
	members := b.members(v)
	if members == nil {
		return result{}
	}
	return result{
		score:  b.sideBySide("score", members, func(m result) string { return m.score }),
		value:  b.sideBySide("prediction", members, func(m result) string { return m.value }),
		scores: len(members), values: len(members), kind: members[0].kind,
	}
}

// eachClass adds a OneVsRestClassifier. For two classes it has one model, which decides alone.
func (b builder) eachClass(v json.Value) result {
	members := b.members(v)
	if members == nil {
		return result{}
	}
	classes := v.Get("classes").Items()
	if len(members) == 1 {
		members[0].classes = classes
		return members[0]
	}
	r := result{scores: len(members), kind: members[0].kind, classes: classes}
	r.score = b.sideBySide("score", members, func(m result) string { return m.score })
	responses := r.score
	if members[0].probabilities != "" {
		unscaled := b.sideBySide("own_probabilities", members, func(m result) string { return b.response(m, "predict_proba") })
		r.probabilities = b.computed("probabilities", "where(sum(%s) == 0, %s, %s / sum(%s))", unscaled)
		if v.Get("response").Text() == "predict_proba" {
			responses = unscaled
		}
	}
	// Of several classes that tie, it chooses the last.
	isBest := b.computed("is_best", "float64(%s == max(%s))", responses)
	r.decision = b.feature("decision", "rescale", "input", isBest, "scale", span(1, len(members)+1))
	return r
}
