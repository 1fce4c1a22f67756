"""Batches that are a file's contents, which the core decodes."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

from skewless._errors import UsageError
from skewless._files import as_utf8
from skewless._library import dumps
from skewless._records import camel_case

Contents: TypeAlias = str | bytes | os.PathLike[str]


class Text:
    """A file's contents, and the options that the core reads them with."""

    def __init__(self, contents: bytes, options: dict[str, Any]) -> None:
        self.contents = contents
        self.options = options
        self.key = dumps(options)


def csv(contents: Contents, **options: Any) -> Text:
    """Makes a batch of a CSV file, given as a Path or as its contents. The options are those of the command line."""
    return Text(_utf8(contents), {camel_case(name): value for name, value in options.items()} | {"format": "csv"})


def jsonl(contents: Contents) -> Text:
    """Makes a batch of JSON Lines, of an array of objects or of one object, given as a Path or as its contents."""
    return Text(_utf8(contents), {"format": "jsonl"})


def examples(messages: Iterable[bytes]) -> Text:
    """Makes a batch of serialized tf.Example messages."""
    framed = b"".join(len(message).to_bytes(4, "little") + message for message in messages)
    return Text(framed, {"format": "examples"})


def _utf8(contents: Contents) -> bytes:
    if isinstance(contents, str):
        if "\n" not in contents and os.path.isfile(contents):
            raise UsageError(f"{contents!r} is the name of a file, and not its contents. Give it as a pathlib.Path.")
        return contents.encode(errors="replace")
    return as_utf8(Path(contents).read_bytes() if isinstance(contents, os.PathLike) else bytes(memoryview(contents)))
