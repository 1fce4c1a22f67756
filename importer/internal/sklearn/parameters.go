package sklearn

import "github.com/skewless/skewless/importer/internal/draft"

// class says how a scikit-learn class is imported.
type class struct {
	translate func(*step, frame) frame
	draft.Parameters
}

// classes has each class that can be imported. It is filled in by init, because translations call back into it.
var classes map[string]class

// Parameters returns what is known of the constructor parameters of each class that can be imported.
func Parameters() map[string]draft.Parameters {
	all := map[string]draft.Parameters{}
	for name, c := range classes {
		all[name] = c.Parameters
	}
	return all
}

// The parameters that several classes share.
const (
	analysis   = "input strip_accents lowercase preprocessor tokenizer stop_words token_pattern ngram_range analyzer binary dtype "
	decoding   = "encoding decode_error " // These apply to bytes, and an input is text.
	vocabulary = "max_df min_df max_features vocabulary "
	solving    = "n_components n_oversamples power_iteration_normalizer random_state tol "
	clustering = "n_clusters init n_init max_iter tol random_state "
	encoding   = "cols drop_invariant handle_missing handle_unknown "
)

func init() {
	of := func(translate func(*step, frame) frame, read, fitted, idle string) class {
		return class{translate, draft.Parameters{Read: read, Fitted: fitted, Idle: idle}}
	}
	classes = map[string]class{
		// Each line has the translation, and then the parameters that are read, fitted and idle.
		"Pipeline":     of(pipeline, "steps", "transform_input", "memory verbose"),
		"FeatureUnion": of(featureUnion, "transformer_list transformer_weights verbose_feature_names_out", "", "n_jobs verbose"),
		"ColumnTransformer": of(columnTransformer, "transformer_weights verbose_feature_names_out",
			"transformers remainder sparse_threshold", "n_jobs verbose force_int_remainder_cols"),
		"FunctionTransformer": of(functionTransformer, "func kw_args validate", "",
			"inverse_func inv_kw_args check_inverse accept_sparse feature_names_out"),
		"Features": of(readyMade, "", "", ""),

		"SimpleImputer":    of(simpleImputer, "missing_values strategy add_indicator keep_empty_features copy", "fill_value", "verbose"),
		"MissingIndicator": of(missingIndicator, "missing_values error_on_new sparse", "features", ""),

		"StandardScaler":   of(standardScaler, "with_mean with_std copy", "", ""),
		"MinMaxScaler":     of(minMaxScaler, "feature_range clip copy", "", ""),
		"RobustScaler":     of(robustScaler, "with_centering with_scaling copy", "quantile_range unit_variance", ""),
		"MaxAbsScaler":     of(maxAbsScaler, "clip copy", "", ""),
		"PowerTransformer": of(powerTransformer, "method standardize copy", "", ""),
		"QuantileTransformer": of(quantileTransformer, "output_distribution copy",
			"n_quantiles ignore_implicit_zeros subsample random_state", ""),
		"KBinsDiscretizer":   of(kBinsDiscretizer, "encode dtype", "n_bins strategy quantile_method subsample random_state", ""),
		"Normalizer":         of(normalizer, "norm copy", "", ""),
		"Binarizer":          of(binarizer, "threshold copy", "", ""),
		"PolynomialFeatures": of(polynomialFeatures, "degree interaction_only include_bias", "", "order"),
		"SplineTransformer":  of(splineTransformer, "degree extrapolation include_bias handle_missing sparse_output", "n_knots knots", "order"),

		"OneHotEncoder": of(oneHotEncoder, "handle_unknown dtype sparse_output sparse",
			"categories drop min_frequency max_categories", "feature_name_combiner"),
		"OrdinalEncoder": of(ordinalEncoder, "handle_unknown dtype unknown_value encoded_missing_value",
			"categories min_frequency max_categories", ""),
		"TargetEncoder": of(targetEncoder, "", "categories target_type smooth", "cv shuffle random_state"),

		"CountVectorizer":   of(countVectorizer, analysis, vocabulary, decoding),
		"TfidfVectorizer":   of(tfidfVectorizer, analysis+"norm use_idf sublinear_tf", vocabulary+"smooth_idf", decoding),
		"TfidfTransformer":  of(tfidfTransformer, "norm use_idf sublinear_tf", "smooth_idf", ""),
		"HashingVectorizer": of(hashingVectorizer, analysis+"n_features norm alternate_sign", "", decoding),
		"FeatureHasher":     of(featureHasher, "n_features input_type dtype alternate_sign", "", ""),
		"DictVectorizer":    of(dictVectorizer, "dtype separator sparse", "sort", ""),

		"PCA":             of(projection, "whiten", solving+"svd_solver iterated_power", "copy"),
		"IncrementalPCA":  of(projection, "whiten", "n_components batch_size", "copy"),
		"TruncatedSVD":    of(projection, "", solving+"algorithm n_iter", ""),
		"KMeans":          of(distances, "", clustering+"algorithm", "copy_x verbose"),
		"BisectingKMeans": of(distances, "", clustering+"algorithm bisecting_strategy", "copy_x verbose"),
		"MiniBatchKMeans": of(distances, "", clustering+"batch_size max_no_improvement init_size reassignment_ratio", "compute_labels verbose"),

		"VarianceThreshold":         of(selectorOfAnyNumbers, "threshold", "", ""),
		"SelectFromModel":           of(selectorOfAnyNumbers, "", "estimator threshold prefit norm_order max_features importance_getter", ""),
		"RFE":                       of(selectorOfAnyNumbers, "", "estimator n_features_to_select step importance_getter", "verbose"),
		"RFECV":                     of(selectorOfAnyNumbers, "", "estimator step min_features_to_select cv scoring importance_getter", "verbose n_jobs"),
		"SequentialFeatureSelector": of(selectorOfAnyNumbers, "", "estimator n_features_to_select tol direction scoring cv", "n_jobs"),
		"SelectKBest":               of(selectorWithoutGaps, "", "score_func k", ""),
		"SelectPercentile":          of(selectorWithoutGaps, "", "score_func percentile", ""),
		"SelectFpr":                 of(selectorWithoutGaps, "", "score_func alpha", ""),
		"SelectFdr":                 of(selectorWithoutGaps, "", "score_func alpha", ""),
		"SelectFwe":                 of(selectorWithoutGaps, "", "score_func alpha", ""),
		"GenericUnivariateSelect":   of(selectorWithoutGaps, "", "score_func mode param", ""),

		"category_encoders.OrdinalEncoder": of(tabulated, "", encoding+"mapping", "verbose return_df"),
		"category_encoders.OneHotEncoder":  of(tabulated, "", encoding+"use_cat_names", "verbose return_df"),
		"category_encoders.BinaryEncoder":  of(tabulated, "", encoding+"mapping base", "verbose return_df"),
		"category_encoders.BaseNEncoder":   of(tabulated, "", encoding+"mapping base", "verbose return_df"),
		"category_encoders.TargetEncoder":  of(tabulated, "hierarchy", encoding+"min_samples_leaf smoothing", "verbose return_df"),
		"category_encoders.CountEncoder": of(tabulated, "",
			encoding+"min_group_size combine_min_nan_groups min_group_name normalize", "verbose return_df"),
		// Its noise is added only to rows that come with their labels.
		"category_encoders.WOEEncoder":        of(tabulated, "", encoding+"regularization", "verbose return_df random_state randomized sigma"),
		"category_encoders.MEstimateEncoder":  of(tabulated, "", encoding+"m", "verbose return_df random_state randomized sigma"),
		"category_encoders.JamesSteinEncoder": of(tabulated, "", encoding+"model", "verbose return_df random_state randomized sigma"),
	}
}
