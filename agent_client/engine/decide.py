"""The engine's entry points. None of them raises, and all may be called from many threads."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from agent_client import limits
from agent_client.engine.call import Call, Context
from agent_client.engine.collector import uncollected
from agent_client.engine.decision import Decision, Effect
from agent_client.engine.describe import describe, describe_names
from agent_client.engine.dlp.arguments import Placed, collect_texts
from agent_client.engine.dlp.model import DlpAction, Scope
from agent_client.engine.dlp.redaction import REDACTED, Redactor
from agent_client.engine.dlp.scan import Hit, Scan, mask
from agent_client.engine.errors import LimitExceeded, OutOfTime, UnreadableCall, check_deadline
from agent_client.engine.layer import REPOSITORY_LAYER, Layer
from agent_client.engine.packs.judge import judge_packs
from agent_client.engine.policy.model import AuditCapture
from agent_client.engine.rules.judge import judge_rules
from agent_client.engine.rules.operation import Request
from agent_client.engine.rules.requests import read_request
from agent_client.engine.rules.tools import family_of
from agent_client.engine.shell.model import DeadlineExceeded, NestingTooDeep
from agent_client.engine.verdict import STRICTNESS, Verdict, strictest

__all__ = ["REPOSITORY_LAYER", "Examination", "Layer", "decide", "failure", "redact", "refuse"]

# After a failure, the time allowed for redacting the tool's name and the argument keys.
_GRACE_SECONDS = 0.05


def decide(layers: Sequence[Layer], call: Call, context: Context) -> Decision:
    """The first layer is the base. The others can only make the answer stricter."""
    if not layers:
        reason = "There is no policy to judge this call by."
        return refuse(layers, call, context, rule_id="checkrein:error", reason=reason)
    try:
        return uncollected(call.arguments.get("command"), lambda: _decide(layers, call, context))
    except Exception as error:
        return failure(layers, call, error)


def refuse(
    layers: Sequence[Layer], call: Call, context: Context, *, rule_id: str, reason: str
) -> Decision:
    """Describes a deny that was decided outside the engine, as for tampering."""
    try:
        return Examination(layers, call, context).decision(Verdict(Effect.DENY, rule_id, reason))
    except Exception:
        return _undescribed(layers, call, rule_id, reason)


def redact(layers: Sequence[Layer], text: str, context: Context) -> str:
    """`text`, safe to log and capped like a subject. Wholly hidden if it could not be scanned."""
    try:
        return Redactor(layers, (), context.deadline)(text)
    except Exception:
        return REDACTED


def failure(layers: Sequence[Layer], call: Call, error: Exception) -> Decision:
    return _undescribed(layers, call, *_cause(error))


class Examination:
    """One call, read and scanned once for all the layers."""

    def __init__(self, layers: Sequence[Layer], call: Call, context: Context) -> None:
        check_deadline(context.deadline)
        self.layers, self.call, self.context = layers, call, context
        texts = collect_texts(call.arguments, context.deadline)
        self.request = read_request(call, context)
        scope = Scope.PROMPT if call.is_prompt else Scope.ARGUMENTS
        self.scan = self._scan(scope, texts, unquoted_texts(self.request))

    def scan_output(self, output: Any) -> Scan:
        return self._scan(Scope.OUTPUT, collect_texts(output, self.context.deadline), [])

    def _scan(self, scope: Scope, texts: list[Placed], unquoted: list[Placed]) -> Scan:
        deadline, stays_within = self.context.deadline, self._stays_within
        return Scan(
            self.layers, scope, texts, deadline, unquoted=unquoted, stays_within=stays_within
        )

    def _stays_within(self, paths: tuple[str, ...]) -> bool:
        from agent_client.engine.dlp.exemptions import stays_within

        return stays_within(paths, self.request, self.context)

    def verdicts(self, *, enforced: bool, is_masked: bool = False) -> Iterator[Verdict]:
        """Every source's verdict, as enforced, or else as it would be outside monitor mode."""
        for position, layer in enumerate(self.layers):
            if layer.enforces == enforced or (not enforced and layer.policy.has_monitored):
                yield from self.layer_verdicts(position, is_masked, enforced=enforced)

    def layer_verdicts(
        self, position: int, is_masked: bool = False, *, enforced: bool = False
    ) -> Iterator[Verdict]:
        """With `enforced`, without the rules and packs that are in monitor mode."""
        layer, is_base = self.layers[position], position == 0
        holds_back = enforced and layer.policy.has_monitored
        sources = (
            *(self._judge_hit(hit, layer, is_masked) for hit in self.scan.hits[position]),
            judge_rules(layer, self.request, self.context, is_base=is_base, enforced=enforced),
            *judge_packs(layer, self.request, self.context, is_base=is_base),
        )
        for verdict in filter(None, sources):
            if holds_back and layer.policy.monitors(verdict.rule_id):
                continue
            if verdict.effect is Effect.ASK and not self.context.can_ask:
                verdict = replace(verdict, effect=Effect.DENY, escalated_from="ask")
            yield replace(verdict, layer=layer.name)

    def _judge_hit(self, hit: Hit, layer: Layer, is_masked: bool) -> Verdict | None:
        if not hit.rule.intervenes:
            return None
        if hit.rule.action is DlpAction.BLOCK:
            return Verdict(Effect.DENY, hit.rule.id, hit.reason)
        if is_masked:
            # A placeholder may itself match. A match that only the shell puts together stays.
            can_mask = bool(hit.spans)
        else:
            # A repository's mask could turn one command into another.
            can_mask = self.context.can_rewrite and layer.name != REPOSITORY_LAYER
        return None if can_mask else _failed_mask(hit)

    def redactor(self, *others: Scan) -> Redactor:
        hits = [hit for scan in (self.scan, *others) for hit in scan.all_hits()]
        return Redactor(self.layers, hits, self.context.deadline)

    def decision(self, verdict: Verdict, scan: Scan | None = None, **fields: Any) -> Decision:
        """The findings are those of `scan`, or else of the call itself."""
        redactor = self.redactor(scan) if scan else self.redactor()
        scan = scan or self.scan
        keys_only = any(
            base.policy.settings.audit_capture is AuditCapture.KEYS for base in self.layers[:1]
        )
        fields.setdefault("effect", verdict.effect)
        return Decision(
            rule_id=verdict.rule_id,
            layer=verdict.layer,
            escalated_from=verdict.escalated_from,
            findings=scan.findings(),
            dlp_scanned=scan.is_complete,
            **describe(self.call, self.request, verdict, redactor, keys_only=keys_only),
            **fields,
        )

    def outcome(
        self,
        verdict: Verdict,
        held: Verdict | None,
        rewritten: Mapping[str, Any] | None,
        scan: Scan | None = None,
    ) -> Decision:
        """`held` is the verdict of whatever only monitors."""
        if not held or STRICTNESS[held.effect] <= STRICTNESS[verdict.effect]:
            shown = verdict if verdict.rule_id else held or verdict
            return self.decision(shown, scan, rewritten=rewritten)
        shown = held if verdict.effect in (Effect.ALLOW, Effect.WARN) else verdict
        return self.decision(
            shown, scan, effect=verdict.effect, monitored=held.effect, rewritten=rewritten
        )


