"""Pipelines in the style of competition notebooks: one function or class of pandas code, then a model."""

import math
import re
from datetime import datetime

import numpy as np
import pandas as pd
from corpus import example
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, LabelEncoder, OneHotEncoder, StandardScaler


def then_encoded(step):
    """Follows a step with the usual imputing, scaling and one-hot encoding of whatever it gives."""
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    categories = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    encode = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        (categories, make_column_selector(dtype_exclude="number")),
    )
    return make_pipeline(step if hasattr(step, "fit") else FunctionTransformer(step), encode)


@example("adult")
def assigned_columns():
    return then_encoded(
        lambda df: df.assign(
            net_capital=df.capital_gain - df.capital_loss,
            gain_per_hour=lambda d: d["net_capital"] / d["hours_per_week"],
            is_us=(df["native_country"] == "United-States").astype(int),
        ).drop(["fnlwgt", "native_country", "education"], axis=1)
    )


@example("adult")
def bands_through_loc():
    def add_bands(data):
        data = data.copy()
        data.loc[data["age"] <= 25, "age_band"] = 0
        data.loc[(data["age"] > 25) & (data["age"] <= 45), "age_band"] = 1
        data.loc[data["age"] > 45, "age_band"] = 2
        data["is_alone"] = 0
        data.loc[data["relationship"].isin(["Unmarried", "Not-in-family"]), "is_alone"] = 1
        data.loc[data.hours_per_week > 60, "hours_per_week"] = 60
        return data[["age_band", "is_alone", "hours_per_week"]]

    return make_pipeline(FunctionTransformer(add_bands), RandomForestClassifier(5, random_state=0))


@example("adult")
def merged_categories():
    def simplify(df):
        df = df[["marital_status", "workclass", "sex"]].copy()
        df["marital_status"] = df["marital_status"].replace(["Divorced", "Separated", "Widowed"], "Was-married")
        df["workclass"] = df["workclass"].replace({"Local-gov": "Gov", "State-gov": "Gov", "Federal-gov": "Gov"})
        df["workclass"] = df["workclass"].fillna("Unknown")
        df["sex"] = df["sex"].map({"Female": 1, "Male": 0}).astype(int)
        return df

    return then_encoded(simplify)


@example("adult")
def cut_into_groups():
    def groups(df):
        out = pd.DataFrame(index=df.index)
        out["age_group"] = pd.cut(df["age"], bins=[0, 25, 45, 65, 100], labels=["young", "middle", "senior", "old"])
        out["hours"] = pd.cut(df["hours_per_week"], [0, 35, 41, 100], right=False, labels=False)
        out["school"] = pd.cut(df["education_num"], [0, 8, 12, 16]).astype(str)
        return out

    return then_encoded(groups)


@example("adult")
def selected_levels():
    def levels(df):
        conditions = [df.education_num >= 14, df.education_num.between(10, 13), df.education_num == 9]
        return pd.DataFrame(
            {
                "level": np.select(conditions, ["graduate", "college", "school"], default="none"),
                "overtime": np.where(df.hours_per_week > 40, df.hours_per_week - 40, 0),
                "pair": df["sex"] + "_" + df["race"],
            }
        )

    return then_encoded(levels)


def age_group(age):
    if age < 25:
        return "young"
    elif 25 <= age < 60:
        return "working"
    return "retired"


def sector(workclass):
    if pd.isnull(workclass):
        return "unknown"
    if "gov" in workclass:
        return "public"
    if workclass.startswith("Self"):
        return "own"
    return workclass.lower()


@example("adult")
def applied_functions():
    def prepare(df):
        df = df.copy()
        df["age"] = df["age"].apply(age_group)
        df["workclass"] = df["workclass"].apply(sector)
        df["married"] = df["marital_status"].apply(lambda s: 1 if s in ("Married-civ-spouse", "Married-AF") else 0)
        df["gain"] = df["capital_gain"].map(lambda g: math.log(g) if g > 0 else 0)
        return df[["age", "workclass", "married", "gain"]]

    return then_encoded(prepare)


@example("penguins")
def applied_to_rows():
    def impute_mass(row):
        if pd.isna(row["body_mass_g"]):
            if row["island"] == "Biscoe":
                return 4700
            return 3700 if row["sex"] != "male" else 4000
        return row["body_mass_g"]

    def prepare(df):
        big = df.apply(lambda r: r.flipper_length_mm > 200 and r.bill_length_mm > 45, axis=1)
        return pd.DataFrame({"mass": df.apply(impute_mass, axis=1), "big": big.astype(int)})

    return prepare


