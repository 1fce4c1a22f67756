"""Prints how many of the examples that are functions of one row skl2onnx converts, and how many skewless does."""

import warnings

import gallery  # noqa: F401
import notebooks  # noqa: F401
import skewless
from corpus import EXAMPLES
from skl2onnx import convert_sklearn
from skl2onnx.common.data_types import DoubleTensorType, Int64TensorType, StringTensorType
from sklearn.preprocessing import FunctionTransformer

TENSORS = {"i": Int64TensorType, "f": DoubleTensorType}


def to_onnx(model, sample):
    inputs = [(name, TENSORS.get(dtype.kind, StringTensorType)([None, 1])) for name, dtype in sample.dtypes.items()]
    convert_sklearn(model if hasattr(model, "fit") else FunctionTransformer(model).fit(sample), initial_types=inputs)


warnings.simplefilter("ignore")
fitted = [example.fitted()[:2] for example in EXAMPLES.values() if not example.skewed]
for tool, convert in {"skl2onnx": to_onnx, "skewless": skewless.convert}.items():
    errors = []
    for model, sample in fitted:
        try:
            convert(model, sample)
        except Exception as error:
            errors.append(str(error).splitlines()[0][:60])
    print(f"{tool}: {len(fitted) - len(errors)} of {len(fitted)}")
    for message in sorted(set(errors)):
        print(f"  {errors.count(message)} × {message}")
