"""The operators that look a key up, beside the same lookup in pandas and polars."""

from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from cases import COLUMNS, Case, Peer, op


def peers(table: pd.DataFrame, keys: list[str]) -> list[Peer]:
    """Each peer is given its table ready, and uses its quickest way for that many keys."""
    indexed = table.set_index(keys)["y"]
    other = pl.DataFrame(table)

    def columns(*values: Any) -> dict[str, Any]:
        return dict(zip(keys, values, strict=True))

    def in_pandas(frame: pd.DataFrame) -> Any:
        if len(keys) == 1:
            return frame[keys[0]].map(indexed)
        return frame.merge(table, on=keys, how="left")["y"]

    def in_polars(frame: pl.DataFrame) -> Any:
        return frame.join(other, on=keys, how="left", maintain_order="left")["y"]

    return [
        Peer("pandas", lambda *values: pd.DataFrame(columns(*values)), in_pandas),
        Peer("polars", lambda *values: pl.DataFrame(columns(*values)), in_polars),
    ]


def keyed_cases() -> list[Case]:
    rows = pd.DataFrame({"city": COLUMNS["city"], "n": COLUMNS["n"], "y": COLUMNS["d"]})
    by_city = rows.groupby("city", as_index=False)["y"].mean()
    by_pair = rows.groupby(["city", "n"], as_index=False)["y"].mean()

    def aggregate(table: pd.DataFrame, inputs: list[str], keys: Any) -> dict[str, Any]:
        return op("aggregate", inputs, statistic="mean", keys=keys, values=np.array(table["y"]), default=0)

    pairs = [by_pair["city"].tolist(), by_pair["n"].tolist()]
    join = op("join", "city", table={"columns": by_city.to_dict("list")}, column="y")
    return [
        Case(["city"], aggregate(by_city, ["city"], by_city["city"].tolist()), peers(by_city, ["city"])),
        Case(
            ["city", "n"],
            aggregate(by_pair, ["city", "n"], pairs),
            peers(by_pair, ["city", "n"]),
            name="aggregate-pair",
        ),
        Case(["city"], join, peers(by_city, ["city"])),
    ]
