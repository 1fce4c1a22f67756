package model

import (
	"github.com/skewless/skewless/importer/internal/sklearn"
	"github.com/skewless/skewless/internal/json"
)

// transformedTarget follows a regressor with the inverse of the transformer that its targets went through.
func (b builder) transformedTarget(v json.Value) result {
	r := b.described(v.Get("predictor"))
	if r.value == "" {
		return r
	}
	var err error
	for _, step := range v.Get("inverses").Items() {
		r.value, err = b.invert(step, r)
		if err != nil {
			return b.refuse(err)
		}
	}
	return r
}

// invert undoes one fitted transformer. A function is described with its inverse in its place.
func (b builder) invert(step json.Value, r result) (string, error) {
	params := step.Get("params")
	fitted := step.Get("fitted")
	affine := func(input string, scale, offset json.Value) string {
		return b.feature("target", "rescale", "input", input, "scale", json.If(scale.Exists(), scale), "offset", json.If(offset.Exists(), offset))
	}
	switch class := step.Get("class").Text(); class {
	case "FunctionTransformer", "Features":
		blocks := b.With(sklearn.Block{Feature: r.value, Kind: r.kind, Width: r.values, IsVector: r.values > 1}).Through("inverse_func", step).Blocks()
		var parts []string
		for _, block := range blocks {
			parts = append(parts, block.Feature)
		}
		if len(parts) == 1 {
			return parts[0], nil
		}
		return b.feature("target", "concat", "inputs", parts, "type", "float64"), nil
	case "StandardScaler":
		return affine(r.value, fitted.Get("scale_"), json.If(params.Get("with_mean").True(), fitted.Get("mean_"))), nil
	case "RobustScaler":
		return affine(r.value, fitted.Get("scale_"), fitted.Get("center_")), nil
	case "MaxAbsScaler":
		return affine(r.value, fitted.Get("scale_"), json.Value{}), nil
	case "MinMaxScaler":
		return b.feature("target", "standardize", "input", r.value, "mean", fitted.Get("min_"), "std", fitted.Get("scale_")), nil
	case "PowerTransformer", "QuantileTransformer":
		if r.values > 1 {
			return "", refusal("Convert a model for each target.", "a %s of several targets cannot be inverted", class)
		}
		if class == "QuantileTransformer" {
			return b.invertQuantiles(r.value, params, fitted), nil
		}
		value := r.value
		if params.Get("standardize").True() {
			scaler := fitted.Get("_scaler").Get("fitted")
			value = affine(value, scaler.Get("scale_"), scaler.Get("mean_"))
		}
		return b.computed("target", inversePower(params.Get("method").Text(), last(floats(fitted.Get("lambdas_")))), value), nil
	default:
		return "", refusal("Use a scaler, a PowerTransformer, a QuantileTransformer or a function.", "the inverse of %s is not known", class)
	}
}

func inversePower(method string, lambda float64) string {
	// root undoes ((x + 1) ** power - 1) / power, which for the power 0 is log1p(x).
	root := func(x string, power float64) string {
		if max(power, -power) < 0x1p-52 {
			return "expm1(" + x + ")"
		}
		return "expm1(log1p(" + x + " * " + literal(power) + ") / " + literal(power) + ")"
	}
	if method == "box-cox" {
		return root("%s", lambda) + " + 1"
	}
	return "where(%s >= 0, " + root("%s", lambda) + ", -" + root("-%s", 2-lambda) + ")"
}

func (b builder) invertQuantiles(value string, params, fitted json.Value) string {
	if params.Get("output_distribution").Text() == "normal" {
		value = b.computed("target_rank", "normal_cdf(float64(%s))", value)
	}
	var quantiles []float64
	for _, row := range fitted.Get("quantiles_").Items() {
		quantiles = append(quantiles, floats(row)...)
	}
	return b.feature("target", "interpolate", "input", value, "x", fitted.Get("references_"), "y", quantiles)
}
