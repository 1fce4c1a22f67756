"""Small models of every kind that can be converted, trained on generated rows."""

import lightgbm as lgb
import numpy as np
import pandas as pd
import skewless
import xgboost as xgb
from scipy import sparse
from sklearn import ensemble, linear_model, naive_bayes, svm, tree
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import RFE
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    PowerTransformer,
    QuantileTransformer,
    StandardScaler,
)

NUMBERS = ["age", "net income", "visits"]
WORDS = ["city", "plan"]
CITIES = ["Oslo", "Zürich", "Lima", "Pune", "Accra", "Perth", "Quito", "Hue", "Turin", "Cork", "Nara", "Fez"]


class Data:
    """Rows in each form that models take them, and targets of each kind."""

    def __init__(self, seed, rows=400):
        random = np.random.default_rng(seed)
        city = random.integers(len(CITIES), size=rows)
        self.frame = pd.DataFrame(
            {
                "age": random.uniform(18, 80, rows).round(1),
                "net income": random.normal(0, 2, rows) * (random.random(rows) < 0.7),
                "visits": random.poisson(3, rows),
                "city": np.array(CITIES)[city],
                "plan": random.choice(["free", "plus", "pro"], rows),
            }
        )
        frame = self.frame
        self.value = (
            frame["age"] / 30 + np.sin(frame["net income"]) + city % 3 + (frame["plan"] == "pro") - frame["visits"] / 4
        ).to_numpy() + random.normal(0, 0.3, rows)
        self.positive = np.exp(self.value / 3)
        self.count = random.poisson(self.positive)
        self.two = (self.value > 2).astype(int)
        self.three = np.digitize(self.value, [1.5, 2.7])
        self.yes_no = np.array(["no", "yes"])[self.two]
        self.size = np.array(["small", "medium", "large"])[self.three]
        self.flag = self.two == 1
        self.fraction = 1 / (1 + np.exp(2 - self.value))
        self.pair = np.column_stack([self.value, self.positive])
        self.labels = np.column_stack([self.two, frame["age"] > 50]).astype(int)
        self.groups = [rows // 4] * 4

        self.numbers = frame[NUMBERS].astype(float)
        self.gappy = frame.assign(**{name: frame[name].mask(random.random(rows) < 0.1) for name in ["age", "city"]})
        self.gappy_numbers = self.gappy[NUMBERS].astype(float)
        self.array = self.gappy_numbers.to_numpy()
        self.narrow = self.numbers.to_numpy(np.float32)
        self.sparse = sparse.csr_matrix(self.numbers.to_numpy())
        self.categories = self.gappy.astype(
            {"city": pd.CategoricalDtype(CITIES), "plan": pd.CategoricalDtype(["pro", "free", "plus"])}
        ).assign(shop=pd.Categorical(city * 10 + 5, range(5, 125, 10)), member=random.random(rows) < 0.5)
        self.ordered = self.categories.assign(plan=self.categories["plan"].cat.as_ordered())
        self.codes = self.gappy_numbers.assign(city=city.astype(float))
        self.texts = [f"{city} {plan} v{visits}" for city, plan, visits in frame[[*WORDS, "visits"]].to_numpy()]


def encoded(model, sparse_output=False):
    """Puts the usual preprocessing before a model."""
    return make_pipeline(
        make_column_transformer(
            (make_pipeline(SimpleImputer(), StandardScaler()), NUMBERS),
            (OneHotEncoder(handle_unknown="ignore"), WORDS),
            sparse_threshold=1 if sparse_output else 0,
        ),
        model,
    )


def ordinal(model):
    encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan)
    return make_pipeline(make_column_transformer((encoder, WORDS), remainder="passthrough"), model)


def fits(make, rows, target=None, **options):
    """Returns an entry of the zoo: the name of its rows, and how to train it."""
    return rows, lambda data: make().fit(getattr(data, rows), target and getattr(data, target), **options)


def xgboost(kind, **params):
    return lambda: kind(**{"n_estimators": 4, "max_depth": 3, "n_jobs": 1, "enable_categorical": True} | params)


def lightgbm(kind, **params):
    small = {"n_estimators": 4, "num_leaves": 7, "min_data_per_group": 5, "cat_smooth": 1, "n_jobs": 1, "verbose": -1}
    return lambda: kind(**small | params)


def xgboost_booster(rows, target, **params):
    def train(data):
        matrix = xgb.DMatrix(getattr(data, rows), getattr(data, target), enable_categorical=True)
        if params["objective"] == "survival:aft":
            matrix.set_info(label_lower_bound=data.positive, label_upper_bound=data.positive)
        return xgb.train({"max_depth": 3, "nthread": 1} | params, matrix, 4)

    return rows, train