class FrequencyEncoder(BaseEstimator, TransformerMixin):
    def __init__(self, cols):
        self.cols = cols

    def fit(self, X, y=None):
        self.maps_ = {col: X[col].value_counts(normalize=True) for col in self.cols}
        return self

    def transform(self, X):
        X = X.copy()
        for col, frequencies in self.maps_.items():
            X[col + "_freq"] = X[col].map(frequencies).fillna(0)
        return X.filter(like="_freq")


@example("clicks")
def frequency_encoded():
    return FrequencyEncoder(["C1", "C2", "C6", "C20"])


class MeanEncoder(BaseEstimator, TransformerMixin):
    def fit(self, X, y):
        self.prior = y.mean()
        grouped = y.groupby(X["pickup_community_area"]).agg(["mean", "count"])
        self.mapping = ((grouped["mean"] * grouped["count"] + 10 * self.prior) / (grouped["count"] + 10)).to_dict()
        return self

    def transform(self, X):
        return X["pickup_community_area"].map(self.mapping).fillna(self.prior).to_frame("area_rate")


@example("taxi")
def mean_encoded():
    return make_pipeline(MeanEncoder(), StandardScaler())


class RareGrouper(BaseEstimator, TransformerMixin):
    def fit(self, X, y=None):
        self.frequent_ = {c: X[c].value_counts().loc[lambda n: n >= 20].index for c in ["occupation", "native_country"]}
        return self

    def transform(self, X):
        X = X[list(self.frequent_)].copy()
        X["occupation"] = X["occupation"].where(X["occupation"].isin(self.frequent_["occupation"]), "Rare")
        X["native_country"] = np.where(
            X["native_country"].isin(self.frequent_["native_country"]), X["native_country"], "Rare"
        )
        return X


@example("adult")
def rare_labels_grouped():
    return then_encoded(RareGrouper())


class GroupStatistics(BaseEstimator, TransformerMixin):
    def fit(self, X, y=None):
        self.table_ = (
            X.groupby(["occupation", "sex"])["hours_per_week"].agg(hours_mean="mean", hours_std="std").reset_index()
        )
        return self

    def transform(self, X):
        X = X.merge(self.table_, on=["occupation", "sex"], how="left")
        X["hours_z"] = (X["hours_per_week"] - X["hours_mean"]) / X["hours_std"]
        return X[["hours_mean", "hours_z"]].replace([np.inf, -np.inf], np.nan).fillna(0)


@example("adult")
def merged_group_statistics():
    return GroupStatistics()


class GroupImputer(BaseEstimator, TransformerMixin):
    def fit(self, X, y=None):
        self.medians_ = X.groupby("island")[["bill_length_mm", "body_mass_g"]].median()
        return self

    def transform(self, X):
        X = X.copy()
        for column in self.medians_.columns:
            X[f"{column}_missing"] = X[column].isnull().astype("int8")
            X[column] = X[column].fillna(X["island"].map(self.medians_[column]))
        return X


@example("penguins")
def imputed_by_group():
    return then_encoded(GroupImputer())


class Dummies(BaseEstimator, TransformerMixin):
    def fit(self, X, y=None):
        self.columns_ = pd.get_dummies(X).columns
        return self

    def transform(self, X):
        return pd.get_dummies(X).reindex(columns=self.columns_, fill_value=0)


@example("penguins")
def dummies_aligned_to_training():
    return make_pipeline(Dummies(), SimpleImputer())


@example("penguins")
def dummies_of_a_fixed_list():
    def encode(df):
        island = pd.Categorical(df["island"], categories=["Biscoe", "Dream", "Torgersen"])
        sex = df["sex"].astype(pd.CategoricalDtype(["female", "male"]))
        dummies = pd.get_dummies(island, prefix="island", drop_first=True, dtype=float)
        return pd.concat([dummies, sex.cat.codes.rename("sex"), df["year"] - 2007], axis=1)

    return encode


class MultiLabelEncoder(BaseEstimator, TransformerMixin):
    def fit(self, X, y=None):
        self.encoders = {c: LabelEncoder().fit(X[c]) for c in ["sex", "race", "relationship"]}
        return self

    def transform(self, X):
        out = X[["age"]].copy()
        for c, encoder in self.encoders.items():
            out[c] = encoder.transform(X[c])
        return out


@example("adult")
def label_encoders_inside():
    return MultiLabelEncoder()


def haversine(lat1, lon1, lat2, lon2):
    lat1, lon1, lat2, lon2 = map(np.radians, (lat1, lon1, lat2, lon2))
    a = np.sin((lat2 - lat1) / 2) ** 2 + np.cos(lat1) * np.cos(lat2) * np.sin((lon2 - lon1) / 2) ** 2
    return 2 * 6371 * np.arcsin(np.sqrt(a))


