"""Writes values.txt.gz: each line is a function, two arguments and the nearest float to its value, by mpmath."""

import gzip
import math
import random
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mpmath as mp

mp.mp.prec = 1300
rng = random.Random(1)
COUNT = int(sys.argv[1]) if len(sys.argv) > 1 else 120


def spread(low: float, high: float) -> float:
    """A number of either sign whose binary exponent is between low and high."""
    return rng.choice([-1, 1]) * math.pow(2, rng.uniform(low, high))


def angle() -> tuple[float, float]:
    hardest = 6381956970095103 * 2.0**797
    return rng.choice([spread(-30, 4), spread(0, 20), spread(20, 1023), rng.randint(1, 99) * math.pi / 2, hardest]), 0


def exponent() -> tuple[float, float]:
    return rng.choice([spread(-60, 2), spread(-2, 6), rng.uniform(-745, 709)]), 0


def positive() -> tuple[float, float]:
    return abs(rng.choice([spread(-1074, 1023), spread(-3, 3), 1 + spread(-52, -1)])), 0


def power() -> tuple[float, float]:
    x = positive()[0]
    return x, exponent()[0] / math.log(x)


def ratio() -> tuple[float, float]:
    return rng.choice([rng.uniform(-1, 1), spread(-40, 0), 1 - abs(spread(-52, 0))]), 0


def quantile(p: Any) -> Any:
    with mp.workprec(120):
        tail = min(p, 1 - p)
        x = mp.findroot(lambda x: mp.log(mp.ncdf(x) / tail), -mp.sqrt(-2 * mp.log(tail)))
        return x if p < 0.5 else -x


FUNCTIONS: dict[str, tuple[Callable[..., Any], Callable[[], tuple[float, float]]]] = {
    "Exp": (mp.exp, exponent),
    "Expm1": (mp.expm1, exponent),
    "Tanh": (mp.tanh, exponent),
    "Log": (mp.log, positive),
    "Log1p": (mp.log1p, lambda: rng.choice([ratio, positive])()),
    "Log2": (lambda x: mp.log(x, 2), positive),
    "Log10": (mp.log10, positive),
    "Cbrt": (mp.cbrt, positive),
    "Pow": (mp.power, power),
    "Sin": (mp.sin, angle),
    "Cos": (mp.cos, angle),
    "Tan": (mp.tan, angle),
    "SinTurns": (lambda x: mp.sinpi(2 * x), lambda: (spread(-10, 10), 0)),
    "Asin": (mp.asin, ratio),
    "Acos": (mp.acos, ratio),
    "Atan2": (mp.atan2, lambda: (spread(-5, 5), spread(-5, 5))),
    "NormalQuantile": (quantile, lambda: (abs(rng.choice([ratio()[0], spread(-1000, -1)])), 0)),
}

lines = []
for name, (function, draw) in FUNCTIONS.items():
    for _ in range(COUNT):
        x, y = draw()
        value = function(mp.mpf(x), mp.mpf(y)) if y else function(mp.mpf(x))
        lines.append(f"{name} {x!r} {y!r} {float(mp.nstr(value, 40))!r}\n")
Path(__file__).with_name("values.txt.gz").write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
