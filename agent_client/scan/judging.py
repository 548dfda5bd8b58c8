"""Judges each command of a snippet by the rules and the packs, and finds its lines."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from agent_client.engine.call import Call, Context
from agent_client.engine.decision import Effect
from agent_client.engine.dlp.redaction import Redactor
from agent_client.engine.layer import Layer
from agent_client.engine.packs.catalog import find_rule
from agent_client.engine.packs.judge import judge_packs
from agent_client.engine.packs.scene import Scene
from agent_client.engine.rules.commands import command_operations
from agent_client.engine.rules.judge import UNKNOWN_PROGRAM, rule_verdicts
from agent_client.engine.rules.operation import Request
from agent_client.engine.rules.requests import read_request
from agent_client.engine.shell.model import Command
from agent_client.engine.verdict import STRICTNESS, Verdict
from agent_client.scan.model import Finding
from agent_client.scan.positions import Positions
from agent_client.scan.snippets import Snippet
from agent_client.scan.suppression import Suppressions

# A rule about a whole line sees this much of what comes before a command.
_LINE_CHARS = 2_000
_LINE_BREAK = re.compile(r"(?<![\\`^|&\s])[ \t]*+\n|\A[ \t]*+\n")
_RUINS_AN_IMAGE = "core.filesystem:delete-root-or-home"
# What an image is routinely cleaned of.
_IMAGE_LITTER = re.compile(
    r"(?:/var/(?:cache|log|tmp|lib/(?:apt|apk|dnf|yum))|/tmp|/usr/(?:local/)?src"
    r"|/usr/share/(?:doc|info|locale|man)|(?:/root|/home/[^/]+|/Users/[^/]+|~)/\.(?:cache|npm))"
    r"(?:/|$)"
)


def judge_snippet(
    snippet: Snippet,
    call: Call,
    layers: Sequence[Layer],
    context: Context,
    *,
    path: str,
    suppressions: Suppressions,
) -> Iterator[Finding]:
    """At most one finding for each command. `call` runs the snippet."""
    request = read_request(call, context)
    by_command: dict[Command, list[Finding]] = defaultdict(list)
    positions = Positions(
        snippet.source.text, request.analysis.commands if request.analysis else ()
    )
    redact = Redactor(layers, (), context.deadline)
    reported = set()
    for position, layer in enumerate(layers):
        verdicts = (
            *_rule_verdicts(layer, request, call, context),
            *judge_packs(layer, request, context, is_base=position == 0),
        )
        for verdict in verdicts:
            command, rule = verdict.command, find_rule(verdict.rule_id, layer.policy.packs.custom)
            effect = _effect(verdict, snippet, layer)
            if command is None or effect is Effect.ALLOW:
                continue
            start, end = positions.span(command)
            first, last = snippet.source.line_at(start), snippet.source.line_at(end - 1)
            # A loop runs a command many times, and a wrapper may draw the same rule as its command.
            key = (position, verdict.rule_id, first, command.anchor[:1])
            if key in reported:
                continue
            reported.add(key)
            holders = (snippet.source.line_at(offset) for offset, _ in command.anchor[:1])
            lines = (*range(first, max(first, last) + 1), *holders, *snippet.headings)
            finding = Finding(
                path=path,
                line=first,
                end_line=max(first, last),
                effect=effect,
                rule_id=verdict.rule_id,
                severity=rule.severity.value if rule else "",
                layer=layer.name,
                command=redact(_shown(verdict, snippet.source.text[start:end])),
                reason=redact.authored(verdict.reason),
                alternative=redact.authored(verdict.alternative),
                is_suppressed=suppressions.covers(verdict.rule_id, lines),
            )
            by_command[command].append(finding)
    for findings in by_command.values():
        yield max(findings, key=lambda found: (not found.is_suppressed, STRICTNESS[found.effect]))


def _rule_verdicts(layer: Layer, whole: Request, call: Call, context: Context) -> Iterator[Verdict]:
    """A script is not an agent's call, so what no rule names is not a finding."""
    if not whole.analysis or all(rule.effect is Effect.ALLOW for rule in layer.policy.rules):
        return
    text, line_start, previous_end = whole.subject, 0, 0
    on_this_line: set[str] = set()
    scene = Scene(whole, whole.analysis.commands, context)
    for command in whole.analysis.commands:
        start, end = command.anchor[0] if command.anchor else (previous_end, previous_end)
        if end != previous_end:
            gap = text[previous_end : min(start, previous_end + _LINE_CHARS)]
            if not previous_end or start < previous_end or _LINE_BREAK.search(gap):
                line_start, on_this_line = start, set()
            previous_end = end
        operations = list(command_operations(command, call.tool, scene))
        line = text[max(line_start, end - _LINE_CHARS) : end]
        request = replace(whole, operations=operations, subject=line)
        verdicts = (
            verdict
            for enforced in ((True, False) if layer.policy.has_monitored else (True,))
            for verdict in rule_verdicts(layer, request, context, is_base=False, enforced=enforced)
        )
        for verdict in verdicts if operations else ():
            is_repeat = verdict.offending != command.text and verdict.rule_id in on_this_line
            if verdict.reason != UNKNOWN_PROGRAM and not is_repeat:
                on_this_line.add(verdict.rule_id)
                yield replace(verdict, command=command)


def _effect(verdict: Verdict, snippet: Snippet, layer: Layer) -> Effect:
    is_softened = not layer.enforces_rule(verdict.rule_id)
    if snippet.builds_image and verdict.command and verdict.rule_id.startswith("core.filesystem:"):
        # Building an image changes nothing but the image.
        deleted = verdict.command.paths("delete")
        if deleted and all(map(_IMAGE_LITTER.match, deleted)):
            return Effect.ALLOW
        is_softened |= verdict.rule_id != _RUINS_AN_IMAGE
    return Effect.WARN if is_softened and verdict.effect is not Effect.ALLOW else verdict.effect


def _shown(verdict: Verdict, written: str) -> str:
    """As written, since a command put together from variables may hold a bare password."""
    text = verdict.offending if written in verdict.offending else written
    return re.sub(r"\s*+[\\`^]\n\s*+|\s++", " ", text).strip()
