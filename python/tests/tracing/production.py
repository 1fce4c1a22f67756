"""Pipelines in other styles: services with layers of classes, beginners' loops, and long chains of methods."""

import datetime as dt
import functools
import logging
import re
from collections import defaultdict
from dataclasses import dataclass, field
from math import atan2, cos, radians, sin, sqrt

import numpy as np
import pandas as pd
from corpus import example
from notebooks import then_encoded
from scipy import sparse, special, stats
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, StandardScaler

logger = logging.getLogger(__name__)
MEASURES = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]


class Stateless(BaseEstimator, TransformerMixin):
    def fit(self, X, y=None):
        return self

    def __sklearn_is_fitted__(self):
        return True


class Validated(Stateless):
    required: tuple[str, ...] = ()

    def transform(self, X):
        missing = set(self.required) - set(X.columns)
        if missing:
            raise ValueError(f"missing columns: {missing}")
        if len(X) == 0:
            raise ValueError("no rows")
        logger.info("transforming %d rows of shape %s", len(X), X.shape)
        return X.loc[:, list(self.required)].copy(deep=True)


class Ratios(Validated):
    required = ("fare", "trip_miles", "trip_seconds")

    @staticmethod
    def safe_divide(a, b):
        a, b = a.to_numpy(float), b.to_numpy(float)
        return np.divide(a, b, out=np.zeros_like(a), where=b != 0)

    @property
    def pairs(self):
        return [("fare", "trip_miles"), ("trip_miles", "trip_seconds")]

    def transform(self, X):
        X = super().transform(X)
        print(f"shape before: {X.shape}")
        with np.errstate(divide="ignore"):
            return X.assign(**{f"{a}_per_{b}": self.safe_divide(X[a], X[b]) for a, b in self.pairs})


@example("taxi")
def layered_classes():
    return Ratios()


@dataclass(frozen=True)
class Config:
    caps: dict = field(default_factory=lambda: {"age": (18, 70), "hours_per_week": (5, 60)})
    flags: tuple = ("capital_gain", "capital_loss")


def apply_config(df, config):
    import pandas

    parts = [df[name].clip(*bounds) for name, bounds in config.caps.items()]
    parts += [df[name].gt(0).astype("int64").rename(f"has_{name}") for name in config.flags]
    return pandas.concat(parts, axis="columns")


@example("adult")
def configured_by_a_dataclass():
    return FunctionTransformer(functools.partial(apply_config, config=Config()))


def logged(function):
    @functools.wraps(function)
    def wrapper(df, *args, **kwargs):
        result = function(df, *args, **kwargs)
        logger.debug(f"{function.__name__}: {result.shape[0]} rows")
        return result

    return wrapper


@logged
def add_body_index(df):
    return df.eval("index_ = body_mass_g / flipper_length_mm ** 2\nlong = bill_length_mm > 45 and year != 2007")


@logged
def keep_numbers(df):
    return df[[c for c in df if pd.api.types.is_numeric_dtype(df[c])]].astype(float)


@example("penguins")
def decorated_steps():
    return lambda df: functools.reduce(lambda frame, step: step(frame), [add_body_index, keep_numbers], df)


class FrameImputer(SimpleImputer):
    def transform(self, X):
        return pd.DataFrame(super().transform(X), columns=X.columns, index=X.index)


@example("penguins")
def subclass_of_an_imputer():
    return make_column_transformer((make_pipeline(FrameImputer(strategy="median"), StandardScaler()), MEASURES))


class FrameOneHot(Stateless):
    def fit(self, X, y=None):
        self.columns_ = ["sex", "race"]
        self.encoder_ = OneHotEncoder(handle_unknown="ignore").fit(X[self.columns_])
        return self

    def transform(self, X):
        hot = self.encoder_.transform(X[self.columns_]).toarray()
        hot = pd.DataFrame(hot, columns=self.encoder_.get_feature_names_out(self.columns_))
        return X[["age"]].reset_index(drop=True).join(hot)


@example("adult")
def one_hot_inside_a_class():
    return FrameOneHot()


class ClusterSimilarity(Stateless):
    def fit(self, X, y=None):
        self.kmeans_ = KMeans(4, n_init=1, random_state=0).fit(X)
        return self

    def transform(self, X):
        return rbf_kernel(X, self.kmeans_.cluster_centers_, gamma=30.0)


