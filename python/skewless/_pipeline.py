"""A loaded pipeline."""

from __future__ import annotations

import json
import os
from collections.abc import Hashable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from skewless import _html, _into, _library
from skewless._batches import open_envelope, prepare
from skewless._errors import SkewlessError
from skewless._export.files import write_atomically
from skewless._features import Features, Layout
from skewless._files import read_json
from skewless._frames import frame_like
from skewless._library import bridge
from skewless._options import Options, arguments_of, limits_of
from skewless._preview import Preview
from skewless._records import Record, Report, parse
from skewless._session import Session

if TYPE_CHECKING:
    from typing_extensions import Unpack

Spec: TypeAlias = "Pipeline | str | bytes | os.PathLike[str] | Mapping[str, Any]"

MOST_FORMS = 16
"""How many combinations of options and columns a pipeline keeps sessions for."""


def load(
    source: Spec, *, directory: str | os.PathLike[str] | None = None, limits: Mapping[str, int] | None = None
) -> Pipeline:
    """Reads a pipeline from a path, from JSON text or from a dict.

    The files that it names, such as the table of a `join`, must lie in the directory. That is by default the path's.
    """
    if isinstance(source, Pipeline):
        return Pipeline(source._text, limits or source._limits)
    text, path = read_json(source)
    try:
        return Pipeline(embedded(text, directory or path and path.parent, limits), limits)
    except SkewlessError as error:
        if path is not None:
            error.args = (f"{path}: {error}",)
        raise


def embedded(text: bytes, directory: str | os.PathLike[str] | None, limits: Mapping[str, int] | None) -> bytes:
    """Returns a pipeline with the rules of its time zones, and the tables that it names in the directory."""
    within = None if directory is None else os.fspath(directory)
    return _library.new_engine().call_for_file("embed", text, dir=within, limits=limits_of(limits))[1]


class _Loaded:
    """A pipeline in this process's library."""

    def __init__(self, text: bytes, limits: Mapping[str, int] | None) -> None:
        self.engine = _library.new_engine()
        self.generation = self.engine.generation
        self.handle = self.engine.call("load", text, limits=limits_of(limits)).pipeline
        # A thread takes a session out of its list for as long as it uses it, so no lock is needed.
        self.idle: dict[Hashable, list[Session]] = {}


