"""Loads the Go library on first use, and again in a forked process."""

import json
import os
import shutil
import tempfile
import threading
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skewless._errors import UsageError, error_of
from skewless._records import parse
from skewless._values import explain

if TYPE_CHECKING:
    from skewless import _bridge as bridge
else:
    try:
        bridge = import_module("skewless._bridge")
    except ModuleNotFoundError:  # `save` works in a checkout where nothing has been built
        bridge = None

__all__ = ["Handle", "bridge", "dumps", "load", "new_engine", "starting"]

_PATH = Path(__file__).with_name("libskewless.so")

starting = threading.RLock()
"""Held while the library, or an object in it, is started anew."""

_loaded_in: int | None = None


def _after_fork() -> None:
    global starting
    starting = threading.RLock()


if hasattr(os, "fork"):
    os.register_at_fork(after_in_child=_after_fork)


def load() -> None:
    global _loaded_in
    if bridge is None:
        raise ImportError('skewless has not been built. Install it with pip, or run "make python" in its checkout.')
    with starting:
        if _loaded_in is None:
            _open(str(_PATH))
        elif _loaded_in != bridge.generation():
            _open_copy()
        _loaded_in = bridge.generation()


def _open(path: str) -> None:
    bridge.load(os.fsencode(path), threading.main_thread().ident or 0, explain, error_of)


def _open_copy() -> None:
    """Starts a second Go runtime, as a fork leaves the first without its threads. Only another file can do that."""
    if not hasattr(os, "memfd_create"):
        with tempfile.TemporaryDirectory() as directory:
            _open(shutil.copy(_PATH, directory))
        return
    # A file in memory needs no directory that is both writable and executable, which containers often lack.
    with open(os.memfd_create(_PATH.name), "wb") as copy, _PATH.open("rb") as original:
        shutil.copyfileobj(original, copy)
        copy.flush()
        # The loader also knows a library by its path, so each generation spells that differently.
        _open(f"/proc/self/fd/{'./' * bridge.generation()}{copy.fileno()}")


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise UsageError(f"a value of the type {type(value).__name__} cannot stand in an option or a pipeline")


dumps = json.JSONEncoder(default=_plain, allow_nan=False).encode


class Handle:
    """An engine or a session of the library, which lives as long as this object."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.generation = bridge.generation()

    def __del__(self) -> None:
        # At exit, the module's names may already be gone.
        if bridge is not None and self.generation == bridge.generation():
            bridge.free(self.number)

    def call(self, method: str, payload: bytes = b"", /, **arguments: Any) -> Any:
        """Returns the reply of one of the core's methods. An argument that is None is left out."""
        return self.call_for_file(method, payload, **arguments)[0]

    def call_for_file(self, method: str, payload: bytes = b"", /, **arguments: Any) -> tuple[Any, bytes]:
        """Also returns the file that the method attaches."""
        _, reply, _, attachments = self._send(method, payload, arguments)
        return parse(reply), b"".join(attachments[:1])

    def call_for_text(self, method: str, /, **arguments: Any) -> bytes:
        """Returns the reply as the core spelled it."""
        return self._send(method, b"", arguments)[1] or b""

    def open_session(self, job: Mapping[str, Any], setup: Mapping[str, Any] | None) -> tuple["Handle", Any]:
        """Sends a request that starts a job, and one that readies its session. It returns the reply to the second."""
        number, reply, _, _ = self._send("open", b"", {"job": job, "setup": setup})
        return Handle(number), parse(reply)

    def _send(self, method: str, payload: bytes, arguments: Mapping[str, Any]) -> "bridge._Answer":
        given = {name: value for name, value in arguments.items() if value is not None}
        return bridge.call(self.number, dumps({"method": method} | given), payload)


def new_engine() -> Handle:
    load()
    return Handle(bridge.new_engine())
