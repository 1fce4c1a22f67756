"""Pipelines in the style of scikit-learn's gallery and of textbooks: small functions and classes among its steps."""

import numpy as np
import pandas as pd
from corpus import example
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer, make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline, make_union
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    PolynomialFeatures,
    StandardScaler,
)
from sklearn.utils.validation import check_array, check_is_fitted

MEASURES = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
ADULT_NUMBERS = ["age", "education_num", "capital_gain", "capital_loss", "hours_per_week"]


def on_measures(*steps):
    return make_column_transformer((make_pipeline(SimpleImputer(strategy="median"), *steps), MEASURES))


def sin_transformer(period):
    return FunctionTransformer(lambda x: np.sin(x / period * 2 * np.pi))


def cos_transformer(period):
    return FunctionTransformer(lambda x: np.cos(x / period * 2 * np.pi))


@example("taxi")
def cyclic_hours():
    return ColumnTransformer(
        [
            ("hour_sin", sin_transformer(24), ["trip_start_hour"]),
            ("hour_cos", cos_transformer(24), ["trip_start_hour"]),
            ("month_sin", sin_transformer(12), ["trip_start_month"]),
            ("payment", OneHotEncoder(handle_unknown="ignore"), ["payment_type"]),
        ]
    )


def column_ratio(X):
    return X[:, [0]] / X[:, [1]]


@example("penguins")
def ratio_of_two_columns():
    ratio = make_pipeline(
        SimpleImputer(strategy="median"),
        FunctionTransformer(column_ratio, feature_names_out=lambda self, names: ["ratio"]),
        StandardScaler(),
    )
    return ColumnTransformer([("bill", ratio, MEASURES[:2]), ("build", ratio, MEASURES[2:])])


class CombinedAttributesAdder(BaseEstimator, TransformerMixin):
    def __init__(self, add_density=True):
        self.add_density = add_density

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        length_ix, depth_ix, flipper_ix, mass_ix = 0, 1, 2, 3
        bill_shape = X[:, length_ix] / X[:, depth_ix]
        if self.add_density:
            return np.c_[X, bill_shape, X[:, mass_ix] / X[:, flipper_ix] ** 3]
        return np.c_[X, bill_shape]


@example("penguins")
def attributes_adder():
    return on_measures(CombinedAttributesAdder(), StandardScaler())


class DataFrameSelector(BaseEstimator, TransformerMixin):
    def __init__(self, attribute_names):
        self.attribute_names = attribute_names

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return X[self.attribute_names].values


@example("adult")
def union_of_selectors():
    numbers = Pipeline([("select", DataFrameSelector(ADULT_NUMBERS)), ("scale", StandardScaler())])
    categories = Pipeline(
        [("select", DataFrameSelector(["race", "sex"])), ("encode", OneHotEncoder(handle_unknown="ignore"))]
    )
    return make_pipeline(FeatureUnion([("numbers", numbers), ("categories", categories)]), LogisticRegression())


class StandardScalerClone(BaseEstimator, TransformerMixin):
    def __init__(self, with_mean=True):
        self.with_mean = with_mean

    def fit(self, X, y=None):
        X = check_array(X)
        self.mean_ = X.mean(axis=0)
        self.scale_ = X.std(axis=0)
        self.n_features_in_ = X.shape[1]
        return self

    def transform(self, X):
        check_is_fitted(self)
        X = check_array(X)
        assert self.n_features_in_ == X.shape[1]
        if self.with_mean:
            X = X - self.mean_
        return X / self.scale_


@example("penguins")
def scaler_by_hand():
    return on_measures(StandardScalerClone())


class MostFrequentImputer(BaseEstimator, TransformerMixin):
    def fit(self, X, y=None):
        self.most_frequent_ = pd.Series([X[c].value_counts().index[0] for c in X], index=X.columns)
        return self

    def transform(self, X, y=None):
        return X.fillna(self.most_frequent_)