def _decide(layers: Sequence[Layer], call: Call, context: Context) -> Decision:
    examination = Examination(layers, call, context)
    verdict = strictest(examination.verdicts(enforced=True)) or Verdict(Effect.ALLOW)
    rewritten = None
    if verdict.effect is not Effect.DENY and (hits := examination.scan.intervening_hits()):
        rewritten = mask(call.arguments, hits)
        # What will run is the masked call, so it has to pass too.
        masked = Examination(layers, replace(call, arguments=rewritten), context)
        verdicts = [verdict, *masked.verdicts(enforced=True, is_masked=True)]
        if _outline(masked.request) != _outline(examination.request):
            pairs = zip(layers, examination.scan.hits, strict=True)
            owner = next(layer for layer, own in pairs if any(hit is hits[0] for hit in own))
            verdicts.append(replace(_failed_mask(hits[0]), layer=owner.name))
        verdict = strictest(verdicts) or verdict
        rewritten = None if verdict.effect is Effect.DENY else rewritten
    return examination.outcome(verdict, strictest(examination.verdicts(enforced=False)), rewritten)


def _failed_mask(hit: Hit) -> Verdict:
    return Verdict(Effect.DENY, hit.rule.id, hit.reason, escalated_from="mask")


def _outline(request: Request) -> list[tuple[str, int, bool]]:
    """What a mask must leave as it is. One that swallows a quote or a `;` runs something else."""
    commands = request.analysis.commands if request.analysis else ()
    return [(command.program, len(command.redirects), command.is_guess) for command in commands]


def unquoted_texts(request: Request) -> list[Placed]:
    commands = request.analysis.commands if request.analysis else ()
    texts = dict.fromkeys(" ".join(command.argv) for command in commands)
    return [(text, "") for text in texts if text != request.subject]


def _cause(error: Exception) -> tuple[str, str]:
    if isinstance(error, OutOfTime | DeadlineExceeded):
        advice = "Split it into smaller calls. If it is small, a pattern in the policy is too slow."
        return "checkrein:deadline", f"This call could not be checked in time. {advice}"
    if isinstance(error, LimitExceeded):
        return "checkrein:limit", f"This call cannot be checked: {error}. Simplify it."
    if isinstance(error, NestingTooDeep | RecursionError):
        return _cause(LimitExceeded(f"it is nested more than {limits.NESTING_DEPTH} levels deep"))
    if isinstance(error, UnreadableCall):
        return "checkrein:error", f"This call cannot be checked: {error}."
    # An exception's own message may quote the call.
    name = type(error).__name__
    return "checkrein:error", f"Checkrein failed while checking this call ({name}). Report it."


def _undescribed(layers: Sequence[Layer], call: Call, rule_id: str, reason: str) -> Decision:
    """A deny for a call that was not scanned to the end, so has no subject."""
    try:
        redactor = Redactor(layers, (), time.monotonic() + _GRACE_SECONDS)
        name = call.canonical_tool or call.tool
        names = describe_names(call, family_of(name) or name, redactor)
    except Exception:
        names = {}
    return Decision(Effect.DENY, rule_id, reason, **names)
