"""The regular expressions that can be written with plain functions of text, as the module has no engine for them.

A pattern is some alternatives, each a row of characters and classes. To search for one, the text is turned into a mask
in which one mark stands for every character of a class.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from itertools import product
from typing import NoReturn

from skewless._trace import texts
from skewless._trace.recording import refuse
from skewless._trace.values import (
    Value,
    all_of,
    any_of,
    binary,
    call,
    constant,
    intern,
    is_missing,
    is_present,
    negation,
    require,
    where,
)

_TOKEN = re.compile(r"\[\^?\]?(?:\\.|[^]\\])*\]|\\.|\(\?:|\(\?P<\w+>|\{\d+(?:,\d*)?\}|.", re.DOTALL)
_ASCII_CLASSES = {r"\d": "0-9", r"\w": "0-9A-Za-z_", r"\s": "\t\n\f\r "}
_CONTROLS = {r"\t": "\t", r"\n": "\n", r"\r": "\r"}
_LITERAL = r"(?:[^\\.^$*+?()[\]{}|]|\\\W)"
_BETWEEN = re.compile(
    rf"(?P<anchor>\^?)(?P<before>{_LITERAL}*)(?P<spaces>\\s\*)?"
    rf"\((?:\.|\[\^(?P<stop>\\\W|[^]\\])\])(?P<least>[*+])(?P<lazy>\??)\)(?P<after>{_LITERAL}*)"
)
"""A group of anything, or of anything but one character, between two plain texts."""
_WORDS = re.compile(r"\\b(?:(\w+)|\((?:\?:)?(\w+(?:\|\w+)*)\))\\b")
"""One of some whole words."""
_ANY = "^\n"
_MARKS = "#~§¤¦¬¶"


@dataclass(frozen=True)
class _Atom:
    text: str
    """A character, a set in the syntax of `replace_chars`, or an anchor."""
    role: str = "character"
    repeats: bool = False
    """It stands for one or more."""
    group: int = 0

    @property
    def characters(self) -> str:
        return self.text if self.role == "set" else re.sub(r"([-^\\])", r"\\\1", self.text)


_Row = tuple[_Atom, ...]


def _plain_text(escaped: str) -> str:
    return re.sub(r"\\(.)", r"\1", escaped)


class Pattern:
    def __init__(self, source: str, *, ascii_classes: bool = False, ignore_case: bool = False) -> None:
        """With `ascii_classes`, it means what it does to Arrow's engine, which pandas 3 uses for most methods."""
        self._source = source
        self._ascii = ascii_classes
        self._ignore_case = ignore_case
        self._tokens = _TOKEN.findall(source)
        self.groups = 0
        self._between = _BETWEEN.fullmatch(source)
        self._rows: list[_Row] = []
        self._words = _WORDS.fullmatch(source)
        if self._words is None and "*?" not in source and "+?" not in source:
            self._rows = self._alternatives(0)
        else:
            self.groups = 1

    def _refuse(self) -> NoReturn:
        instead = "The module has no regular expressions: use split, slices, strip or contains, or a simpler pattern."
        refuse(f"the regular expression {self._source!r} is not understood here", instead)

    def _alternatives(self, group: int) -> list[_Row]:
        finished: list[_Row] = []
        rows: list[_Row] = [()]
        while self._tokens and self._tokens[0] != ")":
            token = self._tokens.pop(0)
            if token == "|":
                finished += rows
                rows = [()]
            else:
                rows = [row + more for row, more in product(rows, self._repeated(self._piece(token, group)))]
            if len(rows) > 64:
                self._refuse()
        return finished + rows

    def _piece(self, token: str, group: int) -> list[_Row]:
        if token[0] == "(":
            if token != "(?:":
                self.groups += 1
                group = self.groups
            rows = self._alternatives(group)
            self._tokens.pop(0)
            return rows
        return [(replace(self._atom(token), group=group),)]

    def _atom(self, token: str) -> _Atom:
        if token in ("^", "$"):
            return _Atom(token, "anchor")
        if token == ".":
            return _Atom(_ANY, "set")
        if token in (r"\D", r"\W", r"\S"):
            return _Atom("^" + self._set(token.lower()), "set")
        if token in _ASCII_CLASSES or len(token) > 1 and token[0] == "[":
            characters = self._set(token[1:-1] if token[0] == "[" else token)
            if self._ignore_case and re.search(r"(?<!\\)[^\W\d]", characters):
                self._refuse()
            return _Atom(characters, "set")
        if token in "*+?" or len(token) > 1 and token not in _CONTROLS and token[1].isalnum():
            self._refuse()
        character = _CONTROLS.get(token, token[-1])
        return _Atom(character.lower() if self._ignore_case else character)

    def _set(self, characters: str) -> str:
        def translate(escape: re.Match[str]) -> str:
            if escape[0] in _ASCII_CLASSES:
                return _ASCII_CLASSES[escape[0]] if self._ascii else escape[0]
            return (
                self._refuse()
                if escape[0][1].isalnum() and escape[0] not in _CONTROLS
                else _CONTROLS.get(escape[0], escape[0])
            )

        return re.sub(r"\\.|\[:", translate, characters)

    def _repeated(self, rows: list[_Row]) -> list[_Row]:
        """Applies the quantifier that follows, if any. The longer alternatives come first."""
        token = self._tokens[0] if self._tokens else ""
        bounds = {"?": "0,1", "*": "0,", "+": "1,"}.get(token, token[1:-1] if token[:1] == "{" else "")
        if not bounds:
            return rows
        self._tokens.pop(0)
        least, _, most = bounds.partition(",") if "," in bounds else (bounds, "", bounds)
        if most:
            counts = range(int(most), int(least) - 1, -1)
            return [row * n for n in counts for row in rows] if len(rows) == 1 or most == "1" else self._refuse()
        if len(rows) > 1 or len(rows[0]) != 1 or int(least) > 1:
            self._refuse()
        return [(replace(rows[0][0], repeats=True),)] + [()] * (least == "0")

    def _mask(self, value: Value, row: _Row) -> tuple[Value, str]:
        """Returns the mask, which is as long as the text, and what the row looks like in it."""
        sets = list(dict.fromkeys(atom.characters for atom in row if atom.role == "set"))
        if not sets:
            return value, "".join(atom.text for atom in row)
        every = list(dict.fromkeys(atom.characters for atom in row))
        if any(characters[0] == "^" for characters in sets):
            self._refuse()
        probes = {*map(chr, range(0x250)), *"".join(every), "٣"}
        if any(sum(texts.set_has(characters, probe) for characters in every) > 1 for probe in probes):
            self._refuse()
        other, *marks = [mark for mark in _MARKS if not any(texts.set_has(characters, mark) for characters in every)]
        if len(marks) < len(sets):
            self._refuse()
        union = "".join(re.sub(r"^-|(?<!\\)-$", r"\\-", characters) for characters in every)
        mask = call("text", "replace_chars", value, "^" + union, other)
        for characters, mark in zip(sets, marks, strict=False):
            mask = call("text", "replace_chars", mask, characters, mark)
        return mask, "".join(marks[sets.index(a.characters)] if a.role == "set" else a.text for a in row)

    def _collapsed(self, mask: Value, look: str, row: _Row) -> Value:
        """Makes each run of a repeated class one mark. That class may not also occur singly."""
        for mark in dict.fromkeys(mark for mark, atom in zip(look, row, strict=True) if atom.repeats):
            if mark * 2 in look or any(m == mark and not atom.repeats for m, atom in zip(look, row, strict=True)):
                self._refuse()
            mask = texts.replace_runs(mask, _Atom(mark).characters, mark)
        return mask

    def search(self, value: Value, *, at_start: bool = False, at_end: bool = False) -> Value:
        value = call("text", "lower", value) if self._ignore_case else value
        if self._between is not None and not at_start and not at_end and not self._ignore_case:
            return where(is_missing(value), None, is_present(self._extract_between(value, self._between)))
        if self._words is not None and not at_start and not at_end:
            words = self._words[1] or self._words[2]
            spaced = call("text", "concat", " ", call("text", "replace_chars", value, self._set(r"^\w"), " "), " ")
            listed = (words.lower() if self._ignore_case else words).split("|")
            return any_of(call("bool", "contains", spaced, f" {word} ") for word in listed)
        if not self._rows:
            self._refuse()
        # A match with something optional at a loose end implies one without it.
        needed = [
            row
            for row in self._rows
            if not (row and (not at_start and row[1:] in self._rows or not at_end and row[:-1] in self._rows))
        ]
        return any_of(self._search_row(value, row, at_start, at_end) for row in needed)

    def _search_row(self, value: Value, row: _Row, at_start: bool, at_end: bool) -> Value:
        starts, row, ends = self._unanchored(row)
        if ends and not at_end and not self._ascii:  # To Python, $ also matches before a last line feed.
            shorter = texts.METHODS["removesuffix"](value, "\n")
            return any_of(self._search_row(s, row, starts or at_start, True) for s in (value, shorter))
        starts, ends = starts or at_start, ends or at_end
        if row and not starts:
            row = (replace(row[0], repeats=False), *row[1:])
        if row and not ends:
            row = (*row[:-1], replace(row[-1], repeats=False))
        if len(row) == 1 and row[0].role == "set" and not starts and not ends:
            return binary("bool", call("text", "replace_chars", value, row[0].text, ""), "!=", value)
        if not starts and not ends and any(atom.text == _ANY for atom in row):
            return self._search_with_dots(value, row)
        mask, look = self._mask(value, row)
        mask = self._collapsed(mask, look, row)
        if starts and ends:
            return binary("bool", mask, "==", look)
        return call("bool", "starts_with" if starts else "ends_with" if ends else "contains", mask, look)

    def _search_with_dots(self, value: Value, row: _Row) -> Value:
        """Searches for plain text in which a dot stands for any character, as it does by accident in "Mr."."""
        if any(atom.repeats or atom.role == "set" and atom.text != _ANY for atom in row):
            self._refuse()
        spelled = "".join("\n" if atom.role == "set" else atom.text for atom in row)
        pieces = sorted(re.finditer(".+", spelled), key=lambda piece: -len(piece[0]))
        if not pieces:
            self._refuse()
        require(negation(call("bool", "contains", value, "\n")), "a regular expression meets a line break")
        longest = pieces[0]
        inner = texts.item(value, slice(longest.start(), longest.end() - len(spelled) or None))
        at = call("int", "find", inner, longest[0])
        fits = [binary("bool", at, ">=", 0)]
        for piece in pieces[1:]:
            rest = texts.item(value, slice(binary("int", at, "+", piece.start()), None))
            fits.append(call("bool", "starts_with", rest, piece[0]))
        found = any_of([all_of(fits), call("bool", "contains", value, spelled.replace("\n", "."))])
        if len(pieces) > 1:  # Only the first place of the longest piece is tried.
            later = call("bool", "contains", texts.item(inner, slice(binary("int", at, "+", 1), None)), longest[0])
            lacks = [negation(call("bool", "contains", value, piece[0])) for piece in pieces[1:]]
            require(any_of([found, negation(later), *lacks]), "a regular expression may match in several places")
        return found

    def _unanchored(self, row: _Row) -> tuple[bool, _Row, bool]:
        starts = bool(row) and (row[0].role, row[0].text) == ("anchor", "^")
        ends = bool(row) and (row[-1].role, row[-1].text) == ("anchor", "$")
        row = row[starts : len(row) - ends]
        return self._refuse() if any(atom.role == "anchor" for atom in row) else (starts, row, ends)

    def _one_class(self) -> _Atom | None:
        """Returns the pattern as one character or class, which may repeat, if that is all that it is."""
        if not self._rows or any(len(row) != 1 or row[0].role == "anchor" for row in self._rows):
            return None
        atoms = [row[0] for row in self._rows]
        if len(atoms) == 1:
            return atoms[0]
        if any(atom.repeats or atom.role == "set" for atom in atoms):
            return None
        return _Atom("".join(atom.characters for atom in atoms), "set")

    def literal(self) -> str:
        row = self._rows[0] if self._rows else ()
        if len(self._rows) > 1 or not row or any(atom.role != "character" or atom.repeats for atom in row):
            self._refuse()
        return "".join(atom.text for atom in row)

    def substitute(self, value: Value, new: str) -> Value:
        if self._ignore_case or not isinstance(new, str) or "\\" in new:
            self._refuse()
        atom = self._one_class()
        span = _BETWEEN.fullmatch(re.sub(r"(?<!\\)\.\*", "(.*)", self._source, count=1))
        if span is not None and not self.groups and span["before"] and not span["anchor"] and not span["spaces"]:
            return self._substitute_span(value, span, new)
        if atom is None:
            return call("text", "replace", value, self.literal(), new)
        if atom.repeats:
            return texts.replace_runs(value, atom.characters, new)
        return call("text", "replace_chars", value, atom.characters, new)

    def _substitute_span(self, value: Value, span: re.Match[str], new: str) -> Value:
        """Replaces all from the first of one plain text to the last of another, which can match only once."""
        before, after = (_plain_text(span[name]) for name in ("before", "after"))
        inside = self._extract_between(value, span)
        start = call("int", "find", value, before)
        end = binary("int", binary("int", start, "+", texts.length(inside)), "+", len(before + after))
        changed = call("text", "concat", texts.item(value, slice(0, start)), new, texts.item(value, slice(end, None)))
        return where(is_missing(inside), value, changed)

    def find_all(self, value: Value) -> Value:
        return intern(Value("matches", "expression", "", (self.count(value),), value.present))

    def count(self, value: Value) -> Value:
        value = call("text", "lower", value) if self._ignore_case else value
        atom = self._one_class()
        if atom is None or atom.role == "character" and not atom.repeats:
            return call("int", "occurrences", value, self.literal())
        marked = texts.replace_runs(value, atom.characters, "#") if atom.repeats else value
        return binary("int", texts.length(marked), "-", texts.length(self.substitute(value, "")))

    def extract(self, value: Value, group: int) -> Value:
        """Gives a group of the first match, or with 0 all of it. It is missing if there is no match."""
        if self._ignore_case:
            self._refuse()
        if self._between is not None and group == 1:
            return self._extract_between(value, self._between)
        if len(self._rows) != 1:
            return self._extract_literals(value, group)
        starts, row, ends = self._unanchored(self._rows[0])
        places = [place for place, atom in enumerate(row) if group in (0, atom.group)]
        if not places or ends and not starts and any(atom.repeats for atom in row):
            self._refuse()
        first, last = places[0], places[-1]
        if any(atom.repeats for atom in row[:first]) or any(atom.repeats for atom in row[first:last]):
            self._refuse()
        matches = self.search(value)
        if ends and not self._ascii:
            value = texts.METHODS["removesuffix"](value, "\n")
        if row[last].repeats and last + 1 < len(row) and not starts:
            return where(matches, self._run_before(value, row, first, last), None)
        if any(atom.repeats for atom in row[last + 1 : -1]) and not starts:
            self._refuse()
        mask, look = self._mask(value, row)
        if starts:
            at = constant(0)
        else:
            at = binary("int", texts.length(value), "-", len(row)) if ends else call("int", "find", mask, look)
        end = binary("int", at, "+", last + 1)
        if row[last].repeats:
            after = call("text", "trim_start", texts.item(mask, slice(end, None)), look[last])
            end = binary("int", texts.length(value), "-", texts.length(after))
        return where(matches, texts.item(value, slice(binary("int", at, "+", first) if first else at, end)), None)

    def _extract_between(self, value: Value, parts: re.Match[str]) -> Value:
        before, stop, after = (_plain_text(parts[name] or "") for name in ("before", "stop", "after"))
        if (
            stop
            and after not in ("", stop)
            or parts["lazy"]
            and not after
            or parts["spaces"]
            and (stop or after)[:1].isspace()
        ):
            self._refuse()
        if not stop:
            require(negation(call("bool", "contains", value, "\n")), "a regular expression meets a line break")
        found = call("bool", "starts_with" if parts["anchor"] else "contains", value, before)
        rest = texts.item(value, slice(binary("int", call("int", "find", value, before), "+", len(before)), None))
        if parts["spaces"]:
            rest = call("text", "trim_start", rest, *[_ASCII_CLASSES[r"\s"]] * self._ascii)
        end = stop or after
        group = rest
        if end:
            pieces = texts.split(rest, end, 1, from_end=not stop and not parts["lazy"])
            group = texts.item(pieces, 0)
        found = all_of([found, call("bool", "contains", rest, after)])
        if parts["least"] == "+":  # The engine would then look further on.
            is_empty = all_of([found, binary("bool", group, "==", ""), binary("bool", rest, "!=", "")])
            require(negation(is_empty), "a regular expression first meets an empty group")
            found = all_of([found, binary("bool", group, "!=", "")])
        return where(found, group, None)

    def _run_before(self, value: Value, row: _Row, first: int, last: int) -> Value:
        """Finds a run by counting how often the character that follows it has occurred before."""
        follower = row[last + 1]
        if first != last or follower.role != "character" or follower.repeats:
            self._refuse()
        mask, look = self._mask(value, row)
        short = self._collapsed(mask, look, row)
        before = texts.item(short, slice(0, binary("int", call("int", "find", short, look), "+", last)))
        count = call("int", "occurrences", before, follower.text)
        piece, its_mask = (call("text", "split_part", s, follower.text, count, total=False) for s in (value, mask))
        return texts.item(piece, slice(texts.length(call("text", "trim_end", its_mask, look[last])), None))

    def _extract_literals(self, value: Value, group: int) -> Value:
        """Of alternatives that are plain text, the one that is found first wins."""
        result = constant(None) if self._rows else self._refuse()
        earliest = texts.length(value)
        for row in reversed(self._rows):
            if not row or any(atom.role != "character" or atom.repeats for atom in row):
                self._refuse()
            at = call("int", "find", value, "".join(atom.text for atom in row))
            wins = binary("bool", binary("bool", at, ">=", 0), "and", binary("bool", at, "<=", earliest))
            captured = [atom.text for atom in row if group in (0, atom.group)]
            result = where(wins, "".join(captured) if captured else None, result)
            earliest = where(wins, at, earliest)
        return result
