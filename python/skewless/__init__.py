"""skewless: one pipeline file, and the same bits in Python, browsers, edge workers and Go."""

from typing import TYPE_CHECKING, Any

from skewless._convert import convert
from skewless._diff import Difference, diff
from skewless._errors import (
    ConversionError,
    DataError,
    InternalError,
    InvalidError,
    LimitError,
    MismatchError,
    SkewlessError,
    SpecError,
    UsageError,
)
from skewless._features import Features, Padded, Ragged
from skewless._pipeline import Pipeline, load
from skewless._preview import Preview
from skewless._records import Record, Report
from skewless._save import save
from skewless._statistics import Draft, Drift, Statistics
from skewless._tables import columns
from skewless._texts import csv, examples, jsonl
from skewless._training import Fitted, fit, infer

if TYPE_CHECKING:
    from skewless._transformer import Transformer as Transformer
else:

    def __getattr__(name: str) -> Any:
        """Imports scikit-learn only for those who use the transformer."""
        if name != "Transformer":
            raise AttributeError(f"module 'skewless' has no attribute {name!r}")
        from skewless._transformer import Transformer

        return Transformer


__all__ = [
    "ConversionError",
    "DataError",
    "Difference",
    "Draft",
    "Drift",
    "Features",
    "Fitted",
    "InternalError",
    "InvalidError",
    "LimitError",
    "MismatchError",
    "Padded",
    "Pipeline",
    "Preview",
    "Ragged",
    "Record",
    "Report",
    "SkewlessError",
    "SpecError",
    "Statistics",
    "UsageError",
    "columns",
    "convert",
    "csv",
    "diff",
    "examples",
    "fit",
    "infer",
    "jsonl",
    "load",
    "save",
]