def lightgbm_booster(rows, target, categorical="auto", **params):
    def train(data):
        dataset = lgb.Dataset(getattr(data, rows), getattr(data, target), categorical_feature=categorical)
        small = {"num_leaves": 7, "min_data_per_group": 5, "cat_smooth": 1, "num_threads": 1, "verbose": -1}
        return lgb.train(small | params, dataset, 4)

    return rows, train


def xgboost_stopped(data):
    model = xgboost(xgb.XGBClassifier, n_estimators=50, learning_rate=1, early_stopping_rounds=3)()
    model.fit(data.array[:100], data.three[:100], eval_set=[(data.array[100:], data.three[100:])], verbose=False)
    assert model.best_iteration + 1 < model.get_booster().num_boosted_rounds()
    return model


def lightgbm_stopped(data):
    model = lightgbm(lgb.LGBMRegressor, n_estimators=50, learning_rate=1)()
    held_out = [(data.array[100:], data.value[100:])]
    model.fit(data.array[:100], data.value[:100], eval_set=held_out, callbacks=[lgb.early_stopping(3, verbose=False)])
    assert model.best_iteration_ < 50
    return model


def ranker(make):
    return "categories", lambda data: make().fit(data.categories, data.three, group=data.groups)


def frozen_calibration(data):
    model = encoded(xgboost(xgb.XGBClassifier)()).fit(data.gappy, data.two)
    return CalibratedClassifierCV(FrozenEstimator(model)).fit(data.gappy, data.two)


def forest(kind, **params):
    return lambda: kind(**{"n_estimators": 3, "max_depth": 4, "random_state": 0} | params)


def histogram(kind, **params):
    return lambda: kind(**{"max_iter": 4, "max_leaf_nodes": 7} | params)


def linear(make, target):
    return fits(lambda: encoded(make()), "gappy", target)


def target(**options):
    return fits(lambda: TransformedTargetRegressor(encoded(linear_model.Ridge()), **options), "gappy", "positive")


def with_rate(frame):
    return frame.assign(rate=frame["visits"] / (1 + frame["age"].abs()))


def voters():
    return [
        ("linear", make_pipeline(MinMaxScaler(), linear_model.LogisticRegression())),
        ("forest", forest(ensemble.RandomForestClassifier)()),
        ("boosted", lightgbm(lgb.LGBMClassifier)()),
    ]


XGBOOST_REGRESSIONS = ["reg:squaredlogerror", "reg:pseudohubererror", "reg:absoluteerror", "reg:gamma", "reg:tweedie"]
LIGHTGBM_REGRESSIONS = ["regression_l1", "huber", "fair", "quantile", "mape", "poisson", "gamma", "tweedie"]

