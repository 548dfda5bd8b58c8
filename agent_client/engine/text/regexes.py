"""Runs a pattern in Python's `re` syntax without letting it stall the process.

RE2 runs it, in linear time, whenever it can give the same matches for the text at hand. Otherwise
a looser RE2 pattern finds the places worth trying, and the `regex` package tries them under a
timeout. Both release the GIL. Nothing is compiled, or imported, until a text could match.
"""

import math
import re
import time
from collections.abc import Iterator
from typing import Any

from agent_client import limits
from agent_client.engine.errors import OutOfTime, check_deadline
from agent_client.engine.text import regex_syntax
from agent_client.engine.text.regex_syntax import Dialect, Inexpressible

Span = tuple[int, int]

_RE2_MEMORY = 4 * limits.MIB
# One RE2 search cannot be interrupted, and at worst takes program size x text length steps.
_RE2_STEPS = 200_000_000
# After this many false leads, the filter costs more than it saves.
_FALSE_LEADS = 200


class Regex:
    """Raises `InvalidPattern`. Safe to share between threads: a race only compiles twice."""

    def __init__(self, pattern: str, *, ignore_case: bool = False) -> None:
        self.pattern = pattern
        self.flags = re.IGNORECASE.value if ignore_case else 0
        tree = regex_syntax.parse(pattern, self.flags)
        self._shortest, self._longest = tree.getwidth()
        self.required_text = regex_syntax.required_text(tree)
        self._programs: dict[tuple[Dialect, bool], Any] = {}

    def search(self, text: str, deadline: float = math.inf) -> bool:
        return self._could_match(text) and next(self._matches(text, deadline), None) is not None

    def spans(self, text: str, deadline: float = math.inf) -> list[Span]:
        """Where `re.finditer` would find its non-empty matches."""
        if not self._could_match(text):
            return []
        if not self._shortest:
            found = self._backtrack(text, 0, _bounded(deadline))
            return [(start, end) for start, end in found if end > start]
        return list(self._matches(text, deadline))

    def _could_match(self, text: str) -> bool:
        return len(text) >= self._shortest and self.required_text in text

    def _matches(self, text: str, deadline: float) -> Iterator[Span]:
        deadline = _bounded(deadline)
        dialect = Dialect.RE2_ASCII if text.isascii() else Dialect.RE2_UNICODE
        program = self._program(dialect, deadline, "$" in self.pattern and text.endswith("\n"))
        if program is not None:
            encoded = text.encode("utf-8", "surrogatepass")
            if self._is_interruptible(program, encoded):
                return self._run_linear(program, encoded, len(encoded) == len(text), deadline)
        return self._run_filtered(text, deadline)

    def _run_linear(
        self, program: Any, encoded: bytes, is_ascii: bool, deadline: float
    ) -> Iterator[Span]:
        offset = characters = 0
        while span := self._find(program, encoded, offset, deadline):
            if is_ascii:
                yield span
            else:
                start = characters + _length(encoded[offset : span[0]])
                characters = start + _length(encoded[span[0] : span[1]])
                yield start, characters
            offset = span[1]

    def _run_filtered(self, text: str, deadline: float) -> Iterator[Span]:
        position = 0
        program = self._program(Dialect.RE2_FILTER, deadline)
        # One byte for each character, so offsets carry over.
        projected = text.encode("ascii", "replace")
        if program is not None and self._is_interruptible(program, projected):
            for _ in range(_FALSE_LEADS):
                lead = self._find(program, projected, position, deadline)
                if lead is None:
                    return
                span = self._confirm(text, lead[0], deadline)
                if span:
                    yield span
                position = span[1] if span else lead[0] + 1
                if position > len(text):
                    return
        yield from self._backtrack(text, position, deadline)

    def _confirm(self, text: str, position: int, deadline: float) -> Span | None:
        program = self._program(Dialect.BACKTRACKING, deadline)
        try:
            match = program.match(text, position, concurrent=True, timeout=_time_left(deadline))
        except TimeoutError:
            raise OutOfTime from None
        return match.span() if match else None

    def _backtrack(self, text: str, position: int, deadline: float) -> Iterator[Span]:
        program = self._program(Dialect.BACKTRACKING, deadline)
        timeout = _time_left(deadline)
        try:
            for match in program.finditer(text, position, concurrent=True, timeout=timeout):
                check_deadline(deadline)
                yield match.span()
        except TimeoutError:
            raise OutOfTime from None

    def _is_interruptible(self, program: Any, encoded: bytes) -> bool:
        """Whether the text fits one window, or matches are short enough to be sought in several."""
        window: int = _RE2_STEPS // program.programsize
        return len(encoded) <= window or self._longest * 8 < window

    def _find(self, program: Any, encoded: bytes, offset: int, deadline: float) -> Span | None:
        window = _RE2_STEPS // program.programsize
        while True:
            check_deadline(deadline)
            end = offset + window
            match = program.search(encoded, offset, end)
            span: Span | None = match.span() if match else None
            # A match that starts near the edge of a window may go on in the next one.
            offset = end - self._longest * 4
            if end >= len(encoded) or (span and span[0] < offset):
                return span

    def _program(self, dialect: Dialect, deadline: float, final_newline: bool = False) -> Any:
        key = (dialect, final_newline)
        if key not in self._programs:
            tree = regex_syntax.parse(self.pattern, self.flags)
            try:
                source = regex_syntax.spell(
                    tree, dialect, final_newline=final_newline, deadline=deadline
                )
            except Inexpressible:
                self._programs[key] = None
            else:
                backtracks = dialect is Dialect.BACKTRACKING
                self._programs[key] = (_compile_regex if backtracks else _compile_re2)(source)
        return self._programs[key]


def _compile_re2(source: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    options.max_mem = _RE2_MEMORY
    try:
        return re2.compile(source.encode(), options)
    except re2.error:
        return None  # Too large for RE2: repeats past 1,000, or many Unicode classes.


def _compile_regex(source: str) -> Any:
    import regex

    return regex.compile(source, regex.VERSION0, cache_pattern=False)


def _bounded(deadline: float) -> float:
    """A caller with no deadline, such as a preview on the server, still gets the hook's."""
    return time.monotonic() + limits.HOOK_DEADLINE_SECONDS if deadline == math.inf else deadline


def _time_left(deadline: float) -> float:
    left = deadline - time.monotonic()
    if left <= 0:
        raise OutOfTime
    return left


def _length(encoded: bytes) -> int:
    return len(encoded.decode("utf-8", "surrogatepass"))
