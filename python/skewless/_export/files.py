"""Writes files so that a reader never sees half of one."""

import tempfile
from pathlib import Path


def write_atomically(target: Path, contents: bytes) -> None:
    """Replaces the target with a file of those contents."""
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.write_bytes(contents)
        draft.replace(target)