XGBOOST = {
    "binary": fits(xgboost(xgb.XGBClassifier), "categories", "two"),
    "bool": fits(xgboost(xgb.XGBClassifier), "narrow", "flag"),
    "multiclass": fits(xgboost(xgb.XGBClassifier), "categories", "three"),
    "softmax": fits(xgboost(xgb.XGBClassifier, objective="multi:softmax"), "array", "three"),
    "logitraw": fits(xgboost(xgb.XGBClassifier, objective="binary:logitraw"), "array", "two"),
    "hinge": fits(xgboost(xgb.XGBClassifier, objective="binary:hinge"), "array", "two"),
    "multilabel": fits(xgboost(xgb.XGBClassifier), "array", "labels"),
    "one-hot-splits": fits(xgboost(xgb.XGBRegressor, max_cat_to_onehot=20), "categories", "value"),
    "vector-leaves": fits(xgboost(xgb.XGBRegressor, multi_strategy="multi_output_tree"), "array", "pair"),
    "quantiles": fits(
        xgboost(xgb.XGBRegressor, objective="reg:quantileerror", quantile_alpha=[0.45, 0.5, 0.55]), "array", "value"
    ),
    "expectiles": fits(
        xgboost(xgb.XGBRegressor, objective="reg:expectileerror", expectile_alpha=[0.2, 0.5, 0.9]), "array", "value"
    ),
    "logistic-regressor": fits(xgboost(xgb.XGBRegressor, objective="binary:logistic"), "array", "fraction"),
    "poisson": fits(xgboost(xgb.XGBRegressor, objective="count:poisson"), "categories", "count"),
    "dart": fits(xgboost(xgb.XGBClassifier, booster="dart", rate_drop=0.5), "categories", "two"),
    "exact": fits(xgboost(xgb.XGBRegressor, tree_method="exact", gamma=8), "array", "value"),
    "zero-missing": fits(xgboost(xgb.XGBRegressor, missing=0.0), "numbers", "value"),
    "forest": fits(xgboost(xgb.XGBRFClassifier), "array", "three"),
    "ranker": ranker(xgboost(xgb.XGBRanker)),
    "stopped": ("array", xgboost_stopped),
    "sparse": fits(xgboost(xgb.XGBRegressor), "sparse", "value"),
    "after-dense": fits(lambda: encoded(xgboost(xgb.XGBClassifier)()), "gappy", "two"),
    "after-sparse": fits(lambda: encoded(xgboost(xgb.XGBClassifier)(), sparse_output=True), "gappy", "two"),
    "after-transformer": fits(
        lambda: make_pipeline(skewless.Transformer(), xgboost(xgb.XGBClassifier)()), "gappy", "two"
    ),
    "booster-binary": xgboost_booster("categories", "two", objective="binary:logistic"),
    "booster-softprob": xgboost_booster("array", "three", objective="multi:softprob", num_class=3),
    "booster-softmax": xgboost_booster("array", "three", objective="multi:softmax", num_class=3),
    "booster-logistic": xgboost_booster("array", "fraction", objective="reg:logistic"),
    "booster-cox": xgboost_booster("array", "positive", objective="survival:cox"),
    "booster-aft": xgboost_booster("array", "positive", objective="survival:aft"),
    "booster-pairwise": xgboost_booster("array", "three", objective="rank:pairwise"),
} | {name[4:]: fits(xgboost(xgb.XGBRegressor, objective=name), "array", "positive") for name in XGBOOST_REGRESSIONS}

LIGHTGBM = {
    "binary": fits(lightgbm(lgb.LGBMClassifier, sigmoid=0.7), "categories", "yes_no"),
    "bool": fits(lightgbm(lgb.LGBMClassifier), "narrow", "flag"),
    "multiclass": fits(lightgbm(lgb.LGBMClassifier), "categories", "size"),
    "one-vs-all": fits(lightgbm(lgb.LGBMClassifier, objective="multiclassova"), "array", "three"),
    "cross-entropy": fits(lightgbm(lgb.LGBMClassifier, objective="cross_entropy"), "array", "two"),
    "ordered": fits(lightgbm(lgb.LGBMRegressor), "ordered", "value"),
    "sqrt": fits(lightgbm(lgb.LGBMRegressor, reg_sqrt=True), "array", "value"),
    "zero-missing": fits(lightgbm(lgb.LGBMRegressor, zero_as_missing=True), "categories", "value"),
    "no-missing": fits(lightgbm(lgb.LGBMRegressor, use_missing=False), "array", "value"),
    "stumps": fits(lightgbm(lgb.LGBMRegressor, min_child_samples=1000), "array", "value"),
    "dart": fits(lightgbm(lgb.LGBMClassifier, boosting_type="dart", drop_rate=0.5, skip_drop=0), "categories", "two"),
    "forest": fits(lightgbm(lgb.LGBMClassifier, boosting_type="rf", subsample=0.6, subsample_freq=1), "array", "three"),
    "ranker": ranker(lightgbm(lgb.LGBMRanker)),
    "stopped": ("array", lightgbm_stopped),
    "sparse": fits(lightgbm(lgb.LGBMRegressor), "sparse", "value"),
    "after-sparse": fits(lambda: encoded(lightgbm(lgb.LGBMClassifier)(), sparse_output=True), "gappy", "yes_no"),
    "booster-binary": lightgbm_booster("categories", "two", objective="binary"),
    "booster-multiclass": lightgbm_booster("array", "three", objective="multiclass", num_class=3),
    "booster-codes": lightgbm_booster("codes", "value", categorical=["city"]),
    "booster-lambda": lightgbm_booster("array", "fraction", objective="cross_entropy_lambda"),
} | {name: fits(lightgbm(lgb.LGBMRegressor, objective=name), "array", "positive") for name in LIGHTGBM_REGRESSIONS}