@example("taxi")
def distances():
    def add_distances(df):
        out = pd.DataFrame()
        out["km"] = haversine(
            df["pickup_latitude"].values,
            df["pickup_longitude"].values,
            df["dropoff_latitude"].values,
            df["dropoff_longitude"].values,
        )
        out["to_ohare"] = haversine(df.pickup_latitude, df.pickup_longitude, 41.9742, -87.9073)
        north, east = df.dropoff_latitude - df.pickup_latitude, df.dropoff_longitude - df.pickup_longitude
        out["manhattan"] = north.abs() + abs(east)
        out["bearing"] = np.degrees(np.arctan2(east, north)) % 360
        out["cell"] = df.pickup_latitude.round(2)
        return out

    return then_encoded(add_distances)


@example("taxi")
def speeds_and_gaps():
    def rates(df):
        df = df.copy()
        df["mph"] = (df.trip_miles / (df.trip_seconds / 3600)).replace([np.inf, -np.inf], 0).clip(upper=80)
        df["per_mile"] = df["fare"].div(df["trip_miles"].replace(0, np.nan))
        df["gaps"] = df.isnull().sum(axis=1)
        df["same_area"] = (df.pickup_community_area == df.dropoff_community_area) * 1
        df["cents"] = (df.fare - df.fare // 1).mask(df.fare > 100)
        return df.loc[:, "mph":"cents"]

    return then_encoded(rates)


@example("taxi")
def local_time_parts():
    def time_features(df):
        start = pd.to_datetime(df["trip_start_timestamp"], unit="s", utc=True).dt.tz_convert("America/Chicago")
        return pd.DataFrame(
            {
                "hour": start.dt.hour,
                "weekend": (start.dt.dayofweek >= 5).astype(int),
                "rush": start.dt.hour.isin([7, 8, 9, 16, 17, 18]).astype(int),
                "week": start.dt.isocalendar().week.astype(int),
                "minutes": start.dt.hour * 60 + start.dt.minute,
                "day": start.dt.day_name(),
            }
        )

    return then_encoded(time_features)


class DateParts(BaseEstimator, TransformerMixin):
    def fit(self, X, y=None):
        self.first_ = pd.to_datetime(X["Date Egg"]).min()
        return self

    def transform(self, X):
        dates = pd.to_datetime(X["Date Egg"], format="%Y-%m-%d", errors="coerce")
        out = pd.DataFrame(index=X.index)
        for part in ["year", "month", "day", "dayofyear", "quarter", "is_month_end"]:
            out[part] = getattr(dates.dt, part)
        out["elapsed"] = (dates - self.first_).dt.days
        out["after_2008"] = dates >= "2008-01-01"
        return out.astype(float)


@example("nests")
def date_parts():
    return DateParts()


@example("movies")
def time_since_launch():
    def ages(df):
        rated = pd.to_datetime(df.timestamp, unit="s")
        since = rated - pd.Timestamp("2000-04-25")
        return pd.DataFrame(
            {
                "hours": since.dt.total_seconds() / 3600,
                "weeks": since / np.timedelta64(1, "W"),
                "next_day": (rated + pd.Timedelta(days=1)).dt.weekday,
                "month": rated.dt.strftime("%Y-%m"),
                "since_midnight": (rated - rated.dt.normalize()).dt.seconds,
            }
        )

    return then_encoded(ages)


@example("movies")
def year_from_the_title():
    def parse(df):
        df = df.copy()
        df["year"] = df["title"].str.extract(r"\((\d{4})\)", expand=False).astype(float)
        df["decade"] = df["title"].str[-5:-1].astype(int) // 10 * 10
        df["words"] = df["title"].str.split().str.len()
        df["article"] = df["title"].str.contains(", The|, A ").astype(int)
        return df[["year", "decade", "words", "article"]]

    return parse


@example("movies")
def genre_flags():
    def flags(df):
        out = df[["age"]].copy()
        for genre in ["Action", "Comedy", "Drama", "Sci-Fi"]:
            out[genre] = df.genres.str.contains(genre, regex=False).astype(np.uint8)
        out["count"] = df.genres.str.count(r"\|") + 1
        out["main"] = df.genres.str.split("|").str[0].str.lower()
        out["region"] = df["zip"].str.slice(0, 1)
        out["last"] = df.genres.apply(lambda text: text.split("|")[-1])
        return out

    return then_encoded(flags)


@example("nests")
def cleaned_with_pipe():
    def tidy_names(df):
        return df.rename(columns=lambda name: re.sub(r"\W+", "_", name.lower()).strip("_"))

    def parse_ids(df):
        df[["nest", "adult"]] = df["individual_id"].str.split("A", expand=True)
        df["nest"] = pd.to_numeric(df["nest"].str.lstrip("N"), errors="coerce")
        return df

    def keep(df, columns):
        return df[columns]

    def clean(df):
        return (
            df.pipe(tidy_names)
            .pipe(parse_ids)
            .assign(sex=lambda d: d.sex.str.strip().str.title(), noted=lambda d: d.comments.notna().astype(int))
            .pipe(keep, ["nest", "adult", "sex", "noted", "body_mass_g"])
        )

    return then_encoded(clean)


@example("taxi")
def company_names():
    def clean(df):
        company = df["company"].fillna("none").str.lower().str.replace(r"[^a-z ]", "", regex=True).str.strip()
        return pd.DataFrame(
            {
                "first_word": company.str.split(" ").str.get(0),
                "length": company.str.len(),
                "is_cab": df["company"].str.contains("cab", case=False, na=False).astype(int),
                "card": df["payment_type"].str.upper().str.replace(" ", "_").str.endswith("CARD").astype(int),
            }
        )

    return then_encoded(clean)


@example("clicks")
def counts_across_columns():
    def row_features(df):
        counts = df[[c for c in df.columns if c.startswith("I")]]
        out = np.log1p(counts.clip(lower=0)).add_prefix("log_")
        out["total"] = counts.sum(axis=1)
        out["mean"] = counts.mean(axis=1)
        out["spread"] = counts.std(axis=1)
        out["largest"] = counts.max(axis=1)
        out["zeros"] = (counts == 0).sum(axis=1)
        out["any_negative"] = (counts < 0).any(axis=1)
        return out.fillna(-1).astype("float32")

    return row_features


class OutlierCapper(BaseEstimator, TransformerMixin):
    def fit(self, X, y=None):
        numbers = X[["fare", "trip_miles", "trip_seconds"]]
        q1, q3 = numbers.quantile(0.25), numbers.quantile(0.75)
        self.lower_, self.upper_, self.mean_ = q1 - 1.5 * (q3 - q1), q3 + 1.5 * (q3 - q1), numbers.mean()
        return self

    def transform(self, X):
        X = X[self.lower_.index]
        return X.clip(self.lower_, self.upper_, axis=1) - self.mean_


@example("taxi")
def capped_outliers():
    return make_pipeline(OutlierCapper(), SimpleImputer())


class Engineer(BaseEstimator, TransformerMixin):
    SCHOOL = {"HS-grad": 1, "Some-college": 2, "Bachelors": 3, "Masters": 4, "Doctorate": 5}

    def fit(self, X, y=None):
        return self

    def _interactions(self, X):
        columns = ["age", "hours_per_week", "education_num"]
        for i, a in enumerate(columns):
            for b in columns[i + 1 :]:
                X[f"{a}_x_{b}"] = X[a] * X[b]
        return X

    def transform(self, X):
        X = self._interactions(X.copy())
        X["school"] = X["education"].apply(lambda name: self.SCHOOL.get(name, 0))
        X["age"] -= 17
        X.drop(columns=["education", "fnlwgt", "native_country"], inplace=True)
        X.fillna({"workclass": "Private", "occupation": "Other"}, inplace=True)
        del X["race"]
        return X


@example("adult")
def class_with_helpers():
    return then_encoded(Engineer())


@example("taxi", skewed=True)
def filled_with_the_batch_median():
    return lambda df: df[["fare", "trip_seconds"]].fillna(df[["fare", "trip_seconds"]].median())


@example("adult", skewed=True)
def quantile_bands():
    return then_encoded(lambda df: df.assign(band=pd.qcut(df["age"], 4, labels=False)))


@example("penguins", skewed=True)
def dummies_of_the_batch():
    return make_pipeline(FunctionTransformer(pd.get_dummies), SimpleImputer())


@example("adult", skewed=True)
def codes_of_the_batch():
    return lambda df: df[["age"]].assign(race=df["race"].astype("category").cat.codes)


@example("taxi", skewed=True)
def lagged_fare():
    return lambda df: df[["fare"]].assign(previous=df["fare"].shift(1))


@example("adult", skewed=True)
def share_of_the_group():
    return lambda df: (df["age"] / df.groupby("sex")["age"].transform("mean")).to_frame()


@example("penguins", skewed=True)
def rows_dropped():
    return lambda df: df.dropna()[["body_mass_g"]]


@example("nests", skewed=True)
def days_until_today():
    return lambda df: (datetime.now() - pd.to_datetime(df["Date Egg"])).dt.days.to_frame()
