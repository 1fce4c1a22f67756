"""The C extension in ../bridge. Its calls release the global interpreter lock."""

from collections.abc import Callable
from typing import Any, TypeAlias

class Arrow:
    """The arrays of one table or column."""

    def __len__(self) -> int: ...
    def names(self) -> bytes | None:
        """Returns each field's name, followed by a zero byte; or None if the arrays are not structs."""

    def formats(self) -> bytes | None:
        """Returns each field's format in the same way."""

# A number (the rows of a batch, or a new session's handle), the reply, the layout if it is new, and the buffers.
_Answer: TypeAlias = tuple[int, bytes | None, bytes | None, tuple[Any, ...]]
# A list of rows; text; or a number of rows, a table, and the columns, of which an int is a field of that table.
_Data: TypeAlias = list[Any] | bytes | tuple[int, Arrow | None, list[Any]]

def generation() -> int:
    """Counts the forks that led to this process. An object that an earlier generation's library made is gone."""

def load(
    path: bytes, main_thread: int, explain: Callable[[Any], tuple[int | None, Any]], error_of: Callable[[bytes], Any], /
) -> None: ...
def main(arguments: bytes, /) -> int: ...
def new_engine() -> int: ...
def free(handle: int, /) -> None: ...
def call(engine: int, request: str, payload: bytes, /) -> _Answer: ...
def run(session: int, data: _Data, context: list[Any] | None, into: list[tuple[str, Any]] | None, /) -> _Answer:
    """Into has outputs' names and writable bytes. A buffer that was written there is answered by its size."""

def from_stream(capsule: object, /) -> Arrow: ...
def from_array(schema_capsule: object, array_capsule: object, /) -> Arrow: ...
def from_buffers(format: str, rows: int, validity: object, values: object, /) -> Arrow: ...