class Pipeline:
    """A pipeline, fitted or not. It never changes, and may be shared by threads, pickled and used after a fork."""

    notes: Sequence[Record] = ()
    """What `infer`, `fit` or `convert` had to say. Each has a `message`."""

    def __init__(self, text: bytes, limits: Mapping[str, int] | None = None) -> None:
        self._text = text
        self._limits = limits
        self._loaded = _Loaded(text, limits)
        self._inputs: list[Record] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_loaded": None, "_inputs": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._loaded = _Loaded(self._text, self._limits)

    @property
    def text(self) -> str:
        """The pipeline file."""
        return self._text.decode()

    @property
    def spec(self) -> dict[str, Any]:
        """A copy of the file as a dict, to edit and then to give to `load` or `fit`."""
        return dict(json.loads(self._text))

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(Path(path), self._text)

    def transform(self, batch: Any, **options: Unpack[Options]) -> Features:
        """Computes the outputs of a batch. An invalid row raises an InvalidError, unless `on_invalid` is "skip"."""
        if not options:
            layout, rows, _, buffers = self._run("transform", batch, options)
            return layout.features(rows, buffers)
        into = options.pop("into", None)
        lent = None if into is None else _into.lend(into)
        layout, rows, reply, buffers = self._run("transform", batch, options, lent)
        if into and lent:
            buffers = _into.fill(into, lent, layout, buffers)
        kept = np.frombuffer(buffers[layout.marks], np.int32) if options.get("on_invalid") == "skip" else None
        features = layout.features(rows if kept is None else len(kept), buffers)
        features.kept = kept
        features.report = None if reply is None else Report(parse(reply))
        return features

    def transform_frame(self, batch: Any, **options: Unpack[Options]) -> Any:
        """Returns the outputs as a data frame of the batch's kind, with its index and a column for each slot."""
        features = self.transform(batch, **options)
        outputs = self.describe(list(features)).outputs
        return frame_like(batch, features, {output.name: output.get("slots") for output in outputs})

    def validate(self, batch: Any, **options: Unpack[Options]) -> Report:
        """Checks a batch against every rule. Broken rules are in the report, and are not raised."""
        layout, rows, reply, buffers = self._run("validate", batch, options)
        report = Report(parse(reply) or {"ok": True, "rows": rows, "invalidRows": 0, "violations": []})
        report.valid = np.frombuffer(buffers[layout.marks], np.bool_)
        return report

    def describe(self, outputs: Sequence[str] | None = None) -> Record:
        """Returns the inputs, features and outputs, each slot's name, and the fingerprint."""
        return self._call("describe", outputs=outputs)

    def explain(self, **options: Unpack[Options]) -> Record:
        """Returns what a transform with those options would do with each input and feature."""
        return self._call("explain", **arguments_of(options))

    def verify(self) -> Record:
        """Transforms the sample that the pipeline carries. It raises if a cell differs from what its source gave."""
        return self._call("verify")

    def preview(self, batch: Any, *, open_browser: bool = True) -> Preview:
        """Serves the preview page for this pipeline and a batch, to this machine alone."""
        preview = Preview(self.text, batch)
        if open_browser:
            import_module("webbrowser").open(preview.url)
        return preview

    def _call(self, method: str, **arguments: Any) -> Record:
        loaded = self._in_this_process()
        reply: Record = loaded.engine.call(method, pipeline=loaded.handle, **arguments)
        return reply

    def _in_this_process(self) -> _Loaded:
        if self._loaded.generation != bridge.generation():
            self._loaded = _Loaded(self._text, self._limits)
        return self._loaded

    def _run(
        self, method: str, batch: Any, options: Options, into: list[tuple[str, Any]] | None = None
    ) -> tuple[Layout, int, bytes | None, tuple[Any, ...]]:
        loaded = self._in_this_process()
        arguments: dict[str, Any] = {}
        job = method
        context = None
        if options:
            arguments = arguments_of(options)
            job += _library.dumps(arguments)
            if (row := options.get("context")) is not None:
                context = list(row.values())
            if (envelope := options.get("envelope")) is not None:
                batch = open_envelope(batch, envelope)
        prepared = prepare(batch, self._serving_inputs)
        form = job if isinstance(prepared, list) else (job, prepared.key)
        try:
            idle = loaded.idle[form]
            session = idle.pop()
        except LookupError:
            session = Session(loaded.engine, method, arguments | {"pipeline": loaded.handle}, prepared)
            if len(loaded.idle) >= MOST_FORMS:
                loaded.idle.clear()
            idle = loaded.idle.setdefault(form, [])
        try:
            rows, reply, buffers = session.run(prepared, context, into)
            layout = session.layout
        except SkewlessError:
            # After any other exception, such as Ctrl-C, the session may have missed a new layout, and is dropped.
            idle.append(session)
            raise
        idle.append(session)
        return layout, rows, reply, buffers

    def _serving_inputs(self) -> list[Record]:
        if self._inputs is None:
            self._inputs = [given for given in self.describe().inputs if not given.training]
        return self._inputs

    def __repr__(self) -> str:
        return f"<skewless.Pipeline: {self._headline(self.describe())}>"

    def _headline(self, description: Record) -> str:
        outputs = ", ".join(f"{output.name} {_type_of(output)}" for output in description.outputs)
        return f"{len(description.inputs)} inputs, {len(description.features)} features; gives {outputs}"

    def _repr_html_(self) -> str:
        description = self.describe()
        inputs = [[node.name, _type_of(node), "yes" if node.required else ""] for node in description.inputs]
        features = [[node.name, _type_of(node), node.op, ", ".join(node.inputs)] for node in description.features]
        return _html.section(
            f"Pipeline {description.fingerprint}: {self._headline(description)}",
            _html.table(["Input", "Type", "Required"], inputs),
            _html.table(["Feature", "Type", "Op", "From"], features),
            _html.table(["Note on", ""], [[note.get("name", ""), note.message] for note in self.notes]),
        )


def _type_of(node: Record) -> str:
    if "type" not in node:
        return "(not fitted)"
    if node.list:
        return f"{node.type}[]"
    return str(node.type) if node.width == 1 else f"{node.type}[{node.width}]"
