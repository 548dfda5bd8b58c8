"""Shows the working behind a decision: the parse, and each verdict of each layer."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from agent_client import limits
from agent_client.engine.call import Call, Context
from agent_client.engine.decide import Examination, decide
from agent_client.engine.decision import Decision, Effect
from agent_client.engine.fragments import FragmentRedactor
from agent_client.engine.layer import Layer
from agent_client.engine.rules.judge import rule_verdicts
from agent_client.engine.rules.operation import Request
from agent_client.engine.shell.model import Command, Option
from agent_client.engine.verdict import DEFAULT_RULE, STRICTNESS, Verdict

FORMAT_VERSION = 1
# No list in an explanation is longer.
_MOST = 100


@dataclass(frozen=True, slots=True)
class ParsedCommand:
    text: str
    program: str
    shell: str
    place: str
    cwd: str
    # The programs that it runs under, outermost first.
    wrappers: tuple[str, ...]
    subcommands: tuple[str, ...]
    options: tuple[str, ...]
    operands: tuple[str, ...]
    redirects: tuple[str, ...]
    # Such as `delete /srv/data (recursive)`, `GET https://example.com/` and `SQL DROP (admin)`.
    effects: tuple[str, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ShownVerdict:
    # `rule`, `default`, `pack` or `dlp`.
    source: str
    effect: Effect
    rule_id: str
    reason: str
    offending: str
    alternative: str
    is_deciding: bool
    # The allowlist or `allow-once` sets it aside.
    is_lifted: bool
    # Its own rule or pack is in monitor mode.
    is_monitored: bool = False


@dataclass(frozen=True, slots=True)
class LayerVerdicts:
    name: str
    is_base: bool
    enforces: bool
    lifted: tuple[str, ...]
    # The strictest first.
    verdicts: tuple[ShownVerdict, ...]
    is_deciding: bool


@dataclass(frozen=True, slots=True)
class Explanation:
    """Every text is redacted. Where the call could not be examined, there is only the decision."""

    # Its `rewritten` is left out, as that holds the whole call.
    decision: Decision
    is_masked: bool = False
    commands: tuple[ParsedCommand, ...] = ()
    # The `tool:method` names that a rule's pattern can match.
    actions: tuple[str, ...] = ()
    layers: tuple[LayerVerdicts, ...] = ()
    # There were more commands or verdicts than are listed.
    is_shortened: bool = False

    def to_data(self) -> dict[str, Any]:
        data = asdict(self)
        del data["decision"]["rewritten"]
        return {"version": FORMAT_VERSION, **data}


def explain(
    layers: Sequence[Layer],
    call: Call,
    context: Context,
    *,
    decision: Decision | None = None,
    lifted: Collection[tuple[str, str]] = (),
) -> Explanation:
    """Never raises. `decision` is one made outside the engine, as for tampering.

    `lifted` has the layer and the id of each rule that the user has set aside for this call.
    """
    decision = decision or decide(layers, call, context)
    bare = Explanation(replace(decision, rewritten=None), decision.rewritten is not None)
    try:
        return _with_working(bare, layers, call, context, lifted)
    except Exception:
        return bare


def _with_working(
    bare: Explanation,
    layers: Sequence[Layer],
    call: Call,
    context: Context,
    lifted: Collection[tuple[str, str]],
) -> Explanation:
    # Each verdict is shown as the policy gives it. The decision says what the host made of it.
    examination = Examination(layers, call, replace(context, can_ask=True))
    request = examination.request
    redactor = examination.redactor()
    show = FragmentRedactor(request, redactor, context.deadline)
    commands = request.analysis.commands if request.analysis else ()
    is_shortened = len(commands) > _MOST
    shown_layers = []
    is_decided = False
    for position, layer in enumerate(layers):
        found = _layer_verdicts(examination, position, context)
        is_shortened |= len(found) > _MOST
        rule_ids = {rule.id for rule in layer.policy.rules}
        verdicts = []
        for verdict in found[:_MOST]:
            decides = not is_decided and _is_deciding(verdict, layer, bare.decision)
            is_decided |= decides
            shown = ShownVerdict(
                source=_source(verdict, rule_ids, bare.decision),
                effect=verdict.effect,
                rule_id=verdict.rule_id,
                reason=redactor.authored(verdict.reason),
                offending=show(verdict.offending),
                alternative=redactor.authored(verdict.alternative),
                is_deciding=decides,
                is_lifted=(layer.name, verdict.rule_id) in lifted,
                is_monitored=layer.policy.monitors(verdict.rule_id),
            )
            verdicts.append(shown)
        shown_layers.append(
            LayerVerdicts(
                name=layer.name,
                is_base=position == 0,
                enforces=layer.enforces,
                lifted=tuple(sorted(layer.lifted)),
                verdicts=tuple(verdicts),
                is_deciding=any(verdict.is_deciding for verdict in verdicts),
            )
        )
    subject = show(bare.decision.subject, limits.SUBJECT_CHARS)
    return replace(
        bare,
        decision=replace(bare.decision, subject=subject, offending=show(bare.decision.offending)),
        commands=tuple(_parsed(command, show) for command in commands[:_MOST]),
        actions=tuple(dict.fromkeys(map(show, _actions(request)[:_MOST]))),
        layers=tuple(shown_layers),
        is_shortened=is_shortened,
    )


def _layer_verdicts(examination: Examination, position: int, context: Context) -> list[Verdict]:
    layer = examination.layers[position]
    found = [
        *rule_verdicts(layer, examination.request, context, is_base=position == 0),
        *examination.layer_verdicts(position),
        *examination.layer_verdicts(position, enforced=True),
    ]
    distinct = {(verdict.effect, verdict.rule_id, verdict.offending): verdict for verdict in found}
    return sorted(distinct.values(), key=lambda verdict: -STRICTNESS[verdict.effect])


def _is_deciding(verdict: Verdict, layer: Layer, decision: Decision) -> bool:
    return (layer.name, verdict.rule_id) == (decision.layer, decision.rule_id)


def _source(verdict: Verdict, rule_ids: set[str], decision: Decision) -> str:
    if verdict.rule_id == DEFAULT_RULE:
        return "default"
    if verdict.rule_id in rule_ids:
        return "rule"
    is_finding = any(finding.rule_id == verdict.rule_id for finding in decision.findings)
    return "dlp" if is_finding else "pack"


def _actions(request: Request) -> list[str]:
    # `execute` is another name for `Bash`, and `>` is not a method that a pattern names.
    names = (
        f"{tool}:{method}"
        for operation in request.operations
        for tool, method in operation.actions
        if tool != "execute" and method != ">"
    )
    return list(dict.fromkeys(names))


def _parsed(command: Command, show: FragmentRedactor) -> ParsedCommand:
    def each(texts: Sequence[str]) -> tuple[str, ...]:
        return tuple(map(show, texts[:_MOST]))

    return ParsedCommand(
        text=show(command.text),
        program=show(command.program),
        shell=command.shell,
        place=command.place,
        cwd=show(command.cwd),
        wrappers=each([wrapper.program for wrapper in command.wrappers]),
        subcommands=each(command.subcommands),
        options=each([_spelled(option) for option in _safe_options(command, show)]),
        operands=each(command.operands),
        redirects=each([f"{fd}{operator} {target}" for operator, target, fd in command.redirects]),
        effects=each(list(_effects(command))),
        notes=tuple(_notes(command)),
    )


def _safe_options(command: Command, show: FragmentRedactor) -> list[Option]:
    """A secret read as a cluster, as in `-psecret`, would be spelled out letter by letter."""
    words = [word for word in command.argv if word.startswith("-")]
    hidden = {
        char for word in words if show(word) != word and word[1:2] != "-" for char in word[2:]
    }
    return [
        option
        for option in command.global_options + command.options
        if len(option.name) != 2 or option.name[1] not in hidden
    ]


def _spelled(option: Option) -> str:
    return option.name if option.value is None else f"{option.name} {option.value}"


def _effects(command: Command) -> Iterator[str]:
    for effect in command.files:
        yield f"{effect.operation} {effect.path}{' (recursive)' if effect.recursive else ''}"
    yield from (f"{request.method} {request.url}" for request in command.http)
    yield from (f"SQL {statement.keyword} ({statement.kind})" for statement in command.sql)
    yield from (f"branch {branch}" for branch in command.git_branches)
    yield from (f"{script.language} script" for script in command.scripts)


def _notes(command: Command) -> Iterator[str]:
    if command.is_help:
        yield "It only prints help."
    if command.is_dry_run:
        yield "It is a dry run."
    if command.is_guess:
        yield "The text around it did not parse, so it was read word by word."
    if command.runs_unknown_code:
        yield "It runs code that the line does not spell out."
