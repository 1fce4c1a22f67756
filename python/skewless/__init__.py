"""skewless: one pipeline file, and the same bits in Python, browsers, edge workers and Go."""

from skewless._export import save

__all__ = ["save"]
