"""Describes the encoders of category_encoders, each of which turns a category into a fixed row of numbers.

Their options interact in many ways, which differ between releases, so the rows are asked of the encoder itself.
"""

import math
from importlib import import_module
from typing import Any

from skewless._export.plain import Json, plain, plain_value
from skewless._export.tables import is_nan

CLASSES = (
    "OrdinalEncoder",
    "OneHotEncoder",
    "BinaryEncoder",
    "BaseNEncoder",
    "TargetEncoder",
    "CountEncoder",
    "WOEEncoder",
    "MEstimateEncoder",
    "JamesSteinEncoder",
)


def describe_encoder(encoder: Any) -> Json:
    """Returns the parameters of an encoder, and a table for each column that it encodes."""
    description: Json = {"class": f"category_encoders.{type(encoder).__name__}"}
    params = encoder.get_params(deep=False)
    has_hierarchy = params.get("hierarchy") is not None
    description["params"] = dict.fromkeys(params) | ({"hierarchy": "a hierarchy"} if has_hierarchy else {})
    if has_hierarchy:
        return description
    columns = list(encoder.feature_names_in_)
    known = {column: _categories(encoder, column) for column in encoder.cols}
    tables = [_table(encoder, known, column) if column in known else None for column in columns]
    description["fitted"] = {"n_features_in_": len(columns), "tables": tables}
    if all(isinstance(column, str) for column in columns):
        description["fitted"]["feature_names_in_"] = columns
    return description


def _categories(encoder: Any, column: Any) -> list[Any]:
    """Returns the values of a column that the encoder knows, other than a gap."""
    if type(encoder).__name__ == "CountEncoder":
        grouped = encoder._min_group_categories.get(column, {})
        groups = set(grouped.values())  # These are names for rare values, and not values of the column.
        values = [*(value for value in encoder.mapping[column].index if value not in groups), *grouped]
    else:
        ordinal = getattr(encoder, "ordinal_encoder", encoder)
        values = next(list(entry["mapping"].keys()) for entry in ordinal.mapping if entry["col"] == column)
    return [value for value in dict.fromkeys(values) if value is not None and not is_nan(value)]


def _output_names(encoder: Any, column: Any) -> list[Any]:
    names = [column]
    if type(encoder).__name__ in ("OneHotEncoder", "BinaryEncoder", "BaseNEncoder"):
        names = next(list(entry["mapping"].columns) for entry in encoder.mapping if entry["col"] == column)
    return [name for name in names if name not in encoder.invariant_cols]


def _table(encoder: Any, known: dict[Any, list[Any]], column: Any) -> Json:
    pandas = import_module("pandas")
    names = _output_names(encoder, column)
    categories = known[column]

    def encoded(values: list[Any]) -> Any:
        """Encodes those values of the column, beside values of the other columns that are no error."""
        cells = {name: (known.get(name) or [math.nan])[:1] * len(values) for name in encoder.feature_names_in_}
        frame = pandas.DataFrame(cells | {column: values}, dtype=object)
        return plain(encoder.transform(frame, override_return_df=True)[names].to_numpy(dtype=float))

    def encoded_or_error(value: Any) -> Any:
        try:
            return encoded([value])[0]
        except ValueError:
            return None

    return {
        "names": [str(name) for name in names],
        "categories": [plain_value(value) for value in categories],
        "rows": encoded(categories) if categories else [],
        "missing": encoded_or_error(math.nan),
        "unknown": encoded_or_error("\0 a value that no training data has"),
    }