@example("taxi")
def similarity_to_clusters():
    steps = make_pipeline(SimpleImputer(), ClusterSimilarity())
    return make_column_transformer((steps, ["pickup_latitude", "pickup_longitude"]))


class NearestCentre(Stateless):
    def fit(self, X, y=None):
        self.kmeans_ = KMeans(3, n_init=1, random_state=0).fit(X)
        return self

    def transform(self, X):
        distances = np.linalg.norm(X[:, None, :] - self.kmeans_.cluster_centers_[None, :, :], axis=2)
        return np.column_stack([distances.min(axis=1), np.eye(3)[self.kmeans_.predict(X)]])


@example("penguins")
def nearest_cluster():
    return make_column_transformer((make_pipeline(SimpleImputer(), StandardScaler(), NearestCentre()), MEASURES))


class BoxCox(OneToOneFeatureMixin, Stateless):
    def fit(self, X, y=None):
        self.lambdas_ = [stats.boxcox(X[c] + 1)[1] for c in X]
        return self

    def transform(self, X):
        X = X.astype(float)
        X["age"] = stats.boxcox(X["age"] + 1, lmbda=self.lambdas_[0])
        X["hours_per_week"] = special.boxcox1p(X["hours_per_week"], self.lambdas_[1])
        X["rank"] = stats.norm.cdf(X["age"], loc=5, scale=2) + special.expit(X["hours_per_week"] / 50)
        return X


@example("adult")
def scipy_functions():
    return make_column_transformer((BoxCox(), ["age", "hours_per_week"]))


@example("penguins")
def loop_over_positions():
    def classify(df):
        sizes = []
        for i in range(len(df)):
            if df["body_mass_g"].iloc[i] > 4500:
                sizes.append(2)
            elif df.iloc[i]["flipper_length_mm"] > 195:
                sizes.append(1)
            else:
                sizes.append(0)
        result = df[["year"]].copy()
        result["size"] = sizes
        return result

    return classify


@example("adult")
def loop_with_iterrows():
    def score(df):
        df = df.copy()
        df["score"] = 0.0
        for index, row in df.iterrows():
            if row["sex"] == "Male" and row["age"] > 30:
                df.at[index, "score"] = row["hours_per_week"] / 10
        df["young"] = [1 if age < 30 else 0 for age in df["age"]]
        df["sum"] = [a + b for a, b in zip(df.capital_gain, df.capital_loss)]
        return df[["score", "young", "sum"]]

    return score


@example("penguins")
def loop_over_array_columns():
    def fill(X):
        X = np.array(X, dtype=float)
        out = np.zeros((X.shape[0], 2 * X.shape[1]))
        for j in range(X.shape[1]):
            column = X[:, j]
            gaps = np.isnan(column)
            column[gaps] = -1
            out[:, 2 * j] = X[:, j]
            out[gaps, 2 * j + 1] = 1
        out[out > 1000] = np.log(out[out > 1000])
        return out

    return make_column_transformer((FunctionTransformer(fill), MEASURES))


@example("penguins")
def unpacked_columns():
    def shapes(X):
        length, depth, flipper, mass = X.T
        return np.vstack([length * depth, np.hypot(length, depth), np.maximum.reduce([flipper, mass / 20])]).T

    return make_column_transformer((make_pipeline(SimpleImputer(), FunctionTransformer(shapes)), MEASURES))


@example("taxi")
def harmonics():
    def fourier(X):
        angles = 2 * np.pi * np.outer(X["trip_start_hour"], np.arange(1, 4)) / 24
        return np.concatenate([np.sin(angles), np.cos(angles), np.eye(8)[X["trip_start_day"].values]], axis=1)

    return fourier


@example("taxi")
def distance_by_row():
    def distance(row):
        lat1, lon1, lat2, lon2 = map(radians, row[["pickup_latitude", "pickup_longitude"]].tolist() + [41.88, -87.63])
        a = sin((lat2 - lat1) / 2) ** 2 + cos(lat1) * cos(lat2) * sin((lon2 - lon1) / 2) ** 2
        return round(6371 * 2 * atan2(sqrt(a), sqrt(1 - a)), 3)

    def rate(row):
        try:
            return row["fare"] / row["trip_miles"]
        except ZeroDivisionError:
            return None

    return lambda df: pd.DataFrame({"km": df.apply(distance, axis=1), "rate": df.apply(rate, axis=1)})


