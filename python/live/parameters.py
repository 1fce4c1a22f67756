"""Lists the constructor parameters of the classes of each live library, which the importer must account for."""

import inspect
from importlib import import_module
from typing import Any

Listing = dict[str, list[str]]


def _of(kind: Any) -> list[str]:
    named = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    return [name for name, parameter in inspect.signature(kind).parameters.items() if parameter.kind in named]


def sklearn() -> Listing:
    encoders = import_module("category_encoders")
    transformers = import_module("sklearn.utils").all_estimators("transformer")
    listing = {name: _of(kind) for name, kind in transformers}
    listing["Pipeline"] = _of(import_module("sklearn.pipeline").Pipeline)
    for name in ("CountVectorizer", "TfidfVectorizer"):  # They are not tagged as transformers.
        listing[name] = _of(getattr(import_module("sklearn.feature_extraction.text"), name))
    return listing | {
        f"category_encoders.{name}": _of(getattr(encoders, name))
        for name in encoders.__all__
        if name.endswith("Encoder")
    }


def keras() -> Listing:
    library = import_module("keras")
    space = import_module("keras.src.layers.preprocessing.feature_space")
    layers = [
        kind
        for _, kind in inspect.getmembers(library.layers, inspect.isclass)
        if ".preprocessing." in kind.__module__ and ".image_preprocessing." not in kind.__module__
    ]
    others = [library.layers.Concatenate, library.layers.Identity, space.FeatureSpace]
    return {kind.__name__: _of(kind) for kind in layers + others} | {"TFDIdentity": []}


def tensorflow() -> Listing:
    v1 = import_module("tensorflow.python.feature_column.feature_column")
    v2 = import_module("tensorflow.python.feature_column.feature_column_v2")
    listing = {name: list(kind._fields) for name, kind in vars(v2).items() if hasattr(kind, "_fields")}
    return listing | {"SharedEmbeddingColumn": list(v1._SharedEmbeddingColumn._fields)}
