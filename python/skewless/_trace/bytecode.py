"""What the user's code is about to do with a cell, where Python gives the cell itself no say.

These functions only decide whether a use is understood. If a new Python spells it otherwise, the use is refused.
"""

from __future__ import annotations

import dis
import functools
import itertools
from types import CodeType, FrameType
from typing import Any

from skewless._trace.recording import not_understood, refuse, users_frame
from skewless._trace.standin import nested

_TABLE_LITERALS = {"BUILD_MAP", "BUILD_CONST_KEY_MAP", "BUILD_SET"}


@functools.lru_cache(maxsize=1024)
def _instructions(code: CodeType) -> list[dis.Instruction]:
    return list(dis.get_instructions(code))


def _from_here() -> list[dis.Instruction]:
    """Lists the instruction of the user's code that is running, and those after it."""
    frame = users_frame()
    if frame is None:
        return []
    instructions = _instructions(frame.f_code)
    running = max(place for place, instruction in enumerate(instructions) if instruction.offset <= frame.f_lasti)
    return instructions[running:]


def unpacking_count() -> int | None:
    """Returns the number of targets if the code is unpacking, as in `a, b = text.split(",")`."""
    following = _from_here()
    return following[0].argval if following and following[0].opname == "UNPACK_SEQUENCE" else None


def keeps_text_whole() -> bool:
    """Reports whether the f-string that is being made is only passed on, and neither compared nor taken apart."""
    following = _from_here()
    names = [instruction.opname for instruction in following]
    if not names or not names[0].startswith("FORMAT_"):
        return False
    is_one_piece = "BUILD_STRING" not in names or names[1].startswith(("RETURN", "STORE", "LIST_APPEND"))
    end = 0 if is_one_piece else names.index("BUILD_STRING")
    if not names[end + 1].startswith("STORE_"):
        return not _looks_inside(names[end + 1 :])
    variable = _variables_of(following[end + 1])[0]
    loads = [at for at, use in enumerate(following) if "LOAD_" in use.opname and variable in _variables_of(use)]
    return not any(_looks_inside(names[at + 1 :]) for at in loads)


def _looks_inside(next_names: list[str]) -> bool:
    first = next((name for name in next_names if name not in ("LOAD_CONST", "LOAD_SMALL_INT")), "")
    if first in ("LOAD_ATTR", "LOAD_METHOD", "GET_ITER", "COMPARE_OP", "BINARY_OP"):
        return True
    has_constant = next_names[:1] != [first]
    return has_constant and first.startswith(("CONTAINS", "BINARY_S", "BUILD_SLICE"))


def _variables_of(instruction: dis.Instruction) -> tuple[Any, ...]:
    """Since Python 3.13, one instruction may store or load two variables."""
    is_pair = isinstance(instruction.argval, tuple) and len(instruction.argval) == 2
    return instruction.argval if is_pair else (instruction.argval,)


def keys_in_sight(frame: FrameType) -> list[Any]:
    """Lists what may be a key of a dict or a set that the user's function spells out, or holds in a variable."""
    if frame is not users_frame():
        not_understood("looking a cell up in this table")
    code = frame.f_code
    named = [x for x in frame.f_locals.values() if isinstance(x, (dict, set, frozenset))]
    named += [x for table in named if isinstance(table, dict) for x in table.values() if isinstance(x, dict)]
    sets = [x for x in code.co_consts if isinstance(x, frozenset)]
    operations = {instruction.opname for instruction in _instructions(code)}
    spells_table = bool(sets or operations & _TABLE_LITERALS)
    computes_table = bool({"dict", "set", "to_dict"} & set(code.co_names) or operations & {"MAP_ADD", "SET_ADD"})
    if not named and (computes_table or not spells_table):
        refuse("a cell is looked up in a table that cannot be seen", "Assign the table to a variable first.")
    return list(nested([code.co_consts, *map(list, sets + named)]))


def text_makers(code: CodeType) -> set[Any]:
    """Returns the constants that the code joins or formats with."""
    followed = [
        load.argval
        for load, following in itertools.pairwise(_instructions(code))
        if load.opname == "LOAD_CONST" != following.opname and following.argval in ("join", "format")
    ]
    return {*followed, *(x for x in code.co_consts if isinstance(x, str) and "%s" in x)}
