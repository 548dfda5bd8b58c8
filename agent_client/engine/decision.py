"""What the engine answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Effect(StrEnum):
    """Listed from the loosest to the strictest."""

    ALLOW = "allow"
    WARN = "warn"
    ASK = "ask"
    DENY = "deny"


class Mode(StrEnum):
    ENFORCE = "enforce"
    MONITOR = "monitor"


MODES = {mode.value: mode for mode in Mode}


@dataclass(frozen=True, slots=True)
class Finding:
    """That a DLP rule matched, and how often. Never the text."""

    rule_id: str
    category: str
    action: str
    count: int


@dataclass(frozen=True, slots=True)
class Decision:
    """Every text here is already redacted, so it is safe to log, show and send."""

    effect: Effect
    rule_id: str = ""
    # The rule's own words, or the cause of a failure.
    reason: str = ""
    # The name of the layer that decided.
    layer: str = ""
    # The canonical action that was judged, as `tool:method`.
    tool: str = ""
    method: str = "*"
    # The command, path or URL, capped. Empty under `audit_capture: keys`, and for prompts.
    subject: str = ""
    args_keys: tuple[str, ...] = ()
    # The one command in a longer line that drew the verdict, and what to do in its place.
    offending: str = ""
    alternative: str = ""
    findings: tuple[Finding, ...] = ()
    dlp_scanned: bool = False
    # The stricter effect that `mode: monitor` held back.
    monitored: Effect | None = None
    # "ask" or "mask", when the host could not do it and the call was denied instead.
    escalated_from: str = ""
    # The whole input after masking. None when nothing was masked.
    rewritten: Mapping[str, Any] | None = None

    @property
    def allowed(self) -> bool:
        """Whether the call may go ahead without a person's say."""
        return self.effect in (Effect.ALLOW, Effect.WARN)