TREES = {
    "tree": fits(lambda: tree.DecisionTreeClassifier(max_depth=5, random_state=0), "gappy_numbers", "size"),
    "deep-tree": fits(lambda: tree.DecisionTreeRegressor(random_state=0), "array", "value"),
    "extra-tree": fits(lambda: tree.ExtraTreeRegressor(max_depth=4, random_state=0), "narrow", "pair"),
    "random-forest": fits(lambda: encoded(forest(ensemble.RandomForestClassifier)()), "gappy", "flag"),
    "weighted-forest": fits(forest(ensemble.RandomForestClassifier, class_weight="balanced"), "array", "three"),
    "sparse-forest": fits(forest(ensemble.RandomForestRegressor), "sparse", "value"),
    "extra-forest": fits(lambda: ordinal(forest(ensemble.ExtraTreesClassifier)()), "gappy", "size"),
    "boosting": fits(lambda: encoded(forest(ensemble.GradientBoostingClassifier)()), "gappy", "yes_no"),
    "boosting-multiclass": fits(forest(ensemble.GradientBoostingClassifier), "numbers", "size"),
    "boosting-exponential": fits(forest(ensemble.GradientBoostingClassifier, loss="exponential"), "numbers", "two"),
    "boosting-huber": fits(forest(ensemble.GradientBoostingRegressor, loss="huber"), "numbers", "value"),
    "boosting-from-zero": fits(forest(ensemble.GradientBoostingRegressor, init="zero"), "numbers", "value"),
    "histogram": fits(histogram(ensemble.HistGradientBoostingClassifier), "categories", "yes_no"),
    "histogram-multiclass": fits(histogram(ensemble.HistGradientBoostingClassifier), "array", "three"),
    "histogram-poisson": fits(histogram(ensemble.HistGradientBoostingRegressor, loss="poisson"), "categories", "count"),
    "histogram-named": fits(
        histogram(ensemble.HistGradientBoostingRegressor, categorical_features=WORDS), "gappy", "value"
    ),
    "histogram-ordinal": fits(
        lambda: ordinal(histogram(ensemble.HistGradientBoostingClassifier, categorical_features=[0, 1])()),
        "gappy",
        "two",
    ),
    "isolation": fits(lambda: ensemble.IsolationForest(n_estimators=3, max_samples=32, random_state=0), "numbers"),
    "isolation-of-some": fits(
        lambda: encoded(ensemble.IsolationForest(n_estimators=3, max_features=0.5, contamination=0.1, random_state=0)),
        "gappy",
    ),
}

LINEAR = {
    "least-squares": linear(linear_model.LinearRegression, "pair"),
    "lasso": linear(lambda: linear_model.Lasso(0.01), "value"),
    "no-intercept": linear(lambda: linear_model.Ridge(fit_intercept=False), "value"),
    "bayesian": linear(linear_model.BayesianRidge, "value"),
    "huber": linear(linear_model.HuberRegressor, "value"),
    "ransac": linear(lambda: linear_model.RANSACRegressor(random_state=0), "value"),
    "poisson": linear(linear_model.PoissonRegressor, "count"),
    "gamma": linear(linear_model.GammaRegressor, "positive"),
    "tweedie": linear(linear_model.TweedieRegressor, "value"),
    "logistic": linear(linear_model.LogisticRegression, "flag"),
    "logistic-multiclass": linear(linear_model.LogisticRegression, "size"),
    "logistic-float32": fits(linear_model.LogisticRegression, "narrow", "two"),
    "ridge-classifier": linear(linear_model.RidgeClassifier, "size"),
    "sgd": linear(lambda: linear_model.SGDRegressor(random_state=0), "value"),
    "sgd-log": linear(lambda: linear_model.SGDClassifier("log_loss", random_state=0), "three"),
    "sgd-huber": linear(lambda: linear_model.SGDClassifier("modified_huber", random_state=0), "three"),
    "sgd-outliers": linear(lambda: linear_model.SGDOneClassSVM(random_state=0), None),
    "discriminant": linear(LinearDiscriminantAnalysis, "size"),
    "svc": linear(svm.LinearSVC, "yes_no"),
    "svr": linear(lambda: svm.LinearSVR(random_state=0), "value"),
    "libsvm": linear(lambda: svm.SVC(kernel="linear"), "two"),
    "bayes": fits(lambda: make_pipeline(TfidfVectorizer(), naive_bayes.MultinomialNB()), "texts", "yes_no"),
    "bayes-complement": fits(lambda: make_pipeline(TfidfVectorizer(), naive_bayes.ComplementNB()), "texts", "size"),
    "text": fits(lambda: make_pipeline(TfidfVectorizer(), linear_model.LogisticRegression()), "texts", "size"),
    "after-transformer": fits(lambda: make_pipeline(skewless.Transformer(), linear_model.Ridge()), "gappy", "value"),
    "transformer-after-function": fits(
        lambda: make_pipeline(FunctionTransformer(with_rate), skewless.Transformer(), linear_model.Ridge()),
        "numbers",
        "value",
    ),
    "mlp": linear(lambda: MLPClassifier((5, 3), max_iter=20, random_state=0), "yes_no"),
    "mlp-multiclass": linear(lambda: MLPClassifier((4,), "tanh", max_iter=20, random_state=0), "size"),
    "mlp-multilabel": linear(lambda: MLPClassifier((4,), max_iter=20, random_state=0), "labels"),
    "mlp-regressor": linear(
        lambda: MLPRegressor(hidden_layer_sizes=(1,), activation="logistic", max_iter=20, random_state=0), "pair"
    ),
}