@example("adult")
def several_results_a_row():
    def describe(row):
        level = {"Bachelors": 1, "Masters": 2, "Doctorate": 3}.get(row.education, 0)
        return pd.Series({"level": level, "load": min(row.hours_per_week / 40, 1.5), "key": f"{row.sex}-{level}"})

    return then_encoded(lambda df: df.apply(describe, axis=1).astype({"level": int, "load": float}))


@example("adult")
def joined_categories():
    def cross(df):
        return pd.DataFrame(
            {
                "a": df[["sex", "race"]].agg("-".join, axis=1),
                "b": df[["relationship", "education_num"]].apply(lambda row: "_".join(row.values.astype(str)), axis=1),
                "c": df["workclass"].str.cat(df["sex"], sep="/", na_rep="?"),
                "d": (df["age"] // 10 * 10).astype(str) + "s",
            }
        )

    return then_encoded(cross)


def clean_text(text):
    if not isinstance(text, str):
        return ""
    text = re.sub(r"\d+", " ", text.lower())
    text = re.sub(r"[^\w\s]", "", text)
    return re.sub(r"\s+", " ", text).strip()


@example("movies")
def cleaned_before_tf_idf():
    clean = FunctionTransformer(lambda df: df["title"].apply(clean_text) + " " + df["genres"].str.replace("|", " "))
    return make_pipeline(clean, TfidfVectorizer(min_df=2))


class Cleaner(Stateless):
    def transform(self, texts):
        return [" ".join(clean_text(text).split()) for text in texts]


@example("taxi")
def cleaned_in_a_comprehension():
    return make_column_transformer((make_pipeline(Cleaner(), CountVectorizer(min_df=3)), "company"))


def text_stats(posts):
    return [{"length": len(text), "sentences": text.count(".")} for text in posts]


@example("movies")
def dictionaries_for_a_vectorizer():
    return make_column_transformer((make_pipeline(FunctionTransformer(text_stats), DictVectorizer()), "title"))


@example("adult")
def records_for_a_vectorizer():
    records = FunctionTransformer(lambda df: df[["age", "sex", "race"]].to_dict(orient="records"))
    return make_pipeline(records, DictVectorizer(sparse=False))


@example("nests")
def words_and_numbers_in_text():
    def first_word(text):
        found = re.search(r" ([A-Za-z]+)\.", text)
        return found.group(1) if found else ""

    def parse(df):
        comments = df["Comments"].fillna("")
        return pd.DataFrame(
            {
                "last": comments.apply(first_word),
                "latin": df["Species"].str.extract(r"\((.*)\)")[0],
                "nest": df["Individual ID"].str.extract(r"(\d+)", expand=False).astype(int),
                "season": df["studyName"].map(lambda name: int(name[-2:])),
                "words": comments.apply(lambda text: len(text.split())),
                "blood": comments.apply(lambda text: int(any(w in text.lower() for w in ["blood", "isotope"]))),
            }
        )

    return then_encoded(parse)


@example("nests")
def characters_counted_in_a_loop():
    return lambda df: df["Species"].apply(lambda text: sum(c.isupper() for c in text)).to_frame()


class Genres(Stateless):
    def fit(self, X, y=None):
        self.genres_ = sorted({genre for text in X["genres"] for genre in text.split("|")})
        return self

    def transform(self, X):
        hot = X["genres"].str.get_dummies("|").reindex(columns=self.genres_, fill_value=0)
        lists = X["genres"].str.split("|")
        hot["count"] = lists.apply(len)
        hot["war"] = lists.apply(lambda genres: "War" in genres).astype(int)
        return hot


@example("movies")
def genres_as_columns():
    return Genres()


class AlignedDummies(Stateless):
    def fit(self, X, y=None):
        self.columns_ = list(pd.get_dummies(X[["island", "sex", "year"]], columns=["island", "sex"], dtype=int))
        return self

    def transform(self, X):
        X = pd.get_dummies(X[["island", "sex", "year"]], columns=["island", "sex"], dtype=int)
        for column in self.columns_:
            if column not in X.columns:
                X[column] = 0
        return X[self.columns_]


@example("penguins")
def dummies_completed_in_a_loop():
    return AlignedDummies()


@example("movies")
def standard_library_dates():
    seasons = {12: "winter", 1: "winter", 2: "winter", 6: "summer", 7: "summer", 8: "summer"}

    def part_of_day(hour):
        return ["night", "morning", "afternoon", "evening"][hour // 6]

    def features(df):
        times = df["timestamp"].apply(lambda s: dt.datetime.fromtimestamp(s, dt.timezone.utc))
        return pd.DataFrame(
            {
                "weekend": times.apply(lambda t: int(t.weekday() in (5, 6))),
                "season": times.apply(lambda t: seasons.get(t.month, "other")),
                "part": times.dt.hour.apply(part_of_day),
                "holiday": times.dt.date.isin([dt.date(2000, 7, 4), dt.date(2000, 12, 25)]).astype(int),
            }
        )

    return then_encoded(features)


@example("nests")
def months_and_offsets():
    def features(df):
        laid = pd.to_datetime(df["Date Egg"])
        opened = pd.to_datetime(laid.dt.year.astype(str) + "-11-01")
        noon = (laid + pd.to_timedelta(df["Sample Number"] % 24, unit="h")).dt.tz_localize("America/Santiago")
        return pd.DataFrame(
            {
                "into_season": (laid - opened) / pd.Timedelta(days=1),
                "to_month_end": (laid + pd.offsets.MonthEnd(0) - laid).dt.days,
                "next_year": (laid + pd.DateOffset(years=1)).dt.dayofweek,
                "utc_hour": noon.dt.tz_convert("UTC").dt.hour,
                "epoch": laid.astype("int64") // 10**9,
                "ordinal": laid.map(dt.datetime.toordinal),
            }
        )

    return features


class WeightOfEvidence(BaseEstimator, TransformerMixin):
    def fit(self, X, y):
        self.edges_ = np.unique(np.r_[-np.inf, X["age"].quantile([0.25, 0.5, 0.75]), np.inf])
        bins = pd.cut(X["age"], self.edges_)
        self.woe_ = np.log((y.groupby(bins, observed=False).sum() + 1) / ((1 - y).groupby(bins, observed=False).sum()))
        self.rates_ = defaultdict(float, y.groupby(X["race"]).mean())
        self.by_sex_ = y.groupby(X["sex"]).mean()
        return self

    def transform(self, X):
        age = pd.cut(X["age"], self.edges_).map(self.woe_).astype(float)
        by_sex = X["sex"].apply(lambda sex: self.by_sex_[sex] if sex in self.by_sex_.index else 0.5)
        return np.stack([age, X["race"].map(self.rates_), by_sex], axis=1)


@example("adult")
def weight_of_evidence():
    return WeightOfEvidence()


class ImputeByTwoKeys(Stateless):
    def fit(self, X, y=None):
        self.medians_ = X.groupby(["island", "year"])["body_mass_g"].median()
        self.lengths_ = X.groupby("island")["bill_length_mm"].agg(["mean", "std"]).add_prefix("length_")
        return self

    def transform(self, X):
        X = X.join(self.lengths_, on="island")
        gaps = X["body_mass_g"].isna()
        X["mass"] = X.apply(lambda r: self.medians_.get((r["island"], r["year"]), 4000), axis=1)
        X.loc[~gaps, "mass"] = X.loc[~gaps, "body_mass_g"]
        X.loc[X["sex"] == "male", ["length_mean", "length_std"]] *= 1.05
        return X[["mass", "length_mean", "length_std"]]


@example("penguins")
def imputed_by_two_keys():
    return ImputeByTwoKeys()


@example("penguins")
def nullable_types():
    def convert(df):
        df = df.astype({"body_mass_g": "Int64", "sex": "string[python]", "bill_length_mm": "Float64"})
        heavy = (df["body_mass_g"] > 4000) & (df["sex"] == "male")
        out = pd.DataFrame({"heavy": heavy.fillna(False), "kilos": df["body_mass_g"] // 1000})
        out["known"] = (df["bill_length_mm"] > 40).isna()
        return out.fillna(-1).astype("float64")

    return convert


@example("adult")
def ordered_categories():
    order = ["Preschool", "11th", "HS-grad", "Some-college", "Bachelors", "Masters", "Doctorate"]

    def rank(df):
        education = df["education"].astype(pd.CategoricalDtype(order, ordered=True))
        band = pd.cut(df["age"], [0, 30, 50, 120], labels=[1, 2, 3]).astype(int)
        return pd.DataFrame({"degree": education >= "Bachelors", "code": education.cat.codes, "band": band}) * 1

    return rank


@example("clicks")
def narrow_integers():
    def shrink(df):
        counts = df[["I2", "I3", "I8"]].fillna(0).astype(np.int16)
        product = counts["I2"] * counts["I3"] * counts["I8"]
        return pd.concat([product, counts["I2"] // counts["I3"], counts["I2"] % 7, df["C1"].str[:2] == "05"], axis=1)

    return lambda df: shrink(df).astype(float).replace([np.inf, -np.inf], np.nan)


@example("adult")
def whole_frame_cleaning():
    def clean(df):
        df = df.applymap(lambda x: x.strip() if isinstance(x, str) else x) if hasattr(df, "applymap") else df
        df = df.replace("?", np.nan).rename(str.upper, axis="columns")
        df.columns = df.columns.str.lower()
        for column in df.select_dtypes(exclude="number"):
            df[column] = df[column].str.replace("-", " ").str.casefold().fillna("missing")
        df["sex"] = df["sex"].replace({"male": 0, "female": 1}).astype(int)
        df.insert(0, "one", 1)
        return df.drop(df.columns[[3, 4]], axis=1).iloc[:, :8]

    return then_encoded(clean)


@example("penguins")
def vectorized_and_along_an_axis():
    bucket = np.vectorize(lambda x: 0 if x < -1 else 1 if x < 1 else 2)

    def features(X):
        spread = np.apply_along_axis(lambda row: row.max() - row.min(), 1, X)
        return np.c_[bucket(X), spread, X.argmax(axis=1), np.sort(X, axis=1)[:, -2], np.tanh(X).prod(axis=1)]

    steps = make_pipeline(SimpleImputer(), StandardScaler(), FunctionTransformer(features))
    return make_column_transformer((steps, MEASURES))


@example("adult")
def stacked_with_a_sparse_matrix():
    class Both(Stateless):
        def fit(self, X, y=None):
            self.hot_ = OneHotEncoder(handle_unknown="ignore").fit(X[["education"]])
            self.codes_ = OrdinalEncoder().fit(X[["sex"]])
            return self

        def transform(self, X):
            dense = np.hstack([self.codes_.transform(X[["sex"]]), X[["age"]].values / 100])
            return sparse.hstack([self.hot_.transform(X[["education"]]), sparse.csr_matrix(dense)]).tocsr()

    return Both()


@example("taxi")
def guarded_by_the_batch():
    def fill(df):
        df = df[["fare", "trip_miles", "trip_seconds", "dropoff_latitude"]].copy()
        if (df["fare"] < 0).any():
            raise ValueError("a fare is negative")
        for column in df.columns:
            if df[column].isnull().any():
                df[column] = df[column].fillna(0)
        assert df.notna().all().all()
        return df

    return fill


@example("taxi", skewed=True)
def running_total_in_a_loop():
    def totals(df):
        total, result = 0, []
        for fare in df["fare"]:
            total += fare
            result.append(total)
        return pd.DataFrame({"total": result})

    return totals


@example("adult", skewed=True)
def encoder_fitted_on_the_batch():
    return lambda df: OrdinalEncoder().fit_transform(df[["race"]])


@example("adult", skewed=True)
def counted_in_the_batch():
    return lambda df: df["race"].map(df["race"].value_counts()).to_frame()


@example("taxi", skewed=True)
def flag_only_where_the_batch_has_gaps():
    def flag(df):
        out = df[["fare"]].copy()
        if df["dropoff_latitude"].isna().any():
            out["fare"] = out["fare"] * 2
        return out

    return flag
