"""What the package's tests share."""

from pathlib import Path
from typing import Any

import pandas as pd
import pytest
import skewless

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "churn"


@pytest.fixture(scope="session")
def churn() -> Any:
    return pd.read_csv(EXAMPLE / "train.csv")


@pytest.fixture(scope="session")
def pipeline(churn: Any) -> skewless.Pipeline:
    return skewless.fit(skewless.infer(churn, label="churned"), churn, statistics=True)
