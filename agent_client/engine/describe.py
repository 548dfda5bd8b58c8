"""Fills in the texts of a decision. Nothing from a call reaches one except through here."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from agent_client.engine.call import Call
from agent_client.engine.decision import Effect
from agent_client.engine.dlp.redaction import SEARCHED_CHARS, Redactor
from agent_client.engine.dlp.spans import Cover
from agent_client.engine.rules.operation import Request
from agent_client.engine.shell.model import Command
from agent_client.engine.verdict import Verdict

_NAME_CHARS = 200
_KEY_CHARS = 64
MOST_KEYS = 50
_OFFENDING_CHARS = 500
CONTENTS = "[contents]"
_HEREDOC = re.compile(r"""(?<!<)<<(?!<)-?[ \t]*+((?:'[^'\n]*+'|"[^"\n]*+"|[^\s;&|<>()'"])++)""")
_PRINTERS = ("echo", "printf")
_PRINTED_WORDS = re.compile(
    r"""(?s)\S++ ++((?:'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.|[^\s<>'"]|\s++(?![\d&]?[<>]))++)"""
)
_PATCH = re.compile(r"(?s)\*\*\* Begin Patch.*?(?P<end>\n\*\*\* End Patch|\Z)")


def describe_names(call: Call, tool: str, redact: Redactor) -> dict[str, Any]:
    keys = (redact(str(key), _KEY_CHARS) for key in islice(call.arguments, MOST_KEYS))
    return {"tool": redact(tool, _NAME_CHARS), "args_keys": tuple(sorted(keys))}


def describe(
    call: Call, request: Request, verdict: Verdict, redact: Redactor, *, keys_only: bool
) -> dict[str, Any]:
    tool, method = verdict.action or request.operations[0].actions[0]
    texts = describe_names(call, tool, redact)
    texts["reason"] = redact.authored(verdict.reason)
    texts["alternative"] = redact.authored(verdict.alternative)
    texts["method"] = redact.fragment(method, _NAME_CHARS)
    if keys_only:
        return texts
    line, offending = request.subject, verdict.offending
    contents = list(_contents(request))
    texts["subject"] = redact(line, hidden=contents)
    if verdict.effect is Effect.ALLOW or not offending or offending == line.strip():
        return texts
    start = line.find(offending)
    if start >= 0:
        # Cut the command from the line with the line's own ranges hidden, as they may straddle it.
        ranges = contents + redact.covers(line)
        end = start + len(offending)
        inside = [
            (max(low, start) - start, min(high, end) - start, replacement)
            for low, high, replacement in ranges
            if low < end and high > start
        ]
        texts["offending"] = redact(offending, _OFFENDING_CHARS, inside)
    elif not contents and not redact.values:
        texts["offending"] = redact(offending, _OFFENDING_CHARS)
    return texts


def _contents(request: Request) -> Iterator[Cover]:
    """The parts of a shell line that are a file's contents, a heredoc's body or a patch."""
    if request.analysis is None:
        return
    line = request.subject
    yield from ((start, end, CONTENTS) for start, end in request.analysis.content_spans)
    if "*** Begin Patch" in line:
        yield from ((*patch.span(), CONTENTS) for patch in _PATCH.finditer(line) if patch["end"])
    yield from _printed_into_files(line[:SEARCHED_CHARS], request.analysis.commands)
    # Only real heredocs count, or a quoted `<<x` would hide the commands after it from the log.
    delimiters = {
        _unquote(redirect.target)
        for command in request.analysis.commands
        for redirect in command.redirects
        if redirect.operator in ("<<", "<<-")
    }
    if delimiters:
        yield from _heredoc_bodies(line, delimiters)


def _printed_into_files(line: str, commands: Sequence[Command]) -> Iterator[Cover]:
    """The words of `echo words > file` and of `echo words | tee file`."""
    position = 0
    for writer in commands:
        source = writer.piped_from if writer.program == "tee" else writer
        # A substitution is a command, and commands are what the log is for.
        if not source or source.program not in _PRINTERS or source.substitutions:
            continue
        if not writer.paths("write") or (start := line.find(source.text, position)) < 0:
            continue
        position = start + len(source.text)
        if words := _PRINTED_WORDS.match(source.text):
            yield start + words.start(1), start + words.end(1), CONTENTS


def _unquote(word: str) -> str:
    return re.sub(r"""['"\\]""", "", word)


def _heredoc_bodies(line: str, delimiters: set[str]) -> Iterator[Cover]:
    position = 0
    while opening := _HEREDOC.search(line, position):
        start = line.find("\n", opening.end()) + 1
        if not start:
            return
        end = position = start
        for word in _HEREDOC.findall(line, opening.start(), start):
            if (delimiter := _unquote(word)) in delimiters:
                end, position = _find_closing_line(line, delimiter, position)
        if end > start:
            yield start, end - (end < len(line)), CONTENTS


def _find_closing_line(text: str, delimiter: str, start: int) -> tuple[int, int]:
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        if text[start:end].lstrip("\t").rstrip("\r\n") == delimiter:
            return start, end
        start = end
    return len(text), len(text)