WRAPPERS = {
    "search": fits(
        lambda: GridSearchCV(encoded(linear_model.Ridge()), {"ridge__alpha": [1, 9]}, cv=2), "gappy", "value"
    ),
    "elimination": linear(lambda: RFE(linear_model.LogisticRegression()), "two"),
    "search-inside": linear(lambda: GridSearchCV(xgboost(xgb.XGBClassifier)(), {"max_depth": [2, 3]}, cv=2), "two"),
    "sigmoid": linear(lambda: CalibratedClassifierCV(svm.LinearSVC(), cv=2), "size"),
    "isotonic": fits(
        lambda: CalibratedClassifierCV(encoded(forest(ensemble.RandomForestClassifier)()), method="isotonic", cv=2),
        "gappy",
        "yes_no",
    ),
    "isotonic-multiclass": fits(
        lambda: CalibratedClassifierCV(lightgbm(lgb.LGBMClassifier)(), method="isotonic", cv=2), "categories", "size"
    ),
    "temperature": linear(lambda: CalibratedClassifierCV(svm.LinearSVC(), method="temperature", cv=2), "two"),
    "temperature-of-probabilities": linear(
        lambda: CalibratedClassifierCV(forest(ensemble.RandomForestClassifier)(), method="temperature", cv=2), "three"
    ),
    "traced-inside": fits(
        lambda: CalibratedClassifierCV(make_pipeline(FunctionTransformer(with_rate), svm.LinearSVC()), cv=2),
        "numbers",
        "two",
    ),
    "frozen": ("gappy", frozen_calibration),
    "tuned-threshold": fits(
        lambda: TunedThresholdClassifierCV(encoded(linear_model.LogisticRegression()), cv=2), "gappy", "yes_no"
    ),
    "fixed-threshold": fits(
        lambda: FixedThresholdClassifier(xgboost(xgb.XGBClassifier)(), threshold=0.3, pos_label=0), "array", "two"
    ),
    "margin-threshold": linear(lambda: FixedThresholdClassifier(svm.LinearSVC(), threshold=0.4), "flag"),
    "log-target": target(func=np.log1p, inverse_func=np.expm1),
    "traced-target": target(func=lambda y: np.log(y / 100), inverse_func=lambda y: 100 * np.exp(y)),
    "scaled-target": target(transformer=make_pipeline(StandardScaler(), MinMaxScaler())),
    "power-target": target(transformer=PowerTransformer()),
    "box-cox-target": target(transformer=PowerTransformer("box-cox")),
    "quantile-target": target(transformer=QuantileTransformer(n_quantiles=20, output_distribution="normal")),
    "each-target": linear(lambda: MultiOutputRegressor(xgboost(xgb.XGBRegressor)()), "pair"),
    "each-class": linear(lambda: OneVsRestClassifier(linear_model.LogisticRegression()), "size"),
    "each-class-of-two": linear(lambda: OneVsRestClassifier(svm.LinearSVC()), "yes_no"),
    "each-class-boosted": linear(lambda: OneVsRestClassifier(lightgbm(lgb.LGBMClassifier)()), "size"),
    "soft-voting": linear(lambda: ensemble.VotingClassifier(voters(), voting="soft", weights=[1, 2, 0.5]), "size"),
    "hard-voting": linear(lambda: ensemble.VotingClassifier(voters()), "size"),
    "voting-regressor": fits(
        lambda: ensemble.VotingRegressor(
            [("linear", encoded(linear_model.Ridge())), ("boosted", ordinal(xgboost(xgb.XGBRegressor)()))]
        ),
        "gappy",
        "value",
    ),
}

FAMILIES = {"xgboost": XGBOOST, "lightgbm": LIGHTGBM, "trees": TREES, "linear": LINEAR, "wrappers": WRAPPERS}
ZOO = {f"{family}-{name}": entry for family, entries in FAMILIES.items() for name, entry in entries.items()}
