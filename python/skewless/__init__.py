"""skewless: one pipeline file, and the same bits in Python, browsers, edge workers and Go."""

from skewless._save import save

__all__ = ["save"]