@example("adult")
def most_frequent_by_hand():
    encode = make_pipeline(MostFrequentImputer(), OneHotEncoder(handle_unknown="ignore"))
    return make_column_transformer((encode, ["workclass", "occupation"]), (StandardScaler(), ADULT_NUMBERS))


class Winsorizer(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.low_, self.high_ = np.nanpercentile(np.asarray(X, dtype=float), [5, 95], axis=0)
        return self

    def transform(self, X):
        return np.clip(np.asarray(X, dtype=float), self.low_, self.high_)


@example("taxi")
def winsorized():
    steps = make_pipeline(Winsorizer(), SimpleImputer(), MinMaxScaler())
    return make_column_transformer((steps, ["fare", "trip_miles", "trip_seconds"]))


@example("adult")
def log_with_an_offset():
    shifted_log = FunctionTransformer(lambda x, offset: np.log(x + offset), kw_args={"offset": 10}, validate=True)
    return make_column_transformer((make_pipeline(shifted_log, StandardScaler()), ["capital_gain", "capital_loss"]))


@example("penguins")
def all_but_first_component():
    return on_measures(StandardScaler(), PCA(), FunctionTransformer(lambda X: X[:, 1:]))


@example("penguins")
def similarity_to_a_landmark():
    def similarity(X, landmark=(44.0, 17.0), gamma=0.1):
        return np.exp(-gamma * np.sum((X[:, :2] - np.array(landmark)) ** 2, axis=1)).reshape(-1, 1)

    return on_measures(FunctionTransformer(similarity))


@example("penguins")
def row_statistics():
    def summarize(X):
        return np.column_stack([X.mean(axis=1), X.std(axis=1), X.max(axis=1) - X.min(axis=1), np.median(X, axis=1)])

    return on_measures(StandardScaler(), make_union(FunctionTransformer(), FunctionTransformer(summarize)))


@example("penguins")
def bias_and_squares():
    return on_measures(FunctionTransformer(lambda X: np.hstack([np.ones((X.shape[0], 1)), X, X**2])))


@example("penguins")
def unit_rows():
    unit = FunctionTransformer(lambda X: X / np.linalg.norm(X, axis=1, keepdims=True))
    return on_measures(StandardScaler(), unit)


class RandomProjection(BaseEstimator, TransformerMixin):
    def fit(self, X, y=None):
        rng = np.random.RandomState(0)
        self.weights_ = rng.normal(size=(X.shape[1], 3))
        self.bias_ = rng.uniform(size=3)
        return self

    def transform(self, X):
        return np.maximum(0, X @ self.weights_ + self.bias_)


@example("penguins")
def hidden_layer():
    return on_measures(StandardScaler(), RandomProjection())


@example("clicks")
def signed_log_of_counts():
    signed_log = FunctionTransformer(lambda X: np.sign(X) * np.log1p(np.abs(X)))
    counts = make_pipeline(SimpleImputer(strategy="constant", fill_value=0), signed_log)
    return make_column_transformer((counts, make_column_selector(pattern="^I")))


@example("adult")
def has_any_capital():
    binary = FunctionTransformer(lambda X: (X > 0).astype(int), feature_names_out="one-to-one")
    return make_column_transformer((binary, ["capital_gain", "capital_loss"]), ("passthrough", ["age"]))


@example("adult")
def ages_in_bins():
    bins = FunctionTransformer(lambda X: np.digitize(X, bins=[25, 35, 50, 65]))
    return make_column_transformer((make_pipeline(bins, OneHotEncoder()), ["age"]))


@example("adult")
def cut_through_kw_args():
    arguments = {"bins": [0, 18, 30, 60, np.inf], "labels": ["child", "young", "adult", "senior"]}
    to_frame = FunctionTransformer(lambda ages: ages.to_frame())
    return make_column_transformer(
        (make_pipeline(FunctionTransformer(pd.cut, kw_args=arguments), to_frame, OrdinalEncoder()), "age")
    )


@example("adult")
def dense_after_one_hot():
    dense = FunctionTransformer(lambda X: X.toarray(), accept_sparse=True)
    steps = make_pipeline(OneHotEncoder(handle_unknown="ignore"), dense, PCA(3))
    return make_column_transformer((steps, ["race", "relationship"]))


@example("adult")
def codes_as_text():
    as_text = FunctionTransformer(lambda X: X.astype(str))
    return make_column_transformer((make_pipeline(as_text, OneHotEncoder(handle_unknown="ignore")), ["education_num"]))


@example("movies")
def flatten_for_a_vectorizer():
    flatten = FunctionTransformer(lambda X: X.reshape(-1))
    words = make_pipeline(SimpleImputer(strategy="constant", fill_value=""), flatten, TfidfVectorizer(min_df=2))
    return make_column_transformer((words, ["title"]))


class TextStats(BaseEstimator, TransformerMixin):
    def fit(self, X, y=None):
        return self

    def transform(self, texts):
        return np.array([[len(text), text.count(" "), int("," in text)] for text in texts])


@example("movies")
def text_statistics():
    return ColumnTransformer([("words", CountVectorizer(min_df=2), "title"), ("stats", TextStats(), "title")])


@example("adult")
def select_by_type():
    numbers = FunctionTransformer(lambda df: df.select_dtypes(include="number").drop(columns="fnlwgt"))
    return make_pipeline(numbers, StandardScaler(), PolynomialFeatures(2, interaction_only=True))


class LogColumns(BaseEstimator, TransformerMixin):
    def __init__(self, columns):
        self.columns = columns

    def fit(self, X, y=None):
        self.names_ = np.asarray(X.columns)
        return self

    def transform(self, X):
        if not isinstance(X, pd.DataFrame):
            raise TypeError("expected a data frame")
        X = X.copy()
        for column in self.columns:
            X[column] = np.log1p(X[column])
        return X

    def get_feature_names_out(self, input_features=None):
        return self.names_


@example("taxi")
def frames_between_steps():
    fill = make_column_transformer(
        (SimpleImputer(), ["fare", "trip_miles", "trip_seconds"]), verbose_feature_names_out=False
    )
    return make_pipeline(fill, LogColumns(["fare", "trip_seconds"]), StandardScaler()).set_output(transform="pandas")


class FrameScaler(BaseEstimator, TransformerMixin):
    def __init__(self, columns):
        self.columns = columns

    def fit(self, X, y=None):
        self.scaler_ = StandardScaler().fit(X[self.columns])
        return self

    def transform(self, X):
        scaled = pd.DataFrame(self.scaler_.transform(X[self.columns]), columns=self.columns, index=X.index)
        return pd.concat([scaled, X[["hours_per_week"]]], axis=1)


@example("adult")
def scaler_inside_a_class():
    return make_pipeline(FrameScaler(["age", "fnlwgt"]), LogisticRegression())


@example("clicks")
def single_precision():
    def shrink(X):
        X = np.nan_to_num(X.to_numpy(dtype=np.float32), nan=-1.0)
        return np.where(X > 2, np.floor(np.log(np.maximum(X, 1)) ** 2), X - 2)

    return make_column_transformer((FunctionTransformer(shrink), ["I1", "I2", "I3", "I5"]))


@example("penguins")
def softmax_of_a_row():
    def softmax(X):
        exponentials = np.exp(X - X.max(axis=1)[:, np.newaxis])
        return exponentials / exponentials.sum(axis=1)[:, None]

    return on_measures(StandardScaler(), FunctionTransformer(softmax))


@example("penguins", skewed=True)
def centered_on_the_batch():
    return on_measures(FunctionTransformer(lambda X: (X - X.mean(axis=0)) / X.std(axis=0)))


@example("penguins", skewed=True)
def jittered():
    return on_measures(FunctionTransformer(lambda X: X + np.random.normal(0, 0.01, X.shape)))
